"""Builds that write sources into the project's own directories, where no layer keeps them."""

import json

import pytest
from support import needs

RATE_TEST = "from rate import RATE\n\n\ndef test_rate():\n    assert RATE == 25\n"


@pytest.mark.parametrize(
    "make",
    [
        # The fixed time stands for two builds within one second.
        'echo "RATE = $(cat rate.txt)" >rate.py; touch -d 2020-01-01 rate.py',
        'echo "RATE = $(cat rate.txt)" >rate.in; touch -d 2020-01-01 rate.in',
    ],
    ids=["written", "behind a link"],
)
def test_bytecode_never_stands_in_for_a_generated_module(make_repo, make):
    repo = make_repo(
        {
            ".testcell.json": json.dumps({"build": "sh make.sh"}),
            "make.sh": f"{make}\n",
            "rate.txt": "25\n",
            "tests/test_rate.py": RATE_TEST,
        }
    )
    if "rate.in" in make:
        (repo.path / "rate.py").symlink_to("rate.in")
        repo.commit({})
    assert repo.gate({"README.md": "Rates\n"}).verdict == "MERGE"
    record = repo.gate({"rate.txt": "26\n"})
    assert [found["test"] for found in record.findings("regression")] == [
        "tests/test_rate.py::test_rate"
    ]


CARGO = {
    "Cargo.toml": '[package]\nname = "lib"\nversion = "0.1.0"\n[lib]\ndoctest = false\n',
    "build.rs": 'fn main() { println!("cargo:rerun-if-changed=build.rs");\n'
    'std::fs::write("src/rate.in", "25").unwrap(); }\n',
    "src/lib.rs": 'pub fn rate() -> u8 { include!("rate.in") + 0 }\n',
    "tests/all.rs": "extern crate lib;\n#[test]\nfn rate() { assert_eq!(lib::rate(), 25); }\n",
}
CMAKE = {
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(lib C)\nenable_testing()\n"
    'if(NOT MADE)\nfile(WRITE rate.in 25)\nset(MADE 1 CACHE INTERNAL "")\nendif()\n'
    "add_executable(check tests/check.c lib.c)\nadd_test(rate check)\n",
    "lib.c": 'int rate(void) { return\n#include "rate.in"\n+ 0; }\n',
    "tests/check.c": "int rate(void);\nint main(void) { return rate() != 25; }\n",
}


@pytest.mark.parametrize(
    ("files", "source", "generated"),
    [
        pytest.param(CMAKE, "lib.c", "rate.in", marks=needs("cmake"), id="cmake"),
        pytest.param(CARGO, "src/lib.rs", "src/rate.in", marks=needs("cargo"), id="cargo"),
    ],
)
def test_a_build_that_writes_beside_its_sources_runs_again(make_repo, files, source, generated):
    repo = make_repo({**files, generated: "24"})
    record = repo.gate(repo.edit(source, "+ 0", "+ 1"))
    assert record.verdict == "REJECT" and not record.get("reused_builds"), record
