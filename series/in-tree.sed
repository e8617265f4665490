# SPDX-License-Identifier: GPL-2.0
# What Coccinelle cannot say, or would lay out badly. It runs first, with sed -E.

/^#include "overflow\.h"$/d
/^\s*pmux_overflow_init\(\);$/d
/^\s*\.capabilities\s*= PMUX_CAP_PER_TASK,$/d

# A comment of one line goes with the code that it is about.
/^\s*\/\*.*borrowed context.*\*\/$/d
/^\s*bool borrowed_context;$/d

s,Documentation/(offcore|uncore|ibs)\.rst,Documentation/admin-guide/perf/pmu-extra-\1.rst,g

# The last section of a page.
/^Out of tree$/,$d
