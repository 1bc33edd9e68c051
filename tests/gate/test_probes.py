"""Probe runs, under plain commands, where no coverage tool helps."""

import re

import pytest
from support import NODE_MODULES, needs

# For each language: a command, the file to change, its text, and the other files. The patch turns
# every 100 into 101, which changes each statement that has one. Only `unused` is never called.
PYTHON = '''
    """A docstring."""
    from __future__ import annotations
    import contextlib
    LIMIT = 100
    TABLE = {"a": lambda: 100}
    class Box:
        size = 100
        def one_line(self): return 100
    def chain(n):
        if n == 1:
            return 0
        elif n < 100:
            return 1
    def loop():
        for n in 100, 2:
            pass
    def managed():
        with contextlib.nullcontext(100):
            pass
    def handler():
        try:
            raise KeyError
        except (KeyError, OSError)[:100]:
            pass
    def signature(n=100):
        """Documented."""
        return n
    def unused():
        return 100
'''
SCRIPT = """
    'use strict'
    const limit = 100
    const table = [() => 100, function () { return 100 }]
    const arrow = () => ({ a: 100 })
    class Box extends Object {
      size = 100
      constructor() { super(100) }
    }
    function chain(n) {
      if (n === 1) return 0
      else if (n < 100) return 1
    }
    function bare(n) {
      if (n) return 100
    }
    function choice(n) {
      switch (n) {
        case 100:
        default: return 1
      }
    }
    function unused() { return 100 }
    table.forEach((call) => call()); arrow(); new Box(); chain(2); bare(1); choice(2)
"""
TYPESCRIPT = """
    export const arrow = (n: number): number => n + 100
    export function chain(n: number | string) {
      if (typeof n === 'string') return 0
      else if (n < 100) return 1
      return 2
    }
    export function unused(): number { return 100 }
    arrow(1); chain(2)
"""
GO = """
    package lib

    const Limit = 100

    var Table = []func() int{func() int { return 100 }}

    func Chain(n int) int {
        if n == 1 {
            return 0
        } else if n < 100 {
            return 1
        } else {
            return 2
        }
    }

    func Choice(n int) int {
        switch n {
        case 2, 100:
            return 1
        }
        return 0
    }

    func Empty(n int) {
        switch n {
        case 2, 100:
        }
    }

    func unused(n int) {
        switch n {
        case 100:
        default:
            n++
        }
    }

    func init() { Empty(2); unused(2) }
"""
RUST = """
    #![deny(warnings)]
    #![allow(dead_code)]
    const LIMIT: u32 = 100;
    fn tail() -> u32 { 100 }
    const fn constant(n: u32) -> u32 { n + 100 }
    fn chain(n: u32) -> u32 {
        if n == 1 { 0 } else if n < 100 { 1 } else { 2 }
    }
    fn choice(n: u32) -> u32 {
        match n {
            1 => 0,
            _ => 100,
        }
    }
    fn conditional(n: u32) -> u32 {
        #[cfg(unix)]
        let n = n + 100;
        n
    }
    fn unused(n: u32) -> u32 {
        #[cfg(windows)]
        let n = n + 100;
        n
    }
    fn main() { tail(); constant(1); chain(2); choice(2); conditional(1); unused(1); }
"""
C = """
    #define _GNU_SOURCE
    #include <errno.h>
    #define LIMIT 100
    int table[] = {100};
    static int chain(int n) {
        if (n == 1) return 0;
        else if (n < 100) return 1;
        return 2;
    }
    static int declares(void) {
        int a = 100;
        int b = 2;
        return a + b + errno;
    }
    static int choice(int n) {
        switch (n) {
        case 100:
        default: return 1;
        }
    }
    int unused(int n) {
    #ifdef NEVER
        n += 100;
    #endif
        return n;
    }
    int main(void) { return !(chain(2) && declares() && choice(2) && unused(1)); }
"""
CPP = """
    namespace shop {
    struct Box {
        int size = 100;
        int get() const { return size + 100; }
    };
    template <class T> T twice(T n) { return n * 100; }
    constexpr int constant(int n) { return n + 100; }
    struct unused { int size; unused() : size(100) {} };
    }
    int main(int count, char **) {
        return !(shop::Box().get() && shop::twice(1) && shop::constant(count));
    }
"""
JAVA = """
    public class Lib {
        static int limit = 100;
        static java.util.function.IntSupplier table = () -> 100;
        static final String TEXT = String.valueOf(100);
        static Runnable effect = () -> System.out.print(100);
        Lib(int n) { }
        Lib() { this(100); }
        static int chain(int n) {
            if (n == 1) return 0;
            else if (n < 100) return 1;
            return 2;
        }
        static int choice(int n) {
            return switch (n) {
                case 1 -> 0;
                default -> 100;
            };
        }
        static int unused() { return 100; }
        public static void main(String[] all) {
            new Lib(); table.getAsInt(); effect.run(); chain(2); choice(2);
        }
    }
"""
CSHARP = """
    class Lib {
        static int limit = 100;
        static int Size => 100;
        static int Arrow() => 100;
        static void Nothing() => Chain(100);
        static int Chain(int n) {
            if (n == 1) return 0;
            else if (n < 100) return 1;
            return 2;
        }
        static int unused() { return 100; }
        static void Main() { Nothing(); Chain(Arrow() + Size + limit); }
    }
"""
RUBY = """
    # frozen_string_literal: true
    LIMIT = 100
    TABLE = { a: -> { 100 }, b: proc do 100 end }
    def endless = 100
    def chain(n)
      if n == 1 then 0
      elsif n < 100 then 1
      end
    end
    def choice(n)
      case n
      when 2, 100 then 1
      end
    end
    def text
      <<~TEXT
        100
      TEXT
    end
    def handler
      raise 'x'
    rescue StandardError
      100
    end
    def unused
      100
    end
    TABLE.each_value(&:call); endless; chain(2); choice(2); text; handler
"""
PHP = """
    <?php
    declare(strict_types=1);
    namespace Shop;
    class Box { const SIZE = 100; function get() { return 100; } }
    $table = [fn() => 100];
    function chain($n) {
        if ($n === 1) return 0;
        elseif ($n < 100) return 1;
    }
    function unused() { return 100; }
    (new Box)->get(); $table[0](); chain(2);
"""
SHELL = """
    set -e
    limit=100
    status() {
        false || [ $? -lt 100 ]
        ! true
        [ $? = 1 ] || exit 100
    }
    choice() {
        case $1 in
        2 | 100) : ;;
        esac
    }
    chain() {
        if [ "$1" = 1 ]; then :; elif [ "$1" -lt 100 ]; then :; fi
    }
    unused() { echo 100; }
    status; choice 2; chain 2
"""
CALLS = """
    import lib
    lib.TABLE["a"](), lib.Box().one_line(), lib.chain(2), lib.loop(), lib.managed()
    lib.handler(), lib.signature()
"""
GO_FILES = {
    "go.mod": "module example.invalid/lib\n\ngo 1.19\n",
    "cmd/main.go": 'package main\n\nimport "example.invalid/lib"\n\n'
    "func main() { lib.Table[0](); lib.Chain(2); lib.Choice(2) }\n",
}
STRICT_C = "-Wall -Wextra -Werror -o /tmp/lib"
TSC = f"node {NODE_MODULES}/typescript/bin/tsc --strict --noUnusedLocals --lib es5 --outDir /tmp"
LANGUAGES = [
    ("python3", "python3 calls.py", "lib.py", PYTHON, {"calls.py": CALLS}),
    ("node", "sh tests/run.sh", "lib.js", SCRIPT, {"tests/run.sh": "node lib.js"}),
    ("node", f"{TSC} lib.ts && node /tmp/lib.js", "lib.ts", TYPESCRIPT, {}),
    ("go", "go run ./cmd", "lib.go", GO, GO_FILES),
    ("rustc", "rustc -o /tmp/lib lib.rs && /tmp/lib", "lib.rs", RUST, {}),
    ("cc", f"cc -std=c89 -pedantic {STRICT_C} lib.c && /tmp/lib", "lib.c", C, {}),
    ("c++", f"c++ {STRICT_C} lib.cpp && /tmp/lib", "lib.cpp", CPP, {}),
    ("java", "java Lib.java", "Lib.java", JAVA, {}),
    ("mcs", "mcs -out:/tmp/lib.exe Lib.cs && mono /tmp/lib.exe", "Lib.cs", CSHARP, {}),
    ("ruby", "sh tests/run.sh", "lib.rb", RUBY, {"tests/run.sh": "ruby -w lib.rb"}),
    ("php", "sh tests/run.sh", "lib.php", PHP, {"tests/run.sh": "php -n lib.php"}),
    ("sh", "sh tests/run.sh", "lib.sh", SHELL, {"tests/run.sh": "sh lib.sh"}),
]


def complaints(record):
    """Each finding that counts, with the functions that it names."""
    return [
        (finding["code"], re.sub(r".* change to (\w+\.)?(.*) in .*", r"\2", finding["message"]))
        for finding in record["findings"]
        if finding["severity"] != "note"
    ]


@pytest.mark.parametrize(
    ("command", "path", "text", "others"),
    [pytest.param(*row, marks=needs(tool), id=row[1]) for tool, *row in LANGUAGES],
)
def test_only_the_function_that_nothing_calls_is_untested(make_repo, command, path, text, others):
    repo = make_repo({path: text, **others})
    change = {path: repo.read(path).replace("100", "101").encode()}
    record = repo.gate(change, "--test", command, "--ro", NODE_MODULES)
    assert complaints(record) == [("untested", "unused")], str(record)


def pytest_project(make_repo, source, test, **more):
    return make_repo({"lib.py": source, "tests/test_lib.py": test, **more})


CALLS_USED = "import lib\n\ndef test_used():\n    assert lib.used()\n"
USED = "def used():\n    return 1\n"


def test_a_lambda_in_a_table_has_to_be_called(make_repo):
    table = 'OPS = {\n    "add": lambda a: a + 1,\n    "div": lambda a: a / 1,\n}\n'
    test = 'import lib\n\ndef test_add():\n    assert lib.OPS["add"](1) == 2\n'
    repo = pytest_project(make_repo, table, test)
    assert repo.gate(repo.edit("lib.py", "a + 1", "1 + a")).verdict == "MERGE"
    record = repo.gate(repo.edit("lib.py", "a / 1", "a / 0"))
    assert complaints(record) == [("untested", "the function at 3:12")]


def test_an_import_for_the_type_checker_does_not_serve_at_run_time(make_repo):
    source = (
        "from decimal import Decimal\n\ndef parse(text) -> 'Decimal':\n    return Decimal(text)\n"
    )
    repo = pytest_project(make_repo, source + USED, CALLS_USED)
    guarded = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from decimal"
    [finding] = repo.scan(repo.edit("lib.py", "from decimal", guarded))["findings"]
    assert (finding["code"], finding["line"]) == ("unresolved-name", 6)


def test_an_annotation_that_acts_needs_its_module_loaded(make_repo):
    model = "import dataclasses\n\n@dataclasses.dataclass\nclass Item:\n    size: int\n"
    repo = make_repo({"lib.py": model + USED, "other.py": model, "tests/test_lib.py": CALLS_USED})
    assert repo.gate(repo.edit("lib.py", "size: int", "size: float")).verdict == "MERGE"
    record = repo.gate(repo.edit("other.py", "size: int", "size: float"))
    assert complaints(record) == [("untested", "the top level")]


def test_deleting_a_modules_getattr_needs_a_test_that_reached_it(make_repo):
    fallback = "def __getattr__(name):\n    raise AttributeError(name)\n"
    repo = make_repo({"lib.py": USED, "old.py": fallback + USED, "tests/test_lib.py": CALLS_USED})
    [finding] = repo.gate({"old.py": USED}).findings("untested")
    assert "deletes __getattr__" in finding["message"]


def test_a_child_that_the_test_kills_has_left_its_mark(make_repo):
    source = "import time\n\ndef serve():\n    print(1, flush=True)\n    time.sleep(60)\n"
    test = """
        import subprocess, sys

        def test_serves():
            code = "import sys; sys.path.append('.'); import lib; lib.serve()"
            child = subprocess.Popen([sys.executable, "-Ic", code], stdout=subprocess.PIPE, env={})
            assert child.stdout.readline()
            child.kill()
    """
    repo = pytest_project(make_repo, source, test)
    assert repo.gate(repo.edit("lib.py", "print(1", "print(2")).verdict == "MERGE"


TAP = """
    echo 1..3
    if sh -c '. ./lib.sh; used'; then echo "ok 1 - used"; else echo "not ok 1 - used"; fi
    sh -c '. ./lib.sh; doomed'; echo "not ok 2 - doomed"
    echo "ok 3 - other"
"""


def test_a_trap_tells_a_passing_test_from_a_failing_one(make_repo):
    source = "used() { : 1; }\ndoomed() { : 2; }\n"
    repo = make_repo({"lib.sh": source, "tests/run.sh": TAP})
    change = {"lib.sh": source.replace(": ", ": 0")}
    record = repo.gate(change, "--test", "sh tests/run.sh")
    assert complaints(record) == [("untested", "doomed")]


def test_a_probe_that_the_tests_refuse_is_unchecked_and_is_never_applied(make_repo):
    check = 'test "$(wc -c <lib.sh)" -lt 40 && . ./lib.sh && used\n'
    repo = make_repo({"lib.sh": "used() { : 1; }\n", "tests/run.sh": check})
    change = {"lib.sh": "used() { : 2; }\n"}
    [finding] = repo.gate(change, "--test", "sh tests/run.sh").findings("unchecked")
    assert "with a probe in place" in finding["detail"]
    repo.gate(change, "--test", "sh tests/run.sh", "--accept", "unchecked", "--apply")
    assert repo.read("lib.sh") == change["lib.sh"]


@pytest.mark.parametrize(
    ("path", "text", "why"),
    [("lib.pl", b"print 1;\n", "no parser"), ("lib.sh", b"# caf\xe9\n: 1\n", "not in UTF-8")],
)
def test_a_file_that_cannot_be_probed_is_unchecked(make_repo, path, text, why):
    repo = make_repo({path: text, "tests/run.sh": "true\n"})
    record = repo.gate(
        {path: text.replace(b"1", b"2")}, "--test", "sh tests/run.sh", "--accept", "no-coverage"
    )
    [finding] = record.findings("unchecked")
    assert why in finding["detail"]


@needs("go")
def test_go_declarations_and_code_that_only_a_second_process_runs(make_repo):
    test = """
        package lib

        import ("os"; "os/exec"; "testing")

        func TestQuit(t *testing.T) {
            if os.Getenv("INNER") != "" { Quit(3) }
            child := exec.Command(os.Args[0])
            child.Env = []string{"INNER=yes"}
            if child.Run() == nil { t.Fatal("it did not quit") }
        }
    """
    files = {
        "lib.go": 'package lib\n\nimport "os"\n\nfunc Quit(n int) { os.Exit(n + 100) }\n',
        "built.go": "package lib\n\ntype Built [100]int\n",
        "left_windows.go": "package lib\n\ntype Left [100]int\n",
    }
    repo = make_repo({"go.mod": GO_FILES["go.mod"], "lib_test.go": test, **files})
    record = repo.gate({path: text.replace("100", "101") for path, text in files.items()})
    assert record.codes == {"untested"}
    assert [finding["path"] for finding in record.findings("untested")] == ["left_windows.go"]


@needs("cargo")
def test_a_rust_declaration_has_to_be_in_the_build(make_repo):
    files = {
        "src/built.rs": "pub struct Built(pub [u8; 100]);\n",
        "src/left.rs": "pub struct Left(pub [u8; 100]);\n",
    }
    root = "pub mod built;\n#[cfg(windows)]\npub mod left;\n#[test]\nfn passes() {}\n"
    manifest = '[package]\nname = "lib"\nversion = "0.1.0"\n[lib]\ndoctest = false\n'
    repo = make_repo({"Cargo.toml": manifest, "src/lib.rs": root, **files})
    record = repo.gate({path: text.replace("100", "101") for path, text in files.items()})
    assert record.codes == {"untested"}
    assert [finding["path"] for finding in record.findings("untested")] == ["src/left.rs"]


@needs("cc")
def test_no_probe_goes_into_a_statement_that_a_conditional_splits(make_repo):
    source = """
        int main(void) {
            const char *kind =
        #ifdef DEBUG
                "debug";
        #else
                "release 100";
        #endif
            kind++;
            return !*kind * 100;
        }
    """
    repo = make_repo({"lib.c": source})
    change = {"lib.c": repo.read("lib.c").replace("100", "101")}
    assert repo.gate(change, "--test", "cc -o /tmp/lib lib.c && /tmp/lib").verdict == "MERGE"
