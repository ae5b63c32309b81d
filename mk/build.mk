# The binaries and the library. Sources are found by wildcard, so a new variant or operation needs no edit here.

# One program, which under the name pixbench-NAME runs the kernels of kernels/NAME/, or streams
# frames through them.
NAMES := $(filter-out common lib,$(patsubst kernels/%/.,%,$(wildcard kernels/*/.))) frames
PROGRAMS := pixbench $(NAMES:%=pixbench-%)
BINARIES := $(PROGRAMS:%=$(OUT)/bin/%)

MAIN := bench/cli/main.c
CORE_SOURCES := $(filter-out $(MAIN) bench/device/%,$(wildcard ref/*.c kernels/*.c bench/*.c \
    bench/*/*.c bench/*/*/*.c))
CUDA_LAYER := $(filter-out bench/device/none.c,$(wildcard bench/device/*.c))
DEVICE_KERNELS := $(if $(NVCC),$(wildcard bench/device/*.cu))
CUDA_FILES := $(sort $(wildcard kernels/*/*.cu kernels/*/*/*.cu))
ALL_KERNELS := $(filter-out kernels/lib/%,$(CUDA_FILES))
# Every operation needs kernels/device, which measures its floor.
UNWANTED := $(if $(ONLY),$(foreach name,$(filter-out $(ONLY) device,$(NAMES)),kernels/$(name)/% \
    kernels/lib/$(name)/%))
ABSENT := $(if $(NVCC),$(wildcard kernels/absent.cu))
LIBRARY_KERNELS := $(if $(NVCC),$(filter-out $(UNWANTED),$(filter kernels/lib/%,$(CUDA_FILES))) \
    $(if $(ONLY),$(ABSENT)))
LIBRARY_C := $(wildcard kernels/lib/*.c)
named = $(foreach file,$2,$(if $(filter $1,$(notdir $(file))),$(file)))
LEFT_OUT := $(call named,$(if $(NPP_H),,npp%) $(if $(CUDNN_H),,cudnn%),$(ALL_KERNELS))
KERNELS := $(if $(NVCC),$(filter-out $(LEFT_OUT) $(UNWANTED),$(ALL_KERNELS)))
DEVICE_LAYER := $(if $(NVCC),$(CUDA_LAYER),bench/device/none.c)

objects = $(patsubst %.cu.o,%.cu$(LINES).o,$(1:%=$(BUILD)/obj/%.o))
PARTS := $(BUILD)/flags/parts-$(PART)
CORE := $(BUILD)/obj/core.a
# The number changes only if a program linked with an earlier one could no longer run.
LIBRARY_VERSION := 1
STATIC_LIBRARY := $(if $(NVCC),$(OUT)/lib/libpixbench.a)
SHARED_LIBRARY := $(if $(NVCC),$(OUT)/lib/libpixbench.so.$(LIBRARY_VERSION))
# Operations and variants register themselves from constructors, which a linker would not fetch from
# an archive.
OPERATIONS := $(wildcard ref/*.c)
parts = $(call objects,$(OPERATIONS) $(DEVICE_LAYER) $(DEVICE_KERNELS) $1) $(CORE) $(STATIC_LIBRARY) \
    $(BUILD)/flags/link $(PARTS)
# What a user's kernel is built with: a CUDA file is linked with harness.a by the commands in
# `compile` and `link`, and Python loads harness.so.
KIT := $(OUT)/lib/pixbench
KIT_FILES := $(addprefix $(KIT)/,harness.so $(if $(NVCC),harness.a compile link))

# Results, charts and prose change no binary, so they do not make a commit dirty. git archive fills
# in mk/commit.
ifeq ($(COMMIT),)
override COMMIT := $(or $(if $(wildcard .git),$(shell git rev-parse --short HEAD 2>/dev/null && \
    git --no-optional-locks status --porcelain -uno -- . ':!results' ':!plots' ':!docs' ':!*.md' | \
    sed 's/.*/-dirty/;q')),$(filter-out $$%,$(file <mk/commit)),unknown)
endif
pathless = $(foreach flag,$1,$(if $(findstring /,$(flag)),,$(flag)))
DESCRIPTION := $(strip $(CC_VERSION) $(call pathless,$(CFLAGS)) $(OPENMP))$(if $(NVCC),; $(strip \
    nvcc $(NVCC_VERSION) $(call pathless,$(NVCCFLAGS)) $(ARCHS)))
c_string = $(call quote,"$(subst ",\",$(subst \,\\,$1))")
VERSION_FLAGS := -DPB_COMMIT=$(call c_string,$(subst $(space),,$(COMMIT))) \
    -DPB_BUILD=$(call c_string,$(DESCRIPTION))

# $(eval $(call record,NAME,VARIABLES)): $(BUILD)/flags/NAME holds their values and is rewritten when
# one changes, which rebuilds whatever depends on it.
values = $(strip $(foreach variable,$1,$($(variable))))
is_recorded = $(call same,$(RECORD_$1),$(strip $(file <$(BUILD)/flags/$1)))
define record
RECORD_$1 := $$(call values,$2)
$(BUILD)/flags/$1: $$(if $$(call is_recorded,$1),,FORCE)
	@mkdir -p $$(@D) && printf '%s\n' $$(call quote,$$(RECORD_$1)) >$$@
endef
$(eval $(call record,c,CC CC_VERSION C_FLAGS CFLAGS))
$(eval $(call record,device,CUDA_C_FLAGS))
$(eval $(call record,cu,NVCC NVCC_VERSION CU_FLAGS))
$(eval $(call record,version,VERSION_FLAGS))
$(eval $(call record,link,LDFLAGS HOST_LIBS LDLIBS CORE_SOURCES))
$(eval $(call record,parts-$(PART),CUDA_LIBS DEVICE_LAYER KERNELS LIBRARY_KERNELS))

# $(call count,OBJECTS,RECORD): each of these that is yet to be built shows how many are begun.
count = $(eval AHEAD += $(if $(call is_recorded,$2),$(filter-out $(wildcard $1),$1),$1))
progress = $(if $(filter $@,$(AHEAD)),$(eval BEGUN += $@)' ($(words $(BEGUN)) of $(words $(AHEAD)))')

# Each file is written under a name of its own and then renamed, so that neither a kill nor a second
# make in the same folder leaves half of one. V=1 shows the commands.
NEW = $@.$$$$.tmp
step = $(if $(filter 1,$(V)),,@printf '  %-5s %s\n' $1 $2;) mkdir -p $(@D) &&
compile = $(call step,$1,$<$(progress)) $2 -MMD -MP -MT $@ -MF $(NEW).d -c $< -o $(NEW) && \
    mv $(NEW).d $(@:.o=.d) && mv $(NEW) $@
link = $(call step,LINK,$@) $1 $(LDFLAGS) $(filter %.o,$^) $(filter %.a,$^) $2 $(HOST_LIBS) \
    $(LDLIBS) -o $(NEW) && mv $(NEW) $@
archive = $(call step,AR,$@) $(AR) qcs $(NEW) $(filter %.o,$^) && mv $(NEW) $@
link_binary = $(call link,$(CC) $(CFLAGS) $(OPENMP),$(CUDA_LIBS))

# Make starts prerequisites in order. Named first, the long compilations overlap all the others.
SLOW_OBJECTS := $(call objects,$(call named,banded% warpgroup% conv.cu thrust% cub%,$(LIBRARY_KERNELS) $(KERNELS)))
EXAMPLES := $(if $(NVCC),$(wildcard examples/*.cu examples/mistakes/*.cu tests/*/*.cu))

.PHONY: all library examples notes FORCE
.SECONDEXPANSION:
all: $(SLOW_OBJECTS) $(BINARIES) $(SHARED_LIBRARY) $(KIT_FILES)
library: $(STATIC_LIBRARY) $(SHARED_LIBRARY)
	$(if $(NVCC),,$(error The library needs nvcc. Install the CUDA toolkit, or set CUDA_HOME))
examples: $(call objects,$(EXAMPLES))

notes:
	$(if $(ARCH_ERROR),$(error $(ARCH_ERROR)))
	@$(if $(strip $(NOTES)),printf '%s\n' $(NOTES),:)

$(OUT)/bin/pixbench: $(call objects,$(MAIN)) $(call parts,$(KERNELS))
	$(link_binary)

# A hard link, since a profiler may follow a symbolic one and lose the name.
$(NAMES:%=$(OUT)/bin/pixbench-%): $(OUT)/bin/pixbench
	@ln -f $< $@

# PyTorch brings a cuDNN of its own, and one process cannot hold two.
$(KIT)/harness.so: $(call parts,$(filter-out $(call named,cudnn%,$(KERNELS)),$(KERNELS))) mk/harness.map
	$(call link,$(CC) -shared $(CFLAGS) $(OPENMP) -u pb_hosted_main -u pb_connect_op \
	    -Wl$(comma)--no-undefined$(comma)--version-script=mk/harness.map,$(CUDA_LIBS))

$(KIT)/harness.a: $(call objects,$(MAIN) $(CORE_SOURCES) $(DEVICE_LAYER) $(DEVICE_KERNELS) $(KERNELS)) \
    $(BUILD)/flags/link $(PARTS)
	$(archive)

# The second lines hold the warnings for a file that is written for pixbench, and the libraries.
write_lines = mkdir -p $(@D) && printf '%s\n' $(call quote,$1) $(call quote,$2) >$(NEW) && mv $(NEW) $@
$(KIT)/compile: $(BUILD)/flags/cu
	@$(call write_lines,$(NVCC) $(CU_CODE) -lineinfo,$(CU_WARNINGS))

$(KIT)/link: $(BUILD)/flags/link $(PARTS) $(BUILD)/flags/c
	@$(call write_lines,$(CC) $(CFLAGS) $(OPENMP) $(LDFLAGS),$(CUDA_LIBS) $(HOST_LIBS) $(LDLIBS))

$(CORE): $(call objects,$(CORE_SOURCES)) $(BUILD)/flags/link
	$(archive)

# A part's objects are joined first. A linker that met the weak functions of $(ABSENT) in an archive
# would never fetch the real ones.
LIBRARY_OBJECTS := $(call objects,$(LIBRARY_KERNELS) $(LIBRARY_C))
$(OUT)/lib/part.o: $(LIBRARY_OBJECTS) $(PARTS)
	$(call step,LINK,$@) $(CC) -r -nostdlib $(filter %.o,$^) -o $(NEW) && mv $(NEW) $@

$(STATIC_LIBRARY): $(if $(ONLY),$(OUT)/lib/part.o,$(LIBRARY_OBJECTS)) $(BUILD)/flags/link $(PARTS)
	$(archive)

# It holds its own copy of the CUDA runtime, so it works beside a program's of any version.
$(SHARED_LIBRARY): $(LIBRARY_OBJECTS) $(BUILD)/flags/link $(PARTS) mk/library/exports.map
	$(call step,LINK,$@) $(CC) -shared $(LDFLAGS) -Wl,-soname,$(@F),--no-undefined \
	    -Wl,--version-script=mk/library/exports.map $(filter %.o,$^) $(RUNTIME_LIBS) -lm -o $(NEW) && \
	    mv $(NEW) $@ && ln -sf $(@F) $(basename $@)

C_SOURCES := $(MAIN) $(CORE_SOURCES) $(sort $(DEVICE_LAYER) bench/device/none.c) $(LIBRARY_C)
$(call objects,$(C_SOURCES)): $(BUILD)/obj/%.o: % $(BUILD)/flags/c | notes
	$(call compile,CC,$(CCACHE) $(CC) $(C_FLAGS) $(OWN_FLAGS) $(CFLAGS))

$(call objects,$(CUDA_LAYER)): $(BUILD)/flags/device
$(call objects,$(CUDA_LAYER)): OWN_FLAGS := $(CUDA_C_FLAGS)
$(call objects,bench/report/version.c): $(BUILD)/flags/version
$(call objects,bench/report/version.c): OWN_FLAGS = $(VERSION_FLAGS)

CU_SOURCES := $(DEVICE_KERNELS) $(LIBRARY_KERNELS) $(KERNELS) $(EXAMPLES) \
    $(if $(NVCC),$(wildcard tests/*/host/*.cu))
$(call objects,$(CU_SOURCES)): $(BUILD)/obj/%$(LINES).o: % $(BUILD)/flags/cu | notes
	$(call compile,NVCC,$(CCACHE) $(NVCC) $(CU_FLAGS) $(if $(LINES),-lineinfo))

$(call count,$(call objects,$(if $(call goal_is,test-kernels),,$(LIBRARY_KERNELS) \
    $(if $(call goal_is,library install-library),,$(DEVICE_KERNELS) $(KERNELS)))),cu)

-include $(wildcard $(patsubst %.o,%.d,$(call objects,$(C_SOURCES) $(CU_SOURCES))))
