"""Seeded edits to a checkout, as patches."""

from __future__ import annotations

import difflib
import random
import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from .common import Unusable, digest, git
from .operators import BUILD_FILES, operators_for
from .projects import Project

# Edits take their kinds from this list in turn, leaving out those that the project lacks.
KINDS_IN_TURN = ("source", "build", "types", "data", "source", "source", "build", "types", "source")
SOURCE = set(".py .js .cjs .mjs .jsx .ts .tsx .go .rs .c .h .cc .cpp .hpp .java .rb .php".split())
DATA = set(".json .toml .yaml .yml .xml .csv .tsv .ini .txt".split())
DATA_FOLDERS = {"data", "testdata", "fixtures", "inputs"}
# The gate's rules for edited tests are not a matter of pass and fail, so tests are left alone.
TESTS = re.compile(r"(^|[/._-])(tests?|testing|spec|conftest)([/._-]|$)")
NOT_PRODUCT = re.compile(r"(^|/)(\.|docs?/|examples?/|bench|fuzz|scripts/|profil)|[.-]lock\b")
TYPE_DECLARATIONS = re.compile(r"\.d\.[cm]?ts$|\.pyi$|(^|/)_?types\.\w+$")
LARGEST_FILE = 256 * 1024
TRIES = 200


@dataclass(frozen=True)
class Edit:
    project: Project
    kind: str
    path: str
    operator: str
    patch: str

    @property
    def key(self) -> str:
        """Changes with all in the list that the bare result depends on."""
        project = self.project
        return digest(project.commit, project.command, project.keep, self.patch)


def kind_of(name: str, tracked: set[str]) -> str | None:
    path = PurePosixPath(name)
    if NOT_PRODUCT.search(name):
        return None
    if path.name in BUILD_FILES:
        return "build"
    if path.suffix in DATA or DATA_FOLDERS.intersection(path.parts[:-1]):
        return "data"
    if TESTS.search(name):
        return None
    is_header = path.suffix == ".h" and str(path.with_suffix(".c")) in tracked
    if is_header or TYPE_DECLARATIONS.search(name):
        return "types"
    return "source" if path.suffix in SOURCE else None


def editable_files(project: Project) -> dict[str, dict[str, str]]:
    """The text of each file, by kind and name."""
    tracked = set(git(project.path, "ls-files", "-z").split("\0"))
    files: dict[str, dict[str, str]] = {}
    # Other names would have to be quoted in a patch.
    for name in sorted(filter(re.compile(r"[\w./@+-]+", re.ASCII).fullmatch, tracked)):
        kind, path = kind_of(name, tracked), project.path / name
        if kind is None or path.is_symlink() or not path.is_file():
            continue
        if 0 < path.stat().st_size <= LARGEST_FILE:
            try:
                files.setdefault(kind, {})[name] = path.read_bytes().decode()
            except UnicodeDecodeError:
                continue
    return {kind: texts for kind, texts in files.items() if texts}


def as_patch(name: str, old: str, new: str) -> str:
    before, after = (re.findall(r".*\n|.+", text) for text in (old, new))
    return f"diff --git a/{name} b/{name}\n" + "".join(
        line if line.endswith("\n") else line + "\n\\ No newline at end of file\n"
        for line in difflib.unified_diff(before, after, f"a/{name}", f"b/{name}")
    )


def draw(project: Project, kind: str, texts: dict[str, str], chance: random.Random) -> Edit | None:
    # Larger source files hold more of the product. Other files count alike.
    weights = [len(text) if kind == "source" else 1 for text in texts.values()]
    [name] = chance.choices(list(texts), weights)
    operator = chance.choice(chance.choice(operators_for(kind, PurePosixPath(name))))
    new = operator.apply(texts[name], chance)
    if new == texts[name]:
        return None
    return Edit(project, kind, name, operator.name, as_patch(name, texts[name], new))


def make_edits(project: Project, seed: int, count: int) -> list[Edit]:
    """Distinct edits. A smaller count gives the first of a larger count's."""
    files = editable_files(project)
    kinds = [kind for kind in KINDS_IN_TURN if kind in files]
    chance = random.Random(f"{seed} {project.name}")
    edits: dict[str, Edit] = {}
    while len(edits) < count and kinds:
        kind = kinds[len(edits) % len(kinds)]
        drawn = (draw(project, kind, files[kind], chance) for _ in range(TRIES))
        if edit := next((edit for edit in drawn if edit and edit.patch not in edits), None):
            edits[edit.patch] = edit
        else:
            kinds = [other for other in kinds if other != kind]
    if len(edits) < count:
        raise Unusable(f"{project.name}: its files allow only {len(edits)} edits, not {count}")
    return list(edits.values())
