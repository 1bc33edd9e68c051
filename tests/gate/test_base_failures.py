"""A failure on the base excuses only itself."""

import pytest
from support import library, needs
from support.advice import cause, follow
from support.library import bug, harmless
from support.suites import manifest

HEADER = "import os, random, tempfile, time, uuid\nimport pytest\nfrom fines import fine\n\n\n"
RENAMES = """
    import os
    from fines import reminder

    def test_away():
        os.rename("skins", "skins.off")
        try:
            assert reminder("A") == "Dear A"
        finally:
            os.rename("skins.off", "skins")
"""
NEEDS_SETTING = (
    HEADER
    + "@pytest.mark.parametrize('days', range(4, 16))\n"
    + "def test_rate(days):\n    assert fine(days) == days * int(os.environ['RATE'])\n"
)


def with_known_failure(repo, body):
    repo.commit({"tests/test_known.py": f"{HEADER}def test_known():\n    {body}\n"})


def test_failing_in_another_way(py):
    with_known_failure(py, "assert fine(5) == 1")
    assert py.gate(harmless(py)).verdict == "MERGE"
    record = py.gate(py.edit("fines.py", "<= 3", "<= 5"))
    assert record.codes == {"unchecked"} and "another way" in record["summary"]


def test_failing_at_another_assertion(py):
    with_known_failure(py, "assert bool(fine(5)) is True\n    assert bool(fine(1)) is True")
    assert py.gate(py.edit("fines.py", "<= 3", "<= 5")).codes == {"unchecked"}


def test_another_failure_that_the_changed_code_has_no_part_in(py):
    with_known_failure(py, "assert open('rate.txt').read() == '?'")
    py.commit({"rate.txt": "1"})
    assert py.gate({**harmless(py), "rate.txt": "2"}).verdict == "MERGE"


@pytest.mark.parametrize(
    "value",
    [
        "object(), tempfile.mkdtemp(), time.time(), uuid.uuid4(), time.ctime()",
        "random.random(), os.urandom(9).hex(), ''.join(random.choices('abcdefgh', k=9))",
    ],
)
def test_what_varies_in_a_message_is_no_difference(py, value):
    with_known_failure(py, f"raise ValueError(fine(5), {value})")
    moved = {"fines.py": b"# Fines.\n\n" + harmless(py)["fines.py"]}
    assert py.gate(moved).verdict == "MERGE"
    crash = py.edit("fines.py", "    return min", "    assert days_late != 5\n    return min")
    assert py.gate(crash).codes == {"unchecked"}


@needs("node")
def test_failing_in_another_way_under_node(node):
    header = node.read("test/fines.test.js").partition("test('grace'")[0]
    node.commit({"test/known.test.js": header + "test('known', () => assert.equal(fine(5), 1));"})
    assert node.gate(harmless(node)).verdict == "MERGE"
    assert node.gate(node.edit("fines.js", "<= 3", "<= 5")).codes == {"unchecked"}


def test_a_file_that_does_not_load_for_another_reason(py):
    py.commit(
        {"tests/test_late.py": "from fines import fine\nassert fine(5)\nimport absent_package\n"}
    )
    assert py.gate(harmless(py)).verdict == "MERGE"
    record = py.gate(py.edit("fines.py", "<= 3", "<= 5"))
    assert "for another reason" in record.findings("unchecked")[0]["message"]


@pytest.mark.parametrize("directory", ["", "lending/"])
def test_a_test_that_renames_a_directory_runs(make_repo, directory):
    files = {**library.PYTHON, "skins/a.txt": "", "tests/test_away.py": RENAMES, "pytest.ini": ""}
    repo = make_repo({directory + name: text for name, text in files.items()})
    record = repo.gate(repo.edit(f"{directory}fines.py", "Dear ", "Hi "))
    assert record.codes == {"regression"} and "test_away" in record["summary"]
    record = repo.gate(repo.edit(f"{directory}fines.py", '"Dear " + name', 'f"Dear {name}"'))
    assert (record.verdict, record["findings"]) == ("MERGE", [])


def test_a_tree_that_is_too_large_to_copy(py):
    py.commit({"skins/a.txt": b"x" * 20_000_000, "tests/test_away.py": RENAMES})
    patch = py.patch(harmless(py))
    assert "--disk" in cause(py.gate(patch, "--disk", "16M"))
    assert py.gate(patch, "--disk", "64M").verdict == "MERGE"


def test_a_rename_that_no_copy_makes_possible_excuses_nothing(py):
    with_known_failure(py, "os.rename(tempfile.mkdtemp(), str(fine(5)))")
    assert py.gate({"README.md": "A\n"}).verdict == "MERGE"
    assert py.gate(harmless(py)).codes == {"unchecked"}


def test_most_tests_fail_under_the_wrong_command(py):
    py.commit({"tests/test_rate.py": NEEDS_SETTING})
    record = py.gate(harmless(py))
    assert record.verdict == "STOPPED" and "12 of its 16 tests fail" in record["cause"]
    assert "--test" in record["cause"]
    command = ("--test", "RATE=25 /usr/bin/python3 -m pytest --junitxml=r.xml")
    assert py.gate(harmless(py), *command).verdict == "MERGE"


def test_other_suites_than_the_patched_one(make_repo):
    uses = "import sys\nsys.path.append('../core')\n" + NEEDS_SETTING
    uses += "\n\ndef test_week():\n    assert fine(7) == 175\n"
    files = {f"core/{name}": text for name, text in library.PYTHON.items()}
    repo = make_repo(
        {**files, "core/pytest.ini": "", "app/pytest.ini": "", "app/test_app.py": uses}
    )
    assert repo.gate({"app/README.md": "A\n"}).verdict == "STOPPED"
    assert repo.gate({"core/README.md": "A\n"}).verdict == "MERGE"
    assert repo.gate(repo.edit("core/fines.py", "<= 3", "<= 7")).codes == {"regression"}
    repo.commit({"app/test_app.py": "import os\n\n\ndef test_it():\n    os._exit(0)\n"})
    assert repo.gate({"core/README.md": "A\n"}).codes == {"unchecked"}


def test_most_test_files_do_not_load(py):
    stale = "import os\nRATE = os.environ['RATE']\n\n\ndef test_it():\n    assert RATE\n"
    py.commit({"tests/test_a.py": stale, "tests/test_b.py": stale})
    record = py.gate({"tests/test_new.py": "def test_it():\n    assert 1\n"})
    assert record.verdict == "STOPPED" and "2 of its 3 test files" in record["cause"]
    command = ("--test", "RATE=25 /usr/bin/python3 -m pytest --junitxml=r.xml")
    assert py.gate(bug(py), *command).verdict == "REJECT"


def test_a_new_test_does_not_cure_a_base_that_cannot_load(py):
    py.commit({"fines.py": "import absent_library\n" + py.read("fines.py")})
    record = py.gate({"tests/test_new.py": "def test_it():\n    assert 1\n"})
    assert record.verdict == "STOPPED" and "absent_library is not installed" in record["cause"]


def test_a_repository_that_starts_red_gets_a_verdict(py):
    py.commit({"tests/test_rate.py": NEEDS_SETTING.replace("int(os.environ['RATE'])", "25")})
    py.commit(bug(py))
    assert py.gate(py.edit("fines.py", "* 26", "* 25")).verdict == "MERGE"
    partly = py.edit("fines.py", "* 26", "* (25 + (days_late > 5))")
    assert py.gate(partly).codes == {"unchecked"}


def with_local_package(make_repo, files):
    return make_repo(
        {
            **library.NODE,
            "package.json": manifest("node --test", dependencies={"rates": "file:vendor/rates"}),
            "vendor/rates/package.json": '{"name": "rates", "version": "1.0.0"}',
            "vendor/rates/index.js": "",
            ".gitignore": "node_modules\n",
            **files,
        }
    )


@needs("node", "npm")
@pytest.mark.parametrize("installed", [{}, {"node_modules/other/package.json": "{}"}])
def test_a_declared_dependency_is_missing(make_repo, installed):
    repo = with_local_package(make_repo, {**installed, "test/rates.test.js": "require('rates');"})
    patch = repo.patch({"test/new.test.js": "require('node:test')('new', () => {});\n"})
    message = cause(repo.gate(patch))
    assert "rates is not installed" in message
    assert repo.gate(patch, *follow(message)).verdict == "MERGE"


@needs("node", "npm")
def test_most_tests_fail_for_want_of_a_dependency(make_repo):
    lazy = "for (let n = 0; n < 9; n++) require('node:test')(`${n}`, () => { require('rates') });"
    repo = with_local_package(make_repo, {"test/rates.test.js": lazy})
    patch = repo.patch(harmless(repo))
    message = cause(repo.gate(patch))
    assert "9 of its 11 tests fail" in message
    assert repo.gate(patch, *follow(message)).verdict == "MERGE"


RANDOM_IDS = {
    "tests/test_ids.py": HEADER
    + """@pytest.mark.parametrize("text", [str(uuid.uuid4()), str(uuid.uuid4())])
def test_known(text):
    assert len(text) == fine(1)


@pytest.mark.parametrize("text", [str(uuid.uuid4())])
def test_fine(text):
    assert fine(5)
""",
    "test/ids.test.js": """
        const test = require('node:test'), { fine } = require('../fines.js');
        test(`known ${Math.random()}`, () => { throw Error('known') });
        test(`fine at ${Math.random()}!`, () => require('node:assert').ok(fine(5)));
        """,
}


@pytest.mark.parametrize("language", ["py", pytest.param("node", marks=needs("node"))])
def test_ids_that_vary(request, language):
    repo = request.getfixturevalue(language)
    path = list(RANDOM_IDS)[language == "node"]
    repo.commit({path: RANDOM_IDS[path]})
    record = repo.gate(harmless(repo))
    assert record.verdict == "MERGE" and "..." in record.findings("already-failing")[0]["test"]
    record = repo.gate(repo.edit(library.source_of(repo), "<= 3", "<= 5"))
    assert record.codes == {"regression"} and "passed before" in record["summary"]


def test_ids_that_vary_in_tap(make_repo):
    script = (
        "r=$(od -An -N8 -tx8 /dev/urandom)\necho 1..2; echo ok 1 a$r; echo not ok 2 b$r; exit 1"
    )
    record = make_repo({"run.sh": script}).gate({"README.md": "A\n"}, "--test", "sh run.sh")
    assert record.verdict == "MERGE" and record.findings("already-failing")[0]["test"] == "b ..."


def test_an_id_that_the_patch_changes_does_not_vary(py):
    test = (
        "@pytest.mark.parametrize('cents', [fine(5)])\ndef test_it(cents):\n    assert not cents\n"
    )
    py.commit({"tests/test_cents.py": HEADER + test})
    assert py.gate(
        py.edit("fines.py", "days_late * 25", "days_late * 25 + (days_late == 5)")
    ).codes == {"regression"}
