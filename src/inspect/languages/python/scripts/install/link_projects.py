"""Makes the tree's own projects importable from their source, without running their build.

Any copy of one that was installed is removed, since it would be tested in place of the patch.
"""

from __future__ import annotations

import json
import re
import sys
import sysconfig
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

SITE = Path(sysconfig.get_path("purelib"))
LAUNCHER = "#!{python}\nimport sys\nfrom {module} import {first}\nsys.exit({function}())\n"


def normal(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def origin_of(package: metadata.Distribution) -> Any:
    return json.loads(package.read_text("direct_url.json") or "{}")


def copied_from(package: metadata.Distribution) -> Path | None:
    origin = origin_of(package)
    if "dir_info" not in origin or is_editable(package):
        return None
    return Path(unquote(urlparse(origin["url"]).path))


def is_editable(package: metadata.Distribution) -> bool:
    return bool(origin_of(package).get("dir_info", {}).get("editable"))


def remove_code(package: metadata.Distribution) -> None:
    """Leaves its metadata and its programs, which serve the source as well."""
    for file in package.files or []:
        if file.parts[0] == ".." or file.parts[0].endswith(".dist-info"):
            continue
        (SITE / file).unlink(missing_ok=True)
        for parent in list(file.parents)[:-1]:
            if (SITE / parent).is_dir() and not any((SITE / parent).iterdir()):
                (SITE / parent).rmdir()


def describe(project: dict[str, Any]) -> None:
    folder = SITE / f"{normal(project['name'])}-{project['version']}.dist-info"
    folder.mkdir(exist_ok=True)
    (folder / "METADATA").write_text(
        f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: {project['version']}\n"
    )
    scripts = {k: v for k, v in (project.get("scripts") or {}).items() if isinstance(v, str)}
    groups = {**(project.get("entry_points") or {}), "console_scripts": scripts}
    (folder / "entry_points.txt").write_text(
        "".join(
            f"[{group}]\n" + "".join(f"{name} = {target}\n" for name, target in points.items())
            for group, points in groups.items()
        )
    )
    for name, target in scripts.items():
        module, _, function = target.split()[0].partition(":")
        launcher = Path(sysconfig.get_path("scripts")) / Path(name).name
        if not launcher.exists():
            first = function.split(".")[0]
            launcher.write_text(
                LAUNCHER.format(
                    python=sys.executable, module=module, first=first, function=function
                )
            )
            launcher.chmod(0o755)


def main(top: Path, projects: list[dict[str, Any]]) -> None:
    sources = [top / project["source"] for project in projects if project["name"]]
    own = {normal(project["name"]): project for project in projects if project["name"]}
    for package in list(metadata.distributions(path=[str(SITE)])):
        origin = copied_from(package)
        is_own = own.pop(normal(package.metadata["Name"]), None) is not None
        if origin:
            sources.append(origin / "src" if (origin / "src").is_dir() else origin)
        if origin or (is_own and not is_editable(package)):
            remove_code(package)
    for project in own.values():
        describe(project)
    (SITE / "testcell_projects.pth").write_text("".join(f"{source}\n" for source in sources))


if __name__ == "__main__":
    main(Path(sys.argv[1]), json.loads(Path(sys.argv[2]).read_text()))
