"""Where the tests run, and what becomes of a task that does not work there."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from support import BUILD, cli, needs, run
from support.benchmark import HIDDEN, SHOP, Benchmark, scores

NOBODY = 65534


def make_venv(path, *options):
    assert run([sys.executable, "-m", "venv", "--without-pip", *options, path]).returncode == 0
    return path


@pytest.mark.parametrize("rebuild", [True, False])
def test_a_prefix_a_build_and_a_bare_clone(shop, tmp_path, rebuild):
    venv = make_venv(tmp_path / "venv", "--system-site-packages")
    checks = f"""
        import os, subprocess, sys
        import generated

        def test_place():
            assert (sys.prefix, os.environ["FLAVOUR"]) == ({str(venv)!r}, "plain")
            assert open("builds.txt").read() == "x" * {1 + rebuild}
            assert subprocess.run(["git", "cat-file", "-e", os.environ["LATER"]]).returncode
    """
    hidden = {**HIDDEN, "tests/test_place.py": checks}
    task = shop.task(hidden, PASS_TO_PASS=["tests/test_place.py::test_place"])
    patch = shop.change("qty * price")
    shop.repo.commit({"answer.txt": "multiply\n"})
    later = shop.repo.git("rev-parse", "HEAD").strip()
    shop.repo.git("clone", "-q", "--bare", ".", "../shop.git")
    shutil.rmtree(shop.repo.path)
    environment = {
        "repo": "acme/*",
        "version": "1.0",
        "prefix": "venv",
        "env": ["FLAVOUR=plain", f"LATER={later}"],
        "build": "echo 'A = 1' > generated.py; printf x >> builds.txt",
        "rebuild": rebuild,
    }
    other = {"version": "2.*", "prefix": "/nowhere"}
    results = shop.grade([task], {"m": patch}, environments=[other, environment])
    assert scores(results) == {"shop-1 m": ("resolved", "MERGE")}, results


@pytest.mark.parametrize(
    ("environment", "words"),
    [
        ({"prefix": "bare"}, "pytest"),
        ({"prefix": "absent"}, "no bin directory"),
        ({"build": "echo no compiler >&2; false"}, "no compiler"),
        ({"test": "true"}, "no single tests"),
    ],
)
def test_a_broken_environment_is_an_error(shop, tmp_path, environment, words):
    make_venv(tmp_path / "bare")
    (result,) = shop.grade(
        [shop.task()], {"m": shop.change("0")}, environments=[environment]
    ).values()
    assert (result["outcome"], result["resolved"]) == ("error", None) and words in result["cause"]


def test_gold_marks_a_task_that_does_not_work(shop):
    results = shop.grade(
        [shop.task(patch=shop.change("0"))], {"m": shop.change("1")}, "--gold", "--jobs", "1"
    )
    assert scores(results) == dict.fromkeys(["shop-1 gold", "shop-1 m"], ("error", "STOPPED"))
    assert "does not work in this environment" in results["shop-1 m"]["cause"]


def test_a_misspelt_environment_stops_the_run(shop):
    done = cli(*shop.arguments([shop.task()], {"m": ""}, environments=[{"prefx": "venv"}]))
    assert done.returncode == 2 and "did you mean 'prefix'" in done.stderr


@pytest.fixture
def open_directory():
    with tempfile.TemporaryDirectory() as directory:
        os.chmod(directory, 0o755)
        yield Path(directory)


@pytest.mark.slow
@needs("mmdebstrap", "fakechroot", "fakeroot")
def test_an_image_that_an_unprivileged_user_builds(open_directory):
    """Laid out as the benchmark's are: a Python of its own, and /testbed installed editable."""
    home = open_directory
    # Only the image's .pth file leads to this directory, and only the image has `stamp`.
    files = {"odd/place/shop.py": "import stamp\n" + SHOP["shop.py"].replace("\n        ", "\n")}
    files |= {"tests/test_shop.py": SHOP["tests/test_shop.py"], ".gitignore": "stamp.py\n"}
    shop = Benchmark(home, files)
    right, wrong = (shop.diff(shop.repo.edit("odd/place/shop.py", "+", sign)) for sign in "*-")
    environments = [{"rootfs": "images/{instance_id}"}]
    patches = {"right": right, "wrong": wrong}
    arguments = shop.arguments([shop.task(patch=right)], patches, environments=environments)
    for part in ("bin", "libexec"):
        shutil.copytree(BUILD / part, home / part)
    user = []
    if os.geteuid() == 0:
        assert run(["chown", "-R", f"{NOBODY}:{NOBODY}", home]).returncode == 0
        user = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    env = {"HOME": home, "PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
    env |= {f"XDG_{kind}_HOME": home / kind for kind in ("CACHE", "CONFIG", "STATE")}
    script = """
        . /etc/os-release
        image=images/shop-1 prefix=images/shop-1/opt/miniconda3/envs/testbed
        mkdir images
        mmdebstrap --mode=fakechroot --variant=extract \
            --include=python3-pytest,dash,coreutils,libc-bin "$VERSION_CODENAME" "$image" "$@"
        ln -sf dash "$image/bin/sh"
        cp -a repos/acme/shop "$image/testbed"
        touch "$image/testbed/odd/place/stamp.py"
        packages=$prefix/lib/$(readlink "$image/usr/bin/python3")/site-packages
        mkdir -p "$prefix/bin" "$packages"
        ln -s /usr/bin/python3 "$prefix/bin"
        printf 'home = /usr/bin\\ninclude-system-site-packages = true\\n' > "$prefix/pyvenv.cfg"
        echo /testbed/odd/place > "$packages/easy-install.pth"
    """
    sources = [
        *Path("/etc/apt").glob("sources.list"),
        *Path("/etc/apt/sources.list.d").glob("debian.*"),
    ]
    built = run([*user, "sh", "-ec", script, "sh", *sources], env, timeout=900, cwd=home)
    assert built.returncode == 0, built.stderr
    graded = run([*user, home / "bin/testcell", *arguments], env, cwd=home)
    assert graded.returncode == 0, graded.stderr
    assert scores(shop.read()) == {
        "shop-1 right": ("resolved", "MERGE"),
        "shop-1 wrong": ("unresolved", "REJECT"),
    }, shop.read()
