"""The list of checkouts."""

from __future__ import annotations

import configparser
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from .common import Unusable, git

DEFAULTS = {"edits": "30", "gate": "", "keep": "node_modules"}
REQUIRED = {"path", "command"}


@dataclass(frozen=True)
class Project:
    name: str
    path: Path
    commit: str
    command: str
    edits: int
    gate_arguments: tuple[str, ...]
    keep: tuple[str, ...]  # Untracked paths that the command needs, such as its dependencies.


def read_project(section: configparser.SectionProxy, directory: Path) -> Project:
    if not re.fullmatch(r"\w[\w.-]*", section.name):
        raise ValueError("a name is made of letters, digits, dots and dashes")
    if missing := REQUIRED - set(section):
        raise ValueError(f"{min(missing)} is missing")
    if unknown := set(section) - REQUIRED - set(DEFAULTS):
        raise ValueError(f"{min(unknown)} is not a setting")
    path = (directory / section["path"]).resolve()
    if git(path, "rev-parse", "--show-prefix").strip():
        raise ValueError(f"{path} is not the top of a checkout")
    if git(path, "--no-optional-locks", "status", "--porcelain"):
        raise ValueError(f"{path} has uncommitted files, which only the gate would see")
    keep = tuple(shlex.split(section["keep"]))
    if any(Path(name).is_absolute() or ".." in Path(name).parts for name in keep):
        raise ValueError("keep names paths inside the checkout")
    return Project(
        name=section.name,
        path=path,
        commit=git(path, "rev-parse", "HEAD").strip(),
        command=section["command"],
        edits=int(section["edits"]),
        gate_arguments=tuple(shlex.split(section["gate"])),
        keep=keep,
    )


def read_projects(listing: Path, only: str) -> list[Project]:
    parser = configparser.ConfigParser(DEFAULTS, interpolation=None)
    try:
        parser.read_string(listing.read_text(), str(listing))
    except (OSError, UnicodeError, configparser.Error) as error:
        raise Unusable(str(error)) from error
    projects = []
    for name in filter(re.compile(only).search, parser.sections()):
        try:
            projects.append(read_project(parser[name], listing.parent))
        except ValueError as error:
            raise Unusable(f"{listing}: [{name}]: {error}") from error
    if not projects:
        raise Unusable(f"{listing}: no checkout is chosen")
    return projects
