"""Cargo and Go modules."""

import re
import shutil

import pytest
from support import cli, needs, run

INSTALL = ("--network", "install")


def has_sparse_registries():
    return shutil.which("cargo") and int(run(["cargo", "--version"]).stdout.split(".")[1]) >= 68


@pytest.mark.skipif(not has_sparse_registries(), reason="needs cargo 1.68")
@pytest.mark.parametrize("locked", [True, False])
def test_crates_come_from_the_operator_s_mirror(make_repo, registry, tmp_path, monkeypatch, locked):
    registry.add_crate("twice", "1.0.0", "pub fn of(n: i32) -> i32 { 2 * n }")
    home = tmp_path / "cargo"
    home.mkdir()
    (home / "config.toml").write_text(
        f'source.crates-io.replace-with = "own"\nsource.own.registry = "sparse+{registry.url}/"\n'
    )
    monkeypatch.setenv("CARGO_HOME", str(home))
    project = make_repo(
        {
            "Cargo.toml": """
                [package]
                name = "app"
                version = "0.1.0"
                edition = "2021"

                [lib]
                doctest = false

                [dependencies]
                twice = "1"
            """,
            "src/lib.rs": """
                pub fn double(n: i32) -> i32 {
                    twice::of(n)
                }

                #[test]
                fn doubles() {
                    assert_eq!(double(2), 4);
                }
            """,
        }
    )
    if locked:
        assert run(["cargo", "generate-lockfile"], cwd=project.path).returncode == 0
        project.commit({})
    record = project.gate(project.edit("src/lib.rs", "of(n)", "of(n + 0)"), *INSTALL)
    assert record.verdict == "MERGE", record
    registry.requests.clear()
    assert project.gate(project.edit("src/lib.rs", "of(n)", "of(n + 1)")).codes == {"regression"}
    assert not registry.requests


@pytest.fixture
def go_project(make_repo, registry):
    source = "package twice\n\nfunc Of(n int) int { return 2 * n }\n"
    return make_repo(
        {
            "go.mod": "module app\n\ngo 1.19\n\nrequire (\n\texample.test/twice v1.0.0\n)\n",
            "go.sum": registry.add_go_module("example.test/twice", "v1.0.0", source),
            "app.go": """
                package app

                import "example.test/twice"

                func Double(n int) int {
                    return twice.Of(n)
                }
            """,
            "app_test.go": """
                package app

                import "testing"

                func TestDouble(t *testing.T) {
                    if Double(2) != 4 {
                        t.Fail()
                    }
                }
            """,
        }
    )


@needs("go")
def test_go_modules_are_downloaded_and_then_cached(go_project, registry):
    change = go_project.patch(go_project.edit("app.go", "Of(n)", "Of(n + 0)"))
    assert "testcell fetch" in go_project.gate(change)["cause"]
    record = go_project.gate(change, *INSTALL)
    assert record.verdict == "MERGE", record
    registry.requests.clear()
    assert go_project.gate(go_project.edit("app.go", "Of(n)", "Of(n + 1)")).codes == {"regression"}
    assert not registry.requests


@needs("go")
def test_vendored_modules_need_no_install(go_project, registry, tmp_path):
    settings = {"GOMODCACHE": tmp_path / "modules", "GOFLAGS": "-modcacherw"}
    assert run(["go", "mod", "vendor"], cwd=go_project.path, env=settings).returncode == 0
    go_project.commit({})
    registry.requests.clear()
    change = {
        **go_project.edit("app.go", "Of(n)", "Of(n + 0)"),
        **go_project.edit("go.mod", "go 1", "// A note.\ngo 1"),
    }
    assert go_project.gate(change, *INSTALL).verdict == "MERGE"
    assert not registry.requests


@needs("go")
def test_a_redirect_to_a_download_host_is_refused_and_explained(go_project, registry):
    registry.pages["/example.test/twice/@v/v1.0.0.zip"] = "http://storage.example.test/twice.zip"
    result = cli("fetch", go_project.path)
    assert result.returncode == 2
    assert "--allow-host storage.example.test:80 allows it" in result.stderr
    assert "includes anyone's account" in result.stderr


@needs("go")
def test_a_newer_toolchain_line_changes_no_go(go_project, registry):
    version = re.search(r"go1\.(\d+)", run(["go", "version"]).stdout)
    if int(version[1]) < 21:
        pytest.skip("needs Go 1.21, which has toolchain lines")
    go_project.commit(go_project.edit("go.mod", "go 1.19", "go 1.21\n\ntoolchain go1.99.9"))
    check = f'if !strings.HasPrefix(runtime.Version(), "{version[0]}") || Double'
    go_project.commit(go_project.edit("app_test.go", "if Double", check))
    go_project.commit(
        go_project.edit("app_test.go", '"testing"', '("runtime"; "strings"; "testing")')
    )
    record = go_project.gate(go_project.edit("app.go", "Of(n)", "Of(n + 0)"), *INSTALL)
    assert (record.verdict, record["tests"]["passed"]) == ("MERGE", 1), record
    assert not any("toolchain" in path for path, _ in registry.requests)
