#include "inspect/languages/c/runners/cmake.h"

#include "common/path.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

/* Past the [==[bracketed text]==] that starts here, or NULL if none does. */
static const char *skip_brackets(const char *at)
{
    size_t level = *at == '[' ? strspn(at + 1, "=") : 0;
    if (*at != '[' || at[level + 1] != '[')
        return NULL;
    const char *end = strstr(at, text_format("]%.*s]", (int)level, at + 1));
    return end ? end + level + 2 : at + strlen(at);
}

/* Past one comment, parenthesis or argument. */
static const char *skip_token(const char *at)
{
    const char *end = skip_brackets(at + (*at == '#'));
    if (end || *at == '#')
        return end ?: strchrnul(at, '\n');
    if (strchr("()", *at))
        return at + 1;
    for (bool quoted = false; *at && (quoted || !strchr(" \t\r\n()#", *at)); at++) {
        quoted ^= *at == '"';
        at += *at == '\\' && at[1];
    }
    return at;
}

struct cmake_commands cmake_parse(const char *text)
{
    struct cmake_commands commands = {0};
    struct cmake_command command = {.name = ""};
    unsigned depth = 0;
    for (const char *at = text, *end = NULL; *(at += strspn(at, " \t\r\n")); at = end) {
        end = skip_token(at);
        char *token = text_copy(at, (size_t)(end - at));
        if (*at == '(') {
            depth++;
        } else if (*at == ')' && depth && --depth == 0) {
            command.end = (size_t)(end - text);
            list_push(&commands, command);
            command = (struct cmake_command){.name = "", .start = command.end};
        } else if (*at != '#' && depth) {
            strings_add(&command.arguments, token);
        } else if (*at != '#') {
            for (char *letter = token; *letter; letter++)
                *letter = (char)tolower((unsigned char)*letter);
            command = (struct cmake_command){.name = token, .start = (size_t)(at - text)};
        }
    }
    return commands;
}

static bool sets_properties(const struct cmake_command *command)
{
    return text_equal(command->name, "set_tests_properties") ||
           (text_equal(command->name, "set_property") && command->arguments.count &&
            text_is(command->arguments.items[0], "TEST", "DIRECTORY"));
}

static bool defines_tests(const struct cmake_command *command)
{
    return text_is(command->name, "add_test", "gtest_add_tests") ||
           text_ends(command->name, "_discover_tests");
}

/* The command with its first `count` arguments. */
static const char *spelling(const struct cmake_command *command, size_t count)
{
    struct strings first = command->arguments;
    first.count = first.count < count ? first.count : count;
    return text_format("%s(%s)", command->name, strings_join(&first, " "));
}

static const char *test_defined_by(const struct cmake_command *command)
{
    return spelling(command, text_ends(spelling(command, 1), "(NAME)") ? 2 : 1);
}

static struct cmake_commands test_commands(const char *text, struct map *spellings)
{
    struct cmake_commands all = cmake_parse(text), chosen = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (defines_tests(&all.items[i]) || sets_properties(&all.items[i])) {
            list_push(&chosen, all.items[i]);
            map_put(spellings, spelling(&all.items[i], SIZE_MAX), text);
        }
    }
    return chosen;
}

/* A definition that was edited is restored where it stands, since it may be in a loop or function.
 * New properties are dropped. A test that is simply gone shows in the comparison of results. */
void cmake_pin(const struct suite_description *suite, const struct change_set *changes,
               const struct changed_file *file, struct pin *pin)
{
    (void)suite, (void)changes;
    const char *name = path_base(file->path), *text = file->after.text;
    if (text_starts(name, "CTest") && strstr(name, ".cmake"))
        pin->kind = PIN_RUNNER;
    if (pin->kind != PIN_NOTHING ||
        !(text_equal(name, "CMakeLists.txt") || text_ends(name, ".cmake")))
        return;
    struct map in_base = {0}, in_patch = {0}, edited = {0};
    struct cmake_commands before = test_commands(file->before.text, &in_base);
    struct cmake_commands after = test_commands(text, &in_patch);
    for (const struct cmake_command *old = before.items; old < before.items + before.count; old++) {
        if (!map_get(&in_patch, spelling(old, SIZE_MAX)))
            map_put(&edited, test_defined_by(old), spelling(old, SIZE_MAX));
    }
    struct buffer pinned = {0};
    size_t copied = 0;
    for (const struct cmake_command *new = after.items; new < after.items + after.count; new ++) {
        const char *original = map_get(&edited, test_defined_by(new));
        if (map_get(&in_base, spelling(new, SIZE_MAX)) || !(original || sets_properties(new)))
            continue;
        buffer_format(&pinned, "%.*s%s", (int)(new->start - copied), text + copied, original ?: "");
        copied = new->end;
        pin->kind = original || pin->kind == PIN_TESTS ? PIN_TESTS : PIN_RUNNER;
    }
    if (copied)
        pin->text = text_format("%s%s", buffer_text(&pinned), text + copied);
}
