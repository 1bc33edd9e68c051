/* The styles of pytest, unittest and mock. */
#include "inspect/checks/tests/style.h"
#include "inspect/languages/python/source.h"

#include <string.h>

static bool feeds(const struct outline *outline, struct site *site)
{
    site_each(part, site) {
        const char *text = site_is(part, "decorator") ? site_text(outline, part) : "";
        if (strstr(text, "parametr") || strstr(text, "parameter") || strstr(text, "data(") ||
            strstr(text, "params="))
            return true;
    }
    return false;
}

static const struct assertion_words assertions = {
    .exact =
        "assertEqual assertEquals assertIs assertListEqual assertDictEqual assertTupleEqual "
        "assertSetEqual assertSequenceEqual assertMultiLineEqual assert_equal assert_array_equal "
        "assert_called_with assert_called_once_with assert_has_calls equal equals",
    .loose = "assertNotEqual assertIsNot assertIsNotNone assertIn assertNotIn assertIsInstance "
             "assertGreater assertGreaterEqual assertLess assertLessEqual assertAlmostEqual "
             "assertRegex assert_called assert_called_once assert_allclose match",
    .truth = "assertFalse assertIsNone",
    .error = "raises warns assertRaises assertRaisesRegex assertWarns",
    .conditions = "assertTrue assert_",
    .filler = "self pytest expect should to be",
    .approximations = "approx ANY any",
    .anywhere = "raises warns",
    .any_error = "Exception BaseException",
};

const struct test_style python_tests = {
    .names = "test*", .feeds = feeds, .assertions = &assertions, .reports_weakening = true};
