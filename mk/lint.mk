# Formatters, linters and the type checker. `make tidy/FILE` runs clang-tidy on one file.

CLANG_FORMAT ?= clang-format-22
CLANG_TIDY ?= clang-tidy-22

C_FILES = $(shell find $(wildcard ref kernels bench tests examples) -name '*.[ch]' -o -name '*.cu' \
    -o -name '*.cuh' -o -name '*.cpp')
scripts_in = $(shell grep -rIls '^$(hash)!.*$1' scripts mk .ci)
SHELL_FILES = $(call scripts_in,\b\(ba\)\?sh$$)
PYTHON_FILES = $(wildcard scripts/pixbench mk/*.py examples/*/*.py) $(call scripts_in,python3$$)

TIDY_C := $(C_SOURCES) $(wildcard tests/*/*.c examples/*/*.c)
TIDY_CU := $(CU_SOURCES) $(if $(NVCC),$(wildcard examples/course/*.cu))
TIDY_CPP := $(if $(NVCC),$(EMULATOR))
TIDY := mk/tidy $(call quote,$(TIDY_CACHE)) $(CLANG_TIDY)
CCCL := $(if $(NVCC),$(call header,cccl,$(CUDA_ROOT)))

.PHONY: lint lint-includes lint-format lint-scripts tidy format $(addprefix tidy/,$(TIDY_C) $(TIDY_CU) $(TIDY_CPP))
lint: lint-includes lint-format lint-scripts tidy
tidy: $(addprefix tidy/,$(TIDY_C) $(TIDY_CU) $(TIDY_CPP))

lint-includes:
	@mk/check-includes

lint-format:
	@$(CLANG_FORMAT) --dry-run -Werror $(C_FILES)
	@ruff format --check --quiet $(PYTHON_FILES) tests

lint-scripts:
	@ruff check --quiet $(PYTHON_FILES) tests
	@mypy $(PYTHON_FILES)
	@shellcheck $(SHELL_FILES)

$(TIDY_C:%=tidy/%): tidy/%:
	@$(TIDY) --quiet $* -- $(C_LANGUAGE) $(CPPFLAGS) $(CUDA_C_FLAGS) $(TEST_VERSION) \
	    -Ikernels/lib

# The analyser cannot see what a launch promises its kernel, threadIdx is unsigned where coordinates
# are signed, a template's name cannot stand in parentheses, and each kernel declares its own
# `extern __shared__`.
KERNEL_CHECKS := -clang-analyzer-*,-bugprone-narrowing-conversions,-bugprone-macro-parentheses
KERNEL_CHECKS := $(KERNEL_CHECKS),-readability-redundant-declaration
$(TIDY_CU:%=tidy/%): tidy/%:
	@$(TIDY) --quiet --checks='$(KERNEL_CHECKS)' $* -- -x cuda -std=c++17 -I. \
	    --cuda-path=$(CUDA_ROOT) --cuda-host-only --cuda-gpu-arch=sm_90 -Wno-unknown-cuda-version \
	    -D_CG_CLUSTER_INTRINSICS_AVAILABLE $(addprefix -isystem ,$(CCCL)) $(PEER_INCLUDES)

$(TIDY_CPP:%=tidy/%): tidy/%:
	@$(TIDY) --quiet $* -- $(EMULATOR_FLAGS) -I. -DPB_EMULATED_ARCH=800

format:
	@$(CLANG_FORMAT) -i $(C_FILES)
	@ruff format --quiet $(PYTHON_FILES) tests
