"""Measures the Python processes that tests start. Any version of Python may load this file."""

import os
import sys

support = os.path.dirname(__file__)
# The launcher, which also starts the workers of xdist, does its own measuring.
if sys.version_info >= (3, 8) and sys.argv[:1] != [os.path.join(support, "launch.py")]:
    loaded, search = set(sys.modules), sys.path[:]
    # The project's modules must not stand in for ours, or for the standard library's.
    library = os.path.dirname(os.__file__)
    sys.path[:] = [support, library, os.path.join(library, "lib-dynload")]
    try:
        __import__("tripwires").Coverage()
        if __import__("journal").SETTINGS["traces"]:
            __import__("tracer").Tracer("shared child " + str(os.getpid()))
            # What it has changed in the library's modules must stay.
            loaded = set(sys.modules) - set(__import__("journal").SETTINGS["modules"])
    finally:
        sys.path[:] = search
        for name in set(sys.modules) - loaded:
            del sys.modules[name]

sys.path[:] = [entry for entry in sys.path if entry != support]
this = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError:
    sys.modules["sitecustomize"] = this
