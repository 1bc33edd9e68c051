"""The headline names the test that hung or crashed, and a hang does not last until the timeout."""

import concurrent.futures

import pytest
from support import NODE_MODULES
from support.runners import FROM_NPM, RUNNERS, SHOPS, case, files_of, options_of

PYTHON_HANG, PYTHON_CRASH = "__import__('time').sleep(200)", "os.kill(os.getpid(), 11)"
SCRIPT_HANG = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200000)"
SCRIPT_CRASH = "process.kill(process.pid, 'SIGSEGV')"
RUBY_CRASH = "trap('SYS', 'SYSTEM_DEFAULT'); Process.kill('SYS', $$); sleep 9"
# They sleep, so that they take no processor from other tests.
HANGS = {
    "pytest": PYTHON_HANG,
    "unittest": PYTHON_HANG,
    "go": "time.Sleep(200 * time.Second)",
    "cargo": "std::thread::sleep(std::time::Duration::from_secs(200))",
    "ctest": "sleep 200",
    "meson": "sleep 200",
    "rspec": "sleep 200",
    "minitest": "sleep 200",
    "phpunit": "sleep(200)",
    "bats": "sleep 200",
}
CRASHES = {
    "pytest": (PYTHON_CRASH, "shop.py:5: in work"),
    "unittest": (PYTHON_CRASH, "shop.py:5: in work"),
    "go": ("var none *int; *none = 1", "shop.go:4"),
    "cargo": ("unsafe { (8 as *mut u8).write_volatile(1) }", ""),
    "ctest": ("kill -SEGV $$", ""),
    "meson": ("kill -SEGV $$", ""),
    "ava": (f"{SCRIPT_CRASH}; {SCRIPT_HANG}", ""),
    "rspec": (RUBY_CRASH, ""),
    "minitest": (RUBY_CRASH, ""),
    "phpunit": ("posix_kill(getmypid(), 11)", ""),
    "bats": ("kill -SEGV $$", ""),
}


def repository(make_repo, name):
    repo = make_repo({**files_of(name), ".gitignore": "node_modules\n"}, name)
    if name in FROM_NPM:
        (repo.path / "node_modules").symlink_to(NODE_MODULES)
    return repo


def gate_with_body(repo, name, body, *options):
    runner = RUNNERS[name]
    source = runner.source % body
    if body.startswith("time."):
        source = source.replace("\n\n", '\nimport "time"\n', 1)
    return repo.gate({runner.source_path: source}, "--trust", *options_of(name), *options)


@pytest.mark.parametrize("name", [case(name, slow=name in SHOPS) for name in RUNNERS])
def test_a_hang_is_ended_and_named(make_repo, name):
    repo = repository(make_repo, name)
    # The first of them starts before the base has given any times; the others find them cached.
    if name != "pytest":
        assert repo.gate({"README.md": "A\n"}, *options_of(name)).verdict == "MERGE"
    record = gate_with_body(repo, name, HANGS.get(name, SCRIPT_HANG))
    assert record["summary"] == f"{RUNNERS[name].test} hangs with the patch", record
    assert [finding["code"] for finding in record["findings"]] == ["regression"]
    assert name not in ("pytest", "unittest") or "shop.py:5" in record["findings"][0]["detail"]


@pytest.mark.parametrize("name", [case(name, slow=name in SHOPS) for name in RUNNERS])
def test_a_crash_is_named(make_repo, name):
    body, frame = CRASHES.get(name, (SCRIPT_CRASH, ""))
    record = gate_with_body(repository(make_repo, name), name, body)
    [finding] = record.findings("regression")
    assert record["summary"].startswith(RUNNERS[name].test), record
    assert frame in finding["detail"] and "_pytest" not in finding["detail"]
    # Vitest and Bats do not say how a worker ended, and Ruby turns SIGSEGV into an abort.
    signal = "SIGSYS" if body == RUBY_CRASH else "SIGSEGV"
    assert name in ("vitest", "bats") or signal in finding["detail"]


def test_new_tests_and_a_timeout_that_was_set_have_no_budget(make_repo):
    slow = "__import__('time').sleep(16)"
    new, given = (make_repo(files_of("pytest"), name) for name in ("new", "given"))
    for repo in (new, given):
        assert repo.gate({"README.md": "A\n"}).verdict == "MERGE"
    adding = new.patch({"tests/test_new.py": f"def test_it():\n    {slow}\n"})
    with concurrent.futures.ThreadPoolExecutor() as pool:
        added = pool.submit(new.gate, adding, "--trust")
        slowed = pool.submit(gate_with_body, given, "pytest", slow, "--timeout", "5m")
    assert added.result().verdict == slowed.result().verdict == "MERGE"


def test_the_test_that_reaches_the_timeout_is_named(make_repo):
    repo = make_repo(files_of("unittest"))
    record = gate_with_body(repo, "unittest", PYTHON_HANG, "--timeout", "8s")
    assert record["summary"] == f"{RUNNERS['unittest'].test} does not finish with the patch"


def test_a_test_that_failed_early_on_the_base_has_no_budget(make_repo):
    tests = (
        "import time\nfrom sums import size\n\ndef test_zero():\n    assert size(0) == 0\n\n"
        "def test_slow():\n    assert size(-1) == 1\n    time.sleep(13)\n"
    )
    source = "def size(x):\n    return {}\n".format
    repo = make_repo({"sums.py": source("x"), "test_sums.py": tests})
    assert repo.gate({"sums.py": source("x + 0")}).verdict == "MERGE"  # caches the base
    assert repo.gate({"sums.py": source("abs(x)")}).verdict == "MERGE"
