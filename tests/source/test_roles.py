"""What a file is for."""

import pytest

HARNESS = "int check(int size) {\n  return size > %d;\n}\n"


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("fuzzing/inihfuzz.c", "auxiliary"),
        ("fuzz/fuzz_targets/parse.c", "auxiliary"),
        ("contrib/oss-fuzz/read.c", "auxiliary"),
        ("src/parse_fuzzer.cc", "auxiliary"),
        ("src/fuzz/match.c", "source"),
        ("fuzzy.c", "source"),
    ],
)
def test_a_fuzz_harness_needs_no_coverage(review, path, role):
    (file,) = review({path: HARNESS % 1}, {path: HARNESS % 2})["files"]
    assert (file["role"], bool(file.get("units"))) == (role, role == "source")


def test_a_fuzzer_that_is_the_product_needs_it(review):
    base = {"app.py": "from fuzzing import engine\n", "fuzzing/engine.py": "def f():\n  return 1\n"}
    (file,) = review(base, {"fuzzing/engine.py": "def f():\n  return 2\n"})["files"]
    assert file["role"] == "source"
