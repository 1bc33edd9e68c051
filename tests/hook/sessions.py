"""An agent's side of the hook: the events of its documentation, and how it reads an answer."""

import json
from dataclasses import dataclass

from support import cli

AGENTS = ["claude", "codex", "gemini", "cursor"]
# Quick to judge: the tests of the hook need a verdict, and most need no framework.
SHELL = {
    ".testcell.json": '{"test": "sh test.sh"}\n',
    "value.txt": "1\n",
    "test.sh": """
        echo 1..1
        if grep -q 1 value.txt; then echo ok 1 - value; else echo not ok 1 - value; exit 1; fi
        """,
}


@dataclass
class Answer:
    agent: str | None  # what sends it back to work
    person: str | None


class Session:
    def __init__(self, name, directory, *options, identity="one", env=None):
        self.name, self.directory, self.options = name, str(directory), options
        self.identity, self.env = identity, env
        self.follow_ups, self.continuing = 0, False

    def common(self, event):
        if self.name == "cursor":
            return {
                "hook_event_name": event,
                "conversation_id": self.identity,
                "generation_id": "g",
                "model": "m",
                "cursor_version": "3.7.21",
                "workspace_roots": [self.directory],
                "user_email": None,
                "transcript_path": None,
            }
        own = {
            "claude": {"permission_mode": "default"},
            "codex": {"permission_mode": "default", "model": "m", "transcript_path": None},
            "gemini": {"timestamp": "2026-01-02T03:04:05.000Z"},
        }
        return {
            "hook_event_name": event,
            "session_id": self.identity,
            "transcript_path": "/nowhere/transcript.jsonl",
            "cwd": self.directory,
            **own[self.name],
        }

    def send(self, event):
        arguments = ["hook", "--agent", self.name, *self.options]
        result = cli(*arguments, input=json.dumps(event), cwd="/", env=self.env)
        assert result.returncode == 0, result.stderr
        answer = json.loads(result.stdout)
        if self.name == "cursor":
            assert set(answer) <= {"followup_message"}
            return Answer(answer.get("followup_message"), result.stderr.strip() or None)
        # Codex refuses an answer with any member that it does not know.
        assert set(answer) <= {"decision", "reason", "systemMessage"}
        assert answer.get("decision") == ("block" if answer.get("reason") else None)
        return Answer(answer.get("reason"), answer.get("systemMessage"))

    def start(self, source="startup"):
        if self.name != "cursor":
            return self.send({**self.common("SessionStart"), "source": source})
        own = {"session_id": self.identity, "is_background_agent": False, "composer_mode": "agent"}
        return self.send({**self.common("sessionStart"), **own})

    def stop_once(self, **members):
        active = {"stop_hook_active": self.continuing}
        event, own = {
            "claude": ("Stop", {**active, "last_assistant_message": "Done."}),
            "codex": ("Stop", {**active, "last_assistant_message": None, "turn_id": "t"}),
            "gemini": ("AfterAgent", {**active, "prompt": "Do it.", "prompt_response": "Done."}),
            "cursor": ("stop", {"status": "completed", "loop_count": self.follow_ups}),
        }[self.name]
        answer = self.send({**self.common(event), **own, **members})
        self.continuing = bool(answer.agent)
        self.follow_ups += self.continuing
        return answer

    def stop(self, **members):
        """Cursor's agent is asked to pass a notice on. It does, and must then be let go."""
        answer = self.stop_once(**members)
        if self.name == "cursor" and answer.agent and answer.agent.startswith("Change nothing"):
            assert answer.person in answer.agent
            assert self.stop_once().agent is None
            return Answer(None, answer.person)
        return answer
