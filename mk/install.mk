# Installation, the source tarball, and publishing a run.

TOOLS := bench plot compare profile timeline py
INSTALL_ROOT := $(call quote,$(call path,$(DESTDIR))$(or $(call path,$(PREFIX)),/usr/local))
SCRIPT_FILES = $(TOOLS) $(shell cd scripts && find */ -name __pycache__ -prune -o -type f -print)
PUBLISHED_FILES = $(wildcard results/published.txt $(foreach run,$(shell cat results/published.txt 2>/dev/null), \
    $(addprefix results/$(run)/,*.csv library/*.csv range/*.csv)))
KIT_HEADERS := $(if $(NVCC),$(wildcard ref/*.h kernels/*.h kernels/*.cuh kernels/common/*.cuh \
    kernels/lib/pixbench.h))

PACKAGE_FILES := pkgconfig/pixbench.pc $(addprefix cmake/pixbench/pixbench-config,.cmake -version.cmake)
RUNTIME_FLAGS = $(patsubst %/libcudart_static.a,-L% -lcudart_static,$(RUNTIME_LIBS))

.PHONY: install install-library uninstall dist contribute
install-library: library
	@install -D -m 644 kernels/lib/pixbench.h $(INSTALL_ROOT)/include/pixbench.h
	@mkdir -p $(addprefix $(INSTALL_ROOT)/lib/,$(sort $(dir $(PACKAGE_FILES))))
	@install -m 644 $(STATIC_LIBRARY) $(SHARED_LIBRARY) $(INSTALL_ROOT)/lib
	@ln -sf $(notdir $(SHARED_LIBRARY)) $(INSTALL_ROOT)/lib/libpixbench.so
	@set -e; for file in $(PACKAGE_FILES); do \
	    sed -e 's|@VERSION@|$(LIBRARY_VERSION)|' -e 's|@RUNTIME@|$(RUNTIME_FLAGS)|' \
	        mk/library/$${file##*/} >$(INSTALL_ROOT)/lib/$$file; \
	    chmod 644 $(INSTALL_ROOT)/lib/$$file; \
	done

install: all $(if $(NVCC),install-library)
	@mkdir -p $(INSTALL_ROOT)/bin
	@install -m 755 $(BUILD)/bin/pixbench $(INSTALL_ROOT)/bin
	@set -e; cd $(INSTALL_ROOT)/bin; for name in $(NAMES); do ln -f pixbench pixbench-$$name; done
	@install -D -m 644 -t $(INSTALL_ROOT)/lib/pixbench $(KIT_FILES)
	@set -e; for file in $(KIT_HEADERS); do \
	    install -D -m 644 $$file $(INSTALL_ROOT)/lib/pixbench/include/$$file; \
	done
	@set -e; for tool in $(TOOLS); do install -m 755 mk/launcher $(INSTALL_ROOT)/bin/pixbench-$$tool; done
	@set -e; for file in $(SCRIPT_FILES); do \
	    install -D -m 644 scripts/$$file $(INSTALL_ROOT)/share/pixbench/$$file; \
	done
	@set -e; for file in $(PUBLISHED_FILES); do \
	    install -D -m 644 $$file $(INSTALL_ROOT)/share/pixbench/$$file; \
	done
	@printf 'Installed in %s. pixbench-bench runs the suite.\n' $(INSTALL_ROOT)/bin

uninstall:
	rm -f $(foreach name,$(PROGRAMS) $(TOOLS:%=pixbench-%),$(INSTALL_ROOT)/bin/$(name))
	rm -f $(addprefix $(INSTALL_ROOT)/lib/,libpixbench.a libpixbench.so libpixbench.so.$(LIBRARY_VERSION) \
	    $(PACKAGE_FILES)) $(INSTALL_ROOT)/include/pixbench.h
	rm -rf $(addprefix $(INSTALL_ROOT)/,share/pixbench lib/pixbench lib/cmake/pixbench)

contribute:
	$(if $(LABEL),,$(error Name the run to publish: make contribute LABEL=a100))
	@$(PYTHON) scripts/tables $(call option,--contribute,$(LABEL))

dist:
	@mk/dist $(BUILD)/dist $(call quote,$(COMMIT))
