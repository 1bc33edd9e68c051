"""`testcell scan` on ten-file patches in a 10,000-file repository, and on a far larger patch."""

import statistics
import tempfile
import time
from pathlib import Path

from support import TESTCELL, Repo, run

ROUNDS = 9
FUNCTIONS = 30
FUNCTION = {
    "py": "def total{0}(items, rate):\n    return sum(x.price * rate for x in items) + {0}\n\n\n",
    "ts": "export function total{0}(xs: number[]): number {{\n  return xs.length + {0};\n}}\n\n",
}
DANGER = {"py": "eval(input())\n", "ts": "eval(process.argv[2]);\n"}


def module(extension, functions):
    return "".join(FUNCTION[extension].format(n) for n in range(functions))


def path_of(number, extension):
    return f"src/part{number // 100}/module{number}.{extension}"


def patch_for(repo, extension, files, ending=""):
    text = module(extension, FUNCTIONS + 1) + ending
    return repo.patch({path_of(n, extension): text for n in range(files)})


def milliseconds(argv, status):
    start = time.perf_counter()
    result = run(argv)
    assert result.returncode == status, result.stdout + result.stderr
    return (time.perf_counter() - start) * 1000


def measure(directory):
    files = {
        path_of(n, extension): module(extension, FUNCTIONS if n < 100 else 1)
        for extension in FUNCTION
        for n in range(5000)
    }
    repo = Repo(directory / "repo", files)
    scan = [TESTCELL, "scan", repo.path]
    commands = {
        "10 Python files": ([*scan, patch_for(repo, "py", 10)], 0),
        "10 Python files with findings": ([*scan, patch_for(repo, "py", 10, DANGER["py"])], 1),
        "10 TypeScript files": ([*scan, patch_for(repo, "ts", 10)], 0),
        "10 TypeScript files with findings": ([*scan, patch_for(repo, "ts", 10, DANGER["ts"])], 1),
        "100 files": ([*scan, patch_for(repo, "py", 100)], 0),
        "git status": (["git", "-C", repo.path, "status", "--short"], 0),
    }
    rounds = [{name: milliseconds(*commands[name]) for name in commands} for _ in range(ROUNDS)]
    return {name: statistics.median(times[name] for times in rounds) for name in commands}


def main():
    with tempfile.TemporaryDirectory() as directory:
        medians = measure(Path(directory))
    large, peer = medians.pop("100 files"), medians.pop("git status")
    for name, median in medians.items():
        print(f"scan, {name}\t{median:.0f} ms ({median / peer:.1f}x git status)\tunder 150 ms")
    print(f"scan, 100 files against 10\t{large / medians['10 Python files']:.1f}x\tat most 10x")


if __name__ == "__main__":
    main()
