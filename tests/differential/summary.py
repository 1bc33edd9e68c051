"""Which verdicts are wrong, and the counts."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Callable

from .bare import Bare
from .edits import Edit
from .gates import NO_VERDICT, VERDICTS, Gate


@dataclass(frozen=True)
class Outcome:
    edit: Edit
    bare: Bare
    gate: Gate | None

    @property
    def fault(self) -> str | None:
        if self.gate is None:
            return None
        if self.gate.verdict == NO_VERDICT:
            return "gets no verdict"
        if self.bare.result != "passes" and self.gate.verdict == "MERGE":
            return f"{self.bare.result} bare and gets MERGE"
        if self.bare.result == "passes" and "regression" in self.gate.codes:
            return "passes bare and gets regression"
        return None


def table(outcomes: list[Outcome], heading: str, group_of: Callable[[Edit], str]) -> str:
    """In Markdown, with a row for each group and bare result."""
    rows: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for outcome in outcomes:
        row = rows[group_of(outcome.edit), outcome.bare.result]
        row["Edits"] += 1
        row["Wrong"] += outcome.fault is not None
        if outcome.gate:
            row[outcome.gate.verdict] += 1
    gated = any(outcome.gate for outcome in outcomes)
    columns = ["Edits", *VERDICTS.values(), "Wrong"] if gated else ["Edits"]
    lines = [[heading, "Bare", *columns], ["---"] * (2 + len(columns))]
    lines += [[*key, *(str(rows[key][column]) for column in columns)] for key in sorted(rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def counts(outcomes: list[Outcome]) -> str:
    return "\n".join(
        [
            table(outcomes, "Project, kind", lambda edit: f"{edit.project.name}, {edit.kind}"),
            table(outcomes, "Project", lambda edit: edit.project.name),
            table(outcomes, "Kind of file", lambda edit: edit.kind),
            table(outcomes, "Total", lambda edit: "all"),
        ]
    )
