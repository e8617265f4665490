// SPDX-License-Identifier: GPL-2.0
/* The client's host bridge, and the memory controller's counters behind its BAR. */
#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "hw/i386/pc.h"
#include "hw/pci/pci_device.h"
#include "uncore.h"

#define BAR_REGISTER	0x48
#define BAR_ENABLE	1
#define BAR_ADDRESS	0xfed10000
#define BAR_SIZE	0x8000

/*
 * Firmware must still find the chipset that it knows, at power-on and on
 * resume. It never enters long mode, so only the kernel sees a Sandy Bridge.
 */
static uint32_t read_config(PCIDevice *pci, uint32_t address, int size)
{
	bool kernel = current_cpu && X86_CPU(current_cpu)->env.hflags & HF_LMA_MASK;
	uint32_t value;

	if (!kernel || uncore.absent)
		return pci_default_read_config(pci, address, size);

	switch (address & ~3) {
	case PCI_VENDOR_ID:
		value = uncore.host_bridge << 16 | PCI_VENDOR_ID_INTEL;
		break;
	case BAR_REGISTER:
		value = BAR_ADDRESS | (uncore.bar_enabled ? BAR_ENABLE : 0);
		break;
	default:
		return pci_default_read_config(pci, address, size);
	}
	return value >> 8 * (address & 3) & BITS(8 * size - 1, 0);
}

static uint64_t read_mmio(void *box, hwaddr offset, unsigned int size)
{
	struct uncore_place place = uncore_decode(box, offset);

	model_tally(TALLY_MMIO_READS);
	if (!uncore.bar_enabled || uncore.absent)
		return UINT64_MAX;
	if (place.kind != REGISTER_NONE && size == 4 && offset % 4 == 0)
		return uncore_read(box, place);
	uncore_violation(box, "no counter of %u bytes at %#" HWADDR_PRIx, size, offset);
	return UINT64_MAX;
}

static void write_mmio(void *box, hwaddr offset, uint64_t value, unsigned int size)
{
	uncore_violation(box, "write at %#" HWADDR_PRIx ", which is read-only", offset);
}

static const MemoryRegionOps bar_ops = {
	.read = read_mmio,
	.write = write_mmio,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
	.impl = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
};

void uncore_create_host_bridge(void)
{
	PCIDevice *host = pci_find_device(PC_MACHINE(qdev_get_machine())->pcibus, 0, 0);
	MemoryRegion *bar = g_new0(MemoryRegion, 1);

	host->config_read = read_config;
	memory_region_init_io(bar, NULL, &bar_ops, uncore_find_box(0, "imc", 0), "uncore-imc",
			      BAR_SIZE);
	memory_region_add_subregion_overlap(get_system_memory(), BAR_ADDRESS, bar, 1);
}
