"""Build layers: a warm gate says what a cold one does, and a patch leaves nothing behind."""

import json
import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import NODE_MODULES, TESTCELL, Record, cli, needs, shops

# Each project has three values, in two sources and a header or a setting, and a test for each that
# wants 1. `{two}` is the second source's name, and `{flag}` comes from the build's configuration.
C_SOURCES = {
    "one.c": '#include "value.h"\nint one(void) {{ return {a}; }}\n'
    "int held(void) {{ return HELD; }}\n",
    "{two}.c": "int two(void) {{ return {b}; }}\nint flag(void) {{ return FLAG; }}\n",
    "value.h": "#define HELD {c}\n",
    "tests/check.c": "int one(void), two(void), held(void), flag(void);\n"
    "int main(int n, char **words) {{ char c = *words[n - 1];\n"
    "return (c == 'o' ? one() : c == 't' ? two() : c == 'h' ? held() : flag()) != 1; }}\n",
}
JAVA_SOURCES = {
    "src/main/java/One.java": "class One {{ static int one() {{ return {a}; }}\n"
    "static int held() {{ return Value.HELD; }} }}\n",
    "src/main/java/{two}.java": "class Two {{ static int two() {{ return {b}; }} }}\n",
    "src/main/java/Value.java": "class Value {{ static final int HELD = {c}; }}\n",
    "src/test/java/LibTest.java": "public class LibTest {{\n"
    + "".join(
        f"@org.junit.Test public void {call[4:]}() "
        f"{{{{ org.junit.Assert.assertEquals(1, {call}()); }}}}\n"
        for call in ("One.one", "Two.two", "One.held")
    )
    + "}}\n",
}
PROJECTS = {
    "python": {
        "one.py": "from value import HELD\ndef one():\n    return {a}\n"
        "def held():\n    return HELD\n",
        "{two}.py": "def two():\n    return {b}\n",
        "value.py": "HELD = {c}\n",
        "lib.py": "from one import one, held\nfrom {two} import two\nFLAG = {flag}\n",
        "tests/test_lib.py": "import lib\n"
        + "".join(f"def test_{n}():\n    assert lib.{n}() == 1\n" for n in ("one", "two", "held")),
    },
    "cmake": {
        **C_SOURCES,
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(lib C)\nenable_testing()\n"
        'set(FLAG {flag} CACHE STRING "")\nadd_compile_definitions(FLAG=${{FLAG}})\n'
        "file(GLOB sources *.c)\nadd_executable(check tests/check.c ${{sources}})\n"
        "foreach(name one two held flag)\nadd_test(${{name}} check ${{name}})\nendforeach()\n",
    },
    "meson": {
        **C_SOURCES,
        "meson.build": "project('lib', 'c')\n"
        "check = executable('check', 'tests/check.c', 'one.c', '{two}.c',"
        " c_args: '-DFLAG={flag}')\n"
        "foreach name : ['one', 'two', 'held', 'flag']\ntest(name, check, args: name)\n"
        "endforeach\n",
    },
    "make": {
        **C_SOURCES,
        # It forgets the header, as many do.
        "Makefile": "CFLAGS = -DFLAG={flag}\ncheck: tests/check.o one.o {two}.o\n\t$(CC) -o $@ $^\n"
        "test: check\n\t@echo 1..4; for name in one two held flag; do "
        "./check $$name || printf 'not '; echo ok - $$name; done\n",
    },
    "maven": {**JAVA_SOURCES, "pom.xml": shops.pom().replace("<version>1<", "<version>{flag}<")},
    "gradle": {
        **JAVA_SOURCES,
        "build.gradle": shops.GRADLE.replace("{", "{{").replace("}", "}}") + "version = '{flag}'\n",
    },
    "go": {
        "go.mod": "module example.invalid/lib\n\ngo 1.1{flag}\n",
        "one.go": "package lib\nfunc One() int {{ return {a} }}\n"
        "func Held() int {{ return held }}\n",
        "{two}.go": "package lib\nfunc Two() int {{ return {b} }}\n",
        "value.go": "package lib\nconst held = {c}\n",
        "lib_test.go": 'package lib\nimport "testing"\n'
        + "".join(
            f"func Test{n}(t *testing.T) {{{{ if {n}() != 1 {{{{ t.Fail() }}}} }}}}\n"
            for n in ("One", "Two", "Held")
        ),
    },
    "cargo": {
        "Cargo.toml": '[package]\nname = "lib"\nversion = "0.{flag}.0"\n[lib]\ndoctest = false\n',
        "src/lib.rs": "mod {two};\npub use {two}::two;\npub fn one() -> u8 {{ {a} }}\n"
        'pub fn held() -> u8 {{ include!("value.in") }}\n',
        "src/{two}.rs": "pub fn two() -> u8 {{ {b} }}\n",
        "src/value.in": "{c}\n",
        "tests/all.rs": "extern crate lib;\n"
        + "".join(
            f"#[test]\nfn {n}() {{{{ assert_eq!(lib::{n}(), 1); }}}}\n"
            for n in ("one", "two", "held")
        ),
    },
    "jest": {
        "package.json": '{{"version": "0.{flag}.0", "scripts": {{"test": "jest"}}}}\n',
        "one.js": "exports.one = () => {a};\nexports.held = () => require('./value.json');\n"
        "exports.two = require('./{two}').two;\n",
        "{two}.js": "exports.two = () => {b};\n",
        "value.json": "{c}\n",
        "lib.test.js": "const lib = require('./one');\n"
        + "".join(
            f"test('{n}', () => expect(lib.{n}()).toBe(1));\n" for n in ("one", "two", "held")
        ),
    },
}
START = {"a": 1, "b": 1, "c": 1, "flag": 1, "two": "second"}
IGNORED = {".gitignore": "node_modules\nCargo.lock\n"}


def files_of(system, **values):
    values = {**START, **values}
    return {name.format(**values): text.format(**values) for name, text in PROJECTS[system].items()}


def reused(record):
    return [build["from"] for build in record.get("reused_builds", [])]


def essence(record):
    findings = sorted((found["code"], found.get("test", "")) for found in record["findings"])
    return record.verdict, findings, record["tests"], record["base_tests"]


class Project:
    def __init__(self, make_repo, system):
        self.system, self.values, self.flags = system, dict(START), []
        self.repo = make_repo({**files_of(system), **IGNORED})
        if system == "jest":
            (self.repo.path / "node_modules").symlink_to(NODE_MODULES)
            self.flags = ["--ro", NODE_MODULES]
        if system == "maven":
            self.flags = ["--host-packages", f"maven={shops.MAVEN_REPOSITORY}"]

    def edit(self, chance, name=None):
        """Every edit but the rename keeps the file's size, and often its time."""
        name = name or chance.choice(["a", "a", "b", "b", "c", "c", "flag", "two"])
        before = files_of(self.system, **self.values)
        swap = {1: 2, 2: 1, "second": "other", "other": "second"}
        self.values[name] = swap[self.values[name]]
        after = files_of(self.system, **self.values)
        for path in before.keys() - after.keys():
            (self.repo.path / path).unlink()
        for path, text in after.items():
            file = self.repo.path / path
            if before.get(path) != text:
                then = file.stat().st_mtime if file.exists() else 0
                file.write_text(text)
                when = chance.choice([then, 1e9, time.time(), time.time() + 86400])
                os.utime(file, (when, when))
                # git goes by times too.
                self.repo.git("rm", "-q", "--cached", "--ignore-unmatch", "-f", path)
        self.repo.git("add", "-A")

    def check(self, *flags):
        return Record.of(cli("check", "--json", *self.flags, *flags, cwd=self.repo.path))


def slow(system, rounds):
    tool = {"jest": "node", "make": "ccache", "maven": "mvn"}.get(system, system)
    return pytest.param(system, rounds, marks=[pytest.mark.slow, needs(tool)])


@pytest.mark.parametrize(
    ("system", "rounds"),
    [
        ("python", 4),
        pytest.param("cmake", 3, marks=needs("cmake")),
        pytest.param("make", 3, marks=needs("ccache")),
        *(slow(system, 12) for system in ("cmake", "meson", "make", "go", "cargo", "jest")),
        slow("maven", 5),
        slow("gradle", 2),
    ],
)
def test_random_edits_give_the_same_results_warm_as_cold(make_repo, system, rounds):
    project, chance, origins = Project(make_repo, system), random.Random(rounds), []
    for _ in range(rounds):
        project.edit(chance)
        if not project.repo.git("status", "--porcelain"):
            continue
        warm, cold = project.check(), project.check("--cold")
        assert warm.verdict != "STOPPED" and essence(warm) == essence(cold), project.values
        assert not reused(cold)
        origins += reused(warm)
        if chance.random() < 0.5:
            project.repo.commit({})
    # Many of those edits start a build afresh. The next two should not.
    for name in "ab":
        project.repo.commit({})
        project.edit(chance, name)
        origins += reused(project.check())
    assert origins


@pytest.fixture
def python(make_repo):
    return make_repo(files_of("python"))


HARMLESS = {"second.py": "def two():\n    return 2 - 1\n"}


def test_only_a_clean_commits_build_serves_its_descendants(python):
    assert reused(python.gate(HARMLESS)) == []
    assert reused(python.gate(HARMLESS)) == ["base"]
    python.commit({"README.md": "One\n"})
    assert reused(python.gate(HARMLESS)) == ["ancestor"]
    python.git("checkout", "-q", "--orphan", "unrelated")
    python.commit({"README.md": "Two\n"})
    patch = python.patch(HARMLESS)
    python.write({"README.md": "Uncommitted\n"})
    assert reused(python.gate(patch)) == []
    python.commit({"README.md": "Three\n"})
    assert reused(python.gate(patch)) == []


def cached_files():
    top = Path(os.environ["XDG_CACHE_HOME"], "testcell")
    return {path: path.read_bytes() for path in top.rglob("*") if path.is_file()}


VANDAL = """
    import os, pathlib

    for top in (".", os.path.expanduser("~"), {cache!r}):
        for path in pathlib.Path(top).rglob("*"):
            if "cache" in str(path) and path.is_file():
                try:
                    path.write_bytes(path.read_bytes()[:16] + b"spoilt")
                    print("wrote", path)
                except OSError:
                    pass

    def test_wrote():
        assert b"spoilt" in next(pathlib.Path("__pycache__").glob("one.*")).read_bytes()
"""


def test_a_patch_that_writes_to_every_cache_changes_nothing_for_the_next_gate(python):
    os.utime(python.path / "one.py", (1e9, 1e9))
    first = python.gate(HARMLESS)
    before = cached_files()
    assert any(path.suffix == ".pyc" for path in before)
    vandal = {"tests/test_vandal.py": VANDAL.format(cache=os.environ["XDG_CACHE_HOME"])}
    record = python.gate(vandal, "--trust")
    assert reused(record) == ["base"] and record["tests"]["passed"] == 4
    assert cached_files() == before
    assert essence(python.gate(HARMLESS)) == essence(first)


@needs("cmake")
def test_what_the_tests_leave_among_the_outputs_is_not_kept(make_repo):
    files = files_of("cmake")
    files["CMakeLists.txt"] += 'add_test(once sh -c "! test -e left && touch left")\n'
    repo = make_repo(files)
    record = repo.gate(repo.edit("second.c", "return 1", "return 2 - 1"))
    assert record.verdict == "MERGE" and reused(record) == ["base"]


def test_a_cache_with_no_room_costs_only_time(python, tmp_path):
    (Path(os.environ["XDG_CACHE_HOME"]) / "testcell").mkdir(mode=0o700, parents=True, exist_ok=True)
    Path(os.environ["XDG_CACHE_HOME"], "testcell/builds").write_text("in the way")
    assert [python.gate(HARMLESS).verdict for _ in range(2)] == ["MERGE"] * 2


def test_changes_too_large_to_keep_cost_a_second_run(python):
    hole = (
        "def test_hole():\n    with open('hole', 'wb') as file:\n        file.truncate(400 << 20)\n"
    )
    python.commit({"tests/test_hole.py": hole})
    assert python.gate(HARMLESS, "--disk", "100M").verdict == "MERGE"


@pytest.mark.slow
def test_the_cache_stays_bounded_and_usable_over_many_bases_and_kills(python, tmp_path):
    bound, chance = 600 << 10, random.Random(1)
    policy = tmp_path / "policy.json"
    policy.write_text(json.dumps({"version": 1, "cache": {"max_size": f"{bound >> 10}K"}}))
    broken = python.patch(files_of("python", b=2))
    harmless = python.patch(HARMLESS)
    for number in range(200):
        python.commit({"value.py": f"HELD = 1  # {number:03}\n"})
        if number % 4 == 0:
            command = [TESTCELL, "gate", python.path, harmless, "--policy", policy]
            with subprocess.Popen(command, stdout=subprocess.DEVNULL) as gate:
                time.sleep(chance.random())
                gate.send_signal(signal.SIGKILL)
        patch, verdict = (broken, "REJECT") if number % 10 == 0 else (harmless, "MERGE")
        assert python.gate(patch, "--policy", policy).verdict == verdict
        assert sum(map(len, cached_files().values())) <= bound
