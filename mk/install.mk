# Installation and the source tarball.

TOOLS := bench plot compare profile
INSTALL_ROOT := $(call quote,$(call path,$(DESTDIR))$(or $(call path,$(PREFIX)),/usr/local))
SCRIPT_FILES = $(TOOLS) $(shell cd scripts && find */ -name __pycache__ -prune -o -type f -print)

PACKAGE_FILES := pkgconfig/pixbench.pc $(addprefix cmake/pixbench/pixbench-config,.cmake -version.cmake)
RUNTIME_FLAGS = $(patsubst %/libcudart_static.a,-L% -lcudart_static,$(RUNTIME_LIBS))

.PHONY: install install-library uninstall dist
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
	@install -m 755 $(BINARIES) $(INSTALL_ROOT)/bin
	@set -e; for tool in $(TOOLS); do install -m 755 mk/launcher $(INSTALL_ROOT)/bin/pixbench-$$tool; done
	@set -e; for file in $(SCRIPT_FILES); do \
	    install -D -m 644 scripts/$$file $(INSTALL_ROOT)/share/pixbench/$$file; \
	done
	@printf 'Installed in %s. pixbench-bench runs the suite.\n' $(INSTALL_ROOT)/bin

uninstall:
	rm -f $(foreach name,$(PROGRAMS) $(TOOLS:%=pixbench-%),$(INSTALL_ROOT)/bin/$(name))
	rm -f $(addprefix $(INSTALL_ROOT)/lib/,libpixbench.a libpixbench.so libpixbench.so.$(LIBRARY_VERSION) \
	    $(PACKAGE_FILES)) $(INSTALL_ROOT)/include/pixbench.h
	rm -rf $(INSTALL_ROOT)/share/pixbench $(INSTALL_ROOT)/lib/cmake/pixbench

dist:
	@mk/dist $(BUILD)/dist $(call quote,$(COMMIT))
