"""`testcell serve` and --via, on a socket of the test's own."""

import json
import select
import signal
import socket
import struct
import subprocess
import threading
import time

import pytest
from hook.sessions import Session
from prove.proofs import proposals, prove
from service.server import SHELL, wait_for
from support import TESTCELL, Record, Repo, cli, library, needs, run, write_files

REFUSAL, REQUEST, READY, ENTRY, LISTED, WANT, CONTENT, PROGRESS, NOTICE, RECORD = range(10)
FILE, WITHHELD, LINK, DIRECTORY, DELETED = range(5)


def frame(kind, body=b"", version=1):
    return struct.pack("<BBH", kind, version, len(body)) + body


def entry(path, kind=FILE, size=0, target=""):
    header = struct.pack("=4Q2I", size, 0, 0, 0, kind, 0o644)
    return frame(ENTRY, header + f"{path}\0{target}\0".encode())


def request(*arguments):
    words = ["--command=gate", "--place=/project", *arguments]
    return frame(REQUEST, "".join(f"{word}\0" for word in words).encode()) + frame(REQUEST)


def frames(connection):
    with connection.makefile("rb") as stream:
        while header := stream.read(4):
            kind, _, length = struct.unpack("<BBH", header)
            yield kind, stream.read(length)


def comparable(record):
    del record["time"]
    record.pop("reused_builds", None)
    for suite in record["suites"]:
        del suite["wall_ms"], suite["base_cached"]
    for step in record["steps"]:
        step.pop("wall_ms")
    for finding in record["findings"]:
        finding.pop("detail", None)
    return record


def test_the_record_is_a_local_runs_and_the_base_is_cached(serve, make_repo):
    service, repo = serve(), make_repo(library.PYTHON)
    repo.write({"node_modules/left/index.js": "installed\n"})
    good, bad = repo.patch(library.harmless(repo)), repo.patch(library.bug(repo))
    time.sleep(3)  # Files as fresh as these are always sent again.
    assert comparable(repo.gate(bad, service.via)) == comparable(repo.gate(bad))
    merged = repo.gate(good, service.via)
    assert (merged.verdict, merged["suites"][0]["base_cached"]) == ("MERGE", True)
    assert str(service.state) not in json.dumps(merged)
    piped = cli("scan", repo.path, "-", service.via, input=good.read_text())
    assert (piped.returncode, piped.stdout) == (0, cli("scan", repo.path, good).stdout)
    verdicts = sorted(line.split()[2] for line in service.jobs(3))
    assert verdicts == ["verdict=MERGE", "verdict=PASS", "verdict=REJECT"]


def test_the_copy_follows_the_workspace(serve, make_repo):
    service, repo = serve(), make_repo({**SHELL, "a/b/c": "old\n", "d": "file\n", "e": "same\n"})
    patch = repo.patch({"value.txt": "11\n"})
    assert repo.scan(patch, service.via).verdict == "PASS"
    repo.git("rm", "-rq", "a", "d")
    repo.write({"d/inner": "new\n", "e": "size\n"})
    (repo.path / "a").symlink_to("d")
    assert repo.scan(patch, service.via).verdict == "PASS"
    (copy,) = service.state.glob("users/*/trees/*/files/repo")
    assert run(["diff", "-r", "--no-dereference", "-x", ".git", repo.path, copy]).stdout == ""


def test_credentials_stay_with_the_caller(serve, make_repo):
    service, repo = serve(), make_repo({**SHELL, "web/.npmrc": "tracked-setting\n"})
    patch = repo.patch({"value.txt": "11\n"})
    overwrite = repo.patch({".env": "new\n"})
    repo.write({".env": "CANARY", "deep/er/id_rsa": "CANARY", "keys": "CANARY"})
    repo.write({".git/FETCH_HEAD": "CANARY", ".git/hooks/pre-push": "CANARY"})
    (repo.path / ".netrc").symlink_to("keys")
    for each in (repo, Repo(repo.path / "nested", {"x": "x"})):
        each.git("remote", "add", "origin", "https://user:CANARY@example.invalid/x")
        each.git("config", "http.extraheader", "Authorization: CANARY")
    command = "grep -q tracked-setting web/.npmrc && sh test.sh"
    record = repo.gate(patch, service.via, "--test", command)
    assert record["tests"]["passed"] == 1, record
    assert repo.gate(overwrite, service.via).codes == {"patch-invalid"}
    assert b"example.invalid" in service.stored()
    assert b"CANARY" not in service.stored()


def test_check_in_a_worktree_with_a_submodule(serve, make_repo, tmp_path):
    service, repo = serve(), make_repo(SHELL)
    module, tree = make_repo({".npmrc": "module-setting\n"}, "module"), tmp_path / "tree"
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", module.path, "lib")
    repo.commit({})
    repo.git("worktree", "add", "-q", "-b", "side", tree)
    repo.git("-C", tree, "-c", "protocol.file.allow=always", "submodule", "update", "--init")
    (tree / "value.txt").write_text("2\n")
    repo.git("-C", tree, "add", "value.txt")
    (tree / "note.txt").write_text("untracked\n")
    (tree / "personal.tmp").write_text("ignored\n")
    ignore = tmp_path / "config/git/ignore"
    ignore.parent.mkdir(parents=True)
    ignore.write_text("*.tmp\n")

    def check(*arguments, **env):
        env["XDG_CONFIG_HOME"] = tmp_path / "config"
        return Record.of(cli("check", "--json", service.via, *arguments, cwd=tree, env=env))

    record = check()
    assert (record["changed"], record.verdict) == (["note.txt", "value.txt"], "REJECT")
    assert b"module-setting" in service.stored()
    assert check("--staged")["changed"] == ["value.txt"]
    index = {"GIT_INDEX_FILE": repo.path / ".git/worktrees/tree/next-index"}
    repo.git("-C", tree, "read-tree", "HEAD", env=index)
    assert check("--staged", **index)["changed"] == []

    (tree / ".git").write_text(f"gitdir: {module.path}/.git\n")
    assert "points back" in check()["cause"]


def test_an_editable_install_names_the_copy(serve, make_repo):
    service, repo = serve(), make_repo({**SHELL, ".gitignore": "lib/\n"})
    patch = repo.patch({"value.txt": "11\n"})
    repo.write({"lib/site-packages/own.pth": f"{repo.path}\n"})
    repo.write({"run.sh": 'cd "$(cat lib/site-packages/own.pth)" && sh test.sh\n'})
    assert repo.gate(patch, service.via, "--test", "sh run.sh")["tests"]["passed"] == 1


def test_apply_writes_the_tested_bytes_in_the_client(serve, make_repo):
    service = serve()
    repo = make_repo({**SHELL, "old/only.txt": "x\n", "mode.txt": "x\n"})
    (repo.path / "value.txt").chmod(0o600)
    bad = repo.patch({"value.txt": "2\n"})
    (repo.path / "mode.txt").chmod(0o755)
    (repo.path / "link").symlink_to("value.txt")
    repo.git("add", "mode.txt", "link")
    big = bytes(range(256)) * 1000
    patch = repo.patch({"value.txt": "11\n", "old/only.txt": None, "new/data.bin": big})
    assert not repo.gate(bad, service.via, "--apply")["applied"]
    assert repo.git("status", "--porcelain") == ""
    record = repo.gate(patch, service.via, "--apply", "--accept=untested")
    assert record["applied"], record
    assert not (repo.path / "old").exists()
    repo.git("add", "-A")
    assert repo.git("diff", "--cached", "--binary") == patch.read_text()
    repo.git("reset", "-q", "--hard")
    assert repo.scan(patch, service.via).verdict == "PASS"


@pytest.mark.parametrize(
    ("layer", "edit", "cause"),
    [
        (entry("value.txt"), None, None),
        (entry("value.txt"), "test.sh", "test.sh changed while the tests ran"),
        (entry("value.txt") + entry("test.sh"), None, "test.sh, which was not judged"),
        (entry("unrelated", DIRECTORY), None, "not the whole"),
        (entry(".git", DIRECTORY) + entry(".git/config"), None, "git's own"),
        (entry("../outside"), None, "malformed"),
        (entry("up", LINK, target="..") + entry("up/outside"), None, "malformed"),
    ],
    ids=["sane", "tree-changed", "more", "less", "git", "parent", "through-link"],
)
def test_the_client_checks_what_comes_back(make_repo, tmp_path_factory, layer, edit, cause):
    repo, path = make_repo(SHELL), tmp_path_factory.mktemp("s") / "s"
    record = json.dumps({"verdict": "MERGE", "changed": ["value.txt"]}).encode()

    def answer(listener):
        with listener.accept()[0] as connection:
            connection.sendall(frame(READY, b"/copy"))
            next(kind for kind, _ in frames(connection) if kind == LISTED)
            if edit:
                repo.write({edit: "edited\n"})
            connection.sendall(layer + frame(LISTED) + frame(RECORD, record) + frame(RECORD))

    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        listener.listen()
        threading.Thread(target=answer, args=[listener], daemon=True).start()
        result = repo.gate({"value.txt": "11\n"}, f"--via={path}", "--apply")
    assert result["applied"] == (cause is None)
    assert (cause or "") in result.get("cause", "")
    assert repo.read("value.txt") == ("1\n" if cause else "")


def test_a_caller_can_only_tighten(serve, make_repo):
    service = serve(
        limits={"memory": "1G"},
        severity={"untested": "reject"},
        danger={"in_tests": "reject"},
        service={"max_snapshot": "1M"},
    )
    repo = make_repo(SHELL)
    patch = repo.patch({"value.txt": "11\n"})
    for option, cause in {
        "--ro=/opt": "--ro cannot go with --via",
        "--layer=/opt": "--layer cannot",
        "--rootfs=/opt": "--rootfs cannot",
        "--env=HOME": "--env cannot",
        "--allow-host=example.invalid": "--allow-host cannot",
        "--install-scripts": "--install-scripts cannot",
        "--backend=local": "uses namespace",
        "--network=install": "wider than",
        "--memory=2G": "above the service's 1G",
        "--timeout=2h": "above the service's 30m",
        "--deep-budget=2h": "above",
        "--policy=./mine.json": "would replace",
        "--accept=untested": "has ruled",
        "--trust": "has ruled",
        "--test=cd . && /opt/mine/bin/python": "/opt/mine/bin/python, which is not on",
        "--test=/usr/bin/../../opt/python": "which is not on",
    }.items():
        assert cause in repo.gate(patch, service.via, option)["cause"]
    allowed = [
        "--memory=256M",
        "--network=none",
        "--accept=flaky",
        "--test=/usr/bin/env sh ./test.sh",
    ]
    record = repo.gate(patch, service.via, *allowed)
    assert "cause" not in record, record["cause"]
    assert (record["sandbox"]["limits"]["memory"], record["tests"]["passed"]) == (256 << 20, 1)
    repo.write({"large": bytes(1 << 20)})
    assert "service.max_snapshot" in repo.gate(patch, service.via)["cause"]


def test_a_callers_command_chooses_no_mount(serve, make_repo, tmp_path, monkeypatch):
    tools = tmp_path / "tools"
    write_files(tmp_path, {"tools/sub/bin/p": "#!/bin/sh\n", "tools/sub/share/f": "canary"})
    write_files(tmp_path, {"decoy/pyvenv.cfg": ""})
    (tools / "sub/bin/p").chmod(0o755)
    (tmp_path / "decoy/bin").symlink_to("/usr/bin")
    (tmp_path / "decoy/lib").symlink_to(tools)
    monkeypatch.setenv("PATH", f"{tools}:/usr/bin:/bin")
    service = serve()
    script = f"echo 1..1; grep canary {tools}/sub/share/f && echo not ok 1 || echo ok 1"
    assert "not ok" in run(["sh", "-c", script]).stdout
    settings = json.dumps({"test": f": {tmp_path}/decoy/bin/sh; {script}"})
    repo = make_repo({**SHELL, ".testcell.json": settings})
    patch = repo.patch({"value.txt": "11\n"})
    assert repo.gate(patch, service.via)["tests"]["passed"] == 1
    named = repo.gate(patch, service.via, f"--test={tools}/sub/bin/p")
    assert "not on the service's PATH" in named["cause"]


def test_bad_messages_are_refused_and_logged(serve):
    service, top = serve(), entry("project", DIRECTORY)
    cases = {
        frame(REQUEST, version=2): "versions 2 and 1",
        frame(CONTENT): "out of turn",
        frame(REQUEST, bytes(65535)) * 17: "longer than",
        request("--ro=/opt"): "unknown option --ro",
        request() + top + entry("project/../x"): "malformed",
        request() + top + entry("project/a", LINK, target="b") + entry("project/a/x"): "malformed",
        request() + entry("project", LINK, target="b") + frame(LISTED): "may not hold",
        request() + top + entry("project/.git", size=9) + frame(LISTED): "may not hold",
        request()
        + entry(".testcell-input", DIRECTORY)
        + entry(".testcell-input/patch", LINK, target="b")
        + frame(LISTED): "may not hold",
        request()
        + top
        + entry("project/a", size=1)
        + frame(LISTED)
        + frame(CONTENT, b"ab"): "size",
    }
    for sent, cause in cases.items():
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(service.socket))
            connection.send(sent)
            refusal = next(body for kind, body in frames(connection) if kind == REFUSAL)
        assert cause in refusal.decode()
    assert ["REFUSED" in line for line in service.jobs(len(cases))] == [True] * len(cases)


def test_jobs_wait_their_turn_and_a_client_that_goes_cancels_its_own(serve, make_repo):
    service, repo = serve(service={"max_jobs": 1}), make_repo(SHELL)
    slow = subprocess.Popen(
        [TESTCELL, "gate", repo.path, repo.patch({"value.txt": "slow\n"}), service.via]
    )
    wait_for(lambda: list(service.state.glob("users/*/cache/testcell/results/*")))
    waiting = [socket.socket(socket.AF_UNIX) for _ in range(3)]
    replies = [frames(connection) for connection in waiting]
    for connection, reply in zip(waiting, replies):
        connection.connect(str(service.socket))
        connection.sendall(request())
        assert next(reply) == (PROGRESS, b"waiting for a turn")
    assert not select.select(waiting, [], [], 0.5)[0]
    slow.send_signal(signal.SIGKILL)
    slow.wait()
    assert "CANCELLED" in service.jobs(1)[0]
    for turn, connection in enumerate(waiting):
        assert next(replies[turn])[0] == READY
        assert not select.select(waiting[turn + 1 :], [], [], 0.1)[0]
        replies[turn].close()
        connection.close()


def test_errors_name_the_remedy(make_repo, tmp_path):
    record = make_repo(SHELL).gate({"value.txt": "11\n"}, "--via=absent", cwd=tmp_path)
    assert "start testcell.socket" in record["cause"]
    assert "give --socket" in cli("serve").stderr
    (tmp_path / "taken").write_text("kept")
    assert cli("serve", "--socket=taken", cwd=tmp_path).returncode == 2
    assert (tmp_path / "taken").read_text() == "kept"


def test_the_hook_and_ranges_go_through_the_service(serve, make_repo):
    service, repo = serve(), make_repo({**SHELL, "value.txt": "2\n"})
    repo.write({"value.txt": "1\n"})
    session = Session("claude", repo.path, env={"TESTCELL_VIA": service.socket})
    assert session.start().person is None
    repo.commit({"value.txt": "3\n"})
    assert "value passed before, and fails now" in session.stop().agent
    assert repo.scan("HEAD^..HEAD", service.via)["changed"] == ["value.txt"]
    assert len(service.jobs(3)) == 3


@needs("node")
def test_prove_goes_through_the_service(serve, make_repo):
    service, repo = serve(), make_repo(library.NODE)
    given = proposals(repo, {"test/edge.test.js": repo.read("test/fines.test.js")})
    repo.write(library.bug(repo))
    proof = prove(repo, "BROKEN", *given, service.via, "--intent-file=-", input="Tidy\n")
    assert proof["intent"] == "Tidy" and "reproduce" not in proof["findings"][0]
    assert "prove" in service.jobs(1)[0]


def test_a_callers_git_file_leads_nowhere(serve, make_repo, tmp_path):
    """The service's user can read what a caller cannot, so it must show nothing that one names."""
    service, other = serve(), make_repo({"plans": "CANARY\n"}, "other")
    script = f"echo 1..1; cat {other.path}/.git/HEAD && echo not ok 1 || echo ok 1\n".encode()
    contents = {
        "project/.testcell.json": SHELL[".testcell.json"].encode(),
        "project/test.sh": script,
        "project/sub/.git": f"gitdir: {other.path}/.git\n".encode(),
        ".testcell-input/patch": b"--- /dev/null\n+++ b/README.md\n@@ -0,0 +1 @@\n+A\n",
    }
    folders = [entry(name, DIRECTORY) for name in ("project", "project/sub", ".testcell-input")]
    files = [entry(name, size=len(content)) for name, content in contents.items()]
    pieces = [frame(CONTENT, content) for content in contents.values()]
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(service.socket))
        connection.sendall(b"".join([request(), *folders, *files, frame(LISTED), *pieces]))
        record = json.loads(b"".join(body for kind, body in frames(connection) if kind == RECORD))
    assert record["tests"] == {"total": 1, "passed": 1, "failed": 0, "skipped": 0}, record
