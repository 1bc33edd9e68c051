"""testcell cache."""

import fcntl
import json
import os
from pathlib import Path

import pytest
from support import cli, write_files


@pytest.fixture
def cache():
    """Two layers of a megabyte and a result, oldest first, and a file that must stay."""
    top = Path(os.environ["XDG_CACHE_HOME"], "testcell")
    top.mkdir(parents=True, mode=0o700, exist_ok=True)
    entry = json.dumps({"version": 1, "ecosystem": "node", "workspace": "/a\x1b[2J"})
    for name in ("old", "new"):
        write_files(
            top / "layers" / name, {"size": str(1 << 20), "entry.json": entry, "layer/f": ""}
        )
    write_files(top, {"results/r": "{}", "microvm/kernel": "k"})
    for age, name in enumerate(("layers/old", "results/r", "layers/new")):
        os.utime(top / name, (age, age))
    return top


def left(cache):
    return sorted(path.name for path in cache.glob("*/*") if path.parent.name != "etc")


def test_list_shows_each_layer_and_the_total(cache):
    lines = cli("cache", "list").stdout.splitlines()
    assert lines[0].split()[:2] == ["node", "1.0M"]
    assert "\x1b" not in lines[0]
    assert lines[2] == "2 layers and 1 test result: 2.0M of 5.0G"


def test_prune_removes_the_least_recently_used_first(cache, tmp_path):
    cli("cache", "prune")
    assert left(cache) == ["kernel", "new", "old", "r"]
    (tmp_path / "policy.json").write_text('{"cache": {"max_size": "1500K"}}')
    assert (
        cli("cache", "prune", "--policy", tmp_path / "policy.json").stdout
        == "Removed 1 item (1.0M)\n"
    )
    assert left(cache) == ["kernel", "new", "r"]
    cli("cache", "prune", "--all")
    assert left(cache) == ["kernel"]


def test_a_layer_in_use_stays(cache):
    held = os.open(cache / "layers/old", os.O_RDONLY)
    fcntl.flock(held, fcntl.LOCK_SH)
    assert "1 in use" in cli("cache", "prune", "--max-size", "1K").stdout
    os.close(held)
    assert left(cache) == ["kernel", "old"]


def test_it_needs_an_action():
    result = cli("cache")
    assert result.returncode == 2
    assert "cache list" in result.stderr
