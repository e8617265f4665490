#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make demo shows what the README says that it does.
# only by name: the headline tests assert the same values.
# shellcheck source=tests/host/lib.bash
. "$(dirname "$0")/lib.bash"

shown=$(JOBS=1 make -s demo 2>&1) || fail "make demo succeeds" "$shown"

# appears TIMES REGEX
appears()
{
	equal "$1 times: $2" "$1" "$(grep -cE "$2" <<<"$shown")"
}

appears 1 '130000 +uncore/cas_count_read/'
appears 1 'took 4 configuration accesses'
appears 4 ' 50 +\[\.\] read_local'
appears 2 '50000 +offcore_response\.'
appears 2 '20000 +offcore/offcore_rsp='
appears 4 '/0x1a[67] value='
appears 2 '432 +\[\.\] slow_ops'
appears 2 ' 48 +\[\.\] slow_ops'
appears 1 '^every register is as before'
appears 1 'nothing to drive or front'
