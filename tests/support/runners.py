"""One small project for each test runner. Its product has `work`, whose body a test can choose."""

from collections import namedtuple

import pytest

from support import NODE_MODULES, needs, shops
from support.suites import manifest, needs_module

# `source` has a %s for the body of `work`, and `test` is the id of the test that calls it.
# `failing` holds a further file, with one test that passes and one that fails.
Runner = namedtuple("Runner", "files source_path source test failing")

PYTHON = "import os\n\n\ndef work():\n    %s\n    return 1\n"
SCRIPT = "exports.work = () => {\n  %s;\n  return 1;\n};\n"
CASE = """
    import unittest
    from shop import work

    class Shop(unittest.TestCase):
        def test_calm(self):
            pass

        def test_%s(self):
            self.assertEqual(work(), %d)
"""
REQUIRE = "const assert = require('node:assert'), { work } = require('../shop');\n"
BLOCK = """describe('shop', () => {
  it('calm', () => {});
  it('%s', () => assert.equal(work(), %d));
});
"""
TAPE = """const test = require('tape');
test('calm', (t) => { t.pass(); t.end(); });
test('%s', (t) => { t.equal(work(), %d); t.end(); });
"""
GO = """package %s
import ("testing"; "example.test/shop")
func TestCalm(t *testing.T) {}
func Test%s(t *testing.T) { if shop.Work() != %d { t.Error("wrong") } }
"""
RUST = """#[test] fn calm() {}
#[test] #[ignore] fn idle() {}
#[test] fn %s() { assert_eq!(shop::work(), %d); }
"""
CMAKE = """cmake_minimum_required(VERSION 3.16)
project(shop NONE)
enable_testing()
add_test(calm true)
add_test(works sh ${CMAKE_SOURCE_DIR}/shop.sh)
include(more.cmake OPTIONAL)
"""


def python(framework):
    files = {"tests/test_a.py": CASE % ("works", 1)}
    files.update({"pytest.ini": "[pytest]\n"} if framework == "pytest" else {})
    failing = {"tests/test_z.py": CASE % ("wrong", 2)}
    return Runner(files, "shop.py", PYTHON, "tests/test_a.py::Shop::test_works", failing)


def javascript(command, header, tests=BLOCK, test="shop > works", extension="js"):
    path = f"test/a.test.{extension}"
    files = {"package.json": manifest(command), path: header + tests % ("works", 1)}
    failing = {f"test/z.test.{extension}": header + tests % ("wrong", 2)}
    return Runner(files, "shop.js", SCRIPT, f"{path}::{test}", failing)


NODE_TEST = "const { describe, it } = require('node:test');\n" + REQUIRE
VITEST = """import assert from 'node:assert';
import { describe, it } from 'vitest';
import { work } from '../shop.js';
"""
AVA = "import test from 'ava';\nimport shop from '../shop.js';\n"
AVA_TESTS = "test('calm', (t) => t.pass());\ntest('%s', (t) => t.is(shop.work(), %d));\n"
MESON = """project('shop')
test('calm', find_program('true'))
test('works', find_program('sh'), args: files('shop.sh'), timeout: 0)
if import('fs').exists('more')
  subdir('more')
endif
"""
RUNNERS = {
    "pytest": python("pytest"),
    "unittest": python("unittest"),
    "node": javascript("node --test", NODE_TEST),
    "jest": javascript("jest", REQUIRE),
    "vitest": javascript("vitest run", VITEST, extension="mjs"),
    "tape": javascript("tape test/*.js", REQUIRE, TAPE, "works"),
    "mocha": javascript("mocha", REQUIRE),
    "ava": javascript("ava --timeout 5m", AVA, AVA_TESTS, "works", "mjs"),
    "meson": Runner(
        {"meson.build": MESON},
        "shop.sh",
        "%s\n",
        "works",
        {"more/meson.build": "test('wrong', find_program('false'))"},
    ),
    "go": Runner(
        {"go.mod": "module example.test/shop\n\ngo 1.19\n", "a/a_test.go": GO % ("a", "Works", 1)},
        "shop.go",
        "package shop\n\nfunc Work() int {\n\t%s\n\treturn 1\n}\n",
        "a::TestWorks",
        {"z/z_test.go": GO % ("z", "Wrong", 2)},
    ),
    "cargo": Runner(
        {
            "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
            "tests/a.rs": RUST % ("works", 1),
        },
        "src/lib.rs",
        "pub fn work() -> u8 {\n    %s;\n    1\n}\n",
        "tests/a.rs::works",
        {"tests/z.rs": RUST % ("wrong", 2)},
    ),
    "ctest": Runner(
        {"CMakeLists.txt": CMAKE},
        "shop.sh",
        "%s\n",
        "works",
        {"more.cmake": "add_test(wrong false)"},
    ),
    "rspec": Runner(
        {"spec/a_spec.rb": shops.RSPEC % ("works", 1)},
        "lib/shop.rb",
        shops.RUBY,
        "spec/a_spec.rb::shop > works",
        {"spec/z_spec.rb": shops.RSPEC % ("wrong", 2)},
    ),
    "minitest": Runner(
        {"Rakefile": shops.RAKEFILE, "test/a_test.rb": shops.MINITEST % ("A", "works", 1)},
        "lib/shop.rb",
        shops.RUBY,
        "test/a_test.rb::ATest#test_works",
        {"test/z_test.rb": shops.MINITEST % ("Z", "wrong", 2)},
    ),
    "phpunit": Runner(
        {
            "phpunit.xml": shops.PHPUNIT_XML,
            "tests/bootstrap.php": shops.PHP_BOOTSTRAP,
            "tests/ATest.php": shops.PHPUNIT % ("A", "Works", 1),
        },
        "src/Shop.php",
        shops.PHP,
        "ATest::testWorks",
        {"tests/zTest.php": shops.PHPUNIT % ("z", "Wrong", 2)},
    ),
    "bats": Runner(
        {"test/a.bats": shops.BATS % ("works", 1)},
        "shop.sh",
        shops.SHELL,
        "test/a.bats::works",
        {"test/z.bats": shops.BATS % ("wrong", 2)},
    ),
}


def java(build):
    files = {**build, "src/test/java/shop/ATest.java": shops.JUNIT % ("A", "works", 1)}
    failing = {"src/test/java/shop/ZTest.java": shops.JUNIT % ("Z", "wrong", 2)}
    return Runner(files, "src/main/java/shop/Shop.java", shops.JAVA, "shop.ATest#works", failing)


# Each run of these takes seconds, so the tests that go through every runner leave them out.
SLOW_RUNNERS = {
    "maven": java({"pom.xml": shops.pom()}),
    "gradle": java({"build.gradle": shops.GRADLE, "settings.gradle": "rootProject.name = 'shop'"}),
}
# Their own tests show the essentials, so those that go through every runner count them as slow.
SHOPS = ("rspec", "minitest", "phpunit", "bats", "ava", "meson")
FROM_NPM = ("jest", "vitest", "tape", "mocha", "ava")
PROGRAMS = {"go": ["go"], "cargo": ["cargo"], "ctest": ["cmake", "ctest", "make"], "node": ["node"]}
PROGRAMS.update(rspec=["rspec"], minitest=["rake"], phpunit=["phpunit"], bats=["bats"])
PROGRAMS.update(maven=["mvn"], gradle=["gradle"], meson=["meson", "ninja"])


def runner_of(name):
    return RUNNERS.get(name) or SLOW_RUNNERS[name]


def files_of(name, body=""):
    runner = runner_of(name)
    return {**runner.files, runner.source_path: runner.source % body}


def options_of(name):
    """For the gate, on a repository that has a link to the tests' own packages."""
    return ["--ro", NODE_MODULES] if name in FROM_NPM else []


def case(name, *values, label=None, slow=False):
    """A parameter that is skipped where the runner is missing."""
    marks = [needs("node"), needs_module(name)] if name in FROM_NPM else []
    marks.append(needs(*PROGRAMS.get(name, [])))
    if name in SLOW_RUNNERS:
        reason = "needs Debian's libsurefire-java and Maven's plugins"
        marks += [
            pytest.mark.slow,
            pytest.mark.skipif(not shops.has_java_libraries(), reason=reason),
        ]
    marks += [pytest.mark.slow] if slow else []
    return pytest.param(name, *values, marks=marks, id=label or name)
