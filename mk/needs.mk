# What the goal needs. One that needs only some kernels has its binaries in $(BUILD)/only/, from the
# same objects, so that $(BUILD)/bin never holds a part.

CARDS := $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | \
    grep -E '^[0-9]+\.[0-9]$$')

goal_is = $(if $(word 2,$(MAKECMDGOALS)),,$(filter $1,$(MAKECMDGOALS)))
needs = $(shell PYTHONPATH=scripts $(PYTHON) -m pixbench.suite.needs $1)

# Why there is certainly no GPU.
NO_GPU := $(if $(CARDS),,$(if $(filter bench test test-gpu,$(MAKECMDGOALS)),$(call needs,gpu)))
NO_KERNELS := $(and $(NO_GPU),$(call goal_is,bench),$(if $(KERNEL),,cpu))

# Folders of kernels/. Empty: all of them.
ONLY := $(or $(NO_KERNELS),$(and $(OP)$(ARGS)$(KERNEL), \
    $(call goal_is,bench check sanitize profile test-kernels $(if $(KERNEL),test)), \
    $(call needs,commands $(call quote,$(if $(KERNEL)$(call goal_is,profile),$(OP))) \
        $(call quote,$(ARGS)) $(call quote,$(call path,$(KERNEL))) $(if $(REFERENCE),own))))

# Line tables are most of a kernel's bytes, and only the profiler reads them.
LINES := $(if $(call goal_is,profile),.lines)
PART := $(subst $(space),+,$(ONLY))$(if $(LINES),$(if $(ONLY),,all)$(LINES))
OUT := $(BUILD)$(if $(PART),/only/$(PART))
