# The targets that run the binaries, and the binaries for a KERNEL from outside the tree.

ifeq ($(KERNEL),)

RUN_BIN := $(BUILD)/bin
RUN_BINARIES := all

else

KERNEL_FILE := $(call quote,$(call path,$(KERNEL)))
ifeq ($(NVCC),)
$(error KERNEL needs nvcc. Install the CUDA toolkit, or set CUDA_HOME)
endif
ifeq ($(shell test -f $(KERNEL_FILE) && test -r $(KERNEL_FILE) && echo readable),)
$(error KERNEL: cannot read the file $(KERNEL))
endif

# Each file gets a folder of its own. Neither make nor nvcc can take just any name, so they see a
# copy, and a link to the folder that holds its headers.
KERNEL_DIR := $(BUILD)/user/$(shell realpath -- $(KERNEL_FILE) | cksum | cut -d' ' -f1)
RUN_BIN := $(KERNEL_DIR)/bin
KERNEL_BINARIES := $(PROGRAMS:%=$(RUN_BIN)/%)
# The user's file is compiled first, so that its errors come at once.
RUN_BINARIES := $(KERNEL_DIR)/kernel.o $(SLOW_OBJECTS) $(KERNEL_BINARIES)

$(KERNEL_DIR)/kernel.cu: FORCE
	@mk/copy-kernel $(KERNEL_FILE) $(@D)

$(KERNEL_DIR)/kernel.o: $(KERNEL_DIR)/kernel.cu $(BUILD)/flags/cu | notes
	$(call compile,NVCC,$(NVCC) $(CU_FLAGS) -I$(KERNEL_DIR)/folder)

$(KERNEL_BINARIES): $(RUN_BIN)/%: $(KERNEL_DIR)/kernel.o \
    $$(call parts,$$*,$$(call kernels_of,$$*)) $(BUILD)/flags/link
	$(link_binary)

-include $(wildcard $(KERNEL_DIR)/kernel.d)

endif

# ncu and compute-sanitizer lie beside nvcc, which need not be on the PATH.
WITH_TOOLKIT := $(if $(NVCC),PATH="$$PATH":$(dir $(NVCC)))
SUITE = $(WITH_TOOLKIT) exec $(PYTHON) scripts/bench --bin=$(RUN_BIN) \
    $(call option,--label,$(LABEL)) $(call option,--input,$(call path,$(INPUT))) \
    $(call option,--device,$(DEVICE)) $(if $(filter-out 0 no false,$(QUICK)),--quick) \
    $(call option,--kernel,$(KERNEL)) $(call option,--args,$(ARGS))

.PHONY: bench check sanitize compare profile
bench: $(RUN_BINARIES)
	@$(SUITE)

check sanitize: $(RUN_BINARIES)
	@$(SUITE) --$@

# $(call run_folder,TEXT): results/TEXT where that is a label, and otherwise the folder TEXT.
run_folder = $(call quote,$(if $(shell test -d results/$(call quote,$1) && echo label),results/$1,$(call path,$1)))
compare:
	$(if $(and $(A),$(B)),,$(error Name two runs: make compare A=h100 B=h200))
	@$(PYTHON) scripts/compare $(call run_folder,$(A)) $(call run_folder,$(B)) \
	    --plots="plots/$$(basename -- $(call quote,$(A)))-vs-$$(basename -- $(call quote,$(B)))" \
	    $(call option,--args,$(ARGS))

profile: $(if $(OP),$(RUN_BINARIES))
	$(if $(OP),,$(error Name an operation: make profile OP=blur VARIANT=shared$(comma)tuned RADIUS=4))
	@$(WITH_TOOLKIT) $(PYTHON) scripts/profile --bin=$(RUN_BIN) \
	    --out=results/$(if $(LABEL),$(call quote,$(LABEL)),profile-$$(date +%Y%m%d-%H%M%S)-$$$$) \
	    $(call option,--op,$(OP)) $(call option,--variant,$(VARIANT)) \
	    $(call option,--radius,$(RADIUS)) $(call option,--size,$(SIZE)) \
	    $(call option,--channels,$(CHANNELS)) $(call option,--block,$(BLOCK)) \
	    $(call option,--input,$(call path,$(INPUT))) $(call option,--device,$(DEVICE)) \
	    $(call option,--args,$(ARGS))
