"""affected_cost.py COMMITS CHECKOUT[=COMMAND]...: what --affected costs over each checkout's last
commits, in CPU time, against the warm bare command."""

import statistics
import sys

from support.checkouts import clone_of

BARE_EVERY = 12
# Gating this makes the base known, so its cost is an upper bound on that of the map.
IDLE = "--- /dev/null\n+++ b/.github/idle.md\n@@ -0,0 +1 @@\n+Nothing reads this.\n"


def measure(clone, count):
    commits = clone.git("rev-list", "--first-parent", f"-{count}", "HEAD").split()[::-1]
    for index, commit in enumerate(commits):
        clone.git("checkout", "-q", f"{commit}~")
        if index == 0:
            clone.bare()
        if index % BARE_EVERY == 0:
            passes, bare = clone.bare()
            if not passes:
                print(f"{clone.name} {commit[:8]}~ fails bare; check that all its tests still run")
        diff = clone.git("diff", "--binary", f"{commit}~", commit)
        if not diff:
            continue
        mapped, mapping = clone.gate(IDLE, "--affected")
        record, cost = clone.gate(diff, "--affected")
        if record["suites"] and record["suites"][0].get("map") in ("made", "carried"):
            record, cost = clone.gate(diff, "--affected")  # the host's tools changed meanwhile
        if not (record["suites"] and mapped["suites"]):
            print(f"{clone.name} {commit[:8]} not counted: {record['summary']}")
            continue
        origin, suite = mapped["suites"][0].get("map"), record["suites"][0]
        print(
            f"{clone.name} {commit[:8]} bare {bare:.1f} s, map {origin} {mapping / bare:.2f},",
            f"gate {cost / bare:.2f} {record.verdict}, ran {record['tests']['total']},",
            f"left out {record['left_out']} {suite.get('ran_whole', '')}",
            flush=True,
        )
        changed = clone.git("diff", "--name-only", f"{commit}~", commit).split()
        yield cost / bare, origin, mapping / bare, any(path.endswith(".py") for path in changed)


def report(what, values):
    if values:
        mean, median = statistics.mean(values), statistics.median(values)
        print(f"{what}, {len(values)} times: mean {mean:.2f}, median {median:.2f} bare runs")


def summarise(name, rows):
    report(f"{name}: --affected on a known base (targets 0.45 and 0.25)", [row[0] for row in rows])
    report("  for a commit that changes Python", [row[0] for row in rows if row[3]])
    for origin in ("made", "carried"):
        report(f"  a map that is {origin}", [row[2] for row in rows if row[1] == origin])


def main(count, *checkouts):
    rows = []
    for checkout in checkouts:
        with clone_of(checkout) as clone:
            own = list(measure(clone, int(count)))
        summarise(clone.name, own)
        rows += own
    summarise("All", rows)


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[2:] else print(__doc__)
