BENCHMARKS ?= $(wildcard tests/bench/[a-z]*.py)

.PHONY: bench
bench:
	src/build/setup.sh bench
	$(MAKE) -j$(JOBS) all
	@for benchmark in $(BENCHMARKS); do \
		TESTCELL_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests $(PYTHON) $$benchmark || exit; \
	done
