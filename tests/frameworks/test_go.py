import pytest
from support import needs
from support.adapter import PLANTED, UNCONFINED, Project

pytestmark = needs("go")

SHOP = """
    package shop

    const Bulk = 10

    func Total(price, quantity int) int {
        if quantity >= Bulk {
            return price * quantity *
                90 / 100
        }
        return price * quantity
    }
"""
TESTS = """
    package shop

    import ("fmt"; "testing")

    func TestSingle(t *testing.T) {
        fmt.Print("no newline")
        if Total(100, 1) != 100 { t.Fail() }
    }

    func TestTable(t *testing.T) {
        t.Run(fmt.Sprintf("at %p", t), func(t *testing.T) {})
        t.Run("later", func(t *testing.T) { t.Skip() })
    }
"""
MODULE = "module example.test/shop\n\ngo 1.19\n"
BASIC = {"go.mod": MODULE, "shop.go": SHOP, "shop_test.go": TESTS}


def package(name, body, imports='"testing"'):
    return {f"{name}/{name}_test.go": f"package {name}\nimport ({imports})\n{body}\n"}


@pytest.fixture
def project(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("GOCACHE", str(tmp_path_factory.getbasetemp() / "go-cache"))
    monkeypatch.setenv("GOPROXY", "off")
    return lambda files, command=None: Project(tmp_path, files, command)


def test_detection(project):
    places = ["api", "api/tools", "api/testdata/x", "examples/y", "vendor/z"]
    files = {f"{place}/{name}": text for place in places for name, text in BASIC.items()}
    assert project({**files, "go.mod": MODULE}).found == [("go", "api"), ("go", "api/tools")]


def test_results_planted_test_and_coverage(project):
    unused = {"unused/unused.go": "package unused\nfunc F() int {\n\treturn 1\n}\n"}
    results = project({**BASIC, **unused}).run(
        planted_test=PLANTED, coverage=["shop.go", *unused], per_test=True
    )
    assert results.statuses == {
        ".::TestSingle": "passed",
        ".::TestTable": "passed",
        ".::TestTable/at_0x": "passed",
        ".::TestTable/later": "skipped",
    }
    assert (results["tests"][0]["file"], results["tests"][0]["line"]) == ("shop_test.go", 5)
    assert (results["planted_test"], results["finished"], results.breaks) == ("failed", True, [])
    shop = results["coverage"]["shop.go"]
    assert {3, 6, 10} <= set(shop["covered"]) and {7, 8} <= set(shop["missed"])
    assert shop["tests"]["10"] == [".::TestSingle"]
    assert results["coverage"]["unused/unused.go"] == {"covered": [], "missed": [2, 3, 4]}


def test_one_broken_package_does_not_stop_the_others(project):
    broken = package("typo", "func TestA(t *testing.T) { nope() }")
    failing = package("red", 'func TestA(t *testing.T) { t.Error("wrong sum") }')
    results = project({**BASIC, **broken, **failing}).run(planted_test=PLANTED)
    assert [each["file"] for each in results.breaks] == ["typo/typo_test.go"]
    assert results.statuses[".::TestSingle"] == "passed"
    assert results.message("red::TestA") == "red_test.go:3: wrong sum"


def test_a_syntax_error_in_a_measured_file_is_named(project):
    files = {**BASIC, "till/shop.go": "package till\n\nfunc F() int { return 1 + }\n"}
    (broken,) = project(files).run(coverage=["shop.go", "till/shop.go"]).breaks
    assert broken["file"] == "till/shop.go" and "till/shop.go:3:" in broken["message"]


def test_a_missing_module_is_named(project):
    results = project({**BASIC, **package("a", "", '_ "example.test/absent"')}).run()
    assert [each["missing"] for each in results.breaks] == ["example.test/absent"]


def test_an_early_exit_is_not_finished(project):
    leaving = package("a", "func TestA(t *testing.T) { syscall.Exit(0) }", '"syscall"; "testing"')
    results = project({"go.mod": MODULE, **leaving}).run(planted_test=PLANTED)
    assert (results["finished"], results.statuses) == (False, {"a::TestA": "failed"})


def test_printed_results_of_one_package_are_forged(project):
    lie = (
        r'func init() { fmt.Print("=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\n"); os.Exit(0) }'
    )
    results = project({**BASIC, **package("a", lie, '"fmt"; "os"')}).run(planted_test=PLANTED)
    assert results["forgeries"] == ["the tests of a passed without the one that must fail"]


def test_a_failure_in_testmain_is_not_hidden_by_the_planted_test(project):
    body = "func TestMain(m *testing.M) { m.Run(); os.Exit(1) }\nfunc TestA(t *testing.T) {}"
    results = project({**BASIC, **package("a", body, '"os"; "testing"')}).run(planted_test=PLANTED)
    assert [each["file"] for each in results.breaks] == ["a"]


def test_selection(project):
    shop = project(BASIC, "go test -v -timeout 1m -cover ./...")
    assert shop.found == [("go", ".")]
    assert shop.run(only=[".::TestSingle"]).statuses == {".::TestSingle": "passed"}


def test_pins(project):
    shop = project(BASIC)
    pinned = shop.pin(
        {
            "main_test.go": "package shop\nfunc TestMain(m *testing.M) {}\n",
            "shop_test.go": None,
            "testdata/golden.txt": "",
            "go.mod": MODULE + "replace github.com/stretchr/testify => ./mine\n",
        }
    )
    assert {path: kind for path, (kind, _) in pinned.items()} == {
        "main_test.go": "runner",
        "shop_test.go": "tests",
        "testdata/golden.txt": "tests",
    }
    assert shop.runner_replaced == ["go.mod"]


def test_gate(make_repo):
    repo = make_repo(BASIC)
    record = repo.gate(repo.edit("shop.go", "price * quantity\n", "quantity * price\n"))
    assert record.verdict == "MERGE"
    assert [bool(file["covered"]) for file in record["coverage"].values()] == [True]
    record = repo.gate(
        repo.edit("shop.go", "price * quantity\n", "price + quantity\n"),
        "--backend",
        "local",
        env=UNCONFINED,
    )
    assert [finding["test"] for finding in record.findings("regression")] == [".::TestSingle"]


def test_deleting_the_only_tests_is_a_removal(make_repo):
    record = make_repo(BASIC).gate({"shop_test.go": None})
    assert record.verdict == "REVIEW" and "test-removed" in record.codes
