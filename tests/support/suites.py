"""Small projects, and checks on them, that the tests of several frameworks share."""

import json
import shutil

import pytest

from support import NODE_MODULES, run
from support.adapter import UNCONFINED


def needs_module(name):
    return pytest.mark.skipif(not (NODE_MODULES / name).is_dir(), reason=f"needs npm's {name}")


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
    env = UNCONFINED if "local" in arguments else {}
    good = repo.gate(repo.edit(path, "price * qty", "qty * price + 0"), *arguments, env=env)
    assert good.verdict == "MERGE", good
    bad = repo.gate(repo.edit(path, "price * qty", "price + qty"), *arguments, env=env)
    assert bad.verdict == "REJECT", bad
    assert failing_test in [finding.get("test") for finding in bad.findings("regression")], bad
