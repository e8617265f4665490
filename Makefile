# SPDX-License-Identifier: GPL-2.0

KDIR ?= /lib/modules/$(shell uname -r)/build

# The user's text reaches the scripts through the environment, untouched by make or a shell.
override CMD := $(value CMD)
export CMD MACHINE KERNEL PERF BOOT ONLY TCG

.PHONY: modules demo test lint shell clean help

modules: ## Build pmu_extra.ko for the running kernel, or for KDIR=
	@test -d "$(KDIR)" || { \
		echo "No kernel headers in $(KDIR): install them, or set KDIR." >&2; exit 1; }
	$(MAKE) -C "$(KDIR)" M="$(CURDIR)" modules

demo: ## Set up the simulator and show the main job in it
	@scripts/demo.sh

test: ## Run all checks and tests, or those that match ONLY=; also KERNEL= TCG=
	@set -f; scripts/test.sh $$ONLY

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
