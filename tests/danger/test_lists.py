"""Allow and deny lists, and the operator's own rules."""

import pytest

FILES = {"tools/a.py": "eval(x)\n", "b.js": "eval(x)\n", "c.py": "import os\nos.system(x)\n"}
SOCKETS = """\
; rule: raw-socket
; class: network
; reason: opens a socket
; language: python
((call) @finding
  (#calls? @finding "socket.socket"))
"""
OPENS_SOCKET = {"a.py": "from socket import socket as connect\nconnect()\n"}


def paths(found):
    return {finding["path"] for finding in found}


@pytest.mark.parametrize("owner", ["operator", "repository"])
@pytest.mark.parametrize(
    ("entry", "left"),
    [
        ({"rule": "eval"}, {"c.py"}),
        ({"class": "process"}, {"tools/a.py", "b.js"}),
        ({"language": "python"}, {"b.js"}),
        ({"path": "tools/**"}, {"b.js", "c.py"}),
        ({"rule": "eval", "language": "javascript", "reason": "a REPL"}, {"tools/a.py", "c.py"}),
    ],
)
def test_an_allowance_covers_what_it_names(findings, owner, entry, left):
    lists = {"danger": {"allow": [entry]}}
    request = lists if owner == "operator" else {"config": lists}
    assert paths(findings({}, FILES, **request)) == left


def test_a_denial_beats_every_allowance(findings):
    everything = {"allow": [{"path": "**"}]}
    policy = {**everything, "deny": [{"class": "process", "reason": "audited"}]}
    (finding,) = findings({}, FILES, danger=policy, config={"danger": everything})
    assert finding["path"] == "c.py"
    assert "operator" in finding["hint"]
    assert "audited" in finding["hint"]


def test_a_denied_construct_is_not_mild(findings):
    change = {"tests/test_a.py": "getattr(a, b)\n"}
    (finding,) = findings({}, change, config={"danger": {"deny": [{"class": "dynamic"}]}})
    assert "mild" not in finding


def test_a_move_out_of_an_allowed_path_is_new(findings):
    lists = {"allow": [{"path": "tools/**"}]}
    assert paths(findings({"tools/a.py": "eval(x)"}, {"a.py": "eval(x)"}, danger=lists)) == {"a.py"}


@pytest.mark.parametrize(
    ("entry", "meant"),
    [
        ({"rule": "shell-comand"}, "shell-command"),
        ({"class": "deserialization"}, "deserialisation"),
        ({"language": "pyton"}, "python"),
    ],
)
def test_a_misspelt_entry_is_an_error(review, entry, meant):
    error = review({}, {"notes.md": ""}, config={"danger": {"deny": [entry]}})["error"]
    assert ".testcell.json" in error
    assert f'did you mean "{meant}"' in error


def test_the_operator_adds_a_rule(findings, tmp_path):
    (tmp_path / "sockets.scm").write_text(SOCKETS)
    assert findings({}, OPENS_SOCKET) == []
    for path in (tmp_path, tmp_path / "sockets.scm"):
        (finding,) = findings({}, OPENS_SOCKET, danger={"rules": [str(path)]})
        assert (finding["rule"], finding["class"], finding["line"]) == ("raw-socket", "network", 2)


def test_a_rule_may_wait_for_a_denial(findings, tmp_path):
    (tmp_path / "a.scm").write_text(SOCKETS.replace("; language", "; default: allow\n; language"))
    policy = {"rules": [str(tmp_path)]}
    assert findings({}, OPENS_SOCKET, danger=policy) == []
    config = {"danger": {"deny": [{"rule": "raw-socket"}]}}
    assert paths(findings({}, OPENS_SOCKET, danger=policy, config=config)) == {"a.py"}


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("(call)", "(cal)", "a.scm:5: this is not a valid query for python"),
        ("#calls?", "#cals?", 'did you mean "calls?"'),
        ("@finding", "@call", "@finding"),
        ("; reason: opens a socket\n", "", "; reason:"),
        ("; language: python\n", "", "; language:"),
        ("raw-socket", "eval", "exists already"),
        ('#calls? @finding "socket.socket"', '#match? @finding "("', "regular expression"),
        ('"socket.socket"))', '"socket.socket")) (call) @finding', "line of its own"),
    ],
)
def test_a_broken_rule_is_an_error(review, tmp_path, old, new, complaint):
    (tmp_path / "a.scm").write_text(SOCKETS.replace(old, new))
    assert complaint in review({}, {"a.py": "x = 1"}, danger={"rules": [str(tmp_path)]})["error"]
