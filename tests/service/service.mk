# The packaged service under systemd, and a batch on Slurm, in one boot of the guest.
SERVICE_GUEST_PACKAGES = slurmctld slurmd slurm-client munge libcurl4 passt ca-certificates

.PHONY: test-vm-service
test-vm: test-vm-service

test-vm-service: deb
	$(GUEST) --root $(SERVICE_GUEST_PACKAGES:%=--package %) --copy $(BUILD)/testcell_$(VERSION)_*.deb \
		-- python3 -m pytest -v -s --tb=short tests/service/vm
