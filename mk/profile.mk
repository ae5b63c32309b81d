# The targets that run Nsight Compute and Nsight Systems.

PROFILED = --bin=$(OUT)/bin \
    --out=results/$(if $(LABEL),$(call quote,$(LABEL)),$@-$$(date +%Y%m%d-%H%M%S)-$$$$) \
    $(call option,--op,$(OP)) $(call option,--variant,$(VARIANT)) \
    $(call option,--radius,$(RADIUS)) $(call option,--size,$(SIZE)) \
    $(call option,--channels,$(CHANNELS)) $(call option,--block,$(BLOCK)) \
    $(call option,--input,$(call path,$(INPUT))) $(call option,--device,$(DEVICE)) \
    $(YOURS) $(call option,--args,$(ARGS))
NAMES_CASES = $(OP)$(KERNEL)

# A profile in the folder of a run goes into that run's report.
.PHONY: profile timeline
profile timeline: $(if $(NAMES_CASES),all)
	$(if $(NAMES_CASES),,$(error Name an operation: make $@ OP=blur VARIANT=shared$(comma)tuned RADIUS=4))
	@$(WITH_TOOLKIT) $(PYTHON) scripts/$@ $(PROFILED)
	@$(if $(and $(LABEL),$(filter profile,$@)),set -- results/$(call quote,$(LABEL))/*.csv; test ! -f "$$1" || \
	    $(PYTHON) scripts/plot results/$(call quote,$(LABEL)) plots/$(call quote,$(LABEL)) >&2,:)
