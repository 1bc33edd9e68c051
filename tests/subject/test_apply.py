"""--apply: the tested bytes, all or nothing."""

import fcntl
import itertools
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from subject.trees import (
    LENIENT,
    apply,
    changed_line,
    new_file,
    save,
    snapshot,
    staged_patch,
    with_own_mounts,
)
from support import TESTCELL, Record, cli, run


@pytest.fixture(scope="module")
def shim(tmp_path_factory):
    built = tmp_path_factory.mktemp("shim") / "interrupt.so"
    source = Path(__file__).with_name("interrupt.c")
    result = run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", built, source, "-ldl"])
    assert result.returncode == 0, result.stderr
    asan = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return {"LD_PRELOAD": built, "ASAN_OPTIONS": asan}


class Scene:
    """A patch that does one of each thing that a tree can undergo."""

    def __init__(self, make_repo, shim):
        self.shim = shim
        self.repo = make_repo({"a.txt": "a\n", "z.txt": "z\n", "dir/f": "f\n", "swap": "file\n"})
        self.root = self.repo.path
        self.old = snapshot(self.root)
        shutil.rmtree(self.root / "dir")
        self.repo.write({"a.txt": "A\n", "z.txt": "Z\n", "swap": None, "swap/in": "in\n"})
        (self.root / "dir").symlink_to("swap")
        self.new = snapshot(self.root)
        self.patch = staged_patch(self.repo)
        self.nothing = save(self.root, "")

    def interrupted(self, step, how="kill", command="gate"):
        env = {**self.shim, "INTERRUPT_AT": step, "INTERRUPT_WITH": how}
        arguments = [self.patch, "--apply", *LENIENT] if command == "gate" else [self.nothing]
        return cli(command, self.root, *arguments, "--json", env=env)

    def next_run(self):
        return Record.of(cli("scan", self.root, self.nothing, "--json"))

    def reset(self):
        self.repo.git("reset", "-q", "--hard")
        self.repo.git("clean", "-qfd")

    def crash_midway(self):
        """Stops once a.txt is new, while z.txt is old."""
        for step in itertools.count(20, 2):
            assert self.interrupted(step).returncode == -signal.SIGKILL
            if self.repo.read("a.txt") == "A\n":
                assert self.repo.read("z.txt") == "z\n"
                return step
            self.next_run()
        raise AssertionError


@pytest.fixture
def scene(make_repo, shim):
    return Scene(make_repo, shim)


def journals():
    directory = Path(os.environ["XDG_STATE_HOME"], "testcell/journals")
    return [path for path in directory.iterdir() if path.is_dir()]


def test_a_kill_at_any_step_leaves_the_old_tree_or_the_new(scene):
    mixtures, outcomes = 0, set()
    for step in itertools.count(1):
        if scene.interrupted(step).returncode != -signal.SIGKILL:
            break
        mixtures += snapshot(scene.root) not in (scene.old, scene.new)
        assert scene.next_run().verdict == "REJECT"
        assert snapshot(scene.root) in (scene.old, scene.new), step
        assert journals() == []
        outcomes.add(snapshot(scene.root) == scene.new)
        scene.reset()
    assert snapshot(scene.root) == scene.new
    assert mixtures > 10
    assert outcomes == {False, True}


def test_a_kill_during_recovery_is_recovered_from(scene):
    crash = scene.crash_midway()
    for step in range(1, 100, 2):
        if scene.interrupted(step, command="scan").returncode != -signal.SIGKILL:
            break
        scene.next_run()
        assert snapshot(scene.root) == scene.old, step
        scene.interrupted(crash)
    assert step > 10
    assert snapshot(scene.root) == scene.old


def test_a_full_disk_at_any_step_is_all_or_nothing(scene):
    for step in itertools.count(1, 2):
        record = Record.of(scene.interrupted(step, "error"))
        assert snapshot(scene.root) == (scene.new if record["applied"] else scene.old), step
        if record["applied"] and step > 40:
            break
        assert record["applied"] or "nothing was applied" in record["cause"]
        scene.reset()


def test_edits_made_after_a_crash_survive(scene):
    scene.crash_midway()
    scene.repo.write({"a.txt": "mine\n"})
    record = scene.next_run()
    assert record.verdict == "STOPPED"
    assert "a.txt" in record["cause"]
    assert snapshot(scene.root) == {**scene.old, "a.txt": (False, b"mine\n")}
    assert (journals()[0] / "old/a.txt").read_text() == "a\n"
    assert scene.next_run().verdict == "REJECT"


def test_a_journal_of_another_version_is_left_alone(scene):
    scene.crash_midway()
    before, steps = snapshot(scene.root), journals()[0] / "steps.json"
    steps.write_text(json.dumps({**json.loads(steps.read_text()), "version": 2}))
    assert "another version" in scene.next_run()["cause"]
    assert snapshot(scene.root) == before


def test_the_journal_may_not_lie_in_the_workspace(make_repo):
    repo = make_repo({"a.txt": "a\n"})
    record = apply(repo.path, new_file("b.txt"), env={"XDG_STATE_HOME": repo.path / "state"})
    assert "XDG_STATE_HOME" in record["cause"]
    assert list(snapshot(repo.path)) == ["a.txt"]
    assert apply(repo.path, new_file("b.txt"), env={"XDG_STATE_HOME": repo.path.parent})["applied"]


@pytest.mark.parametrize("fault", ["shared", "not a directory"])
def test_another_state_directory_cures_an_unusable_one(make_repo, tmp_path, fault):
    repo = make_repo({"a.txt": "a\n"})
    directory = Path(os.environ["XDG_STATE_HOME"], "testcell/journals")
    directory.parent.mkdir(parents=True)
    (directory.mkdir if fault == "shared" else directory.touch)()
    directory.chmod(0o777)
    assert "set XDG_STATE_HOME" in apply(repo.path, new_file("b.txt"))["cause"]
    assert apply(repo.path, new_file("b.txt"), env={"XDG_STATE_HOME": tmp_path / "s"})["applied"]


def test_sigterm_during_the_write_says_that_it_was_applied(scene):
    result = scene.interrupted(20, "term")
    assert result.returncode == -signal.SIGTERM
    assert "the patch was applied" in result.stderr
    assert snapshot(scene.root) == scene.new


def test_a_full_standard_output_says_that_it_was_applied(scene):
    gate = [TESTCELL, "gate", scene.root, scene.patch, "--apply", *LENIENT]
    result = run(["sh", "-c", '"$@" > /dev/full', "sh", *gate])
    assert (result.returncode, snapshot(scene.root)) == (2, scene.new)
    assert "the patch was applied" in result.stderr


def with_read_only_journals(*arguments):
    script = 'mount --bind -o ro "$XDG_STATE_HOME" "$XDG_STATE_HOME" && exec "$@"'
    return Record.of(with_own_mounts(script, *arguments))


def test_a_read_only_journal_stops_a_plain_gate_only_if_the_tree_is_half_written(scene):
    plain = ["gate", scene.root, scene.patch, "--json", *LENIENT]
    scene.interrupted(3)
    assert journals()
    assert with_read_only_journals(*plain).verdict == "MERGE"
    scene.next_run()
    scene.crash_midway()
    assert "writable" in with_read_only_journals(*plain)["cause"]
    scene.reset()
    assert with_read_only_journals(*plain).verdict == "MERGE"


def gate_held_at_the_lock(repo, patch, *arguments):
    """Returns once the gate has judged, and waits for the lock that the caller holds."""
    argv = [TESTCELL, "gate", repo.path, patch, "--json", "--apply", *LENIENT, *arguments]
    process = subprocess.Popen(argv, stdout=subprocess.PIPE, text=True)
    while not any(
        "->" in line and str(process.pid) in line.split()
        for line in Path("/proc/locks").read_text().splitlines()
    ):
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.02)
    return process


@pytest.fixture
def lock():
    directory = Path(os.environ["XDG_STATE_HOME"], "testcell/journals")
    directory.mkdir(parents=True, mode=0o700)
    with (directory / "lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield file


@pytest.mark.parametrize("edit", [{"b.txt": "x\n"}, {"c": ""}, {"b.txt": None}])
def test_a_change_before_the_write_has_the_tests_run_again(make_repo, lock, edit):
    repo = make_repo({"a.txt": "a\n", "b.txt": "b\n"})
    patch = save(repo.path, changed_line("a.txt", "a", "A"))
    test = "grep a a.txt || (grep b b.txt && test ! -e c)"
    gate = gate_held_at_the_lock(repo, patch, "--test", test)
    repo.write(edit)
    before = snapshot(repo.path)
    lock.close()
    assert json.loads(gate.communicate()[0])["verdict"] == "REJECT"
    assert snapshot(repo.path) == before


def test_two_at_once_take_turns_and_caches_stop_neither(make_repo, lock):
    repo = make_repo({"a.txt": "a\n"})
    gates = [gate_held_at_the_lock(repo, save(repo.path, new_file(name))) for name in "xy"]
    repo.write({"__pycache__/m.pyc": "", ".a.txt.swp": ""})
    lock.close()
    applied = [json.loads(gate.communicate()[0])["applied"] for gate in gates]
    assert applied == [True, True]
    assert [(repo.path / name).exists() for name in "xy"] == applied


def test_uncommitted_work_permissions_and_the_index_are_kept(make_repo):
    repo = make_repo({"a.txt": "a\n", "b.txt": "b\n"})
    repo.write({"a.txt": "a\nmine\n", "notes": "mine\n"})
    (repo.path / "a.txt").chmod(0o4640)
    os.link(repo.path / "a.txt", repo.path.parent / "hard-link")
    index = (repo.path / ".git/index").read_bytes()
    assert apply(repo.path, changed_line("a.txt", "a", "A"))["applied"]
    assert (repo.read("a.txt"), repo.read("notes")) == ("A\nmine\n", "mine\n")
    assert (repo.path / "a.txt").stat().st_mode & 0o7777 == 0o640
    assert (repo.path.parent / "hard-link").read_text() == "a\nmine\n"
    assert (repo.path / ".git/index").read_bytes() == index


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_root_leaves_the_tree_to_its_owner(make_repo):
    repo = make_repo({"a.txt": "a\n"})
    run(["chown", "-R", "4321:4321", repo.path])
    assert apply(repo.path, changed_line("a.txt", "a", "A") + new_file("d/n"))["applied"]
    assert {(repo.path / name).stat().st_uid for name in ("a.txt", "d", "d/n")} == {4321}
