"""The base's results are reused only while nothing that affects them has changed."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import needs
from support.library import bug, harmless


def was_cached(record):
    return record["suites"][0]["base_cached"]


def entries():
    return list((Path(os.environ["XDG_CACHE_HOME"]) / "testcell/results").iterdir())


def test_the_key_covers_content_ignored_files_and_settings(py):
    py.commit({".gitignore": "local.txt\n"})
    patch = py.patch(harmless(py))
    assert not was_cached(py.gate(patch))
    os.utime(py.path / "fines.py", (1, 1))
    assert was_cached(py.gate(patch))
    assert not was_cached(py.gate(patch, "--env", "MODE=other"))
    py.write({"local.txt": "changed\n"})
    assert not was_cached(py.gate(patch))


def test_a_damaged_entry_is_replaced(py):
    patch = py.patch(bug(py))
    py.gate(py.patch(harmless(py)))
    (entry,) = [path for path in entries() if b'"passed"' in path.read_bytes()]
    entry.write_bytes(entry.read_bytes().replace(b'"passed"', b'"failed"'))
    record = py.gate(patch)
    assert record.verdict == "REJECT" and not was_cached(record)
    assert was_cached(py.gate(patch.with_name("change-1.diff")))


def test_gates_at_once_share_one_run_of_the_base(py):
    patch = py.patch(harmless(py))
    with ThreadPoolExecutor(3) as pool:
        records = list(pool.map(lambda _: py.gate(patch), range(3)))
    assert [record.verdict for record in records] == ["MERGE"] * 3
    assert sorted(map(was_cached, records)) == [False, True, True]


@pytest.mark.parametrize(
    "opening", ["", "assert 'test_fines' in sys.modules"], ids=["runs alone", "cannot run alone"]
)
def test_a_cached_failure_is_rerun_before_it_excuses_anything(py, tmp_path, opening):
    outside = tmp_path / "outside"
    outside.mkdir()
    weather = f"import os, sys\nfrom fines import reminder\n{opening}\n\n\ndef test_it():\n"
    weather += f"    assert os.listdir({str(outside)!r})\n"
    py.commit({"tests/test_weather.py": weather + "    assert reminder('A') == 'Dear A'\n"})
    assert py.gate(harmless(py), "--ro", outside).findings("already-failing")
    (outside / "fine-now").touch()
    record = py.gate(py.edit("fines.py", "Dear ", "Hi "), "--ro", outside)
    assert record.codes == {"regression"}


def test_the_key_covers_the_value_of_a_variable_that_is_passed_on(py):
    patch = py.patch(harmless(py))
    runs = [py.gate(patch, "--env", "MODE", env={"MODE": mode}) for mode in "aab"]
    assert [was_cached(record) for record in runs] == [False, True, False]


WHEN_THE_WEATHER_TURNS = {
    "fails": "def test_it():\n    assert FINE\n",
    "many fail": "@pytest.mark.parametrize('n', range(120))\n"
    "def test_it(n):\n    assert FINE or n % 2\n",
    "breaks": "assert FINE\ndef test_it():\n    pass\n",
    "skips": "@pytest.mark.skipif(not FINE, reason='rain')\ndef test_it():\n    pass\n",
}


@pytest.mark.parametrize("effect", WHEN_THE_WEATHER_TURNS)
def test_a_cached_pass_that_has_gone_stale_counts_against_nothing(py, tmp_path, effect):
    weather = tmp_path / "outside/weather"
    weather.parent.mkdir()
    weather.write_text("fine")
    header = f"import pytest\nFINE = open({str(weather)!r}).read()\n"
    py.commit({"tests/test_sky.py": header + WHEN_THE_WEATHER_TURNS[effect]})
    patch = py.patch(harmless(py))
    assert py.gate(patch, "--ro", weather.parent)["tests"]["failed"] == 0
    weather.write_text("")
    record = py.gate(patch, "--ro", weather.parent)
    assert record.verdict == "MERGE" and not was_cached(record)
    assert effect == "skips" or record.findings("already-failing")


@pytest.mark.parametrize("moves", [False, True], ids=["drops tests", "moves their file"])
def test_a_test_that_the_patch_takes_away_does_not_confirm_a_stale_break(py, tmp_path, moves):
    weather = tmp_path / "outside/weather"
    weather.parent.mkdir()
    weather.write_text("fine")
    sky = (
        f"import time\nassert open({str(weather)!r}).read()\ndef test_it():\n    time.sleep(0.2)\n"
    )
    py.commit({"tests/test_sky.py": sky})
    old = "tests/test_fines.py"
    moved = {old: None, "tests/test_fees.py": py.read(old)}
    patch = py.patch(moved if moves else py.edit(old, "def test_", "def former_"))
    py.gate(patch, "--ro", weather.parent)
    weather.write_text("")
    record = py.gate(patch, "--ro", weather.parent)
    assert "regression" not in record.codes and not was_cached(record)


SHOPS = {
    "pytest": (
        {
            "shop.py": "def price():\n    return 1\n",
            "test_shop.py": "import pytest, shop\n@pytest.mark.parametrize('n', range(60))\n"
            "def test_price(n):\n    assert shop.price() == 1\n",
        },
        "shop.py",
    ),
    "go": (
        {
            "go.mod": "module example.test/shop\n\ngo 1.19\n",
            "shop.go": "package shop\nfunc Price() int { return 1 }\n",
            "shop_test.go": 'package shop\nimport "testing"\n'
            "func TestPrice(t *testing.T) { if Price() != 1 { t.Fail() } }\n",
        },
        "shop.go",
    ),
    "cargo": (
        {
            "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": "pub fn price() -> u8 { return 1 }\n",
            "tests/price.rs": "#[test]\nfn price() { assert_eq!(shop::price(), 1); }\n",
        },
        "src/lib.rs",
    ),
}


@pytest.mark.parametrize(
    ("tool", "damage"),
    [
        ("pytest", "return 2"),
        ("pytest", "return 1\nint('x')"),
        pytest.param("go", 'return "1"', marks=needs("go")),
        pytest.param("go", "return 1 +", marks=needs("go")),
        pytest.param("cargo", 'return "1"', marks=needs("cargo")),
    ],
)
def test_damage_that_one_test_confirms_needs_no_new_run_of_the_base(make_repo, tool, damage):
    files, source = SHOPS[tool]
    repo = make_repo(files)
    patch = repo.patch(repo.edit(source, "return 1", damage))
    first, second = repo.gate(patch), repo.gate(patch)
    assert first.codes == second.codes == {"regression"}
    assert was_cached(second)
    assert tool != "pytest" or not was_cached(repo.gate(patch, "--accept", "regression"))


def test_a_cache_inside_the_workspace_is_left_alone(py):
    record = py.gate(py.patch(harmless(py)), env={"XDG_CACHE_HOME": py.path / ".cache"})
    assert record.verdict == "MERGE" and not was_cached(record)
