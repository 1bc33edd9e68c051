# Each job boots a guest, so this takes minutes where the microVM is emulated. KERNEL names a kernel
# image or package; without it, the distribution's is used.
.PHONY: test-microvm
test-microvm: all
	TESTCELL_BUILD=$(abspath $(BUILD)) TEST_BACKENDS=microvm TEST_KERNEL='$(KERNEL)' \
		$(PYTHON) -m pytest tests/backends
