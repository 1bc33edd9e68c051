import sys

import pytest
from support import run
from support.adapter import PLANTED, Project
from support.python import assert_three_verdicts, needs_package

pytestmark = needs_package("django")

MODELS = """
    from django.db import models

    class Item(models.Model):
        price = models.IntegerField()

        def total(self, qty):
            price = self.price
            return price * qty

        def refund(self):
            return -self.price
"""
TESTS = """
    from django.test import TestCase
    from shop.models import Item

    class Totals(TestCase):
        def test_total(self):
            Item.objects.create(price=3)
            self.assertEqual(Item.objects.get().total(4), 12)

    class Empty(TestCase):
        def test_none(self):
            self.assertEqual(Item.objects.count(), 0)
"""
SETTINGS = """
    SECRET_KEY = "x"
    INSTALLED_APPS = ["shop"]
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "shop.db"}}
    DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
"""
MANAGE = """
    import os, sys
    from django.core.management import execute_from_command_line

    os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'settings')
    execute_from_command_line(sys.argv)
"""
RUNTESTS = """
    import os, sys, django
    from django.conf import settings
    from django.test.utils import get_runner

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")
    django.setup()
    sys.exit(get_runner(settings)(parallel=2).run_tests(["shop"]))
"""
APP = {"shop/__init__.py": "", "shop/models.py": MODELS, "shop/tests.py": TESTS}
LIBRARY = {**APP, "settings.py": SETTINGS}
SITE = {**LIBRARY, "manage.py": MANAGE}
PYTEST_INI = "[pytest]\nDJANGO_SETTINGS_MODULE = settings\npython_files = tests.py\n"
TOTAL, NONE = "shop/tests.py::Totals::test_total", "shop/tests.py::Empty::test_none"
PASSING = {TOTAL: "passed", NONE: "passed"}


@pytest.fixture
def project(tmp_path):
    return lambda files, command=None: Project(tmp_path, files, command, sys.executable)


def below(directory, files):
    return {f"{directory}/{name}": text for name, text in files.items()}


@pytest.mark.parametrize(
    "files, commands",
    [
        (SITE, [("django", ".", "python3 manage.py test")]),
        ({**SITE, "requirements-dev.txt": "pytest\n"}, [("django", ".", "python3 manage.py test")]),
        ({**SITE, "runtests.py": RUNTESTS}, [("django", ".", "python3 runtests.py")]),
        (
            {**LIBRARY, "tests/runtests.py": RUNTESTS},
            [("django", ".", "python3 tests/runtests.py")],
        ),
        ({**SITE, "pytest.ini": PYTEST_INI}, [("pytest", ".", "python3 -m pytest")]),
        (below("web", SITE), [("django", "web", "python3 manage.py test")]),
        (
            {
                **below("web", SITE),
                "test_tool.py": "import unittest\nclass A(unittest.TestCase): 0",
            },
            [("unittest", ".", "python3 -m unittest"), ("django", "web", "python3 manage.py test")],
        ),
        (below("examples/blog", SITE), []),
        ({"manage.py": MANAGE, "package.json": "{}"}, []),
        ({"manage.py": "from flask.cli import main\n"}, []),
    ],
)
def test_detection(project, files, commands):
    assert project(files).commands() == commands


def test_commands_that_are_recognised(project):
    site = project({**SITE, "runtests.py": RUNTESTS, "other_tests.py": "print('ok')\n"})
    for command, framework in {
        "python manage.py test shop --keepdb": "django",
        "python -Wa ./manage.py test": "django",
        "./manage.py test": "django",
        "python runtests.py": "django",
        "coverage run --source shop ./runtests.py": "django",
        "python -m django test --settings settings": "django",
        "DJANGO_SETTINGS_MODULE=settings django-admin test": "django",
        "python manage.py check": "command",
        "python -m django check": "command",
        "python other_tests.py": "command",
    }.items():
        assert [found[0] for found in site.commands(command)] == [framework], command


@pytest.mark.parametrize(
    "command",
    ["python manage.py test --parallel 2 --failfast", "django-admin test --settings=settings"],
)
def test_each_test_has_its_result_and_only_passing_ones_cover(project, command):
    wrong = """
        from django.test import SimpleTestCase
        from shop.models import Item

        class Wrong(SimpleTestCase):
            def test_refund(self):
                self.assertEqual(Item(price=1).refund(), 1)
    """
    site = project({**SITE, "shop/test_a.py": wrong, "shop/test_b.py": "import absent\n"}, command)
    results = site.run(planted_test=PLANTED, coverage=["shop/models.py"])
    failing = "shop/test_a.py::Wrong::test_refund"
    assert results.statuses == {**PASSING, failing: "failed"}
    assert results.message(failing).startswith("AssertionError: -1 != 1\nshop/test_a.py:6")
    assert list(results.broken) == ["shop/test_b.py"]
    assert results["planted_test"] == "failed" and results["finished"]
    assert results["coverage"]["shop/models.py"]["missed"] == [11]


def test_a_selection_runs_alone(project):
    site = project({**SITE, "shop/test_a.py": TESTS})
    assert site.run(only=[NONE]).statuses == {NONE: "passed"}
    assert site.run(files=["shop/tests.py"]).statuses == PASSING


def test_a_runner_of_the_project_keeps_its_result_class(project):
    runner = """
        import os, unittest
        from django.test.runner import DiscoverRunner

        class Result(unittest.TextTestResult):
            def startTest(self, test):
                os.environ["PREPARED"] = "yes"
                super().startTest(test)

        class Runner(DiscoverRunner):
            def get_resultclass(self):
                return Result
    """
    test = (
        "import os, unittest\nclass A(unittest.TestCase):\n def test_a(_): os.environ['PREPARED']"
    )
    files = {**SITE, "runner.py": runner, "shop/tests.py": test}
    site = project(files, "python manage.py test --testrunner runner.Runner")
    assert site.run().statuses == {"shop/tests.py::A::test_a": "passed"}
    assert site.pin({"runner.py": "", "manage.py": ""}).keys() == {"runner.py", "manage.py"}


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"shop/models.py": MODELS.replace("IntegerField", "AutoField")}, "auto-generated field"),
        ({"settings.py": "raise SystemExit(0)\n"}, "ran no tests"),
    ],
)
def test_a_run_that_ends_before_its_tests_is_broken(project, change, cause):
    results = project({**SITE, **change}).run()
    assert cause in results.broken[None]["message"] and not results["finished"]


@needs_package("pytest_django")
def test_pytest_gets_the_settings_that_only_the_script_names(project):
    test = "from shop.models import Item\ndef test_a(db): assert not Item.objects.all()\n"
    files = {**SITE, "shop/tests.py": "", "shop/test_a.py": test}
    assert project(below("web", files)).run().statuses == {"web/shop/test_a.py::test_a": "passed"}


def stock_site(make_repo):
    repo = make_repo({})
    assert (
        run([sys.executable, "-Bm", "django", "startproject", "site1", repo.path]).returncode == 0
    )
    repo.commit({})
    return repo


def test_verdicts_on_a_stock_project(make_repo):
    repo = stock_site(make_repo)
    repo.commit({**APP, **repo.edit("site1/settings.py", "_APPS = [", "_APPS = ['shop',")})
    assert_three_verdicts(repo, "shop/models.py", TOTAL, "django")


@pytest.mark.slow
def test_a_patch_brings_the_first_tests_of_a_stock_project(make_repo):
    repo = stock_site(make_repo)
    change = {**APP, "shop/models.py": MODELS.partition("        def refund")[0]}
    record = repo.gate(
        {**change, **repo.edit("site1/settings.py", "_APPS = [", "_APPS = ['shop',")}
    )
    assert record.codes == {"unchecked"} and "nothing to compare with" in record["summary"]
    assert record["suites"][0]["framework"] == "django"


@pytest.mark.slow
@pytest.mark.parametrize(
    "files, framework",
    [
        ({"runtests.py": RUNTESTS}, "django"),
        pytest.param({"pytest.ini": PYTEST_INI}, "pytest", marks=needs_package("pytest_django")),
    ],
)
def test_verdicts(make_repo, files, framework):
    assert_three_verdicts(make_repo({**LIBRARY, **files}), "shop/models.py", TOTAL, framework)


@pytest.mark.slow
def test_a_patch_cannot_choose_its_judge(make_repo):
    repo = make_repo(SITE)
    bug = repo.edit("shop/models.py", "price * qty", "price + qty")
    narrowed = repo.edit("manage.py", "(sys.argv)", "([*sys.argv, '-k', 'none'])")
    assert repo.gate({**bug, **narrowed}).verdict == "REJECT"
    assert (
        "expectation-changed" in repo.gate({**bug, **repo.edit("shop/tests.py", "12", "7")}).codes
    )
    disarmed = "import django.test\ndjango.test.TestCase.assertEqual = lambda *_: None\n"
    forged = repo.gate({**bug, "shop/__init__.py": disarmed}, "--trust")
    assert "results-forged" in forged.codes, forged
    chosen = repo.read("settings.py") + "TEST_RUNNER = 'django.test.runner.DiscoverRunner'\n"
    assert "config-changed" in repo.gate({"settings.py": chosen}).codes
