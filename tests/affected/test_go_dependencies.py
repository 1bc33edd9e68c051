"""Each way in which a Go package's tests can depend on a change, broken all at once."""

import pytest
from support import needs
from support.selection import edits, regressions

# By kind: what its product imports, and the product.
KINDS = {
    "function": ("", "func Get() int { return 1 }"),
    "constant": ("", "const limit = 1\nfunc Get() int { return limit }"),
    "memoised": (
        "",
        "var kept = work()\nfunc work() int { return 1 }\nfunc Get() int { return kept }",
    ),
    "importer": ('"example.test/m/function"', "func Get() int { return function.Get() }"),
    "override": (
        "",
        "type base struct{}\nfunc (base) on() int { return 1 }\ntype child struct{ base }\n"
        "func Get() int { return child{}.on() }",
    ),
    "embedded": (
        '_ "embed"',
        "//go:embed text.txt\nvar text string\nfunc Get() int { return len(text) }",
    ),
    "data": ('"os"', 'func Get() int { b, _ := os.ReadFile("../data.txt"); return len(b) }'),
    "fixture": ('"os"', 'var b, _ = os.ReadFile("testdata/a")\nfunc Get() int { return len(b) }'),
    "help": ('"os"', 'var b, _ = os.ReadFile("help.md")\nfunc Get() int { return len(b) }'),
    "below": ('"os"', 'var b, _ = os.ReadFile("docs/a.md")\nfunc Get() int { return len(b) }'),
    "size": ('"os"', 'func Get() int { s, _ := os.Stat("../help/help.md"); return int(s.Size()) }'),
    "pattern": (
        '"embed"',
        "//go:embed docs/*/*.md\nvar all embed.FS\n"
        'func Get() int { found, _ := all.ReadDir("docs"); return len(found) }',
    ),
    "child": (
        '"os/exec"',
        'func Get() int { b, _ := exec.Command("cat", "../data.txt").Output(); return len(b) }',
    ),
    "other": ("", "func Get() int { return 1 }"),
}
TEST = 'package %s\nimport "testing"\nfunc Test_%s(t *testing.T) { if Get() != 1 { t.Fail() } }\n'


@needs("go")
@pytest.mark.slow
def test_every_kind_of_dependency_is_noticed(make_repo):
    files = {"go.mod": "module example.test/m\n\ngo 1.19\n", "data.txt": "1"}
    files |= {"embedded/text.txt": "1", "fixture/testdata/a": "1"}
    files |= {"help/help.md": "1", "below/docs/a.md": "1"}
    files |= {"pattern/docs/en/a.md": "", "pattern/docs/fr/notes.txt": ""}
    for kind, (imported, text) in KINDS.items():
        files[f"{kind}/a.go"] = f"package {kind}\nimport ({imported})\n{text}\n"
        files[f"{kind}/a_test.go"] = TEST % (kind, kind)
    repo = make_repo(files)
    change = edits(
        repo, *[(f"{kind}/a.go", "1", "2") for kind in ("function", "constant", "memoised")]
    )
    change |= {"data.txt": "22", "embedded/text.txt": "22", "fixture/testdata/a": "22"}
    change |= {"help/help.md": "22", "below/docs/a.md": "22", "pattern/docs/fr/a.md": "a"}
    change["override/b.go"] = "package override\nfunc (child) on() int { return 2 }\n"
    record = repo.gate(change, "--affected")
    assert regressions(record) == {f"Test_{kind}" for kind in KINDS if kind != "other"}
    assert record["left_out"] == 1, record["suites"][0].get("ran_whole")

    # Only what another program does cannot be followed.
    record = repo.gate(edits(repo, ("other/a.go", "1", "2 - 1")), "--affected")
    assert record.verdict == "MERGE"
    assert record["tests"]["total"] == 2
