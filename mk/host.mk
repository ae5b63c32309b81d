# The C compiler, and which of the optional host libraries it can use.

BUILD := build
PYTHON ?= python3
CFLAGS ?= -O3 -g

# $(call links,HEADER,FLAGS): FLAGS, where a program with that header builds with them.
links = $(shell echo 'int main(void) { return 0; }' | $(CC) $(CPPFLAGS) $(CFLAGS) -include stdio.h \
    -include $1 -x c - -x none -o /dev/null $(LDFLAGS) $2 2>/dev/null && echo $2)

OPENMP := $(call links,omp.h,-fopenmp)
PNG := $(call links,png.h,-lpng)
JPEG := $(call links,jpeglib.h,-ljpeg)
# libvips brings a hundred libraries, so it is not linked, but opened when a file needs it.
VIPS := $(if $(call links,dlfcn.h,-shared -l:libvips.so.42),-ldl)
# VARIABLE:PACKAGE:FORMAT, with the package as scripts/setup names it.
CODECS := PNG:png:PNG JPEG:jpeg:JPEG VIPS:vips:TIFF/WebP/BMP
field = $(word $1,$(subst :, ,$2))
MISSING_CODECS := $(foreach codec,$(CODECS),$(if $($(call field,1,$(codec))),,$(codec)))
FOUND_CODECS := $(foreach codec,$(filter-out $(MISSING_CODECS),$(CODECS)),$(call field,1,$(codec)))
CMOCKA := $(shell echo '$(hash)include <cmocka.h>' | $(CC) $(CPPFLAGS) -E - >/dev/null 2>&1 && \
    echo -lcmocka)
GNUPLOT := $(call program,gnuplot)

MISSING_PACKAGES := $(if $(call program,$(firstword $(CC))),,compiler) \
    $(if $(call program,$(PYTHON)),,python) $(if $(GNUPLOT),,gnuplot) \
    $(foreach codec,$(MISSING_CODECS),$(call field,2,$(codec))) $(if $(CMOCKA),,cmocka)

CC_VERSION := $(shell echo __clang_major__ __clang_minor__ __GNUC__ __GNUC_MINOR__ | \
    $(CC) -E -P - 2>/dev/null | awk 'NF { print /clang/ ? "gcc " $$3 "." $$4 : "clang " $$1 "." $$2 }')

WARNINGS := -Wall -Wextra $(if $(filter 1,$(WERROR)),-Werror)
C_LANGUAGE := -std=c11 -D_POSIX_C_SOURCE=200809L -I. $(FOUND_CODECS:%=-DHAVE_%)
# The references must round alike on every processor, so no multiply and add may be fused.
C_FLAGS := $(C_LANGUAGE) $(WARNINGS) -fPIC -ffp-contract=off $(or $(OPENMP),-Wno-unknown-pragmas) $(CPPFLAGS)
HOST_LIBS := $(foreach name,$(FOUND_CODECS),$($(name))) -lm -lpthread

# One line for each thing left out. scripts/plot speaks for gnuplot.
NOTES := $(foreach codec,$(MISSING_CODECS),'Left out: $(call field,3,$(codec)) files. \
    `make setup` installs their library.') \
    $(if $(OPENMP),,'Left out: OpenMP; the references use one core. Install libomp or use CC=gcc.')
