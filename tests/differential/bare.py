"""The truth: what the project's own command makes of an edit."""

from __future__ import annotations

import json
import shutil
import tempfile
import threading
from dataclasses import asdict, dataclass
from pathlib import Path

from .common import Ending, Unusable, git, run_bounded, store
from .edits import Edit
from .projects import Project

BASE_LIMIT = 600
# An edit may loop while it allocates or prints.
LIMITS = ["prlimit", f"--data={4 << 30}", f"--fsize={1 << 30}", "--core=0"]
# Where tools keep their results among the dependencies.
TOOL_CACHES = (".cache", ".vite", ".tmp")


@dataclass(frozen=True)
class Bare:
    result: str  # "passes", "fails" or "hangs"
    seconds: float
    limit: float
    output: str


class Copy:
    """A clone of a checkout on which the command is green."""

    def __init__(self, project: Project, scratch: Path, grace: float) -> None:
        self.project = project
        self.grace = grace
        self.path = Path(tempfile.mkdtemp(dir=scratch)) / project.path.name
        git(scratch, "clone", "-q", "--no-hardlinks", str(project.path), str(self.path))
        if kept := [name for name in project.keep if (project.path / name).exists()]:
            argv = ["cp", "-aH", "--parents", "--", *kept, str(self.path)]
            copying = run_bounded(argv, project.path, BASE_LIMIT, {})
            if copying.status != 0:
                raise Unusable(f"{project.name}: cannot copy {' '.join(kept)}: {copying.output}")
        self.limit = self.measure_limit()

    def measure_limit(self) -> float:
        self.reset()
        base = self.run(BASE_LIMIT)
        if base.status != 0:
            raise Unusable(f"{self.project.name}: the command fails with no edit:\n{base.output}")
        return self.grace + 4 * base.seconds

    def reset(self) -> None:
        """Leaves no build output or bytecode. Caches outside the tree stay warm."""
        git(self.path, "reset", "-q", "--hard", self.project.commit)
        git(self.path, "clean", "-qffdx", *(f"--exclude=/{name}" for name in self.project.keep))
        for name in self.project.keep:
            for cache in TOOL_CACHES:
                shutil.rmtree(self.path / name / cache, ignore_errors=True)

    def run(self, limit: float) -> Ending:
        argv = [*LIMITS, "sh", "-c", self.project.command]
        # In a shared one, pytest would take its time to delete what other runs have left.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
            return run_bounded(argv, self.path, limit, {"TMPDIR": temporary})

    def judge(self, patch: Path) -> Bare:
        self.reset()
        git(self.path, "apply", "--whitespace=nowarn", str(patch))
        ending = self.run(self.limit)
        if ending.status is None:
            # If the unedited run has slowed down too, the machine may be the cause.
            self.limit = self.measure_limit()
            if self.limit > 1.5 * ending.seconds:
                return self.judge(patch)
        result = "hangs" if ending.status is None else "fails" if ending.status else "passes"
        return Bare(result, ending.seconds, self.limit, ending.output)


class BareRuns:
    """Keeps each edit's patch and result. Each thread has its own copies, made on demand."""

    def __init__(self, work: Path, scratch: Path, grace: float) -> None:
        self.directory = work / "edits"
        self.scratch = scratch
        self.grace = grace
        self.copies: dict[tuple[int, Project], Copy] = {}

    def patch_path(self, edit: Edit) -> Path:
        return self.directory / edit.project.name / f"{edit.key}.diff"

    def result_path(self, edit: Edit) -> Path:
        return self.patch_path(edit).with_suffix(".json")

    def judge(self, edit: Edit) -> Bare:
        patch, result = self.patch_path(edit), self.result_path(edit)
        if not result.exists():
            patch.parent.mkdir(parents=True, exist_ok=True)
            patch.write_bytes(edit.patch.encode())
            owner = threading.get_ident(), edit.project
            if owner not in self.copies:
                self.copies[owner] = Copy(edit.project, self.scratch, self.grace)
            store(result, asdict(self.copies[owner].judge(patch)))
        return Bare(**json.loads(result.read_text()))
