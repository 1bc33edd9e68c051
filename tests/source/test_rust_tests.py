"""One answer to what a Rust test is, for coverage, roles and imports alike."""

import pytest

FUNCTION = "%s\nfn sum() -> u32 {\n    %d\n}\n"


@pytest.mark.parametrize(
    ("attribute", "is_test"),
    [
        ("#[test]", True),
        ("#[tokio::test(start_paused = true)]", True),
        ("#[rstest]", True),
        ("#[bench]", True),
        ("#[cfg(all(unix, test))]", True),
        ("#[cfg( test )]\n// why\n#[inline]", True),
        ("#[cfg(not(test))]", False),
        ("#[cfg(any(unix, test))]", False),
        ('#[cfg(feature = "test")]', False),
        ('#[doc = "test"]', False),
    ],
)
def test_only_the_product_needs_coverage(review, attribute, is_test):
    before, after = ({"src/lib.rs": FUNCTION % (attribute, number)} for number in (1, 2))
    (file,) = review(before, after)["files"]
    assert (file["units"] == []) == is_test


@pytest.mark.parametrize(
    ("declaration", "role"),
    [
        ("mod speed_test;", "source"),
        ("#[cfg(not(test))]\nmod speed_test;", "source"),
        ('#[cfg(feature = "latest")]\nmod speed_test;', "source"),
        ("#[cfg(test)]\nmod speed_test;", "test"),
        ("#[cfg(all(unix, test))]\npub mod speed_test;", "test"),
        ("// mod speed_test;", "test"),
    ],
)
def test_a_module_is_the_products_unless_only_tests_declare_it(review, declaration, role):
    base = {"src/lib.rs": declaration + "\n", "src/speed_test.rs": FUNCTION % ("", 1)}
    (file,) = review(base, {"src/speed_test.rs": FUNCTION % ("", 2)})["files"]
    assert file["role"] == role
