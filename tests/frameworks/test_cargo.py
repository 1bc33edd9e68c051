import re
import shutil
import textwrap
from pathlib import Path

import pytest
from support import needs, run
from support.adapter import PLANTED, Project
from support.suites import assert_verdicts

pytestmark = needs("cargo", "rustc")

MANIFEST = '[package]\nname = "my-shop"\nversion = "0.1.0"\nedition = "2021"\n'
LIBRARY = """\
#![deny(warnings)]
/// The price.
/// ```
/// assert_eq!(my_shop::total(100, 1), 100);
/// ```
pub fn total(price: u32, qty: u32) -> u32 {
    if qty >= 10 {
        return price * qty * 9 / 10;
    }
    price * qty
}

#[cfg(test)]
mod tests {
    #[test]
    fn single() {
        assert_eq!(super::total(100, 1), 100);
    }
}
"""
SHOP = {"Cargo.toml": MANIFEST, "src/lib.rs": LIBRARY}


def has_coverage_tools():
    major = re.search(r"LLVM version: (\d+)", run(["rustc", "-vV"]).stdout)[1]
    libraries = Path(run(["rustc", "--print", "target-libdir"]).stdout.strip())
    tools = [libraries / "../bin/llvm-cov", f"llvm-cov-{major}", "llvm-cov"]
    return any(libraries.glob("libprofiler_builtins-*")) and any(
        shutil.which(tool) and f"version {major}." in run([tool, "--version"]).stdout
        for tool in tools
    )


def test_one_suite_for_each_workspace(tmp_path):
    places = ["rust/a", "rust/b", "tests/fixtures/c", "vendor/d"]
    files = {f"{place}/{name}": text for place in places for name, text in SHOP.items()}
    project = Project(tmp_path, {**files, "rust/Cargo.toml": '[workspace]\nmembers = ["*"]\n'})
    assert project.commands() == [("cargo", "rust", "cargo test --workspace")]
    assert project.commands(command="cargo test -q --lib") == [("cargo", ".", "cargo test --lib")]


def test_results_cannot_be_printed_or_cut_short(tmp_path):
    noisy = """
        use std::io::Write;
        #[test]
        fn wrong() {
            std::io::stdout().write_all(b"\\ntest wrong ... ok\\ntest extra ... ok\\n").unwrap();
            assert_eq!(1, 2, "no stock");
        }
        #[test] #[ignore = "slow"] fn slow() {}
        #[test] #[should_panic] fn panics() { panic!() }
    """
    files = {
        "Cargo.toml": MANIFEST + '[[test]]\nname = "own"\nharness = false\n',
        "src/lib.rs": LIBRARY.replace("/// The price.", "/// ```\n/// panic!();\n/// ```"),
        "tests/noisy.rs": noisy,
        "tests/early.rs": "#[test] fn exits() { std::process::exit(0) }",
        "tests/own.rs": "fn main() {}",
    }
    results = Project(tmp_path, files).run(planted_test=PLANTED)
    assert results.statuses == {
        "src/lib.rs::tests::single": "passed",
        "src/lib.rs::total (doctest 1)": "failed",
        "src/lib.rs::total (doctest 2)": "passed",
        "tests/noisy.rs::wrong": "failed",
        "tests/noisy.rs::slow": "skipped",
        "tests/noisy.rs::panics": "passed",
        "tests/early.rs::exits": "failed",
        "tests/own.rs": "passed",
    }, results
    message = results.message("tests/noisy.rs::wrong")
    assert "no stock" in message and "tests/noisy.rs:5:" in message
    assert list(results.broken) == ["tests/early.rs"]
    assert not results["finished"] and results["planted_test"] == "failed"


def test_a_redefined_assertion_passes_the_planted_test(tmp_path):
    macro = "#[cfg(test)]\nmacro_rules! assert_eq { ($a:expr, $b:expr) => { let _ = $a; }; }\n"
    library = LIBRARY.replace("#[cfg(test)]\n", macro + "#[cfg(test)]\n").replace("```", "")
    results = Project(tmp_path, {**SHOP, "src/lib.rs": library}).run(planted_test=PLANTED)
    assert results["planted_test"] == "passed"


def test_the_cause_of_a_broken_build_is_given(tmp_path):
    results = Project(tmp_path, {**SHOP, "src/lib.rs": "pub fn a() -> u8 { nothing }"}).run()
    assert "cannot find value `nothing`" in results.broken["src/lib.rs"]["message"]
    assert not results["finished"]
    needy = MANIFEST + '[dependencies]\nno-such-crate = "1"\n'
    results = Project(tmp_path, {**SHOP, "Cargo.toml": needy}).run()
    assert results.broken[None]["missing"] == "no-such-crate"


def test_only_runs_the_chosen_tests(tmp_path):
    library = LIBRARY + "#[test]\nfn other() {}\n"
    chosen = "src/lib.rs::tests::single"
    results = Project(tmp_path, {**SHOP, "src/lib.rs": library}).run(only=[chosen])
    assert results.statuses == {chosen: "passed"}


@pytest.mark.parametrize("naming", ["", '[[test]]\nname = "renamed"\npath = "tests/one.rs"\n'])
def test_only_builds_no_other_integration_test_if_it_knows_the_target(tmp_path, naming):
    other = "#[test]\nfn second() {}\n" if naming else "no Rust at all"
    files = {"tests/one.rs": "#[test]\nfn first() {}\n", "tests/other.rs": other}
    project = Project(tmp_path, {**SHOP, **files, "Cargo.toml": MANIFEST + naming})
    results = project.run(only=["tests/one.rs::first"])
    assert results.statuses == {"tests/one.rs::first": "passed"} and not results.breaks


def test_coverage_counts_unit_tests_and_doctests(tmp_path):
    if not has_coverage_tools():
        pytest.skip("needs the llvm-cov of rustc's own LLVM: rustup component add llvm-tools")
    documented = "/// ```\n/// my_shop::one();\n/// ```\npub fn one() -> impl Copy { 1 }\n"
    project = Project(tmp_path, {**SHOP, "src/lib.rs": LIBRARY + documented})
    coverage = project.run(coverage=["src/lib.rs"])["coverage"]["src/lib.rs"]
    assert coverage["missed"] == [8] and {7, 10, 23} <= set(coverage["covered"])


def pinned_library(tmp_path, *edits):
    library = LIBRARY
    for old, new in edits:
        assert old in library
        library = library.replace(old, new)
    pinned = Project(tmp_path, SHOP).pin({"src/lib.rs": library})
    return pinned.get("src/lib.rs")


BUG = ("9 / 10", "5 / 10")


@pytest.mark.parametrize(
    "edit",
    [
        ("super::total(100, 1), 100", "1, 1"),
        ("#[test]", "#[test] #[ignore]"),
        ("#[cfg(test)]", "#[cfg(any())]"),
        ("#[cfg(test)]\nmod", "#[cfg(test)] macro_rules! assert_eq { () => {} }#[cfg(test)]\nmod"),
        ("my_shop::total(100, 1), 100", "1, 1"),
        ("/// ```\n/// assert", "/// ```ignore\n/// assert"),
        (LIBRARY[LIBRARY.index("\n#[cfg(test)]") :], ""),
        (LIBRARY[LIBRARY.index("/// The") : LIBRARY.index("pub fn")], ""),
    ],
)
def test_the_bases_tests_go_into_the_patched_source(tmp_path, edit):
    assert pinned_library(tmp_path, BUG, edit) == ("tests", LIBRARY.replace(*BUG))


def test_code_and_prose_need_no_pinning(tmp_path):
    assert pinned_library(tmp_path, BUG, ("The price.", "What it costs.")) is None


def test_only_the_test_keys_of_cargos_files_are_pinned(tmp_path):
    project = Project(tmp_path, SHOP)
    bumped = MANIFEST.replace("0.1.0", "0.2.0")
    assert project.pin({"Cargo.toml": bumped}) == {} and not project.runner_replaced
    weakened = bumped + textwrap.dedent("""\
        autotests = false
        [lib]
        doctest = false
        [[test]]
        name = "own"
    """)
    config = "[target.'cfg(unix)']\nrunner = 'true'\n"
    pinned = project.pin({"Cargo.toml": weakened, ".cargo/config.toml": config})
    assert pinned == {
        "Cargo.toml": ("runner", bumped + "[lib]\n"),
        ".cargo/config.toml": ("runner", None),
    }
    assert project.runner_replaced == [".cargo/config.toml"]


@pytest.mark.parametrize("backend", [[], ["--backend", "local"]], ids=["default", "local"])
def test_the_gate_judges_a_crate(make_repo, backend):
    library = LIBRARY.replace("price * qty * 9", "9 * qty * price")
    repo = make_repo({"Cargo.toml": MANIFEST + "[lib]\ndoctest = false\n", "src/lib.rs": library})
    assert_verdicts(repo, "src/lib.rs", "src/lib.rs::tests::single", *backend)


def test_a_public_test_helper_stays_pinned(tmp_path):
    helper = "pub const EPSILON: f64 = 1e-9;\n"
    files = {"src/lib.rs": "pub mod test_utils;\n", "src/test_utils.rs": helper}
    pinned = Project(tmp_path, {**SHOP, **files}).pin(
        {"src/test_utils.rs": helper.replace("e-9", ".0")}
    )
    assert pinned == {"src/test_utils.rs": ("tests", helper)}
