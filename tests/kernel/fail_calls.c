// SPDX-License-Identifier: GPL-2.0
/*
 * Make one of pmu_extra's calls into the kernel fail while it loads.
 *
 * The kernel's own fault injection reaches allocations alone, and cannot tell ours
 * from the thousands that the loader and sysfs make meanwhile.
 */
#include <linux/kprobes.h>
#include <linux/module.h>

#define MAX_SITES	128

static unsigned int nth;
module_param(nth, uint, 0644);
MODULE_PARM_DESC(nth, "Counts down at each call; the one that takes it to 0 fails");

static unsigned int per_site = UINT_MAX;
module_param(per_site, uint, 0644);
MODULE_PARM_DESC(per_site, "Heed only this many calls from any one place");

static char failed[KSYM_SYMBOL_LEN];
module_param_string(failed, failed, sizeof(failed), 0444);
MODULE_PARM_DESC(failed, "Where the last failure was");

struct fallible {
	struct kprobe probe;
	long result;
};

#define FALLIBLE(name, value)	{ { .symbol_name = #name }, value }

static struct fallible fallibles[] = {
	FALLIBLE(__cpuhp_setup_state, -ENOSPC),
	FALLIBLE(__devm_add_action, -ENOMEM),
	FALLIBLE(__kmalloc_cache_noprof, 0),
	FALLIBLE(__kmalloc_noprof, 0),
	FALLIBLE(__pci_register_driver, -ENOMEM),
	FALLIBLE(__register_nmi_handler, -EINVAL),
	FALLIBLE(__root_device_register, -ENOMEM),
	FALLIBLE(bus_register_notifier, -ENOMEM),
	FALLIBLE(debugfs_create_dir, -ENOMEM),
	FALLIBLE(debugfs_create_file_full, -ENOMEM),
	FALLIBLE(devm_ioremap, 0),
	FALLIBLE(devm_kasprintf, 0),
	FALLIBLE(devm_kmalloc, 0),
	FALLIBLE(devm_krealloc, 0),
	FALLIBLE(devm_kvasprintf, 0),
	FALLIBLE(devm_register_reboot_notifier, -ENOMEM),
	FALLIBLE(devres_open_group, 0),
	FALLIBLE(kmemdup_noprof, 0),
	FALLIBLE(perf_event_create_kernel_counter, -ENOMEM),
	FALLIBLE(perf_pmu_register, -ENOMEM),
	FALLIBLE(register_module_notifier, -EEXIST),
};

static struct module *victim;

static struct site {
	unsigned long address;
	unsigned int calls;
} sites[MAX_SITES];

static bool is_heeded(unsigned long caller)
{
	struct site *site = sites;

	while (site->address && site->address != caller) {
		if (WARN_ON(++site == sites + MAX_SITES))
			return false;
	}
	site->address = caller;
	return site->calls++ < per_site;
}

/* At the function's first instruction: to fail, return from it. */
static int before_call(struct kprobe *probe, struct pt_regs *regs)
{
	unsigned long caller = *(unsigned long *)regs->sp;

	if (!nth || !victim || !within_module(caller, victim) || !is_heeded(caller) || --nth)
		return 0;

	snprintf(failed, sizeof(failed), "%s from %pS", probe->symbol_name, (void *)caller);
	regs->ax = container_of(probe, struct fallible, probe)->result;
	regs->ip = caller;
	regs->sp += sizeof(caller);
	return 1;
}

/* A probe without one would be turned into a jump, which ignores a new ip. */
static void after_call(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

static int watch_loads(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = data;

	if (!strcmp(module->name, "pmu_extra")) {
		victim = state == MODULE_STATE_COMING ? module : NULL;
		memset(sites, 0, sizeof(sites));
	}
	return NOTIFY_DONE;
}

static struct notifier_block watcher = { .notifier_call = watch_loads };
static struct kprobe *probes[ARRAY_SIZE(fallibles)];

static int __init fail_calls_init(void)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(fallibles); i++) {
		probes[i] = &fallibles[i].probe;
		probes[i]->pre_handler = before_call;
		probes[i]->post_handler = after_call;
	}
	return register_kprobes(probes, ARRAY_SIZE(probes)) ?: register_module_notifier(&watcher);
}
module_init(fail_calls_init);

static void __exit fail_calls_exit(void)
{
	unregister_module_notifier(&watcher);
	unregister_kprobes(probes, ARRAY_SIZE(probes));
}
module_exit(fail_calls_exit);

MODULE_DESCRIPTION("Fail pmu_extra's calls into the kernel, one at a time");
MODULE_LICENSE("GPL");
