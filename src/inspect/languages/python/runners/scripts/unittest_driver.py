"""Loads and runs unittest's tests, with a result class that records each one."""

from __future__ import annotations

import faulthandler
import importlib
import os
import sys
import unittest
from typing import Any, Dict, Tuple

from journal import SETTINGS, absolute
from recorder import Recorder, Test, explain, spell

# By the identity of the case, since two cases may compare equal.
Tests = Dict[int, Tuple[Any, Test]]
# Modules in different directories may share a name, so sys.modules cannot always tell.
FILES_OF_CLASSES: dict[type, str] = {}


def import_file(path: str) -> Any:
    """Imports it under the name that discovery would give it."""
    top, name = os.path.split(path[: -len(".py")])
    while os.path.exists(os.path.join(top, "__init__.py")):
        top, package = os.path.split(top)
        name = package if name == "__init__" else f"{package}.{name}"
    if top not in sys.path:
        sys.path.insert(0, top)
    if getattr(sys.modules.get(name), "__file__", path) != path:
        del sys.modules[name]  # a namesake in another directory
        sys.path.insert(0, top)
    return importlib.import_module(name)


def load_files(record: Recorder, paths: list[str]) -> unittest.TestSuite:
    suite = unittest.TestSuite()
    for path in paths:
        try:
            module = import_file(path)
            for value in vars(module).values():
                if isinstance(value, type) and value.__module__ == module.__name__:
                    FILES_OF_CLASSES[value] = path
            suite.addTest(unittest.TestLoader().loadTestsFromModule(module, pattern="test*.py"))
        except unittest.SkipTest:
            pass
        except (Exception, SystemExit) as error:
            record.broke(path, error)
    return suite


class Loading(unittest.TestProgram):
    """Finds the tests that unittest's own command line names."""

    test: Any

    def runTests(self) -> None:
        pass


def load(record: Recorder) -> Any:
    files = [absolute(path) for path in SETTINGS["test_files"]]
    chosen = record.chosen_files()
    if SETTINGS["files"]:
        return load_files(record, chosen)
    if SETTINGS["explicit"]:
        return Loading(module=None, argv=["unittest", *SETTINGS["arguments"]]).test
    return load_files(record, chosen if chosen and set(chosen) <= set(files) else files)


def title_of(case: Any) -> str | None:
    """As unittest lists it: the name, and below it the first line of the docstring."""
    try:
        return spell(f"{case}\n{case.shortDescription() or ''}".strip())
    except Exception:  # both methods may be the project's own
        return None


def identify(record: Recorder, case: Any) -> Test:
    doctest = getattr(case, "_dt_test", None)
    if doctest:
        line = (doctest.lineno or 0) + 1
        return record.identify(os.path.abspath(doctest.filename), doctest.name, doctest.name, line)
    module, name = type(case).__module__, getattr(case, "_testMethodName", "")
    code = getattr(getattr(case, name, None), "__code__", None)
    path = getattr(sys.modules.get(module), "__file__", None) or module
    path = FILES_OF_CLASSES.get(type(case), path)
    scope = case.id().replace(f"{module}.", "", 1).replace(".", "::", 1)
    line = code.co_firstlineno if code and code.co_filename == path else 0
    return record.identify(path, scope, name, line)._replace(title=title_of(case))


def file_of_module(name: str) -> str:
    """Without importing it, since that has failed."""
    stem = name.replace(".", "/")
    paths = [f"{top or '.'}/{stem}{end}" for top in sys.path for end in (".py", "/__init__.py")]
    return os.path.abspath(next(filter(os.path.exists, paths), stem + ".py"))


def select(record: Recorder, suite: Any, tests: Tests, planted_test: bool = False) -> Any:
    """Prunes the suite in place, since a project's own kinds of suite may set tests up."""
    kept = []
    # Django's script loads every file, whichever are asked for.
    files = SETTINGS["files"] if SETTINGS["framework"] == "django" else None
    for member in suite:
        if isinstance(member, unittest.BaseTestSuite):
            kept.append(select(record, member, tests, planted_test))
        elif type(member).__name__ == "_FailedTest":
            path = file_of_module(member._testMethodName)
            cause = str(member._exception).strip().splitlines()
            record.broke(path, "\n".join([cause[-1], *cause[-4:-1]]))
        elif type(member).__name__ != "ModuleSkipped":
            test = identify(record, member)
            in_files = planted_test or test.file in (files or [test.file])
            if in_files and record.wants(test) and record.is_planted(test) == planted_test:
                tests[id(member)] = member, test
                kept.append(member)
    suite._tests = kept
    return suite


def prepare(record: Recorder, found: Any, tests: Tests, plant: bool = True) -> unittest.TestSuite:
    suite = unittest.TestSuite([select(record, found, tests)])
    if plant and "planted_test" in SETTINGS:
        planted_test = load_files(record, [absolute(SETTINGS["planted_test"])])
        suite.addTest(select(record, planted_test, tests, planted_test=True))
    record.collected([test for _, test in tests.values()])
    return suite


class Recording(unittest.TestResult):
    """Goes in front of the runner's own class of result."""

    def attach(self, record: Recorder, tests: Tests) -> None:
        self.record, self.tests = record, tests
        self.failfast = SETTINGS["fail_fast"]

    def test_of(self, case: Any) -> Test:
        if id(case) not in self.tests:
            self.tests[id(case)] = case, identify(self.record, case)
        return self.tests[id(case)][1]

    def note(self, case: Any, status: str, error: Any = None) -> None:
        message = explain(error[1]) if error else ""
        if hasattr(case, "_subDescription"):
            parent = self.test_of(case.test_case)
            self.record.note_subtest(parent, case._subDescription(), status, message)
        elif not isinstance(case, unittest.TestCase):
            # "setUpClass (module.Class)" and its like stand for all the tests within.
            scope = case.id().partition("(")[2].rstrip(")") + "."
            for member, test in self.tests.values():
                if member.id().startswith(scope):
                    self.record.report(test, status, message)
            self.record.coverage.settle(False)
        elif self.record.running:
            self.record.note(status, message)
        else:  # Python 3.12.1 skips a test without starting it.
            self.record.report(self.test_of(case), status, message)

    def startTest(self, test: Any) -> None:
        self.record.start(self.test_of(test))
        super().startTest(test)

    def stopTest(self, test: Any) -> None:
        super().stopTest(test)
        self.record.end(self.test_of(test))

    def addSuccess(self, test: Any) -> None:
        self.note(test, "passed")
        super().addSuccess(test)

    def addError(self, test: Any, err: Any) -> None:
        self.note(test, "failed", err)
        super().addError(test, err)

    def addFailure(self, test: Any, err: Any) -> None:
        self.note(test, "failed", err)
        super().addFailure(test, err)

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        self.note(subtest, "failed" if err else "passed", err)
        super().addSubTest(test, subtest, err)

    def addSkip(self, test: Any, reason: str) -> None:
        self.note(test, "skipped")
        super().addSkip(test, reason)

    def addExpectedFailure(self, test: Any, err: Any) -> None:
        self.note(test, "xfailed")
        super().addExpectedFailure(test, err)

    def addUnexpectedSuccess(self, test: Any) -> None:
        self.record.note("failed", "It passed, and is marked as an expected failure.")
        super().addUnexpectedSuccess(test)


class Result(Recording, unittest.TextTestResult):
    pass


def run(record: Recorder) -> int:
    faulthandler.enable()  # as pytest does, so that a crash or a hang shows its stack
    tests: Tests = {}
    suite = prepare(record, load(record), tests)

    def start(result: Result) -> None:
        result.attach(record, tests)
        suite(result)

    result_class: Any = Result
    runner: Any = unittest.TextTestRunner(resultclass=result_class, verbosity=0)
    succeeded = runner.run(start).wasSuccessful()
    record.finish()
    return int(not succeeded)
