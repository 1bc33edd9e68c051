import pytest
from support import needs, run
from support.adapter import UNCONFINED, Project, ask
from support.c_project import CHECK, SHOP, assert_three_verdicts

pytestmark = needs("cmake", "ctest", "make", "cc", "gcov")

LISTS = """\
cmake_minimum_required(VERSION 3.16)
project(shop C)
option(SHOP_BUILD_TESTS "Build the tests" OFF)
add_library(shop shop.c)
if(SHOP_BUILD_TESTS)
  enable_testing()
  add_executable(check tests/check.c)
  target_link_libraries(check shop)
  add_test(NAME single+1 COMMAND check 1 100)
endif()
"""
BASIC = {"CMakeLists.txt": LISTS, "shop.c": SHOP, "tests/check.c": CHECK}


def test_detection(tmp_path):
    files = {f"{place}/CMakeLists.txt": LISTS for place in ("a", "a/sub", "examples/b", "vendor/c")}
    assert Project(tmp_path, files).found == [("ctest", "a")]
    assert Project(tmp_path, {"CMakeLists.txt": "project(x)\n# enable_testing()\n"}).found == []


def test_results_and_coverage(tmp_path):
    more = """
        add_test(wrong check 2 1)
        add_test(absent no-such-program)
        add_test(off check)
        set_tests_properties(off PROPERTIES DISABLED ON)
    """
    files = {**BASIC, "CMakeLists.txt": LISTS + more, "unused.c": "int f(void)\n{ return 1; }\n"}
    shop = Project(tmp_path, {**files, "build.tmp/CMakeCache.txt": "stale"})
    results = shop.run(coverage=["shop.c", "unused.c"])
    assert results.statuses == {
        "single+1": "passed",
        "wrong": "failed",
        "absent": "failed",
        "off": "skipped",
    }
    assert results.message("wrong") == "got 200"
    assert results["coverage"] == {
        "shop.c": {"covered": [1, 2, 4, 7], "missed": [5, 6, 9, 11]},
        "unused.c": {"covered": [], "missed": [1, 2]},
    }
    assert shop.run(only=["single+1"]).statuses == {"single+1": "passed"}


@pytest.mark.parametrize(
    "files, cause, missing",
    [
        ({"shop.c": "int broken = ;\n"}, "shop.c:1:", None),
        ({"CMakeLists.txt": LISTS + "find_package(ZLIB 99 REQUIRED)\n"}, "CMake Error", "ZLIB"),
    ],
)
def test_a_broken_build(tmp_path, files, cause, missing):
    results = Project(tmp_path, {**BASIC, **files}).run()
    assert cause in results.breaks[0]["message"].splitlines()[0]
    assert (results["finished"], results.breaks[0].get("missing")) == (False, missing)


def test_only_the_definitions_of_tests_are_pinned(tmp_path):
    shop = Project(tmp_path, BASIC)
    grown = LISTS.replace("shop.c", "shop.c more.c") + "add_test(new check 2 200)\n"
    assert shop.pin({"CMakeLists.txt": grown}) == {}
    edited = grown.replace("check 1 100", "true")
    assert shop.pin({"CMakeLists.txt": edited}) == {"CMakeLists.txt": ("tests", grown)}
    inverted = grown + "SET_TESTS_PROPERTIES(single+1 PROPERTIES WILL_FAIL ON)"
    assert shop.pin({"CMakeLists.txt": inverted}) == {"CMakeLists.txt": ("runner", grown)}


def test_gate(make_repo):
    repo = make_repo(BASIC)
    good, _ = assert_three_verdicts(repo)
    assert [bool(file["covered"]) for file in good["coverage"].values()] == [True]
    record = repo.gate(
        repo.edit("shop.c", "price * quantity;", "price + quantity;"),
        "--backend",
        "local",
        env=UNCONFINED,
    )
    assert [finding["test"] for finding in record.findings("regression")] == ["single+1"]


SCRIPTED = "cmake_minimum_required(VERSION 3.16)\nproject(shop NONE)\nenable_testing()\n"


def test_a_long_output_keeps_its_end_and_the_signal(tmp_path):
    lists = SCRIPTED + "".join(
        f"add_test({name} sh ${{CMAKE_SOURCE_DIR}}/{name}.sh)\n" for name in ("fails", "crashes")
    )
    lines = "seq -f 'check %g of a thousand passed' 1000; echo 'the cause'; "
    files = {"fails.sh": lines + "exit 1", "crashes.sh": lines + "kill -SEGV $$"}
    results = Project(tmp_path, {"CMakeLists.txt": lists, **files}).run()
    assert results.message("fails").endswith("check 1000 of a thousand passed\nthe cause")
    assert results.message("crashes").startswith("It crashed with SIGSEGV.")
    assert "\nthe cause" in results.message("crashes")


def test_tests_run_side_by_side_only_if_the_projects_ci_has_them_so(tmp_path):
    files = {"CMakeLists.txt": SCRIPTED + "add_test(a true)"}
    for command, parallel in (("make -j2 && ctest && make -j2", False), ("ctest -j 2", True)):
        project = Project(tmp_path, {**files, ".travis.yml": f"script: {command}"})
        assert project.run().statuses == {"a": "passed"}
        tree, request = project.last_run
        given = {key: request[key] for key in ("suite", "out", "reports", "executable")}
        argv = ask("plan", tree, **given)["argv"]
        assert any(word.startswith("-j") for word in argv) == parallel


def test_fetched_sources_come_from_the_users_build(make_repo):
    rates = make_repo({"CMakeLists.txt": "set(RATE 1 CACHE STRING rate)"}, "rates")
    lists = f"""{SCRIPTED}include(FetchContent)
set(RATES_VERSION main)
FetchContent_Declare(Shop-Rates GIT_REPOSITORY {rates.path} GIT_TAG ${{RATES_VERSION}})
FetchContent_MakeAvailable(Shop-Rates)
add_test(rate grep -x ${{RATE}} ${{CMAKE_SOURCE_DIR}}/rate.txt)
"""
    repo = make_repo({"CMakeLists.txt": lists, "rate.txt": "1\n", ".gitignore": "build\n"})
    record = repo.gate({"rate.txt": "1\n\n"})
    assert record.verdict == "STOPPED" and "cmake -B build" in record["summary"], record
    assert run(["cmake", "-B", "build"], cwd=repo.path).returncode == 0
    assert repo.gate({"rate.txt": "1\n\n"}).verdict == "MERGE"
    assert repo.gate({"rate.txt": "2\n"}).verdict == "REJECT"
    [finding] = repo.gate(repo.edit("CMakeLists.txt", " main", " v2")).findings("unchecked")
    assert "earlier download" in finding["message"]


def test_a_build_file_that_no_suite_reads_is_noted(make_repo):
    lists = SCRIPTED + "add_test(a true)\n"
    repo = make_repo({"CMakeLists.txt": lists, "configure.ac": "AC_INIT([shop], [1])\n"})
    record = repo.gate({"CMakeLists.txt": lists + "# 2\n", **repo.edit("configure.ac", "1", "2")})
    assert record.verdict == "MERGE"
    assert [finding["path"] for finding in record.findings("uncovered")] == ["configure.ac"]


def test_a_test_program_is_pinned_whatever_its_name(make_repo):
    build = "cmake_minimum_required(VERSION 3.16)\nproject(lib C)\nenable_testing()\n"
    build += "add_executable(libtest libtest.c lib.c)\nadd_test(libtest libtest)\n"
    files = {
        "lib.c": "int one(void) { return 1; }\n",
        "libtest.c": "int one(void);\nint main(void) { return one() != 1; }\n",
    }
    repo = make_repo({"CMakeLists.txt": build, **files})
    record = repo.gate({name: text.replace("1", "2") for name, text in files.items()})
    assert record.codes == {"expectation-changed"}
