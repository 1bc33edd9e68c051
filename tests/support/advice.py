"""Takes the advice out of a STOPPED message, as a reader would."""

import re
import shlex

from support import cli


def cause(record):
    assert record.verdict == "STOPPED", record
    return record["cause"]


def said(message, pattern):
    """The words of the pattern's one group."""
    found = re.search(pattern, message)
    assert found, message
    return shlex.split(found[1])


def flag(message, after):
    """The first flag that follows these words."""
    return said(message, rf"{after}[^\n]*?(--[a-z-]+)")[0]


def variable(message):
    return said(message, r"set (\w+)")[0]


def follow(message):
    """Runs the command after "run:", or returns the flags that the gate is to be given."""
    words = said(message, r"run: (.*)")
    if words[0] != "testcell":
        return words[words.index("with") + 1 :]
    result = cli(*words[1:])
    assert result.returncode == 0, result.stderr
    return []
