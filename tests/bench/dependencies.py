"""What a cached layer of 500 npm packages adds to a gate, against the same project without one."""

import json
import os
import resource
import statistics
import tempfile
import time
from pathlib import Path

from network.registries import Registry
from support import Repo, cli

ROUNDS = 21
PACKAGES = 500
FILES = {"notes.txt": "one\n", ".gitignore": "node_modules\n"}


def locked_project(scratch):
    with Registry() as registry:
        wanted = {f"package-{n}": "1.0.0" for n in range(PACKAGES)}
        packages = {"": {"dependencies": wanted}}
        for name, version in wanted.items():
            dist = registry.add_npm(name, version, {"index.js": ""})
            entry = {
                "version": version,
                "resolved": dist["tarball"],
                "integrity": dist["integrity"],
            }
            packages[f"node_modules/{name}"] = entry
        lock = json.dumps({"lockfileVersion": 3, "packages": packages}, indent=2)
        manifests = {"package.json": json.dumps(packages[""]), "package-lock.json": lock}
        repo = Repo(scratch / "locked", {**FILES, **manifests})
        fetching = cli("fetch", repo.path, env={"npm_config_registry": registry.url})
        assert fetching.returncode == 0, fetching.stderr
    return repo


def clocks():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter(), used.ru_utime + used.ru_stime


def gate_ms(repo, patch, command):
    """Wall time and processor time."""
    start = clocks()
    record = repo.gate(patch, "--test", command)
    assert record.verdict in ("MERGE", "REVIEW"), record
    return [1000 * (after - before) for before, after in zip(start, clocks())]


def added_ms(locked, plain, patch):
    with_layer = gate_ms(locked, patch, "test -d node_modules")
    return [a - b for a, b in zip(with_layer, gate_ms(plain, patch, "test -d ."))]


with tempfile.TemporaryDirectory() as directory:
    os.environ["XDG_CACHE_HOME"] = f"{directory}/cache"
    projects = locked_project(Path(directory)), Repo(Path(directory, "plain"), FILES)
    change = projects[1].patch({"notes.txt": "two\n"})
    wall, cpu = map(statistics.median, zip(*(added_ms(*projects, change) for _ in range(ROUNDS))))
print(
    f"a cached layer of {PACKAGES} packages adds to a gate: {wall:.0f} ms, "
    f"with {cpu:.0f} ms of processor time (target under 50 ms)"
)
