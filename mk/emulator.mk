# The emulated device: the kernels' own sources, built by g++ for the processor. $(EMULATED)/80 and
# $(EMULATED)/75 each hold a pixbench for the cards that run that architecture's code.

EMULATED := $(BUILD)/emulated
EMULATED_CODES := 80 75
NOT_EMULATED := $(call named,npp% cudnn% cub% thrust% cluster% warpgroup%,$(CUDA_FILES)) \
    $(filter kernels/device/%,$(CUDA_FILES))
EMULATED_KERNELS := $(filter-out $(NOT_EMULATED),$(KERNELS))
EMULATED_LIBRARY := $(sort $(filter-out $(NOT_EMULATED),$(LIBRARY_KERNELS)) $(ABSENT))
CAN_EMULATE := $(and $(NVCC),$(wildcard $(shell $(CXX) -print-file-name=libasan.a 2>/dev/null)))
EMULATOR := $(wildcard bench/device/emulated/*.cpp)

# A misaligned access is a fault on a card. Checks by calls, and none for scopes, halve the time
# that the library takes to compile.
KERNEL_SANITIZERS := -fsanitize=address,alignment -fsanitize-recover=all \
    -fno-sanitize-address-use-after-scope --param asan-instrumentation-with-call-threshold=0
EMULATOR_FLAGS := -std=c++17 -g1 -fno-strict-aliasing -fwrapv -ffp-contract=off $(call includes,)
# nvcc gives the warnings. Without the second flag a line would break at a system header's macro.
TRANSLATED_FLAGS := $(EMULATOR_FLAGS) -w -ftrack-macro-expansion=0
SHIM := -Ibench/device/emulated/include -include bench/device/emulated/cuda.cuh
TRANSLATOR := scripts/pixbench/kernel/translate.py
EMULATED_LINK := $(CXX) $(OPENMP) $(KERNEL_SANITIZERS) -static-libasan -static-libubsan \
    -Wl,--wrap=pb_device_time
$(eval $(call record,emulated,CXX TRANSLATED_FLAGS KERNEL_SANITIZERS WARNINGS))
$(eval $(call record,emulated-link,EMULATED_LINK EMULATED_KERNELS EMULATED_LIBRARY))

emulated = $(2:%=$(EMULATED)/$1/%.o)
# The harness, on the emulated cards of one architecture.
emulated_harness = $(call emulated,$1,$(filter %/runtime.cpp,$(EMULATOR))) \
    $(call emulated,80,$(DEVICE_KERNELS) $(filter-out %/runtime.cpp,$(EMULATOR))) \
    $(call objects,$(MAIN) $(CUDA_LAYER) $(CORE_SOURCES)) $(BUILD)/flags/link

define emulated_rules
$(call emulated,$1,$(EMULATED_LIBRARY) $(EMULATED_KERNELS)): OWN_FLAGS := -O1 $(KERNEL_SANITIZERS)
$(call emulated,$1,$(DEVICE_KERNELS)): OWN_FLAGS := -O2
$(EMULATED)/$1/%.cu.o: %.cu $(TRANSLATOR) $(BUILD)/flags/emulated
	$$(call compile,EMU$1,$$(PYTHON) -S $(TRANSLATOR) $$(CCACHE) $$(CXX) $$(SHIM) $$(TRANSLATED_FLAGS) -I. \
	    -DPB_EMULATED_ARCH=$10 $$(OWN_FLAGS))

$(EMULATED)/$1/%.cpp.o: %.cpp $(BUILD)/flags/emulated
	$$(call compile,CXX,$$(CCACHE) $$(CXX) $$(EMULATOR_FLAGS) $(WARNINGS) -O3 -fopenmp-simd -I. \
	    -Wno-missing-field-initializers -DPB_EMULATED_ARCH=$10)

$(EMULATED)/$1/bin/pixbench: $(call emulated,$1,$(EMULATED_LIBRARY)) \
    $(call emulated,80,$(EMULATED_KERNELS)) $(call emulated_harness,$1) $(call objects,$(LIBRARY_C)) \
    $(BUILD)/flags/emulated-link
	$$(call link,$$(EMULATED_LINK),-ldl)
	@for name in $(NAMES); do ln -f $$@ $$@-$$$$name; done
endef
$(foreach code,$(EMULATED_CODES),$(eval $(call emulated_rules,$(code))))

-include $(wildcard $(foreach code,$(EMULATED_CODES),$(patsubst %.o,%.d,$(call emulated,$(code), \
    $(EMULATED_LIBRARY) $(EMULATED_KERNELS) $(DEVICE_KERNELS) $(EMULATOR) tests/device/host/faults.cu))))

# What a user's file is built with, as in $(KIT).
EMULATED_KIT := $(addprefix $(KIT)/emulated/,harness.a compile link)
$(KIT)/emulated/harness.a: $(call emulated_harness,80)
	$(archive)

$(KIT)/emulated/compile: $(BUILD)/flags/emulated
	@$(call write_lines,$(CXX) $(TRANSLATED_FLAGS) -DPB_EMULATED_ARCH=800 -O1 $(KERNEL_SANITIZERS),)

$(KIT)/emulated/link: $(BUILD)/flags/emulated-link $(BUILD)/flags/link
	@$(call write_lines,$(EMULATED_LINK) $(LDFLAGS),-ldl $(HOST_LIBS) $(LDLIBS))

EMULATED_BINARIES := $(EMULATED_CODES:%=$(EMULATED)/%/bin/pixbench)
EMULATED_SUITE = echo 'Not emulated: wgmma and TMA, clusters, graphs, the peers, and the probes.'; \
    exec $(PYTHON) scripts/bench $(EMULATED_BINARIES:%/pixbench=--emulated=%) $(call option,--args,$(ARGS))

.PHONY: test-kernels
test-kernels: $(if $(CAN_EMULATE),$(EMULATED_BINARIES))
	$(if $(CAN_EMULATE),,$(error The emulated device needs the CUDA toolkit, and g++ with libasan))
	@$(EMULATED_SUITE)

ifneq ($(call goal_is,test-kernels)$(if $(KERNEL),,$(and $(NO_GPU),$(call goal_is,test))),)
$(call count,$(call emulated,80,$(EMULATED_KERNELS) $(DEVICE_KERNELS)) \
    $(foreach code,$(EMULATED_CODES),$(call emulated,$(code),$(EMULATED_LIBRARY))),emulated)
endif
