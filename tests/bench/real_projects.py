"""The cost of a gate on real projects, against the project's own command with warm caches.

CHECKOUTS names the list that docs/measurements.md describes. Each checkout's last commit is a bug
fix with a test. The good patch is its part outside the tests, on a base that has the new test and
fails it. The bad patch is the reverse."""

import os
import re
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from differential.bare import Copy
from differential.common import git
from differential.projects import read_projects
from support import Record, cli, run
from support.checkouts import cpu_seconds

ROUNDS = int(os.environ.get("ROUNDS", "3"))
TESTS = re.compile(r"test|spec", re.IGNORECASE)
# The verdict, and the targets for wall and processor time.
CASES = {
    "MERGE, base known": ("MERGE", 1.25, 1.4),
    "REJECT, base known": ("REJECT", 1.5, 1.6),
    "A new base, one commit after a known one": ("MERGE", 1.6, 2.2),
    "MERGE with the commit's new tests, base known": ("MERGE", None, None),
}


def timed(action):
    wall, cpu = time.perf_counter(), cpu_seconds()
    result = action()
    return result, (time.perf_counter() - wall, cpu_seconds() - cpu)


class Bench:
    """The developer's tree and the gate's are two clones, so that neither disturbs the other."""

    def __init__(self, project, scratch):
        self.project, self.scratch, self.serial = project, scratch, 0
        self.bare = Copy(project, scratch, 0).path
        self.gated = scratch / "gated"
        shutil.copytree(self.bare, self.gated, symlinks=True)
        git(self.gated, "clean", "-qffdx", *(f"--exclude=/{name}" for name in project.keep))
        self.fix, self.parent = project.commit, f"{project.commit}^"
        self.changed = git(self.bare, "diff", "--name-only", self.parent, self.fix).splitlines()
        self.sources = [path for path in self.changed if not TESTS.search(path)]

    def commit(self, tree):
        git(
            tree,
            "-c",
            "user.name=Bench",
            "-c",
            "user.email=bench@invalid",
            "commit",
            "-qam",
            "Edit",
        )

    def vary(self, tree):
        """No cache on either side has seen this content."""
        path = next(path for path in self.sources if not path.endswith((".md", ".rst")))
        with open(tree / path, "a") as file:
            file.write("\n" * self.serial if path.endswith(".php") else self.comment(path))

    def comment(self, path):
        return f"{'#' if path.endswith(('.py', '.rb', '.sh')) else '//'} {self.serial}\n"

    def edit(self, tree, commit, paths):
        git(tree, "checkout", "-q", "--no-overlay", commit, "--", *paths)
        self.vary(tree)

    def run_bare(self):
        return run(["sh", "-c", self.project.command], cwd=self.bare, timeout=None)

    def gate(self, commit, paths):
        patch = self.scratch / "change.diff"
        before = {
            path: (self.gated / path).stat() for path in paths if (self.gated / path).exists()
        }
        self.edit(self.gated, commit, paths)
        git(self.gated, "diff", "HEAD", "--binary", f"--output={patch}")
        git(self.gated, "reset", "-q", "--hard")
        for path, status in before.items():
            os.utime(self.gated / path, ns=(status.st_atime_ns, status.st_mtime_ns))
        git(self.gated, "update-index", "-q", "--refresh")
        command = ["gate", self.gated, patch, "--json", *self.project.gate_arguments]
        env = {"XDG_CACHE_HOME": self.scratch.parent / "cache"}
        result, cost = timed(lambda: cli(*command, env=env, timeout=None))
        return Record.of(result), cost

    def measure(self, case):
        """The medians of the gate's wall and processor time, and of the bare command's."""
        verdict = CASES[case][0]
        commit = self.fix if verdict == "MERGE" else self.parent
        paths = self.changed if "new tests" in case else self.sources
        for tree in (self.bare, self.gated):
            git(tree, "checkout", "-qf", "--detach", self.fix)
            if verdict == "MERGE":
                git(tree, "checkout", "-q", "--no-overlay", self.parent, "--", *paths)
                self.commit(tree)
        self.run_bare()
        self.serial += 1
        self.gate(commit, paths)
        rounds = []
        for _ in range(ROUNDS):
            self.serial += 1
            if "new base" in case:
                self.vary(self.gated)
                self.commit(self.gated)
                self.serial += 1
            self.edit(self.bare, commit, paths)
            result, bare = timed(self.run_bare)
            record, gate = self.gate(commit, paths)
            if record.verdict != verdict or bool(result.returncode) != (verdict == "REJECT"):
                print(f"  {case}: left out, as it gives {record.verdict} {sorted(record.codes)}")
                return None
            rounds.append((*gate, *bare))
        return [statistics.median(column) for column in zip(*rounds)]


def report(costs):
    for case, (_, wall_target, cpu_target) in CASES.items():
        rows = [cost[case] for cost in costs.values() if cost[case]]
        if not rows:
            continue
        wall = statistics.median(row[0] / row[2] for row in rows)
        cpu = statistics.median(row[1] / row[3] for row in rows)
        over = [
            n for n, cost in costs.items() if cost[case] and cost[case][0] > 3 * cost[case][2] + 1
        ]
        target = f" (targets {wall_target} and {cpu_target})" if wall_target else ""
        print(f"{case}, over {len(rows)} projects: wall {wall:.2f}, processor {cpu:.2f}{target}")
        print(f"  over three bare runs and a second: {', '.join(over) or 'none'}")


def main(listing):
    costs = {}
    with tempfile.TemporaryDirectory() as directory:
        for project in read_projects(Path(listing), os.environ.get("ONLY", "")):
            print(project.name, flush=True)
            scratch = Path(tempfile.mkdtemp(dir=directory))
            bench = Bench(project, scratch)
            costs[project.name] = {case: bench.measure(case) for case in CASES}
            for case, cost in costs[project.name].items():
                if cost:
                    wall, cpu = cost[0] / cost[2], cost[1] / cost[3]
                    print(
                        f"  {case}: {wall:.2f} of {cost[2]:.2f} s, processor {cpu:.2f}", flush=True
                    )
            shutil.rmtree(scratch)
    report(costs)


os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # The peer has warm bytecode.
if os.environ.get("CHECKOUTS"):
    main(os.environ["CHECKOUTS"])
else:
    print("SKIPPED: the gate on real projects; set CHECKOUTS to a list of them", file=sys.stderr)
