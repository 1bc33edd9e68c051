/* testcell: picks the command, and parses its command line. */
#include "common/version.h"
#include "front/cli/command.h"

#include <signal.h>
#include <stdio.h>

static void print_overview(FILE *stream)
{
    fputs("Usage: testcell COMMAND [OPTION]...\n\n"
          "Runs a patch's tests in a sandbox, and says whether it may be applied.\n\n",
          stream);
    for (size_t i = 0; i < command_count; i++)
        fprintf(stream, "  %-13s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'testcell COMMAND --help' lists a command's options.\n", stream);
}

static const struct command *find_command(const char *name, struct error *err)
{
    struct strings names = {0};
    for (size_t i = 0; i < command_count; i++) {
        if (text_equal(commands[i]->name, name))
            return commands[i];
        strings_add(&names, commands[i]->name);
    }
    const char *nearest = strings_nearest(&names, name);
    error_set(err, 0, "unknown command '%s'; %s", name,
              nearest ? text_format("did you mean '%s'?", nearest) : "--help lists the commands");
    return NULL;
}

static int dispatch(const char *name, const struct strings *arguments)
{
    struct error err;
    const struct command *command = find_command(name, &err);
    if (!command) {
        error_print("testcell", &err);
        return EXIT_STOPPED;
    }
    void *values = arena_alloc(1, command->values_size);
    struct command_line line;
    if (!options_parse(command->groups, values, arguments, command->operands_end_options, &line,
                       &err)) {
        if (command->refuse)
            return command->refuse(values, &err);
        error_print("testcell", &err);
        return EXIT_STOPPED;
    }
    if (!line.help)
        return command->run(values, &line.operands);
    printf("Usage: testcell %s [OPTION]... %s\n\n%s\n\n%s", command->name, command->operands,
           command->summary, options_help(command->groups));
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_STOPPED;
    }
    /* A closed pipe must be an error that we see, not an end that skips the clean-up. */
    signal(SIGPIPE, SIG_IGN);
    /* Ignored by our caller, it would cost us every child's exit status. */
    signal(SIGCHLD, SIG_DFL);
    struct strings arguments = {0};
    strings_add_table(&arguments, (const char *const *)argv + 2);
    int status = 0;
    if (text_is(argv[1], "--help", "-h", "help"))
        print_overview(stdout);
    else if (text_equal(argv[1], "--version"))
        puts("testcell " TESTCELL_VERSION);
    else
        status = dispatch(argv[1], &arguments);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fputs("testcell: cannot write to standard output\n", stderr);
        return status ? status : EXIT_STOPPED;
    }
    return status;
}
