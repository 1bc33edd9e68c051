# Compares the gate with projects' own commands. docs/measurements.md has the method.
DIFFERENTIAL_WORK ?= $(BUILD)/differential

.PHONY: differential
differential: all
	$(if $(CHECKOUTS),,$(error set CHECKOUTS to a list of checkouts; see docs/measurements.md))
	PYTHONPATH=tests $(PYTHON) -m differential $(CHECKOUTS) --build $(BUILD) \
		--work $(DIFFERENTIAL_WORK) -j $(JOBS) $(DIFFERENTIAL_FLAGS)
