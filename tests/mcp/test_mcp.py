"""testcell mcp, through the official client and through raw messages."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest
from support import NODE_MODULES, TESTCELL, cli, needs, run
from support.library import PYTHON, bug, harmless

STATELESS = {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}


@pytest.fixture
def repo(make_repo):
    return make_repo(PYTHON)


def request(number, method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}) + "\n"


def exchange(repo, *lines):
    result = cli("mcp", input="".join(lines), cwd=repo.path)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


@needs("node")
def test_the_official_client_lists_and_calls_the_tools(repo):
    good, bad = (repo.patch(change(repo)).read_text() for change in (harmless, bug))
    edge = "from fines import fine\n\n\ndef test_edge():\n    assert fine(4) == 100\n"
    calls = [
        {"name": "scan", "arguments": {"patch": bad}},
        {"name": "gate", "arguments": {"patch": bad, "apply": True}},
        {"name": "gate", "arguments": {"patch": good, "apply": True}},
        {"name": "check", "arguments": {}},
        {"name": "prove", "arguments": {"proposals": {"test_edge.py": edge}}},
    ]
    client = Path(__file__).with_name("client.cjs")
    result = run(["node", client, NODE_MODULES, TESTCELL, repo.path, json.dumps(calls)])
    assert result.returncode == 0, result.stderr
    seen = json.loads(result.stdout)
    assert [tool["name"] for tool in seen["tools"]] == ["gate", "check", "scan", "prove"]
    verdicts = [answer["structuredContent"]["verdict"] for answer in seen["results"]]
    assert verdicts == ["PASS", "REJECT", "MERGE", "MERGE", "HELD"]
    assert not any(answer["isError"] for answer in seen["results"])
    assert "test_daily" in seen["results"][1]["content"][0]["text"]
    assert "running pytest" in seen["progress"] and "* 5 * 5" in repo.read("fines.py")


@pytest.mark.parametrize(
    "arguments, said",
    [
        ({"apply": True}, "--apply"),
        ({"test": "true"}, 'no argument "test"'),
        ({"accept": ["regression"]}, 'no argument "accept"'),
        ({"network": "all"}, 'no argument "network"'),
        ({"repo": "../other"}, "not among the directories"),
        ({"repo": "link"}, "not among the directories"),
        ({"repo": "tests"}, "not the top"),
        ({"patch": 5}, "must be a string"),
    ],
)
def test_a_call_cannot_choose_how_or_where(repo, make_repo, arguments, said):
    patch = repo.patch(harmless(repo)).read_text()
    (repo.path / "link").symlink_to(make_repo(PYTHON, "other").path)
    call = request(1, "tools/call", name="gate", arguments={"patch": patch, **arguments})
    (reply,) = exchange(repo, call)
    assert reply["result"]["isError"] and said in reply["result"]["content"][0]["text"]
    assert "* 25" in repo.read("fines.py")


def test_the_stateless_revision_and_protocol_errors(repo):
    discovered, listed, *errors = exchange(
        repo,
        request(1, "server/discover", _meta=STATELESS),
        request("two", "tools/list", _meta=STATELESS),
        '{"jsonrpc": "2.0", "method": "notifications/initialized"}\n\n',
        request(3, "tools/list", _meta=dict.fromkeys(STATELESS, "1999-01-01")),
        "{nonsense\n",
        request(4, "resources/list"),
        request(5, "tools/call", name="shell"),
        request(6, "tools/call", name="scan", arguments={"patch": "a\0b"}).strip(),
    )
    assert "2026-07-28" in discovered["result"]["supportedVersions"]
    assert (listed["id"], listed["result"]["resultType"]) == ("two", "complete")
    assert "apply" not in listed["result"]["tools"][0]["inputSchema"]["properties"]
    assert [reply["error"]["code"] for reply in errors] == [-32022, -32700, -32601, -32602, -32602]


def is_running(marker):
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if marker in path.read_bytes():
                return True
        except OSError:
            continue
    return False


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.1)
    return False


def test_cancelling_ends_the_tests_and_sends_no_result(repo):
    patch = repo.patch(harmless(repo)).read_text()
    seconds = f"300.{os.getpid()}"
    marker = f"sleep\0{seconds}\0".encode()
    argv = [TESTCELL, "mcp", "--test", f"sleep {seconds}", repo.path]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        server.stdin.write(request(1, "tools/call", name="gate", arguments={"patch": patch}))
        server.stdin.flush()
        assert wait_until(lambda: is_running(marker))
        cancel = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}
        output, _ = server.communicate(json.dumps(cancel) + "\n" + request(2, "ping"), timeout=120)
    assert [json.loads(line)["id"] for line in output.splitlines()] == [2]
    assert wait_until(lambda: not is_running(marker))
