#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Load the module, and say what it does here: [TAKEOVER=1] load.sh MODULE
#
# Which CPUs the module can drive is in its tables alone. So it is loaded first,
# and its log tells what is worth freeing.

# shellcheck source=scripts/machine/lib.sh
. "$(dirname "$0")/lib.sh"

module=$1

case $(printf %s "${TAKEOVER:-0}" | tr '[:upper:]' '[:lower:]') in
1 | y | yes | on | true) takeover=1 ;;
0 | n | no | off | false) takeover=0 ;;
*) die "TAKEOVER is 1 or 0, not '$TAKEOVER'" ;;
esac

# Sets error to insmod's complaint, if any, and log to what the kernel said.
insert()
{
	mark_log
	error=$(insmod "$module" takeover=$takeover 2>&1) && error= || error=${error:-insmod failed}
	log=$(new_log)
}

# said TEXT...
said()
{
	local text

	for text; do
		case $log$error in *"$text"*) return ;; esac
	done
	return 1
}

# remember WHAT: before it is freed, so that an interruption cannot lose it.
remember()
{
	mkdir -p $freed
	: >"$freed/$1"
}

# Any event that a process holds may be one of intel_uncore's: /proc does not say.
free_uncore()
{
	local users

	users=$(perf_users)
	if [ -n "$users" ]; then
		echo "intel_uncore stays, since these processes hold perf events: $users"
		return
	fi
	! is_loaded pmu_extra || remove_module
	remember intel_uncore
	rmmod intel_uncore
	echo "intel_uncore is unloaded until 'sudo make unload'."
	insert
}

free_watchdog()
{
	remember nmi_watchdog
	echo 0 >$watchdog
	echo "The NMI watchdog is off until 'sudo make unload'."
}

explain_signature()
{
	cat <<-EOF
	This kernel loads only modules signed with a key that it trusts, as is usual
	under Secure Boot. The package from 'make deb' has DKMS sign the module; enrol
	its key once, and confirm that at the next boot:
	  sudo mokutil --import /var/lib/dkms/mok.pub    # Ubuntu: /var/lib/shim-signed/mok/MOK.der
	Or sign this file with a key that you have enrolled, and run 'sudo make load' again:
	  sudo /lib/modules/$(uname -r)/build/scripts/sign-file sha256 KEY CERTIFICATE $module
	EOF
}

print_log()
{
	echo "$log" | sed -n '/taint/d; s/^pmu_extra: /  /p' | uniq
}

print_boot_parameter()
{
	local parameter

	parameter=$(echo "$log" | grep -om 1 'initcall_blacklist=[a-z_]*') || return 0
	echo "The rest of the takeover needs a reboot, with this in GRUB_CMDLINE_LINUX of"
	echo "/etc/default/grub and after 'sudo update-grub':"
	echo "  $parameter"
}

# suggest FILE PERF_ARGUMENTS: if that sysfs file exists.
suggest()
{
	[ ! -e "$pmus/$1" ] || echo "  sudo perf $2 -a sleep 3"
}

clean_up()
{
	! is_loaded pmu_extra || remove_module
	give_back
}

need_root load
! is_loaded pmu_extra || echo "Replacing the pmu_extra that is loaded."
clean_up
trap clean_up EXIT
trap 'exit 2' HUP INT TERM

insert
if [ $takeover = 1 ]; then
	if is_loaded intel_uncore && said "rmmod intel_uncore"; then
		free_uncore
	fi
	if [ -z "$error" ] && said "offcore drives" && grep -qs 1 $watchdog; then
		free_watchdog
	fi
fi

if [ -n "$error" ]; then
	print_log >&2
	! said "Key was rejected" "Required key" "unsigned module loading" || explain_signature >&2
	die "the module did not load: $error"
fi
trap - EXIT

echo "pmu_extra is loaded:"
print_log
[ $takeover = 0 ] || is_loaded intel_uncore || print_boot_parameter
echo "Try:"
suggest uncore/events/dram_read "stat -I 1000 -e uncore/dram_read/,uncore/dram_write/"
suggest offcore "record -e offcore/demand_data_rd,any_response/"
suggest ibs "record -e ibs/op_cycles/"
echo "If perf cannot open an event, 'sudo dmesg | tail' says why."
