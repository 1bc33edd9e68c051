"""A large patch's files are let go one by one, and the checks still see across them."""

PADDING = "# " + "x" * (400 << 10) + "\n"


def test_findings_are_the_same_when_no_file_stays_open(review):
    test = "from fares import fare\n\ndef test_fare():\n    assert fare(7) == 210\n"
    tidy = "def test_tidy():\n    assert tidy('a b', 3) == 'ab'\n"
    base = {
        "fares.py": "def fare(stops):\n    return stops * 30\n\ndef gone():\n    return 1\n",
        "old.py": "import os\n\ndef run(line):\n    os.system(line)\n",
        "user.py": "from fares import gone\n",
        "tests/test_fares.py": test,
        "tests/test_old.py": tidy,
    }
    change = {
        "fares.py": "def fare(stops):\n    return 210 if stops == 7 else eval(stopz)\n",
        "old.py": None,
        "new.py": base["old.py"],
        "tests/test_fares.py": test.replace("== 210", "> 0"),
        "tests/test_old.py": None,
        "tests/test_new.py": tidy,
    }
    small = review(base, {"a.py": "", **change})
    assert [finding["code"] for finding in small["findings"]] == [
        "danger",
        "unresolved-name",
        "unresolved-name",
        "special-cased",
        "test-weakened",
    ]
    assert len(small["renamed_tests"]) == 1
    assert review(base, {"a.py": PADDING, **change}) == small
