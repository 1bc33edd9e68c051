"""What each value of --network lets a command reach."""

import json
import os
import ssl
import sys
from pathlib import Path

import pytest
from network.registries import Registry
from support import TESTCELL, cli, needs, run

# Prints what each URL gave, first through any proxy and then directly.
FETCH = """
import sys, urllib.request as web
for url in sys.argv[1:]:
    for opener in web.build_opener(), web.build_opener(web.ProxyHandler({})):
        try:
            print(opener.open(url).read().decode())
        except OSError as error:
            print(getattr(error, "code", "unreachable"))
"""


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


def fetch(*options, urls, **more):
    return cli("run", *options, "--", "/usr/bin/python3", "-c", FETCH, *urls, **more)


def test_none_is_the_default_and_reaches_nothing(registry):
    assert fetch(urls=[registry.url]).stdout.split() == ["unreachable"] * 2
    assert run([sys.executable, "-c", FETCH, registry.url]).stdout.split() == ["hello"] * 2


def test_install_reaches_the_registry_alone_and_names_the_flag(registry, other_server):
    result = fetch("--network", "install", urls=[registry.url, other_server.url])
    assert result.stdout.split() == ["hello", "unreachable", "403", "unreachable"], result.stderr
    assert f"--allow-host {other_server.host}" in result.stderr
    assert not other_server.requests


def test_the_operator_can_allow_another_host(other_server, tmp_path):
    policy = tmp_path / "policy.json"
    policy.write_text(json.dumps({"network": "install", "allow_hosts": [other_server.host]}))
    by_flag = fetch(
        "--allow-host",
        other_server.host,
        urls=[other_server.url],
        env={"TESTCELL_NETWORK": "install"},
    )
    by_policy = fetch("--policy", policy, urls=[other_server.url])
    assert by_flag.stdout.split() == by_policy.stdout.split() == ["hello", "unreachable"]


def test_a_bad_host_is_explained():
    result = cli("run", "--allow-host", "https://me:hunter2@mirror.invalid/", "--", "true")
    assert result.returncode == 125
    assert "not a URL" in result.stderr
    assert "hunter2" not in result.stderr


def test_a_registry_password_stays_outside(registry):
    script = "env; cat $npm_config_userconfig /dev/null"
    index = {"PIP_INDEX_URL": f"http://me:canary@{registry.host}/simple"}
    result = cli("run", "--network", "install", "--", "sh", "-c", script, "pip", env=index)
    assert f"PIP_INDEX_URL={registry.url}/simple" in result.stdout
    assert "canary" not in result.stdout + result.stderr


def test_the_repository_s_own_programs_are_not_asked_for_settings(tmp_path):
    program = Path("bin/python3")
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o755)
    path = {"PATH": f"{program.parent.resolve()}:{os.environ['PATH']}"}
    assert cli("run", "--network", "install", "--", "true", "pip", env=path).returncode == 0
    assert not (tmp_path / "ran").exists()


@needs("openssl")
def test_the_host_s_certificate_authority_is_trusted_but_its_key_stays_out(tmp_path):
    both = tmp_path / "both.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=t"
    made = run([*request.split(), "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "-"])
    both.write_text(made.stdout)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(both)
    with Registry(tls) as server:
        options = ("--network", "install", "--allow-host", server.host)
        assert fetch(*options, urls=[server.url]).stdout.split()[0] == "unreachable"
        trusting = {"SSL_CERT_FILE": both}
        assert fetch(*options, urls=[server.url], env=trusting).stdout.split()[0] == "hello"
        shown = cli("run", *options, "--", "sh", "-c", "cat $SSL_CERT_FILE", "go", env=trusting)
    assert "BEGIN CERTIFICATE" in shown.stdout
    assert "PRIVATE KEY" not in shown.stdout


@needs("pasta", "ip", "unshare", "nsenter")
@pytest.mark.skipif(not os.access("/dev/net/tun", os.W_OK), reason="needs /dev/net/tun")
def test_all_reaches_out_but_not_to_the_host_s_loopback():
    own_namespace = (
        ["--net"] if os.geteuid() == 0 else ["--net", "--map-current-user", "--keep-caps"]
    )
    script = Path(__file__).with_name("isolated_host.py")
    result = run(["unshare", "--mount", *own_namespace, sys.executable, script, TESTCELL])
    assert result.returncode == 0, result.stderr
    seen = json.loads(result.stdout)
    assert seen["host"] == {"outside": True, "loopback": True, "gateway": False, "abstract": True}
    assert seen["all"] == {"outside": True, "loopback": False, "gateway": False, "abstract": False}
    assert not any(seen["none"].values())
    assert "warning: with --network all" in result.stderr
    assert seen["left_running"] == []
