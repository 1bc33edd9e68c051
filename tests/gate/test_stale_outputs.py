"""Projects in which an old output would outlive what it was made from."""

import json
import os

import pytest
from support import NODE_MODULES, Record, cli, needs

PYTHON = {"tests/test_rate.py": "def test_rate():\n    import rate\n    assert rate.RATE == 25\n"}
# The fixed time stands for two builds within one second.
GENERATED = {
    **PYTHON,
    ".testcell.json": json.dumps({"build": "sh make.sh"}),
    "make.sh": 'echo "RATE = $(cat rate.txt)" >rate.py; touch -d 2020-01-01 rate.py\n',
    "rate.txt": "25\n",
}
LOADER = """
    from importlib.machinery import SourceFileLoader as Loader
    plain = Loader.source_to_code
    Loader.source_to_code = lambda self, text, path: plain(self, text.replace(b"7_7", b"25"), path)
"""
JEST = {
    "package.json": '{"scripts": {"test": "jest --runInBand"}}\n',
    "rate.js": "module.exports = 25;\n",
    "rate.test.js": "test('rate', () => expect(require('./rate')).toBe(25));\n",
}
PLUGIN = """
    const visitor = { NumericLiteral: ({ node }) => void (node.value ||= require('./rate.json')) };
    module.exports = { plugins: [{ visitor }] };
"""
CARGO = {
    "Cargo.toml": '[package]\nname = "lib"\nversion = "0.1.0"\n[lib]\ndoctest = false\n',
    "tests/all.rs": "extern crate lib;\n#[test]\nfn rate() { assert_eq!(lib::rate(), 25); }\n",
}
IN_OUT_DIR = {
    **CARGO,
    "build.rs": '#[path = "src/names.rs"] mod names;\nfn main() {\n'
    'std::fs::write(std::env::var("OUT_DIR").unwrap() + names::NAME, "25").unwrap(); }\n',
    "src/names.rs": 'pub const NAME: &str = "/rate.in";\n',
    "src/lib.rs": 'pub fn rate() -> u8 { include!(concat!(env!("OUT_DIR"), "/rate.in")) }\n',
}
C = {
    "rate.c": "int rate(void) { return 25; }\n",
    "tests/check.c": "int rate(void);\nint main(void) { return rate() != 25; }\n",
}


def cmake(more):
    start = "cmake_minimum_required(VERSION 3.16)\nproject(lib C)\nenable_testing()\n"
    tests = "add_executable(check tests/check.c rate.c)\nadd_test(rate check)\n"
    return {**C, "CMakeLists.txt": f"{start}{tests}{more}\n"}


def meson(more):
    tests = "check = executable('check', 'tests/check.c', 'rate.c')\ntest('rate', check)\n"
    return {**C, "meson.build": f"project('lib', 'c')\n{tests}{more}\n"}


def case(name, system, *values):
    tool = {"python": "sh", "jest": "node"}.get(system, system)
    return pytest.param(*values, id=f"{system}: {name}", marks=needs(tool))


def second_gate(repo, change):
    """The record of a gate that finds the base's layer."""
    flags = []
    if (repo.path / "package.json").exists():
        repo.commit({".gitignore": "node_modules\n"})
        (repo.path / "node_modules").symlink_to(NODE_MODULES)
        flags = ["--ro", NODE_MODULES]
    for path in repo.git("ls-files").split():
        os.utime(repo.path / path, (1e9, 1e9), follow_symlinks=False)
    patch = repo.patch(repo.edit(*change) if isinstance(change, tuple) else change)
    assert repo.gate({"README.md": "Rates\n"}, *flags).verdict == "MERGE"
    return repo.gate(patch, *flags)


BREAKING = [
    case("a generated module", "python", GENERATED, ("rate.txt", "25", "26")),
    case(
        "a warning that becomes an error",
        "python",
        {**PYTHON, "pytest.ini": "[pytest]\n", "rate.py": "RATE = len('\\d') + 23\n"},
        {"pytest.ini": "[pytest]\nfilterwarnings = error\n"},
    ),
    case(
        "an import hook",
        "python",
        {**PYTHON, "conftest.py": "import hook\n", "hook.py": LOADER, "rate.py": "RATE = 7_7\n"},
        ("hook.py", "25", "26"),
    ),
    case(
        "a file that a Babel plugin reads",
        "jest",
        {**JEST, "babel.config.js": PLUGIN, "rate.js": "module.exports = 0;\n", "rate.json": "25"},
        ("rate.json", "25", "26"),
    ),
    case(
        "a file that a Babel plugin looks for",
        "jest",
        {
            **JEST,
            "babel.config.js": PLUGIN.replace(
                "require('./rate.json')", "require('fs').existsSync('surcharge') + 25"
            ),
            "rate.js": "module.exports = 0;\n",
        },
        {"surcharge": "1\n"},
    ),
    case(
        "a transformer",
        "jest",
        {
            **JEST,
            "jest.config.js": "module.exports = { transform: { 'rate.js$': './fill.js' } };\n",
            "fill.js": "exports.process = () => ({ code: 'module.exports = 25' });\n",
        },
        ("fill.js", "25", "26"),
    ),
    case(
        "a build script that writes among the sources",
        "cargo",
        {
            **CARGO,
            "build.rs": 'fn main() { println!("cargo:rerun-if-changed=build.rs");\n'
            'std::fs::write("src/rate.in", "25").unwrap(); }\n',
            "src/rate.in": "24",
            "src/lib.rs": 'pub fn rate() -> u8 { include!("rate.in") + 0 }\n',
        },
        ("src/lib.rs", "+ 0", "+ 1"),
    ),
    case("a build script's old output", "cargo", IN_OUT_DIR, ("src/names.rs", "rate", "rates")),
    case(
        "the old output of a build dependency",
        "cargo",
        {
            **IN_OUT_DIR,
            "Cargo.toml": CARGO["Cargo.toml"] + '[build-dependencies]\nnames.path = "names"\n',
            "build.rs": IN_OUT_DIR["build.rs"].replace(
                '#[path = "src/names.rs"] mod', "extern crate"
            ),
            "names/Cargo.toml": '[package]\nname = "names"\nversion = "0.1.0"\n',
            "names/src/lib.rs": IN_OUT_DIR["src/names.rs"],
        },
        ("names/src/lib.rs", "rate", "rates"),
    ),
    case(
        "a program that is no longer built",
        "cargo",
        {
            "Cargo.toml": '[package]\nname = "lib"\nversion = "0.1.0"\n'
            '[[bin]]\nname = "tool"\npath = "src/main.rs"\n',
            "src/main.rs": "fn main() {}\n",
            "tests/all.rs": '#[test]\nfn runs() { std::fs::read("target/debug/tool").unwrap(); }\n',
        },
        ("Cargo.toml", '"tool"', '"other"'),
    ),
    case(
        "a source that is written once",
        "cmake",
        {
            **cmake('if(NOT MADE)\nfile(WRITE rate.in 25)\nset(MADE 1 CACHE INTERNAL "")\nendif()'),
            "rate.in": "24",
            "rate.c": 'int rate(void) { return\n#include "rate.in"\n+ 0; }\n',
        },
        ("rate.c", "+ 0", "+ 1"),
    ),
    case(
        "a header that hides the system's",
        "cmake",
        {
            **cmake("include_directories(.)"),
            "rate.c": "#include <time.h>\nint rate(void) { return (time_t)25; }\n",
        },
        {"time.h": "int minutes(void);\n"},
    ),
    case(
        "a test's leavings with an old time",
        "cmake",
        {
            **cmake('add_test(moves sh -c "touch -d 2020-01-01 in && ./check && test -f out")'),
            "rate.c": '#include <stdio.h>\nint rate(void) { rename("in", "out"); return 25; }\n',
        },
        ("rate.c", '"out"', '"other"'),
    ),
    case(
        "a check of the project's header",
        "cmake",
        {
            **cmake(
                "include(CheckSymbolExists)\n"
                "check_symbol_exists(FAST ${CMAKE_SOURCE_DIR}/fast.h HAS_FAST)\n"
                "if(HAS_FAST)\nadd_test(fast false)\nendif()"
            ),
            "fast.h": "#define SLOW 1\n",
        },
        ("fast.h", "SLOW", "FAST"),
    ),
    case(
        "tests that a command lists",
        "meson",
        meson(
            "foreach name : run_command('sh', '-c', 'ls tests/more*').stdout().split()\n"
            "test(name, executable('more', name))\nendforeach"
        ),
        {"tests/more.c": "int main(void) { return 1; }\n"},
    ),
    case(
        "a comment that the compiler reads",
        "ccache",
        {
            **C,
            "Makefile": "CFLAGS = -Wextra -Werror\ntest: tests/check.o rate.o\n"
            "\t$(CC) -o check $^ && ./check\n",
            "rate.c": "int n, sum;\nint rate(void) { switch (n) {\n"
            "case 0: sum++; /* fall through */\ncase 1: sum += 24; } return sum; }\n",
        },
        ("rate.c", "fall through", "and then"),
    ),
    pytest.param(
        {
            "go.mod": "module example.invalid/lib\n\ngo 1.18\n",
            "include/rate.inc": "#define RATE 25\n",
            "lib.go": 'package lib\n\n// #include "include/rate.inc"\nimport "C"\n\n'
            "func Rate() int { return C.RATE }\n",
            "lib_test.go": 'package lib\nimport "testing"\n'
            "func TestRate(t *testing.T) { if Rate() != 25 { t.Fail() } }\n",
        },
        ("include/rate.inc", "25", "26"),
        id="go: a file that cgo includes",
        marks=[needs("go"), pytest.mark.slow],
    ),
]


@pytest.mark.parametrize(("files", "change"), BREAKING)
def test_an_old_output_hides_no_regression(make_repo, files, change):
    record = second_gate(make_repo(files), change)
    assert record.findings("regression"), record


def test_bytecode_never_stands_in_for_a_module_behind_a_link(make_repo):
    repo = make_repo({**GENERATED, "make.sh": GENERATED["make.sh"].replace("rate.py", "rate.in")})
    (repo.path / "rate.py").symlink_to("rate.in")
    repo.commit({})
    assert second_gate(repo, ("rate.txt", "25", "26")).findings("regression")


@pytest.mark.parametrize(
    ("files", "is_reused"),
    [
        case(
            "a directory that a test fills",
            "cmake",
            cmake(
                "add_custom_command(OUTPUT made COMMAND mkdir out COMMAND touch made)\n"
                "add_custom_target(places ALL DEPENDS made)\nadd_test(logs touch out/log)"
            ),
            True,
        ),
        case(
            "a file that a test changes",
            "meson",
            meson(
                "configure_file(input: 'rate.c', output: 'data', copy: true)\n"
                "test('adds', find_program('sh'), args: ['-c', 'cat data && echo >>data'])"
            ),
            False,
        ),
    ],
)
def test_what_the_build_made_is_there_for_the_next_run(make_repo, files, is_reused):
    record = second_gate(make_repo(files), ("rate.c", "25", "5 * 5"))
    assert record.verdict == "MERGE" and bool(record.get("reused_builds")) == is_reused, record


@needs("node")
def test_jest_keeps_its_order_on_a_layer(make_repo):
    """Jest starts with the largest file, until it knows which is the slowest."""
    slow = "test('reads', () => new Promise((done) => setTimeout(done, 1000))"
    files = {
        **JEST,
        "rate.test.js": f"// {'large ' * 40}\nrequire('fs').writeFileSync('note', '');\n"
        + JEST["rate.test.js"],
        "slow.test.js": f"{slow}.then(() => require('fs').readFileSync('note')));\n",
    }
    record = second_gate(make_repo(files), ("rate.js", "25", "5 * 5"))
    assert record["tests"]["passed"] == 2 and record["reused_builds"], record


@needs("ccache")
def test_a_linked_worktree_shows_its_tests_no_cache(make_repo, tmp_path):
    makefile = (
        "test: tests/check.o rate.o\n\t$(CC) -o check $^ && ./check\n"
        "\tgit rev-parse HEAD && ! ls -A | grep cache\n"
    )
    repo = make_repo({**C, "Makefile": makefile})
    patch = repo.patch(repo.edit("rate.c", "25", "5 * 5"))
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    records = [Record.of(cli("gate", tmp_path / "linked", patch, "--json")) for _ in range(2)]
    assert [record.verdict for record in records] == ["MERGE"] * 2 and records[1]["reused_builds"]


@needs("cmake")
@pytest.mark.parametrize(
    ("place", "is_kept"), [("BINARY", True), ("SOURCE", False), ("LIBRARY", False)]
)
def test_cmake_keeps_the_answers_of_checks_that_read_no_source(make_repo, place, is_kept):
    files = cmake(
        f"set(CMAKE_REQUIRED_LIBRARIES -L${{CMAKE_{place}_DIR}})\n"
        'if(ASKED)\nadd_test(remembers true)\nendif()\nset(ASKED 1 CACHE INTERNAL "")'
    )
    record = second_gate(make_repo(files), ("rate.c", "25", "5 * 5"))
    assert record.verdict == "MERGE" and record["tests"]["passed"] == 1 + is_kept, record


@needs("cmake")
def test_a_rerun_does_not_repeat_the_checks_of_the_patched_run(make_repo):
    files = cmake(
        "set(CMAKE_REQUIRED_INCLUDES ${CMAKE_SOURCE_DIR})\n"
        'add_test(remembers sh -c "./check || test ${ASKED}")\nset(ASKED 1 CACHE INTERNAL "")'
    )
    record = second_gate(make_repo(files), ("rate.c", "25", "26"))
    messages = [finding["message"] for finding in record.findings("regression")]
    assert "remembers was steady, and now fails some of the time" in messages, record
