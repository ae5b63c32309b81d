# Unit tests and fuzzers. Both build the host code again, under sanitizers, on the fake device.

C_TEST_FILES := $(wildcard tests/*/test_*.c)
C_TESTS := $(basename $(notdir $(C_TEST_FILES)))
PYTHON_TESTS := $(basename $(notdir $(filter-out tests/gpu/%,$(wildcard tests/*/test_*.py))))
TEST_SUPPORT := $(wildcard tests/fake/*.c tests/support/*.c) $(LIBRARY_C)
SANITIZERS ?= -fsanitize=address,undefined -fno-sanitize-recover=all
# cmocka 2 deprecates macros of cmocka 1, and clang cannot vectorise loops under the sanitizers.
TEST_CC := $(CC) $(C_FLAGS) -O1 -g -fno-omit-frame-pointer $(SANITIZERS) \
    -Wno-deprecated-declarations -Wno-pass-failed
TEST_VERSION := -DPB_COMMIT='"test"' -DPB_BUILD='"test"'
test_objects = $(1:%=$(BUILD)/tests/%.o)
TEST_OBJECTS := $(call test_objects,$(CORE_SOURCES) $(TEST_SUPPORT) $(C_TEST_FILES))
$(eval $(call record,tests,TEST_CC CC_VERSION))
$(eval $(call record,tests-link,LDFLAGS LDLIBS CORE_SOURCES TEST_SUPPORT))

$(TEST_OBJECTS): $(BUILD)/tests/%.o: % $(BUILD)/flags/tests
	$(call compile,CC,$(CCACHE) $(TEST_CC) $(TEST_VERSION))

$(BUILD)/tests/core.a: $(call test_objects,$(CORE_SOURCES)) $(BUILD)/flags/tests-link
	$(archive)

$(C_TESTS:%=$(BUILD)/tests/%): $(BUILD)/tests/%: \
    $$(call test_objects,$$(wildcard tests/*/$$*.c) $(TEST_SUPPORT) $(OPERATIONS)) $(BUILD)/tests/core.a
	$(call link,$(TEST_CC),-lcmocka)

# Python is not built with the sanitizers, so its harness on the fake device is built without.
FAKE_HARNESS := $(if $(CMOCKA),$(BUILD)/tests/fake/lib/pixbench/harness.so)
$(FAKE_HARNESS): tests/hosting/fake_harness.c $(wildcard tests/fake/*) tests/support/testing.c \
    $(call objects,$(OPERATIONS)) $(CORE)
	$(call link,$(CC) -shared $(C_FLAGS) $(CFLAGS) -Wno-deprecated-declarations -u pb_hosted_main -u pb_connect_op \
	    $(filter %.c,$^),-lcmocka)

test_hosting.py test_references.py: $(FAKE_HARNESS)

# It links the library for its plans, and needs no card.
CHOICES := $(if $(NVCC),$(BUILD)/tests/choices)
$(CHOICES): $(call objects,tests/lib/host/choices.cu) $(STATIC_LIBRARY)
	$(call link,$(CC) $(CFLAGS),$(RUNTIME_LIBS))

test_choices.py: $(CHOICES)

# Where a GPU runs the kernels, the tests need not build the emulator.
EMULATOR_TEST := $(BUILD)/tests/emulated/pixbench
$(call emulated,80,tests/device/host/faults.cu): OWN_FLAGS := -O1 $(KERNEL_SANITIZERS)
$(EMULATOR_TEST): $(call emulated,80,tests/device/host/faults.cu) $(call emulated_harness,80)
	$(call link,$(EMULATED_LINK),-ldl)

test_emulator.py: $(if $(CARDS),,$(if $(CAN_EMULATE),$(EMULATOR_TEST)))

# The sampler's tests run the mistakes and tests/*/*.cu, beside no variants but the floor's.
GPU_TEST_BINARIES := $(if $(NVCC),$(addprefix $(BUILD)/tests/bin/pixbench-,blur gray device))
LIBRARY_TEST := $(if $(NVCC),$(addprefix $(BUILD)/tests/bin/,library types resize))
# A process for each module: a framework that has started keeps the card open for good.
GPU_TESTS := $(if $(NVCC),set -e; for module in $(notdir $(wildcard tests/gpu/test_*.py)); do PIXBENCH_BIN=$(call quote,$(abspath $(BUILD))/tests/bin) \
    PIXBENCH_BUILD=$(call quote,$(abspath $(BUILD))) PIXBENCH_DEVICE=$(call quote,$(or $(filter-out all,$(DEVICE)),0)) \
    $(PYTHON) -m unittest discover -s tests/gpu -p $$module; done,:)
$(BUILD)/tests/bin/pixbench: $(call objects,$(MAIN)) \
    $(call parts,$(filter kernels/device/%,$(KERNELS)) $(filter-out examples/my_blur.cu,$(EXAMPLES)))
	$(link_binary)

$(GPU_TEST_BINARIES): $(BUILD)/tests/bin/pixbench
	@ln -f $< $@

$(LIBRARY_TEST): $(BUILD)/tests/bin/%: tests/gpu/%.c tests/gpu/trials.h $(call objects,bench/device/none.c) $(CORE) $(SHARED_LIBRARY) \
    $(BUILD)/flags/device
	$(call link,$(CC) $(C_FLAGS) $(CUDA_C_FLAGS) $(CFLAGS) $<,$(SHARED_LIBRARY) \
	    -Wl$(comma)-rpath$(comma)'$$ORIGIN/../../lib' $(RUNTIME_LIBS))

.PHONY: test test-gpu test-c test-python $(C_TESTS) $(PYTHON_TESTS) $(PYTHON_TESTS:%=%.py)
UNITTEST := env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL PIXBENCH_BIN=$(call quote,$(abspath $(BUILD))/bin) \
    PYTHONPATH=tests/support $(PYTHON) -m unittest

# What needs the card comes last and alone, and the kernels' verdict ends the output.
EMULATES := $(and $(NO_GPU),$(CAN_EMULATE))
bench: $(if $(and $(EMULATES),$(KERNEL),$(shell test -d $(call quote,$(call path,$(KERNEL))) && echo folder)),$(EMULATED_KIT))
test: all $(if $(KERNEL),$(if $(EMULATES),$(EMULATED_KIT)), \
    test-c test-python $(GPU_TEST_BINARIES) $(LIBRARY_TEST) $(if $(EMULATES),$(EMULATED_BINARIES) $(EMULATED_KIT) test-trials))
	$(if $(KERNEL),,@$(GPU_TESTS))
	@$(if $(and $(EMULATES),$(if $(KERNEL),,suite)),$(EMULATED_SUITE),$(SUITE) --test)

# The library's seeded trials, of which a card runs more.
EMULATED_TRIALS := $(addprefix $(BUILD)/tests/emulated/,types resize)
$(EMULATED_TRIALS): $(BUILD)/tests/emulated/%: tests/gpu/%.c tests/gpu/trials.h \
    $(call objects,bench/device/none.c $(LIBRARY_C)) $(call emulated,80,$(EMULATED_LIBRARY) $(EMULATOR)) $(CORE)
	@mkdir -p $(@D) && $(CC) $(C_FLAGS) $(CUDA_C_FLAGS) $(CFLAGS) -c $< -o $@.o
	$(call link,$(EMULATED_LINK) $@.o,-ldl)

.PHONY: test-trials
test-trials: $(EMULATED_TRIALS)
	@set -e; for trials in $^; do $$trials 0 120 0; echo "$${trials##*/}: 120 trials on the emulated device OK"; done

test-gpu: all $(GPU_TEST_BINARIES) $(LIBRARY_TEST) $(if $(EMULATES),$(EMULATED_KIT) test-trials)
	@$(GPU_TESTS)

ifeq ($(CMOCKA),)
test-c:
	@echo 'Left out: the C unit tests. `make setup` installs cmocka.'
else
test-c: $(C_TESTS)
endif

# A passing program's output is cut to its verdict.
$(C_TESTS): %: $(BUILD)/tests/%
	@if $< >$<.log 2>&1; then sed -n 's/^\[  \(PASSED\|SKIPPED\) *\]/$@: \1/p' $<.log; \
	else cat $<.log; exit 1; fi

# Each module is a job of its own. One that is named alone does not wait for the binaries.
test-python: all
	@$(MAKE) $(PYTHON_TESTS:%=%.py)

$(filter-out $(C_TESTS),$(PYTHON_TESTS)): %: %.py
$(PYTHON_TESTS:%=%.py):
	@if log=$$($(UNITTEST) tests/*/$@ 2>&1); then echo $@: $$(printf '%s\n' "$$log" | tail -n 3); \
	else printf '%s\n' "$$log"; exit 1; fi

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 60
FUZZERS := $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_FLAGS := $(C_LANGUAGE) $(CPPFLAGS) $(TEST_VERSION) -O1 -g $(SANITIZERS)
fuzz_objects = $(1:%=$(BUILD)/fuzz/bin/%.o)
FUZZ_SOURCES := $(CORE_SOURCES) bench/device/none.c
FUZZ_OBJECTS := $(call fuzz_objects,$(FUZZ_SOURCES) $(FUZZERS:%=tests/fuzz/%.c))
$(eval $(call record,fuzz,FUZZ_CC FUZZ_FLAGS FUZZ_SOURCES))

$(FUZZ_OBJECTS): $(BUILD)/fuzz/bin/%.o: % $(BUILD)/flags/fuzz
	$(call compile,CC,$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link)

$(BUILD)/fuzz/bin/core.a: $(call fuzz_objects,$(FUZZ_SOURCES))
	$(archive)

$(FUZZERS:%=$(BUILD)/fuzz/bin/%): $(BUILD)/fuzz/bin/%: $(call fuzz_objects,tests/fuzz/%.c $(OPERATIONS)) \
    $(BUILD)/fuzz/bin/core.a
	$(call link,$(FUZZ_CC) $(SANITIZERS) -fsanitize=fuzzer)

# Each fuzzer keeps its corpus and its findings in $(BUILD)/fuzz, which `make clean` spares.
.PHONY: fuzz $(FUZZERS:%=fuzz-%)
fuzz: $(FUZZERS:%=fuzz-%)
$(FUZZERS:%=fuzz-%): fuzz-%: $(BUILD)/fuzz/bin/%
	@mkdir -p $(BUILD)/fuzz/$*
	$< -max_total_time=$(FUZZ_SECONDS) -verbosity=0 -close_fd_mask=3 -print_final_stats=1 \
	    -artifact_prefix=$(BUILD)/fuzz/$*- $(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) \
	    $(BUILD)/fuzz/$* $(wildcard tests/fuzz/seeds/$*)

-include $(wildcard $(TEST_OBJECTS:.o=.d) $(FUZZ_OBJECTS:.o=.d))
