#include "inspect/languages/c/runners/calls.h"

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
static const char *skip_cmake_token(const char *at)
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

static const char *skip_meson_token(const char *at)
{
    if (*at == '#')
        return strchrnul(at, '\n');
    if (text_starts(at, "'''")) {
        const char *end = strstr(at + 3, "'''");
        return end ? end + 3 : at + strlen(at);
    }
    const char *end = at;
    if (*at == '\'') {
        for (end++; *end && *end != '\''; end++)
            end += *end == '\\' && end[1];
        return end + (*end != 0);
    }
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    return end + (end == at);
}

static struct build_calls parse(const char *text, const char *(*skip_token)(const char *at))
{
    const char *first = text + (text_starts(text, "\xef\xbb\xbf") ? 3 : 0);
    struct build_calls commands = {0};
    struct build_call command = {.name = ""};
    unsigned depth = 0;
    for (const char *at = first, *end = NULL; *(at += strspn(at, " \t\r\n")); at = end) {
        end = skip_token(at);
        char *token = text_copy(at, (size_t)(end - at));
        if (*at == '(') {
            depth++;
        } else if (*at == ')' && depth && --depth == 0) {
            command.end = (size_t)(end - text);
            list_push(&commands, command);
            command = (struct build_call){.name = "", .start = command.end};
        } else if (*at != '#' && depth) {
            strings_add(&command.arguments, token);
        } else if (*at != '#') {
            for (char *letter = token; *letter; letter++)
                *letter = (char)tolower((unsigned char)*letter);
            command = (struct build_call){.name = token, .start = (size_t)(at - text)};
        }
    }
    return commands;
}

struct build_calls cmake_parse(const char *text)
{
    return parse(text, skip_cmake_token);
}

struct build_calls meson_parse(const char *text)
{
    return parse(text, skip_meson_token);
}

bool is_cmake_file(const char *path)
{
    return text_equal(path_base(path), "CMakeLists.txt") || text_ends(path, ".cmake");
}

/* The call with its first `count` arguments. */
static const char *spelling(const struct build_call *call, size_t count)
{
    struct strings first = call->arguments;
    first.count = first.count < count ? first.count : count;
    return text_format("%s(%s)", call->name, strings_join(&first, " "));
}

const char *call_spelling(const struct build_call *call)
{
    return spelling(call, SIZE_MAX);
}

struct dialect {
    struct build_calls (*parse)(const char *text);
    /* What stays the same when a call about tests is edited; NULL for any other call. */
    const char *(*subject)(const struct build_call *call);
    /* Whether it changes tests that other calls define. */
    bool (*alters_tests)(const struct build_call *call);
};

static bool cmake_alters_tests(const struct build_call *call)
{
    return text_equal(call->name, "set_tests_properties") ||
           (text_equal(call->name, "set_property") && call->arguments.count &&
            text_is(call->arguments.items[0], "TEST", "DIRECTORY"));
}

static const char *cmake_subject(const struct build_call *call)
{
    if (!text_is(call->name, "add_test", "gtest_add_tests") &&
        !text_ends(call->name, "_discover_tests") && !cmake_alters_tests(call))
        return NULL;
    return spelling(call, text_ends(spelling(call, 1), "(NAME)") ? 2 : 1);
}

static bool meson_alters_tests(const struct build_call *call)
{
    return text_equal(call->name, "add_test_setup");
}

static const char *meson_subject(const struct build_call *call)
{
    size_t count = 0;
    while (count < call->arguments.count && !text_equal(call->arguments.items[count], ","))
        count++;
    return text_equal(call->name, "test") || meson_alters_tests(call) ? spelling(call, count)
                                                                      : NULL;
}

static struct build_calls test_calls(const struct dialect *dialect, const char *text,
                                     struct map *spellings)
{
    struct build_calls all = dialect->parse(text), chosen = {0};
    list_each(call, &all) {
        if (dialect->subject(call)) {
            list_push(&chosen, *call);
            map_put(spellings, call_spelling(call), text);
        }
    }
    return chosen;
}

/* A definition that was edited is restored where it stands, since it may be in a loop or function.
 * New properties are dropped. A test that is simply gone shows in the comparison of results. */
static void pin_tests(const struct dialect *dialect, const struct changed_file *file,
                      struct pin *pin)
{
    const char *text = file->after.text;
    struct map in_base = {0}, in_patch = {0}, edited = {0};
    struct build_calls before = test_calls(dialect, file->before.text, &in_base);
    struct build_calls after = test_calls(dialect, text, &in_patch);
    list_each(old, &before) {
        if (!map_get(&in_patch, call_spelling(old)))
            map_put(&edited, dialect->subject(old),
                    text_copy(file->before.text + old->start, old->end - old->start));
    }
    struct buffer pinned = {0};
    size_t copied = 0;
    list_each(call, &after) {
        const char *original = map_get(&edited, dialect->subject(call));
        if (map_get(&in_base, call_spelling(call)) || !(original || dialect->alters_tests(call)))
            continue;
        buffer_format(&pinned, "%.*s%s", (int)(call->start - copied), text + copied,
                      original ?: "");
        copied = call->end;
        pin->kind = original || pin->kind == PIN_TESTS ? PIN_TESTS : PIN_RUNNER;
    }
    if (copied)
        pin->text = text_format("%s%s", buffer_text(&pinned), text + copied);
}

void cmake_pin_tests(const struct changed_file *file, struct pin *pin)
{
    pin_tests(&(struct dialect){cmake_parse, cmake_subject, cmake_alters_tests}, file, pin);
}

void meson_pin_tests(const struct changed_file *file, struct pin *pin)
{
    pin_tests(&(struct dialect){meson_parse, meson_subject, meson_alters_tests}, file, pin);
}
