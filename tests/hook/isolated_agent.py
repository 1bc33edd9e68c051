"""Runs a real agent client against a mock model, in a network namespace with only a loopback.

The mock stands for the model and for its tools: it writes a bug and says that it is done, and
writes the fix once it is sent back. Prints whether each turn was that, and what the client printed.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

TASK = "Change the value, please."
SENT_BACK = "testcell judged your changes"
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
turns = []


def work(question):
    if TASK not in question:
        return "Nothing."
    turns.append(SENT_BACK in question)
    Path("value.txt").write_text("11\n" if SENT_BACK in question else "2\n")
    return "Fixed." if SENT_BACK in question else "Done."


def anthropic(text):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"m{len(turns)}", "type": "message", "role": "assistant", "model": "m"}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(text):
    item = {"type": "message", "role": "assistant", "id": f"m{len(turns)}"}
    item["content"] = [{"type": "output_text", "text": text}]
    return [
        {"type": "response.created", "response": {"id": "r"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r"}},
    ]


def google(text):
    content = {"role": "model", "parts": [{"text": text}]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": {}}]


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        question = self.rfile.read(int(self.headers["Content-Length"])).decode()
        ending = self.path.split("?")[0].replace(":", "/").split("/")[-1]
        api = {"messages": anthropic, "responses": openai, "streamGenerateContent": google}
        if ending not in api:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in api[ending](work(question)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def trust_hooks(codex, config):
    """As /hooks does when its user agrees: the settings keep the hash that Codex gives."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([codex, "app-server"], **pipes) as server:

        def call(method, params):
            print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin)
            server.stdin.flush()
            return next(r for r in map(json.loads, server.stdout) if r.get("id") == method)[
                "result"
            ]

        call("initialize", {"clientInfo": {"name": "test", "version": "1"}})
        (listed,) = call("hooks/list", {"cwds": [os.getcwd()]})["data"]
        server.stdin.close()
    with config.open("a") as more:
        for hook in listed["hooks"]:
            more.write(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')


def prepare(name, client, url):
    home = Path.home()
    if name == "claude":
        os.environ.update(ANTHROPIC_BASE_URL=url, ANTHROPIC_API_KEY="none")
        os.environ.update(CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1")
        return [client, "-p", TASK, "--output-format=stream-json", "--verbose"]
    if name == "gemini":
        os.environ.update(GOOGLE_GEMINI_BASE_URL=url, GEMINI_API_KEY="none")
        settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
        settings |= {"privacy": {"usageStatisticsEnabled": False}}
        settings |= {"general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False}}
        (home / ".gemini").mkdir()
        (home / ".gemini/settings.json").write_text(json.dumps(settings))
        (home / ".gemini/trustedFolders.json").write_text(json.dumps({os.getcwd(): "TRUST_FOLDER"}))
        return [client, "-m", "mock", "-p", TASK]
    config = home / ".codex/config.toml"
    config.parent.mkdir()
    config.write_text(
        'model = "mock"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false\n'
        "[analytics]\nenabled = false\n[features]\nplugins = false\n"
        f'[model_providers.mock]\nname = "mock"\nbase_url = "{url}/v1"\nwire_api = "responses"\n'
        f'[projects."{os.getcwd()}"]\ntrust_level = "trusted"\n'
    )
    trust_hooks(client, config)
    return [client, "exec", TASK]


def main(name, client):
    assert [interface for _, interface in socket.if_nameindex()] == ["lo"]
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    command = prepare(name, client, f"http://127.0.0.1:{server.server_port}")
    result = subprocess.run(command, capture_output=True, text=True, timeout=280, check=False)
    printed = result.stdout + result.stderr
    print(json.dumps({"status": result.returncode, "printed": printed, "turns": turns}))


main(*sys.argv[1:])
