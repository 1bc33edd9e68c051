"""Runs prove, and stands in for a model provider."""

import json
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import cli, write_files

EXIT_STATUS = {"HELD": 0, "DRY-RUN": 0, "BROKEN": 1, "STOPPED": 2}
UNCONFINED = {"TESTCELL_BACKEND": "local", "TESTCELL_ALLOW_UNSAFE_LOCAL": "1"}
KEY = "canary-4f1d8c2b7a9e"


class Proof(dict):
    @property
    def sorted(self):
        """The code of each finding, by the end of its test's id."""
        return {found["test"].split("::")[-1]: found["code"] for found in self["findings"]}

    @property
    def paths(self):
        return [proposal.get("path") for proposal in self["proposals"]]


def proposals(repo, files):
    directory = tempfile.mkdtemp(dir=repo.path.parent)
    write_files(directory, files)
    return ["--proposals", directory]


def prove(repo, verdict, *arguments, **options):
    result = cli("prove", "--json", *arguments, cwd=repo.path, **options)
    assert result.stdout, result.stderr
    proof = Proof(json.loads(result.stdout))
    assert (proof["verdict"], result.returncode) == (verdict, EXIT_STATUS[verdict]), result.stdout
    assert KEY not in result.stdout + result.stderr
    return proof


def as_reply(files):
    blocks = (f"FILE: {name}\n```\n{text}```\n" for name, text in files.items())
    return "Here are the tests.\n\n" + "\n".join(blocks)


class Provider(ThreadingHTTPServer):
    """Gives its `replies` in turn: (status, body, headers), or None to stay silent."""

    def __init__(self, name):
        super().__init__(("127.0.0.1", 0), Handler)
        self.name, self.replies, self.requests = name, [], []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}" + ("/v1/" if name == "openai" else "")
        self.env = {f"{name.upper()}_BASE_URL": self.url, f"{name.upper()}_API_KEY": KEY}

    def says(self, text, ending="complete"):
        if self.name == "openai":
            reason = "length" if ending == "cut-off" else "stop"
            refused = ending == "refusal"
            message = {"content": None if refused else text, "refusal": text if refused else None}
            body = {
                "choices": [{"index": 0, "message": message, "finish_reason": reason}],
                "usage": {"prompt_tokens": 100, "completion_tokens": 20},
            }
        else:
            reason = {"complete": "end_turn", "cut-off": "max_tokens", "refusal": "refusal"}[ending]
            body = {
                "content": [{"type": "thinking", "thinking": "?"}, {"type": "text", "text": text}],
                "stop_reason": reason,
                "usage": {"input_tokens": 100, "output_tokens": 20},
            }
        self.replies.append((200, body, {}))

    def fails(self, status, message="no", headers=None, **more):
        self.replies.append((status, {"error": {"message": message, **more}}, headers or {}))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "headers": self.headers, "body": body})
        reply = self.server.replies.pop(0)
        if reply is None:
            self.server.closing.wait(60)
            return
        status, content, headers = reply
        content = json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
