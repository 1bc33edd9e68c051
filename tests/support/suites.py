"""Takes a project through the inspector's verbs, as the gate does, to look at one run closely."""

import json
import shutil
import tempfile
from pathlib import Path

import pytest

from support import LIBEXEC, NODE_MODULES, run, write_files

CANARY = "qzvkwhrtxm"


def needs_module(name):
    return pytest.mark.skipif(not (NODE_MODULES / name).is_dir(), reason=f"needs npm's {name}")


class Results(dict):
    @property
    def statuses(self):
        return {test["id"]: test["status"] for test in self.get("tests", [])}

    @property
    def breaks(self):
        return {entry.get("file"): entry for entry in self.get("breaks", [])}

    def message(self, test_id):
        return next(test["message"] for test in self["tests"] if test["id"] == test_id)


class Project:
    def __init__(self, tmp_path, files, modules=False):
        self.scratch = tmp_path
        self.path = Path(tempfile.mkdtemp(dir=tmp_path))
        write_files(self.path, files)
        if modules:
            (self.path / "node_modules").symlink_to(NODE_MODULES)

    def verb(self, name, request, tree=None):
        result = run(
            [LIBEXEC / "testcell-inspect", name], input=json.dumps(request), cwd=tree or self.path
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return json.loads(result.stdout)

    def suites(self, **request):
        return self.verb("detect", request)["suites"]

    def commands(self, **request):
        return [(s["framework"], s["directory"], s["command"]) for s in self.suites(**request)]

    def run(self, env=None, **choices):
        (suite,) = self.suites()
        out = Path(tempfile.mkdtemp(dir=self.scratch))
        tree = shutil.copytree(self.path, out / "tree", symlinks=True)
        (out / "reports").mkdir()
        request = {"suite": suite, "out": str(out), "reports": str(out / "reports")}
        request |= {"executable": suite["tool"], **choices}
        plan = self.verb("plan", request, tree)
        for path in plan.get("deleted", []):
            shutil.rmtree(tree / path) if (tree / path).is_dir() else (tree / path).unlink()
        shutil.copytree(out / "layer", tree, dirs_exist_ok=True)
        planned = dict(entry.split("=", 1) for entry in plan.get("env", []))
        result = run(
            plan["argv"],
            cwd=tree / suite["directory"],
            env={"TMPDIR": out, **(env or {}), **planned},
        )
        for stream in ("stdout", "stderr"):
            (out / stream).write_text(getattr(result, stream), errors="surrogateescape")
            request[stream] = str(out / stream)
        reply = self.verb("results", {**request, "exit_code": result.returncode}, tree)
        return Results(reply, planted=plan["planted"])

    def pin(self, files):
        """The kind and the pinned text of each pinned file, and the files that swap the runner."""
        out, layer = (Path(tempfile.mkdtemp(dir=self.scratch)) for _ in range(2))
        write_files(layer, {path: text for path, text in files.items() if text is not None})
        changes = [{"path": path, "status": self.status(path, files[path])} for path in files]
        request = {"changes": changes, "patch_layer": str(layer), "suites": self.suites()}
        reply = self.verb("pin", {**request, "out": str(out)})
        pinned = {
            pin["path"]: (pin["kind"], None if pin["deleted"] else (out / pin["path"]).read_text())
            for pin in reply.get("pinned", [])
        }
        return pinned, reply.get("runner_replaced", [])

    def status(self, path, text):
        if text is None:
            return "deleted"
        return "modified" if (self.path / path).exists() else "added"


def manifest(test=None, scripts=None, **members):
    scripts = {**({"test": test} if test else {}), **(scripts or {})}
    return json.dumps({"name": "shop", "scripts": scripts, **members})


def lines_marked(text, mark):
    lines = text.lstrip("\n").split("\n")
    return [number for number, line in enumerate(lines, 1) if line.endswith(f"// {mark}")]


def assert_coverage(results, path, text):
    """Each executable line of `text` ends in `// ran` or `// missed`."""
    coverage = results["coverage"][path]
    assert coverage.get("covered") == lines_marked(text, "ran"), results
    assert coverage.get("missed") == lines_marked(text, "missed"), results


TOTAL = """
// Prices: 𝄞 é.
function total(price, qty) { // ran
  const amount = Math.max( // ran
    price * qty, // ran
    0); // ran

  if (qty >= 10) { // ran
    return amount * 0.9; // missed
  } else {
    [].map((x) => x); // ran
  }
  try { // ran
    return amount; // ran
  } catch (error) { // missed
    return 0; // missed
  }
} // ran
const unused = (x) => x + 1; // missed
"""
COMMONJS = TOTAL + "module.exports = { total, unused }; // ran\n"
ES_MODULE = TOTAL + "export { total, unused }; // ran\n"
TYPESCRIPT = """
export interface Order {
  qty: number;
}
export function total(price: number, qty: number): number { // ran
  if (qty >= 10) { // ran
    return price * qty * 0.9; // missed
  }
  return price * qty; // ran
} // ran
export class Cart { // ran
  size(): number { // missed
    return 0; // missed
  } // missed
}
"""


def link_modules(repo):
    """Hard links where it can: a sandbox shows no symlink that leads out of the workspace."""
    target = repo.path / "node_modules"
    if run(["cp", "-al", f"{NODE_MODULES}/.", target]).returncode:
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(NODE_MODULES, target, symlinks=True)


def assert_verdicts(repo, path, failing_test, *arguments):
    """`path` holds `price * qty`, which `failing_test` depends on."""
    env = {"TESTCELL_ALLOW_UNSAFE_LOCAL": "1"} if "local" in arguments else {}
    good = repo.gate(repo.edit(path, "price * qty", "qty * price + 0"), *arguments, env=env)
    assert good.verdict == "MERGE", good
    bad = repo.gate(repo.edit(path, "price * qty", "price + qty"), *arguments, env=env)
    assert bad.verdict == "REJECT", bad
    assert failing_test in [finding.get("test") for finding in bad.findings("regression")], bad
