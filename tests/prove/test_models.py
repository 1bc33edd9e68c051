"""Prove with a model: each provider is a mock on the loopback."""

import json
import os

import pytest
from prove.proofs import KEY, UNCONFINED, as_reply, proposals, prove
from support import LIBEXEC, cli, needs, run
from support.library import PYTHON, bug, harmless

both = pytest.mark.parametrize("provider", ["openai", "anthropic"], indirect=True)
EDGE = "from fines import fine\n\n\ndef test_edge():\n    assert fine(4) == 100\n"
REPLY = as_reply({"tests/test_edge.py": EDGE})
# It fails, so that all it saw is in the record.
SNOOP = """import glob


def test_snoop():
    seen = b""
    for path in glob.glob("/proc/[0-9]*/environ") + glob.glob("/proc/[0-9]*/cmdline") + [".env"]:
        try:
            seen += open(path, "rb").read()
        except OSError:
            pass
    assert b"PATH=" in seen
    assert b"canary-" + b"4f1d" not in seen
"""


def ask(provider, **more):
    request = {"provider": provider.name, "base_url": provider.url, "key": KEY, "model": "m"}
    request |= {"system": "", "messages": [], "max_tokens": 9, "max_requests": 6}
    request |= {"timeout_ms": 60000, **more}
    result = run([LIBEXEC / "testcell-ask"], input=json.dumps(request))
    assert KEY not in result.stdout + result.stderr
    return json.loads(result.stdout)


@both
def test_finds_a_planted_bug_and_holds_on_the_fix(make_repo, provider):
    repo = make_repo(PYTHON)
    broken, fixed = bug(repo), harmless(repo)
    repo.write({**broken, ".env": f"KEY={KEY}\n"})
    provider.says(REPLY)
    proof = prove(repo, "BROKEN", "--model", "small", "--intent", "Tidy", env=provider.env)
    assert proof.sorted == {"test_edge": "regression"}
    usage = {"requests": 1, "input_tokens": 100, "output_tokens": 20}
    assert proof["model"] == {"provider": provider.name, "name": "small", **usage}
    assert os.path.exists(proof["kept"] + "/tests/test_edge.py")

    repo.write(fixed)
    provider.says(as_reply({"tests/test_edge.py": EDGE + SNOOP}))
    assert prove(repo, "HELD", env=provider.env)["tests"]["passed"] == 2
    first = provider.requests[0]
    if provider.name == "openai":
        assert first["path"] == "/v1/chat/completions"
        assert first["headers"]["Authorization"] == f"Bearer {KEY}"
    else:
        assert first["path"] == "/v1/messages" and first["headers"]["x-api-key"] == KEY
        assert first["headers"]["anthropic-version"] and first["body"]["system"]
    assert "+    return min(days_late * 26" in first["body"]["messages"][-1]["content"]
    assert KEY not in json.dumps([request["body"] for request in provider.requests])


def test_no_child_inherits_the_key(make_repo, provider):
    repo = make_repo(PYTHON)
    repo.write(harmless(repo))
    # Unconfined, a test can read the environment of each process up to testcell's own.
    ancestors = f"""import os


def test_ancestors():
    pid, count = os.getpid(), 0
    while pid != {os.getpid()}:
        assert b"canary-" + b"4f1d" not in open(f"/proc/{{pid}}/environ", "rb").read()
        pid, count = int(open(f"/proc/{{pid}}/stat").read().rsplit(")")[-1].split()[1]), count + 1
    assert count > 1
"""
    provider.says(as_reply({"tests/test_up.py": ancestors}))
    assert prove(repo, "HELD", env=provider.env | UNCONFINED)["tests"]["passed"] == 1


def test_a_dry_run_shows_the_request_which_has_no_secret(make_repo, provider, tmp_path):
    pem = 'PEM = """-----BEGIN PRIVATE KEY-----\n' + "MIIbody\n" * 9
    pem += '-----END PRIVATE KEY-----"""\n'
    repo = make_repo({**PYTHON, ".env.test": "A=1\n", "pem.py": pem})
    repo.write({"pem.py": pem + "SIZE = 9\n"})
    token = "ghp_" + "a1" * 18
    pasted = f"{repo.read('fines.py')}\nTOKEN = '{token}'\nKEY = '{KEY}'\n"
    repo.write({"fines.py": pasted, ".env.test": "A=tracked\n", "deploy.yml": "pass: plain\n"})
    (tmp_path / "anthropic-api-key").write_text(KEY + "\n")
    provider.name = "anthropic"
    env = {"ANTHROPIC_BASE_URL": provider.url, "CREDENTIALS_DIRECTORY": tmp_path}
    preview = prove(repo, "DRY-RUN", "--dry-run", env=env)["request"]
    assert "| +KEY = '[key]'" in cli("prove", "--dry-run", cwd=repo.path, env=env).stdout
    assert not provider.requests
    provider.says("I would rather not.", "refusal")
    assert "declined" in prove(repo, "STOPPED", env=env)["cause"]
    (sent,) = provider.requests
    assert sent["body"] == preview["body"] and sent["headers"]["x-api-key"] == KEY
    for secret in (token, "MIIbody", "A=tracked", "pass: plain"):
        assert secret not in json.dumps(preview)


def test_a_cut_off_reply_is_asked_again_and_a_broken_test_repaired_once(make_repo, provider):
    repo = make_repo(PYTHON)
    repo.write(harmless(repo))
    typo = EDGE.replace("fine(4)", "fien(4)")
    provider.says(REPLY[:-20], "cut-off")
    provider.says(as_reply({"tests/test_a.py": typo, "tests/test_b.py": typo, "../x.py": EDGE}))
    provider.says(as_reply({"tests/test_a.py": EDGE, "tests/test_b.py": typo}))
    proof = prove(repo, "HELD", env=provider.env)
    assert (proof["tests"]["passed"], proof["tests"]["broken"]) == (1, 1)
    first, second, third = (request["body"] for request in provider.requests)
    assert second["max_completion_tokens"] > first["max_completion_tokens"]
    assert "NameError" in third["messages"][-1]["content"]
    assert proof["model"]["input_tokens"] == 300


@both
def test_passing_failures_are_retried(provider):
    provider.fails(429, headers={"Retry-After": "0.05"})
    provider.fails(529, headers={"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"})
    provider.fails(408, headers={"retry-after-ms": "10"})
    provider.says("fine")
    answer = ask(provider)
    assert (answer["text"], answer["requests"]) == ("fine", 4)


@both
def test_endings(provider):
    provider.says("I cannot help", "refusal")
    assert "I cannot help" in ask(provider)["error"]
    provider.says("half", "cut-off")
    assert ask(provider)["cut_off"]


@both
def test_a_retired_model_names_the_flag(provider):
    if provider.name == "openai":
        provider.fails(404, "The model `old-1` has been deprecated", code="model_not_found")
    else:
        provider.fails(404, "model: old-1", type="not_found_error")
    error = ask(provider, model="old-1")["error"]
    assert "'old-1', which may have been retired; name a current one with --model" in error


def test_a_server_that_knows_only_max_tokens(provider):
    provider.fails(400, "Unrecognized request argument supplied: max_completion_tokens")
    provider.says("fine")
    assert ask(provider, key="")["text"] == "fine"
    assert provider.requests[1]["body"]["max_tokens"] == 9
    assert "Authorization" not in provider.requests[1]["headers"]


@pytest.mark.parametrize(
    "failure, said",
    [
        ({"status": 401, "message": f"Incorrect API key provided: {KEY}"}, "OPENAI_API_KEY"),
        ({"status": 429, "code": "insufficient_quota"}, "billing"),
        ({"status": 429, "headers": {"Retry-After": "3600"}}, "3600 s"),
        ({"status": 500, "headers": {"x-should-retry": "false"}}, "500"),
        ({"status": 307, "headers": {"Location": "/elsewhere"}}, "redirects are not followed"),
        ({"status": 200}, "--provider"),
    ],
)
def test_lasting_failures_are_not(provider, failure, said):
    provider.fails(**failure)
    assert said in ask(provider)["error"]
    assert len(provider.requests) == 1


def test_silence_times_out_and_requests_are_capped(provider):
    provider.replies += [None, None]
    answer = ask(provider, timeout_ms=200, max_requests=2)
    assert answer["requests"] == 2
    assert "--max-requests" in answer["error"] and "timed out" in answer["error"]


def test_characterize_keeps_only_what_is_stable(make_repo, provider, tmp_path):
    source = PYTHON["fines.py"] + "\n        def ticket():\n"
    repo = make_repo({"fines.py": source + "            return __import__('os').urandom(9)\n"})
    calls = "fine(14)\nreminder(None)\nticket()\nfien(1)\n"
    provider.says(as_reply({"setup": "from fines import *\n", "calls": "fine(\n"}))
    provider.says(as_reply({"calls": calls}))
    kept = tmp_path / "kept"
    arguments = ["--characterize", "fines.py", "--keep-tests", kept]
    proof = prove(repo, "HELD", *arguments, env=provider.env)
    assert proof["tests"]["passed"] == 2 and len(proof["notes"]) == 2
    text = (kept / proof.paths[0]).read_text()
    assert "fine(14)), '350')" in text and "raises TypeError" in text and "ticket" not in text
    repo.write(bug(repo))
    assert prove(repo, "BROKEN", "--proposals", kept).sorted == {"test_call_001": "regression"}


HALF_JS = "exports.half = async (n) => [n / 2];\n"
HALF_GO = "package half\n\nfunc Half(n int) (int, error) {\n\treturn n / 2, nil\n}\n"


@pytest.mark.parametrize(
    "files, setup, call, expected",
    [
        pytest.param(
            {"half.js": HALF_JS},
            "const { half } = require('./half.js');",
            "half(5);",
            '"[ 2.5 ]"',
            marks=needs("node"),
        ),
        pytest.param(
            {"half.go": HALF_GO, "go.mod": "module half\n\ngo 1.19\n"},
            "",
            "Half(5)",
            '"2, <nil>"',
            marks=needs("go"),
        ),
    ],
    ids=["node", "go"],
)
def test_characterize_other_languages(make_repo, files, setup, call, expected):
    repo = make_repo(files)
    given = proposals(repo, {"setup": setup, "calls": call})
    proof = prove(repo, "HELD", "--characterize", next(iter(files)), *given)
    assert expected in proof["proposals"][0]["text"]
