/* FetchContent downloads into the build directory, and ours starts empty and has no network. So
 * CMake is pointed at the sources in the user's own build directory. Nothing built there is used.
 */
#include "common/files.h"
#include "common/path.h"
#include "inspect/languages/c/runners/build.h"
#include "inspect/languages/c/runners/calls.h"
#include "inspect/project/index.h"

#include <ctype.h>
#include <string.h>

#define SOURCES "-src"

static const char *upper_case(const char *text, size_t length)
{
    char *upper = text_copy(text, length);
    for (char *letter = upper; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return upper;
}

static bool declares(const struct build_call *call)
{
    return text_is(call->name, "fetchcontent_declare", "cpmaddpackage", "cpmfindpackage") &&
           call->arguments.count;
}

static void add_variables(const struct build_call *call, struct strings *names)
{
    for (const char *at = call_spelling(call); (at = strstr(at, "${")); at += 2)
        strings_add(names, text_copy(at + 2, strcspn(at + 2, "$}")));
}

/* The variables that the project's declarations use, as for a version. */
static struct strings variables_used(const char *directory)
{
    struct strings files = project_files_below(directory), names = {0};
    strings_each(path, &files) {
        struct build_calls calls = cmake_parse(is_cmake_file(path) ? project_read(path) ?: "" : "");
        list_each(call, &calls)
            if (declares(call))
                add_variables(call, &names);
    }
    return strings_distinct(names);
}

void fetched_find(struct suite_description *suite)
{
    cJSON *copies = cJSON_CreateObject();
    struct map found = {0};
    /* The usual place, then others such as cmake-build-debug, and those of presets. */
    const struct strings *places = strings_of("build/", "*/", "*/*/", "*/*/*/", "");
    strings_each(place, places) {
        const char *below = text_format("%s_deps/*" SOURCES "/", place);
        const char *start = text_equal(suite->directory, ".") ? "" : suite->directory;
        struct strings paths = glob_paths(path_join(start, below), 0);
        strings_each(match, &paths) {
            const char *path = path_below(path_normalise(match), suite->directory);
            if (!path || path_within(path, BUILD_DIRECTORY) ||
                !glob_paths(path_join(match, "*"), 0).count)
                continue;
            const char *name = path_base(path);
            name = upper_case(name, strlen(name) - strlen(SOURCES));
            if (!map_get(&found, name))
                cJSON_AddStringToObject(copies, name, path);
            map_put(&found, name, path);
        }
    }
    if (!found.count)
        return;
    struct strings variables = variables_used(suite->directory);
    json_set(suite->own, "fetched", copies);
    json_set_strings(suite->own, "fetched_by", &variables);
}

struct strings fetched_options(const struct suite_description *suite)
{
    struct strings options = {0};
    json_each(copy, json_get(suite->own, "fetched"))
        if (copy->string && cJSON_IsString(copy))
            strings_add(&options, text_format("-DFETCHCONTENT_SOURCE_DIR_%s=%s", copy->string,
                                              copy->valuestring));
    return options;
}

static struct strings requests_in(const char *text, const struct map *variables)
{
    struct build_calls calls = cmake_parse(text);
    struct strings requests = {0};
    list_each(call, &calls)
        if (declares(call) || (text_equal(call->name, "set") && call->arguments.count &&
                               map_get(variables, call->arguments.items[0])))
            strings_add(&requests, call_spelling(call));
    return requests;
}

bool fetched_is_outdated(const struct suite_description *suite, const struct changed_file *file)
{
    if (!json_get(suite->own, "fetched"))
        return false;
    struct map variables = map_of(json_strings(suite->own, "fetched_by"));
    struct map before = map_of(requests_in(file->before.text, &variables));
    struct strings after = requests_in(file->after.text, &variables);
    strings_each(request, &after)
        if (!map_get(&before, request))
            return true;
    return false;
}
