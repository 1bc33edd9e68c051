/* The completions command: a shell's completion script, made from the option tables. */
#include "common/buffer.h"
#include "common/run_options.h"
#include "front/cli/command.h"

#include <ctype.h>
#include <stdio.h>

static const struct command runner = {
    .name = "testcell-run",
    .groups = (const struct option_group[]){{run_option_specs, 0}, {driver_option_specs, 0}, {0}},
};

struct specs {
    const struct option_spec **items;
    size_t count;
};

static struct specs specs_of(const struct command *command)
{
    struct specs specs = {0};
    for (const struct option_group *group = command->groups; group->specs; group++)
        for (const struct option_spec *spec = group->specs; spec->name; spec++)
            list_push(&specs, spec);
    return specs;
}

/* Of a value or an operand as --help shows it, separated by spaces; NULL if it is free. */
static const char *choices_of(const char *shown)
{
    return shown && islower((unsigned char)shown[0]) ? text_substitute(shown, "|", " ") : NULL;
}

static void bash_case(const struct command *command, struct buffer *out)
{
    struct specs specs = specs_of(command);
    struct strings names = {0};
    for (size_t i = 0; i < specs.count; i++) {
        const struct option_spec *spec = specs.items[i];
        strings_add(&names, text_format("--%s", spec->name));
        if (choices_of(spec->value))
            buffer_format(out, "    '%s --%s '*) words='%s' ;;\n", command->name, spec->name,
                          choices_of(spec->value));
    }
    buffer_format(out, "    '%s '*' -'*) words='--help %s' ;;\n", command->name,
                  strings_join(&names, " "));
    if (choices_of(command->operands))
        buffer_format(out, "    '%s '*) words='%s' ;;\n", command->name,
                      choices_of(command->operands));
}

static void write_bash(struct buffer *out)
{
    struct strings names = {0};
    buffer_add_text(out, "_testcell() {\n    local command=${1##*/} previous=$3 words=\n"
                         "    [ \"$3\" != = ] || previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
                         "    [ \"$command\" = testcell-run ] || command=${COMP_WORDS[1]}\n"
                         "    case \"$command $previous $2\" in\n");
    bash_case(&runner, out);
    for (size_t i = 0; i < command_count; i++) {
        bash_case(commands[i], out);
        strings_add(&names, commands[i]->name);
    }
    buffer_format(out,
                  "    esac\n    [ \"${1##*/} $COMP_CWORD\" != 'testcell 1' ] || words='%s'\n"
                  "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
                  "complete -o default -F _testcell testcell testcell-run\n",
                  strings_join(&names, " "));
}

static const char *zsh_action(const char *shown)
{
    return choices_of(shown) ? text_format("(%s)", choices_of(shown)) : "_files";
}

static void zsh_case(const struct command *command, struct buffer *out)
{
    struct specs specs = specs_of(command);
    buffer_format(out, "%s) _arguments -S '*:operand:%s'", command->name,
                  zsh_action(command->operands));
    for (size_t i = 0; i < specs.count; i++) {
        const struct option_spec *spec = specs.items[i];
        const char *word =
            text_format("%s--%s%s[%s]%s", spec->kind == OPTION_LIST ? "*" : "", spec->name,
                        spec->value ? "=" : "", text_substitute(spec->help, "]", "\\]"),
                        spec->value ? text_format(":value:%s", zsh_action(spec->value)) : "");
        buffer_format(out, " \\\n    %s", text_shell_word(word));
    }
    buffer_add_text(out, " ;;\n");
}

static void write_zsh(struct buffer *out)
{
    buffer_add_text(out, "#compdef testcell testcell-run\nlocal -a known=(\n");
    for (size_t i = 0; i < command_count; i++)
        buffer_format(
            out, "    %s\n",
            text_shell_word(text_format("%s:%s", commands[i]->name, commands[i]->summary)));
    buffer_add_text(out, ")\nif [[ $service == testcell ]]; then\n"
                         "    (( CURRENT == 2 )) && { _describe command known; return }\n"
                         "    shift words\n    (( CURRENT-- ))\nfi\ncase ${words[1]:t} in\n");
    zsh_case(&runner, out);
    for (size_t i = 0; i < command_count; i++)
        zsh_case(commands[i], out);
    buffer_add_text(out, "esac\n");
}

static void fish_options(const struct command *command, const char *scope, struct buffer *out)
{
    struct specs specs = specs_of(command);
    if (choices_of(command->operands))
        buffer_format(out, "complete -c %s -f -a '%s'\n", scope, choices_of(command->operands));
    for (size_t i = 0; i < specs.count; i++) {
        const struct option_spec *spec = specs.items[i];
        const char *value = spec->value ? " -r" : "";
        buffer_format(out, "complete -c %s -l %s%s -d %s\n", scope, spec->name,
                      choices_of(spec->value) ? text_format(" -x -a '%s'", choices_of(spec->value))
                                              : value,
                      text_shell_word(spec->help));
    }
}

static void write_fish(struct buffer *out)
{
    fish_options(&runner, runner.name, out);
    for (size_t i = 0; i < command_count; i++) {
        const char *name = commands[i]->name;
        buffer_format(out, "complete -c testcell -n __fish_use_subcommand -f -a %s -d %s\n", name,
                      text_shell_word(commands[i]->summary));
        fish_options(commands[i], text_format("testcell -n '__fish_seen_subcommand_from %s'", name),
                     out);
    }
}

static int run(void *values, const struct strings *operands)
{
    static const struct {
        const char *name;
        void (*write)(struct buffer *out);
    } shells[] = {{"bash", write_bash}, {"zsh", write_zsh}, {"fish", write_fish}};
    (void)values;
    struct buffer script = {0};
    for (size_t i = 0; i < COUNT_OF(shells) && operands->count == 1; i++)
        if (text_equal(shells[i].name, operands->items[0]))
            shells[i].write(&script);
    fputs(buffer_text(&script), stdout);
    struct error err;
    return command_status(script.length || fail(&err, "name one shell: bash, zsh or fish"), &err);
}

const struct command completions_command = {
    .name = "completions",
    .operands = "bash|zsh|fish",
    .summary = "Print a shell's completion script",
    .groups = (const struct option_group[]){{0}},
    .run = run,
};
