"""The processor time that finding the suites of 2,000 packages takes, against 200."""

import resource
import statistics
import tempfile
from pathlib import Path

from support import write_files
from support.adapter import ask

ROUNDS = 5
PACKAGES = {
    "npm": {
        "package.json": '{"scripts": {"test": "node --test"}}',
        "index.js": "exports.one = 1;\n",
        "test/one.test.js": "require('node:test')('one', () => {});\n",
    },
    "Python": {
        "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-q"\n',
        "src/one.py": "ONE = 1\n",
        "tests/test_one.py": "def test_one():\n    pass\n",
    },
    "Go": {
        "go.mod": "module example.test/one\n",
        "one.go": "package one\n",
        "one_test.go": "package one\n\nfunc TestOne(t *testing.T) {}\n",
    },
    "Cargo": {"Cargo.toml": '[package]\nname = "one"\n', "src/lib.rs": "#[test]\nfn one() {}\n"},
}


def processor_seconds():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def milliseconds(files, count):
    with tempfile.TemporaryDirectory() as directory:
        for number in range(count):
            write_files(Path(directory, f"packages/p{number}"), files)
        times = []
        for _ in range(ROUNDS):
            start = processor_seconds()
            assert len(ask("detect", directory)["suites"]) == count
            times.append((processor_seconds() - start) * 1000)
        return statistics.median(times)


def main():
    for name, files in PACKAGES.items():
        few, many = milliseconds(files, 200), milliseconds(files, 2000)
        figure = f"{many / few:.1f}x ({many:.0f} ms against {few:.0f} ms)"
        print(f"detection, 2,000 {name} packages against 200\t{figure}\tat most 15x", flush=True)


if __name__ == "__main__":
    main()
