"""Each way in which a JavaScript test file can depend on a change, broken all at once."""

import pytest
from support import needs
from support.selection import edits, regressions
from support.suites import link_modules, manifest, needs_module

RUNNERS = {
    "node": ("node --test", "const { it } = require('node:test');"),
    "jest": ("jest", ""),
    "vitest": ("vitest run", "import { it } from 'vitest';"),
}
MODULES = {
    "function": "export const get = () => 1;",
    "constant": "export const get = () => LIMIT;\nconst LIMIT = 1;",
    "memoised": "let kept;\nconst work = () => 1;\nexport const get = () => (kept ??= work());",
    "fixture": "export const get = () => 1;",
    "override": "class Base { on() { return 1; } }\nclass Child extends Base {}\n"
    "export const get = () => new Child().on();",
    "other": "export const get = () => 1;",
}
CHECKS = {
    "data": "fs.readFileSync('data.txt', 'utf8') === '1'",
    "promised": "await fs.promises.readFile('later.txt', 'utf8') === '1'",
    "listing": "fs.readdirSync('docs/pages').length === 1",
    "absence": "!fs.existsSync('docs/new.md')",
    "child": "String(cp.execFileSync(process.execPath, ['tool.cjs'])) === '1'",
    "shell": "String(cp.execSync('cat data.txt')) === '1'",
}


def project(runner):
    command, header = RUNNERS[runner]
    is_module = runner == "vitest"
    end = "mjs" if is_module else "js"

    def bring(name, module):
        return (
            f"import {name} from '{module}';"
            if is_module
            else f"const {name} = require('{module}');"
        )

    header += bring("assert", "node:assert") + bring("fs", "node:fs")
    header += bring("cp", "node:child_process") + "\n"
    files = {"package.json": manifest(command), "data.txt": "1", "later.txt": "1"}
    files |= {"docs/pages/a.md": "", "tool.cjs": "process.stdout.write(String(1));\n"}
    for kind, text in MODULES.items():
        files[f"lib/{kind}.{end}"] = (
            text if is_module else text.replace("export const ", "exports.")
        )
        start = bring("{ get }", f"../lib/{kind}.{end}") + "\n"
        start += "const made = get();\n" if kind == "fixture" else ""
        check = "made" if kind == "fixture" else "get()"
        files[f"test/{kind}.test.{end}"] = (
            f"{header}{start}it('{kind}', () => assert({check} === 1));"
        )
    files[f"test/memoised_too.test.{end}"] = files[f"test/memoised.test.{end}"].replace(
        "it('memoised'", "it('memoised_too'"
    )
    for kind, check in CHECKS.items():
        files[f"test/{kind}.test.{end}"] = f"{header}it('{kind}', async () => assert({check}));"
    return files, end


@needs("node")
@pytest.mark.slow
@pytest.mark.parametrize(
    "runner",
    ["node", *(pytest.param(name, marks=needs_module(name)) for name in ("jest", "vitest"))],
)
def test_every_kind_of_dependency_is_noticed(make_repo, runner):
    files, end = project(runner)
    repo = make_repo({**files, ".gitignore": "node_modules\n"})
    if runner != "node":
        link_modules(repo)
    kinds = ["function", "constant", "memoised", "fixture"]
    change = edits(
        repo, *[(f"lib/{kind}.{end}", "1", "2") for kind in kinds], ("tool.cjs", "1", "2")
    )
    change |= edits(repo, (f"lib/override.{end}", "Base {}", "Base { on() { return 2; } }"))
    change |= {"data.txt": "2", "later.txt": "2", "docs/pages/b.md": "b", "docs/new.md": "new"}
    record = repo.gate(change, "--affected")
    assert regressions(record) == {*kinds, "override", "memoised_too", *CHECKS}
    assert record["left_out"] == 1, record["suites"][0].get("ran_whole")
    assert record.codes == {"regression"}

    # Only what a shell does cannot be followed.
    record = repo.gate(edits(repo, (f"lib/other.{end}", "1", "2 - 1")), "--affected")
    assert record.verdict == "MERGE"
    assert record["tests"]["total"] == 2
