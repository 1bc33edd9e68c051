"""The differential tool, on a tiny project and the real gate."""

import json
import shutil
import sys

import pytest
from support import BUILD, ROOT, run

from differential.edits import kind_of, make_edits
from differential.projects import read_projects

SHOP = {
    "shop.py": """
        def price(count):
            if count >= 10:
                return count * 4
            return count * 5
    """,
    "tests/test_shop.py": """
        from shop import price

        def test_price():
            assert [price(count) for count in (1, 9, 10)] == [5, 45, 40]
    """,
}
PYTEST = f"{sys.executable} -m pytest -q"


@pytest.fixture
def write_list(tmp_path):
    def write(command, edits=4, more=""):
        path = tmp_path / "checkouts.ini"
        path.write_text(f"[shop]\npath = repo\ncommand = {command}\nedits = {edits}\n{more}")
        return path

    return write


def differential(listing, *arguments, build=BUILD):
    argv = [sys.executable, "-m", "differential", listing, "--build", build]
    argv += ["--work", listing.parent / "work", *arguments]
    return run(argv, env={"PYTHONPATH": ROOT / "tests"})


def bare_results(tmp_path):
    return [json.loads(path.read_text())["result"] for path in tmp_path.glob("work/edits/*/*.json")]


def test_agreement_passes_and_another_build_reruns_only_the_gates(make_repo, write_list, tmp_path):
    repo = make_repo(SHOP)
    runs = tmp_path / "bare-runs"
    listing = write_list(f"echo >> {runs}; {PYTEST}")
    first = differential(listing, "-j", "2")
    assert first.returncode == 0, first.stdout + first.stderr
    assert "4 edits, 0 wrong" in first.stdout
    assert "| shop, source | passes |" in first.stdout
    assert "| shop, source | fails |" in first.stdout
    assert repo.git("status", "--porcelain", "--ignored") == ""

    def records():
        return {path: path.stat().st_mtime_ns for path in tmp_path.glob("work/gates/*/records/*/*")}

    runs.unlink()
    before = records()
    assert differential(listing).stdout == first.stdout
    assert records() == before

    other = tmp_path / "other-build"
    for folder in ("bin", "libexec"):
        shutil.copytree(BUILD / folder, other / folder)
    with open(other / "bin/testcell", "ab") as program:
        program.write(b"\0")
    assert "1 edits, 0 wrong" in differential(listing, "--first", "1", build=other).stdout
    assert records().keys() > before.keys()
    assert not runs.exists()


@pytest.mark.parametrize(
    "command, fault, verdict",
    [
        ("git diff --quiet", "fails bare and gets MERGE", "MERGE"),
        ("true", "passes bare and gets regression", "REJECT"),
    ],
)
def test_a_disagreement_fails_and_is_kept(make_repo, write_list, command, fault, verdict):
    repo = make_repo(SHOP)
    result = differential(write_list(command))
    assert result.returncode == 1, result.stderr
    patch, _, record = (line.split()[1] for line in result.stdout.split(fault)[1].split("\n")[1:4])
    repo.git("apply", "--check", patch)
    with open(record) as file:
        assert json.load(file)["verdict"] == verdict


def test_no_run_sees_the_output_of_another(make_repo, write_list, tmp_path):
    repo = make_repo({**SHOP, ".gitignore": "built\nnode_modules\n"})
    repo.write({"built": "", "node_modules/tool": "", "node_modules/.cache/old": ""})
    cache = "node_modules/.cache"
    made = f'built {cache} "${{TMPDIR:?}}/left"'
    listing = write_list(f"test -e node_modules/tool && mkdir {made} && touch {cache}/new")
    result = differential(listing, "--bare-only")
    assert result.returncode == 0, result.stderr
    assert bare_results(tmp_path) == ["passes"] * 4
    assert "no edit to source fails bare" in result.stdout


def test_an_edit_that_hangs_is_ended(make_repo, write_list, tmp_path):
    make_repo(SHOP)
    differential(write_list("git diff --quiet || sleep 600", 1), "--bare-only", "--grace", "1")
    assert bare_results(tmp_path) == ["hangs"]


@pytest.mark.parametrize(
    "command, more, files, cause",
    [
        ("echo broken; false", "", {}, "the command fails with no edit:\nbroken"),
        ("true", "edist = 3", {}, "edist is not a setting"),
        ("true", "keep = ../other", {}, "inside the checkout"),
        ("true", "", {"new.py": ""}, "has uncommitted files"),
        ("true", "gate = --network sometimes", {}, "sometimes"),
    ],
)
def test_what_cannot_be_compared_never_passes(make_repo, write_list, command, more, files, cause):
    make_repo(SHOP).write(files)
    result = differential(write_list(command, 1, more))
    assert result.returncode == 2
    assert cause in result.stderr


def test_edits_are_seeded_distinct_and_of_every_kind(make_repo, write_list):
    kinds = {
        "shop.d.ts": "export function price(count: number): number;\r\n",
        "prices.json": '{"apple": 3, "pear": 4}',
        "go.mod": "module example.invalid/shop\n\ngo 1.19\n",
    }
    repo = make_repo({**SHOP, **kinds})
    [project] = read_projects(write_list("true"), "")
    edits = make_edits(project, 1, 30)
    assert len({edit.patch for edit in edits}) == 30
    assert {edit.path for edit in edits} == {"shop.py", *kinds}
    assert make_edits(project, 1, 10) == edits[:10] != make_edits(project, 2, 10)
    for edit in edits:
        repo.git("apply", "--check", input=edit.patch)


@pytest.mark.parametrize(
    "name, kind",
    [
        ("src/lib.rs", "source"),
        ("latest.go", "source"),
        ("whole.h", "source"),
        ("list.h", "types"),
        ("types/index.d.ts", "types"),
        ("tests/inputs/first", "data"),
        ("tests/CMakeLists.txt", "build"),
        ("list_test.go", None),
        ("index.test-d.ts", None),
        ("package-lock.json", None),
        (".github/ci.yml", None),
    ],
)
def test_kinds_of_file(name, kind):
    assert kind_of(name, {"list.c"}) == kind
