/* Follows a package's scripts to the commands that run tests, and those that prepare them. */
#include "common/path.h"
#include "inspect/frameworks/javascript/javascript.h"
#include "inspect/project/index.h"

#include <fnmatch.h>
#include <string.h>

#define DEEPEST_SCRIPT 12
#define MOST_SCRIPTS 200

/* Programs that check or report, and that the tests can do without. */
static const char checkers[] =
    "eslint* standard ts-standard semistandard xo prettier biome oxlint jshint jslint tslint tsd "
    "tstyche dtslint attw publint flow vue-tsc svelte-check stylelint markdownlint* remark knip "
    "cspell depcheck size-limit bundlesize codecov coveralls eclint aud audit snazzy dprint "
    "license-checker lockfile-lint installed-check type-coverage echo exit true";
static const char checking_scripts[] = "*lint* *format* *prettier* *typecheck* *type-check* "
                                       "*:types* *:typescript *:tsd *audit* *:size post*";
static const char builders[] = "tsc tsup tsdown rollup webpack esbuild babel swc vite unbuild "
                               "microbundle node-gyp rimraf rm mkdir cp shx del del-cli";
static const char building_scripts[] = "pre* *build* *compile* *generate* clean* bundle* codegen*";
/* These run other packages' scripts, which are found in their own right. */
static const char delegators[] = "lerna turbo nx rush wireit";
static const char delegating_options[] = "--workspace* -ws -r --recursive --filter -F workspace*";
static const char other_runners[] = "tap ava uvu jasmine qunit lab karma";

static const struct wrapper {
    const char *names, *valued;
} wrappers[] = {
    {"c8 nyc", "-r --reporter -x --exclude -n --include -o --reports-dir --report-dir --lines "
               "--branches --functions --statements -c --config --temp-dir* -e --extension --src"},
    {"npx pnpx bunx", "-p --package"},
    {"env cross-env", NULL},
};

struct follower {
    const char *directory;
    const cJSON *scripts;
    struct test_commands *found;
    unsigned budget;
};

/* One simple command, and where it stands. */
struct call {
    struct strings words, variables;
    const char *script, *text; /* the script's name and text; "" for the operator's command */
    bool prepares;
    unsigned depth;
};

static void follow_call(struct follower *follower, struct call call);

static const char *word_at(const struct call *call, size_t index)
{
    return index < call->words.count ? call->words.items[index] : "";
}

static void shift(struct call *call, size_t count)
{
    count = count < call->words.count ? count : call->words.count;
    call->words.items += count;
    call->words.count -= count;
}

static bool has_word(const struct call *call, const char *patterns)
{
    strings_each(word, &call->words)
        if (option_listed(patterns, word))
            return true;
    return false;
}

/* A glob that the script leaves to the shell stays one. */
static const char *quoted(const struct call *call, const char *word)
{
    const char *bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./@*?[]{},";
    bool was_quoted = strstr(call->text, text_format("'%s'", word)) ||
                      strstr(call->text, text_format("\"%s\"", word));
    return *word && !was_quoted && !word[strspn(word, bare)] ? word : text_shell_word(word);
}

static struct strings quoted_words(const struct call *call, size_t from, size_t to)
{
    struct strings words = {0};
    for (size_t i = from; i < to && i < call->words.count; i++)
        strings_add(&words, quoted(call, call->words.items[i]));
    return words;
}

static bool take_assignment(struct call *call)
{
    const char *word = word_at(call, 0);
    size_t length = strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (!length || word[length] != '=')
        return false;
    struct strings variables = {0};
    strings_extend(&variables, &call->variables);
    strings_add(&variables,
                text_format("%.*s=%s", (int)length, word, text_shell_word(word + length + 1)));
    call->variables = variables;
    shift(call, 1);
    return true;
}

static bool take_wrapper(struct call *call)
{
    if (option_listed("npm pnpm yarn", word_at(call, 0)) && text_equal(word_at(call, 1), "exec")) {
        shift(call, text_equal(word_at(call, 2), "--") ? 3 : 2);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(wrappers); i++) {
        if (!option_listed(wrappers[i].names, path_base(word_at(call, 0))))
            continue;
        shift(call, 1);
        for (const char *word = NULL; *(word = word_at(call, 0)) == '-';)
            shift(call, option_listed(wrappers[i].valued, word) && !strchr(word, '=') ? 2 : 1);
        if (option_listed("report check-coverage", word_at(call, 0)))
            shift(call, call->words.count);
        return true;
    }
    return false;
}

static void add_test_command(struct follower *follower, const struct call *call, const char *runner,
                             struct strings program, struct strings arguments)
{
    struct test_command command = {runner_named(runner), {0}, call->variables, program, arguments};
    strings_extend(&command.steps, &follower->found->steps);
    list_push(follower->found, command);
}

/* A script with pipes or expansions. Only a pipe into a formatter is seen through. */
static bool split_script(const char *text, struct simple_commands *commands)
{
    const char *pipe = strrchr(text, '|');
    if (pipe && pipe > text && pipe[-1] != '|' && !strpbrk(pipe, "&;"))
        text = text_copy(text, (size_t)(pipe - text));
    bool plain = shell_split(text, commands);
    for (size_t i = 0; i < commands->count; i++)
        if (text_is(commands->items[i].items[0], "cd", "export", "if", "for", "set", ".", "source"))
            plain = false;
    return plain;
}

/* `caller` holds the arguments for the script's last command. */
static void follow_text(struct follower *follower, const char *name, const struct call *caller)
{
    const char *text = json_text(follower->scripts, name, NULL);
    if (!text || caller->depth > DEEPEST_SCRIPT || !follower->budget)
        return;
    follower->budget--;
    strings_add_unique(&follower->found->scripts, name);
    struct call call = {.variables = caller->variables, .script = name, .text = text};
    call.prepares = caller->prepares || option_listed(building_scripts, name);
    call.depth = caller->depth + 1;
    struct simple_commands commands;
    if (!split_script(text, &commands)) {
        commands = (struct simple_commands){0};
        list_push(&commands, (struct strings){0});
        strings_add_all(&commands.items[0], "sh", "-c", text);
    }
    for (size_t i = 0; i < commands.count; i++) {
        call.words = commands.items[i];
        if (i + 1 == commands.count)
            strings_extend(&call.words, &caller->words);
        follow_call(follower, call);
    }
}

static void follow_script(struct follower *follower, const char *name, const struct call *caller)
{
    struct call bare = *caller;
    bare.words = (struct strings){0};
    follow_text(follower, text_format("pre%s", name), &bare);
    follow_text(follower, name, caller);
    follow_text(follower, text_format("post%s", name), &bare);
}

static void follow_package_manager(struct follower *follower, struct call call)
{
    bool runs_programs = !text_is(word_at(&call, 0), "npm", "node");
    shift(&call, 1);
    for (size_t i = 0; i < call.words.count && !text_equal(word_at(&call, i), "--"); i++)
        if (option_listed(delegating_options, word_at(&call, i))) {
            follower->found->delegates = true;
            return;
        }
    while (option_listed("run run-script --run -s --silent --if-present", word_at(&call, 0)))
        shift(&call, 1);
    const char *name = text_is(word_at(&call, 0), "t", "tst") ? "test" : word_at(&call, 0);
    if (json_get(follower->scripts, name)) {
        shift(&call, 1);
        while (option_listed("-- -s --silent --if-present", word_at(&call, 0)))
            shift(&call, 1);
        follow_script(follower, name, &call);
    } else if (runs_programs && !text_is(name, "install", "test")) {
        follow_call(follower, call);
    }
}

/* npm-run-all and its kind. */
static void follow_script_list(struct follower *follower, struct call call)
{
    struct strings patterns = call.words;
    call.words = (struct strings){0};
    strings_each(pattern, &patterns)
        json_each(script, follower->scripts)
            if (script->string &&
                fnmatch(pattern + (text_starts(pattern, "npm:") ? 4 : 0), script->string, 0) == 0)
                follow_script(follower, script->string, &call);
}

/* The runner that the call starts, and how many of its words name the program. */
static const char *runner_of(const struct call *call, size_t *length)
{
    const char *program = path_base(word_at(call, 0));
    *length = 1;
    if (text_is(program, "node", "tsx") && has_word(call, "--test"))
        return "node";
    if (text_is(program, "react-scripts", "craco") && text_equal(word_at(call, 1), "test")) {
        *length = 2;
        return "jest";
    }
    if (text_equal(program, "node")) {
        while (*word_at(call, *length) == '-')
            ++*length;
        program = strstr(word_at(call, *length), "node_modules/");
        program = program ? path_base(program) : "";
        program = text_copy(program, strcspn(program, "."));
        ++*length;
    }
    program += text_equal(program, "_mocha");
    return text_is(program, "jest", "vitest", "borp", "tape", "mocha") ? program : NULL;
}

static bool only_checks_types(const struct follower *follower, const struct call *call)
{
    if (!text_equal(word_at(call, 0), "tsc"))
        return false;
    const char *path = "tsconfig.json";
    for (size_t i = 1; i < call->words.count; i++)
        if (text_is(word_at(call, i), "-p", "--project"))
            path = path_join(word_at(call, i + 1),
                             text_ends(word_at(call, i + 1), ".json") ? "" : path);
    const char *config = project_read(path_join(follower->directory, path));
    return has_word(call, "--noEmit --noemit --emitDeclarationOnly") ||
           (config && (strstr(config, "\"noEmit\": true") ||
                       strstr(config, "\"emitDeclarationOnly\": true")));
}

static void follow_program(struct follower *follower, const struct call *call)
{
    const char *program = path_base(word_at(call, 0));
    size_t length = 0, count = call->words.count;
    const char *runner = runner_of(call, &length);
    if (runner) {
        add_test_command(follower, call, runner, quoted_words(call, 0, length),
                         quoted_words(call, length, count));
        return;
    }
    bool tests = option_listed(other_runners, program);
    if (!tests &&
        (option_listed(checkers, program) || option_listed(checking_scripts, call->script) ||
         only_checks_types(follower, call)))
        return;
    if (tests || !(call->prepares || option_listed(builders, program))) {
        add_test_command(follower, call, "other", quoted_words(call, 0, 1),
                         quoted_words(call, 1, count));
        return;
    }
    struct strings step = {0}, words = quoted_words(call, 0, count);
    strings_extend(&step, &call->variables);
    strings_extend(&step, &words);
    strings_add(&follower->found->steps, strings_join(&step, " "));
}

static void follow_call(struct follower *follower, struct call call)
{
    while (take_assignment(&call) || take_wrapper(&call))
        continue;
    const char *program = word_at(&call, 0);
    if (text_is(program, "npm", "yarn", "pnpm") ||
        (text_equal(program, "node") && text_equal(word_at(&call, 1), "--run")))
        follow_package_manager(follower, call);
    else if (option_listed("npm-run-all* run-s run-p concurrently", program))
        follow_script_list(follower, call);
    else if (option_listed(delegators, program))
        follower->found->delegates = true;
    else if (*program)
        follow_program(follower, &call);
}

struct test_commands follow_command(const char *directory, const cJSON *package,
                                    const struct strings *words)
{
    struct test_commands found = {0};
    struct follower follower = {directory, json_get(package, "scripts"), &found, MOST_SCRIPTS};
    follow_call(&follower, (struct call){.words = *words, .script = "", .text = ""});
    return found;
}
