import pytest
from support import needs
from support.adapter import UNCONFINED, Project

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
SHOP = """
    #define BULK 10
    int total(int price, int quantity)
    {
        if (quantity >= BULK)
            return price * quantity *
                   90 / 100;
        return price * quantity;
    }
"""
CHECK = """
    #include <stdio.h>
    #include <stdlib.h>
    int total(int, int);
    int main(int argc, char **argv)
    {
        printf("got %d\\n", total(100, atoi(argv[1])));
        return argc != 3 || total(100, atoi(argv[1])) != atoi(argv[2]);
    }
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
        "shop.c": {"covered": [1, 2, 4, 7], "missed": [5, 6]},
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
    record = repo.gate(repo.edit("shop.c", "price * quantity;", "quantity * price;"))
    assert record.verdict == "MERGE"
    assert [bool(file["covered"]) for file in record["coverage"].values()] == [True]
    record = repo.gate(
        repo.edit("shop.c", "price * quantity;", "price + quantity;"),
        "--backend",
        "local",
        env=UNCONFINED,
    )
    assert [finding["test"] for finding in record.findings("regression")] == ["single+1"]
