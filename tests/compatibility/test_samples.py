"""What version 295d89c wrote, or shipped as its policies, still opens whole.

The samples are its own bytes, from tests/example. Only the journal's workspace was renamed.
"""

import hashlib
import json
import os
import shutil
import struct
from pathlib import Path

import pytest
from support import ROOT, Record, cli, write_files

SAMPLES = Path(__file__).with_name("samples")
FORMATS = ["text", "markdown", "sarif", "junit", "html", "github", "gitlab"]


def sample(name):
    return json.loads((SAMPLES / name).read_text())


@pytest.fixture
def shop(tmp_path):
    shutil.copytree(ROOT / "tests/example", tmp_path / "shop")
    shutil.move(tmp_path / "shop/patches", tmp_path)
    return tmp_path / "shop"


@pytest.mark.parametrize("name", ["config-detected.json", "config-command.json"])
def test_a_configuration_chooses_the_command(shop, name):
    shutil.copy(SAMPLES / name, shop / ".testcell.json")
    result = cli("gate", shop, shop.parent / "patches/good.diff")
    assert result.returncode == 0, result.stdout
    assert sample(name)["test"] in result.stdout


@pytest.mark.parametrize("name", ["policy-default.json", "policy-strict.json"])
def test_a_policy_is_in_force(shop, name):
    def settings(policy):
        record = Record.of(
            cli("scan", shop, shop.parent / "patches/good.diff", "--json", "--policy", policy)
        )
        return record.verdict, record.get("cause"), record["sandbox"]["limits"]

    assert settings(SAMPLES / name) == settings(name[len("policy-") : -len(".json")])


@pytest.mark.parametrize("verdict", ["merge", "reject", "stopped", "pass"])
def test_a_record_loses_nothing_and_shows_in_every_format(verdict):
    path = SAMPLES / f"record-{verdict}.json"
    record = sample(path.name)
    assert json.loads(cli("report", path, "--json").stdout) == record
    shown = {name: cli("report", path, "--format", name) for name in FORMATS}
    assert [result.stderr for result in shown.values() if result.returncode] == []
    facts = [record["summary"], *record["changed"], *(f["message"] for f in record["findings"])]
    assert [fact for fact in facts if fact not in shown["text"].stdout] == []
    for line in path.with_suffix(".txt").read_text().splitlines():
        assert line.startswith("Ran:") or line in shown["text"].stdout


def test_a_batch_continues_from_its_results(shop):
    jobs, results = (shutil.copy(SAMPLES / n, shop.parent) for n in ("jobs.jsonl", "results.jsonl"))
    before = Path(results).read_text()
    assert cli("merge-shards", jobs, results).stdout == before
    with open(jobs, "a") as more:
        print(json.dumps({"id": "again", "repo": "shop", "patch": "patches/good.diff"}), file=more)
    summary = cli("batch", jobs, "--results", results).stdout
    assert "2 MERGE, 0 REVIEW, 1 REJECT, 0 STOPPED (1 judged now" in summary
    assert Path(results).read_text().startswith(before)


def test_an_interrupted_apply_is_undone(tmp_path):
    tree = shutil.copytree(SAMPLES / "half-patched", tmp_path / "tree")
    name = hashlib.blake2b(struct.pack("<Q", len(bytes(tree))) + bytes(tree), digest_size=32)
    journals = Path(os.environ["XDG_STATE_HOME"], "testcell/journals")
    journals.mkdir(parents=True, mode=0o700)
    shutil.copytree(SAMPLES / "journal", journals / name.hexdigest())
    write_files(tmp_path, {"empty.diff": ""})
    assert "has been undone" in cli("scan", tree, tmp_path / "empty.diff").stderr
    assert {path.name: path.read_text() for path in tree.iterdir()} == {
        "a.txt": "a\n",
        "z.txt": "z\n",
    }
    assert [path.name for path in journals.iterdir()] == ["lock"]
