"""What the front end and the microVM add to a trivial command."""

import statistics
import subprocess
import tempfile
import time

from support import RUNNER, TESTCELL, run


def seconds(argv, directory):
    start = time.perf_counter()
    subprocess.run([*argv, "--", "true"], cwd=directory, stdin=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as directory:
        ratio = statistics.median(
            seconds([TESTCELL, "run"], directory) / seconds([RUNNER], directory) for _ in range(100)
        )
        print(f"testcell run against testcell-run, on true\t{ratio:.2f}\tno target")
        microvm = [TESTCELL, "run", "--backend", "microvm"]
        if run([*microvm, "--", "true"], cwd=directory).returncode:
            print("true in the microVM\tskipped: run 'testcell microvm prepare'\tunder 8 s")
            return
        boot = statistics.median(seconds(microvm, directory) for _ in range(5))
        print(f"true in the microVM\t{boot:.1f} s\tunder 8 s")


main()
