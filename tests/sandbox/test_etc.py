"""The rule for /etc, on a host of the test's own making, and on this one's real packages."""

import hashlib
import json
import os
from pathlib import Path

import pytest
from support import TESTCELL, needs, run, write_files

SHIPPED = "colour = plain\n"
SECRET = "password = canary\n"
SHOW = "cd /etc/app && grep -R . . | sort"
pytestmark = pytest.mark.skipif(not Path("/var/lib/dpkg/status").exists(), reason="needs dpkg")


def md5(text):
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


class Host:
    """Its /etc has one package's settings, and dpkg's record of them."""

    def __init__(self, path, project):
        self.path, self.project, self.app = path, project, path / "etc/app"
        conffiles = {"kept": SHIPPED, "edited": "password =\n", "private": "for root\n"}
        rows = "".join(f" /etc/app/{name} {md5(text)}\n" for name, text in conffiles.items())
        write_files(
            path,
            {
                "dpkg/status": f"Package: app\nConffiles:\n{rows}Description: x\n".encode(),
                "dpkg/info/app.md5sums": f"{md5('a template')}  usr/share/app/template\n",
                "etc/passwd": Path("/etc/passwd").read_text(),
                "etc/app/kept": SHIPPED,
                "etc/app/from template": "a template",
                "etc/app/edited": SECRET,
                "etc/app/written": SECRET,
                "etc/app/private": "for root\n",
                "etc/app/closed/inner": SHIPPED,
                "etc/app/.netrc": SHIPPED,
                "etc/app/canary-folder/canary-name": "",
            },
        )
        run(["chmod", "-R", "a+rX", path])
        (self.app / "private").chmod(0o640)
        (self.app / "closed").chmod(0o750)
        (self.app / "to-kept").symlink_to("kept")
        (self.app / "to-edited").symlink_to("edited")

    def run(self, *argv, **options):
        mounts = 'mount -n --bind "$0/dpkg" /var/lib/dpkg && mount -n --bind "$0/etc" /etc'
        users = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
        prefix = ["unshare", *users, "--mount", "sh", "-c", f'{mounts} && exec "$@"', self.path]
        return run([*prefix, *argv], cwd=self.project, **options)

    def shows(self, *flags, script=SHOW, **options):
        result = self.run(TESTCELL, "run", *flags, "--", "sh", "-c", script, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout


@pytest.fixture
def host(tmp_path, project, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return Host(tmp_path / "host", project)


def copies(tmp_path):
    return [path for path in (tmp_path / "cache/testcell/etc").iterdir() if path.is_dir()]


def test_only_what_a_package_shipped_is_shown(host, tmp_path):
    outside = host.run("sh", "-c", SHOW).stdout
    for name in ("edited", "written", "to-edited"):
        assert f"./{name}:{SECRET}" in outside
    assert host.shows() == f"./from template:a template\n./kept:{SHIPPED}./to-kept:{SHIPPED}"
    assert host.shows(script="ls -A /etc/app") == "from template\nkept\nto-kept\n"
    assert run(["grep", "-r", "canary$", tmp_path / "cache"]).returncode == 1


def test_the_operator_shows_an_edited_file_or_forbids_a_shipped_one(host, tmp_path):
    assert f"./edited:{SECRET}" in host.shows("--ro", "/etc/app/edited")
    policy = tmp_path / "policy.json"
    policy.write_text(json.dumps({"never_mount": ["/etc/app/kept"]}))
    assert host.shows("--policy", policy) == "./from template:a template\n"


def test_the_copy_is_made_once_and_follows_the_host(host, tmp_path):
    host.shows()
    [first] = copies(tmp_path)
    made = first.stat().st_ino
    (host.app / "kept").write_text(SECRET)
    assert "canary" not in host.shows()
    assert [path.stat().st_ino for path in copies(tmp_path)] == [made]
    (host.app / "enabled").symlink_to("from template")
    assert host.shows() == "./enabled:a template\n./from template:a template\n"
    assert len(copies(tmp_path)) == 1


@pytest.mark.parametrize("cache", ["/proc/nowhere", "inside"])
def test_with_no_cache_to_trust_the_rule_still_holds(host, project, cache):
    shown = host.shows(env={"XDG_CACHE_HOME": project / cache})
    assert "./kept:" in shown and "canary" not in shown
    assert not list(project.glob("inside/testcell/etc/*"))


def test_a_host_without_dpkg_shows_none_of_it(host):
    (host.path / "dpkg/status").unlink()
    assert host.shows(script="test -e /etc/app || echo absent") == "absent\n"


PROGRAMS = {
    "php": ("php -r 'echo ctype_digit(\"5\") ? 6 * 7 : 0;'", []),
    "ruby": ("ruby -ropenssl -e 'puts 6 * 7'", []),
    "bats": ("echo '@test 42 { true; }' > a.bats && bats a.bats", []),
    "mcs": (
        "echo 'class A { static void Main() { System.Console.WriteLine(6 * 7); } }' > a.cs"
        " && mcs a.cs && mono a.exe",
        [pytest.mark.slow],
    ),
    "meson": (
        "echo \"project('a', 'c')\nmessage(6 * 7)\" > meson.build && meson setup b",
        [pytest.mark.slow],
    ),
    "chromium": (
        "echo '<p id=a></p><script>a.textContent = 6 * 7</script>' > page.html && chromium"
        " --headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-sync"
        " --disable-background-networking --disable-component-update --user-data-dir=/tmp/profile"
        ' --dump-dom "file://$PWD/page.html"',
        [pytest.mark.slow],
    ),
    "pg_createcluster": (
        "PATH=$(ls -d /usr/lib/postgresql/*/bin | tail -n 1):$PATH && initdb -N db > log && pg_ctl"
        " -D db -o '-k /tmp' -l log start >log && /usr/bin/psql -h /tmp -c 'select 6 * 7' postgres",
        [pytest.mark.slow],
    ),
}


@pytest.mark.parametrize(
    "program",
    [pytest.param(name, marks=[needs(name), *marks]) for name, (_, marks) in PROGRAMS.items()],
)
def test_an_installed_program_starts(inside, program):
    result = inside(PROGRAMS[program][0], "--timeout", "150s")
    assert result.returncode == 0, result.stderr
    assert "42" in result.stdout
