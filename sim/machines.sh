# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The simulated machines. The model picks its parts by vendor, family and model.

# Name, QEMU's CPU, family, model, stepping, sockets, cores per socket, threads
# per core.
machine_table='
nehalem		Nehalem		6	0x1a	5	1 2 2
nehalem-1e	Nehalem		6	0x1e	5	1 2 2
nehalem-1f	Nehalem		6	0x1f	1	1 2 2
nehalem-ex	Nehalem		6	0x2e	6	1 2 2
westmere	Westmere	6	0x2c	2	1 2 2
westmere-25	Westmere	6	0x25	5	1 2 2
westmere-ex	Westmere	6	0x2f	2	1 2 2
snb		SandyBridge	6	0x2a	7	1 2 2
snb-ep		SandyBridge	6	0x2d	7	2 2 2
ivb		IvyBridge	6	0x3a	9	1 1 2
ivb-ep		IvyBridge	6	0x3e	4	1 1 2
hsw		IvyBridge	6	0x3c	3	1 1 2
hsw-ep		IvyBridge	6	0x3f	2	1 1 2
bdw		IvyBridge	6	0x3d	4	1 1 2
bdw-ep		IvyBridge	6	0x4f	1	1 1 2
skl		IvyBridge	6	0x5e	3	1 1 2
skx		IvyBridge	6	0x55	4	1 1 2
icl		IvyBridge	6	0x7e	5	1 1 2
icx		IvyBridge	6	0x6a	6	1 1 2
spr		IvyBridge	6	0x8f	8	1 1 2
fam10h-b	Opteron_G3	0x10	0x02	3	1 2 1
fam10h-c	Opteron_G3	0x10	0x04	2	1 2 1
fam15h-00	Opteron_G3	0x15	0x01	2	1 2 1
fam15h-60	Opteron_G3	0x15	0x60	1	1 2 1
zen2		EPYC		0x17	0x31	0	1 2 1
zen3		EPYC		0x19	0x01	1	1 2 1
zen4		EPYC		0x19	0x11	1	1 2 1
zen5		EPYC		0x1a	0x02	1	1 2 1
unsupported	Penryn		6	0x17	6	1 2 1
'

mapfile -t machines < <(sed -n 's/\t.*//p' <<<"$machine_table")

# machine_args NAME [sockets=N] [cores=N] [threads=N] [hypervisor=on|off] [sim=NAME=VALUE]...
# Print QEMU's arguments for the machine, one per line.
machine_args()
{
	local name cpu family model stepping sockets cores threads
	local option hypervisor=off settings=

	name=$(one_of machine "$1" "${machines[@]}") || exit
	read -r name cpu family model stepping sockets cores threads \
		< <(grep "^$name"$'\t' <<<"$machine_table")
	for option in "${@:2}"; do
		case $option in
		sockets=* | cores=* | threads=* | hypervisor=*)
			printf -v "${option%%=*}" %s "${option#*=}" ;;
		sim=*=*)
			settings+=${settings:+:}${option#sim=} ;;
		*)
			die "no machine option '$option'; there are sockets=, cores=, threads=," \
				"hypervisor= and sim=NAME=VALUE" ;;
		esac
	done
	cpu+=,family=$((family)),model=$((model)),stepping=$stepping
	printf '%s\n' \
		-machine q35,sata=off,smbus=off,smm=off,i8042=off \
		-cpu "$cpu,hypervisor=$hypervisor,check=off" \
		-smp "sockets=$sockets,cores=$cores,threads=$threads" \
		-device "pmu-model${settings:+,settings=$settings}"
}
