# The packaged service under systemd, and a batch on Slurm, in one boot of the guest.
SERVICE_GUEST_PACKAGES = slurmctld slurmd slurm-client munge libcurl4 passt ca-certificates

.PHONY: test-vm-service
test-vm: test-vm-service

$(BUILD)/leaky: tests/service/vm/leaky.c
	@mkdir -p $(@D)
	gcc -fsanitize=address -static-libasan -o $@ $<

test-vm-service: deb $(BUILD)/leaky
	$(GUEST) --root $(SERVICE_GUEST_PACKAGES:%=--package %) --copy $(BUILD)/testcell_$(VERSION)_*.deb \
		--copy $(BUILD)/leaky -- python3 -m pytest -v -s --tb=short tests/service/vm
