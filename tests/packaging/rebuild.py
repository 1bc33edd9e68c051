"""Full builds, as a user makes them. `make test-packages` runs these; `make test` does not."""

import os
import shutil
import tarfile
from pathlib import Path

import pytest
from support import ROOT, run

# Read before the fixture that hides it: the compiled grammars and ccache's files are here.
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
COMPILER = os.environ.get("CC", "ccache cc" if shutil.which("ccache") else "cc")
OFFLINE = ["unshare", "--user", "--map-current-user", "--net"]


def make(source, *arguments, wrapper=(), cache=CACHE):
    environment = {
        "CC": COMPILER,
        "CCACHE_BASEDIR": source,
        "CCACHE_DIR": os.environ.get("CCACHE_DIR", CACHE / "ccache"),
        "CCACHE_NOHASHDIR": 1,
        "XDG_CACHE_HOME": cache,
    }
    argv = [*wrapper, "make", "-s", f"-j{os.cpu_count()}", *arguments]
    result = run(argv, cwd=source, env=environment, timeout=3600)
    assert result.returncode == 0, result.stderr


@pytest.fixture
def clone(tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    result = run(["git", "clone", "-q", f"file://{ROOT}", tmp_path / "clone"])
    assert result.returncode == 0, result.stderr
    return tmp_path / "clone"


def test_from_a_clone(clone, tmp_path, assert_gates):
    make(clone, "install", f"PREFIX={tmp_path}/prefix")
    shutil.rmtree(clone)
    assert_gates(tmp_path / "prefix")


def test_from_the_tarball_offline(clone, tmp_path, assert_gates):
    make(clone, "dist")
    (tarball,) = clone.glob("build/testcell-*.tar.gz")
    assert run(["tar", "-xzf", tarball, "-C", tmp_path]).returncode == 0
    with tarfile.open(tarball) as archive:
        names = archive.getnames()
    shutil.rmtree(clone)

    # Compiled grammars save time. One is left out, so that it must be built from our tarball.
    cache = tmp_path / "cache/testcell-build"
    cache.mkdir(parents=True)
    for compiled in CACHE.glob("testcell-build/*.o"):
        if not compiled.name.startswith("go-"):
            (cache / compiled.name).symlink_to(compiled)
    source, offline = tmp_path / names[0], {"wrapper": OFFLINE, "cache": cache.parent}
    make(source, **offline)
    make(source, "install", "dist", f"PREFIX={tmp_path}/prefix", **offline)
    with tarfile.open(source / "build" / tarball.name) as archive:
        assert archive.getnames() == names
    shutil.rmtree(source)
    assert_gates(tmp_path / "prefix")
