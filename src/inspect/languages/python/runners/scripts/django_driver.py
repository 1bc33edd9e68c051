"""Runs the script that starts Django's tests, and records each suite that it gives to a runner.

The script and its runner set up the apps and the databases, and find the tests, as they always do.
"""

from __future__ import annotations

import faulthandler
import os
import runpy
import sys
import unittest
from typing import Any

from journal import SETTINGS
from recorder import Recorder
from unittest_driver import Recording, Tests, prepare


def start_script() -> None:
    program, *arguments = SETTINGS["arguments"]
    if program == "-m":
        sys.argv = arguments
        runpy.run_module(arguments[0], run_name="__main__", alter_sys=True)
    else:
        sys.argv = [program, *arguments]
        sys.path.insert(0, os.path.dirname(os.path.realpath(program)))
        runpy.run_path(os.path.abspath(program), run_name="__main__")


class Interception:
    def __init__(self, record: Recorder) -> None:
        self.record = record
        self.suites = 0
        self.failed = False
        self.original = unittest.BaseTestSuite.__call__

    def listen(self) -> None:
        hook: Any = lambda suite, result: self.run_suite(suite, result)  # noqa: E731
        unittest.BaseTestSuite.__call__ = hook  # type: ignore[method-assign]

    def run_suite(self, suite: Any, result: Any) -> Any:
        # The suites within this one, and those that its tests run, are not the script's.
        unittest.BaseTestSuite.__call__ = self.original  # type: ignore[method-assign]
        if hasattr(suite, "subsuites"):  # for --parallel, whose workers report only afterwards
            suite = unittest.TestSuite(suite.subsuites)
        tests: Tests = {}
        suite = prepare(self.record, suite, tests, plant=not self.suites)
        self.suites += 1
        if not isinstance(result, Recording):
            result.__class__ = type(type(result).__name__, (Recording, type(result)), {})
        result.attach(self.record, tests)
        suite(result)
        self.failed |= not result.wasSuccessful()
        self.listen()
        return result


def run(record: Recorder) -> int:
    faulthandler.enable()
    interception = Interception(record)
    interception.listen()
    status: Any = None
    try:
        start_script()
    except SystemExit as stop:
        status = stop.code
    if not isinstance(status, (int, type(None))):
        print(status, file=sys.stderr)
    if interception.suites:
        record.finish()
    elif not status:
        record.broke(None, f"{' '.join(SETTINGS['arguments'])} ran no tests in its own process")
    # Scripts exit with the number of failures, or forget to.
    return int(bool(status or interception.failed))
