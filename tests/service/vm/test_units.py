"""The installed package's socket and service."""

import json
import re
import time
from pathlib import Path

import pytest
from service.vm.accounts import SHELL, User, must
from support import ROOT, Record, library, run

VIA = "--via=/run/testcell.sock"
SLICE = Path("/sys/fs/cgroup/testcell.slice")


@pytest.fixture(scope="module")
def alice():
    Path("/etc/testcell").mkdir(exist_ok=True)
    Path("/etc/testcell/policy.json").write_text('{"service": {"max_jobs": 4}}')
    Path("/etc/credstore").mkdir(exist_ok=True)
    Path("/etc/credstore/testcell.openai-key").write_text("canary-key\n")
    must("systemctl", "enable", "--now", "testcell.socket")
    yield User("alice", "testcell")
    print(must("journalctl", "-u", "testcell@*", "-o", "cat"))


def gate(user, *arguments):
    return Record.of(user.run("testcell", "gate", "--json", VIA, *arguments))


def journal():
    must("journalctl", "--sync")
    return must("journalctl", "-q", "-u", "testcell@*", "-o", "cat").splitlines()


def wait_for(condition):
    end = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < end
        time.sleep(1)


def test_the_unit_is_hardened():
    verdict = must("systemd-analyze", "security", "testcell@job.service").splitlines()[-1]
    print(verdict)
    assert float(re.search(r": (\d+\.\d)", verdict)[1]) <= 2.8


def test_a_member_gates_and_applies_a_patch_under_cgroup_limits(alice):
    repo, patch = alice.repo("fines", library.PYTHON, library.harmless)
    record = gate(alice, repo, patch, "--apply", "--policy=strict")
    assert (record.verdict, record["tests"]["passed"]) == ("MERGE", 4), record
    assert {record["sandbox"]["enforcement"][n] for n in ("cpus", "memory", "pids")} == {"cgroup"}
    assert "* 5 * 5" in (repo / "fines.py").read_text()
    assert (repo / "fines.py").owner() == "alice"
    local = alice.run("testcell", "run", "--policy=strict", "--workspace", repo, "true")
    assert "requires a cgroup" in local.stderr


def test_the_memory_limit_ends_the_test_and_not_the_job(alice):
    files = {**SHELL, "test.sh": "head -c $(cat value.txt) /dev/zero | tail > /dev/null\n"}
    record = gate(alice, *alice.repo("hog", files, {"value.txt": "200M\n"}), "--memory=48M")
    assert record.verdict == "REJECT", record
    assert "memory" in json.dumps(record["findings"])


def test_a_user_outside_the_group_is_refused(alice):
    carol = User("carol")
    subject = carol.repo("own", SHELL, {"value.txt": "11\n"})
    assert "only members of the socket's group may" in gate(carol, *subject)["cause"]
    socket = Path("/run/testcell.sock")
    socket.chmod(0o666)
    cause = gate(carol, *subject)["cause"]
    socket.chmod(0o660)
    assert "may use the service" in cause


def test_a_member_cannot_have_anothers_repository_read(alice):
    private, patch = alice.repo("private", {**SHELL, "plans": "CANARY\n"}, {"value.txt": "11\n"})
    assert gate(alice, private, patch)["tests"]["passed"] == 1
    (copy,) = Path("/var/lib/testcell/users").glob("*/trees/*/files/repo/plans")
    script = (
        f"echo 1..1; grep -h CANARY link {private}/plans {copy} && echo not ok 1 || echo ok 1\n"
    )
    bob = User("bob", "testcell")
    own, patch = bob.repo("own", {**SHELL, "test.sh": script}, {"value.txt": "11\n"})
    (own / "link").symlink_to(copy)
    assert "Permission denied" in gate(bob, private, patch)["cause"]
    assert "--ro cannot" in gate(bob, own, patch, "--ro", copy.parent)["cause"]
    assert gate(bob, own, patch)["tests"]["passed"] == 1
    assert "not ok" in run(["sh", "test.sh"], cwd=own).stdout
    assert len(list(Path("/var/lib/testcell/users").glob("*/cache/testcell/results"))) == 2


def test_twenty_jobs_get_their_verdicts_while_another_is_killed(alice):
    changes = [{"value.txt": text} for text in ("11\n", "2\n", "slow\n")]
    repo, good, bad, slow = alice.repo("many", SHELL, *changes)
    wait_for(lambda: not list(SLICE.glob("testcell@*")))
    before = len(journal())
    command = ["testcell", "gate", "--json", VIA, "--accept=untested", repo]
    doomed = alice.start(*command, slow)
    wait_for(lambda: doomed.poll() is not None or "sleep 1234" in must("ps", "-eo", "args"))
    assert (SLICE / "memory.max").read_text() != "max\n"
    main = must("pgrep", "-o", "-u", "testcell").strip()
    keys = Path(f"/proc/{main}/root/run/credentials").glob("testcell@*/*")
    assert [key.name for key in keys] == ["openai-api-key"]
    clients = [alice.start(*command, patch) for patch in [good, bad] * 10]
    wait_for(lambda: any(client.poll() is not None for client in clients))
    doomed.kill()
    assert any(client.poll() is None for client in clients)
    records = [json.loads(client.communicate()[0]) for client in clients]
    assert [record["verdict"] for record in records] == ["MERGE", "REJECT"] * 10, records
    wait_for(lambda: not list(SLICE.glob("testcell@*")))
    assert "sleep 1234" not in must("ps", "-eo", "args")
    entries = journal()[before:]
    assert len(entries) == 21, entries
    assert sum("verdict=CANCELLED" in entry for entry in entries) == 1


def calls_named(words):
    """With systemd's groups spelled out."""
    calls = set()
    for word in words:
        members = must("systemd-analyze", "syscall-filter", word) if word[0] == "@" else ""
        inner = [line.strip() for line in members.splitlines()[1:] if "#" not in line]
        calls |= calls_named(filter(None, inner)) if members else {word}
    return calls


def test_the_unit_passes_every_call_that_the_sandbox_allows():
    rules = (ROOT / "policy/seccomp.rules").read_text()
    allowed = set(" ".join(re.findall(r"^allow (.*)", rules, re.M)).split())
    unit = must("systemctl", "cat", "testcell@.service")
    passed = calls_named(" ".join(re.findall(r"^SystemCallFilter=(.*)", unit, re.M)).split())
    assert (allowed & calls_named(["@known"])) - passed == set()


def test_a_sanitized_suite_passes_and_its_leak_is_caught(alice):
    program = (ROOT / "copied/leaky").read_bytes()
    script = "setarch -R /lib64/ld-linux-x86-64.so.2 ./leaky $(cat value.txt)\n"
    files = {**SHELL, "test.sh": script, "leaky": program, "value.txt": "0\n"}
    record = gate(alice, *alice.repo("leaky", files, {"value.txt": "1\n"}))
    assert record.verdict == "REJECT" and "passed before" in record["summary"], record
    assert "detected memory leaks" in json.dumps(record["findings"])
