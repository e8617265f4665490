// SPDX-License-Identifier: GPL-2.0
/* Load and unload. Everything that a part sets up hangs from one device. */
#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <asm/processor.h>

#include "overflow.h"
#include "pmux.h"

static int (*const parts[])(struct device *dev) = {
#ifdef CONFIG_PERF_EVENTS_EXTRA_INTEL_CORE
	pmux_core_probe,
#endif
#ifdef CONFIG_PERF_EVENTS_EXTRA_INTEL_UNCORE
	pmux_uncore_probe,
#endif
#ifdef CONFIG_PERF_EVENTS_EXTRA_AMD_IBS
	pmux_ibs_probe,
#endif
};

static struct device *root;
bool pmux_loaded __read_mostly;

static void remove_hotplug(void *state)
{
	cpuhp_remove_state((unsigned long)state);
}

static int keep_hotplug(struct device *dev, long state)
{
	return state < 0 ? state : devm_add_action_or_reset(dev, remove_hotplug, (void *)state);
}

int pmux_add_hotplug(struct device *dev, const char *name,
		     int (*online)(unsigned int cpu), int (*offline)(unsigned int cpu))
{
	return keep_hotplug(dev, cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, name, online, offline));
}

int pmux_add_cpu_dead(struct device *dev, const char *name, int (*dead)(unsigned int cpu))
{
	return keep_hotplug(dev, cpuhp_setup_state(CPUHP_BP_PREPARE_DYN, name, NULL, dead));
}

static void remove_syscore(void *syscore)
{
	unregister_syscore(syscore);
}

int pmux_add_syscore(struct device *dev, struct syscore *syscore)
{
	register_syscore(syscore);
	return devm_add_action_or_reset(dev, remove_syscore, syscore);
}

static int __init probe_parts(void)
{
	int result = -ENODEV;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(parts); i++) {
		void *group = devres_open_group(root, NULL, GFP_KERNEL);
		int err = group ? parts[i](root) : -ENOMEM;

		if (!err)
			result = 0;
		else if (err == -ENODEV)
			devres_release_group(root, group);
		else
			return err;
	}
	if (result)
		pr_err("nothing to drive or front on this CPU (%s, family %#x, model %#x)\n",
		       boot_cpu_data.x86_vendor_id, boot_cpu_data.x86, boot_cpu_data.x86_model);
	return result;
}

static void pmux_exit(void)
{
	root_device_unregister(root);
	pmux_overflow_exit();
	pmux_compat_exit();
}

static int __init pmux_init(void)
{
	int err = pmux_find_pmu_bus();

	if (err)
		return err;

	root = root_device_register(KBUILD_MODNAME);
	if (IS_ERR(root))
		return PTR_ERR(root);

	pmux_overflow_init();
	err = probe_parts();
	if (err) {
		pmux_exit();
		return err;
	}
	/* Pairs with pmux_is_loaded(). */
	smp_store_release(&pmux_loaded, true);
	return 0;
}

/* Built in, we must come after the drivers whose presence decides what we own. */
late_initcall(pmux_init);
module_exit(pmux_exit);

MODULE_DESCRIPTION("Intel offcore and uncore events, and AMD IBS, for perf");
MODULE_LICENSE("GPL");
