# `make help` lists the targets; docs/building.md describes the settings. Needs GNU Make 4.2.

include mk/text.mk

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
# nproc would obey the limits that are meant for the references' threads.
JOBS := -j$(shell env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)
# Make 4.2 takes -j only from its command line, so there the goals go to a second make.
RESTART := $(filter 4.2%,$(MAKE_VERSION))
MAKEFLAGS += $(if $(RESTART),,$(JOBS))
endif
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:

# These goals change what a later goal finds, or need the GPU to themselves. Beside one of them,
# every goal gets a make of its own, in turn, with setup first. The trap has Ctrl-C wait for it.
SOLITARY := setup clean format bench check sanitize profile timeline test-gpu test-kernels $(if $(KERNEL),test)
ifneq ($(RESTART)$(and $(word 2,$(MAKECMDGOALS)),$(filter $(SOLITARY),$(MAKECMDGOALS))),)

GOALS := $(or $(MAKECMDGOALS),all)
.PHONY: $(GOALS) in-turn
$(GOALS): in-turn
	@:
in-turn:
	@set -e; trap 'exit 130' INT; \
	for goal in $(filter setup,$(GOALS)) $(filter-out setup,$(GOALS)); do \
	    $(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,$(JOBS)) "$$goal"; \
	done

else

include $(addprefix mk/,$(addsuffix .mk,host needs cuda build emulator run profile test lint install))

.PHONY: setup clean help
setup:
	@scripts/setup $(MISSING_PACKAGES)

clean:
	rm -rf $(addprefix $(BUILD)/,bin lib obj only emulated flags user tests fuzz/bin dist architectures slurm)

help:
	@cat mk/help.txt

endif
