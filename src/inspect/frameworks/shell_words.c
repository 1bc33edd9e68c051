/* The words of a test command. Whatever is not plain is left for sh itself to run. */
#include "inspect/frameworks/framework.h"

#include <string.h>

struct splitter {
    struct simple_commands *commands;
    struct strings words;
    struct buffer word;
    bool in_word, plain;
};

static void end_word(struct splitter *splitter)
{
    if (splitter->in_word)
        strings_add(&splitter->words, buffer_text(&splitter->word));
    splitter->word = (struct buffer){0};
    splitter->in_word = false;
}

static void end_command(struct splitter *splitter)
{
    end_word(splitter);
    if (splitter->words.count)
        list_push(splitter->commands, splitter->words);
    splitter->words = (struct strings){0};
}

/* Returns the closing quote, or the last character if there is none. */
static const char *read_quoted(struct splitter *splitter, const char *at)
{
    char quote = *at++;
    splitter->in_word = true;
    for (; *at && *at != quote; at++) {
        if (quote == '"' && *at == '\\' && at[1] && strchr("\"\\$`", at[1]))
            at++;
        else if (quote == '"' && strchr("$`", *at))
            splitter->plain = false;
        buffer_add(&splitter->word, at, 1);
    }
    splitter->plain = splitter->plain && *at;
    return *at ? at : at - 1;
}

bool shell_split(const char *command, struct simple_commands *commands)
{
    *commands = (struct simple_commands){0};
    struct splitter splitter = {.commands = commands, .plain = true};
    for (const char *at = command; *at; at++) {
        if (strchr("'\"", *at)) {
            at = read_quoted(&splitter, at);
        } else if (strchr(" \t\r", *at)) {
            end_word(&splitter);
        } else if (strchr(";\n&|()<>`", *at)) {
            bool sequence = text_starts(at, "&&");
            splitter.plain = splitter.plain && (sequence || strchr(";\n", *at));
            at += sequence;
            end_command(&splitter);
        } else {
            if (*at == '$' || (!splitter.in_word && strchr("#~", *at)))
                splitter.plain = false;
            at += *at == '\\' && at[1];
            buffer_add(&splitter.word, at, 1);
            splitter.in_word = true;
        }
    }
    end_command(&splitter);
    return splitter.plain;
}
