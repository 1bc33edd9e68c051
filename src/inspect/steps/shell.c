#include "inspect/steps/shell.h"

#include "common/buffer.h"
#include "common/words.h"
#include "inspect/languages/language.h"

#include <string.h>

/* A longer script runs whole. */
#define MOST_COMMANDS 200

static const char stateful_builtins[] =
    "cd pushd popd . source set shopt unset ulimit umask trap alias eval shift wait read";

struct splitter {
    struct syntax syntax;
    struct shell_commands commands;
    struct strings exported;
    bool stops_on_error, has_ended, needs_one_shell;
};

static bool parse(const char *script, struct syntax *syntax)
{
    struct error too_large;
    return syntax_parse(language_named("shell"), script, strlen(script), syntax, &too_large);
}

static void add_unescaped(struct buffer *value, const char *text, const char *escapable)
{
    for (; *text; text++) {
        bool escapes = *text == '\\' && text[1] && (!escapable || strchr(escapable, text[1]));
        text += escapes;
        if (!escapes || *text != '\n')
            buffer_add(value, text, 1);
    }
}

/* Adds the word without its quotes. Returns false if sh would expand a part of it. */
static bool add_value(const struct syntax *syntax, TSNode node, struct buffer *value)
{
    const char *text = node_text(syntax, node);
    size_t length = strlen(text);
    struct nodes parts = node_children(node);
    bool literal = true;
    if (node_is_any(node, "command_name", "concatenation")) {
        for (size_t i = 0; i < parts.count; i++)
            literal &= add_value(syntax, parts.items[i], value);
    } else if (node_is(node, "raw_string") && length >= 2) {
        buffer_add(value, text + 1, length - 2);
    } else if (node_is(node, "string") && length >= 2) {
        for (size_t i = 0; i < parts.count; i++)
            literal &= node_is(parts.items[i], "string_content");
        add_unescaped(value, text_copy(text + 1, length - 2), "\"\\$`\n");
    } else {
        literal = node_is_any(node, "word", "number") && *text != '~';
        add_unescaped(value, text, NULL);
    }
    return literal;
}

static struct shell_command read_simple(const struct syntax *syntax, TSNode node)
{
    struct shell_command command = {.literal = true};
    struct nodes parts = node_children(node);
    for (size_t i = 0; i < parts.count; i++) {
        const char *text = node_text(syntax, parts.items[i]);
        struct buffer value = {0};
        if (node_is(parts.items[i], "variable_assignment")) {
            strings_add(&command.variables, text);
            continue;
        }
        command.literal &= add_value(syntax, parts.items[i], &value);
        strings_add(&command.words, buffer_text(&value));
        strings_add(&command.spelled, text);
    }
    command.text = strings_join(&command.spelled, " ");
    return command;
}

/* `set -e` and its like. Returns false for an option that later commands could notice. */
static bool take_options(struct splitter *splitter, const struct strings *words)
{
    const char *letters = words->count == 2 ? words->items[1] : "";
    if (!text_equal(words->items[0], "set") || *letters != '-' ||
        letters[1 + strspn(letters + 1, "euxv")])
        return false;
    splitter->stops_on_error |= strchr(letters, 'e') != NULL;
    return true;
}

/* Each later command gets these anew, so their values must come out the same every time. */
static void take_exports(struct splitter *splitter, TSNode node)
{
    struct nodes parts = node_children(node);
    splitter->needs_one_shell |= !text_starts(node_text(&splitter->syntax, node), "export ") ||
                                 node_find_any(node, "command_substitution").count;
    for (size_t i = 0; i < parts.count; i++) {
        splitter->needs_one_shell |= !node_is(parts.items[i], "variable_assignment");
        strings_add(&splitter->exported, node_text(&splitter->syntax, parts.items[i]));
    }
}

static struct shell_command read_compound(const struct syntax *syntax, TSNode node)
{
    struct shell_command command = {.text = node_text(syntax, node)};
    struct nodes parts = node_children(node);
    if (node_is(node, "pipeline") && parts.count == 2 && node_is(parts.items[0], "command") &&
        node_is(parts.items[1], "command")) {
        struct shell_command *first = arena_new(struct shell_command, 1);
        *first = read_simple(syntax, parts.items[0]);
        command.piped = first;
        command.filter = read_simple(syntax, parts.items[1]).words;
    }
    return command;
}

static void add_command(struct splitter *splitter, TSNode node, bool tolerated)
{
    struct shell_command command = node_is(node, "command")
                                       ? read_simple(&splitter->syntax, node)
                                       : read_compound(&splitter->syntax, node);
    if (command.words.count && take_options(splitter, &command.words))
        return;
    /* A subshell keeps its state to itself. */
    struct nodes inner = node_find_any(node, "command", "function_definition",
                                       "declaration_command", "unset_command");
    bool may_end_script = false;
    for (size_t i = 0; i < inner.count && !node_is(node, "subshell"); i++) {
        const char *name = node_text(&splitter->syntax, node_field(inner.items[i], "name"));
        splitter->needs_one_shell |=
            !node_is(inner.items[i], "command") || word_in(name, stateful_builtins);
        may_end_script |= word_in(name, "exit return exec");
    }
    /* `check || exit 1` is a step that counts. After a bare `exit`, nothing is one. */
    splitter->needs_one_shell |= splitter->has_ended;
    splitter->has_ended |= may_end_script && node_is(node, "command");
    struct strings own = command.variables;
    command.variables = (struct strings){0};
    strings_extend(&command.variables, &splitter->exported);
    strings_extend(&command.variables, &own);
    command.tolerated = tolerated && !may_end_script;
    list_push(&splitter->commands, command);
}

static bool is_conjunction(TSNode node)
{
    struct nodes parts = node_parts(node);
    return node_is(node, "list") && parts.count == 3 && node_is(parts.items[1], "&&");
}

static void split(struct splitter *splitter, TSNode node, bool tolerated)
{
    TSNode body = node_field(node, "body");
    if (is_conjunction(node)) {
        struct nodes sides = node_children(node);
        for (size_t i = 0; i < sides.count; i++)
            split(splitter, sides.items[i], tolerated);
    } else if (node_is(node, "redirected_statement") && is_conjunction(body)) {
        /* The grammar hangs the last command's redirections on the whole list. */
        split(splitter, body, tolerated);
        if (!splitter->commands.count)
            return;
        struct shell_command *last = &splitter->commands.items[splitter->commands.count - 1];
        const char *redirections =
            node_text(&splitter->syntax, node) + ts_node_end_byte(body) - ts_node_start_byte(node);
        *last = (struct shell_command){.text = text_format("%s%s", last->text, redirections),
                                       .variables = last->variables,
                                       .tolerated = tolerated};
    } else if (node_is(node, "declaration_command")) {
        take_exports(splitter, node);
    } else {
        splitter->needs_one_shell |=
            node_is_any(node, "variable_assignment", "variable_assignments");
        add_command(splitter, node, tolerated);
    }
}

struct shell_commands shell_parse(const char *script)
{
    struct splitter splitter = {0};
    splitter.needs_one_shell =
        !parse(script, &splitter.syntax) || ts_node_has_error(splitter.syntax.root) ||
        node_find_any(splitter.syntax.root, "special_variable_name", "heredoc_redirect").count ||
        node_find_any(splitter.syntax.root, "command").count > MOST_COMMANDS;
    struct nodes parts = {0};
    if (!splitter.needs_one_shell)
        parts = node_parts(splitter.syntax.root);
    size_t last = parts.count;
    while (last && !ts_node_is_named(parts.items[last - 1]))
        last--;
    for (size_t i = 0; i < parts.count; i++) {
        splitter.needs_one_shell |= node_is(parts.items[i], "&");
        if (ts_node_is_named(parts.items[i]))
            split(&splitter, parts.items[i], i + 1 < last && !splitter.stops_on_error);
    }
    if (!splitter.needs_one_shell)
        return splitter.commands;
    struct shell_commands whole = {0};
    list_push(&whole, (struct shell_command){.text = script});
    return whole;
}

struct word_lists shell_calls(const char *script)
{
    struct word_lists calls = {0};
    struct syntax syntax;
    if (!parse(script, &syntax))
        return calls;
    struct nodes commands = node_find_any(syntax.root, "command");
    for (size_t i = 0; i < commands.count; i++) {
        struct strings words = read_simple(&syntax, commands.items[i]).words;
        if (words.count)
            list_push(&calls, words);
    }
    return calls;
}

bool is_variable_name(const char *word)
{
    return *word &&
           !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
}
