"""Stands in for GitHub's and GitLab's comment APIs, as their documentation describes them."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "canary-7c1e9b3f5a2d"
US, STRANGER = {"id": 7, "type": "User"}, {"id": 8, "type": "User"}
ACTIONS = {"id": 41898282, "type": "Bot"}
ROUTES = {
    "github": ("/api/repos/own/er.js/issues/5/comments", "/api/repos/own/er.js/issues/comments"),
    "gitlab": ("/api/projects/own%2Fer.js/merge_requests/5/notes",) * 2,
}


class Forge(ThreadingHTTPServer):
    """`faults` holds (method, status, body, headers), each given once in place of the reply."""

    def __init__(self, name):
        super().__init__(("127.0.0.1", 0), Handler)
        self.name, self.is_github = name, name == "github"
        self.url = f"http://127.0.0.1:{self.server_port}/api"
        self.comments, self.requests, self.faults = [], [], []
        self.user, self.may_write, self.loses_reply = US, True, False
        self.longest = 65536 if self.is_github else 1_000_000
        self.env = {f"{name.upper()}_TOKEN": TOKEN}
        self.options = [f"--forge={name}", f"--api-url={self.url}/", "--project=own/er.js"]
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def add(self, body, author):
        # GitHub's ids have outgrown 32 bits.
        comment = {"id": 5_000_000_000 + len(self.requests) * 1000 + len(self.comments)}
        self.comments.append(
            {**comment, "body": body, "user" if self.is_github else "author": author}
        )
        return self.comments[-1]

    def limited(self, seconds):
        """The reply once the primary rate limit is spent."""
        prefix, status = ("x-ratelimit", 403) if self.is_github else ("RateLimit", 429)
        headers = {f"{prefix}-remaining": 0, f"{prefix}-reset": int(time.time()) + seconds}
        return status, {"message": "API rate limit exceeded"}, headers

    def page(self, query):
        size, page = min(int(query.get("per_page", [20])[0]), 100), int(query.get("page", [1])[0])
        ordered = self.comments if self.is_github else self.comments[::-1]
        more = page * size < len(ordered)
        headers = {"Link": f'<{self.url}/never-follow>; rel="next"'} if more else {}
        headers |= {} if self.is_github else {"X-Next-Page": page + 1 if more else ""}
        return 200, ordered[(page - 1) * size : page * size], headers

    def write(self, comment, body):
        if not self.may_write:
            words = "Resource not accessible by integration" if self.is_github else "403 Forbidden"
            return 403, {"message": words}, {"x-ratelimit-remaining": 900, "x-ratelimit-reset": 1}
        if len(body) > self.longest:
            words = f"Body is too long (maximum is {self.longest} characters)"
            return 422 if self.is_github else 400, {"errors": [{"message": words}]}, {}
        if comment:
            comment["body"] = body
            return 200, comment, {}
        comment = self.add(body, self.user)
        lost, self.loses_reply = self.loses_reply, False
        return (502, "", {"Retry-After": 0}) if lost else (201, comment, {})

    def answer(self, method, target, headers, body):
        path, (listing, single) = urlsplit(target).path, ROUTES[self.name]
        given = headers["Authorization"] if self.is_github else f"Bearer {headers['PRIVATE-TOKEN']}"
        if self.faults and self.faults[0][0] == method:
            return self.faults.pop(0)[1:]
        if given != f"Bearer {TOKEN}":
            return 401, {"message": f"Bad credentials: {given}"}, {}
        if (method, path) == ("GET", "/api/user"):
            refusal = 403, {"message": "Resource not accessible by integration"}, {}
            return refusal if self.user is ACTIONS else (200, self.user, {})
        if path == listing and method in ("GET", "POST"):
            return self.write(None, body) if body else self.page(parse_qs(urlsplit(target).query))
        number = re.fullmatch(rf"{single}/(\d+)", path)
        found = [one for one in self.comments if number and one["id"] == int(number[1])]
        if found and method == ("PATCH" if self.is_github else "PUT"):
            return self.write(found[0], body)
        return 404, {"message": "Not Found"}, {}


class Handler(BaseHTTPRequestHandler):
    def serve(self):
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.server.requests.append((self.command, self.path))
        body = json.loads(sent)["body"] if sent else None
        status, content, headers = self.server.answer(self.command, self.path, self.headers, body)
        content = json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_PUT = serve

    def log_message(self, *_):
        pass
