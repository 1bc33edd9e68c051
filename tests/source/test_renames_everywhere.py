"""Renamed tests in the languages that run through --test, and the names that reports give them."""

import pytest
from support import Repo, needs

JAVA = "class CartTest {\n %s void test_old() {\n  Cart c = new Cart(100, 10);\n  CHECK;\n }\n}\n"
PHP = "<?php\nclass CartTest {\n %s function %s() {\n  $c = new Cart(100, 10);\n  CHECK;\n }\n}\n"
C_BODY = " {\n  struct cart c = cart(100, 10, 5);\n  CHECK;\n}\n"

SOURCES = [
    ("src/test/java/CartTest.java", (JAVA % "@Test").replace("test_old", "sums_old"), "sums_old"),
    ("src/test/java/CartTest.java", JAVA % "public", "test_old"),
    ("tests/CartTest.php", PHP % ("public", "test_old"), "test_old"),
    ("tests/CartTest.php", PHP % ("#[Test]", "sums_old"), "sums_old"),
    ("tests/CartTest.php", PHP % ("/** @test */", "sums_old"), "sums_old"),
    (
        "tests/CartTest.php",
        "<?php\nit('a_old', function () {\n  $c = new Cart(100, 10);\n  CHECK;\n});\n",
        "a_old",
    ),
    ("Cart.Tests/Cart.cs", (JAVA % "[Fact]").replace("test_old", "Sums_old"), "Sums_old"),
    (
        "test/cart_test.rb",
        "class CartTest\n  def test_old\n    c = Cart.new(100, 10)\n    CHECK\n  end\nend\n",
        "test_old",
    ),
    (
        "spec/cart_spec.rb",
        "describe Cart do\n  it 'a_old' do\n    c = Cart.new(100, 10)\n    CHECK\n  end\nend\n",
        "a_old",
    ),
    ("tests/cart.c", "void test_old(void)" + C_BODY, "test_old"),
    ("tests/cart.cpp", "TEST(Cart, Sums_old)" + C_BODY, "Sums_old"),
    ("tests/cart.cpp", 'TEST_CASE("sums _old", "[cart]")' + C_BODY, "sums _old"),
    ("test/cart.bats", '@test "sums _old" {\n  run cart 100 10 5 a b\n  CHECK\n}\n', "sums _old"),
    ("test/cart.sh", "test_old() {\n  cart 100 10 5 a b\n  CHECK\n}\n", "test_old"),
]


@pytest.mark.parametrize(("path", "template", "name"), SOURCES)
def test_the_same_body_is_a_rename_and_a_lesser_one_is_not(review, path, template, name):
    check = "same 900" if path.endswith((".sh", ".bats")) else "same(900)"
    before = template.replace("CHECK", check)
    after = before.replace("_old", "_new")
    (rename,) = review({path: before}, {path: after})["renamed_tests"]
    assert (rename["from"], rename["to"]) == (name, name.replace("_old", "_new"))
    assert not review({path: before}, {path: after.replace(check, "")})["renamed_tests"]


# Reports each method of the file, under the given form of name.
REPORTER = """\
echo '<testsuite name="CartTest">'
sed -n 's,.*function \\(.*\\)() {,<testcase name="%s" %s/>,p' tests/CartTest.php
echo '</testsuite>'
"""


@pytest.mark.parametrize(
    ("name", "file"),
    [
        (r"\1", ""),
        (r"\1()", 'file="./tests/CartTest.php"'),
        (r"\1[0]", ""),
        (r"\1 with data set #0", 'file="/work/tests/CartTest.php"'),
        (r"Shop.CartTest.\1(x: 1)", ""),
    ],
)
def test_a_rename_is_followed_through_junit_xml(tmp_path, name, file):
    before = (PHP % ("public", "test_old")).replace("CHECK", "same(900)")
    repo = Repo(
        tmp_path / "repo", {"tests/CartTest.php": before, "report.sh": REPORTER % (name, file)}
    )
    after = before.replace("_old", "_new")
    assert repo.gate({"tests/CartTest.php": after}, "--test", "sh report.sh").verdict == "MERGE"
    gutted = {"tests/CartTest.php": after.replace("same(900)", "")}
    assert "test-removed" in repo.gate(gutted, "--test", "sh report.sh").codes


@needs("bats")
def test_a_rename_is_followed_through_tap(tmp_path):
    before = '@test "sums" {\n  [ $((2 + 3)) = 5 ]\n}\n'
    repo = Repo(tmp_path / "repo", {"test/sum.bats": before})
    change = {"test/sum.bats": before.replace("sums", "adds two numbers")}
    assert repo.gate(change, "--test", "bats --tap test").verdict == "MERGE"
