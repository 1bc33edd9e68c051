"""Runs pytest with a plugin that records each test."""

from __future__ import annotations

import gc
import os
import shlex
import sys
import tempfile
from typing import Any, Generator

import pytest
from journal import SETTINGS, WORKER_PROGRAM, absolute, follow_worker
from recorder import LONGEST_MESSAGE, Recorder, Test, explain

Wrapper = Generator[None, Any, None]
wrapper = pytest.hookimpl(hookwrapper=True, tryfirst=True)

# An older pytest has no such hook, and only deselects their tests.
LEFT_OUT = {absolute(path) for path in SETTINGS["left_out"].get("groups", ())}
LEFT_OUT = LEFT_OUT if hasattr(pytest, "Stash") else set()
PLUGINS = [__import__("tracer_plugin").TracerPlugin] if SETTINGS["traces"] else []
# Options that would stop the run early, or vary it between runs.
OVERRIDES = {
    "continue_on_collection_errors": True,
    "maxfail": int(SETTINGS["fail_fast"]),
    "stepwise": False,
    "stepwise_skip": False,
    "usepdb": False,
    "looponfail": False,
    "randomly_seed": 1,
    "tbstyle": "native",
}
# Workers would cost a few tests more than they save, and a tracer follows one process.
if any(SETTINGS[name] for name in ("only", "files", "left_out", "traces", "fail_fast")):
    OVERRIDES.update(numprocesses=0, dist="no", distload=False, tx=[])
LAUNCHER = os.path.join(os.path.dirname(__file__), "launch.py")
# These plugins may be turned off, so a project's options for them are accepted without them too.
OPTIONAL_PLUGINS = {
    "no_cov": (
        ["--cov", "--cov-report", "--cov-config", "--cov-fail-under", "--cov-context"],
        ["--cov-branch", "--cov-append", "--no-cov", "--no-cov-on-fail"],
    ),
    "numprocesses": (["-n", "--numprocesses", "--maxprocesses", "--dist"], []),
}


def path_of(node: Any) -> str:
    return str(getattr(node, "path", None) or node.fspath)


def root_cause(error: BaseException) -> BaseException:
    while type(error).__name__ in ("CollectError", "ConftestImportFailure"):
        cause = error.__cause__ or error.__context__
        if cause is None:
            break
        error = cause
    return error


def status_of(report: Any) -> str:
    if report.failed:
        return "failed"
    return "xfailed" if report.skipped and hasattr(report, "wasxfail") else str(report.outcome)


def accept_optional_plugins(parser: Any, options: Any, arguments: list[str]) -> None:
    for sign, (valued, flags) in OPTIONAL_PLUGINS.items():
        for name in [] if hasattr(options, sign) else valued + flags:
            if any(word.startswith(name) for word in arguments):
                shape = {"nargs": "?"} if name in valued else {"action": "store_true"}
                parser.getgroup("general")._addoption(name, dest="unused", **shape)
    if hasattr(options, "no_cov"):
        options.no_cov = True
        arguments.append("--no-cov")


class Plugin:
    def __init__(self, record: Recorder) -> None:
        self.record = record
        self.tests: dict[Any, Test] = {}
        self.current: Test | None = None
        self.previous: Test | None = None
        self.set_up = False

    @wrapper
    def pytest_load_initial_conftests(self, early_config: Any, parser: Any, args: Any) -> Wrapper:
        if "PYTEST_VERSION" not in SETTINGS["kept_signals"]:
            os.environ.pop("PYTEST_VERSION", None)
        accept_optional_plugins(parser, early_config.known_args_namespace, args)
        outcome = yield
        if outcome.excinfo:
            error = outcome.excinfo[1]
            self.record.broke(str(getattr(error, "path", "")) or None, root_cause(error))

    @wrapper
    def pytest_cmdline_main(self, config: Any) -> Wrapper:
        for name, value in OVERRIDES.items():
            if hasattr(config.option, name):
                setattr(config.option, name, value)
        config.args[:] = self.record.chosen_files() or config.args
        if "planted_test" in SETTINGS:
            planted_test = absolute(SETTINGS["planted_test"])
            config.addinivalue_line("python_files", os.path.basename(planted_test))
            config.addinivalue_line("python_functions", SETTINGS["planted_function"])
            if not any(
                planted_test.startswith(os.path.abspath(place) + "/") for place in config.args
            ):
                config.args.append(planted_test)
        yield

    def pytest_configure(self, config: Any) -> None:
        """xdist's workers start through our launcher, and each records its own tests."""
        worker = f"popen//python={shlex.quote(sys.executable)} {shlex.quote(LAUNCHER)}"
        if getattr(config.option, "tx", None):
            config.option.tx = [spec.replace("popen", worker, 1) for spec in config.option.tx]

    if LEFT_OUT:

        def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
            return str(collection_path) in LEFT_OUT or None

    @wrapper
    def pytest_make_collect_report(self, collector: Any) -> Wrapper:
        report = (yield).get_result()
        if report.failed:
            raised = getattr(getattr(report, "call", None), "excinfo", None)
            cause = root_cause(raised.value) if raised else report.longreprtext
            path = path_of(collector)
            self.record.broke(path if os.path.isfile(path) else None, cause)

    def identify(self, item: Any) -> Test:
        if item not in self.tests:
            scope = item.nodeid.partition("::")[2] or item.name
            name = getattr(item, "originalname", None) or item.name
            line = (item.location[1] or 0) + 1
            self.tests[item] = self.record.identify(path_of(item), scope, name, line)
        return self.tests[item]

    @wrapper
    def pytest_collection_modifyitems(self, items: list[Any]) -> Wrapper:
        collected = list(items)
        planted = absolute(SETTINGS.get("planted_test", "."))
        planted_tests = [item for item in items if path_of(item) == planted]
        yield
        # In the order of the files, and only those that are still selected, which may be few.
        selected = set(items)
        for item in filter(selected.__contains__, collected):
            self.identify(item)
        others = [item for item in items if item not in planted_tests]
        items[:] = [item for item in others if self.record.wants(self.identify(item))]
        items += planted_tests[:1]

    @wrapper
    def pytest_runtestloop(self, session: Any) -> Wrapper:
        # The process that only directs xdist's workers collects nothing.
        self.record.collected([self.identify(item) for item in getattr(session, "items", [])])
        yield
        self.record.finish()

    @wrapper
    def pytest_runtest_protocol(self, item: Any) -> Wrapper:
        self.previous, self.current = self.current, self.identify(item)
        self.record.start(self.current)
        outcome = yield
        if not outcome.excinfo:
            self.record.end(self.current)

    @wrapper
    def pytest_runtest_makereport(self, call: Any) -> Wrapper:
        report = (yield).get_result()
        error = call.excinfo.value if call.excinfo else None
        # These errors say less than pytest's own account of them.
        vague = ("doctest", "_pytest.doctest", "_pytest.fixtures")
        if error and report.failed and type(error).__module__ not in vague:
            # Plugins that rerun a test log its reports only after they have made them all.
            report.explanation = explain(error)

    def describe(self, report: Any) -> str:
        if not report.failed:
            return ""
        return str(getattr(report, "explanation", "") or report.longreprtext[-LONGEST_MESSAGE:])

    def pytest_runtest_logreport(self, report: Any) -> None:
        if self.current is None or report.outcome not in ("passed", "failed", "skipped"):
            return
        status, message = status_of(report), self.describe(report)
        if report.failed:
            printed = "".join(text for name, text in report.sections if name.startswith("Captured"))
            self.record.output = printed[-LONGEST_MESSAGE:]
        if report.when == "setup":
            self.set_up = report.passed
        if hasattr(getattr(report, "context", None), "kwargs"):
            label = f"{report.context.msg or ''} {report.context.kwargs or ''}".strip()
            self.record.note_subtest(self.current, label, status, message)
        elif report.when == "call" or not report.passed:
            self.record.note(status, message)
        # The planted test runs last, and must not hide a failure of the session's fixtures.
        ends_session = report.when == "teardown" and self.record.is_planted(self.current)
        if ends_session and report.failed and self.set_up and self.previous:
            self.record.report(self.previous, status, message)


def speed_up_rewriting() -> None:
    """Each run rewrites the assertions anew, and the collector would keep walking their trees."""
    module: Any = sys.modules.get("_pytest.assertion.rewrite")
    original = getattr(module, "_rewrite_test", None)
    if original is None:
        return

    def rewrite(*arguments: Any, **named: Any) -> Any:
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return original(*arguments, **named)
        finally:
            if was_collecting:
                gc.enable()

    module._rewrite_test = rewrite


def work(record: Recorder, program: str) -> int:
    """As a worker, whose pytest is started by xdist's own program."""
    module: Any = sys.modules["_pytest.config"]
    get_config = module.get_config

    def get_first_config(*arguments: Any, **named: Any) -> Any:
        module.get_config = get_config
        follow_worker()
        config = get_config(*arguments, **named)
        config.pluginmanager.register(Plugin(record))
        return config

    module.get_config = get_first_config
    exec(program, {"__name__": "__main__"})
    return 0


def run(record: Recorder) -> int:
    if "PYTEST_CURRENT_TEST" not in SETTINGS["kept_signals"]:
        __import__("_pytest.runner").runner._update_current_test_var = lambda *_, **__: None
    speed_up_rewriting()
    if WORKER_PROGRAM:
        return work(record, WORKER_PROGRAM)
    # With an empty cache, --last-failed and its like select every test.
    cache = os.path.join(tempfile.gettempdir(), ".cache")
    ignored = [f"--ignore={absolute(path)}" for path in SETTINGS["ignored"]]
    arguments = ["-o", f"cache_dir={cache}", *ignored, *SETTINGS["arguments"]]
    return int(
        pytest.main(arguments, plugins=[Plugin(record), *(make(record.tracer) for make in PLUGINS)])
    )
