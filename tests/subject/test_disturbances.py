"""The host does not hold still: files change during a gate, and disks fill up."""

import contextlib
import json
import os
import subprocess

import pytest
from service.conftest import serve  # noqa: F401
from subject.trees import LENIENT, changed_line, new_file, save, with_own_mounts
from support import TESTCELL, Record

PATCH = changed_line("a", "a", "A")
# The patch holds only while the data is as it was.
TEST = "grep a a || grep old data"


@pytest.fixture
def repo(make_repo):
    repo = make_repo({"a": "a\n", "data": "old\n", ".gitignore": "*.log\n/state/\n"})
    repo.write({"old.log": "up\n", "state/db": "old\n", ".env": "A=1\n"})
    return repo


class Gate:
    """Its tests wait, in each attempt, until the host has done something."""

    def __init__(self, tmp_path):
        self.scratch, self.turn = tmp_path / "tmp", tmp_path / "shown/turn"
        self.scratch.mkdir()
        self.turn.parent.mkdir()
        self.turn.write_text("")
        self.attempts = set()

    def command(self, test):
        # The base may be cached, so the patched tree's run is the one that waits.
        turn, script = self.turn, self.turn.with_name("test.sh")
        script.write_text(
            f"if grep A a; then was=$(cat {turn}); echo waiting; "
            f'while test "$was" = "$(cat {turn})"; do sleep 0.02; done; fi; {test}'
        )
        return ["--test", f"sh {script}", "--ro", turn.parent, "--timeout", "60s"]

    def waiting(self):
        with contextlib.suppress(OSError):
            return {p for p in self.scratch.glob("*/*/stdout") if b"\nwaiting\n" in p.read_bytes()}
        return set()

    def run(self, arguments, meanwhile, test=TEST, stdin=""):
        argv = [TESTCELL, *arguments, *LENIENT, *self.command(test)]
        env, seen = {**os.environ, "TMPDIR": str(self.scratch)}, set()
        self.turn.with_name("input").write_text(stdin)
        pipe = subprocess.Popen(["cat", self.turn.with_name("input")], stdout=subprocess.PIPE)
        process = subprocess.Popen(argv, stdin=pipe.stdout, stdout=subprocess.PIPE, env=env)
        with pipe, process:
            while True:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    return process.communicate(timeout=0.02)[0]
                for output in self.waiting() - seen:
                    seen.add(output)
                    if output.parents[1] not in self.attempts:
                        self.attempts.add(output.parents[1])
                        meanwhile(len(self.attempts))
                    with self.turn.open("a") as turn:
                        turn.write("x")

    def judge(self, repo, meanwhile, *arguments, **options):
        argv = ["gate", repo.path, "-", "--json", *arguments]
        return Record(json.loads(self.run(argv, meanwhile, stdin=PATCH, **options)))


@pytest.fixture
def gate(tmp_path):
    return Gate(tmp_path)


def append(path):
    with path.open("a") as log:
        log.write("more\n")


def test_a_file_that_is_saved_once_gives_a_fresh_run(repo, gate):
    def save_once(attempt):
        if attempt == 1:
            (repo.path / "draft").write_text("new\n")
            (repo.path / "draft").replace(repo.path / "data")

    record = gate.judge(repo, save_once)
    assert (record.verdict, len(gate.attempts)) == ("REJECT", 2)


@pytest.mark.parametrize("arguments", [[], ["--apply"]])
def test_a_second_change_stops_until_git_ignores_the_file(repo, gate, arguments):
    repo.write({"notes": ""})
    record = gate.judge(repo, lambda _: append(repo.path / "notes"), *arguments)
    assert (record.verdict, len(gate.attempts), repo.read("a")) == ("STOPPED", 2, "a\n")
    assert "notes changed while the tests ran" in record["cause"]
    repo.write({".git/info/exclude": "notes\n"})
    assert gate.judge(repo, lambda _: append(repo.path / "notes"), *arguments).verdict == "MERGE"


def test_new_ignored_files_growing_logs_and_hidden_files_do_not_count(repo, gate):
    def develop(_):
        repo.write({"dev.log": "up\n", "state/new/x": "", ".env": "A=2\n"})
        append(repo.path / "old.log")
        os.link(repo.path / "state/db", repo.path.with_name("shared-with-another-project"))

    assert gate.judge(repo, develop, "--apply")["applied"]
    assert len(gate.attempts) == 1


def test_an_ignored_file_that_keeps_changing_is_held_still(repo, gate):
    def rewrite(attempt):
        repo.write({"state/db": f"{attempt}\n"})

    record = gate.judge(repo, rewrite, "--apply", test="grep a a || grep -x 1 state/db")
    assert (record["applied"], len(gate.attempts), repo.read("state/db")) == (True, 2, "2\n")


def test_a_tracked_log_counts(repo, gate):
    repo.git("add", "-f", "old.log")
    assert gate.judge(repo, lambda _: append(repo.path / "old.log")).verdict == "STOPPED"


def test_a_batchs_own_results_do_not_count(repo, gate, tmp_path):
    job = {"id": 1, "repo": str(repo.path), "patch": str(save(repo.path, PATCH))}
    (tmp_path / "jobs").write_text(json.dumps(job))
    results = repo.path / "results.jsonl"
    gate.run(["batch", tmp_path / "jobs", "--results", results], lambda _: results.touch())
    assert (json.loads(results.read_text())["verdict"], len(gate.attempts)) == ("MERGE", 1)


@pytest.mark.parametrize(("name", "applied"), [("dev.log", True), ("new", False)])
def test_a_file_that_appears_while_the_service_works(repo, serve, name, applied):  # noqa: F811
    service = serve()
    test = "sleep 1"
    argv = [TESTCELL, "gate", repo.path, save(repo.path, PATCH), "--apply", "--json", service.via]
    with subprocess.Popen([*argv, *LENIENT, "--test", test], stdout=subprocess.PIPE) as process:
        while not list(service.state.glob("users/*/trees/*")):
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.02)
        repo.write({name: ""})
        assert json.loads(process.communicate()[0])["applied"] == applied


@pytest.mark.parametrize("size", ["16k", "128k", "256k"])
def test_a_full_scratch_disk_is_named(repo, tmp_path, size):
    (tmp_path / "small").mkdir()
    script = f'mount -t tmpfs -o size={size} none {tmp_path}/small && exec "$@"'
    patch = save(repo.path, new_file("n", "x" * 100000))
    argv = ["gate", repo.path, patch, "--json", *LENIENT]
    record = Record.of(with_own_mounts(script, *argv, env={"TMPDIR": tmp_path / "small"}))
    assert f"the disk that holds {tmp_path}/small is full" in record["cause"]
    assert Record.of(with_own_mounts(script, *argv, env={"TMPDIR": tmp_path})).verdict == "MERGE"
