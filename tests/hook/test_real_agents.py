"""The agents' own clients, from npm, with the hook that `hook install` gives them."""

import json
import os
import sys
from pathlib import Path

import pytest
from hook.sessions import SHELL
from support import ROOT, cli, needs, run

# `make test-agents` installs them.
CLIENTS = Path(os.environ.get("TESTCELL_TEST_AGENTS", ROOT / "build/agents"), "node_modules/.bin")


@pytest.mark.slow
@needs("node", "unshare")
@pytest.mark.parametrize("name", ["claude", "codex", "gemini"])
def test_it_is_sent_back_and_then_let_go(name, make_repo, tmp_path):
    if not (CLIENTS / name).exists():
        pytest.skip("needs the agents' clients: make test-agents")
    repo, home = make_repo(SHELL), tmp_path / "home"
    home.mkdir()
    assert cli("hook", "install", name, cwd=repo.path).returncode == 0
    # An empty environment and a new home, so that no key or setting of the user's is in reach.
    command = ["env", "-i", f"PATH={os.environ['PATH']}", f"HOME={home}"]
    as_oneself = [] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"]
    command += ["unshare", "--net", *as_oneself, sys.executable]
    script = Path(__file__).with_name("isolated_agent.py")
    result = run([*command, script, name, CLIENTS / name], cwd=repo.path, timeout=600)
    assert result.returncode == 0, result.stderr
    seen = json.loads(result.stdout)
    assert (seen["status"], seen["turns"]) == (0, [False, True]), seen["printed"]
    assert repo.read("value.txt") == "11\n"
    (memory,) = home.glob(".local/state/testcell/conversations/*/memory.json")
    (watched,) = json.loads(memory.read_text())["watched"]
    assert watched["settled"] and "told" not in watched and "from_head" not in watched
