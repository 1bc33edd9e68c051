/* The table of frameworks. */
#include "inspect/frameworks/frameworks.h"

extern const struct framework pytest_framework, unittest_framework, node_framework, jest_framework,
    vitest_framework, npm_script_framework, go_framework, cargo_framework, ctest_framework,
    command_framework;

static const struct framework *const frameworks[] = {
    &pytest_framework, &unittest_framework,   &node_framework, &jest_framework,
    &vitest_framework, &npm_script_framework, &go_framework,   &cargo_framework,
    &ctest_framework,  &command_framework,
};

const struct framework *framework_at(size_t index)
{
    return index < COUNT_OF(frameworks) ? frameworks[index] : NULL;
}

bool framework_of(const struct suite_description *suite, const struct framework **framework,
                  struct error *err)
{
    const char *name = suite->framework;
    for (size_t i = 0; i < COUNT_OF(frameworks); i++) {
        *framework = frameworks[i];
        if (text_equal(frameworks[i]->name, name))
            return true;
    }
    return fail(err, "there is no framework called '%s'", name);
}

struct suite_description *suite_add(struct suite_description_list *suites, const char *framework,
                                    const char *directory, const char *tool, const char *command)
{
    list_push(suites, (struct suite_description){framework, directory, command, tool,
                                                 .own = cJSON_CreateObject()});
    return &suites->items[suites->count - 1];
}
