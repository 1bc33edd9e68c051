"""A small project in each language builds and passes its tests, with the host's toolchain."""

import pytest
from support import needs, write_files

PROJECTS = {
    "node": (
        "node --test",
        {"a.test.js": "require('node:test')('adds', () => console.log('sum', 2 + 3));"},
    ),
    "go": (
        "go test -v .",
        {
            "go.mod": "module a\n",
            "a_test.go": """package a
                import "testing"
                func TestA(t *testing.T) { t.Log("sum", 2+3) }""",
        },
    ),
    "cargo": (
        "cargo test --offline -- --nocapture",
        {
            "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n[lib]\ndoctest = false\n',
            "src/lib.rs": '#[test]\nfn adds() { println!("sum {}", 2 + 3); }\n',
        },
    ),
    "javac": (
        "javac A.java && java A",
        {
            "A.java": """class A { public static void main(String[] arguments) throws Exception {
                java.security.MessageDigest.getInstance("SHA-256");
                System.out.println("sum " + (2 + 3)); } }"""
        },
    ),
    "make": (
        "make a && ./a",
        {"a.c": '#include <stdio.h>\nint main(void) { printf("sum %d\\n", 2 + 3); }\n'},
    ),
}


@pytest.mark.parametrize("tool", [pytest.param(tool, marks=needs(tool)) for tool in PROJECTS])
def test_a_small_project(project, inside, tool):
    command, files = PROJECTS[tool]
    write_files(project, files)
    result = inside(command)
    assert result.returncode == 0, result.stderr
    assert "sum 5" in result.stdout
