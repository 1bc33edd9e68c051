"""--shell and --explain, which let a person look at the sandbox of a gate's tests."""

import re

import pytest
from support import TESTCELL, cli, library, write_files
from support.terminal import on_terminal

PROMPT = r"\(testcell\) \$ "


def rows(text):
    """What --explain says of each thing, by section."""
    sections = [part.split("\n", 1) for part in text.strip().split("\n\n")[1:]]
    return {title: dict(re.findall(r"  (.*)\n {6}(.*)", body)) for title, body in sections}


def test_the_shell_opens_on_the_run_that_failed(make_repo):
    repo = make_repo(library.PYTHON)
    patch = repo.patch(library.bug(repo))
    repo.write({"sub/.env": "canary"})
    gate = [TESTCELL, "gate", repo.path, patch, "--shell", "--env=CHOSEN=yes"]
    with on_terminal(gate, env={"UNLISTED": "canary"}) as terminal:
        terminal.expect(f"REJECT(?s:.*){PROMPT}")
        terminal.type(
            "env; cat sub/.env; git show HEAD:fines.py | cat; touch made; run-tests; echo =$?\n"
        )
        said = terminal.expect(r"(?s).*=1\s+" + PROMPT)[0]
        assert "CHOSEN=yes" in said and "canary" not in said and "test_daily" in said
        terminal.type(f"git apply -R --check - <<'END'; echo patched-$?\n{patch.read_text()}END\n")
        terminal.expect(r"patched-0\s+" + PROMPT)
        terminal.type("\x04")
        assert terminal.wait() == 1
        assert terminal.modes == terminal.modes_before
    assert not (repo.path / "made").exists()


def test_the_shell_has_the_bases_tests_if_those_failed(make_repo):
    test = "from shop import rate\n\n\ndef test_rate():\n    assert rate() == 1\n"
    repo = make_repo({"shop.py": "def rate():\n    return 1\n", "test_shop.py": test})
    patch = repo.patch({**repo.edit("shop.py", "1", "2"), **repo.edit("test_shop.py", "1", "2")})
    with on_terminal([TESTCELL, "gate", repo.path, patch, "--shell"]) as terminal:
        terminal.expect(f"base's version of the tests(?s:.*){PROMPT}")
        terminal.type("cat shop.py test_shop.py; exit\n")
        terminal.expect("return 2(?s:.*)== 1")
        assert terminal.wait() == 3


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--shell"], "needs a terminal"),
        (["--shell", "--apply"], "exclude each other"),
        (["--explain", "--apply"], "exclude each other"),
        (["--explain", "--via=/nonexistent"], "leave out --via"),
    ],
)
def test_what_cannot_go_with_them(make_repo, flags, cause):
    repo = make_repo(library.PYTHON)
    assert cause in repo.gate(library.harmless(repo), *flags)["cause"]


def test_a_gate_is_explained_and_none_of_its_code_runs(make_repo, tmp_path):
    # Whatever loads this never ends, and the install would leave a layer in the cache.
    hang = "import time\ntime.sleep(600)\n"
    settings = '{"install": "sleep 600"}'
    repo = make_repo(
        {**library.PYTHON, "conftest.py": hang, "pytest.py": hang, ".testcell.json": settings}
    )
    patch = repo.patch(library.harmless(repo))
    repo.write({"sub/.env": "canary"})
    result = cli("gate", repo.path, patch, "--explain", "--network=install", timeout=100)
    assert result.returncode == 0, result.stderr
    assert result.stdout.startswith("The sandbox for pytest")
    said = rows(result.stdout)
    assert "credential" in said["Hidden"][f"{repo.path}/sub/.env"]
    assert "writable" in said["Shown"][str(repo.path)]


def test_what_a_run_explains_is_what_it_gets(make_repo, tmp_path):
    repo = make_repo({"kept": "1"})
    repo.write({".env": "canary", "sub/.env": "deeper"})
    write_files(tmp_path, {"da\x1bta/file": "1"})
    options = ["--ro", tmp_path / "da\x1bta", "--env=GIVEN=1"]
    settings = {"cwd": repo.path, "env": {"MY_TOKEN": "canary", "OTHER": "canary", "TZ": "UTC"}}
    result = cli("run", "--explain", *options, "--", "sleep", "600", timeout=100, **settings)
    assert "canary" not in result.stdout and "\x1b" not in result.stdout
    said = rows(result.stdout)
    assert "read-only: you gave --ro" in said["Shown"].values()
    assert said["Variables passed on"]["GIVEN=1"] == "you gave --env"
    secrets, others = said["Variables held back"]
    assert "MY_TOKEN" in secrets.split() and "OTHER" in others.split()
    assert [path for path in said["Hidden"] if path.endswith(".env")] == [f"{repo.path}/.env"]
    assert cli("run", "cat", ".env", "sub/.env", **settings).stdout == "deeper"
    names = {
        line.split("=")[0] for line in cli("run", *options, "env", **settings).stdout.split("\n")
    }
    assert names - {""} == {setting.split("=")[0] for setting in said["Variables passed on"]}
