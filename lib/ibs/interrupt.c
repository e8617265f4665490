// SPDX-License-Identifier: GPL-2.0
/*
 * IBS interrupts through an extended LVT entry of the local APIC. IbsCtl says which.
 * It mirrors a register of the node's northbridge, which firmware fills in on every
 * family but 10h.
 */
#include <linux/pci.h>
#include <asm/apic.h>

#include "ibs.h"

#define EXTENDED_LVT(n)	(0x500 + 0x10 * (n))
#define MAX_NODES	8

/* The northbridges that we have written, with what they held. */
static struct northbridge {
	struct pci_dev *misc;
	u32 found;
} nodes[MAX_NODES];

static u32 assigned;

/* setup_APIC_eilvt() would find out too, but it reserves the entry even if it then fails. */
static bool is_free(unsigned int offset)
{
	u32 entry;

	if (offset >= APIC_EILVT_NR_MAX)
		return false;
	entry = apic->read(EXTENDED_LVT(offset));
	return entry & APIC_LVT_MASKED || entry == APIC_DM_NMI;
}

/* Returns the entry that IbsCtl names, if we can have it. */
static int own_offset(void)
{
	u64 control;

	if (rdmsrq_safe(MSR_AMD64_IBSCTL, &control) || !(control & IBSCTL_LVT_OFFSET_VALID))
		return -ENXIO;
	control &= IBSCTL_LVT_OFFSET_MASK;
	return is_free(control) ? control : -EBUSY;
}

/* Returns the entry. */
int pmux_ibs_unmask_interrupt(void)
{
	int offset = own_offset();

	if (offset < 0)
		return offset;
	return setup_APIC_eilvt(offset, 0, APIC_DELIVERY_MODE_NMI, 0) ?: offset;
}

void pmux_ibs_mask_interrupt(int offset)
{
	setup_APIC_eilvt(offset, 0, APIC_DELIVERY_MODE_FIXED, 1);
}

static void restore_nodes(void *unused)
{
	struct northbridge *node;

	for (node = nodes; node < nodes + MAX_NODES && node->misc; node++) {
		pci_write_config_dword(node->misc, IBSCTL, node->found);
		pci_dev_put(node->misc);
		node->misc = NULL;
	}
}

void pmux_ibs_resume_nodes(void)
{
	struct northbridge *node;

	for (node = nodes; node < nodes + MAX_NODES && node->misc; node++)
		pci_write_config_dword(node->misc, IBSCTL, assigned);
}

/* On all nodes or on none. */
static void __init assign_offset(unsigned int offset)
{
	struct pci_dev *misc = NULL;
	struct northbridge *node;
	u32 kept;

	assigned = offset | IBSCTL_LVT_OFFSET_VALID;
	for (node = nodes; node < nodes + MAX_NODES; node++) {
		misc = pci_get_device(PCI_VENDOR_ID_AMD, PCI_DEVICE_ID_AMD_10H_NB_MISC, misc);
		if (!misc)
			return;
		node->misc = pci_dev_get(misc);
		if (pci_read_config_dword(misc, IBSCTL, &node->found) ||
		    pci_write_config_dword(misc, IBSCTL, assigned) ||
		    pci_read_config_dword(misc, IBSCTL, &kept) || kept != assigned) {
			restore_nodes(NULL);
			break;
		}
	}
	pci_dev_put(misc);
}

int __init pmux_ibs_find_interrupt(struct device *dev)
{
	int offset;

	if (pmux_ibs.quirks & IBS_NO_LVT_OFFSET) {
		/* Entry 0 belongs to machine-check thresholding. */
		for (offset = 1; offset < APIC_EILVT_NR_MAX && !is_free(offset); offset++)
			;
		if (offset < APIC_EILVT_NR_MAX)
			assign_offset(offset);
	}

	preempt_disable();
	offset = own_offset();
	preempt_enable();
	if (offset >= 0)
		return devm_add_action_or_reset(dev, restore_nodes, NULL);

	restore_nodes(NULL);
	if (offset == -EBUSY)
		pr_warn("IBS: firmware has taken the LVT entry of its interrupt; power the machine off and on, or update the firmware\n");
	else
		pr_warn("IBS: its interrupt has no LVT entry, and cannot be given one; update the firmware\n");
	return -ENODEV;
}
