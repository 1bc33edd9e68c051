/* The table of frameworks, and the detect verb, which asks each in turn. */
#include "inspect/frameworks/frameworks.h"

#include "inspect/config.h"
#include "inspect/verbs.h"

extern const struct framework pytest_framework, unittest_framework, node_framework, jest_framework,
    vitest_framework, npm_script_framework, go_framework, cargo_framework, ctest_framework,
    command_framework;

static const struct framework *const frameworks[] = {
    &pytest_framework, &unittest_framework,   &node_framework, &jest_framework,
    &vitest_framework, &npm_script_framework, &go_framework,   &cargo_framework,
    &ctest_framework,  &command_framework,
};

bool framework_of(const cJSON *suite, const struct framework **framework, struct error *err)
{
    const char *name = json_text(suite, "framework", "");
    for (size_t i = 0; i < COUNT_OF(frameworks); i++) {
        *framework = frameworks[i];
        if (text_equal(frameworks[i]->name, name))
            return true;
    }
    return fail(err, "there is no framework called '%s'", name);
}

cJSON *suite_add(cJSON *suites, const char *framework, const char *directory, const char *tool,
                 const char *command)
{
    cJSON *suite = json_push_object(suites);
    json_set_text(suite, "framework", framework);
    json_set_text(suite, "directory", directory);
    json_set_text(suite, "tool", tool);
    json_set_text(suite, "command", command);
    return suite;
}

static void add_named_suite(const char *command, const cJSON *config, cJSON *suites)
{
    struct simple_commands commands;
    bool plain = shell_split(command, &commands) && commands.count == 1;
    for (size_t i = 0; plain && i < COUNT_OF(frameworks); i++)
        if (frameworks[i]->recognise && frameworks[i]->recognise(&commands.items[0], suites))
            return;
    struct strings words = {0};
    for (size_t i = 0; i < commands.count; i++)
        strings_extend(&words, &commands.items[i]);
    cJSON *suite = suite_add(suites, "command", ".", "sh", command);
    json_set_strings(suite, "tools", &words);
    json_set(suite, "junit", json_copy(json_get(config, "junit")));
}

bool verb_detect(const cJSON *request, cJSON *reply, struct error *err)
{
    cJSON *config = NULL;
    if (!config_read(&config, err))
        return false;
    json_set(reply, "config", config);
    cJSON *suites = json_array_at(reply, "suites");
    const char *command = json_text(request, "command", json_text(config, "test", NULL));
    if (json_true(request, "config_only"))
        return true;
    for (size_t i = 0; i < COUNT_OF(frameworks); i++)
        if (frameworks[i]->detect)
            frameworks[i]->detect(config, suites);
    /* Naming the command that was found changes nothing, so `testcell init` can write it down. */
    const cJSON *first = json_first(suites);
    bool same = first && !first->next && text_equal(json_text(first, "directory", ""), ".") &&
                text_equal(json_text(first, "command", ""), command);
    if (command && !same)
        add_named_suite(command, config, json_set(reply, "suites", cJSON_CreateArray()));
    return true;
}
