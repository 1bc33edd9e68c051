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
    "called": "await new Promise((go) => fs.readFile('data.txt', (_, text) => go(text))) == 1",
    "listing": "fs.readdirSync('docs/pages').length === 1",
    "absence": "!fs.existsSync('docs/new.md')",
    "size": "fs.statSync('later.txt').size === 1",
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
    change |= {"data.txt": "2", "later.txt": "22", "docs/pages/b.md": "b", "docs/new.md": "new"}
    record = repo.gate(change, "--affected")
    assert regressions(record) == {*kinds, "override", "memoised_too", *CHECKS}
    assert record["left_out"] == 1, record["suites"][0].get("ran_whole")
    assert record.codes == {"regression"}

    # Only what a shell does cannot be followed.
    record = repo.gate(edits(repo, (f"lib/other.{end}", "1", "2 - 1")), "--affected")
    assert record.verdict == "MERGE"
    assert record["tests"]["total"] == 2


NUMBER = {
    "lib/number.mjs": "export default 1;\n",
    "test/number.test.mjs": "import { it } from 'vitest';\nimport '../lib/number.mjs';\n"
    "it('loads', () => {});\n",
}


def vitest(check, config="{}"):
    return {
        **NUMBER,
        "vitest.config.mjs": f"import fs from 'node:fs';\nexport default {config};\n",
        "test/x.test.mjs": "import { it, expect } from 'vitest';\n"
        f"it('x', () => {{ {check}; }});\n",
    }


UNSEEN = {
    "a pattern of imports": (
        "vitest",
        vitest("expect(Object.keys(import.meta.glob('../docs/*.md'))).toEqual([])"),
        {"docs/a.md": "A\n"},
    ),
    "a file that the configuration reads": (
        "vitest",
        {
            **vitest("expect(N).toBe(1)", "{ define: { N: fs.readFileSync('NEWS.md', 'utf8') } }"),
            "NEWS.md": "1",
        },
        {"NEWS.md": "2"},
    ),
    "a module that a serializer loads": (
        "vitest",
        {
            **vitest("expect(N).toBe(1)", "{ test: { snapshotSerializers: ['./print.mjs'] } }"),
            "print.mjs": "import number from './lib/number.mjs';\nglobalThis.N = number;\n"
            "export default { test: () => false, serialize: String };\n",
        },
        {"lib/number.mjs": "export default 2;\n"},
    ),
    "documentation that a step builds from": (
        "node",
        {
            "package.json": '{"scripts": {"pretest": "cp docs/* a.json", "test": "node --test"}}',
            "docs/a.md": "1",
            "test/x.test.js": "require('node:test')('x', () => "
            "require('node:assert')(require('../a.json') === 1));\n",
            "test/a.test.js": "require('node:test')('a', () => {});\n",
        },
        {"docs/a.md": "2"},
    ),
    "a module that hides another": (
        "node",
        {
            "lib/a/index.js": "module.exports = 1;\n",
            "test/x.test.js": "require('node:test')('x', () => "
            "require('node:assert')(require('../lib/a') === 1));\n",
            "test/a.test.js": "require('node:test')('a', () => "
            "require('fs').readdirSync('lib'));\n",
        },
        {"lib/a.js": "module.exports = 2;\n"},
    ),
    "a mocked module that goes": (
        "jest",
        {
            "package.json": manifest("jest --runInBand"),
            "lib/limits.json": "1",
            "test/a.test.js": f"// {'first ' * 40}\n"
            "it('a', () => { try { require('../lib/limits.json'); } catch {} });\n",
            "test/x.test.js": "it('x', () => void jest.doMock('../lib/limits.json', () => 1));\n",
        },
        {"lib/limits.json": None},
    ),
}


@needs("node")
@pytest.mark.parametrize("kind", UNSEEN)
def test_what_is_done_on_a_tests_behalf_is_noticed(make_repo, kind):
    runner, files, change = UNSEEN[kind]
    start = {"package.json": manifest(RUNNERS[runner][0]), ".gitignore": "node_modules\n"}
    repo = make_repo({**start, **files})
    if runner != "node":
        link_modules(repo)
    assert regressions(repo.gate(change, "--affected")) == {"x"}
