"""Exit statuses, the report, bad input, and the options that a driver uses."""

import json
import os
import re
import socket

import pytest
from runner.box import python
from support import ROOT, RUNNER, run


@pytest.mark.parametrize(
    ("command", "status", "outcome"),
    [
        ("true", 0, "exited"),
        ("exit 125", 125, "exited"),
        ("kill -SEGV $$", 139, "signaled"),
        (["no-such-program"], 127, "exited"),
        (["/etc/passwd"], 126, "exited"),
    ],
)
def test_exit_status(box, command, status, outcome):
    assert box.run(command).returncode == status
    assert (box.report["outcome"], box.report["exit_code"]) == (outcome, status)


def test_missing_program_names_the_remedy(box):
    assert "--ro" in box.run(["/opt/tool/bin/tool"]).stderr


def test_report_names_each_limit_and_its_mechanism(box):
    box.output("true", "--memory", "128M")
    report = box.report
    assert report["schema"] == 1
    assert report["limits"] == {
        "cpus": 2,
        "memory": 128 << 20,
        "pids": 512,
        "file_size": 512 << 20,
        "disk": 1 << 30,
        "max_output": 2 << 20,
        "timeout": 30 * 60 * 1000,
    }
    assert report["enforcement"].keys() == report["limits"].keys()


def test_report_descriptor_is_out_of_the_commands_reach(box):
    with open(box.path / "channel", "w+") as channel:
        fd = channel.fileno()
        box.run(f"echo forged > /proc/self/fd/{fd}", "--report-fd", fd, pass_fds=[fd])
        channel.seek(0)
        assert json.load(channel)["exit_code"] != 0


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--memroy", "1G"], "did you mean --memory"),
        (["--memory", "lots"], "--memory"),
        (["--workspace", "absent"], "--workspace absent"),
        (["--workspace", "/etc/passwd"], "not a directory"),
        (["--layer", "."], "overlaps"),
        (["--ro", "absent"], "--ro absent"),
        (["--chdir", ".."], "not in the workspace"),
        (["--chdir", "absent"], "cannot start in"),
        (["--hide", "../x"], "--hide"),
        (["--keep-changes", ".."], "not empty"),
        (["--collect", "inside"], "outside the workspace"),
        (["--listen", "80"], "go together"),
        (["--policy", "absent"], "absent"),
    ],
)
def test_bad_input(box, flags, said):
    message = box.refusal(*flags)
    assert said in message and "AppArmor" not in message
    assert box.report["outcome"] == "setup-failed"
    assert said in box.report["error"]


def test_no_command():
    result = run([RUNNER])
    assert result.returncode == 125 and "no command" in result.stderr


def test_flags_beat_the_policy(box):
    shown = box.directory("shown", {"file": "shown"})
    policy = {
        "version": 1,
        "limits": {"pids": 9, "disk": "1M"},
        "env": ["A=1", "B=1"],
        "ro": [str(shown)],
    }
    (box.path / "policy.json").write_text(json.dumps(policy))
    flags = ["--policy", box.path / "policy.json", "--pids", "7", "--env", "B=2"]
    assert box.output(f"echo $A $B; cat {shown}/file", *flags) == "1 2\nshown"
    assert (box.report["limits"]["pids"], box.report["limits"]["disk"]) == (7, 1 << 20)


def test_directory_and_path(box):
    box.write({"sub/file": ""})
    flags = ["--chdir", "sub", "--env", "PATH=/usr/bin:/bin", "--path", "/a", "--path", "/b"]
    assert box.output("pwd; echo $PATH", *flags).split() == [
        f"{box.workspace}/sub",
        "/a:/b:/usr/bin:/bin",
    ]


def test_database_url_reaches_only_the_command(box):
    url = "postgres://tests:made-up@127.0.0.1/db"
    reader, writer = os.pipe()
    os.write(writer, url.encode())
    os.close(writer)
    said = box.output("echo $DATABASE_URL", "--database-url-fd", reader, pass_fds=[reader])
    os.close(reader)
    assert said.strip() == url and "made-up" not in json.dumps(box.report)


@pytest.mark.parametrize("answer", [b"1", b""])
def test_listener_is_handed_out_before_the_command_starts(box, answer):
    client = python("import socket; print(socket.create_connection(('127.0.0.1', 3128)).recv(9))")
    ours, theirs = socket.socketpair()
    flags = ["--listen", 3128, "--listen-fd", theirs.fileno()]
    with ours, theirs, box.started(client, *flags, pass_fds=[theirs.fileno()]) as process:
        with socket.socket(fileno=socket.recv_fds(ours, 1, 1)[1][0]) as listener:
            ours.sendall(answer)
            ours.close()
            if answer:
                with listener.accept()[0] as connection:
                    connection.sendall(b"hello")
        assert (process.stdout.read(), process.wait()) == (
            (b"b'hello'\n", 0) if answer else (b"", 125)
        )


def test_manual_has_every_option():
    options = set(re.findall(r"^  --([a-z-]+)", run([RUNNER, "--help"]).stdout, re.M))
    manual = (ROOT / "man/testcell-run.1").read_text()
    assert set(re.findall(r"^\.It Fl -([a-z-]+)", manual, re.M)) == options | {"help"}
