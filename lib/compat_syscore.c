// SPDX-License-Identifier: GPL-2.0
/* struct syscore, for kernels whose callbacks take no argument. */
#include <linux/list.h>

#ifndef PMUX_HAS_SYSCORE
#undef syscore_ops

/* Changes only at load and unload, while it is not registered. */
static LIST_HEAD(sleepers);

static int suspend_all(void)
{
	struct syscore *sleeper;

	/* None of ours can fail. */
	list_for_each_entry_reverse(sleeper, &sleepers, node)
		sleeper->ops->suspend(sleeper->data);
	return 0;
}

static void resume_all(void)
{
	struct syscore *sleeper;

	list_for_each_entry(sleeper, &sleepers, node)
		sleeper->ops->resume(sleeper->data);
}

static struct syscore_ops all_sleepers = {
	.suspend	= suspend_all,
	.resume		= resume_all,
};

void register_syscore(struct syscore *syscore)
{
	if (!list_empty(&sleepers))
		unregister_syscore_ops(&all_sleepers);
	list_add_tail(&syscore->node, &sleepers);
	register_syscore_ops(&all_sleepers);
}

void unregister_syscore(struct syscore *syscore)
{
	unregister_syscore_ops(&all_sleepers);
	list_del(&syscore->node);
	if (!list_empty(&sleepers))
		register_syscore_ops(&all_sleepers);
}
#endif
