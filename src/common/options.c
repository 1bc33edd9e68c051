#include "common/options.h"

#include "common/buffer.h"
#include "common/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define HELP_COLUMN 26

/* An option, with the place where its value goes. */
struct bound_option {
    const struct option_spec *spec;
    void *field;
    bool given;
};

struct bound_options {
    struct bound_option *items;
    size_t count;
};

static bool check_choice(const struct option_spec *spec, const char *value, struct error *err)
{
    if (!islower((unsigned char)spec->value[0]))
        return true;
    struct strings choices = text_split(spec->value, '|');
    return strings_contain(&choices, value) ||
           fail(err, "'%s' is not one of %s", value, strings_join(&choices, ", "));
}

static bool store(const struct bound_option *option, const char *value, struct error *err)
{
    switch (option->spec->kind) {
    case OPTION_FLAG:
        *(bool *)option->field = !value || text_is(value, "1", "true", "yes");
        return !value || text_is(value, "1", "true", "yes", "0", "false", "no") ||
               fail(err, "'%s' is neither 1 nor 0", value);
    case OPTION_TEXT:
        *(const char **)option->field = value;
        return *value ? check_choice(option->spec, value, err) : fail(err, "the value is empty");
    case OPTION_LIST:
        strings_add(option->field, value);
        return *value || fail(err, "the value is empty");
    case OPTION_COUNT:
        return parse_count(value, option->field, err);
    case OPTION_SIZE:
        return parse_size(value, option->field, err);
    case OPTION_DURATION:
        return parse_duration(value, option->field, err);
    }
    return false;
}

static struct bound_option *find(const struct bound_options *options, const char *word,
                                 struct error *err)
{
    struct strings names = {0};
    for (size_t i = 0; i < options->count; i++) {
        strings_add(&names, text_format("--%s", options->items[i].spec->name));
        if (text_equal(names.items[i], word))
            return &options->items[i];
    }
    const char *nearest = strings_nearest(&names, word);
    error_set(err, 0, "unknown option %s; %s", word,
              nearest ? text_format("did you mean %s?", nearest) : "--help lists the options");
    return NULL;
}

static bool parse_option(const struct bound_options *options, const struct strings *arguments,
                         size_t *at, struct error *err)
{
    const char *argument = arguments->items[*at], *equals = strchrnul(argument, '=');
    const char *word = text_copy(argument, (size_t)(equals - argument));
    struct bound_option *option = find(options, word, err);
    if (!option)
        return false;
    const char *value = *equals ? equals + 1 : NULL;
    if (!value && option->spec->kind != OPTION_FLAG) {
        if (*at + 1 == arguments->count)
            return fail(err, "%s needs a value: %s", word, option->spec->value);
        value = arguments->items[++*at];
    }
    option->given = true;
    return store(option, value, err) || fail_context(err, "%s", word);
}

static bool read_variables(const struct bound_options *options, struct error *err)
{
    for (size_t i = 0; i < options->count; i++) {
        const struct bound_option *option = &options->items[i];
        const char *variable = option->spec->variable;
        const char *value = variable && !option->given ? getenv(variable) : NULL;
        if (value && *value && !store(option, value, err))
            return fail_context(err, "%s", variable);
    }
    return true;
}

bool options_parse(const struct option_group *groups, void *values, const struct strings *arguments,
                   bool operands_end_options, struct command_line *line, struct error *err)
{
    struct bound_options options = {0};
    for (; groups->specs; groups++)
        for (const struct option_spec *spec = groups->specs; spec->name; spec++)
            list_push(&options, (struct bound_option){
                                    spec, (char *)values + groups->offset + spec->offset, false});
    *line = (struct command_line){0};
    bool parsed = true, only_operands = false;
    for (size_t at = 0; at < arguments->count; at++) {
        const char *argument = arguments->items[at];
        struct error later;
        if (only_operands || argument[0] != '-' || !argument[1]) {
            strings_add(&line->operands, argument);
            only_operands = only_operands || operands_end_options;
        } else if (text_equal(argument, "--")) {
            only_operands = true;
        } else if (text_is(argument, "--help", "-h")) {
            line->help = true;
        } else if (!parse_option(&options, arguments, &at, parsed ? err : &later)) {
            parsed = false;
        }
    }
    return parsed && read_variables(&options, err);
}

const char *options_help(const struct option_group *groups)
{
    struct buffer help = {0};
    for (; groups->specs; groups++) {
        for (const struct option_spec *spec = groups->specs; spec->name; spec++) {
            const char *usage =
                text_format("  --%s %s", spec->name, spec->value ? spec->value : "");
            if (strlen(usage) >= HELP_COLUMN) {
                buffer_format(&help, "%s\n", usage);
                usage = "";
            }
            buffer_format(&help, "%-*s%s%s\n", HELP_COLUMN, usage, spec->help,
                          spec->variable ? text_format(" [%s]", spec->variable) : "");
        }
    }
    return buffer_text(&help);
}

void options_unparse(const struct option_spec *specs, const void *values, struct strings *arguments)
{
    for (; specs->name; specs++) {
        const void *field = (const char *)values + specs->offset;
        if (specs->kind == OPTION_FLAG) {
            if (*(const bool *)field)
                strings_add(arguments, text_format("--%s", specs->name));
        } else if (specs->kind == OPTION_TEXT) {
            const char *text = *(const char *const *)field;
            if (text)
                strings_add(arguments, text_format("--%s=%s", specs->name, text));
        } else if (specs->kind == OPTION_LIST) {
            strings_each(item, (const struct strings *)field)
                strings_add(arguments, text_format("--%s=%s", specs->name, item));
        } else if (*(const uint64_t *)field) {
            strings_add(arguments,
                        text_format("--%s=%" PRIu64 "%s", specs->name, *(const uint64_t *)field,
                                    specs->kind == OPTION_DURATION ? "ms" : ""));
        }
    }
}
