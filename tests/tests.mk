# Unit tests are C programs, tests/unit/PROGRAM/NAME.c, linked with that program's code.
UNIT_TESTS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*/*.c))
.SECONDARY: $(patsubst $(BUILD)/%,$(BUILD)/obj/%.o,$(UNIT_TESTS))
$(BUILD)/obj/tests/%.o: INCLUDES += -Itests

JOBS ?= $(shell nproc)
TESTS ?= tests

.PHONY: test test-slow test-programs
test-programs: all $(UNIT_TESTS)

test:
	src/build/setup.sh test
	$(MAKE) -j$(JOBS) test-programs
	TESTCELL_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -n $(JOBS) $(TESTS)

test-slow:
	src/build/setup.sh slow
	$(MAKE) -j$(JOBS) test-programs
	TESTCELL_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -n $(JOBS) -m slow $(TESTS)
