"""What a cached layer of 500 npm packages adds to a gate, against the same project without one."""

import json
import os
import statistics
import tempfile
import time
from pathlib import Path

from network.registries import Registry
from support import Repo, cli, run

ROUNDS = 21
PACKAGES = 500
FILES = {"notes.txt": "one\n", ".gitignore": "node_modules\n"}


def locked_project(scratch):
    with Registry() as registry:
        names = [f"package-{n}" for n in range(PACKAGES)]
        for name in names:
            registry.add_npm(name, "1.0.0", {f"{n}.js": "" for n in range(10)})
        manifest = json.dumps({"dependencies": dict.fromkeys(names, "1.0.0")})
        repo = Repo(scratch / "locked", {**FILES, "package.json": manifest})
        env = {"npm_config_registry": registry.url, "npm_config_cache": scratch / "npm"}
        locking = run(["npm", "install", "--package-lock-only", "--no-audit"], env, cwd=repo.path)
        assert locking.returncode == 0, locking.stderr
        repo.commit({})
        fetching = cli("fetch", repo.path, env=env)
        assert fetching.returncode == 0, fetching.stderr
    return repo


def gate_ms(repo, patch, command):
    start = time.perf_counter()
    record = repo.gate(patch, "--test", command)
    assert record.verdict in ("MERGE", "REVIEW"), record
    return 1000 * (time.perf_counter() - start)


with tempfile.TemporaryDirectory() as directory:
    os.environ["XDG_CACHE_HOME"] = f"{directory}/cache"
    locked, plain = locked_project(Path(directory)), Repo(Path(directory, "plain"), FILES)
    change = plain.patch({"notes.txt": "two\n"})
    added = statistics.median(
        gate_ms(locked, change, "test -d node_modules") - gate_ms(plain, change, "test -d .")
        for _ in range(ROUNDS)
    )
print(f"a cached layer of {PACKAGES} packages adds to a gate: {added:.0f} ms (target under 50 ms)")
