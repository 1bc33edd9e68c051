"""A bulk download through the install proxy, against the same download made directly."""

import contextlib
import os
import socket
import statistics
import subprocess
import tempfile
import threading
from pathlib import Path

from support import TESTCELL

ROUNDS = 7
MIB = 1 << 20
# Prints its speed in MiB/s, and then waits, so that the proxy's processes can be measured.
CLIENT = """
import os, socket, sys, time
port, size = map(int, sys.argv[1:3])
proxy = os.environ["https_proxy"].rpartition(":")[2] if sys.argv[3] == "proxy" else None
client = socket.create_connection(("127.0.0.1", int(proxy or port)))
if proxy:
    client.sendall(b"CONNECT 127.0.0.1:%d HTTP/1.1\\r\\n\\r\\n" % port)
    assert b" 200 " in client.recv(4096)
room, left, start = bytearray(1 << 18), size << 20, time.perf_counter()
client.sendall(b"%d\\n" % size)
while left:
    left -= client.recv_into(room) or sys.exit("cut short")
print(size / (time.perf_counter() - start), flush=True)
sys.stdin.read()
"""


def serve(listener):
    block = os.urandom(MIB)
    while True:
        with listener.accept()[0] as client, contextlib.suppress(OSError):
            for _ in range(int(client.recv(32))):
                client.sendall(block)
            client.recv(1)


def proxy_peak(pid):
    """The largest peak resident size, in KiB, of a testcell-net process below `pid`."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    status = dict(line.split()[:2] for line in lines if len(line.split()) > 1)
    own = int(status["VmHWM:"]) if status["Name:"] == "testcell-net" else 0
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return max([own, *map(proxy_peak, children)])


def download(port, size, route):
    command = ["/usr/bin/python3", "-c", CLIENT, str(port), str(size), route]
    if route == "proxy":
        allowed = f"127.0.0.1:{port}"
        command = [TESTCELL, "run", "--network", "install", "--allow-host", allowed, "--", *command]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        return float(process.stdout.readline()), proxy_peak(process.pid)


with socket.create_server(("127.0.0.1", 0)) as server, tempfile.TemporaryDirectory() as empty:
    os.chdir(empty)
    threading.Thread(target=serve, args=(server,), daemon=True).start()
    at = server.getsockname()[1]
    rounds = [(download(at, 1024, "direct"), download(at, 1024, "proxy")) for _ in range(ROUNDS)]
    direct = statistics.median(bare[0] for bare, _ in rounds)
    ratio = statistics.median(proxied[0] / bare[0] for bare, proxied in rounds)
    small, large = download(at, 1, "proxy")[1], max(proxied[1] for _, proxied in rounds)
print(f"proxy, 1 GiB, against {direct:.0f} MiB/s directly: {ratio:.2f} (target 0.5 or more)")
print(f"proxy's peak memory, 1 GiB against 1 MiB: {large} KiB, {small} KiB (target: the same)")
