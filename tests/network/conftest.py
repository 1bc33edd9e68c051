import os

import pytest
from network.registries import Registry


@pytest.fixture
def other_server():
    with Registry() as server:
        yield server


@pytest.fixture(autouse=True)
def registry(tmp_path, monkeypatch):
    """Every package manager is set to use it, and nothing else."""
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name.upper().startswith(
            ("NPM_", "PIP_", "UV_", "YARN_", "PNPM_", "BUNDLE_")
        ):
            monkeypatch.delenv(name)
    with Registry() as server:
        (tmp_path / "npmrc").write_text(f"registry={server.url}/\n")
        settings = {
            "npm_config_userconfig": tmp_path / "npmrc",
            "npm_config_cache": tmp_path / "npm-cache",
            "YARN_REGISTRY": server.url,
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": f"{server.url}/simple",
            "GOPROXY": server.url,
            "GOSUMDB": "off",
        }
        for name, value in settings.items():
            monkeypatch.setenv(name, str(value))
        yield server
