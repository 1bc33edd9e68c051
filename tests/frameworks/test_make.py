import os

import pytest
from support import needs, run
from support.adapter import Project
from support.c_project import CHECK, SHOP, assert_three_verdicts

pytestmark = needs("make", "cc")

MAKEFILE = b"""all: check-shop
check-shop: shop.o tests/check.o
\t$(CC) -o $@ $^
.PHONY: test
test: check-shop
\t./check-shop 1 100
"""
BASIC = {"Makefile": MAKEFILE, "shop.c": SHOP, "tests/check.c": CHECK}
AUTOTOOLS = {
    "configure.ac": """
        AC_INIT([shop], [1])
        AM_INIT_AUTOMAKE([foreign])
        AC_CONFIG_FILES([Makefile more/Makefile])
        AC_OUTPUT
    """,
    "Makefile.am": "SUBDIRS = more\nTESTS = good.sh bad.sh\nLOG_COMPILER = sh\n",
    "more/Makefile.am": "TESTS = off.sh known.sh\nXFAIL_TESTS = known.sh\nLOG_COMPILER = sh\n",
    "good.sh": "true",
    "bad.sh": "echo 'PASS: inner'; echo why; false",
    "more/off.sh": "exit 77",
    "more/known.sh": "false",
}


@pytest.mark.parametrize(
    "files, commands",
    [
        (BASIC, ["make test"]),
        ({"GNUmakefile": b"\xef\xbb\xbfcheck lint:: a\r\n\ttrue\r\n"}, ["make check"]),
        ({"Makefile": "include a.mk\n", "a.mk": "tests: ; true\n"}, ["make tests"]),
        ({**BASIC, "Makefile": "all: a\ntest: ; ./a\n"}, ["make all && make test"]),
        ({"configure": "", "Makefile.in": "check: all\n"}, ["./configure && make && make check"]),
        ({"Makefile": ".PHONY: test\n# test:\ntest := 1\ncheck: A=1\nall:\n\ttest: a\n"}, []),
        ({"Makefile": MAKEFILE, "go.mod": "module a\n", "a_test.go": "package a\n"}, []),
    ],
)
def test_detection(tmp_path, files, commands):
    found = Project(tmp_path, files).commands()
    assert [command for framework, _, command in found if framework == "command"] == commands


def test_a_binding_does_not_hide_the_library(tmp_path):
    binding = {"go/go.mod": "module a\n", "go/a_test.go": "package a\n"}
    assert Project(tmp_path, {**BASIC, **binding}).found == [("go", "go"), ("command", ".")]


def test_gate(make_repo):
    _, bad = assert_three_verdicts(make_repo(BASIC))
    assert "got 101" in bad.findings("regression")[0]["detail"]


@pytest.mark.parametrize("options", [[], ["--test", "make && make test"]])
def test_the_users_objects_never_stand_in_for_the_patch(make_repo, options):
    """The Makefile knows of no header, and what was built is newer than any patch."""
    source = '#include "rate.h"\n' + SHOP.replace("quantity;", "quantity * RATE;")
    makefile = MAKEFILE + b"\ttest -f given.o -a -f tests/data/sample\n"
    files = {**BASIC, "Makefile": makefile, "shop.c": source, "rate.h": "#define RATE 1\n"}
    binaries = {"given.o": b"\x7fELF", "tests/data/sample": b"\x7fELF"}
    repo = make_repo({**files, **binaries, ".gitignore": "shop.o\ncheck.o\ncheck-shop\n"})
    assert run(["make"], cwd=repo.path).returncode == 0
    for name in ("shop.o", "tests/check.o", "check-shop"):
        os.utime(repo.path / name, (2**32, 2**32))
    assert repo.gate({"rate.h": "#define RATE 2\n"}, *options).verdict == "REJECT"
    assert (repo.path / "shop.o").exists()


@pytest.mark.slow
@needs("autoreconf", "automake")
def test_automake_gives_each_test(tmp_path):
    results = Project(tmp_path, AUTOTOOLS).run(env={"MAKEFLAGS": "-s"})
    assert results.statuses == {
        "off.sh": "skipped",
        "known.sh": "xfailed",
        "good.sh": "passed",
        "bad.sh": "failed",
    }
    assert results["finished"] and "why" in results.message("bad.sh")
