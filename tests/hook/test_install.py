"""`hook install` and `hook uninstall`."""

import json
import os

import pytest
from hook.sessions import AGENTS, SHELL, Session
from support import TESTCELL, cli, run

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
}
EVENTS = {"gemini": ["SessionStart", "AfterAgent"], "cursor": ["sessionStart", "stop"]}


@pytest.fixture
def repo(make_repo):
    return make_repo(SHELL)


def hook(repo, *arguments, **options):
    result = cli("hook", *arguments, cwd=repo.path, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def hooks_in(path, event):
    entries = json.loads(path.read_text())["hooks"][event]
    return [one for entry in entries for one in entry.get("hooks", [entry])]


@pytest.mark.parametrize("name", AGENTS)
def test_all_else_is_kept_and_it_can_be_repeated(repo, name):
    start, stop = EVENTS.get(name, ["SessionStart", "Stop"])
    theirs = {"command": "notify-send 'done é'"}
    settings = {
        "version": 1,
        "hooks": {stop: [theirs if name == "cursor" else {"hooks": [theirs]}], "Other": []},
        "more": {"list": [1, 2.5, None, {}], "big": 1234567890123, "text": 'a\t"b"'},
    }
    before = json.dumps(settings, indent=4, ensure_ascii=False) + "\n"
    path = repo.path / FILES[name]
    repo.write({FILES[name]: before.encode()})
    path.chmod(0o600)
    assert "Added" in hook(repo, "install", name)
    once = path.read_text()
    assert "already" in hook(repo, "install", name)
    assert path.read_text() == once
    assert hooks_in(path, stop)[0] == theirs
    (first,), (_, last) = hooks_in(path, start), hooks_in(path, stop)
    assert first["command"] == last["command"] == f"{TESTCELL} hook --agent {name}"
    assert last["timeout"] == (1_800_000 if name == "gemini" else 1800)
    assert "Removed" in hook(repo, "uninstall", name)
    assert "not in" in hook(repo, "uninstall", name)
    assert (path.read_text(), path.stat().st_mode & 0o777) == (before, 0o600)


def test_the_installed_command_runs_with_its_options(repo):
    hook(repo, "install", "claude", "--max-rounds=9")
    path = {"PATH": f"{TESTCELL.parent}:{os.environ['PATH']}"}
    secret = {"TESTCELL_DB_URL": "postgres://u:secret@localhost/db"}
    hook(repo, "install", "claude", "--test", "test ! -e 'a b'", env={**path, **secret})
    (only,) = hooks_in(repo.path / FILES["claude"], "Stop")
    assert only["command"].startswith("testcell hook --agent claude '--test=")
    assert "secret" not in only["command"] and "rounds" not in only["command"]
    repo.commit({})
    repo.write({"a b": ""})
    event = json.dumps(Session("claude", repo.path).common("Stop"))
    answer = run(["sh", "-c", only["command"]], input=event, env=path)
    assert json.loads(answer.stdout)["decision"] == "block"


def test_the_users_own_settings(repo, tmp_path):
    home = tmp_path / "home"
    (home / ".cursor").mkdir(parents=True)
    (home / "dotfile").write_bytes(b'\xef\xbb\xbf{\r\n\t"a": 1\r\n}\r\n')
    (home / ".cursor/hooks.json").symlink_to("../dotfile")
    hook(repo, "install", "cursor", "--user", env={"HOME": home})
    assert (home / "dotfile").read_bytes().startswith(b'{\r\n\t"a": 1,\r\n\t"version": 1,')
    assert hooks_in(home / "dotfile", "stop")[0]["loop_limit"] is None
    hook(repo, "install", "codex", "--user", env={"HOME": home, "CODEX_HOME": home / "else"})
    assert hooks_in(home / "else/hooks.json", "Stop")
    assert repo.git("status", "--porcelain") == ""


def test_an_uninstall_makes_no_file(repo):
    hook(repo, "uninstall", "gemini")
    assert not (repo.path / ".gemini").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n// mine\n"a": 1}', "settings.json:2: not valid JSON"),
        ("[]", "not a JSON object"),
        ('{"hooks": []}', '"hooks" is not a JSON object'),
        ('{"hooks": {"AfterAgent": {}}}', "is not a list"),
    ],
)
def test_settings_that_cannot_be_kept_are_left_alone(repo, text, cause):
    repo.write({FILES["gemini"]: text})
    result = cli("hook", "install", "gemini", cwd=repo.path)
    assert result.returncode == 2 and cause in result.stderr
    assert repo.read(FILES["gemini"]) == text


def test_a_repository_cannot_send_the_edit_elsewhere(repo, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (repo.path / ".claude").symlink_to(tmp_path / "elsewhere")
    assert "leads out of the repository" in cli("hook", "install", "claude", cwd=repo.path).stderr
    assert not list((tmp_path / "elsewhere").iterdir())


def test_mistakes_are_named(repo, tmp_path):
    assert "name one of claude" in cli("hook", "install", "aider", cwd=repo.path).stderr
    assert "hook install claude" in cli("hook", "instal", "claude", cwd=repo.path).stderr
    assert "--user" in cli("hook", "install", "claude", cwd=tmp_path).stderr
