# SPDX-License-Identifier: GPL-2.0
# The only devices that QEMU is built with.
CONFIG_Q35=y
CONFIG_PCI_BRIDGE=y
CONFIG_PCIE_PORT=y
CONFIG_ISA_DEBUG=y
