# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Reach the model's registers with no driver.

# poke FILE SIZE ADDRESS VALUE
poke()
{
	local byte

	for byte in $(seq 0 $(($2 - 1))); do
		printf %b "\\0$(printf %o $(($4 >> 8 * byte & 255)))"
	done >/tmp/value
	dd if=/tmp/value of="$1" bs="$2" seek=$(($3)) oflag=seek_bytes conv=notrunc status=none
}

# peek FILE SIZE ADDRESS
peek()
{
	dd if="$1" of=/tmp/value bs="$2" count=1 skip=$(($3)) iflag=skip_bytes status=none &&
		od -An -tu"$2" /tmp/value | xargs
}

# wrmsr MSR VALUE [CPU], and rdmsr MSR [CPU]
wrmsr() { poke "/dev/cpu/${3:-0}/msr" 8 "$1" "$2"; }
rdmsr() { peek "/dev/cpu/${2:-0}/msr" 8 "$1"; }

# faults NAME COMMAND...
faults()
{
	local name="$1"

	shift
	check_fails "$name faults" "Input/output error" "$@"
}

# violates NAME COMMAND...
violates()
{
	local name="$1" before

	shift
	before=$(simctl get violations)
	simctl set tolerate 1
	"$@" >/dev/null
	simctl set tolerate 0
	equal "$name is a violation" 1 $(($(simctl get violations) - before))
}
