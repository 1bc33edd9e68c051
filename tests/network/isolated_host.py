"""Plays a host with one neighbour, in network and mount namespaces with no other way out.

Prints what the host itself, and a sandbox in each mode, can connect to.
"""

import contextlib
import json
import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

HOST, NEIGHBOUR = "192.0.2.2", "192.0.2.1"
SERVE = (
    "import socket,sys; s = socket.create_server(('', 8000)); print(flush=True); sys.stdin.read()"
)
PROBE = f"""
import json, socket
def reaches(family, address):
    with socket.socket(family) as client:
        client.settimeout(20)
        try:
            return client.connect_ex(address) == 0
        except socket.gaierror:
            return False
print(json.dumps(dict(
    outside=reaches(socket.AF_INET, ("neighbour.test", 8000)),
    loopback=reaches(socket.AF_INET, ("127.0.0.1", 8001)),
    gateway=reaches(socket.AF_INET, ("{NEIGHBOUR}", 8001)),
    abstract=reaches(socket.AF_UNIX, "\\0host"),
)))
"""


def ip(command, *prefix):
    subprocess.run([*prefix, "ip", *command.split()], check=True)


def probe(*prefix):
    command = [*prefix, "/usr/bin/python3", "-c", PROBE]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def start_resolver():
    """On loopback, as many hosts have it. Every name is the neighbour's."""

    def serve():
        while True:
            query, client = server.recvfrom(512)
            question = query[12 : query.index(0, 12) + 5]
            answer = bytes.fromhex("c00c 0001 0001 00000000 0004") + socket.inet_aton(NEIGHBOUR)
            header = query[:2] + bytes.fromhex("8180 0001 0001 0000 0000")
            server.sendto(header + question + answer, client)

    server = socket.socket(type=socket.SOCK_DGRAM)
    server.bind(("127.0.0.1", 53))
    threading.Thread(target=serve, daemon=True).start()
    Path("resolv.conf").write_text("nameserver 127.0.0.1\n")
    subprocess.run(["mount", "--no-mtab", "--bind", "resolv.conf", "/etc/resolv.conf"], check=True)


def helpers_here():
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.readlink(process / "ns/net") == os.readlink("/proc/self/ns/net"):
                found.append((process / "comm").read_text().strip())
    return [name for name in found if name.startswith(("pas", "testcell"))]


def main(testcell):
    command = ["unshare", "--net", sys.executable, "-c", SERVE]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as neighbour:
        neighbour.stdout.readline()
        there = ("nsenter", f"--net=/proc/{neighbour.pid}/ns/net")
        ip(f"link add here type veth peer name there netns {neighbour.pid}")
        ip(f"address add {NEIGHBOUR}/24 dev there", *there)
        ip("link set there up", *there)
        ip(f"address add {HOST}/24 dev here")
        ip("link set here up")
        ip("link set lo up")
        ip(f"route add default via {NEIGHBOUR}")
        start_resolver()
        abstract = socket.create_server("\0host", family=socket.AF_UNIX)
        with abstract, socket.create_server(("127.0.0.1", 8001)):
            seen = {
                mode: probe(testcell, "run", "--network", mode, "--") for mode in ("none", "all")
            }
            seen["host"] = probe()
    deadline = time.monotonic() + 10
    while helpers_here() and time.monotonic() < deadline:
        time.sleep(0.05)
    print(json.dumps({**seen, "left_running": helpers_here()}))


if __name__ == "__main__":
    main(sys.argv[1])
