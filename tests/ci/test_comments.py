"""`testcell comment`, against a mock of each forge on the loopback."""

import json

from ci.forges import ACTIONS, STRANGER, TOKEN, US
from reports.views import read
from support import TESTCELL, cli, needs, run

MERGE = {"verdict": "MERGE", "summary": "4 tests pass", "findings": []}
REJECT = {"verdict": "REJECT", "summary": "t fails", "findings": []}


def comment(forge, record, *arguments, status=0, env=None):
    given = [*forge.options, "--number=5", *arguments]
    result = cli("comment", "-", *given, input=json.dumps(record), env=forge.env | (env or {}))
    assert result.returncode == status, result.stderr
    assert TOKEN not in result.stdout + result.stderr + json.dumps(forge.comments)
    return result.stdout + result.stderr


def rejection(count, text):
    finding = {"code": "regression", "severity": "reject", "message": text, "path": text}
    finding |= {"detail": text, "output": text, "rerun": text}
    step = {"command": text, "after": "failed"}
    return {**REJECT, "summary": text, "findings": [finding] * count, "steps": [step] * count}


def test_one_comment_is_updated_wherever_it_lies(forge):
    for _ in range(150):
        forge.add("earlier", US)
    assert "Wrote" in comment(forge, REJECT)
    ours = forge.comments[-1]
    assert "REJECT" in ours["body"]
    for _ in range(150):
        forge.add(f"> {ours['body']}", US)
    assert "Updated" in comment(forge, MERGE)
    assert len(forge.comments) == 301 and "MERGE" in ours["body"] and "REJECT" not in ours["body"]
    assert not any("never-follow" in path for _, path in forge.requests)


def test_each_name_has_its_own(forge):
    for name in ("py3.11", "py3.1", "py3.11"):
        comment(forge, MERGE, f"--name={name}")
    assert len(forge.comments) == 2
    assert "--name takes" in comment(forge, MERGE, "--name=a-->", status=2)


def test_a_strangers_copy_is_not_taken_for_ours(forge):
    forge.user = ACTIONS if forge.is_github else US
    comment(forge, MERGE)
    copy = forge.add(forge.comments.pop()["body"], STRANGER)
    assert "Wrote" in comment(forge, REJECT)
    assert "Updated" in comment(forge, REJECT)
    assert "MERGE" in copy["body"] and len(forge.comments) == 2


def test_outside_text_stays_text(forge):
    text = f"@all #1 !2 https://example.invalid <img src=x> [a](b) `c` {TOKEN}\n```\n/merge\n-->"
    comment(forge, rejection(2, text))
    marker, body = forge.comments[0]["body"].split("\n", 1)
    assert marker.startswith("<!--") and marker.endswith("-->")
    assert "@all #1 !2 https://example.invalid <img src=x>" in read("markdown", body)
    # GitLab obeys a quick action at the start of a line.
    assert not any(line.lstrip().startswith("/") for line in body.splitlines())


def test_a_long_report_is_cut_between_findings(forge):
    record = rejection(300, ("é" * 300 + "\n") * 30)
    for longest in (65536, 9000):
        forge.longest = longest
        comment(forge, record)
        (only,) = forge.comments
        assert len(only["body"].encode()) <= longest and "more findings" in only["body"]
        assert "é" in read("markdown", only["body"].split("\n", 1)[1])


def test_rate_limits_are_waited_for_within_reason(forge):
    secondary = 403 if forge.is_github else 429, "a secondary rate limit", {"Retry-After": 0}
    forge.faults = [("GET", *forge.limited(1)), ("POST", *secondary)]
    comment(forge, MERGE)
    assert len(forge.comments) == 1 and not forge.faults
    forge.faults, forge.requests = [("GET", *forge.limited(3000))], []
    assert "asks for a wait of" in comment(forge, REJECT, status=2)
    assert len(forge.requests) == 1
    forge.faults = [("GET", *secondary)] * 9
    assert "after 5 tries" in comment(forge, REJECT, status=2)


def test_a_write_whose_reply_was_lost_is_not_made_twice(forge):
    forge.loses_reply = True
    comment(forge, MERGE)
    assert len(forge.comments) == 1


def test_a_token_that_may_not_write_is_told_what_it_needs(forge):
    forge.may_write = False
    needed = "pull-requests: write" if forge.is_github else "the scope 'api'"
    assert needed in comment(forge, MERGE, status=2)
    assert [method for method, _ in forge.requests].count("POST") == 1


def test_mistakes_are_named(forge):
    (variable,) = forge.env
    assert f"set {variable}" in comment(forge, MERGE, status=2, env={variable: ""})
    wrong = comment(forge, MERGE, status=2, env={variable: "wrong-but-secret"})
    assert "wrong, or has expired" in wrong and "but-secret" not in wrong
    assert "check --api-url, --project and --number" in comment(
        forge, MERGE, "--number=6", status=2
    )
    assert "not a record" in comment(forge, {}, status=2)
    forge.faults = [("GET", 301, "", {"Location": f"{forge.url}/never-follow"})]
    assert "redirects are not followed" in comment(forge, MERGE, status=2)
    assert not forge.comments


@needs("ldd")
def test_the_front_end_has_no_http_client():
    assert "curl" not in run(["ldd", TESTCELL]).stdout
