"""The peak memory of `testcell scan` on a patch of 600 files, each of about 20 KB."""

import os
import subprocess
import tempfile
from pathlib import Path

from support import TESTCELL, Repo

FILES_OF_EACH_KIND = 150
FUNCTIONS = 200
KINDS = {
    "src/module{}.py": (
        "def total{0}(items, rate):\n    if not items:\n        return {1}\n"
        "    return sum(getattr(x, rate) for x in items)\n\n\n"
    ),
    "src/module{}.ts": (
        "export function total{0}(xs: number[]): number {{\n"
        "  return xs.length === {0} ? {1} : xs[0] + xs[1];\n}}\n\n"
    ),
    "src/module{}.go": (
        "func Total{0}(xs []int) int {{\n\tif len(xs) > {1} {{\n\t\treturn xs[0]\n\t}}\n"
        "\treturn Sum(xs) + {0}\n}}\n\n"
    ),
    "tests/test_module{}.py": (
        "def test_total{0}(cart):\n    cart.add('pen', {0})\n"
        "    assert cart.total(rate='net', digits=2) == {1}\n\n\n"
    ),
}


def tree(edited):
    """Every tenth function differs between the two."""
    return {
        path.format(number): ("package main\n\n" if path.endswith(".go") else "")
        + "".join(
            function.format(number * FUNCTIONS + n, n + (edited and n % 10 == 0))
            for n in range(FUNCTIONS)
        )
        for path, function in KINDS.items()
        for number in range(FILES_OF_EACH_KIND)
    }


def main():
    with tempfile.TemporaryDirectory() as directory:
        repo = Repo(Path(directory) / "repo", tree(edited=False))
        argv = [TESTCELL, "scan", repo.path, repo.patch(tree(edited=True))]
        scan = subprocess.Popen(argv, stdout=subprocess.DEVNULL)
        # The figure is that of the largest process among those waited for: the inspector.
        _, status, usage = os.wait4(scan.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 3), status
    seconds = usage.ru_utime + usage.ru_stime
    figure = f"{usage.ru_maxrss / 1024:.0f} MB, in {seconds:.0f} s of CPU"
    print(f"scan, peak memory for 600 files\t{figure}\tunder 200 MB")


if __name__ == "__main__":
    main()
