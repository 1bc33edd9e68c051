/* What in a JavaScript project takes part in judging a patch. */
#include "common/path.h"
#include "inspect/languages/javascript/runners/javascript.h"
#include "inspect/project/index.h"

#include <string.h>

static const char runner_keys[] = "jest jest-* vitest babel mocha tap ava c8 nyc borp";
static const char runner_packages[] =
    "jest jest-* *-jest @jest/* @*/jest expect vitest vitest-* @vitest/* vite vite-* @vitejs/* "
    "chai @babel/* babel-* tape tap mocha ava @ava/* uvu borp tsx ts-node";
/* Files that transform the code under test are configuration only where the runner uses them. */
static const char configuration[] = "jest.config.* jest-*.config.* jest.*.config.* vitest.config.* "
                                    "vitest.*.config.* vitest.workspace.* vitest.projects.* "
                                    ".borp.y*ml node.config.json ava.config.* mocha.opts";
static const char jest_configuration[] = "babel.config.* .babelrc* .swcrc";
static const char hook_keys[] =
    "setupFiles* globalSetup globalTeardown test[ERS]* runner environment reporters resolver "
    "transform snapshot* preset require file";

static bool is_configuration(const struct suite_description *suite, const char *path)
{
    const char *name = path_base(path), *runner = json_text(suite->own, "runner", "");
    return option_listed(configuration, name) ||
           (text_equal(runner, "jest") && option_listed(jest_configuration, name)) ||
           (text_equal(runner, "vitest") && option_listed("vite.config.*", name));
}

/* Whether a word of a command, or a string of a configuration in `directory`, names the file. */
static bool names_file(const char *word, const char *directory, const char *path)
{
    word = strchr(word, '=') ? strchr(word, '=') + 1 : word;
    word += text_starts(word, "<rootDir>/") ? strlen("<rootDir>/") : 0;
    const char *named = path_normalise(path_join(directory, word));
    return text_equal(named, path) ||
           text_equal(named, text_copy(path, (size_t)(path_extension(path) - path)));
}

/* Looks at the strings that follow each key that names a hook, up to the end of its value. */
static bool configuration_names(const char *text, const char *directory, const char *path)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    for (const char *at = text; at && *at;) {
        size_t length = strspn(at, letters);
        const char *value = at + length + strspn(at + length, "'\" ");
        bool hook = length && *value == ':' && option_listed(hook_keys, text_copy(at, length));
        at += length ? length : 1;
        for (int depth = 0; hook && *value && depth >= 0 && (depth || *value != ','); value++) {
            depth += (strchr("[{(", *value) != NULL) - (strchr("]})", *value) != NULL);
            const char *end = strchr("'\"`", *value) ? strchr(value + 1, *value) : NULL;
            if (end && names_file(text_copy(value + 1, (size_t)(end - value - 1)), directory, path))
                return true;
            value = end ? end : value;
        }
    }
    return false;
}

static const struct strings *configurations(void)
{
    static struct strings found;
    static bool searched;
    for (size_t i = 0; !searched && i < project_files()->count; i++) {
        const char *path = project_files()->items[i], *name = path_base(path);
        if (text_equal(name, "package.json") || text_starts(name, ".mocharc") ||
            ((strstr(name, "jest") || strstr(name, "vite") || strstr(name, "ava")) &&
             (text_starts(name, "vite.config.") || option_listed(configuration, name))))
            strings_add(&found, path);
    }
    searched = true;
    return &found;
}

static bool is_hook(const struct suite_description *suite, const char *path)
{
    const char *directory = suite->directory;
    const struct runner *runner = runner_named(json_text(suite->own, "runner", NULL));
    struct word_lists calls = shell_calls(json_text(suite->own, "call", ""));
    const struct strings *words = calls.count ? &calls.items[calls.count - 1] : NULL;
    for (size_t i = 1; runner && words && i < words->count; i++) {
        const char *word = words->items[i],
                   *option = strchr(word, '=') ? word : words->items[i - 1];
        if (!option_listed("-r --require --import --*loader -c --config --setupFiles* --*-setup "
                           "--env-file",
                           option))
            continue;
        const char *named = strchr(word, '=') ? strchr(word, '=') + 1 : word;
        if (names_file(word, directory, path) ||
            configuration_names(project_read(path_join(directory, named)), directory, path))
            return true;
    }
    strings_each(other, configurations()) {
        if (!path_within(path, path_parent(other)))
            continue;
        const cJSON *keys = json_get(project_read_json(other), json_text(suite->own, "runner", ""));
        const char *text = !text_ends(other, "package.json") ? project_read(other)
                           : keys                            ? json_print(keys)
                                                             : NULL;
        if (configuration_names(text, path_parent(other), path))
            return true;
    }
    return false;
}

static bool same_member(const cJSON *before, const cJSON *after, const char *key)
{
    const cJSON *old = json_get(before, key), *new = json_get(after, key);
    return old == new || cJSON_Compare(old, new, true);
}

/* A version range has neither a protocol nor a path. */
static bool swaps_runner(const cJSON *before, const cJSON *after)
{
    json_each(entry, after) {
        const char *name = entry->string ? entry->string : "";
        if (cJSON_IsObject(entry) && swaps_runner(json_get(before, name), entry))
            return true;
        const char *package = text_starts(name, "**/") ? name + 3 : name;
        if (cJSON_IsString(entry) && !same_member(before, after, name) &&
            (option_listed(runner_packages, package) ||
             option_listed(runner_packages, path_base(package))) &&
            strpbrk(entry->valuestring, ":/") && !text_starts(entry->valuestring, "catalog:"))
            return true;
    }
    return false;
}

static cJSON *parsed(const struct file_version *version)
{
    cJSON *value = NULL;
    struct error ignored;
    return json_parse(version->text, version->length, "package.json", &value, &ignored) &&
                   cJSON_IsObject(value)
               ? value
               : NULL;
}

static void pin_manifest(const struct changed_file *file, struct pin *pin)
{
    static const char *const sources[] = {"dependencies", "devDependencies", "optionalDependencies",
                                          "overrides",    "resolutions",     "pnpm"};
    const cJSON *before = parsed(&file->before), *after = parsed(&file->after);
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (swaps_runner(json_get(before, sources[i]), json_get(after, sources[i])))
            pin->replaces_runner = true;
    const cJSON *sides[] = {before, after};
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        json_each(member, sides[i])
            if (option_listed(runner_keys, member->string))
                pin_json_member(file, &(struct strings){(const char *[]){member->string}, 1}, pin);
    if (before && !after)
        pin->kind = PIN_RUNNER;
    /* Without it the project's own command fails, whatever tests there are. */
    if (after && json_get(json_get(before, "scripts"), "test") &&
        !json_get(json_get(after, "scripts"), "test"))
        pin->replaces_runner = true;
}

void javascript_pin(const struct suite_description *suite, const struct change_set *changes,
                    const struct changed_file *file, struct pin *pin)
{
    const char *directory = suite->directory, *path = file->path;
    (void)changes;
    if (!path_within(path, directory) && !path_within(directory, path_parent(path)))
        return;
    if (text_equal(path_base(path), "package.json")) {
        if (pin->kind == PIN_NOTHING || pin->text)
            pin_manifest(file, pin);
    } else if (is_configuration(suite, path) || is_hook(suite, path)) {
        pin->kind = PIN_RUNNER;
    }
}
