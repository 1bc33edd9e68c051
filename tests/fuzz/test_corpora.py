"""Replays each fuzz target's seeds. The targets abort where one of their invariants breaks."""

from pathlib import Path

import pytest
from support import BUILD, run

HERE = Path(__file__).parent


@pytest.mark.parametrize("name", sorted({path.stem for path in HERE.glob("*.c")} - {"replay"}))
def test_seeds(name, tmp_path):
    seeds = sorted((HERE / "corpus" / name).iterdir())
    result = run([BUILD / "tests/fuzz" / name, *seeds], cwd=tmp_path)
    assert seeds and result.returncode == 0, result.stderr
