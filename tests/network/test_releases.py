"""The project picks the release of Yarn or pnpm. The real ones come from the test's registry."""

import json
import os
import tarfile
from io import BytesIO

import pytest
from network.test_node import BROKEN, INSTALL, manifest, project  # noqa: F401
from support import NODE_MODULES, RELEASES, needs, run

pytestmark = [
    pytest.mark.slow,
    needs("node", "npm"),
    pytest.mark.skipif(not RELEASES.exists(), reason="needs src/build/setup.sh slow"),
]


def publish(registry, alias, modules=RELEASES):
    """Serves an installed package, and those of its optional ones that this machine has."""
    about = json.loads((modules / alias / "package.json").read_text())
    packed = BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=0) as archive:
        archive.add(modules / alias, "package")
    registry.add_npm_tarball(about, packed.getvalue())
    for other, version in about.get("optionalDependencies", {}).items():
        if (modules / other).exists():
            publish(registry, other)
        else:
            registry.add_npm(other, version, {}, os=["aix"])
    return about["version"]


def lock_with(alias, project, registry, tmp_path):  # noqa: F811
    about = json.loads((RELEASES / alias / "package.json").read_text())
    script = about["bin"].get("yarn") or about["bin"]["pnpm"]
    env = {
        "HOME": tmp_path,
        "YARN_NPM_REGISTRY_SERVER": registry.url,
        "YARN_UNSAFE_HTTP_WHITELIST": "127.0.0.1",
        "YARN_ENABLE_TELEMETRY": "0",
        "YARN_ENABLE_IMMUTABLE_INSTALLS": "false",
        "pnpm_config_registry": registry.url,
        "pnpm_config_update_notifier": "false",
    }
    only_lock = ["--mode=update-lockfile"] if "yarn" in alias else ["--lockfile-only"]
    start = ["env", "-u", "YARN_REGISTRY", "node" if script.endswith("js") else "sh"]
    result = run(
        [*start, RELEASES / alias / script, "install", *only_lock], cwd=project.path, env=env
    )
    if "requires at least Node" in result.stdout + result.stderr:
        pytest.skip(f"{alias} needs a newer Node")
    assert result.returncode == 0, result.stdout + result.stderr
    project.git("add", "--", "*lock*")
    project.git("clean", "-fdxq")
    project.commit({})


def fetched(registry, *versions):
    return [
        version for version in versions if any(version in path for path, _ in registry.requests)
    ]


@pytest.fixture(autouse=True)
def no_variable_of_yarn_1(monkeypatch, registry):
    monkeypatch.delenv("YARN_REGISTRY")


@pytest.mark.parametrize(
    ("alias", "named"), [("yarn3", False), ("yarn49", True), ("yarn49", False), ("yarn4", False)]
)
def test_yarn(project, registry, tmp_path, alias, named):  # noqa: F811
    versions = {each: publish(registry, each) for each in ("yarn3", "yarn49", "yarn4")}
    more = {"packageManager": f"yarn@{versions[alias]}+sha224.00"} if named else {}
    project.commit({"package.json": manifest({"twice": "^1.0.0"}, **more), "yarn.lock": ""})
    lock_with(alias, project, registry, tmp_path)
    record = project.gate(BROKEN, *INSTALL)
    assert record.codes == {"regression"}, record
    assert fetched(registry, *versions.values()) == [versions[alias]]


OVERRIDE = {"twice": "1.0.0"}


@pytest.mark.parametrize("host", ["9", "12"])
def test_pnpm_s_settings_pick_a_release_that_reads_them(
    project,  # noqa: F811
    registry,
    tmp_path,
    monkeypatch,
    host,
):
    """Release 9 ignores pnpm-workspace.yaml's, and those from 11 on ignore package.json's."""
    versions = [publish(registry, "pnpm10"), publish(registry, "pnpm", NODE_MODULES)]
    if host == "9":
        monkeypatch.setenv("PATH", f"{NODE_MODULES / '.bin'}:{os.environ['PATH']}")
        files = {"pnpm-workspace.yaml": "overrides:\n  twice: 1.0.0\n"}
    else:
        publish(registry, "pnpm12")
        prefix = tmp_path / "global"
        assert run(["npm", "install", "-g", "--prefix", prefix, "pnpm@12"]).returncode == 0
        monkeypatch.setenv("PATH", f"{prefix / 'bin'}:{os.environ['PATH']}")
        files = {"package.json": manifest({"twice": "^2.0.0"}, pnpm={"overrides": OVERRIDE})}
    project.commit({"package.json": manifest({"twice": "^2.0.0"}), **files})
    lock_with("pnpm10", project, registry, tmp_path)
    record = project.gate(BROKEN, *INSTALL)
    assert record.codes == {"regression"}, record
    assert fetched(registry, *versions) == [versions[host == "12"]]


@pytest.mark.parametrize("alias", ["pnpm11", "pnpm12"])
def test_a_current_pnpm_uses_the_mirror(project, registry, other_server, tmp_path, alias):  # noqa: F811
    version = publish(registry, alias)
    other_server.add_npm("@own/lib", "1.0.0", {"index.js": ""})
    scoped = f"@own:registry={other_server.url}/\n"
    for name in ("npmrc", ".npmrc"):
        (tmp_path / name).write_text(f"registry={registry.url}/\n{scoped}")
    needed = {"twice": "1.0.0", "@own/lib": "1.0.0"}
    project.commit({"package.json": manifest(needed, packageManager=f"pnpm@{version}")})
    lock_with(alias, project, registry, tmp_path)
    other_server.requests.clear()
    record = project.gate(BROKEN, *INSTALL)
    assert record.codes == {"regression"}, record
    assert other_server.requests
    assert "refused_hosts" not in record["sandbox"]
