// SPDX-License-Identifier: GPL-2.0
/* The three places where uncore registers are: MSRs, PCI configuration space and memory. */
#include <linux/io.h>
#include <linux/pci.h>
#include <linux/sizes.h>
#include <asm/msr.h>

#include "uncore.h"

/* The client's host bridge, 00:00.0, says where its memory controller is. */
#define MCHBAR			0x48
#define MCHBAR_ENABLE		BIT_ULL(0)
#define MCHBAR_SIZE		(6 * SZ_4K)

static int msr_read(struct uncore_box *box, u32 reg, u64 *value)
{
	return rdmsrq_safe(reg, value) ? -ENODEV : 0;
}

static int msr_write(struct uncore_box *box, u32 reg, u64 value)
{
	return wrmsrq_safe(reg, value) ? -ENODEV : 0;
}

/* Does the box still hold all that we wrote to it? */
static noinline int msr_check_controls(struct uncore_box *box)
{
	const struct uncore_control *control;
	u64 value;

	for (control = box->controls; control <= &box->controls[UNCORE_CLOCK_SWITCH]; control++) {
		if (control->value && (msr_read(box, control->reg, &value) || !value))
			return -ENODEV;
	}
	return 0;
}

static int msr_count(struct uncore_tap *tap, bool stopped)
{
	if (msr_read(tap->box, tap->reg, &tap->last))
		return -ENODEV;
	/* A box that has been reset, or now reads as zero, would pass for a wrap or for silence. */
	return unlikely(!tap->last) && !stopped ? msr_check_controls(tap->box) : 0;
}

const struct uncore_access pmux_uncore_msr = {
	.read	= msr_read,
	.write	= msr_write,
	.count	= msr_count,
};

static struct pci_dev *function_of(struct uncore_box *box, u32 reg)
{
	return box->functions[!!(reg & UNCORE_COMPANION)];
}

/* An absent device reads as all ones. No control register can, nor a counter's high half. */
static int pci_read(struct uncore_box *box, u32 reg, u64 *value)
{
	struct pci_dev *pdev = function_of(box, reg);
	u32 word;

	if (!pdev || pci_read_config_dword(pdev, reg & ~UNCORE_COMPANION, &word))
		return -ENODEV;
	*value = word;
	return PCI_POSSIBLE_ERROR(word) ? -ENODEV : 0;
}

static int pci_write(struct uncore_box *box, u32 reg, u64 value)
{
	struct pci_dev *pdev = function_of(box, reg);

	return !pdev || pci_write_config_dword(pdev, reg & ~UNCORE_COMPANION, value) ? -ENODEV : 0;
}

static __always_inline bool is_near(const struct uncore_tap *tap)
{
	return rdtsc_ordered() < tap->near_until;
}

/*
 * A counter is two registers, and neither latches the other. The low one is enough
 * if it cannot have gone round, which must still be so after the access: an SMI may
 * have come between. Otherwise the high one must be the same on both sides of it.
 */
static int pci_count(struct uncore_tap *tap, bool stopped)
{
	struct pci_dev *pdev = tap->box->functions[0];
	u32 low, high, high_before;

	if (!stopped && is_near(tap)) {
		pci_read_config_dword(pdev, tap->reg, &low);
		if (!PCI_POSSIBLE_ERROR(low) && is_near(tap)) {
			tap->last += (u32)(low - tap->last);
			return 0;
		}
	}

	pci_read_config_dword(pdev, tap->reg + 4, &high);
	do {
		high_before = high;
		pci_read_config_dword(pdev, tap->reg, &low);
		if (!stopped)
			pci_read_config_dword(pdev, tap->reg + 4, &high);
		if (PCI_POSSIBLE_ERROR(high))
			return -ENODEV;
	} while (high != high_before);
	tap->last = (u64)high << 32 | low;
	return 0;
}

const struct uncore_access pmux_uncore_pci = {
	.read		= pci_read,
	.write		= pci_write,
	.count		= pci_count,
	.from_anywhere	= true,
};

/* One counter may be all ones, but not every one at once. */
static int mmio_read(struct uncore_box *box, u32 reg, u64 *value)
{
	const u32 *counters = box->type->free_running;
	int i;

	if (!box->mapping)
		return -ENODEV;
	*value = readl(box->mapping + reg);
	if (likely(*value != U32_MAX))
		return 0;
	for (i = 0; i < UNCORE_FREE_COUNTERS; i++) {
		if (counters[i] && readl(box->mapping + counters[i]) != U32_MAX)
			return 0;
	}
	return -ENODEV;
}

static int mmio_count(struct uncore_tap *tap, bool stopped)
{
	return mmio_read(tap->box, tap->reg, &tap->last);
}

const struct uncore_access pmux_uncore_mmio = {
	.read		= mmio_read,
	.count		= mmio_count,
	.from_anywhere	= true,
};

/*
 * The CPU model says what the host bridge is, so its id, which differs between
 * desktop, mobile and Xeon E3, does not matter. Its driver, if any, is EDAC's.
 */
int pmux_uncore_map_imc(struct device *dev, struct uncore_box *box)
{
	struct pci_dev *bridge = pci_get_domain_bus_and_slot(0, 0, PCI_DEVFN(0, 0));
	u32 low = 0, high = 0;

	if (bridge && bridge->vendor == PCI_VENDOR_ID_INTEL) {
		pci_read_config_dword(bridge, MCHBAR, &low);
		pci_read_config_dword(bridge, MCHBAR + 4, &high);
	}
	pci_dev_put(bridge);
	if (!(low & MCHBAR_ENABLE) || PCI_POSSIBLE_ERROR(low))
		return 0;

	box->mapping = devm_ioremap(dev, round_down((u64)high << 32 | low, SZ_4K), MCHBAR_SIZE);
	return box->mapping ? 0 : -ENOMEM;
}
