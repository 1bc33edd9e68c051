/* Where a proposed Python test goes. */
#include "inspect/prove/placement.h"
#include "inspect/languages/python/source.h"

#include <string.h>

static const char *collected_name(const struct suite_description *suite, const char *name,
                                  const char *serial)
{
    (void)suite;
    return text_format("%s%s%s.py", text_starts(name, "test") ? "" : "test_", stem_of(name),
                       serial);
}

static bool needs_pytest(const char *text)
{
    return text && (strstr(text, "import pytest") || strstr(text, "from pytest") ||
                    strstr(text_format("\n%s", text), "\ndef test") ||
                    !(strstr(text, "unittest") || strstr(text, "self.assert")));
}

static bool can_run(const struct suite_description *suite, const char *text)
{
    const char *framework = suite->framework;
    return text_equal(framework, "pytest") ||
           (text_equal(framework, "unittest") && !needs_pytest(text));
}

static const char *usual_command(const char *text)
{
    return needs_pytest(text) ? "python3 -m pytest" : "python3 -m unittest";
}

const struct placer python_placer = {".py", collected_name, can_run, usual_command,
                                     .imports_siblings = true};
