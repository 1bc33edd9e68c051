"""--db-url."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import quote

import pytest
from support import TESTCELL, cli, run

PASSWORD = "p@ss/w0rd canary"
PSYCOPG = run(["/usr/bin/python3", "-c", "import psycopg2"]).returncode == 0
PROGRAMS = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
SHOW_URL = ("--", "sh", "-c", "echo $DATABASE_URL")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(scope="module")
def postgres():
    """Its port, and the directory of its socket."""
    if not PROGRAMS or not PSYCOPG:
        pytest.skip("needs postgresql and python3-psycopg2")
    # It refuses to run as root, and pytest's own directories are private.
    user = {"user": "nobody", "cwd": "/"} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as home:
        os.chmod(home, 0o755)
        if user:
            shutil.chown(home, "nobody")
        port, control = (
            free_port(),
            [PROGRAMS / "pg_ctl", "-D", f"{home}/data", "-l", f"{home}/log"],
        )
        Path(home, "password").write_text(PASSWORD)
        Path(home, "password").chmod(0o644)
        create = f"-D {home}/data -U app -A scram-sha-256 --pwfile {home}/password --no-sync"
        for command in (
            [PROGRAMS / "initdb", *create.split()],
            [*control, "-o", f"-F -p {port} -k {home}", "start"],
        ):
            result = run(command, **user)
            assert result.returncode == 0, result.stderr
        yield port, home
        run([*control, "-m", "immediate", "stop"], **user)


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


@pytest.fixture
def url(postgres):
    return f"postgresql://app:{quote(PASSWORD, safe='')}@127.0.0.1:{postgres[0]}/postgres"


@pytest.fixture
def project(make_repo, other_server):
    return make_repo(
        {
            "store.py": """
                def total(cursor):
                    cursor.execute("select sum(n) from generate_series(1, 3) n")
                    return cursor.fetchone()[0]
            """,
            "test_store.py": f"""
                import os, socket, urllib.parse
                import psycopg2, pytest
                from store import total

                def test_total():
                    url = os.environ["DATABASE_URL"]
                    with psycopg2.connect(url) as connection:
                        cursor = connection.cursor()
                        cursor.execute("create table if not exists runs (n int)")
                        cursor.execute("insert into runs values (1)")
                        assert total(cursor) == 6, url + " " + urllib.parse.unquote(url)

                def test_nothing_else_is_there():
                    with pytest.raises(ConnectionRefusedError):
                        socket.create_connection(("127.0.0.1", {other_server.server_port}))
            """,
        }
    )


def count_runs(url):
    return int(run([PROGRAMS / "psql", "-Atc", "select count(*) from runs", url]).stdout)


def test_a_suite_passes_against_postgresql_and_is_never_cached(project, url, other_server):
    change = project.patch(project.edit("store.py", "(1, 3)", "(0, 3)"))
    system = {"PATH": "/usr/bin:/bin"}
    record = project.gate(change, "--db-url", url, env=system)
    assert (record.verdict, record["tests"]["passed"]) == ("MERGE", 2), record
    assert record["sandbox"]["database"] == url.split("@")[1].split("/")[0]
    before = count_runs(url)
    assert project.gate(change, env={**system, "TESTCELL_DB_URL": url}).verdict == "MERGE"
    assert count_runs(url) - before >= 2
    socket.create_connection(other_server.server_address).close()


def test_the_password_is_in_no_report(project, url):
    change = project.patch(project.edit("store.py", "(1, 3)", "(1, 4)"))
    result = cli(
        "gate", project.path, change, "--json", "--db-url", url, env={"PATH": "/usr/bin:/bin"}
    )
    assert json.loads(result.stdout)["verdict"] == "REJECT"
    assert "app:***@" in result.stdout
    assert "disposable" in result.stderr
    assert "canary" not in result.stdout + result.stderr


@pytest.mark.parametrize(
    "form", ["{user}@{encoded}:{port}/postgres", "{user}@/postgres?host={home}&port={port}"]
)
def test_a_unix_socket_is_forwarded(postgres, form):
    port, home = postgres
    user, encoded = f"app:{quote(PASSWORD, safe='')}", quote(home, safe="")
    url = "postgresql://" + form.format(user=user, encoded=encoded, home=home, port=port)
    result = cli(
        "run",
        "--db-url",
        url,
        "--",
        "sh",
        "-c",
        f'{PROGRAMS}/psql -Atc "select 42" "$DATABASE_URL"',
    )
    assert result.stdout == "42\n", result.stderr


def test_an_ipv6_address_is_forwarded():
    try:
        listener = socket.create_server(("::1", 0), family=socket.AF_INET6)
    except OSError:
        pytest.skip("needs IPv6 on loopback")
    with listener:
        port = listener.getsockname()[1]
        send = f"echo ping >/dev/tcp/127.0.0.1/{port}; sleep 0.5; echo $DATABASE_URL"
        result = cli("run", "--db-url", f"redis://[::1]:{port}/2", "--", "bash", "-c", send)
        assert result.stdout == f"redis://127.0.0.1:{port}/2\n"
        listener.settimeout(10)
        assert [listener.accept()[0].recv(5) for _ in range(2)] == [b"", b"ping\n"]


def test_an_unreachable_database_stops_the_gate(project):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"mysql://me:canary@127.0.0.1:{unused.getsockname()[1]}/app"
        record = project.gate(project.edit("store.py", "(1, 3)", "(0, 3)"), "--db-url", url)
    assert record.verdict == "STOPPED"
    assert "unreachable" in record["cause"]
    assert "canary" not in json.dumps(record)


def test_an_install_gets_no_database(other_server):
    options = ("run", "--db-url", f"redis://{other_server.host}")
    assert cli(*options, *SHOW_URL).stdout == f"redis://{other_server.host}\n"
    assert cli(*options, "--network", "install", *SHOW_URL, "go").stdout == "\n"


def command_lines(pid):
    lines = []
    with contextlib.suppress(OSError):
        lines.append(Path(f"/proc/{pid}/cmdline").read_text())
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            lines += command_lines(child)
    return lines


def start_waiting(*options):
    """Prints a line, and then runs until its input is closed."""
    command = [TESTCELL, "run", *options, "--", "sh", "-c", "echo started; cat"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command, text=True, **pipes)


@pytest.mark.parametrize("options", [[], ["--db-url", "{}"], ["--db-url={}"]])
def test_the_forwarder_exists_only_when_asked_for_and_shows_no_password(other_server, options):
    url = f"redis://:canary@{other_server.host}"
    with start_waiting(*(option.format(url) for option in options)) as process:
        assert process.stdout.readline() == "started\n"
        lines = " ".join(command_lines(process.pid))
    assert "testcell-run" in lines
    assert ("testcell-net" in lines) == bool(options)
    assert "canary" not in lines


def test_runs_that_share_a_database_take_turns(other_server):
    options = ("--db-url", f"redis://{other_server.host}")
    with start_waiting(*options) as first:
        assert first.stdout.readline() == "started\n"
        with start_waiting(*options) as second:
            assert "disposable" in second.stderr.readline()
            assert "waiting for another run" in second.stderr.readline()
            first.stdin.close()
            assert second.stdout.readline() == "started\n"
