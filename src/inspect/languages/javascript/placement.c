/* Where a proposed JavaScript or TypeScript test goes. */
#include "inspect/prove/placement.h"
#include "common/path.h"
#include "inspect/languages/javascript/source.h"

#include <string.h>

static const char *collected_name(const struct suite_description *suite, const char *name,
                                  const char *serial)
{
    static const char *const endings[] = {".test", ".spec", "_test", "-test"};
    const char *sample = path_base(json_text(suite->own, "sample", "a.test.js"));
    const char *extension = path_extension(name), *stem = without_extension(name), *ending = NULL;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (text_ends(stem, endings[i]))
            stem = text_copy(stem, strlen(stem) - strlen(endings[i]));
        if (text_ends(without_extension(sample), endings[i]))
            ending = endings[i];
    }
    return text_format(
        "%s%s%s%s", stem, serial,
        ending ? ending : text_copy(name + strlen(stem), (size_t)(extension - name) - strlen(stem)),
        extension);
}

static bool can_run(const struct suite_description *suite, const char *text)
{
    const char *runner = json_text(suite->own, "runner", "other");
    return text && strstr(text, "node:test") ? text_is(runner, "node", "borp")
                                             : !text_equal(runner, "other");
}

static const char *usual_command(const char *text)
{
    (void)text;
    return "node --test";
}

static bool is_es_module(const struct venue *venue, const struct suite_description *suite,
                         const char *path)
{
    if (text_equal(json_text(suite->own, "runner", ""), "vitest") || text_ends(path, ".mjs"))
        return true;
    while (!text_ends(path, ".cjs") && !text_equal(path, ".")) {
        path = path_parent(path);
        const char *manifest = patched_read(&venue->changes, path_join(path, "package.json"));
        if (manifest)
            return text_equal(json_text(cJSON_Parse(manifest), "type", NULL), "module");
    }
    return false;
}

static void describe_home(const struct venue *venue, const struct suite_description *suite,
                          const char *path, const char *source, struct test_home *home)
{
    (void)source;
    home->loader = is_es_module(venue, suite, path) ? "import" : "require()";
}

const struct placer script_placer = {SCRIPT_EXTENSIONS, collected_name, can_run, usual_command,
                                     .describe_home = describe_home};
