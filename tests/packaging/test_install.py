"""Installing and packing the finished build. rebuild.py has the tests that compile."""

import os

import pytest
from support import BUILD, LIBEXEC, ROOT, needs, run

PROGRAMS = sorted([*(BUILD / "bin").iterdir(), *LIBEXEC.iterdir()])


def make(*arguments, build=BUILD):
    return run(["make", "-s", "-C", ROOT, "--assume-old=all", f"BUILD={build}", *arguments])


def files_below(root):
    return {str(path.relative_to(root)) for path in root.rglob("*") if path.is_file()}


def test_install_and_uninstall(tmp_path, assert_gates):
    stage = tmp_path / "a stage"
    place = [f"DESTDIR={stage}", "PREFIX=/opt/cell"]
    prefix = stage / "opt/cell"
    (prefix / "share/testcell").mkdir(parents=True)
    (prefix / "share/testcell/not-ours").touch()
    result = make("install", *place)
    assert result.returncode == 0, result.stderr
    assert files_below(prefix) >= {
        *(str(path.relative_to(BUILD)) for path in PROGRAMS),
        *(f"share/man/man{page.suffix[1]}/{page.name}" for page in (ROOT / "man").iterdir()),
        *(f"share/testcell/policy/{name}" for name in files_below(ROOT / "policy")),
        "share/bash-completion/completions/testcell",
        "share/zsh/site-functions/_testcell",
        "share/fish/vendor_completions.d/testcell.fish",
        "share/doc/testcell/docs/LICENSE",
        "share/testcell/testcell-batch.sbatch",
    }
    assert os.access(prefix / "share/testcell/ci/github/check.sh", os.X_OK)
    assert_gates(prefix)

    assert make("uninstall", *place).returncode == 0
    assert files_below(prefix) == {"share/testcell/not-ours"}
    assert not (prefix / "libexec/testcell").exists()


@pytest.mark.parametrize("prefix", ["relative", "/a b", "/a|b"])
def test_an_unusable_prefix_is_refused(tmp_path, prefix):
    result = make("install", f"DESTDIR={tmp_path}/", f"PREFIX={prefix}")
    assert result.returncode != 0 and "absolute path" in result.stderr
    assert os.listdir(tmp_path) == []


@needs("dpkg-deb", "dpkg-shlibdeps")
def test_the_debian_package(tmp_path, assert_gates):
    build, root = tmp_path / "build", tmp_path / "root"
    build.mkdir()
    for name in ("bin", "libexec"):
        (build / name).symlink_to(BUILD / name)
    result = make("deb", build=build)
    assert result.returncode == 0, result.stderr
    (package,) = build.glob("testcell_*.deb")
    depends = run(["dpkg-deb", "--field", package, "Depends"]).stdout
    assert {"git", "libcjson1", "libseccomp2"} <= {item.split()[0] for item in depends.split(",")}
    for line in run(["dpkg-deb", "--contents", package]).stdout.splitlines():
        assert line.startswith(
            ("drwxr-xr-x root/root", "-rwxr-xr-x root/root", "-rw-r--r-- root/root")
        )
    assert run(["dpkg-deb", "--raw-extract", package, root]).returncode == 0
    assert run(["md5sum", "--check", "DEBIAN/md5sums"], cwd=root).returncode == 0
    assert_gates(root / "usr")


@needs("readelf")
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.name)
def test_hardening(program):
    facts = run(["readelf", "--wide", "--dynamic", "--segments", "--dyn-syms", program]).stdout
    assert all(mark in facts for mark in ("PIE", "BIND_NOW", "GNU_RELRO", "__stack_chk_fail"))
    assert " RWE " not in facts and "GNU_STACK" in facts and "RUNPATH" not in facts
    assert "_chk@" in facts or "__asan_init" in facts


def test_the_packagers_flags_reach_every_command(tmp_path):
    flags = ["CC=their-cc", "CFLAGS=-Os", "CPPFLAGS=-D_FORTIFY_SOURCE=3", "LDFLAGS=-Wl,-O1"]
    plan = run(["make", "--dry-run", "-C", ROOT, f"BUILD={tmp_path}", *flags]).stdout
    commands = [line for line in plan.splitlines() if line.startswith("their-cc ")]
    links = [line for line in commands if " -c " not in line]
    assert len(commands) > len(links) >= len(PROGRAMS)
    for line in commands:
        assert ("-Os -Wl,-O1 " if line in links else "-D_FORTIFY_SOURCE=3 -Os ") in line
        assert "_FORTIFY_SOURCE=2" not in line and "-O2" not in line
