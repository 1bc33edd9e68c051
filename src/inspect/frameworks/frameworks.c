/* The frameworks of all languages. */
#include "inspect/frameworks/framework.h"
#include "inspect/languages/language.h"

const struct framework *framework_at(size_t index)
{
    languages_each(language)
        for (size_t i = 0; language->frameworks && language->frameworks[i]; i++)
            if (!index--)
                return language->frameworks[i];
    return index ? NULL : &command_framework;
}

bool framework_of(const struct suite_description *suite, const struct framework **framework,
                  struct error *err)
{
    const char *name = suite->framework;
    for (size_t i = 0; (*framework = framework_at(i)); i++)
        if (text_equal((*framework)->name, name))
            return true;
    return fail(err, "there is no framework called '%s'", name);
}

struct suite_description *suite_add(struct suite_description_list *suites, const char *framework,
                                    const char *directory, const char *tool, const char *command)
{
    bool only_whole = text_equal(framework, command_framework.name);
    list_push(suites,
              (struct suite_description){framework, directory, command, tool,
                                         .only_whole = only_whole, .own = cJSON_CreateObject()});
    return &suites->items[suites->count - 1];
}
