"""unresolved-name in JavaScript and TypeScript."""

import pytest

CODE = "unresolved-name"
PROJECT = {
    "package.json": '{"name": "shop", "dependencies": {"lodash": "4"}}',
    "node_modules/lodash/index.js": "",
    ".gitignore": "src/made/\n",
    "src/cart.ts": (
        "export function total() {}\nexport const a = 1, { b } = {}\n"
        "export interface Item {}\nexport declare const c: 1\n"
    ),
    "src/all/index.ts": (
        "export * from '../cart'\nexport { total as sum } from '../cart.js'\nexport default 1\n"
    ),
    "src/open.ts": "export * from 'lodash'\n",
    "src/plain.js": (
        "function price() {}\nmodule.exports = { price, tax() {} }\nmodule.exports.rate = 1\n"
    ),
    "src/dynamic.js": "exports.a = 1\nObject.assign(exports, require('lodash'))\n",
    "src/data.json": "{}",
}


@pytest.fixture
def check(review):
    def inspect(change, base=None, path="src/main.ts"):
        change = {path: f"{change}\nexport {{}}\n"} if isinstance(change, str) else change
        return review({**PROJECT, **(base or {})}, change)

    return inspect


@pytest.mark.parametrize("path", ["src/main.js", "src/main.ts"])
@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("function f(amount) { return amuont }", "`amuont` is not defined; did you mean `amount`?"),
        (
            "function f() { const inner = 1 }\nfunction g() { return { inner } }",
            "`inner` is not defined",
        ),
        ("new Basket()", "`Basket` is not defined"),
        ("import { totl } from './cart'", "src/cart.ts has no `totl`; did you mean `total`?"),
        ("import cart from './cart.js'", "has no `default`"),
        ("import * as all from './all'\nall.subtotal()", "has no `subtotal`"),
        ("export { nothing } from './all'", "has no `nothing`"),
        ("const { prise } = require('./plain')", "did you mean `price`?"),
        ("const plain = require('./plain')\nplain.discount()", "has no `discount`"),
        ("import './carts'", "there is no module `./carts`; did you mean `cart`?"),
        ("import _ from 'lodahs'", "did you mean `lodash`?"),
        ("import 'node:child_proces'", "did you mean `child_process`?"),
    ],
)
def test_unresolved(check, path, source, message):
    (found,) = check(source, path=path).messages(CODE)
    assert message in found


@pytest.mark.parametrize(
    "source",
    [
        (
            "import one, { sum, total, a, b, c, type Item } from './all'\n"
            "import { any } from './open'\none(sum, total, any)"
        ),
        (
            "import fs from 'fs/promises'\nimport 'node:test'\nimport 'lodash/fp'\n"
            "import 'shop'\nimport '#x'\nimport '@/y'"
        ),
        (
            "import data from './data.json'\nimport './made/x'\nimport '../dist/x'\n"
            "import './cart?raw'"
        ),
        "const { price, tax, rate: r, other = 1 } = require('./plain')\nrequire('./dynamic').b()",
        (
            "const plain = require('./plain')\nplain.extra = () => 1\nplain.extra()\n"
            "plain.absent === undefined\nplain.maybe?.()"
        ),
        "try { require('optional') } catch (error) { error }",
        "if (typeof Extra !== 'undefined') Extra.go()",
        (
            "process.exit(); document.title; new HTMLElement(); describe(); __DEV__; "
            "structuredClone(undefined)"
        ),
        (
            "function f({ a, b: [c = 1, ...d] }, ...e) { for (const [g] "
            "of e) g(a, c, d, arguments, later) }\n"
            "var later"
        ),
        "label: for (;;) break label\nconst o = { key: 1, m() {} }, k = class K { p = K }; o.key",
        (
            "enum E { A, B = A }\ndeclare const d: Unseen\n"
            "abstract class C<T> { constructor(private p: T, q?: T) { p; q } }\n"
            "E.A; d as Unseen; C"
        ),
        (
            "function f(a: string): void\n"
            "function f(a: any): a is string { return a }\n"
            "type F = (x: number) => typeof f"
        ),
        "import fs = require('fs')\nfs.x\nnamespace N { export const a = 1 }\nN.a",
        "jest.mock('./cart', () => ({ made: 1 }))\nimport { made } from './cart'",
        "expect(() => require('./absent')).toThrow()",
        "async function f(g, x) { g(await g<Record<string, unknown>>(x)) }",
        "/* global injected */\ninjected()",
    ],
)
def test_silent(check, source):
    assert check(source).messages(CODE) == []


def test_jsx_tags(check):
    (found,) = check("const a = <div id='x'><Missing /></div>", path="src/main.jsx").messages(CODE)
    assert "`Missing`" in found


@pytest.mark.parametrize(
    "provider",
    [
        {"setup.js": "globalThis.shared = require('x')"},
        {"classic.js": "function shared() {}"},
        {"types.d.ts": "declare const shared: any"},
        {".eslintrc.json": '{"globals": {"shared": true}}'},
        {"node_modules/@types/x/index.d.ts": "declare var shared: any"},
    ],
)
def test_globals_that_the_project_provides(check, provider):
    assert not check("shared()", provider).findings(CODE)


def test_aliases_and_workspaces_leave_doubt(check):
    assert not check(
        "import 'utils/a'", {"tsconfig.json": '{"compilerOptions": {"paths": {}}}'}
    ).findings(CODE)
    assert not check(
        "import '@shop/core'", {"packages/a/package.json": '{"name": "@shop/core"}'}
    ).findings(CODE)


def test_a_removed_export_or_file_that_is_still_used(check):
    user = {"test/a.test.js": "const { price } = require('../src/plain')"}
    for plain in ["module.exports = { cost() {} }", None]:
        (finding,) = check({"src/plain.js": plain}, user).findings(CODE)
        assert finding["path"] == "test/a.test.js"


def test_a_dependency_that_the_patch_declares_but_is_not_installed(check):
    reply = check(
        {
            "package.json": '{"dependencies": {"left-pad": "1"}}',
            "src/main.js": "import 'left-pad'\nimport 'its-helper'",
        }
    )
    assert reply["missing_dependencies"] == [{"name": "left-pad", "path": "src/main.js", "line": 1}]
    assert not reply.findings(CODE)
