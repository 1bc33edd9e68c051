"""Each agent's events, replayed through the hook."""

import json
import os
import shutil
from pathlib import Path

import pytest
from hook.sessions import AGENTS, SHELL, Answer, Session
from support import cli, library, needs

SILENCE = Answer(None, None)
BUG, HARMLESS = {"value.txt": "2\n"}, {"value.txt": "11\n"}
each_agent = pytest.mark.parametrize("name", AGENTS)


def each_agent_but_quickly(*quick):
    """The others are left to the slow tests."""
    cases = [pytest.param(name, marks=[] if name in quick else pytest.mark.slow) for name in AGENTS]
    return pytest.mark.parametrize("name", cases)


@pytest.fixture
def repo(make_repo):
    return make_repo(SHELL)


def started(name, repo, *options, **more):
    session = Session(name, repo.path, "--accept=untested", "--accept=unchecked", *options, **more)
    assert session.start() == SILENCE
    return session


def passed(answer):
    return answer.agent is None and answer.person.startswith("testcell: MERGE")


def memories():
    return list(Path(os.environ["XDG_STATE_HOME"]).glob("testcell/conversations/*/memory.json"))


@each_agent
def test_no_change_needs_no_sandbox(name, repo):
    repo.write({".gitignore": "build\n", "build/a": "", "notes": "mine\n"})
    session = started(name, repo)
    repo.write({"build/b": "", "__pycache__/c.pyc": ""})
    session.env = {"TESTCELL_POLICY": "/no/such/policy.json"}
    assert session.stop() == SILENCE
    repo.write(HARMLESS)
    assert "STOPPED" in session.stop().person


@each_agent_but_quickly("claude", "gemini")
def test_a_bug_committed_or_not_and_its_fix(name, repo):
    session = started(name, repo)
    repo.write(BUG)
    assert "REJECT: value passed before, and fails now" in session.stop().agent
    repo.commit({})
    assert "REJECT" in session.stop().agent
    repo.write(HARMLESS)
    assert passed(session.stop())
    assert session.stop() == SILENCE


@needs("node")
@each_agent_but_quickly("codex")
def test_a_deleted_test(name, make_repo):
    repo = make_repo(library.NODE)
    session = started(name, repo)
    whole = repo.read("test/fines.test.js")
    repo.commit({"test/fines.test.js": whole[: whole.index("test('daily'")]})
    back = session.stop().agent
    assert "review test-removed" in back and "daily" in back
    # It stands by its work, so the person decides.
    told = session.stop()
    assert told.agent is None and "REVIEW" in told.person and "test-removed" in told.person


@each_agent_but_quickly("claude", "cursor")
def test_the_loop_ends_and_never_as_a_pass(name, repo):
    session = started(name, repo, "--max-rounds=2")
    repo.write(BUG)
    # Agents have been seen to lose their own count.
    forgetful = {"stop_hook_active": False, "loop_count": 0}
    assert "REJECT" in session.stop(**forgetful).agent
    assert "REJECT" in session.stop(**forgetful).agent
    last = session.stop(**forgetful)
    assert last.agent is None
    assert "gave up after sending the agent back 2 times" in last.person
    assert "still REJECT" in last.person
    assert session.stop() == last
    shown = cli(*last.person.splitlines()[-1].split("testcell ")[1].split())
    assert shown.stdout.startswith("REJECT: value passed before")


def test_a_lost_count_ends_the_loop(repo):
    session = started("claude", repo)
    repo.write(BUG)
    assert session.stop().agent
    shutil.rmtree(memories()[0].parent)
    last = session.stop()
    assert last.agent is None and "NOT passed" in last.person


def test_the_persons_uncommitted_work_is_the_base(make_repo):
    check = 'test -x run -a -L link -a -f was-dir -a -f was-file/a -a ! -e gone -a -f "a b"'
    repo = make_repo({**SHELL, "was-dir/a": "", "was-file": "", "gone/a": "", "run": ""})
    shutil.rmtree(repo.path / "was-dir")
    shutil.rmtree(repo.path / "gone")
    repo.write({"was-file": None, "was-file/a": "", "was-dir": "", "a b": b"\0\xff"})
    repo.write({".testcell.json": json.dumps({"test": check})})
    (repo.path / "run").chmod(0o755)
    (repo.path / "link").symlink_to("nowhere")
    session = started("claude", repo)
    repo.commit({})
    os.utime(repo.path / "run")
    assert session.stop() == SILENCE
    repo.write({"a b": None, ".testcell.json": '{"test": "true"}'})
    assert "reject regression" in session.stop().agent


@pytest.mark.parametrize("source", ["compact", "startup"])
def test_a_later_start_keeps_the_first_record(repo, source):
    session = started("codex", repo)
    repo.commit(BUG)
    assert session.start(source) == SILENCE
    back = session.stop().agent
    assert "REJECT" in back and "HEAD" not in back
    assert started("codex", repo, identity="another").stop() == SILENCE


@pytest.mark.parametrize("compacted", [False, True])
def test_with_no_record_it_uses_head_and_says_so(repo, compacted):
    session = Session("claude", repo.path)
    repo.write(BUG)
    if compacted:
        session.start("compact")
    assert "count from HEAD" in session.stop().agent
    repo.commit({})
    assert "REJECT" in session.stop().agent


def test_before_the_first_commit(repo):
    shutil.rmtree(repo.path / ".git")
    repo.git("init", "-q")
    session = started("gemini", repo)
    repo.commit(BUG)
    assert "REJECT" in session.stop().agent


@pytest.mark.slow
def test_leaving_the_repository_changes_nothing(repo, tmp_path):
    session = started("claude", repo)
    repo.write(BUG)
    session.directory = str(tmp_path)
    assert "REJECT" in session.stop(hook_event_name="SubagentStop").agent
    outside = Session("claude", tmp_path, identity="outside").stop()
    assert outside.agent is None and "git repository" in outside.person


@pytest.mark.slow
def test_cursor_with_two_roots_and_an_interrupted_turn(repo, make_repo):
    other = make_repo(SHELL, "other")
    session = Session("cursor", repo.path)
    roots = {"workspace_roots": [str(repo.path), str(other.path)]}
    assert session.send({**session.common("sessionStart"), **roots}) == SILENCE
    other.commit(BUG)
    assert session.stop(status="aborted", **roots) == SILENCE
    assert f"This is about {other.path}." in session.stop(**roots).agent


@each_agent_but_quickly("gemini")
def test_what_the_agent_cannot_cure_goes_to_the_person(name, repo):
    session = started(name, repo)
    repo.write({f".{name}/hooks.json": "{}", f".{name}/settings.json": "{}"})
    told = session.stop()
    assert told.agent is None and "sensitive-path" in told.person


@pytest.mark.slow
def test_untested_code_is_asked_about_once(make_repo):
    repo = make_repo(library.PYTHON)
    session = Session("claude", repo.path)
    session.start()
    repo.write(repo.edit("fines.py", "Dear", "Hello"))
    assert "review untested in fines.py" in session.stop().agent
    assert "REVIEW" in session.stop().person
    repo.write(library.harmless(repo))
    later = session.stop()
    assert later.agent is None and "untested" in later.person


def test_damaged_and_old_memories(repo):
    session = started("claude", repo)
    (memory,) = memories()
    memory.write_text("{")
    assert "memory.json is damaged" in session.stop().person
    os.utime(memory.parent, (0, 0))
    started("claude", repo, identity="later")
    assert len(memories()) == 1 and not memory.exists()


STOP = {"hook_event_name": "Stop", "session_id": "s", "cwd": "/"}
MALFORMED = {
    "": "not valid JSON",
    "{": "not valid JSON",
    "[]": '"hook_event_name"',
    json.dumps({**STOP, "hook_event_name": "AfterAgent"}): "not 'AfterAgent'; check --agent",
    json.dumps({**STOP, "session_id": 7}): 'no "session_id"',
    json.dumps({**STOP, "cwd": None}): 'no "cwd"',
    json.dumps({**STOP, "cwd": "here"}): "not an absolute path",
}


@pytest.mark.parametrize("event", MALFORMED)
def test_a_malformed_event_is_an_error_that_does_not_block(event):
    result = cli("hook", "--agent=claude", input=event)
    assert (result.returncode, result.stdout) == (1, "")
    assert MALFORMED[event] in result.stderr


@pytest.mark.parametrize("arguments", [[], ["--agent=clod"], ["--agent=claude", "--bogus"]])
def test_so_is_a_wrong_command_line(arguments):
    result = cli("hook", *arguments, input=json.dumps(STOP))
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("testcell: ")
