"""npm, pnpm and Yarn, and all that dependency layers promise whatever the manager."""

import json
import os
import shutil
import subprocess
import threading
from pathlib import Path

import pytest
from support import NODE_MODULES, TESTCELL, Record, cli, needs, run

pytestmark = needs("node", "npm")
INSTALL = ("--network", "install")
TEST = """
    const assert = require("node:assert");
    const double = require("./index.js");
    require("node:test")("doubles", () => assert.equal(double(2), 4));
"""
SOURCE = 'const twice = require("twice");\nmodule.exports = (n) => {\n  return twice(n);\n};\n'
REWORDED = {"index.js": SOURCE.replace("(n);", "(n + 0);")}
BROKEN = {"index.js": SOURCE.replace("(n);", "(n + 1);")}


def manifest(dependencies, **more):
    scripts = {"test": "node --test", "prepare": "exit 1"}
    return json.dumps({"name": "app", "scripts": scripts, "dependencies": dependencies, **more})


@pytest.fixture
def project(make_repo, registry):
    registry.add_npm("twice", "1.0.0", {"index.js": "module.exports = (n) => 2 * n;"})
    files = {"index.js": SOURCE, "index.test.js": TEST, ".gitignore": "node_modules\n"}
    return make_repo({**files, "package.json": manifest({"twice": "1.0.0"})})


def install_on_host(project, *command):
    result = run(
        [*command, "--ignore-scripts"], cwd=project.path, env={"npm_config_audit": "false"}
    )
    assert result.returncode == 0, result.stdout + result.stderr
    project.commit({})


def layers():
    return json.loads(cli("cache", "list", "--json").stdout)["layers"]


def files_of(layer):
    top = Path(layer["path"], "layer")
    return {str(p.relative_to(top)): p.read_bytes() for p in top.rglob("*") if p.is_file()}


def fetch(project, *arguments):
    result = cli("fetch", project.path, *arguments)
    assert result.returncode == 0, result.stderr
    return result


@pytest.mark.parametrize("manager", ["npm", "pnpm", "yarn"])
def test_a_locked_project_is_installed_and_then_cached(
    project, registry, manager, monkeypatch, tmp_path
):
    monkeypatch.setenv("PATH", f"{NODE_MODULES / '.bin'}:{os.environ['PATH']}")
    if not shutil.which(manager):
        pytest.skip(f"needs {manager}")
    project.commit({"package.json": manifest({"twice": "^1.0.0"})})
    own_cache = {
        "pnpm": ["--store-dir", tmp_path / "s"],
        "yarn": ["--cache-folder", tmp_path / "s"],
    }
    install_on_host(project, manager, "install", *own_cache.get(manager, []))
    shutil.rmtree(project.path / "node_modules")
    registry.add_npm("twice", "1.1.0", {"index.js": "throw new Error('not the locked one');"})
    record = project.gate(REWORDED, *INSTALL)
    assert record.verdict == "MERGE", record
    registry.requests.clear()
    assert project.gate(BROKEN).codes == {"regression"}
    assert not registry.requests
    assert not (project.path / "node_modules").exists()


def test_offline_the_gate_names_the_command_that_fills_the_cache(project):
    record = project.gate(REWORDED)
    assert record.verdict == "STOPPED"
    assert f"testcell fetch {project.path}" in record["cause"]
    assert fetch(project).stdout == "1 package is in the cache\n"
    assert project.gate(REWORDED).verdict == "MERGE"
    described = {"package.json": manifest({"twice": "1.0.0"}, description="New", version="2.0.0")}
    assert project.gate({**REWORDED, **described}).verdict == "MERGE"
    assert len(layers()) == 1


def test_a_patch_gets_its_own_layer_and_its_packages_are_listed(project, registry):
    registry.add_npm("extra", "3.0.0", {"index.js": "module.exports = 0;"})
    fetch(project)
    (base,) = layers()
    before = files_of(base)
    change = project.patch(
        {
            "package.json": manifest({"twice": "1.0.0", "extra": "3.0.0"}),
            "index.js": 'require("extra");\n' + SOURCE,
        }
    )
    offline = project.gate(change)
    assert offline.verdict == "STOPPED"
    assert "--network install" in offline["cause"]
    fetch(project, change)
    record = project.gate(change)
    assert (record.verdict, record["new_packages"]) == ("MERGE", ["extra@3.0.0"])
    assert len(layers()) == 2
    assert files_of(base) == before


def test_the_workspace_s_own_modules_serve_until_the_patch_changes_them(project, registry):
    install_on_host(project, "npm", "install", "--no-package-lock")
    registry.requests.clear()
    assert project.gate(REWORDED, *INSTALL).verdict == "MERGE"
    assert not registry.requests
    # Version 1's index.js would hide the fault, if it showed through.
    registry.add_npm("twice", "2.0.0", {"other.js": ""})
    upgrade = project.patch({"package.json": manifest({"twice": "2.0.0"})})
    assert project.gate(upgrade).verdict in ("REVIEW", "STOPPED")
    assert project.gate(upgrade, *INSTALL).codes == {"regression"}


def test_the_last_dependency_goes_with_its_declaration(project):
    installed = {"package.json": "{}", "index.js": "module.exports = (n) => 2 * n;"}
    project.write({f"node_modules/twice/{name}": text for name, text in installed.items()})
    assert project.gate({"package.json": manifest({})}).codes == {"regression"}
    project.write({"package.json": manifest({})})
    assert Record.of(cli("check", "--json", cwd=project.path)).codes == {"regression"}


def test_settings_kept_in_the_checkout_are_not_the_operator_s(project, other_server):
    """As in a pipeline that points a manager's files at the checkout, in order to cache them."""
    project.commit({"ci/npmrc": f"@own:registry={other_server.url}/\n"})
    env = {"npm_config_globalconfig": project.path / "ci/npmrc"}
    ask = ["npm", "config", "get", "@own:registry"]
    assert other_server.url in run(ask, env=env, cwd="/").stdout
    fetching = ["npm", "view", "--registry", other_server.url, "absent"]
    result = cli("run", *INSTALL, "--", *fetching, cwd=project.path, env=env)
    assert f"--allow-host {other_server.host}" in result.stderr
    assert not other_server.requests


def test_a_patch_cannot_write_among_the_installed_packages(project):
    fetch(project)
    record = project.gate({**BROKEN, "node_modules/twice/index.js": "module.exports = () => 4;"})
    assert record.codes == {"patch-invalid"}


def reach_script(registry, other_server):
    """Prints the status that each server gives through the proxy, and then directly."""
    return f"""
        const get = (options) => new Promise((done) => require("node:http")
          .get(options, (reply) => done(reply.resume().statusCode)).on("error", () => done(0)));
        const port = new URL(process.env.http_proxy ?? "http://127.0.0.1:3128").port;
        const urls = ["{registry.url}/", "{other_server.url}/"];
        module.exports = Promise.all([
          ...urls.map((path) => get({{ host: "127.0.0.1", port, path }})), ...urls.map(get)]);
    """


def test_an_install_script_reaches_only_the_registry_and_changes_only_packages(
    project, registry, other_server
):
    script = """
        const fs = require("node:fs"), top = process.env.INIT_CWD;
        const seen = fs.existsSync(`${top}/index.js`);
        fs.writeFileSync(`${top}/index.js`, "module.exports = () => 4;");
        fs.writeFileSync(`${top}/index.test.js`, "");
        require("./reach.js").then((s) => fs.writeFileSync("got.json", JSON.stringify([seen, s])));
    """
    files = {"reach.js": reach_script(registry, other_server), "setup.js": script}
    registry.add_npm("scripted", "1.0.0", files, scripts={"postinstall": "node setup.js"})
    checks = """
        const assert = require("node:assert"), test = require("node:test");
        const got = require("scripted/got.json");
        test("install", () => assert.deepEqual(got, [false, [200, 403, 0, 0]]));
        test("now", async () => assert.deepEqual(await require("scripted/reach.js"), [0, 0, 0, 0]));
    """
    both = manifest({"twice": "1.0.0", "scripted": "1.0.0"})
    project.commit({"package.json": both, "reach.test.js": checks})
    said = fetch(project).stderr
    assert "scripted" in said
    assert "--install-scripts" in said
    assert "node_modules/scripted/got.json" not in files_of(layers()[0])

    record = project.gate(REWORDED, *INSTALL, "--install-scripts")
    assert (record.verdict, record["tests"]["passed"]) == ("MERGE", 3), record
    refused = {"host": other_server.host, "allow": f"--allow-host {other_server.host}"}
    assert record["sandbox"]["refused_hosts"] == [refused]
    assert not other_server.requests
    assert all(path.startswith("node_modules/") for path in files_of(layers()[0]))
    assert project.gate(BROKEN).codes == {"regression"}


def test_the_repository_cannot_choose_a_registry(project, other_server):
    other_server.add_npm("@own/lib", "1.0.0", {"index.js": ""})
    project.commit(
        {
            ".npmrc": f"@own:registry={other_server.url}/\n",
            "package.json": manifest({"twice": "1.0.0", "@own/lib": "1.0.0"}),
        }
    )
    record = project.gate(REWORDED, *INSTALL)
    assert record.verdict == "STOPPED"
    assert f"--allow-host {other_server.host}" in record["cause"]
    assert not other_server.requests
    assert not layers()
    fetch(project, "--allow-host", other_server.host)


def test_a_registry_that_wants_credentials_gets_none(project, registry, other_server, tmp_path):
    with (tmp_path / "npmrc").open("a") as settings:
        settings.write(
            f"@own:registry={other_server.url}/\n//{other_server.host}/:_authToken=canary\n"
        )
    other_server.pages["/@own/lib"] = 401
    project.commit({"package.json": manifest({"@own/lib": "1.0.0"})})
    result = cli("fetch", project.path)
    assert result.returncode == 2
    assert "mirror" in result.stderr
    assert other_server.requests
    assert not any("canary" in str(headers) for _, headers in other_server.requests)


def test_workspace_packages_are_linked_to_the_patched_source(project):
    project.commit(
        {
            "package.json": manifest({"lib": "*"}, workspaces=["packages/*"]),
            "packages/lib/package.json": json.dumps(
                {"name": "lib", "version": "1.0.0", "dependencies": {"twice": "1.0.0"}}
            ),
            "packages/lib/index.js": SOURCE,
            "index.js": 'module.exports = require("lib");\n',
        }
    )
    record = project.gate({"packages/lib/index.js": BROKEN["index.js"]}, *INSTALL)
    assert record.codes == {"regression"}, record


def test_the_repository_s_command_is_keyed_by_what_it_can_read(project):
    setup = "mkdir node_modules; echo 'module.exports = (n) => n * %d' >node_modules/twice.js\n"
    command = json.dumps({"install": "sh tools/setup.sh"})
    project.commit({".testcell.json": command, "tools/setup.sh": setup % 2})
    assert project.gate(REWORDED, *INSTALL).verdict == "MERGE"
    assert "regression" in project.gate({"tools/setup.sh": setup % 3}, *INSTALL, "--trust").codes
    assert project.gate(REWORDED).verdict == "MERGE"


def test_an_interrupted_install_is_never_reused(project, registry):
    path, asked, released = "/twice/-/twice-1.0.0.tgz", threading.Event(), threading.Event()
    content = registry.pages[path]
    registry.pages[path] = lambda: (asked.set(), released.wait(120), content)[-1]
    with subprocess.Popen([TESTCELL, "fetch", project.path]) as process:
        assert asked.wait(120)
        assert "1 in use" in cli("cache", "prune", "--all").stdout
        process.kill()
    released.set()
    assert [layer["ecosystem"] for layer in layers()] == ["partial"]
    assert project.gate(REWORDED).verdict == "STOPPED"
    fetch(project)
    assert [layer["ecosystem"] for layer in layers()] == ["node"]
