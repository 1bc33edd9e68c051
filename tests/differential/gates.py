"""What one build of testcell makes of an edit."""

from __future__ import annotations

import hashlib
import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path

from .bare import Bare
from .common import Unusable, digest, run_bounded, store
from .edits import Edit

VERDICTS = {0: "MERGE", 3: "REVIEW", 1: "REJECT", 2: "STOPPED"}
NO_VERDICT = "none"
# A gate may take five minutes, and this many times the limit of a bare run.
RUNS_IN_A_GATE = 20


@dataclass(frozen=True)
class Gate:
    verdict: str
    codes: list[str]
    seconds: float
    output: str


class Gates:
    """Keeps the records and the cache of each build apart, by the content of its programs."""

    def __init__(self, work: Path, build: Path) -> None:
        self.testcell = build / "bin/testcell"
        if not self.testcell.is_file():
            raise Unusable(f"{self.testcell} is missing; run make")
        programs = sorted([*build.glob("bin/*"), *build.glob("libexec/testcell/*")])
        hashes = [hashlib.sha256(p.read_bytes()).hexdigest() for p in programs if p.is_file()]
        self.directory = work / "gates" / digest(hashes)

    def record_path(self, edit: Edit) -> Path:
        name = f"{edit.key}-{digest(edit.project.gate_arguments)}.json"
        return self.directory / "records" / edit.project.name / name

    def judge(self, edit: Edit, patch: Path, bare: Bare) -> Gate:
        record = self.record_path(edit)
        result = record.with_suffix(".result")
        if not result.exists():
            record.parent.mkdir(parents=True, exist_ok=True)
            record.unlink(missing_ok=True)
            store(result, asdict(self.run(edit, patch, bare, record)))
        return Gate(**json.loads(result.read_text()))

    def run(self, edit: Edit, patch: Path, bare: Bare, record: Path) -> Gate:
        argv = [str(self.testcell), "gate", str(edit.project.path), str(patch)]
        argv += ["--out", str(record), *edit.project.gate_arguments]
        if bare.result == "hangs":
            argv += ["--timeout", f"{math.ceil(bare.limit)}s"]
        env = {
            f"XDG_{kind}_HOME": str(self.directory / kind.lower()) for kind in ("CACHE", "STATE")
        }
        ending = run_bounded(argv, self.directory, 300 + RUNS_IN_A_GATE * bare.limit, env)
        if ending.status not in VERDICTS or not record.exists() or not record.stat().st_size:
            # A mistake in the arguments stops the gate before it has a record.
            verdict = "STOPPED" if ending.status == 2 else NO_VERDICT
            return Gate(verdict, [], ending.seconds, ending.output)
        found = json.loads(record.read_bytes())
        codes = sorted({finding["code"] for finding in found["findings"]})
        return Gate(found["verdict"], codes, ending.seconds, ending.output)
