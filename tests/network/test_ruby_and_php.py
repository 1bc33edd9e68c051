"""Bundler and Composer."""

import hashlib
import json
import os
from pathlib import Path

import pytest
from network.registries import zipped
from support import cli, needs, run, write_files
from support.advice import cause, follow

INSTALL = ("--network", "install")
GEMSPEC = """
    Gem::Specification.new("{}", {}) do |s|
      s.summary = "A gem"
      s.authors = ["Test"]
      s.files = Dir["{{lib,ext}}/*"]
      {}
    end
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("GEM_HOME", "GEM_PATH", "COMPOSER_HOME"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


def add_gem(registry, place, name, files, setting=""):
    write_files(place / name, {**files, "it.gemspec": GEMSPEC.format(name, '"1.0"', setting)})
    built = run(["gem", "build", "it.gemspec", "-o", "it.gem"], cwd=place / name)
    assert built.returncode == 0, built.stderr
    packed = (place / name / "it.gem").read_bytes()
    info = f"---\n1.0 |checksum:{hashlib.sha256(packed).hexdigest()}\n".encode()
    row = f"{name} 1.0 {hashlib.md5(info).hexdigest()}\n".encode()
    versions = registry.pages.get("/versions", b"created_at: 2020-01-01T00:00:00Z\n---\n") + row
    registry.pages |= {
        f"/gems/{name}-1.0.gem": packed,
        f"/info/{name}": info,
        "/versions": versions,
    }
    return place / name / "it.gem"


@pytest.fixture
def twice(registry, tmp_path):
    return add_gem(registry, tmp_path, "twice", {"lib/twice.rb": "def twice(n) = 2 * n\n"})


@pytest.fixture
def ruby_project(make_repo, registry, home, twice):
    write_files(home, {".bundle/config": f'---\nBUNDLE_MIRROR__ALL: "{registry.url}"\n'})
    gemspec = GEMSPEC.format("app", "VERSION", 's.add_dependency "twice"')
    return make_repo(
        {
            "Gemfile": 'source "https://gems.example.test"\ngemspec\n',
            "app.gemspec": '    require_relative "lib/release"\n' + gemspec,
            "lib/release.rb": 'VERSION = "1.0"\n',
            "lib/app.rb": 'require "twice"\n\ndef double(n)\n  twice(n)\nend\n',
            "check.rb": 'require "app"\nexit double(2) == 4\n',
            ".testcell.json": json.dumps({"test": "bundle exec ruby check.rb"}),
        }
    )


def ruby_edit(project, number):
    return project.edit("lib/app.rb", "  twice(n)", f"  twice(n + {number})")


@pytest.mark.slow
@needs("bundle")
def test_gems_come_from_the_operator_s_mirror(ruby_project, registry):
    assert "testcell fetch" in cause(ruby_project.gate(ruby_edit(ruby_project, 0)))
    record = ruby_project.gate(ruby_edit(ruby_project, 0), *INSTALL)
    assert record.verdict == "MERGE", record
    registry.requests.clear()
    assert ruby_project.gate(ruby_edit(ruby_project, 1)).codes == {"regression"}
    assert not registry.requests


@pytest.mark.slow
@needs("bundle", "make")
def test_an_extension_is_built_only_if_scripts_are_on(ruby_project, registry, tmp_path):
    script = 'File.write("../lib/made.rb", "")\nFile.write("Makefile", "all install clean:\\n")\n'
    add_gem(
        registry,
        tmp_path,
        "made",
        {"ext/extconf.rb": script, "lib/other.rb": ""},
        's.extensions = "ext/extconf.rb"',
    )
    ruby_project.commit(ruby_project.edit("Gemfile", "gemspec", 'gemspec\ngem "made"'))
    ruby_project.commit(ruby_project.edit("check.rb", "exit", 'require "made"\nexit'))
    assert "the install scripts of made were not run" in cli("fetch", ruby_project.path).stderr
    assert not list(Path(os.environ["XDG_CACHE_HOME"]).glob("testcell/layers/**/made.rb"))
    follow(cause(ruby_project.gate(ruby_edit(ruby_project, 1))))
    assert ruby_project.gate(ruby_edit(ruby_project, 1)).codes == {"regression"}


@pytest.mark.slow
@needs("bundle")
def test_the_operator_s_own_gems_serve_with_the_flag(ruby_project, registry, twice):
    assert run(["gem", "install", "--local", "--user-install", "-N", twice]).returncode == 0
    flags = follow(cause(ruby_project.gate(ruby_edit(ruby_project, 1))))
    assert flags == ["--host-packages", "gems"]
    assert ruby_project.gate(ruby_edit(ruby_project, 1), *flags).codes == {"regression"}
    assert not registry.requests


def php_manifest(autoload, **more):
    scripts = {"post-install-cmd": "exit 1"}
    needed = {"php": ">=7", "own/twice": "^1.0"}
    return json.dumps({"require": needed, "autoload": autoload, "scripts": scripts, **more})


@pytest.fixture
def php_project(make_repo, registry, home):
    package = {"name": "own/twice", "version": "1.0.0", "autoload": {"files": ["twice.php"]}}
    dist = {"type": "zip", "url": f"{registry.url}/twice.zip"}
    files = {
        "composer.json": json.dumps(package),
        "twice.php": "<?php function twice($n) { return 2 * $n; }",
    }
    listing = {"packages": {"own/twice": {"1.0.0": {**package, "dist": dist}}}}
    registry.pages |= {"/packages.json": json.dumps(listing).encode(), "/twice.zip": zipped(files)}
    mirror = {"type": "composer", "url": registry.url.replace("://", "://user:canary@")}
    settings = {"repositories": {"packagist": mirror}, "config": {"secure-http": False}}
    write_files(home, {".composer/config.json": json.dumps(settings)})
    return make_repo(
        {
            "src/Sums.php": """
                <?php
                namespace App;
                class Sums {
                    static function double($n) {
                        return twice($n);
                    }
                }
            """,
            "check.php": '<?php require "vendor/autoload.php"; exit(App\\Sums::double(2) - 4);',
            ".testcell.json": json.dumps({"test": "php check.php"}),
            ".gitignore": "vendor\n",
            "composer.json": php_manifest({"psr-4": {"App\\": "src"}}),
        }
    )


def php_edit(project, number):
    return project.edit("src/Sums.php", "twice($n)", f"twice($n + {number})")


@needs("composer")
@pytest.mark.parametrize("autoload", [{"psr-4": {"App\\": "src"}}, {"classmap": ["src/"]}])
def test_composer_installs_from_the_operator_s_mirror(php_project, registry, autoload):
    php_project.commit({"composer.json": php_manifest(autoload)})
    assert "testcell fetch" in cause(php_project.gate(php_edit(php_project, 0)))
    record = php_project.gate(php_edit(php_project, 0), *INSTALL)
    assert record.verdict == "MERGE", record
    assert not any("Authorization" in headers for _, headers in registry.requests)
    registry.requests.clear()
    assert php_project.gate(php_edit(php_project, 1)).codes == {"regression"}
    assert not registry.requests


@pytest.mark.slow
@needs("composer")
def test_a_project_s_own_vendor_needs_no_install_and_its_lock_is_kept(php_project, registry):
    installed = run(["composer", "install", "-n", "--no-scripts"], cwd=php_project.path)
    assert installed.returncode == 0, installed.stderr
    php_project.commit({})
    registry.requests.clear()
    assert php_project.gate(php_edit(php_project, 1), *INSTALL).codes == {"regression"}
    assert not registry.requests
    php_project.git("clean", "-fdxq")
    del registry.pages["/packages.json"]
    assert php_project.gate(php_edit(php_project, 1), *INSTALL).codes == {"regression"}


def test_a_gemfile_in_a_project_without_ruby_declares_nothing(make_repo):
    project = make_repo({"Gemfile": 'gem "jekyll"\n', "app.py": ""})
    assert "No dependencies are declared" in cli("fetch", project.path).stdout
