# The adapters' tests, against the newest tools on npm and conda-forge.
CURRENT ?= javascript c python go rust

.PHONY: test-current
test-current: all
	TESTCELL_BUILD=$(abspath $(BUILD)) PYTHON=$(PYTHON) \
	    tests/current/run.sh $(abspath $(BUILD))/current $(CURRENT)
