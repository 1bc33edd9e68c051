"""Judges seeded edits by each project's own command and by the gate, and compares the two.

Exits 0 if they agree, 1 if a verdict is wrong, and 2 if no comparison is possible.
"""

from __future__ import annotations

import argparse
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .bare import BareRuns
from .common import Unusable
from .edits import Edit, make_edits
from .gates import Gates
from .projects import read_projects
from .summary import Outcome, counts


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="differential", description=__doc__)
    add = parser.add_argument
    add("checkouts", type=Path, help="the list of checkouts")
    add("--build", type=Path, default=Path("build"), help="the build of testcell to judge")
    add("--work", type=Path, default=Path("build/differential"), help="where results are kept")
    add("-j", "--jobs", type=positive, default=1, help="edits judged at a time")
    add("--seed", type=int, default=1)
    add("--only", default="", metavar="REGEX", help="only the projects whose names match")
    add("--first", type=positive, metavar="N", help="only the first N edits of each project")
    add("--bare-only", action="store_true", help="run no gates")
    add("--grace", type=positive, default=15, metavar="SECONDS", help="added to a run's time limit")
    return parser.parse_args()


def judge(edit: Edit, bare_runs: BareRuns, gates: Gates | None) -> Outcome:
    bare = bare_runs.judge(edit)
    gate = gates.judge(edit, bare_runs.patch_path(edit), bare) if gates else None
    line = f"{edit.project.name} {edit.key} {edit.path}, {edit.operator}: {bare.result}"
    if gate:
        line += f", {' '.join([gate.verdict, *gate.codes])} ({gate.seconds:.1f} s)"
    sys.stderr.write(line + "\n")
    return Outcome(edit, bare, gate)


def check_not_blind(outcomes: list[Outcome]) -> None:
    """Agreement means little if nothing fails bare, or if the gate judges nothing."""
    for name in dict.fromkeys(outcome.edit.project.name for outcome in outcomes):
        own = [outcome for outcome in outcomes if outcome.edit.project.name == name]
        if all(outcome.bare.result == "passes" for outcome in own if outcome.edit.kind == "source"):
            print(f"warning: {name}: no edit to source fails bare; does the command use the copy?")
        if all(outcome.gate and outcome.gate.verdict == "STOPPED" for outcome in own):
            raise Unusable(f"{name}: every gate stopped:\n{own[0].gate and own[0].gate.output}")


def compare(options: argparse.Namespace, scratch: Path) -> int:
    work = options.work.resolve()
    edits = [
        edit
        for project in read_projects(options.checkouts, options.only)
        for edit in make_edits(project, options.seed, project.edits)[: options.first]
    ]
    if not edits:
        raise Unusable(f"{options.checkouts} asks for no edits")
    bare_runs = BareRuns(work, scratch, options.grace)
    gates = None if options.bare_only else Gates(work, options.build.resolve())
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(lambda edit: judge(edit, bare_runs, gates), edits))
    print(counts(outcomes))
    wrong = [outcome for outcome in outcomes if outcome.fault]
    if gates:
        for outcome in wrong:
            edit = outcome.edit
            print(f"WRONG: {edit.project.name}: {edit.path}, {edit.operator}: {outcome.fault}")
            print(f"  patch:  {bare_runs.patch_path(edit)}")
            print(f"  bare:   {bare_runs.result_path(edit)}")
            print(f"  record: {gates.record_path(edit)}")
        print(f"{len(outcomes)} edits, {len(wrong)} wrong")
    check_not_blind(outcomes)
    return 1 if wrong else 0


def main() -> int:
    options = parse_options()
    try:
        # Not in the work directory, where a copy would inherit settings from the folders above.
        with tempfile.TemporaryDirectory(prefix="differential-") as scratch:
            return compare(options, Path(scratch))
    except (Unusable, OSError, re.error) as error:
        print(f"differential: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("differential: interrupted; the same command resumes", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
