# The CUDA toolkit, the optional NVIDIA libraries and the architectures to build for.

# A conda environment links bin/nvcc to targets/PLATFORM/bin/nvcc, or the other way round.
ifneq ($(NO_KERNELS),)
NVCC :=
else ifeq ($(CUDA_HOME),)
NVCC := $(or $(call program,nvcc),$(wildcard /usr/local/cuda/bin/nvcc))
CUDA_ROOT := $(patsubst %/bin/nvcc,%,$(realpath $(NVCC)))
else ifneq ($(CUDA_HOME),none)
NVCC := $(CUDA_HOME)/bin/nvcc
CUDA_ROOT := $(realpath $(CUDA_HOME))
endif

ifeq ($(NVCC),)

NOTES := $(if $(NO_KERNELS),, \
    'No nvcc: only the `cpu` variants are built. Install the CUDA toolkit, or set CUDA_HOME.') $(NOTES)

else

# $(call header,NAME,ROOTS) and $(call library,NAME,ROOTS): the file in the first root that has it,
# in the layout of NVIDIA's installer, conda, pip or Debian.
MACHINE := $(shell uname -m)
TARGETS := targets/$(MACHINE)-linux targets/sbsa-linux
INCLUDE_DIRS := $(TARGETS:%=%/include) include include/$(MACHINE)-linux-gnu
LIBRARY_DIRS := $(TARGETS:%=%/lib) lib64 lib lib/$(MACHINE)-linux-gnu
first = $(abspath $(firstword $(wildcard $(foreach root,$3,$(foreach sub,$2,$(1:%=$(root)/$(sub)/%))))))
header = $(call first,$1,$(INCLUDE_DIRS),$2)
library = $(call first,lib$1.so lib$1.so.*,$(LIBRARY_DIRS),$2)
folders = $(filter-out /usr/include,$(sort $(patsubst %/,%,$(dir $1))))

CUDART := $(call first,libcudart_static.a,$(LIBRARY_DIRS),$(CUDA_ROOT))
NVML_H := $(call header,nvml.h,$(or $(NVML_HOME),$(CUDA_ROOT)))
NPP_ROOT := $(or $(NPP_HOME),$(CUDA_ROOT))
NPP_H := $(and $(call library,nppif,$(NPP_ROOT)),$(call header,npp.h,$(NPP_ROOT)))
NPP_PARTS := nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc nppc
CUDNN_ROOTS := $(or $(CUDNN_HOME),$(CUDA_ROOT) /usr)
CUDNN_H := $(and $(call library,cudnn,$(CUDNN_ROOTS)),$(call header,cudnn.h,$(CUDNN_ROOTS)))
PEER_LIBS := $(if $(NPP_H),$(foreach part,$(NPP_PARTS),$(call library,$(part),$(NPP_ROOT)))) \
    $(if $(CUDNN_H),$(call library,cudnn,$(CUDNN_ROOTS)))

# The toolkit's own headers come first, in case a library's home holds another toolkit's.
CUDA_INCLUDE := $(call folders,$(call header,cuda_runtime.h,$(CUDA_ROOT)))
includes = $(addprefix -isystem ,$(CUDA_INCLUDE) $(filter-out $(CUDA_INCLUDE),$(call folders,$1)))
CUDA_C_FLAGS := $(if $(NVML_H),-DHAVE_NVML) $(call includes,$(NVML_H))
PEER_INCLUDES := $(call includes,$(NPP_H) $(CUDNN_H))

# The static runtime opens the driver only when asked, so a binary starts without one. DT_RPATH,
# unlike DT_RUNPATH, also serves the libraries that cuDNN loads.
RUNTIME_LIBS := $(or $(CUDART),-lcudart_static) -lstdc++ -ldl -lrt -lpthread
CUDA_LIBS := -Wl,--as-needed $(PEER_LIBS) $(RUNTIME_LIBS) -Wl,--disable-new-dtags \
    $(addprefix -Wl$(comma)-rpath$(comma),$(call folders,$(PEER_LIBS) $(CUDART)))

# sm_NN and compute_NN words; or, after `error:`, why there are none.
NVCC_VERSION := $(shell $(NVCC) --version 2>/dev/null | sed -n 's/.*, V//p')
ARCHS := $(shell mk/architectures $(NVCC) $(call quote,$(CUDA_ARCH)) $(CARDS))
ARCH_ERROR := $(if $(filter error:,$(ARCHS)),$(filter-out error:,$(ARCHS)))
GENCODE := $(foreach arch,$(ARCHS),-gencode=arch=$(subst sm_,compute_,$(arch)),code=$(arch))

# Thrust and CUB name a namespace after the architectures, and in CUDA 12.9 that fails to compile
# from 16 of them. It keeps apart objects built for different lists, which no binary here mixes.
UNNAMED_ARCHS := $(if $(word 16,$(ARCHS)),-DTHRUST_DISABLE_ABI_NAMESPACE \
    -DTHRUST_IGNORE_ABI_NAMESPACE_ERROR -DCUB_DISABLE_NAMESPACE_MAGIC -DCUB_IGNORE_NAMESPACE_MAGIC_ERROR)

NVCCFLAGS ?= -O3
STRICT_NVCC := -Werror=all-warnings -Xptxas=-warn-spills,-warn-lmem-usage,-Werror
# In C++, -Wextra objects to the fields that a PB_VARIANT leaves at zero.
CU_WARNINGS := $(addprefix -Xcompiler=,$(WARNINGS) -Wno-missing-field-initializers) \
    $(if $(filter 1,$(WERROR)),$(STRICT_NVCC))
CU_CODE := -std=c++17 $(PEER_INCLUDES) $(GENCODE) -Wno-deprecated-gpu-targets \
    $(UNNAMED_ARCHS) -Xcompiler=-fPIC $(if $(CUDAHOSTCXX),-ccbin $(CUDAHOSTCXX)) $(NVCCFLAGS)
CU_FLAGS := -I. $(CU_WARNINGS) $(CU_CODE)

NOTES := $(if $(CARDS)$(CUDA_ARCH)$(ARCH_ERROR),,\
        'No GPU answers here, so kernels are built for $(ARCHS). CUDA_ARCH chooses others.') \
    $(if $(NPP_H),,'Left out: the `npp` variants. Install NPP from the CUDA toolkit, or set NPP_HOME.') \
    $(if $(CUDNN_H),,'Left out: the `cudnn` variant. Install cuDNN, or set CUDNN_HOME.') \
    $(if $(NVML_H),,'Left out: clocks and energy. Install nvml.h from the CUDA toolkit, or set NVML_HOME.') \
    $(NOTES)

endif
