#include "inspect/steps/suggestions.h"

#include "common/files.h"
#include "common/path.h"
#include "inspect/project/index.h"
#include "inspect/steps/step.h"

#include <string.h>

#define MOST_SUGGESTIONS 3
#define LONGEST_COMMAND 300
#define MOST_MAKEFILES 50

/* Without a byte-order mark, and with the lines that a backslash continues joined. */
static struct strings lines_of(const char *path)
{
    const char *text = project_read(path) ?: "";
    text = text_substitute(text + (text_starts(text, "\xef\xbb\xbf") ? 3 : 0), "\r\n", "\n");
    return text_split(text_substitute(text, "\\\n", " "), '\n');
}

const char *makefile_in(const char *directory)
{
    const struct strings *names = strings_of("GNUmakefile", "makefile", "Makefile");
    strings_each(name, names)
        if (project_has(path_join(directory, name)))
            return path_join(directory, name);
    return NULL;
}

static void read_rule(const char *line, struct map *rules, struct strings *targets)
{
    const char *colon = line + strcspn(line, ":=#"), *rest = colon + strspn(colon, ":");
    rest = text_trim(text_copy(rest, strcspn(rest, ";#")));
    if (*line == '\t' || *colon != ':' || strchr(rest, '='))
        return;
    struct strings names = text_words(text_copy(line, (size_t)(colon - line)), " \t");
    strings_each(name, &names) {
        const char *known = map_get(rules, name);
        if (!known)
            strings_add(targets, name);
        map_put(rules, name, known && *known ? known : rest);
    }
}

static struct map read_makefile(const char *path, struct strings *targets)
{
    struct map rules = {0};
    struct strings files = {0};
    if (path)
        strings_add(&files, path);
    for (size_t i = 0; i < files.count && i < MOST_MAKEFILES; i++) {
        struct strings lines = lines_of(files.items[i]);
        strings_each(line, &lines) {
            struct strings words = text_words(line, " \t");
            bool includes = words.count && text_is(words.items[0], "include", "-include");
            for (size_t at = 1; includes && at < words.count && files.count < MOST_MAKEFILES; at++)
                if (project_has(path_normalise(words.items[at])))
                    strings_add_unique(&files, words.items[at]);
            read_rule(line, &rules, targets);
        }
    }
    return rules;
}

struct map make_rules(const char *path)
{
    return read_makefile(path, &(struct strings){0});
}

/* The sandbox has what the host has, and no network. */
static bool sets_up_machine(const struct strings *words)
{
    return text_is(words->items[0], "sudo", "apt", "apt-get", "brew", "choco", "curl", "wget") ||
           strings_contain(words, "install") ||
           (text_equal(words->items[0], "npm") && strings_contain(words, "ci"));
}

static const char *unquoted(const char *text)
{
    size_t length = strlen(text);
    bool quoted =
        length > 1 && strchr("'\"", *text) && strchr(text + 1, *text) == text + length - 1;
    return quoted ? text_copy(text + 1, length - 2) : text;
}

static void add_command(struct strings *commands, const char *line)
{
    line = text_trim(line);
    struct strings words = text_words(unquoted(line + (text_starts(line, "- ") ? 2 : 0)), " \t");
    if (words.count && !strchr("#|>", *words.items[0]) && !sets_up_machine(&words))
        strings_add(commands, strings_join(&words, " "));
}

static size_t indent_of(const char *line)
{
    return strspn(line, " \t");
}

/* In YAML and in INI files alike, a key's value is the rest of its line and the lines that are
 * indented further, or that are the items of a list. */
static void add_values(const char *path, const struct strings *keys, char mark,
                       struct suggestion_list *found)
{
    struct strings lines = lines_of(path);
    for (size_t i = 0; i < lines.count; i++) {
        size_t depth = strspn(lines.items[i], " \t-");
        const char *key = lines.items[i] + depth, *value = strchr(key, mark);
        if (!value || !strings_contain(keys, text_trim(text_copy(key, (size_t)(value - key)))))
            continue;
        value = text_trim(value + 1);
        /* CircleCI's `run` holds a `name` and a `command`. */
        if (!*value && text_starts(key, "run"))
            continue;
        struct strings commands = {0};
        add_command(&commands, value);
        for (; i + 1 < lines.count; i++) {
            const char *line = lines.items[i + 1], *start = line + indent_of(line);
            if (*start && indent_of(line) + (*start == '-') <= depth)
                break;
            add_command(&commands, line);
        }
        const char *joint = *value == '>' ? " " : " && ";
        if (commands.count)
            list_push(found, (struct suggestion){path, strings_join(&commands, joint)});
    }
}

struct suggestion_list ci_commands(void)
{
    struct suggestion_list found = {0};
    struct strings files = project_files_below(".github/workflows");
    files = strings_concat(&files, strings_of(".gitlab-ci.yml", ".travis.yml",
                                              ".circleci/config.yml", "azure-pipelines.yml"));
    strings_each(path, &files)
        if (text_is(path_extension(path), ".yml", ".yaml"))
            add_values(path, strings_of("run", "script", "command"), ':', &found);
    return found;
}

static bool speaks_of_tests(const char *word)
{
    return strcasestr(text_substitute(word, "latest", ""), "test") ||
           text_is(word, "check", "spec");
}

/* A command that needs its CI's variables, or that could not be shown as it is, is of no use. */
static bool may_run_tests(const char *command)
{
    if (strlen(command) > LONGEST_COMMAND || strstr(command, "${{") ||
        !text_equal(text_printable_line(command), command))
        return false;
    struct steps steps = steps_parse(command, &(struct step){.directory = "."});
    list_each(step, &steps) {
        strings_each(word, &step->words)
            if (step->kind == STEP_TESTS || (step->kind == STEP_OTHER && speaks_of_tests(word)))
                return true;
    }
    return false;
}

/* tox puts the user's arguments, or else a default, in the place of {posargs:DEFAULT}. */
static const char *without_tox_words(const char *command)
{
    command =
        text_substitute(text_substitute(command, "{envpython}", "python"), "{toxinidir}", ".");
    const char *start = strstr(command, "{posargs"), *end = start ? strchr(start, '}') : NULL;
    if (!end)
        return command;
    const char *given = start + strlen("{posargs");
    given += *given == ':';
    return text_trim(text_format("%.*s%.*s%s", (int)(start - command), command, (int)(end - given),
                                 given, end + 1));
}

struct suggestion_list suggest_test_commands(void)
{
    struct suggestion_list all = ci_commands(), tox = {0}, chosen = {0};
    add_values("tox.ini", strings_of("commands"), '=', &tox);
    list_each(entry, &tox)
        if (!strchr(without_tox_words(entry->command), '{'))
            list_push(&all, (struct suggestion){entry->file, without_tox_words(entry->command)});
    struct strings targets = {0}, seen = {0};
    read_makefile(makefile_in("."), &targets);
    strings_each(target, &targets)
        if (!strpbrk(target, "./$%") && !strstr(target, "clean"))
            list_push(&all, (struct suggestion){makefile_in("."),
                                                text_format("make %s", text_shell_word(target))});
    list_each(entry, &all) {
        if (chosen.count < MOST_SUGGESTIONS && !strings_contain(&seen, entry->command) &&
            may_run_tests(entry->command)) {
            strings_add(&seen, entry->command);
            list_push(&chosen, *entry);
        }
    }
    return chosen;
}
