"""Drives a framework's adapter through the inspector's verbs, on the tests' own projects."""

import json
import os
import shutil
import tempfile
from pathlib import Path

from support import LIBEXEC, NODE_MODULES, run, write_files

PLANTED = "qzkwvhxj"
UNCONFINED = {"TESTCELL_ALLOW_UNSAFE_LOCAL": "1"}  # for --backend local


def ask(verb, directory, **request):
    result = run([LIBEXEC / "testcell-inspect", verb], cwd=directory, input=json.dumps(request))
    assert result.returncode == 0, result.stdout + result.stderr
    return json.loads(result.stdout)


class Results(dict):
    def __getitem__(self, key):
        """Coverage comes by path, and its tests by line."""
        if key != "coverage":
            return super().__getitem__(key)
        by_path = {file["path"]: dict(file) for file in self.get(key, [])}
        for file in by_path.values():
            del file["path"]
            if "tests" in file:
                file["tests"] = {str(entry["line"]): entry["ids"] for entry in file["tests"]}
        return by_path

    @property
    def statuses(self):
        return {test["id"]: test["status"] for test in self.get("tests", [])}

    @property
    def breaks(self):
        return self.get("breaks", [])

    @property
    def broken(self):
        return {entry.get("file"): entry for entry in self.breaks}

    def message(self, test_id):
        return next(test["message"] for test in self["tests"] if test["id"] == test_id)


class Project:
    def __init__(self, scratch, files, command=None, executable=None, modules=False):
        self.scratch = Path(tempfile.mkdtemp(dir=scratch))
        self.path = self.scratch / "project"
        write_files(self.path, files)
        if modules:
            (self.path / "node_modules").symlink_to(NODE_MODULES)
        self.suites = ask("detect", self.path, command=command)["suites"]
        self.executable = executable

    @property
    def found(self):
        return [(suite["framework"], suite["directory"]) for suite in self.suites]

    def commands(self, command=None):
        suites = ask("detect", self.path, command=command)["suites"]
        return [(suite["framework"], suite["directory"], suite["command"]) for suite in suites]

    def run(self, suite=0, env=None, **choices):
        """Plans, runs and reads one run, on a copy of the project."""
        out = Path(tempfile.mkdtemp(dir=self.scratch))
        tree, suite = out / "tree", self.suites[suite]
        shutil.copytree(self.path, tree, symlinks=True)
        (out / "reports").mkdir()
        (out / "tmp").mkdir()
        request = {"suite": suite, "out": str(out), "reports": str(out / "reports"), **choices}
        request["executable"] = self.executable or suite["tool"]
        plan = ask("plan", tree, **request)
        for path in (tree / name for name in plan["deleted"]):
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        shutil.copytree(out / "layer", tree, dirs_exist_ok=True)
        # The local backend runs each job at a path of its own.
        shutil.copytree(tree, out / "elsewhere", symlinks=True)
        start = out / "elsewhere" / suite["directory"]
        given = [f"{name}={value}" for name, value in (env or {}).items()]
        ours = [name for name in os.environ if name.startswith(("PYTEST_", "PYTHONPATH"))]
        bare = ["env", *(f"--unset={name}" for name in ours), f"TMPDIR={out}/tmp"]
        ran = run([*bare, *given, *plan["env"], *plan["argv"]], cwd=start)
        for name, text in (("stdout", ran.stdout), ("stderr", ran.stderr)):
            (out / name).write_text(text, errors="surrogateescape")
            request[f"{name}_path"] = str(out / name)
        request["exit_code"] = ran.returncode
        self.last_run = tree, request
        results = ask("results", tree, **request)
        return Results(results, planted=plan["planted"])

    def pin(self, files, **request):
        """By path: the kind of pin, and the file's text in the pinned run (None if absent)."""
        out = Path(tempfile.mkdtemp(dir=self.scratch))
        write_files(out / "patch", {name: text for name, text in files.items() if text is not None})
        (out / "pinned").mkdir()

        def status(name):
            if files[name] is None:
                return "deleted"
            return "modified" if (self.path / name).exists() else "added"

        reply = ask(
            "pin",
            self.path,
            changes=[{"path": name, "status": status(name)} for name in files],
            patch_layer=str(out / "patch"),
            suites=self.suites,
            out=str(out / "pinned"),
            **request,
        )
        self.runner_replaced = reply.get("runner_replaced", [])
        return {
            pin["path"]: (
                pin["kind"],
                None if pin["deleted"] else (out / "pinned" / pin["path"]).read_text(),
            )
            for pin in reply.get("pinned", [])
        }
