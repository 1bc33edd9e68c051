"""--host-packages: the operator's Maven repository, Gradle cache and gems."""

import json

import pytest
from support import cli, run, write_files
from support.advice import cause, follow

FILES = {
    ".m2/repository/a/a.jar": "maven\n",
    ".m2/settings.xml": "canary\n",
    ".m2/settings-security.xml": "canary\n",
    ".gradle/caches/modules-2/files-2.1/a.jar": "gradle\n",
    ".gradle/caches/8.0/scripts/compiled": "canary\n",
    ".gradle/gradle.properties": "canary\n",
    ".gradle/init.d/mirror.gradle": "canary\n",
    ".gem/ruby/3.1.0/gems/a-1/a.rb": "gems\n",
    ".gem/ruby/3.1.0/cache/bundler/git/a/config": "canary\n",
    ".gem/credentials": "canary\n",
}
VARIABLES = {
    "maven": "TESTCELL_MAVEN_REPOSITORY",
    "gradle": "GRADLE_RO_DEP_CACHE",
    "gems": "GEM_PATH",
}


@pytest.fixture
def home(tmp_path, monkeypatch):
    write_files(tmp_path / "home", FILES)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("GEM_HOME", "GRADLE_USER_HOME"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


@pytest.fixture
def inside(tmp_path, home):
    (tmp_path / "work").mkdir()

    def run_script(*flags, script=f"grep -rh . {home}", **options):
        return cli("run", *flags, "--", "sh", "-c", script, cwd=tmp_path / "work", **options)

    return run_script


@pytest.mark.parametrize("kind", VARIABLES)
def test_only_the_packages_are_shown_and_only_to_read(home, inside, kind):
    assert "canary" in run(["grep", "-rh", ".", home]).stdout
    assert inside().stdout == ""
    assert inside("--host-packages", kind).stdout == f"{kind}\n"
    script = f'find "${{{VARIABLES[kind]}%%:*}}" -type f -print -exec touch {{}} +'
    written = inside("--host-packages", kind, script=script)
    assert written.stdout.startswith(str(home))
    assert "Read-only" in written.stderr


def test_the_policy_the_variable_and_a_named_directory(home, inside, tmp_path):
    policy = tmp_path / "policy.json"
    policy.write_text(json.dumps({"host_packages": ["gems"]}))
    shown = inside("--policy", policy, env={"TESTCELL_HOST_PACKAGES": "maven,gradle"}).stdout
    assert sorted(shown.split()) == sorted(VARIABLES)
    moved = (home / ".m2").rename(home / "moved")
    assert inside("--host-packages", "maven").stdout == ""
    assert inside(f"--host-packages=maven={moved}").stdout == "maven\n"
    policy.write_text(json.dumps({"never_mount": [str(moved)]}))
    assert "never_mount" in inside(f"--host-packages=maven={moved}", "--policy", policy).stderr


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        ("npm", "takes maven, gradle, gems"),
        ("maven=", "names no directory"),
        ("gems=/nowhere", "no such packages"),
        ("maven={home}", "whole home"),
    ],
)
def test_a_bad_choice_is_named(home, inside, value, reason):
    write_files(home, {"notes": "canary"})
    result = inside("--host-packages", value.format(home=home))
    assert (result.returncode, reason in result.stderr) == (125, True), result.stderr


def test_an_install_never_sees_them(inside):
    assert inside("--host-packages", "maven", "--network", "install").stdout == ""


def test_a_cache_in_the_checkout_cannot_choose_a_mount(home, inside, tmp_path):
    (tmp_path / "work/.gradle/caches").mkdir(parents=True)
    (tmp_path / "work/.gradle/caches/modules-2").symlink_to(home / ".gradle/init.d")
    env = {"GRADLE_USER_HOME": tmp_path / "work/.gradle"}
    assert "canary" not in inside("--host-packages", "gradle", env=env).stdout


def test_the_message_names_the_flag_and_the_repository_cannot_set_it(home, make_repo):
    test = 'grep -q maven "$TESTCELL_MAVEN_REPOSITORY/a/a.jar" && grep -q 1 value'
    repo = make_repo({"pom.xml": "<project/>", "A.java": "", "value": "1\n"})
    flags = follow(cause(repo.gate({"value": "2\n"}, "--test", test)))
    assert flags == ["--host-packages", "maven"]
    assert repo.gate({"value": "2\n"}, "--test", test, *flags).codes == {"regression"}
    repo.commit({".testcell.json": json.dumps({"host_packages": ["maven"]})})
    assert "host_packages" in cause(repo.gate({"value": "2\n"}, "--test", test))
