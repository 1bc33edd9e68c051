"""Runs a test runner as Python itself would, leaving as little sign of it as it can."""

import gc
import os
import sys


def main() -> int:
    # What loads before the project's code stays to the end, so collecting it only costs time.
    gc.disable()
    support = sys.path[0]
    import cycles
    import journal
    import recorder
    import tripwires

    settings = journal.SETTINGS
    is_first = not journal.WORKER_PROGRAM
    failure = is_first and settings["builds"] and __import__("extensions").build_all()
    if failure:
        journal.emit(broke=recorder.spell(failure))
        return 1
    check_cycles = cycles.plan_check() if is_first else lambda: None
    roots = [journal.absolute(root) for root in settings["roots"]]
    sys.path[1:1] = roots
    # Child processes must import the workspace's code too, and are measured by sitecustomize.py.
    inherited = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    search = [*roots, *inherited, support if settings["coverage"] or settings["traces"] else ""]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, search))
    if settings.get("django_settings"):
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", settings["django_settings"])
    sys.argv = ["__main__.py"]
    if settings["keep_argv"]:
        sys.argv = [os.path.join(settings["framework"], "__main__.py"), *settings["arguments"]]
    if hasattr(sys, "orig_argv"):
        sys.orig_argv = [sys.executable, *sys.argv]

    coverage = tripwires.Coverage()
    if is_first:
        coverage.describe()
    record = recorder.Recorder(coverage)
    try:
        driver = __import__(settings["framework"] + "_driver")
        sys.path.remove(support)
        for name in settings["modules"]:
            sys.modules.pop(name, None)
        gc.freeze()
        gc.enable()
        status = int(driver.run(record))
    except Exception as error:
        record.broke(None, error)
        raise
    check_cycles()
    return status


if __name__ == "__main__":
    sys.exit(main())
