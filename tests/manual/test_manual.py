"""The manual pages, held against --help."""

import re

import pytest
from support import ROOT, RUNNER, TESTCELL, cli, needs, run


def options_in_help(*argv):
    return set(re.findall(r"^  --([a-z-]+)", run([*argv, "--help"]).stdout, re.MULTILINE))


def options_in_page(text):
    items = "\n".join(re.findall(r"^\.It Fl .*", text, re.MULTILINE))
    return set(re.findall(r"Fl -([a-z-]+)", items)) - {"help", "version"}


def page(name):
    return (ROOT / "man" / name).read_text()


def commands():
    return re.findall(r"^  ([a-z-]+) ", cli("--help").stdout, re.MULTILINE)


@needs("mandoc")
@pytest.mark.parametrize("path", sorted((ROOT / "man").iterdir()), ids=lambda path: path.name)
def test_lint(path):
    # Whether a page that is referred to is installed here is not the page's fault.
    complaints = run(["mandoc", "-Tlint", path]).stdout.splitlines()
    assert [line for line in complaints if not re.search("manual not found|mandoc.db", line)] == []


def test_every_command_is_described():
    described = re.findall(r"^\.It Cm ([a-z-]+)", page("testcell.1").split(".Sh OPTIONS")[0], re.M)
    assert "gate" in described
    assert sorted(described) == sorted(commands())


def test_the_options_of_testcell():
    offered = set().union(*(options_in_help(TESTCELL, name) for name in commands()))
    assert "apply" in offered
    assert options_in_page(page("testcell.1")) == offered


def test_the_options_of_the_runner():
    assert options_in_page(page("testcell-run.1")) == options_in_help(RUNNER) - {"help", "version"}


def test_every_variable_of_an_option_is_described():
    helps = "".join(cli(name, "--help").stdout for name in commands())
    variables = set(re.findall(r"\[([A-Z]+_[A-Z_]+)\]$", helps, re.MULTILINE))
    assert "TESTCELL_POLICY" in variables
    assert variables <= set(re.findall(r"Ev (\w+)", page("testcell.1")))


def test_both_programs_give_the_same_version():
    version = re.fullmatch(r"testcell (\d+\.\d+\.\d+)\n", cli("--version").stdout)[1]
    assert run([RUNNER, "--version"]).stdout == f"testcell-run {version}\n"
