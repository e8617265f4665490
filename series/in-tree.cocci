// SPDX-License-Identifier: GPL-2.0
// What the names of compat.h and overflow.h come to inside Linux 7.3.

// Delivery and throttling are the kernel's.
@@
@@
(
-pmux_overflow
+perf_event_overflow
|
-pmux_account_interrupt
+perf_event_account_interrupt
|
-pmux_nmi_enter
+sched_clock
)
 (...)

@@
expression entered;
@@
-pmux_nmi_exit(entered);
+perf_sample_event_took(sched_clock() - entered);

@@
expression E, F;
statement S;
@@
(
-if (pmux_is_held(E)) S
|
-if (F) pmux_forget_held(E);
|
-pmux_check_overflow(E) ?: F
+F
|
-pmux_check_overflow(E)
+0
)

// Nothing has to be worked round.
@@
identifier nothing =~ "^pmux_\(forget_held\|overflow_exit\|compat_exit\|outlive_task\|vacate_pmu\)$";
@@
-nothing(...);

@@
expression E;
symbol pmux_outlive_task, pmux_core;
@@
-E = pmux_outlive_task;

@@
expression E;
statement S;
@@
(
-if (\(pmux_core.borrowed_context \| pmux_core.borrowed_context && E\)) S
|
-if (E) pmux_core.borrowed_context = ...;
|
 E
-&& !pmux_core.borrowed_context
|
 E
-&& !pmux_batch_is_borrowed(...)
|
-(E || pmux_core.borrowed_context)
+E
)

@@
expression dev, pmu, registered;
@@
 registered =
-pmux_task_pmu(dev, pmu)
+pmu
 ;
-if (!registered) return -ENOMEM;

@@
expression attr;
@@
(
-pmux_attr_config3(&attr)
+attr.config3
|
-pmux_attr_config4(&attr)
+attr.config4
)

@@
expression data, event, regs, address;
@@
-pmux_sample_exact_ip(&data, event, regs, address);
+data.ip = address;
+data.sample_flags |= PERF_SAMPLE_IP;
+regs->flags |= PERF_EFLAGS_EXACT;
