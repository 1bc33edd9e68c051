"""These tests change the machine, and run as root in the guest alone."""

from pathlib import Path

import pytest
from support import ROOT, run


@pytest.fixture(scope="session", autouse=True)
def installed():
    packages = list((ROOT / "copied").glob("*.deb"))
    if not packages or not Path("/etc/systemd/system/guest.service").exists():
        pytest.skip("needs the guest: make test-vm-service")
    result = run(["dpkg", "-i", *packages])
    assert result.returncode == 0, result.stderr
