"""Small package registries, served on loopback from memory."""

import base64
import hashlib
import io
import json
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        found = self.server.pages.get(unquote(self.path), 404)
        found = found() if callable(found) else found
        if isinstance(found, str):
            self.send_response(302)
            self.send_header("Location", found)
            self.send_header("Content-Length", "0")
            self.end_headers()
            return
        found = self.server.fall_back(unquote(self.path)) if found == 404 else found
        status, body = (found, b"") if isinstance(found, int) else (200, found)
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if body[:1] == b"<" else "application/json")
        self.send_header("ETag", f'"{hashlib.md5(body).hexdigest()}"')  # Bundler checks it.
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


def tarball(top, files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(f"{top}/{name}")
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()


def go_hash(files):
    lines = (f"{hashlib.sha256(files[n].encode()).hexdigest()}  {n}\n" for n in sorted(files))
    return "h1:" + base64.b64encode(hashlib.sha256("".join(lines).encode()).digest()).decode()


class Registry(ThreadingHTTPServer):
    """`pages` maps a path to its bytes, a status, a URL to go to, or a function that gives one."""

    request_queue_size = 128
    folder = None

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.pages, self.requests = {"/": b"hello"}, []
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients are killed on purpose."""

    def fall_back(self, path):
        """Files below `folder`, if there is one."""
        file = Path(self.folder, path.lstrip("/")) if self.folder and ".." not in path else None
        return file.read_bytes() if file and file.is_file() else 404

    def add_npm(self, name, version, files, **manifest):
        manifest = {"name": name, "version": version, **manifest}
        packed = tarball("package", {"package.json": json.dumps(manifest), **files})
        return self.add_npm_tarball(manifest, packed)

    def add_npm_tarball(self, manifest, packed):
        name, version = manifest["name"], manifest["version"]
        path = f"/{name}/-/{name.split('/')[-1]}-{version}.tgz"
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(packed).digest()).decode()
        listing = json.loads(self.pages.get(f"/{name}", b'{"versions": {}}'))
        listing.update({"name": name, "dist-tags": {"latest": version}})
        dist = {"tarball": self.url + path, "integrity": integrity}
        listing.setdefault("time", {})[version] = "2020-01-01T00:00:00Z"  # New ones must wait.
        listing["versions"][version] = {**manifest, "dist": dist}
        self.pages.update({path: packed, f"/{name}": json.dumps(listing).encode()})
        return dist

    def add_python_file(self, name, filename, content):
        digest = hashlib.sha256(content).hexdigest()
        link = f'<a href="/files/{filename}#sha256={digest}">{filename}</a>'.encode()
        self.pages[f"/files/{filename}"] = content
        self.pages[f"/simple/{name}/"] = self.pages.get(f"/simple/{name}/", b"") + link
        return digest

    def add_wheel(self, name, version, files, requires=()):
        about = f"{name}-{version}.dist-info"
        files = {
            **files,
            f"{about}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
            + "".join(f"Requires-Dist: {other}\n" for other in requires),
            f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        }
        files[f"{about}/RECORD"] = "".join(f"{n},,\n" for n in [*files, f"{about}/RECORD"])
        return self.add_python_file(name, f"{name}-{version}-py3-none-any.whl", zipped(files))

    def add_crate(self, name, version, source):
        manifest = f'[package]\nname = "{name}"\nversion = "{version}"\n'
        packed = tarball(f"{name}-{version}", {"Cargo.toml": manifest, "src/lib.rs": source})
        checksum = hashlib.sha256(packed).hexdigest()
        row = {"name": name, "vers": version, "deps": [], "features": {}, "cksum": checksum}
        self.pages["/config.json"] = json.dumps({"dl": f"{self.url}/crates"}).encode()
        self.pages[f"/{name[:2]}/{name[2:4]}/{name}"] = json.dumps(row).encode()
        self.pages[f"/crates/{name}/{version}/download"] = packed

    def add_go_module(self, name, version, source):
        """Returns its lines of go.sum."""
        manifest = f"module {name}\n\ngo 1.19\n"
        files = {f"{name}@{version}/go.mod": manifest, f"{name}@{version}/lib.go": source}
        self.pages[f"/{name}/@v/{version}.info"] = json.dumps({"Version": version}).encode()
        self.pages[f"/{name}/@v/{version}.mod"] = manifest.encode()
        self.pages[f"/{name}/@v/{version}.zip"] = zipped(files)
        return (
            f"{name} {version} {go_hash(files)}\n"
            f"{name} {version}/go.mod {go_hash({'go.mod': manifest})}\n"
        )
