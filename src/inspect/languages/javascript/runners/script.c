/* Follows a package manager's calls into the package's scripts. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/languages/javascript/runners/javascript.h"
#include "inspect/project/index.h"

#include <fnmatch.h>
#include <string.h>

/* Past these, the call is left for the package manager to run. */
#define DEEPEST_SCRIPT 12
#define MOST_SCRIPTS 200
#define MOST_STEPS 1000

/* These run the scripts of other packages. */
static const char delegators[] = "lerna turbo nx rush";
static const char delegating_options[] = "--workspace* -ws -r --recursive --filter -F workspace*";
static const char harmless_options[] = "-s --silent --if-present";

static const struct wrapper {
    const char *names, *valued;
} wrappers[] = {
    {"c8 nyc", "-r --reporter -x --exclude -n --include -o --reports-dir --report-dir --lines "
               "--branches --functions --statements -c --config --temp-dir* -e --extension --src"},
    {"npx pnpx bunx", "-p --package"},
    {"cross-env", NULL},
};

struct follower {
    struct steps steps;
    unsigned followed;
    bool leaves_out_delegated, delegates;
};

static void follow_step(struct follower *follower, struct step step);

static const cJSON *package_in(const char *directory)
{
    static struct map parsed;
    cJSON *package = map_get(&parsed, directory);
    if (!package && (package = project_read_json(path_join(directory, "package.json"))))
        map_put(&parsed, directory, package);
    return package;
}

const char *package_search_path(const char *directory)
{
    struct buffer path = {0};
    const char *seen = "\"$PWD\"";
    for (const char *at = directory; at; at = text_equal(at, ".") ? NULL : path_parent(at)) {
        buffer_format(&path, "%s/node_modules/.bin:", seen);
        seen = text_format("%s/..", seen);
    }
    return text_format("PATH=%s\"$PATH\"", path.data);
}

static void add_package_variable(struct strings *variables, const char *prefix, const cJSON *member)
{
    const char *value = cJSON_GetStringValue(member);
    if (member && value && member->string && is_variable_name(member->string))
        strings_add(variables, text_format("npm_package_%s%s=%s", prefix, member->string,
                                           text_shell_word(value)));
}

static struct strings environment_of(const char *directory, const char *script)
{
    const cJSON *package = package_in(directory);
    struct strings variables = {0};
    /* With no network, npm would otherwise keep trying for over a minute. */
    strings_add_all(&variables, package_search_path(directory), "npm_config_fetch_retries=0");
    if (!script)
        return variables;
    strings_add(&variables, text_format("npm_lifecycle_event=%s", text_shell_word(script)));
    strings_add_all(&variables, "INIT_CWD=\"$PWD\"", "npm_package_json=\"$PWD\"/package.json",
                    "npm_node_execpath=\"$(command -v node)\"",
                    "npm_execpath=\"$(readlink -f \"$(command -v npm)\")\"");
    add_package_variable(&variables, "", json_get(package, "name"));
    add_package_variable(&variables, "", json_get(package, "version"));
    json_each(setting, json_get(package, "config"))
        add_package_variable(&variables, "config_", setting);
    return variables;
}

static bool take_wrapper(struct step *step)
{
    size_t length = 0;
    if (option_listed("npm pnpm yarn", step_word(step, 0)) &&
        text_equal(step_word(step, 1), "exec"))
        length = text_equal(step_word(step, 2), "--") ? 3 : 2;
    for (size_t i = 0; i < COUNT_OF(wrappers) && !length; i++) {
        if (!option_listed(wrappers[i].names, path_base(step_word(step, 0))))
            continue;
        length = 1;
        for (const char *word = NULL; *(word = step_word(step, length)) == '-';)
            length += option_listed(wrappers[i].valued, word) && !strchr(word, '=') ? 2 : 1;
    }
    if (!length || !*step_word(step, length) ||
        text_is(step_word(step, length), "report", "check-coverage"))
        return false;
    step_shift(step, length);
    step_classify(step);
    if (!step->environment.count)
        step->environment = environment_of(step->directory, NULL);
    return true;
}

static const char *script_text(const struct step *step, const char *name)
{
    return json_text(json_get(package_in(step->directory), "scripts"), name, NULL);
}

/* A hook that the base lacks is pinned too, as absent. */
static void add_origins(struct step *step, const char *name)
{
    struct strings origins = {0};
    const char *const prefixes[] = {"pre", "", "post"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        strings_add(&origins,
                    text_format("/%s#scripts#%s%s", path_join(step->directory, "package.json"),
                                prefixes[i], name));
    step->origins = strings_concat(&step->origins, &origins);
}

static void follow_text(struct follower *follower, struct step caller, const char *name,
                        const char *arguments)
{
    if (!script_text(&caller, name))
        return;
    follower->followed++;
    caller.scripts = strings_concat(&caller.scripts, &(struct strings){&name, 1});
    caller.environment = environment_of(caller.directory, name);
    struct steps steps = steps_parse(
        text_trim(text_format("%s %s", script_text(&caller, name), arguments)), &caller);
    for (size_t i = 0; i < steps.count; i++)
        follow_step(follower, steps.items[i]);
}

static void follow_script(struct follower *follower, struct step caller, const char *name,
                          const char *arguments)
{
    add_origins(&caller, name);
    struct step hook = caller;
    hook.is_hook = true;
    follow_text(follower, hook, text_format("pre%s", name), "");
    follow_text(follower, caller, name, arguments);
    follow_text(follower, hook, text_format("post%s", name), "");
}

static bool is_package_manager(const struct strings *words)
{
    return words->count > 1 &&
           (text_is(words->items[0], "npm", "yarn", "pnpm") ||
            (text_equal(words->items[0], "node") && text_equal(words->items[1], "--run")));
}

/* The place of the word that names a package manager's script, or its program. */
static size_t subject_at(const struct strings *words)
{
    size_t at = 1;
    while (at + 1 < words->count &&
           option_listed("run run-script --run -s --silent --if-present", words->items[at]))
        at++;
    return at;
}

static const char *script_named(const char *word)
{
    return text_is(word, "t", "tst") ? "test" : word;
}

/* Where the package manager's own words end. npm keeps the options after the script's name too. */
static size_t end_of_own_words(const struct strings *words)
{
    size_t end = 1;
    while (end < words->count && !text_equal(words->items[end], "--"))
        end++;
    size_t subject = subject_at(words);
    return text_equal(words->items[0], "npm") || subject >= end ? end : subject + 1;
}

static bool delegates(const struct strings *words)
{
    if (words->count && option_listed(delegators, words->items[0]))
        return true;
    for (size_t i = 1; is_package_manager(words) && i < words->count; i++) {
        const char *word = words->items[i];
        if (text_equal(word, "--"))
            break;
        if (option_listed(delegating_options, word) ||
            (text_equal(words->items[0], "npm") && option_listed("-w", word)))
            return true;
    }
    return false;
}

static void drop_words(struct step *step, size_t at, size_t count)
{
    struct shell_command *command = &step->command;
    struct strings words = {0}, spelled = {0};
    for (size_t i = 0; i < command->words.count; i++) {
        if (i >= at && i < at + count)
            continue;
        strings_add(&words, command->words.items[i]);
        strings_add(&spelled, command->spelled.items[i]);
    }
    command->words = words;
    command->spelled = spelled;
    command->text = strings_join(&spelled, " ");
}

/* Moves the step to the package that an option such as --prefix names. */
static void take_directory(struct step *step)
{
    for (size_t i = 1; step->command.literal && i < end_of_own_words(&step->command.words); i++) {
        const char *word = step_word(step, i), *value = strchr(word, '=');
        if (!option_listed("--prefix -C --dir --cwd", word))
            continue;
        const char *directory =
            path_normalise(path_join(step->directory, value ? value + 1 : step_word(step, i + 1)));
        if (!path_is_plain(directory) || !package_in(directory))
            return;
        step->directory = directory;
        drop_words(step, i, value ? 1 : 2);
        return;
    }
}

/* Leaves what `turbo run lint test` does besides the tests. Returns false if that is nothing. */
static bool drop_test_task(struct step *step)
{
    size_t at = 1;
    while (!text_is(step_word(step, at), "test", ""))
        at++;
    const char *before = step_word(step, at - 1), *after = step_word(step, at + 1);
    bool has_others = option_listed("turbo nx", step_word(step, 0)) &&
                      ((at > 1 && !option_listed("run -*", before)) || !strchr("-", *after));
    drop_words(step, at, 1);
    return has_others;
}

static bool follow_package_manager(struct follower *follower, struct step step)
{
    take_directory(&step);
    if (!is_package_manager(&step.command.words))
        return false;
    size_t at = subject_at(&step.command.words);
    const char *name = script_named(step_word(&step, at));
    for (size_t i = at; i < end_of_own_words(&step.command.words); i++)
        if (*step_word(&step, i) == '-' && !option_listed(harmless_options, step_word(&step, i)))
            return false;
    if (script_text(&step, name)) {
        while (text_equal(step_word(&step, at + 1), "--") ||
               option_listed(harmless_options, step_word(&step, at + 1)))
            at++;
        const struct strings *spelled = &step.command.spelled;
        struct strings arguments = {spelled->items + at + 1, spelled->count - at - 1};
        follow_script(follower, step, name, strings_join(&arguments, " "));
        return true;
    }
    /* Yarn and pnpm also start the programs that are installed. */
    struct step program = step;
    step_shift(&program, at);
    step_classify(&program);
    if (text_is(step_word(&step, 0), "npm", "node") || program.kind <= STEP_SHELL)
        return false;
    if (!program.environment.count)
        program.environment = environment_of(step.directory, NULL);
    follow_step(follower, program);
    return true;
}

/* npm-run-all and its kind. Anything but a plain list of scripts is left to the program. */
static bool follow_script_list(struct follower *follower, const struct step *step)
{
    struct strings names = {0};
    for (size_t i = 1; i < step->command.words.count; i++) {
        const char *pattern = step_word(step, i);
        size_t before = names.count;
        pattern += text_starts(pattern, "npm:") ? strlen("npm:") : 0;
        json_each(script, json_get(package_in(step->directory), "scripts"))
            if (script->string && fnmatch(pattern, script->string, 0) == 0)
                strings_add(&names, script->string);
        if (option_listed("-r --race -k --kill-others", pattern) ||
            (names.count == before && *pattern != '-'))
            return false;
    }
    strings_each(name, &names)
        follow_script(follower, *step, name, "");
    return names.count > 0;
}

/* A step that runs whole still calls scripts, and their programs and files are its own. */
static void learn_scripts(struct step *step)
{
    struct strings texts = {0}, seen = {0};
    strings_add(&texts, step->command.text);
    for (size_t at = 0; at < texts.count && at < MOST_SCRIPTS; at++) {
        struct word_lists calls = shell_calls(texts.items[at]);
        for (size_t i = 0; i < calls.count; i++) {
            const struct strings *words = &calls.items[i];
            const char *name =
                is_package_manager(words) ? script_named(words->items[subject_at(words)]) : NULL;
            if (at)
                step_learn(step, words);
            if (!name || strings_contain(&seen, name))
                continue;
            strings_add(&seen, name);
            add_origins(step, name);
            strings_add_all(&texts, script_text(step, text_format("pre%s", name)) ?: "",
                            script_text(step, name) ?: "",
                            script_text(step, text_format("post%s", name)) ?: "");
        }
    }
}

static void follow_step(struct follower *follower, struct step step)
{
    while (take_wrapper(&step))
        continue;
    const struct strings *words = &step.command.words;
    bool can_follow = step.scripts.count < DEEPEST_SCRIPT && follower->followed < MOST_SCRIPTS &&
                      follower->steps.count < MOST_STEPS;
    if (delegates(words)) {
        if (follower->leaves_out_delegated && strings_contain(words, "test")) {
            follower->delegates = true;
            if (!drop_test_task(&step))
                return;
        }
    } else if (can_follow && is_package_manager(words)) {
        if (follow_package_manager(follower, step))
            return;
    } else if (can_follow && step.command.literal &&
               option_listed("npm-run-all* run-s run-p concurrently", step_word(&step, 0)) &&
               follow_script_list(follower, &step)) {
        return;
    }
    learn_scripts(&step);
    if (step.kind == STEP_BUILD && tsc_only_checks(&step))
        step.kind = STEP_TYPES;
    /* A script or a Makefile may start the project's tools too. */
    if (!step.environment.count && is_directory("node_modules/.bin"))
        step.environment = environment_of(step.directory, NULL);
    step.follows_packages = follower->delegates;
    list_push(&follower->steps, step);
}

static struct steps follow_all(struct follower *follower, const struct steps *steps)
{
    list_each(step, steps)
        follow_step(follower, *step);
    return follower->steps;
}

struct steps javascript_expand(const struct steps *steps)
{
    return follow_all(&(struct follower){0}, steps);
}

struct steps package_steps(const char *directory, const char *command, bool *delegated)
{
    struct follower follower = {.leaves_out_delegated = true};
    struct steps steps = steps_parse(command, &(struct step){.directory = directory});
    steps = follow_all(&follower, &steps);
    *delegated |= follower.delegates;
    return steps;
}
