"""testcell-net's proxy, given a listener as the runner gives it."""

import base64
import contextlib
import json
import os
import socket
import subprocess
import threading
from pathlib import Path

import pytest
from support import LIBEXEC

NO_HOSTS = {"configured": [], "defaults": []}


@contextlib.contextmanager
def proxy(listener=None, **settings):
    listener = listener or socket.create_server(("127.0.0.1", 0))
    ours, theirs = socket.socketpair()
    with listener, ours, theirs:
        process = subprocess.Popen(
            [LIBEXEC / "testcell-net"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            close_fds=False,
            preexec_fn=lambda: (os.dup2(theirs.fileno(), 3), os.set_inheritable(3, True)),
        )
        try:
            theirs.close()
            process.stdin.write(json.dumps({"proxy": {**NO_HOSTS, **settings}}).encode())
            process.stdin.close()
            socket.send_fds(ours, [b"\0"], [listener.fileno()])
            assert ours.recv(1)

            def connect():
                client = socket.socket(listener.family)
                client.settimeout(60)
                client.connect(listener.getsockname())
                return client

            process.connect = connect
            yield process
        finally:
            process.kill()
            process.wait()
            process.stdout.close()


def ask(process, text):
    answer = b""
    with process.connect() as client, contextlib.suppress(ConnectionResetError):
        client.sendall(text.encode())
        while chunk := client.recv(65536):
            answer += chunk
    return answer.decode()


def get(url, headers=""):
    return f"GET {url} HTTP/1.1\r\n{headers}\r\n"


def tunnelled_get(host):
    return f"CONNECT {host} HTTP/1.1\r\n\r\n" + get("/", "Connection: close\r\n")


def test_only_the_allowed_port_is_reached(registry, other_server):
    with proxy(configured=[registry.host]) as process:
        assert ask(process, get(registry.url)).endswith("hello")
        assert ask(process, tunnelled_get(registry.host)).endswith("hello")
        for request in (get(other_server.url), f"CONNECT {other_server.host} HTTP/1.1\r\n\r\n"):
            answer = ask(process, request)
            assert answer.startswith("HTTP/1.1 403")
            assert f"--allow-host {other_server.host}" in answer
        assert process.stdout.readline().decode() == f"refused {other_server.host}\n"
    assert not other_server.requests


@pytest.mark.parametrize(
    ("kind", "pattern", "reached"),
    [
        ("configured", "localhost", True),
        ("defaults", "localhost", False),
        ("configured", "*", False),
    ],
)
def test_a_private_address_needs_its_exact_host_configured(registry, kind, pattern, reached):
    with proxy(**{kind: [f"{pattern}:{registry.server_port}"]}) as process:
        answer = ask(process, get(f"http://localhost:{registry.server_port}/"))
    assert ("hello" if reached else "has a private address") in answer
    assert bool(registry.requests) == reached


def test_a_connection_carries_one_request_with_the_checked_host(registry):
    first = get(registry.url, "Host: other.invalid\r\nProxy-Authorization: x\r\nAccept: a\r\n")
    with proxy(configured=[registry.host]) as process:
        ask(process, first + get("/second"))
    ((path, headers),) = registry.requests
    assert (path, dict(headers)) == (
        "/",
        {"Host": registry.host, "Connection": "close", "Accept": "a"},
    )


def test_bad_requests_are_turned_away(registry):
    with proxy(configured=[registry.host]) as process:
        assert ask(process, f"PUT {registry.url}/ HTTP/1.1\r\n\r\n").startswith("HTTP/1.1 400")
        assert ask(process, get(registry.url, f"A: {'a' * 20000}\r\n")).startswith("HTTP/1.1 431")
    assert not registry.requests


def test_a_large_download_arrives_whole(registry):
    registry.pages["/large"] = body = base64.b64encode(os.urandom(3 << 20))
    with proxy(configured=[registry.host]) as process:
        assert ask(process, get(f"{registry.url}/large")).endswith(body.decode())


def test_the_listener_may_be_a_unix_socket(registry, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with proxy(socket.create_server("s", family=socket.AF_UNIX), configured=[registry.host]) as net:
        assert ask(net, tunnelled_get(registry.host)).endswith("hello")


def test_connections_past_the_limit_wait_their_turn(registry):
    listener = socket.create_server(("127.0.0.1", 0), backlog=256)
    with proxy(listener, configured=[registry.host]) as process:
        idle = [process.connect() for _ in range(128)]
        with process.connect() as last:
            last.sendall(get(registry.url).encode())
            last.settimeout(0.5)
            with pytest.raises(TimeoutError):
                last.recv(1)
            for client in idle:
                client.close()
            last.settimeout(60)
            assert last.recv(12) == b"HTTP/1.1 200"


def test_the_upstream_proxy_gets_the_request_and_its_own_password():
    heads = []

    def serve():
        for _ in range(2):
            with upstream.accept()[0] as client:
                heads.append(client.recv(65536).decode())
                client.sendall(b"HTTP/1.1 200 OK\r\n\r\nfrom upstream")

    with socket.create_server(("127.0.0.1", 0)) as upstream:
        threading.Thread(target=serve, daemon=True).start()
        url = f"http://me:p%40ss@127.0.0.1:{upstream.getsockname()[1]}"
        with proxy(configured=["mirror.invalid"], http_proxy=url, https_proxy=url) as process:
            assert "403" in ask(process, get("http://other.invalid/"))
            assert ask(process, get("http://mirror.invalid/a")).endswith("from upstream")
            assert ask(process, "CONNECT mirror.invalid:443 HTTP/1.1\r\n\r\n").endswith("upstream")
    assert heads[0].startswith("GET http://mirror.invalid:80/a ")
    assert heads[1].startswith("CONNECT mirror.invalid:443 ")
    assert all(f"Basic {base64.b64encode(b'me:p@ss').decode()}\r\n" in head for head in heads)


def test_it_runs_confined():
    with proxy() as process:
        lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    status = {line.split(":")[0]: line.split()[1:] for line in lines}
    assert (status["Seccomp"], status["NoNewPrivs"]) == (["2"], ["1"])
    assert int(status["CapPrm"][0], 16) == 0
    assert "0" not in status["Uid"]
