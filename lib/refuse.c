// SPDX-License-Identifier: GPL-2.0
/* Refusals: an errno cannot say what is wrong, so the log does. And those that all parts share. */
#include <linux/cred.h>
#include <linux/jhash.h>
#include <linux/ratelimit.h>
#include <asm/cpufeature.h>

#include "pmux.h"

/* Other users get a small allowance of their own, so they can neither flood nor silence. */
static DEFINE_RATELIMIT_STATE(root_limit, 5 * HZ, 20);
static DEFINE_RATELIMIT_STATE(user_limit, 60 * HZ, 10);

/* perf retries a refused event many times over. A race here costs one line more or less. */
static bool just_said(const char *text, size_t length)
{
	static unsigned long last_time;
	static u32 last_hash;
	u32 hash = jhash(text, length, 0);

	if (hash == READ_ONCE(last_hash) && time_before(jiffies, READ_ONCE(last_time) + HZ / 2))
		return true;
	WRITE_ONCE(last_hash, hash);
	WRITE_ONCE(last_time, jiffies);
	return false;
}

int pmux_refuse(const struct perf_event *event, int error, const char *why, ...)
{
	bool root = uid_eq(current_euid(), GLOBAL_ROOT_UID);
	va_list arguments;
	char text[256];
	size_t length;

	va_start(arguments, why);
	length = vscnprintf(text, sizeof(text), why, arguments);
	va_end(arguments);

	/* perf tells its user to try "dmesg | grep -i perf". */
	if (!just_said(text, length) && __ratelimit(root ? &root_limit : &user_limit))
		pr_notice("perf event refused by %s: %s\n", event->pmu->name, text);
	return error;
}

static bool guests_can_run(void)
{
	return IS_ENABLED(CONFIG_KVM) &&
	       (boot_cpu_has(X86_FEATURE_VMX) || boot_cpu_has(X86_FEATURE_SVM));
}

int pmux_check_high_config(const struct perf_event *event)
{
	if (pmux_attr_config3(&event->attr) || pmux_attr_config4(&event->attr))
		return pmux_refuse(event, -EINVAL, "config3 and config4 are reserved");
	return 0;
}

int pmux_check_idle(const struct perf_event *event)
{
	/* A task is never the idle task. */
	if (event->attr.exclude_idle && !event->hw.target)
		return pmux_refuse(event, -EOPNOTSUPP,
				   "cannot leave out idle time; drop the I modifier");
	return 0;
}

int pmux_check_excludes(const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	int err = pmux_check_idle(event);

	if (err)
		return err;
	if (attr->exclude_host)
		return pmux_refuse(event, -EINVAL,
				   "cannot count in guests alone; use the GH modifier");
	/* KVM stops only the built-in driver's counters. */
	if (attr->exclude_guest && guests_can_run())
		return pmux_refuse(event, -EINVAL, "cannot leave out guests; use the GH modifier");
	return 0;
}
