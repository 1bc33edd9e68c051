"""What every backend must do alike. A test checks several things, since a job may cost a boot."""

import contextlib
import json
import os
import select
import signal
import socket
import socketserver
import stat
import subprocess
import threading
import time

import pytest
from support import TESTCELL, cli, write_files

pytestmark = pytest.mark.usefixtures("backend")
PATIENCE = 1800


def sh(workspace, script, *options, **settings):
    return cli("run", "--workspace", workspace, *options, "--", "sh", "-c", script, **settings)


def isolating(backend):
    if backend == "local":
        pytest.skip("the local backend promises no isolation")


@contextlib.contextmanager
def started(workspace, script, **settings):
    """A job that has printed its first line."""
    argv = [TESTCELL, "run", "--workspace", workspace, "--", "sh", "-c", script]
    with subprocess.Popen(
        argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, **settings
    ) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
        finally:
            process.kill()


def test_streams_status_and_report(backend, workspace, tmp_path):
    text = "".join(f"line {number} \0 é\n" for number in range(30000))
    report = tmp_path / "report.json"
    result = sh(workspace, "cat; echo aside >&2; exit 7", "--report", report, input=text)
    assert (result.returncode, result.stdout) == (7, text)
    assert result.stderr.endswith("aside\n")
    facts = json.loads(report.read_text())
    assert (facts["schema"], facts["outcome"], facts["exit_code"]) == (1, "exited", 7)
    assert (facts["backend"], facts["isolated"]) == (backend, backend != "local")
    assert facts["enforcement"]["timeout"] == "supervisor"


def test_a_missing_command_is_127(workspace):
    result = cli("run", "--", "no-such-program", cwd=workspace)
    assert result.returncode == 127
    assert "no-such-program" in result.stderr


def test_timeout(workspace, tmp_path):
    report = tmp_path / "report.json"
    result = sh(workspace, "trap '' TERM; sleep 200", "--timeout", "500ms", "--report", report)
    assert result.returncode == 124
    assert "--timeout" in result.stderr
    assert json.loads(report.read_text())["outcome"] == "timeout"


def test_changes_become_a_layer_and_never_reach_the_workspace(workspace, tmp_path):
    files = {"same": "1", "edited": "2", "gone": "3", "old/a": "4", "renewed/a": "5", "tool": "6"}
    write_files(workspace, files)
    kept, above = tmp_path / "kept", tmp_path / "above"
    script = f"""printf 7 > '{workspace}/edited'; rm -r gone old renewed; mkdir renewed empty
        echo 8 > renewed/b; chmod 4755 tool; ln -s /etc/passwd link; mkfifo pipe
        head -c 300000 /dev/zero > large"""
    assert sh(workspace, script, "--keep-changes", kept).returncode == 0
    assert {name: (workspace / name).read_text() for name in files} == files
    assert not (kept / "same").exists()
    assert not (kept / "pipe").exists()
    assert stat.S_IMODE((kept / "tool").stat().st_mode) == 0o755
    assert os.readlink(kept / "link") == "/etc/passwd"
    assert (kept / "large").read_bytes() == bytes(300000)

    write_files(above, {"renewed/b": "9"})
    script = "find . -mindepth 1 | sort | xargs; cat edited renewed/b"
    result = sh(workspace, script, "--layer", kept, "--layer", above)
    names = "edited empty large link renewed renewed/b same tool"
    assert result.stdout == " ".join(f"./{name}" for name in names.split()) + "\n79"


def test_a_used_directory_is_refused_for_the_changes(workspace, tmp_path):
    write_files(tmp_path, {"kept/precious": "1"})
    result = sh(workspace, "echo ran", "--keep-changes", tmp_path / "kept")
    assert (result.returncode, result.stdout) == (125, "")
    assert (tmp_path / "kept/precious").read_text() == "1"


def test_secrets_stay_out(make_repo, tmp_path):
    repo = make_repo({".env.example": "template\n"})
    repo.write({".env": "canary"})
    repo.git("config", "http.extraheader", "Authorization: canary")
    repo.git("remote", "add", "origin", "https://user:canary@example.invalid/x")
    write_files(tmp_path, {"layer/.npmrc": "from-a-layer\n"})
    options = ["--env", "CHOSEN", "--env", "GIVEN=2", "--layer", tmp_path / "layer"]
    env = {"UNLISTED": "canary", "CHOSEN": "1", "TZ": "UTC"}
    script = "env; cat .env .env.example .npmrc .git/config; touch $HOME/x $TMPDIR/x && echo wrote"
    result = sh(repo.path, script, *options, env=env)
    assert "canary" not in result.stdout
    expected = {"CHOSEN=1", "GIVEN=2", "TZ=UTC", "template", "from-a-layer", "[core]", "wrote"}
    assert expected <= set(result.stdout.splitlines())

    refused = sh(repo.path, "echo ran", "--env", "API_TOKEN=1")
    assert (refused.returncode, refused.stdout) == (125, "")
    assert "API_TOKEN" in refused.stderr


def test_a_signal_reaches_the_command(workspace):
    with started(workspace, "trap 'exit 9' TERM; echo ready; sleep 200 & wait") as process:
        process.terminate()
        assert process.wait(120) == 9


def test_a_command_cannot_ignore_the_signal(workspace):
    with started(workspace, "trap '' TERM; echo ready; sleep 600") as process:
        process.terminate()
        assert process.wait(120) == 137


def test_output_to_one_place_keeps_its_order(workspace):
    script = "for n in $(seq 200); do echo $n; echo $n >&2; done"
    argv = [TESTCELL, "run", "--workspace", workspace, "--", "sh", "-c", script]
    output = subprocess.check_output(argv, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT)
    assert output.split()[-400:] == [b"%d" % (n // 2) for n in range(2, 402)]


def test_the_job_and_its_files_end_with_the_front_end(workspace, tmp_path):
    scratch = tmp_path / "tmp"
    scratch.mkdir()
    env = {**os.environ, "TMPDIR": str(scratch)}
    with started(workspace, "setsid sleep 200 & echo ready; yes", env=env) as process:
        assert list(scratch.iterdir())
        # Nobody reads what follows, and the pipe is half full when the job meets that.
        process.stdout.read(10000)
        time.sleep(1)
        process.send_signal(signal.SIGKILL)
        # The pipe hangs up only once nothing of the job holds it.
        hangup = select.poll()
        hangup.register(process.stdout, 0)
        assert hangup.poll(100_000)
    deadline = time.monotonic() + 60
    while list(scratch.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not list(scratch.iterdir())


class Echo(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(self.rfile.read().upper())


def test_the_database_is_forwarded(workspace):
    client = """
        import os, socket, urllib.parse
        url = urllib.parse.urlsplit(os.environ["DATABASE_URL"])
        for size in [300000] + [1] * 70:
            with socket.create_connection((url.hostname, url.port)) as peer:
                peer.sendall(b"a" * size)
                peer.shutdown(socket.SHUT_WR)
                assert peer.makefile("rb").read() == b"A" * size
        print(url.password)
    """
    write_files(workspace, {"client.py": client})
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"redis://:word@127.0.0.1:{server.server_address[1]}/0"
        env = {"TESTCELL_DB_URL": url}
        result = sh(workspace, "/usr/bin/python3 client.py", env=env, timeout=PATIENCE)
        server.shutdown()
    assert result.stdout == "word\n", result.stderr


def test_the_install_proxy_answers(workspace):
    script = """exec 3<> /dev/tcp/127.0.0.1/${https_proxy##*:}
        printf 'CONNECT unlisted.invalid:443 HTTP/1.1\\r\\n\\r\\n' >&3; head -n 1 <&3"""
    result = cli("run", "--network", "install", "--", "bash", "-c", script, cwd=workspace)
    assert " 403 " in result.stdout, result.stderr


def test_the_host_is_out_of_reach(backend, workspace, tmp_path):
    """The local backend is the control: there, each probe succeeds."""
    write_files(tmp_path, {"private/canary": "x", "shown/file": "x"})
    with socket.create_server(("127.0.0.1", 0)) as server:
        script = f"""
            test -e {tmp_path}/shown/file && echo shown
            test -e {tmp_path}/private/canary && echo read
            touch {tmp_path}/shown/new && echo wrote
            grep -qs pytest /proc/{os.getpid()}/cmdline && echo seen
            bash -c ': > /dev/tcp/127.0.0.1/{server.getsockname()[1]}' && echo connected"""
        result = sh(workspace, script, "--ro", tmp_path / "shown")
    if backend == "local":
        assert {"shown", "read", "wrote", "connected"} <= set(result.stdout.split())
    else:
        assert result.stdout.split() == ["shown"]


@pytest.mark.parametrize(
    ("flag", "script"),
    [
        ("memory", "/usr/bin/python3 -c 'import time; x = b\"x\" * (300 << 20); time.sleep(100)'"),
        ("disk", "head -c 80M /dev/zero > large && sleep 100"),
    ],
)
def test_limits(backend, workspace, tmp_path, flag, script):
    isolating(backend)
    report = tmp_path / "report.json"
    result = sh(workspace, script, f"--{flag}", "48M", "--report", report)
    assert json.loads(report.read_text())["outcome"] == flag
    assert f"--{flag}" in result.stderr


def test_output_is_capped(backend, workspace):
    isolating(backend)
    result = sh(workspace, "echo first; yes | head -c 2M; echo last", "--max-output", "8K")
    assert len(result.stdout) < 9000
    assert result.stdout.startswith("first\n")
    assert result.stdout.endswith("last\n")


@pytest.mark.parametrize(("new", "verdict"), [("b + a", "MERGE"), ("a - b", "REJECT")])
def test_verdicts(backend, make_repo, new, verdict):
    repo = make_repo(
        {
            "shop.py": "def add(a, b):\n    return a + b\n",
            "test_shop.py": "from shop import add\n\ndef test_add():\n    assert add(2, 3) == 5\n",
        }
    )
    change = repo.edit("shop.py", "a + b", new)
    record = repo.gate(change, env={"PATH": "/usr/bin:/bin"}, timeout=PATIENCE)
    assert record.verdict == verdict, record
    assert record["sandbox"]["backend"] == backend
    assert record["sandbox"]["isolated"] == (backend != "local")
    assert repo.git("status", "--porcelain", "--ignored") == ""
