"""Runs each C program in this folder."""

from pathlib import Path

import pytest
from support import BUILD, run

HERE = Path(__file__).parent


@pytest.mark.parametrize("name", sorted(str(p.relative_to(HERE))[:-2] for p in HERE.glob("*/*.c")))
def test_unit(name, tmp_path):
    result = run([BUILD / "tests/unit" / name], cwd=tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
