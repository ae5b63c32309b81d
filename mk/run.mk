# The targets that run the binaries.

# Before a build that may take minutes.
ifneq ($(KERNEL),)
ifeq ($(NVCC),)
$(error KERNEL needs nvcc. Install the CUDA toolkit, or set CUDA_HOME)
endif
ifeq ($(shell test -e $(call quote,$(call path,$(KERNEL))) && echo there),)
$(error KERNEL: cannot read the file $(KERNEL))
endif
endif

YOURS = $(call option,--kernel,$(call path,$(KERNEL))) $(call option,--call,$(CALL)) \
    $(call option,--setup,$(SETUP)) $(call option,--reference,$(call path,$(REFERENCE))) \
    $(call option,--params,$(PARAMS)) $(call option,--includes,$(INCLUDES)) \
    $(if $(KERNEL),--build=$(BUILD)/user)

# ncu and compute-sanitizer lie beside nvcc, which need not be on the PATH.
WITH_TOOLKIT := $(if $(NVCC),PATH="$$PATH":$(dir $(NVCC)))
SUITE = $(WITH_TOOLKIT) exec $(PYTHON) scripts/bench --bin=$(OUT)/bin \
    $(call option,--no-gpu,$(NO_GPU)) $(call option,--label,$(LABEL)) $(call option,--input,$(call path,$(INPUT))) \
    $(call option,--device,$(DEVICE)) $(if $(filter-out 0 no false,$(QUICK)),--quick) \
    $(YOURS) $(if $(KERNEL),$(call option,--op,$(OP))) $(call option,--args,$(ARGS))

.PHONY: bench check sanitize compare
bench: all
	@$(SUITE)

check sanitize: all
	@$(SUITE) --$@

# $(call run_folder,TEXT): results/TEXT where that is a label, and otherwise the folder TEXT.
run_folder = $(call quote,$(if $(shell test -d results/$(call quote,$1) && echo label),results/$1,$(call path,$1)))
# B is one run, or else a list of them with commas.
ONE_LATER = $(or $(if $(findstring $(comma),$(B)),,yes),$(shell test -e $(call run_folder,$(B)) && echo yes))
each_later = $(if $(ONE_LATER),$(call $1,$(B)),$(foreach run,$(subst $(comma), ,$(B)),$(call $1,$(run))))
run_name = "$$(basename -- $(call quote,$1))"
compare:
	$(if $(and $(A),$(B)),,$(error Name two runs or more: make compare A=h100 B=h200, or B=h200$(comma)l40s))
	@$(PYTHON) scripts/compare $(call run_folder,$(A)) $(call each_later,run_folder) \
	    --plots=plots/$(call run_name,$(A))"$$(printf -- -vs-%s $(call each_later,run_name))" \
	    $(call option,--args,$(ARGS))
