# The targets that run the binaries.

# Before a build that may take minutes.
ifneq ($(KERNEL),)
ifeq ($(NVCC),)
$(error KERNEL needs nvcc. Install the CUDA toolkit, or set CUDA_HOME)
endif
ifeq ($(shell test -f $(call quote,$(call path,$(KERNEL))) && echo there),)
$(error KERNEL: cannot read the file $(KERNEL))
endif
endif

YOURS = $(call option,--kernel,$(call path,$(KERNEL))) $(call option,--call,$(CALL)) \
    $(call option,--setup,$(SETUP)) $(if $(KERNEL),--build=$(BUILD)/user)

# ncu and compute-sanitizer lie beside nvcc, which need not be on the PATH.
WITH_TOOLKIT := $(if $(NVCC),PATH="$$PATH":$(dir $(NVCC)))
SUITE = $(WITH_TOOLKIT) exec $(PYTHON) scripts/bench --bin=$(BUILD)/bin \
    $(call option,--label,$(LABEL)) $(call option,--input,$(call path,$(INPUT))) \
    $(call option,--device,$(DEVICE)) $(if $(filter-out 0 no false,$(QUICK)),--quick) \
    $(YOURS) $(if $(KERNEL),$(call option,--op,$(OP))) $(call option,--args,$(ARGS))

.PHONY: bench check sanitize compare profile
bench: all
	@$(SUITE)

check sanitize: all
	@$(SUITE) --$@

# $(call run_folder,TEXT): results/TEXT where that is a label, and otherwise the folder TEXT.
run_folder = $(call quote,$(if $(shell test -d results/$(call quote,$1) && echo label),results/$1,$(call path,$1)))
compare:
	$(if $(and $(A),$(B)),,$(error Name two runs: make compare A=h100 B=h200))
	@$(PYTHON) scripts/compare $(call run_folder,$(A)) $(call run_folder,$(B)) \
	    --plots="plots/$$(basename -- $(call quote,$(A)))-vs-$$(basename -- $(call quote,$(B)))" \
	    $(call option,--args,$(ARGS))

profile: $(if $(OP),all)
	$(if $(OP),,$(error Name an operation: make profile OP=blur VARIANT=shared$(comma)tuned RADIUS=4))
	@$(WITH_TOOLKIT) $(PYTHON) scripts/profile --bin=$(BUILD)/bin \
	    --out=results/$(if $(LABEL),$(call quote,$(LABEL)),profile-$$(date +%Y%m%d-%H%M%S)-$$$$) \
	    $(call option,--op,$(OP)) $(call option,--variant,$(VARIANT)) \
	    $(call option,--radius,$(RADIUS)) $(call option,--size,$(SIZE)) \
	    $(call option,--channels,$(CHANNELS)) $(call option,--block,$(BLOCK)) \
	    $(call option,--input,$(call path,$(INPUT))) $(call option,--device,$(DEVICE)) \
	    $(YOURS) $(call option,--args,$(ARGS))
