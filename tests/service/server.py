"""A service of the test's own, and a small project to judge."""

import json
import os
import subprocess
import time

from support import TESTCELL

SHELL = {
    ".testcell.json": '{"test": "sh test.sh"}\n',
    "value.txt": "1\n",
    "test.sh": """
        echo 1..1
        if grep -q slow value.txt; then sleep 120; fi
        if grep -q 1 value.txt; then echo ok 1 - value; else echo not ok 1 - value; exit 1; fi
        """,
}
# As a container's first process has, which must not count as a connection.
WITH_A_STRAY_CHILD = ["sh", "-c", 'sleep 0.1 & exec "$@"', "sh"]


class Service:
    def __init__(self, directory, policy):
        self.socket, self.state, self.log = (directory / n for n in ("s", "state", "log"))
        (directory / "config/testcell").mkdir(parents=True)
        (directory / "config/testcell/policy.json").write_text(json.dumps(policy))
        self.via = f"--via={self.socket}"
        with open(self.log, "w") as log:
            self.process = subprocess.Popen(
                [
                    *WITH_A_STRAY_CHILD,
                    TESTCELL,
                    "serve",
                    "--socket",
                    self.socket,
                    "--state",
                    self.state,
                ],
                env={**os.environ, "XDG_CONFIG_HOME": str(directory / "config")},
                stderr=log,
            )
        wait_for(self.log.read_text)
        assert "serving" in self.log.read_text()

    def jobs(self, count):
        """The log's lines, once there are this many."""
        wait_for(lambda: self.log.read_text().count("\n") > count)
        return self.log.read_text().splitlines()[1:]

    def stored(self):
        files = (path for path in self.state.rglob("*") if path.is_file())
        return b"".join(path.read_bytes() for path in files)


def wait_for(condition):
    end = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.05)
