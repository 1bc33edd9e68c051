"""Builds the projects' extension modules in place, from the source that is about to be tested.

The plan has deleted the old ones. Run as a script, this file builds one project.
"""

from __future__ import annotations

import importlib.util
import os
import runpy
import site
import subprocess
import sys
import tempfile
import zipfile
from importlib.machinery import EXTENSION_SUFFIXES
from typing import Any

from journal import SETTINGS, absolute, relative

TAGGED = tuple(suffix for suffix in EXTENSION_SUFFIXES if suffix != ".so")
REMEDY = "install what the build needs, or name its command in the `build` setting"
SHOWN_LINES = 12


def refuse_to_go_without() -> None:
    """Many a setup.py carries on when an extension fails, and the tests then skip it."""
    importlib.import_module("setuptools")  # it supplies distutils
    command = importlib.import_module("distutils.command.build_ext").build_ext
    original = command.build_extension

    def build_extension(self: Any, extension: Any) -> None:
        try:
            original(self, extension)
        except Exception as error:
            print(f"{extension.name}: {error}", flush=True)
            os._exit(1)

    command.build_extension = build_extension


def build_with_setuptools(scratch: str) -> None:
    refuse_to_go_without()
    places = ["--build-temp", f"{scratch}/temp", "--build-lib", f"{scratch}/lib"]
    sys.argv = ["setup.py", "build_ext", "--inplace", "--force", *places]
    if os.path.exists("setup.py"):
        sys.path.insert(0, os.getcwd())
        runpy.run_path("setup.py", run_name="__main__")
    else:
        importlib.import_module("setuptools").setup()


def build_with_backend(backend: str, scratch: str) -> None:
    """Takes from a wheel what the tree lacks, which is what the build has made."""
    roots = [absolute(root) for root in SETTINGS["roots"]]
    roots = [root for root in roots if (root + "/").startswith(os.getcwd() + "/")] or [os.getcwd()]
    name = importlib.import_module(backend).build_wheel(scratch)
    with zipfile.ZipFile(os.path.join(scratch, name)) as wheel:
        for member in wheel.namelist():
            top = member.partition("/")[0]
            homes = [root for root in roots if os.path.exists(f"{root}/{top}/__init__.py")]
            is_metadata = top.endswith((".dist-info", ".data"))
            if not is_metadata and not any(os.path.exists(f"{root}/{member}") for root in roots):
                wheel.extract(member, (homes or roots)[0])


def is_built(project: str) -> bool:
    """Whether an earlier step has made modules. Those in an environment or a fixture are old."""
    for directory, inner, names in os.walk(absolute(project)):
        inner[:] = [name for name in inner if name not in ("build", "site-packages")]
        paths = (relative(f"{directory}/{name}") for name in names if name.endswith(TAGGED))
        if any(path not in SETTINGS["kept_modules"] for path in paths):
            return True
    return False


def explain(project: str, output: str) -> str:
    """A compiler's first error says most, and a traceback's last line."""
    lines = output.strip().splitlines()
    first = next((i for i, line in enumerate(lines) if "error:" in line), None)
    shown = lines[-SHOWN_LINES:] if first is None else lines[first : first + SHOWN_LINES]
    where = "" if project == "." else f" of {project}"
    return "\n".join([f"the extension modules{where} do not build", *shown, f"To go on, {REMEDY}."])


def build_all() -> str | None:
    """Says what went wrong, if anything did."""
    # A backend starts its tools by name, and they are installed beside Python.
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", "")])
    for project, builder in SETTINGS["builds"].items():
        if SETTINGS["has_build_step"] and is_built(project):
            continue
        build = subprocess.run(
            [sys.executable, __file__, builder],
            cwd=absolute(project),
            env={**os.environ, "PATH": path, "CYTHON_FORCE_REGEN": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
        if build.returncode:
            return explain(project, build.stdout.decode(errors="replace"))
    importlib.invalidate_caches()
    return None


def main(builder: str) -> None:
    del sys.path[0]
    # pip builds elsewhere, so a virtual environment often lacks the tools that its Python has.
    if not importlib.util.find_spec(builder.partition(".")[0]):
        sys.path += site.getsitepackages([sys.base_prefix])
    with tempfile.TemporaryDirectory() as scratch:
        if builder == "setuptools":
            build_with_setuptools(scratch)
        else:
            build_with_backend(builder, scratch)


if __name__ == "__main__":
    main(sys.argv[1])
