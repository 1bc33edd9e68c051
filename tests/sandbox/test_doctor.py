"""`testcell doctor`, and what `testcell microvm` says of bad input."""

import json
import platform

import pytest
from support import TESTCELL, cli, needs, run, write_files


def checks_of(result):
    record = json.loads(result.stdout)
    assert result.returncode == (0 if record["ok"] else 2)
    checks = {check["name"]: check for check in record["checks"]}
    assert all(check["status"] == "ok" or check["remedy"] for check in checks.values())
    return checks


def test_a_working_host():
    checks = checks_of(cli("doctor", "--json"))
    for name in ("programs", "sandbox", "inspector", "git", "python3"):
        assert checks[name]["status"] == "ok"
    assert checks["microvm"]["status"] == "missing"
    assert "microvm prepare" in checks["microvm"]["remedy"]
    text = cli("doctor").stdout
    assert all(check["detail"] in text for check in checks.values())


@needs("unshare")
def test_a_host_without_user_namespaces():
    """The limit is set in a namespace of the test's own, and ends with it."""
    script = f"echo 0 > /proc/sys/user/max_user_namespaces && exec {TESTCELL} doctor --json"
    result = run(["unshare", "--user", "--map-root-user", "sh", "-c", script])
    if not result.stdout:
        pytest.skip(f"cannot make a user namespace: {result.stderr}")
    sandbox = checks_of(result)["sandbox"]
    assert sandbox["status"] == "failed"
    assert "sysctl user.max_user_namespaces" in sandbox["remedy"]


def test_a_bad_policy(tmp_path):
    write_files(tmp_path, {"policy.json": '{"limts": {}}'})
    policy = checks_of(cli("doctor", "--json", "--policy", tmp_path / "policy.json"))["policy"]
    assert policy["status"] == "failed"
    assert "limts" in policy["detail"]


@needs("qemu-system-x86_64")
@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")
@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "No such file"),
        ({"boot/vmlinuz-0": "x"}, "modules"),
        ({"boot/vmlinuz-0": "x", "lib/modules/0/modules.builtin": ""}, "no module virtio_mmio"),
    ],
)
def test_an_unfit_kernel_is_refused(tmp_path, files, cause):
    write_files(tmp_path, files)
    result = cli("microvm", "prepare", "--kernel", tmp_path / "boot/vmlinuz-0")
    assert result.returncode == 2
    assert cause in result.stderr
    assert checks_of(cli("doctor", "--json"))["microvm"]["status"] == "missing"
