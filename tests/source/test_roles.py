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


@pytest.mark.parametrize(
    ("importer", "text", "helper", "imports"),
    [
        ("app.py", "from examples import (\n    other,\n    helper,\n)\n", "helper.py", True),
        ("app.py", "def f():\n    import examples.helper as h\n", "helper.py", True),
        ("app.py", '"""Try:\nfrom examples import helper\n"""\n', "helper.py", False),
        ("app.js", "export * from './examples/helper.js'\n", "helper.ts", True),
        ("app.js", "const load = () => require(`./examples`)\n", "helper.js", True),
        ("app.js", "// require('./examples/helper')\n", "helper.js", False),
        ("app.go", 'package a\nimport (\n\th "x.org/a/examples"\n)\n', "helper.go", True),
        ("app.c", '#include "examples/helper.h"\n', "helper.h", True),
        ("app.rb", "require_relative 'examples/helper'\n", "helper.rb", True),
        ("app.php", "<?php\nrequire_once('examples/helper.php');\n", "helper.php", True),
    ],
)
def test_what_the_product_imports_is_part_of_it(review, importer, text, helper, imports):
    path = f"examples/{helper}"
    (file,) = review({importer: text, path: "\n"}, {path: "\n\n"})["files"]
    assert file["role"] == ("source" if imports else "auxiliary")


@pytest.mark.parametrize(
    ("path", "module"),
    [
        ("shop/till.py", "till"),
        ("shop/__init__.py", "shop"),
        ("src/shop/mod.rs", "shop"),
        ("shop/index.js", "shop"),
        ("shop/index.py", "index"),
    ],
)
def test_a_file_that_stands_for_its_directory_takes_that_name(review, path, module):
    assert review({}, {path: "\n"})["files"][0]["module"] == module
