"""What ordinary programs take for granted."""

import shutil

import pytest
from runner.box import python

PYTHON_PROGRAMS = {
    "semaphores": "import multiprocessing as m; m.Lock(); assert m.Pool(2).map(abs, [-1]) == [1]",
    "account": """
        import getpass, grp, os, pwd
        home = pwd.getpwuid(os.getuid()).pw_dir
        assert home == os.environ["HOME"] and getpass.getuser() and grp.getgrgid(os.getgid())
        open(home + "/file", "w")
    """,
    "loopback": """
        import socket
        for name in ("localhost", socket.gethostname()):
            with socket.create_server((name, 0)) as server:
                socket.create_connection((name, server.getsockname()[1]))
        assert socket.if_nameindex()[0] == (1, "lo")
    """,
    "unix sockets": """
        import socket
        for path in ("socket", "/tmp/socket", "\\0abstract"):
            server = socket.socket(socket.AF_UNIX); server.bind(path); server.listen()
            socket.socket(socket.AF_UNIX).connect(path)
    """,
    "terminals": """
        import os, pty
        assert os.ttyname(os.openpty()[1]) == "/dev/pts/0"
        assert pty.spawn(["sh", "-c", "echo > /dev/tty"]) == 0
    """,
    "threads": "import threading; t = threading.Thread(target=print); t.start(); t.join()",
    "signals": """
        import signal
        assert not signal.pthread_sigmask(signal.SIG_BLOCK, [])
        assert signal.getsignal(signal.SIGTSTP) == signal.SIG_DFL
    """,
    "renames": "import os; os.makedirs('a/b'); os.rename('a/b', 'c'); os.rename('c', 'a/d')",
}


@pytest.mark.parametrize("name", PYTHON_PROGRAMS)
def test_python(box, name):
    box.output(python(PYTHON_PROGRAMS[name]))


def test_shell(box):
    script = """
        echo a > /dev/stdout; echo b | cat /dev/stdin /dev/null; head -c 1 /dev/urandom > /dev/null
        printf 'echo c' > $TMPDIR/script; chmod +x $TMPDIR/script; $TMPDIR/script
        awk 'BEGIN { print "d" }'
    """
    assert box.output(["/bin/sh", "-ec", script]) == "a\nb\nc\nd\n"


def test_orphans_are_reaped(box):
    box.output(
        "(true & echo $! > pid); while [ -e /proc/$(cat pid) ]; do sleep 0.01; done",
        "--timeout",
        "60s",
    )


@pytest.mark.skipif(not shutil.which("node", path="/usr/bin:/usr/local/bin"), reason="needs node")
def test_node_falls_back_from_io_uring(box):
    program = "require('fs').promises.stat('.').then(() => console.log(1))"
    assert (
        box.output(["node", "-e", program], "--env", "UV_USE_IO_URING=1", "--memory", "256M")
        == "1\n"
    )
