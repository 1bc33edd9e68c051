"""The check that includes point one way."""

import pytest
from support import ROOT, run, write_files


def cycles(root, files, *arguments):
    write_files(root, {path: f'#include "{header}"\n' for path, header in files.items()})
    result = run([ROOT / ".ci/include_cycles.py", *arguments], cwd=root)
    assert (result.returncode, result.stderr) == (bool(result.stdout), "")
    return {line.strip() for line in result.stdout.splitlines() if " includes " in line}


def test_one_way_includes_pass(tmp_path):
    files = {"src/a/x.c": "b/y.h", "src/a/z.c": "c/w.h", "src/b/y.h": "c/w.h", "src/c/v.c": "c/w.h"}
    assert cycles(tmp_path, files) == set()


@pytest.mark.parametrize(
    "files",
    [
        {"src/a/x.c": "b/y.h", "src/b/z.c": "a/w.h"},
        {"src/a/x.c": "b/y.h", "src/b/y.h": "c/z.h", "src/c/v.c": "a/w.h"},
        {"src/a/x.c": "a/inner/y.h", "src/a/inner/y.h": "a/w.h"},
        {"src/a/x.c": "common/y.h", "include/common/y.h": "a/w.h"},
    ],
)
def test_each_step_of_a_cycle_between_folders_is_named(tmp_path, files):
    steps = {f"{path.split('/', 1)[1]} includes {header}" for path, header in files.items()}
    assert cycles(tmp_path, files) == steps


def test_a_relative_include_counts(tmp_path):
    files = {"src/a/x.h": "../b/y.h", "src/b/y.h": "../a/x.h"}
    assert cycles(tmp_path, files) == {"a/x.h includes b/y.h", "b/y.h includes a/x.h"}


def test_modules_are_checked_on_request(tmp_path):
    files = {"src/a/x.c": "a/y.h", "src/a/y.c": "a/x.h"}
    assert cycles(tmp_path, files) == set()
    assert len(cycles(tmp_path, files, "--modules")) == 2
