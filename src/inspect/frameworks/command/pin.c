/* Which changed files define a command. */
#include "common/path.h"
#include "inspect/frameworks/command/command.h"
#include "inspect/project/index.h"

#include <string.h>

/* The files that define a program's work, by the program. */
static const struct {
    const char *program, *files[6];
} definitions[] = {
    {"make", {"Makefile", "makefile", "GNUmakefile", "*.mk", "Makefile.am"}},
    {"gmake", {"Makefile", "makefile", "GNUmakefile", "*.mk"}},
    {"just", {"justfile", "Justfile"}},
    {"rake", {"Rakefile", "*.rake"}},
    {"tox", {"tox.ini"}},
    {"nox", {"noxfile.py"}},
    {"meson", {"meson.build"}},
    {"mvn", {"pom.xml", ".mvn/"}},
    {"mvnw", {"pom.xml", ".mvn/"}},
    {"gradle", {"*.gradle", "*.gradle.kts"}},
    {"gradlew", {"*.gradle", "*.gradle.kts", "gradle/"}},
};

static bool is_package_manager(const char *program)
{
    return text_is(program, "npm", "pnpm", "yarn", "bun");
}

/* Whether the word is a program or a script that the command starts, rather than its input. */
static bool is_started(const struct strings *words, size_t at)
{
    for (size_t i = 0; i < at; i++) {
        const char *word = words->items[i], *name = path_base(word);
        if (*word != '-' && !strchr(word, '=') && !text_starts(name, "python") &&
            !text_is(name, "env", "exec", "time", ".", "source", "sh", "bash", "dash", "node",
                     "ruby", "perl", "php", "bundle"))
            return false;
    }
    return true;
}

/* The command, and the package's scripts that it leads to. */
static struct simple_commands commands_of(const cJSON *suite, struct strings *scripts_used)
{
    struct simple_commands all, inner;
    const cJSON *scripts = json_get(project_read_json("package.json"), "scripts");
    shell_split(json_text(suite, "command", ""), &all);
    for (size_t i = 0; i < all.count; i++) {
        struct strings words = all.items[i], names = {0};
        if (!is_package_manager(words.items[0]))
            continue;
        strings_each(word, &words) {
            const char *name = text_equal(word, "t") ? "test" : word;
            strings_add_all(&names, name, text_format("pre%s", name), text_format("post%s", name));
        }
        strings_each(name, &names) {
            if (strings_contain(scripts_used, name))
                continue;
            strings_add(scripts_used, name);
            shell_split(json_text(scripts, name, ""), &inner);
            for (size_t j = 0; j < inner.count; j++)
                list_push(&all, inner.items[j]);
        }
    }
    return all;
}

static struct pin pin_definition(const struct strings *words, const char *path)
{
    for (size_t i = 0; i < words->count && is_started(words, i); i++) {
        const char *word = path_normalise(words->items[i]);
        if (text_equal(word, path) || (strchr(word, '.') && text_equal(word, path_base(path))))
            return (struct pin){.kind = PIN_RUNNER};
        for (size_t row = 0; row < COUNT_OF(definitions); row++) {
            if (!text_equal(definitions[row].program, path_base(word)))
                continue;
            for (const char *const *pattern = definitions[row].files; *pattern; pattern++) {
                if (path_matches(*pattern, path))
                    return (struct pin){.kind = PIN_RUNNER, .builds = true};
            }
        }
    }
    return (struct pin){.kind = PIN_NOTHING};
}

static void pin_scripts(const struct changed_file *file, const struct strings *used,
                        struct pin *pin)
{
    cJSON *before = project_read_json(file->path), *after = NULL;
    struct error ignored;
    if (!json_parse(file->after.text, file->after.length, file->path, &after, &ignored) ||
        !cJSON_IsObject(after)) {
        pin->kind = PIN_RUNNER;
        return;
    }
    const cJSON *old = json_get(before, "scripts"), *new = json_get(after, "scripts");
    bool changed = false;
    strings_each(name, used)
        changed |= !text_equal(json_text(old, name, NULL), json_text(new, name, NULL));
    if (changed) {
        json_set(after, "scripts", old ? json_copy(old) : cJSON_CreateObject());
        *pin = (struct pin){.kind = PIN_RUNNER, .text = json_print_pretty(after)};
    }
}

void command_pin(const cJSON *suite, const struct change_set *changes,
                 const struct changed_file *file, struct pin *pin)
{
    (void)changes;
    struct strings scripts = {0};
    struct simple_commands commands = commands_of(suite, &scripts);
    if (scripts.count && text_equal(file->path, "package.json"))
        pin_scripts(file, &scripts, pin);
    for (size_t i = 0; i < commands.count && pin->kind == PIN_NOTHING; i++)
        *pin = pin_definition(&commands.items[i], file->path);
}
