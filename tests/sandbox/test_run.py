"""`testcell run`, the scratch space, and the choice of backend."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import time

import pytest
from support import BUILD, TESTCELL, Record, cli, run, write_files

LOCAL = {"TESTCELL_BACKEND": "local", "TESTCELL_ALLOW_UNSAFE_LOCAL": 1}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--memroy", "1G", "--", "true"], "--memory"),
        (["--timeout", "soon", "--", "true"], "--timeout"),
        (["--backend", "docker", "--", "true"], "namespace"),
        (["--workspace", "missing", "--", "true"], "missing"),
        (["--ro", "missing", "--", "true"], "missing"),
        (["--backend", "local", "--", "true"], "TESTCELL_ALLOW_UNSAFE_LOCAL=1"),
        (["--backend", "microvm", "--", "true"], "micro"),
        ([], "name a command"),
    ],
)
def test_our_own_failures_are_125(project, tmp_path, arguments, cause):
    report = tmp_path / "report.json"
    report.write_text("an old report")
    result = cli("run", "--report", report, *arguments, cwd=project)
    assert result.returncode == 125
    assert len(result.stderr.splitlines()) == 1
    assert cause in result.stderr
    facts = json.loads(report.read_text())
    assert facts["outcome"] == "setup-failed"
    assert cause in facts["error"]


def test_a_report_that_cannot_be_written_costs_no_run(inside, tmp_path):
    result = inside("echo ran", "--report", tmp_path / "missing/report.json")
    assert (result.returncode, result.stdout) == (125, "")


def test_the_policy_cannot_consent_to_the_local_backend(inside, tmp_path):
    write_files(tmp_path, {"policy.json": '{"backend": "local"}'})
    assert inside("true", "--policy", tmp_path / "policy.json").returncode == 125
    assert inside("true", "--policy", "strict", env=LOCAL).returncode == 125


def test_the_local_backend_warns_once_and_tests_the_copy(make_repo):
    """The virtualenv's editable install names the original, unpatched source."""
    repo = make_repo(
        {
            ".gitignore": ".venv\n",
            "lib/python/shop.py": "def add(a, b):\n    return a + b\n",
            "test_shop.py": "from shop import add\n\ndef test_add():\n    assert add(2, 3) == 5\n",
        }
    )
    venv = repo.path / ".venv"
    run(["/usr/bin/python3", "-m", "venv", "--without-pip", "--system-site-packages", venv])
    site = next(venv.glob("lib/*/site-packages"))
    write_files(site, {"shop.pth": f"{repo.path}/lib/python\n"})
    patch = repo.patch(repo.edit("lib/python/shop.py", "a + b", "a - b"))
    result = cli("gate", repo.path, patch, "--json", env=LOCAL)
    assert Record.of(result).codes == {"regression"}
    assert result.stderr.count("isolates nothing") == 1


def test_the_local_backend_keeps_a_link_to_the_workspace_in_the_copy(project, inside):
    write_files(project, {"file": "old"})
    (project / "link").symlink_to(project / "file")
    assert inside("echo new > link; cat file", env=LOCAL).stdout == "new\n"
    assert (project / "file").read_text() == "old"


def test_a_build_inside_the_workspace_is_not_taken_from_a_layer(project, tmp_path):
    for name in ("bin/testcell", "bin/testcell-run", "libexec/testcell/testcell-inspect"):
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(BUILD / name, project / name)
    impostor = tmp_path / "layer/libexec/testcell/testcell-inspect"
    write_files(impostor.parent, {impostor.name: "#!/bin/sh\necho {}\n"})
    impostor.chmod(0o755)
    write_files(project, {".git": f"gitdir: {tmp_path}/layer\n"})
    argv = [project / "bin/testcell", "run", "--layer", tmp_path / "layer", "--", "true"]
    assert "points back" in run(argv, cwd=project).stderr


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("kill -SEGV $$", "crashed"),
        ("printf '{\"answers\": ['", "incomplete"),
        ('echo \'{"error": "its own words"}\'; exit 1', "its own words"),
    ],
)
def test_a_failing_inspector_is_an_error(project, tmp_path, script, cause):
    shutil.copytree(BUILD / "bin", tmp_path / "prefix/bin")
    inspector = tmp_path / "prefix/libexec/testcell/testcell-inspect"
    write_files(inspector.parent, {inspector.name: f"#!/bin/sh\n{script}\n"})
    inspector.chmod(0o755)
    write_files(project, {".git": "gitdir: elsewhere\n"})
    result = run([tmp_path / "prefix/bin/testcell", "run", "--", "true"], cwd=project)
    assert result.returncode == 125
    assert cause in result.stderr


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


@contextlib.contextmanager
def busy_gate(make_repo, scratch):
    """A gate whose tests have started, and will not end by themselves."""
    repo = make_repo({"a.txt": "1\n"})
    scratch.mkdir()
    command = "echo started; sleep 200"
    argv = [TESTCELL, "gate", repo.path, repo.patch({"a.txt": "2\n"}), "--test", command]
    with subprocess.Popen(
        argv,
        env={**os.environ, "TMPDIR": str(scratch)},
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: [signal.signal(each, signal.SIG_DFL) for each in (1, 2)],
    ) as process:
        try:
            assert eventually(lambda: run(["grep", "-rx", "started", scratch]).stdout)
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_the_jobs_and_removes_the_scratch_space(make_repo, tmp_path, number):
    with busy_gate(make_repo, tmp_path / "tmp") as process:
        (space,) = (tmp_path / "tmp").iterdir()
        assert "testcell" not in space.name
        assert space.stat().st_mode & 0o777 == 0o700
        with open(f"/proc/{process.pid}/task/{process.pid}/children") as listing:
            children = listing.read().split()
        process.send_signal(number)
        assert process.wait(100) == -number
    assert not space.exists()
    assert eventually(lambda: not any(os.path.exists(f"/proc/{pid}") for pid in children))


def test_a_later_run_sweeps_only_what_was_abandoned(make_repo, tmp_path, inside):
    env = {"TMPDIR": tmp_path / "tmp"}
    with busy_gate(make_repo, tmp_path / "tmp") as process:
        (space,) = (tmp_path / "tmp").iterdir()
        assert inside("true", env=env).returncode == 0
        assert space.exists()
        process.terminate()
        process.wait(100)
    # As a power cut would leave it.
    write_files(space, {"left/over": ""})
    (space / "left").chmod(0)
    bystander = space.with_name(space.name[:-1] + "z")
    bystander.mkdir()
    assert inside("true", env=env).returncode == 0
    assert list(space.parent.iterdir()) == [bystander]


def test_the_scratch_space_is_never_in_the_workspace(project, inside):
    assert inside("ls -A", env={"TMPDIR": project}).stdout == ""
