# SPDX-License-Identifier: GPL-2.0

KDIR ?= /lib/modules/$(shell uname -r)/build

# The user's text reaches the scripts through the environment, untouched by make or a shell.
override CMD := $(value CMD)
export CMD MACHINE KERNEL PERF BOOT ONLY TCG
export MODE SEED OPERATIONS LOADS
# The module's own spelling works too.
TAKEOVER ?= $(takeover)
export TAKEOVER DESTDIR TOLERANCE_PERCENT

.PHONY: modules demo test bench stress mutate lint shell clean help
.PHONY: load unload install uninstall deb selftest selftest-programs series check-series
.PHONY: check-package

modules: ## Build pmu_extra.ko for the running kernel, or for KDIR=
	@test -d "$(KDIR)" || { \
		echo "No kernel headers in $(KDIR): install them, or set KDIR." >&2; exit 1; }
	$(MAKE) -C "$(KDIR)" M="$(CURDIR)" modules

load: modules ## As root: load it; with TAKEOVER=1, drive all that needs no reboot
	@scripts/machine/load.sh pmu_extra.ko

unload: ## As root: unload it, and restore what a takeover freed
	@scripts/machine/unload.sh

install: modules ## Install it for modprobe, under DESTDIR= if given
	@KDIR="$(KDIR)" scripts/install.sh install

uninstall: ## Remove what install put there
	@KDIR="$(KDIR)" scripts/install.sh uninstall

deb: ## Build the DKMS package into build/
	@scripts/deb.sh

check-package: ## Install the package and a clone on a throwaway Debian system, and test them
	@scripts/test.sh host/ship-debian

selftest: modules selftest-programs ## As root: test this machine's hardware, and write selftest.txt
	@scripts/machine/selftest.sh pmu_extra.ko build/selftest/bin selftest.txt

# -w: a warning that is new in this machine's compiler is no reason to stop.
selftest-programs:
	@$(MAKE) -s -C tests/programs O=../../build/selftest CC="$(CC) -w" plain

series: ## Generate the patch series for Linux 7.3 into build/series/
	@scripts/series.sh

check-series: ## Also build a kernel with it, patch by patch, and test that
	@BUILD_SERIES=1 scripts/test.sh host/ship-series

demo: ## Set up the simulator and show the main job in it
	@scripts/demo.sh

test: ## Run all checks and tests, or those that match ONLY=; also KERNEL= TCG=
	@set -f; scripts/test.sh $$ONLY

bench: ## Compare our overhead with the kernel's drivers' in the simulator: KERNEL= ONLY=
	@scripts/bench.sh "$${KERNEL:-7.3}" "$$ONLY"

stress: ## Random use, many loads and failing loads: MACHINE= MODE= KERNEL= TCG= SEED=
	@scripts/stress.sh

mutate: ## Check that the tests catch deliberate faults, or those that match ONLY=
	@set -f; scripts/mutate.sh $$ONLY

lint: ## Run the linters and type checkers alone
	@scripts/test.sh host/lint

shell: ## Open a guest: MACHINE= KERNEL= PERF= BOOT=; with CMD= run that instead
	@scripts/guest.sh $${MACHINE:+"machine=$$MACHINE"} $${KERNEL:+"kernel=$$KERNEL"} \
		$${PERF:+"perf=$$PERF"} $${BOOT:+"boot=$$BOOT"} $${CMD:+-- "$$CMD"}

clean: ## Remove what was built here; the cache stays
	rm -rf build Module.symvers modules.order
	find . -name .git -prune -o \( -name '*.o' -o -name '*.ko' -o -name '*.mod' \
		-o -name '*.mod.c' -o -name '.*.cmd' -o -name '.*.d' \) -exec rm {} +

help: ## List the targets
	@awk -F ':.*## ' 'NF == 2 && /^[a-z]/ { printf "  %-10s %s\n", $$1, $$2 }' Makefile
