// SPDX-License-Identifier: GPL-2.0
/* Which uncore this is, and whether we drive it or front the kernel's driver, the rival. */
#include <linux/delay.h>
#include <linux/module.h>
#include <asm/cpu_device_id.h>
#include <asm/tsc.h>

#include "pmux.h"
#include "uncore.h"

#define RIVAL_WAIT_MS	5000

#define MODEL(model, platform)	X86_MATCH_VENDOR_FAM_MODEL(INTEL, 6, model, &pmux_uncore_##platform)

static const struct x86_cpu_id models[] = {
	MODEL(0x1a, nehalem),
	MODEL(0x1e, nehalem),
	MODEL(0x1f, nehalem),
	MODEL(0x25, clarkdale),
	MODEL(0x2c, nehalem),
	MODEL(0x2a, snb),
	MODEL(0x2d, snbep),
	MODEL(0x3e, later_xeon),
	MODEL(0x3f, later_xeon),
	MODEL(0x4f, later_xeon),
	MODEL(0x56, later_xeon),
	MODEL(0x55, later_xeon),
	{}
};

/* A reference to the rival's module; NULL if there is none; -EAGAIN while it comes or goes. */
struct module *pmux_uncore_get_rival(void)
{
	struct module *rival = NULL;
#ifdef MODULE
	struct kobject *directory = kset_find_obj(THIS_MODULE->mkobj.kobj.kset, UNCORE_RIVAL);

	if (directory)
		rival = container_of(directory, struct module_kobject, kobj)->mod;
	if (rival && (READ_ONCE(rival->state) != MODULE_STATE_LIVE || !try_module_get(rival)))
		rival = ERR_PTR(-EAGAIN);
	kobject_put(directory);
#endif
	return rival;
}

static int keep_rival_out(struct notifier_block *block, unsigned long state, void *data)
{
#ifdef MODULE
	const struct module *module = data;

	if (state == MODULE_STATE_COMING && !strcmp(module->name, UNCORE_RIVAL)) {
		pr_notice("uncore: intel_uncore cannot load while we drive its hardware; rmmod pmu_extra first\n");
		return notifier_from_errno(-EBUSY);
	}
#endif
	return NOTIFY_DONE;
}

static struct notifier_block doorman = { .notifier_call = keep_rival_out };

static void let_rival_in(void *block)
{
	unregister_module_notifier(block);
}

/* The rival may have got past the doorman, as when udev loads both at boot. */
static int wait_for_rival(void)
{
	struct module *rival;
	int waited;

	for (waited = 0; IS_ERR(rival = pmux_uncore_get_rival()); waited += 20) {
		if (waited >= RIVAL_WAIT_MS) {
			pr_err("uncore: intel_uncore is still loading or unloading; try again\n");
			return -EBUSY;
		}
		msleep(20);
	}
	module_put(rival);
	return 0;
}

static bool rival_is_active(const struct uncore_platform *platform)
{
	const struct uncore_type *const *type;

	for (type = platform->others; type && *type; type++) {
		if (pmux_uncore_registered_boxes(*type))
			return true;
	}
	return pmux_uncore_registered_boxes(platform->memory);
}

static int drive(struct device *dev, const struct uncore_platform *platform)
{
	int pmus;

	if (!platform->memory->access) {
		pr_info("uncore: on %s we can only front intel_uncore; load that first\n",
			platform->name);
		return -ENODEV;
	}

	pmus = pmux_uncore_create_units(dev, platform->memory, platform->others) ?:
	       pmux_uncore_follow_cpus(dev) ?: pmux_uncore_bind_pci(dev) ?:
	       pmux_uncore_register_units(dev);
	if (pmus < 0)
		return pmus;
	if (!pmus) {
		pr_info("uncore: no box answers; is this a virtual machine?\n");
		return -ENODEV;
	}
	pr_info("uncore: driving %s, as %d of perf's PMUs%s\n", platform->name, pmus,
		platform->dram_read ? "" : "; it does not see the memory controller");
	return 0;
}

/* Only where it would help: the script that loads us acts on this advice. */
static const char *how_to_drive(const struct uncore_platform *platform)
{
	return platform->memory->access ?
		"; for our own driver, rmmod intel_uncore or, if it is built in, boot with initcall_blacklist=intel_uncore_init, and load again"
		: "";
}

static int front(struct device *dev, const struct uncore_platform *platform)
{
	unsigned long channels = pmux_uncore_registered_boxes(platform->memory);
	struct uncore_type *children;
	int err;

	if (!platform->memory->name || !channels) {
		pr_info("uncore: intel_uncore %s%s\n",
			channels ? "has this name" : "is active, but has no memory controller PMU",
			how_to_drive(platform));
		return -ENODEV;
	}

	children = devm_kzalloc(dev, sizeof(*children), GFP_KERNEL);
	if (!children)
		return -ENOMEM;
	children->access = &pmux_uncore_children;
	children->boxes = platform->memory->boxes;
	children->width = 48;
	children->clock_width = 48;
	children->max_clock = platform->memory->max_clock;
	children->max_step = platform->memory->max_step;

	pmux_uncore.fronting = true;
	err = pmux_uncore_create_units(dev, children, NULL) ?: pmux_uncore_follow_cpus(dev) ?:
	      pmux_uncore_watch_devices(dev);
	if (err)
		return err;
	pmux_uncore.memory->seen = channels;
	err = pmux_uncore_register_units(dev);
	if (err < 0)
		return err;
	pr_info("uncore: fronting intel_uncore, as the sum of its %lu memory controller PMUs%s\n",
		hweight_long(channels), how_to_drive(platform));
	return 0;
}

int pmux_uncore_probe(struct device *dev)
{
	const struct x86_cpu_id *model = x86_match_cpu(models);
	const struct uncore_platform *platform;
	int err;

	if (!model)
		return -ENODEV;
	/* Even if the registers were there, a virtual CPU belongs to no socket. */
	if (boot_cpu_has(X86_FEATURE_HYPERVISOR) || !tsc_khz) {
		pr_info("uncore: %s\n", !tsc_khz ? "cannot do without the TSC" :
			"a virtual machine has none; measure on its host");
		return -ENODEV;
	}
	platform = (const struct uncore_platform *)model->driver_data;
	pmux_uncore.platform = platform;

	/* Shut the door, then look who is in. */
	err = register_module_notifier(&doorman) ?:
	      devm_add_action_or_reset(dev, let_rival_in, &doorman) ?: wait_for_rival();
	if (err)
		return err;
	if (!rival_is_active(platform))
		return drive(dev, platform);
	devm_release_action(dev, let_rival_in, &doorman);
	return front(dev, platform);
}
