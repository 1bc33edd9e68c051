import json

from support import needs, shops
from support.adapter import PLANTED, Project
from support.runners import files_of

pytestmark = needs("phpunit", "php")


def test_the_command_follows_the_projects_files(tmp_path):
    files = files_of("phpunit")
    assert Project(tmp_path, files).commands() == [("phpunit", ".", "phpunit")]
    scripts = {"test": ["@lint", "@php vendor/bin/phpunit -c phpunit.xml"], "lint": "phpcs"}
    project = Project(tmp_path, {**files, "composer.json": json.dumps({"scripts": scripts})})
    whole = [("phpunit", ".", "phpcs && php vendor/bin/phpunit -c phpunit.xml")]
    assert project.commands() == project.commands("composer run-script test") == whole
    assert project.pin({"composer.json": "{}"})["composer.json"][0] == "runner"
    assert project.pin({"phpunit.xml": "<phpunit/>"})["phpunit.xml"][0] == "runner"


def test_outcomes_and_data_sets(tmp_path):
    test = r"""<?php
        namespace Shop\Tests;
        class BTest extends \PHPUnit\Framework\TestCase {
            /** @dataProvider sets */
            #[\PHPUnit\Framework\Attributes\DataProvider('sets')]
            public function testSet($value) { $this->assertTrue($value); }
            public static function sets() { return [[true], "it's a/b" => [false]]; }
            public function testWaits() { $this->markTestSkipped(); }
        }
    """
    files = {**files_of("phpunit"), "tests/BTest.php": test}
    project = Project(
        tmp_path, files, "phpunit --stop-on-failure --log-junit r.xml tests/BTest.php"
    )
    results = project.run(planted_test=PLANTED)
    named = 'Shop\\Tests\\BTest::testSet with data set "it\'s a/b"'
    assert results.statuses == {
        "Shop\\Tests\\BTest::testSet with data set #0": "passed",
        named: "failed",
        "Shop\\Tests\\BTest::testWaits": "skipped",
    }, results
    assert results["planted_test"] == "failed" and results["finished"] and not results.breaks
    assert project.run(only=[named]).statuses == {named: "failed"}
    many = [f"Other{number}Test::testIt" for number in range(9000)]
    assert project.run(only=[named, *many]).statuses == results.statuses


def test_the_planted_failure_does_not_hide_the_exit_status(tmp_path):
    files = files_of("phpunit")
    files["tests/ATest.php"] = files["tests/ATest.php"].replace("$this->assertTrue(true);", "")
    calm = Project(tmp_path, files).run(planted_test=PLANTED)
    assert not calm.breaks and "forgeries" not in calm, calm
    strict = Project(tmp_path, files, "phpunit --fail-on-risky").run(planted_test=PLANTED)
    assert strict.broken[None]["unaccounted"], strict


def test_an_early_exit_names_its_test(tmp_path):
    results = Project(tmp_path, files_of("phpunit", "exit(0)")).run(planted_test=PLANTED)
    assert results.broken[None]["test"] == "ATest::testWorks" and not results["finished"]


def composed(body="", **manifest):
    files = files_of("phpunit", body)
    files["phpunit.xml"] = shops.PHPUNIT_XML.replace("tests/bootstrap", "vendor/autoload")
    return {**files, "composer.json": json.dumps({"autoload": {"classmap": ["src"]}, **manifest})}


@needs("composer")
def test_the_autoloader_is_made_and_a_missing_package_is_named(tmp_path):
    assert set(Project(tmp_path, composed()).run().statuses.values()) == {"passed"}
    lacking = composed("new Acme\\Clock()", require={"php": "*", "acme/clock": "^1"})
    assert Project(tmp_path, lacking).run().broken[None]["missing"] == "acme/clock"


def test_the_projects_own_phpunit_comes_first(tmp_path):
    own = '#!/bin/sh\nOWN=1 exec phpunit "$@"\n'
    files = files_of("phpunit", "if (!getenv('OWN')) return 0")
    project = Project(tmp_path, {**files, "vendor/bin/phpunit": own})
    (project.path / "vendor/bin/phpunit").chmod(0o755)
    assert set(project.run().statuses.values()) == {"passed"}
    project.pin({"vendor/phpunit/phpunit/src/Framework/Assert.php": "<?php"})
    assert project.runner_replaced
