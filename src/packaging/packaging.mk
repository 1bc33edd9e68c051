PREFIX ?= /usr/local
VERSION = $(shell sed -n 's/.*TESTCELL_VERSION "\(.*\)"/\1/p' include/common/version.h)
BINARIES = $(sort $(foreach name,$(filter BINARY_%,$(.VARIABLES)),$($(name))))
# `make dist` puts the grammars here, so that its tarball builds offline.
GRAMMAR_TARBALLS ?= $(wildcard grammar-tarballs)

.PHONY: install uninstall deb dist
install: all
install uninstall:
	PREFIX='$(PREFIX)' DESTDIR='$(DESTDIR)' src/packaging/install.sh $@ $(BUILD) $(BINARIES)

deb: all
	src/packaging/deb.sh $(VERSION) $(BUILD) $(BINARIES)

dist: grammar-tarballs
	src/packaging/dist.sh $(VERSION) $(BUILD)

# These build the last commit twice over, so `make test` leaves them out.
.PHONY: test-packages
test-packages:
	$(PYTHON) -m pytest tests/packaging/rebuild.py
