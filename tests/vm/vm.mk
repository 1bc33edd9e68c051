# The tests that need systemd, cgroup v2 or an older kernel. A .mk file beside further tests adds its
# own target to `test-vm`.
GUEST = TESTCELL_BUILD=$(abspath $(BUILD)) $(PYTHON) tests/vm/guest.py $(GUEST_OPTIONS)

.PHONY: test-vm test-vm-runner
test-vm: test-vm-runner

test-vm-runner: all
	$(GUEST) --root -- sh tests/vm/runner.sh
