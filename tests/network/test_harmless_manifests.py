"""An edit to a manifest that changes no dependency needs no new install."""

import pytest
from support import library, needs, write_files
from support.adapter import ask

CRATE = '[package]\nname = "app"\nversion = "0.1.0"\ndescription = "Old"\nedition = "2021"\n'
FUZZ = """
    [package]
    name = "fuzz"
    version = "0.0.0"
    [dependencies]
    libfuzzer-sys = "0.4"
    app = { path = ".." }
"""
LOCK = '[[package]]\nname = "app"\nversion = "0.1.0"\n%s\n'
LOCK += '[[package]]\nname = "dep"\nversion = "1.5"\n%s\n'
CARGO = {
    "Cargo.toml": CRATE + '[dependencies]\ndep = "1.2"\nown = { path = "own", version = "0.3" }\n'
    '[features]\nfast = []\n[workspace]\nmembers = ["crates/*"]\n',
    "Cargo.lock": LOCK % ("", 'source = "registry"'),
    "own/Cargo.toml": '[package]\nname = "own"\n[dependencies]\ndeep = "2"\n',
    "crates/a/Cargo.toml": "[target.'cfg(unix)'.dev-dependencies]\nwide = \"3\"\n",
    "fuzz/Cargo.toml": FUZZ,
}
UV = {
    "pyproject.toml": '[project]\nname = "app"\ndependencies = ["dep"]\n',
    "uv.lock": LOCK % ('source = { editable = "." }', 'source = { registry = "x" }'),
}
POETRY = {"pyproject.toml": '[tool.poetry]\ndescription = "Old"\ndependencies.dep = "^1.2"\n'}
GO = {"go.mod": "module app\n\n// Old\nretract v0.1.0\nrequire example.test/dep v1.2.0\n"}


@pytest.mark.parametrize(
    ("files", "name", "old", "new", "same"),
    [
        (CARGO, "Cargo.toml", "0.1.0", "0.2.0", True),
        (CARGO, "Cargo.toml", "Old", "New", True),
        (CARGO, "Cargo.toml", '"0.3"', '"0.4"', True),
        (CARGO, "Cargo.toml", "fast", "quick", True),
        (CARGO, "Cargo.lock", "0.1.0", "0.2.0", True),
        (CARGO, "fuzz/Cargo.toml", "0.4", "0.5", True),
        (CARGO, "Cargo.toml", "1.2", "1.3", False),
        (CARGO, "Cargo.toml", "[]", '["dep/more"]', False),
        (CARGO, "Cargo.toml", "[features]", '[patch.crates-io]\ndep.git = "x"\n[features]', False),
        (CARGO, "Cargo.lock", "1.5", "1.6", False),
        (CARGO, "own/Cargo.toml", '"2"', '"3"', False),
        (CARGO, "crates/a/Cargo.toml", '"3"', '"4"', False),
        (UV, "uv.lock", "0.1.0", "0.2.0", True),
        (UV, "uv.lock", "1.5", "1.6", False),
        (POETRY, "pyproject.toml", "Old", "New", True),
        (POETRY, "pyproject.toml", "1.2", "1.3", False),
        (GO, "go.mod", "Old", "New", True),
        (GO, "go.mod", "v0.1.0", "v0.2.0", True),
        (GO, "go.mod", "v1.2.0", "v1.3.0", False),
    ],
)
def test_what_the_tests_need(tmp_path, files, name, old, new, same):
    def needed(changed):
        write_files(tmp_path / "tree", changed)
        [install] = ask("dependencies", tmp_path / "tree", directories=["."])["installs"]
        return install["needs"]

    assert (needed(files) == needed({name: files[name].replace(old, new)})) == same


@needs("cargo")
def test_a_release_of_a_crate_that_has_fuzz_targets(make_repo):
    source = "#[test]\nfn adds() {\n    assert_eq!(1 + 1, 2);\n}\n"
    repo = make_repo({"Cargo.toml": CRATE, "src/lib.rs": source, "fuzz/Cargo.toml": FUZZ})
    record = repo.gate({"Cargo.toml": CRATE.replace("0.1.0", "0.2.0").replace("Old", "New")})
    assert record.verdict == "MERGE", record


def test_settings_in_a_folder_with_no_python_are_data(make_repo):
    repo = make_repo({**library.PYTHON, "recipes/pytest.toml": '[package]\nname = "pytest"\n'})
    assert [suite["directory"] for suite in ask("detect", repo.path)["suites"]] == ["."]
    record = repo.gate(library.harmless(repo))
    assert (record.verdict, record.findings("already-failing")) == ("MERGE", [])
