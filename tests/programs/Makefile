# SPDX-License-Identifier: GPL-2.0
# Every C file here is one static program, linked with all of lib/. stress has more in stress/.

O ?= ../../build
CFLAGS := -O2 -Wall -Wextra -Wno-unused-parameter -Werror -D_GNU_SOURCE -fno-omit-frame-pointer -pthread -MMD
CFLAGS += -I. -I../../sim

LDLIBS_core_masks := -lpfm

# perf 6.1 cannot unwind a stack dump without this table.
LDFLAGS_op_workload := -Wl,--eh-frame-hdr

programs := $(patsubst %.c,$(O)/bin/%,$(wildcard *.c))
library := $(patsubst %.c,$(O)/obj/%.o,$(wildcard lib/*.c))

all: $(programs) $(O)/bin/brief_workloads.so

# Those that need only the C library.
plain: $(foreach program,$(programs),$(if $(LDLIBS_$(notdir $(program))),,$(program)))

$(O)/bin/stress: $(patsubst %.c,$(O)/obj/%.o,$(wildcard stress/*.c))

$(O)/bin/%: $(O)/obj/%.o $(library)
	mkdir -p $(@D)
	$(CC) -static -pthread $(LDFLAGS_$*) -o $@ $^ $(LDLIBS_$*)

$(O)/bin/%.so: preload/%.c
	mkdir -p $(@D) $(O)/obj
	$(CC) $(CFLAGS) -MF $(O)/obj/$*.d -shared -fPIC -o $@ $<

$(O)/obj/%.o: %.c
	mkdir -p $(@D)
	$(CC) $(CFLAGS) -c -o $@ $<

-include $(wildcard $(O)/obj/*.d $(O)/obj/*/*.d)
.SECONDARY:
.DELETE_ON_ERROR:
