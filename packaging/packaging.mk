# `make install`, `make deb` and `make tarball`. docs/install.md describes them.

PREFIX ?= /usr/local
DOCUMENTS = README.md $(wildcard CHANGELOG.md) $(shell find docs examples deploy -type f \
	-not -path '*/ksweep-out/*')

.PHONY: install uninstall deb tarball deps-package
deps-package: deps-build
	@scripts/deps package

$(BUILD)/ksweep.1: packaging/manual packaging/completion.bash packaging/ksweep.1.in $(BUILD)/ksweep
	@packaging/manual $(BUILD)/ksweep >$@

# The manual stays beside the examples, as it links to them. Small images drop share/doc.
install: $(BUILD)/ksweep $(BUILD)/ksweep.1
	install -D $(BUILD)/ksweep '$(DESTDIR)$(PREFIX)/bin/ksweep'
	install -D -m 644 $(BUILD)/ksweep.1 '$(DESTDIR)$(PREFIX)/share/man/man1/ksweep.1'
	install -D -m 644 packaging/completion.bash \
		'$(DESTDIR)$(PREFIX)/share/bash-completion/completions/ksweep'
	@rm -rf '$(DESTDIR)$(PREFIX)/share/ksweep'
	install -d '$(DESTDIR)$(PREFIX)/share/ksweep'
	@cp --parents $(DOCUMENTS) '$(DESTDIR)$(PREFIX)/share/ksweep'
	@chmod -R u=rwX,go=rX '$(DESTDIR)$(PREFIX)/share/ksweep'

uninstall:
	rm -rf $(foreach path,bin/ksweep share/man/man1/ksweep.1 share/ksweep \
		share/bash-completion/completions/ksweep,'$(DESTDIR)$(PREFIX)/$(path)')

# Each script is given an installed tree of its own to change, and prints the file that it makes.
deb: PACKAGE_PREFIX := /usr
deb tarball: $(BUILD)/ksweep $(BUILD)/ksweep.1 | deps-package
	@rm -rf $(BUILD)/$@
	@$(MAKE) --silent install DESTDIR='$(abspath $(BUILD))/$@/ksweep-$(VERSION)' \
		PREFIX=$(PACKAGE_PREFIX)
	@strip $(BUILD)/$@/ksweep-$(VERSION)$(PACKAGE_PREFIX)/bin/ksweep
	@packaging/$@ $(BUILD)/$@/ksweep-$(VERSION) $(VERSION) '$(abspath $(BUILD))'
