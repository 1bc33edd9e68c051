"""What mutating a ten-line change costs, against one bare run of a 5 s suite."""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from support import Record, Repo, cli, run

ROUNDS = 3
FUNCTIONS = 10
TESTS = """
    import pytest

    import tariffs


    @pytest.mark.parametrize("part", range(10))
    @pytest.mark.parametrize("zone", range({functions}))
    def test_tariff(zone, part):
        tariff = getattr(tariffs, f"zone_{{zone % {spread}}}")
        assert sum(step * step for step in range({work})) > 0
        assert tariff(100) == 155
    """
# The tests catch the faults in the five sums, and miss those in the five comparisons.
STEP = "    if weight > {0}:\n        price = price + {0}1\n"


def source(first_body):
    bodies = [first_body] + ["    price = 155\n"] * (FUNCTIONS - 1)
    return "".join(
        f"def zone_{zone}(weight):\n    price = 0\n{body}    return price\n"
        for zone, body in enumerate(bodies)
    )


def bare(repo):
    start = time.perf_counter()
    result = run([sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"], cwd=repo.path)
    assert result.returncode == 0, result.stdout
    return time.perf_counter() - start


def measure(scratch, spread, label):
    def tests(work):
        return {"test_tariffs.py": TESTS.format(functions=FUNCTIONS, spread=spread, work=work)}

    repo = Repo(scratch / str(spread), {"tariffs.py": source("    price = 155\n"), **tests(500000)})
    repo.commit(tests(int(500000 * 5 / bare(repo))))
    patch = repo.patch({"tariffs.py": source("".join(STEP.format(n) for n in range(1, 6)))})
    env = {"XDG_CACHE_HOME": scratch, "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"}
    rounds = []
    for _ in range(ROUNDS):
        alone = bare(repo)
        deep = Record.of(cli("gate", repo.path, patch, "--json", "--deep", env=env))["deep"]
        mutants = deep["mutants"]
        assert (mutants["killed"], mutants["survived"]) == (5, 5), deep
        rounds.append((alone, mutants["wall_ms"] / 1000 / alone, deep["wall_ms"] / 1000 / alone))
    alone, mutation, whole = map(statistics.median, zip(*rounds))
    print(f"mutating ten lines that {label} cover, against a bare run of {alone:.1f} s: ", end="")
    print(f"{mutation:.2f} (target 3 or less); all of --deep: {whole:.2f}")


os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
with tempfile.TemporaryDirectory() as directory:
    measure(Path(directory), FUNCTIONS, "10 of 100 tests")
    measure(Path(directory), 1, "all 100 tests")
