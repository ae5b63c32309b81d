# Installation and the source tarball.

TOOLS := bench plot compare profile
INSTALL_ROOT := $(call quote,$(call path,$(DESTDIR))$(or $(call path,$(PREFIX)),/usr/local))
SCRIPT_FILES = $(TOOLS) $(shell cd scripts && find */ -name __pycache__ -prune -o -type f -print)

.PHONY: install uninstall dist
install: all
	@mkdir -p $(INSTALL_ROOT)/bin
	@install -m 755 $(BINARIES) $(INSTALL_ROOT)/bin
	@set -e; for tool in $(TOOLS); do install -m 755 mk/launcher $(INSTALL_ROOT)/bin/pixbench-$$tool; done
	@set -e; for file in $(SCRIPT_FILES); do \
	    install -D -m 644 scripts/$$file $(INSTALL_ROOT)/share/pixbench/$$file; \
	done
	@printf 'Installed in %s. pixbench-bench runs the suite.\n' $(INSTALL_ROOT)/bin

uninstall:
	rm -f $(foreach name,$(PROGRAMS) $(TOOLS:%=pixbench-%),$(INSTALL_ROOT)/bin/$(name))
	rm -rf $(INSTALL_ROOT)/share/pixbench

dist:
	@mk/dist $(BUILD)/dist $(call quote,$(COMMIT))
