"""However the report of a failing run is damaged, the gate does not give MERGE.

The failing test is a new one, in a new file, so the base's results cannot show that it is missing,
and where there is a planted test, that one explains the exit status.
"""

import json
import random
import sys
from pathlib import Path

import pytest
from support import BUILD, run
from support.adapter import PLANTED, Project, ask
from support.runners import FROM_NPM, RUNNERS, SHOPS, case, files_of

SEED = 12
MOST_LINES = 40  # of each file; beyond that, a sample
PLAIN = {
    "junit": "node --test --test-reporter=junit --test-reporter-destination=r.xml; exit $?",
    "tap": "node --test --test-reporter=tap; exit $?",
}


def garble(line, dice):
    at = dice.randrange(len(line))
    noise = dice.randbytes(dice.randint(1, 4))
    return dice.choice(
        [
            line[:at] + noise + line[at + len(noise) :],
            line[:at] + bytes([dice.choice(b"abcxyz019")]) + line[at + 1 :],
            line[:at] + line[dice.randrange(at, len(line)) + 1 :],
        ]
    )


def damages(content, dice):
    """Yields a label and the damaged bytes, or None for no file."""
    yield "missing", None
    lines = content.splitlines(keepends=True)
    for number in sorted(dice.sample(range(len(lines)), min(len(lines), MOST_LINES))):
        before, line, after = b"".join(lines[:number]), lines[number], b"".join(lines[number + 1 :])
        garbled = garble(line, dice)
        yield f"cut before {line}", before
        yield f"cut within {line}", before + line[: dice.randrange(len(line))]
        yield f"without {line}", before + after
        yield f"twice {line}", before + line + line + after
        yield f"garbled to {garbled}", before + garbled + after


def decide(scratch, suite, base, runs):
    paths = []
    for number, value in enumerate([suite, base, *runs]):
        paths.append(scratch / f"{number}.json")
        paths[-1].write_text(json.dumps(value, ensure_ascii=False), errors="surrogateescape")
    result = run([BUILD / "tests/gate/decide", *paths])
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


@pytest.mark.parametrize(
    ("name", "command"),
    [case(name, None, slow=name in SHOPS) for name in RUNNERS]
    + [case("node", command, label=label) for label, command in PLAIN.items()],
)
def test_no_damaged_report_gives_merge(tmp_path, name, command):
    files = {**files_of(name), **RUNNERS[name].failing}
    if command:
        files["run.sh"] = command
    python = sys.executable if name in ("pytest", "unittest") else None
    project = Project(tmp_path, files, command and "sh run.sh", python, name in FROM_NPM)
    failing = project.run(planted_test=PLANTED)
    del failing["planted"]
    passing = [
        test for test in failing["tests"] if "/z" not in test["id"] and "z::" not in test["id"]
    ]
    passing = [test for test in passing if test["status"] != "failed"]
    assert list(failing.statuses.values()).count("failed") == 1 and not failing.breaks, failing
    base = {
        **failing,
        "tests": passing,
        "exit_code": failing["exit_code"] * ("planted_test" in failing),
    }

    tree, request = project.last_run
    dice, labels, runs = random.Random(SEED), [], []
    reports = sorted(path for path in Path(request["reports"]).rglob("*") if path.is_file())
    for path in reports:
        content = path.read_bytes()
        for label, damaged in damages(content, dice):
            path.unlink(missing_ok=True) if damaged is None else path.write_bytes(damaged)
            labels.append(f"{path.name}: {label}")
            runs.append(ask("results", tree, **request))
        path.write_bytes(content)

    green, red, *verdicts = decide(tmp_path, request["suite"], base, [base, failing, *runs])
    assert (green, red) == ("MERGE", "REJECT") and len(verdicts) == len(labels) > 30
    assert [label for label, verdict in zip(labels, verdicts) if verdict == "MERGE"] == []
    print(f"{len(verdicts)} damaged reports, {verdicts.count('STOPPED')} left to a rerun")
