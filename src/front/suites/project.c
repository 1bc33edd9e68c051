#include "front/suites/project.h"

#include "common/buffer.h"
#include "common/digest.h"
#include "common/files.h"
#include "common/path.h"
#include "front/cache/cache.h"
#include "front/sandbox/inspect.h"
#include "front/setup/setup.h"
#include "front/toolchains/toolchain.h"
#include "front/toolchains/trust.h"

#include <string.h>
#include <sys/stat.h>

#define MOST_SUITES 500
#define PROBE_TIMEOUT_MS 120000

static const char *advice_of(const struct detect_reply *reply)
{
    struct buffer text = {0};
    buffer_format(&text, "name the command that runs them with --test\nLooked for: %s.",
                  text_printable_line(strings_join(&reply->looked_for, ", ")));
    list_each(entry, &reply->suggestions)
        buffer_format(&text, "\n%s suggests: --test %s",
                      text_printable_line(text_shorten(entry->file, 100)),
                      text_printable_line(text_shell_word(entry->command)));
    return buffer_text(&text);
}

static bool detect(struct sandbox *sandbox, const struct strings *layers,
                   struct detect_request request, struct project *project, struct error *err)
{
    struct detect_reply reply;
    if (!ask_inspector(sandbox, &(struct job){.layers = *layers}, detect, &request, &reply, err))
        return false;
    *project = (struct project){reply.config, reply.suites, .command = request.command};
    project->advice = advice_of(&reply);
    list_each(suite, &project->suites)
        if (!text_equal(suite->directory, ".") && !path_is_plain(suite->directory))
            return fail(err, "the test directory '%s' is not inside the repository",
                        suite->directory);
    return project->suites.count <= MOST_SUITES ||
           fail(err, "found more than %d test suites; name one command with --test", MOST_SUITES);
}

bool project_detect(struct sandbox *sandbox, const struct strings *layers, const char *command,
                    struct project *project, struct error *err)
{
    if (command) {
        struct strings argv = {0};
        strings_add_all(&argv, "sh", "-c", command);
        struct strings words = command_words(&argv);
        toolchains_trust(sandbox, &words);
    }
    return detect(sandbox, layers, (struct detect_request){.command = command}, project, err);
}

bool project_configure(struct sandbox *sandbox, const struct strings *layers,
                       struct project *project, struct error *err)
{
    return detect(sandbox, layers, (struct detect_request){.config_only = true}, project, err);
}

const char *suite_name(const struct suite_description *description)
{
    const char *framework = description->framework;
    const char *directory = description->directory;
    if (text_equal(framework, "command"))
        return text_format("'%s'", text_shorten(description->command, 80));
    return text_equal(directory, ".") ? framework : text_format("%s in %s", framework, directory);
}

struct strings tree_stack(const struct tree *tree)
{
    struct strings stack = {0};
    strings_extend(&stack, &tree->dependencies.layers);
    strings_extend(&stack, &tree->layers);
    return stack;
}

struct tree tree_with_layer(const struct tree *tree, const char *layer)
{
    struct tree taller = *tree;
    taller.layers = (struct strings){0};
    strings_extend(&taller.layers, &tree->layers);
    strings_add(&taller.layers, layer);
    return taller;
}

/* A tool inside the workspace is named from its top, but starts in the suite's directory. */
static const char *as_seen_from(const char *directory, const char *executable)
{
    if (executable[0] == '/')
        return executable;
    struct strings parts = text_split(directory, '/');
    strings_each(part, &parts)
        executable = text_format("%s/%s", text_equal(part, ".") ? "." : "..", executable);
    return executable;
}

/* A file whose presence says that the probe has passed with these very tools, or NULL. Those of the
 * workspace may change unseen. */
static const char *proof_of(const struct sandbox *sandbox, const struct job *job,
                            const struct suite *suite, const struct dependencies *dependencies)
{
    const char *directory = NULL;
    struct error no_cache;
    if (sandbox->options.cold || *suite->executable != '/' ||
        path_within(suite->executable, sandbox->workspace) ||
        !cache_directory("results", &directory, &no_cache) ||
        path_within(directory, sandbox->workspace))
        return NULL;
    const char *facts = text_format(
        "probe\n%s\n%s\n%s\n%s\n%s\n%s", strings_join(&job->argv, "\n"), suite->fingerprint,
        path_join(sandbox->workspace, job->directory), dependencies->fingerprint,
        strings_join(&dependencies->layers, "\n"), sandbox_fingerprint(sandbox));
    return path_join(directory, digest_of(facts, strlen(facts)));
}

static bool probe(struct sandbox *sandbox, const struct tree *tree, const struct suite *suite,
                  bool *usable, struct error *err)
{
    struct strings arguments = suite->description->probe;
    struct job job = {.phase = PHASE_PROBE,
                      .directory = suite->description->directory,
                      .layers = tree_stack(tree),
                      .exposure = suite->exposure,
                      .timeout_ms = PROBE_TIMEOUT_MS};
    strings_add(&job.argv, suite->executable);
    strings_extend(&job.argv, &arguments);
    *usable = true;
    if (!arguments.count || sandbox->options.explaining)
        return true;
    const char *proof = proof_of(sandbox, &job, suite, &tree->dependencies);
    if (proof && utimensat(AT_FDCWD, proof, NULL, AT_SYMLINK_NOFOLLOW) == 0)
        return true;
    if (!job_run(sandbox, &job, err))
        return false;
    *usable = job.status == 0;
    struct error no_room;
    if (*usable && proof)
        file_write(proof, "passed\n", strlen("passed\n"), 0600, &no_room);
    return true;
}

static bool find_candidates(struct sandbox *sandbox, const struct tree *tree,
                            const struct suite_description *description,
                            struct toolchains *candidates, struct error *err)
{
    const char *tool = description->tool;
    if (!toolchains_find(sandbox, tool, description->directory, candidates, err))
        return false;
    if (!tree->dependencies.python || !text_starts(path_base(tool), "python") ||
        (candidates->choice && !candidates->allowed))
        return true;
    *candidates = (struct toolchains){.choice = "the installed dependencies", .allowed = 1};
    list_push(candidates,
              (struct toolchain){.executable = tree->dependencies.python, .fingerprint = ""});
    return true;
}

static const char *explain_unusable(const struct suite_description *description,
                                    const struct toolchains *candidates,
                                    const struct dependencies *dependencies)
{
    const char *tool = description->tool;
    struct strings tried = {0};
    for (size_t i = 0; i < candidates->allowed; i++)
        strings_add(&tried, candidates->items[i].executable);
    if (!tried.count)
        return candidates->choice
                   ?: text_format(
                          "%s needs %s, which is not on PATH; install it, or name another test "
                          "command with --test",
                          suite_name(description), tool);
    const char *remedy = description->remedy ?: "install the test runner";
    const char *fetch =
        dependencies->remedy ? text_format(", or run: %s", dependencies->remedy) : "";
    if (candidates->choice)
        return text_format("%s cannot run %s, and no other may stand in for %s; %s%s",
                           strings_join(&tried, " or "), suite_name(description),
                           candidates->choice, remedy, fetch);
    return text_format("no %s here can run %s (tried %s); %s%s", tool, suite_name(description),
                       strings_join(&tried, ", "), remedy, fetch);
}

static bool choose_toolchain(struct sandbox *sandbox, const struct tree *tree,
                             struct suite_description *description, struct suite *suite,
                             struct error *err)
{
    const char *directory = description->directory;
    struct strings words = description->tools, fingerprints = {0};
    const char *lacking = NULL;
    struct exposure others = {0};
    struct toolchains candidates = {0};
    if (!find_candidates(sandbox, tree, description, &candidates, err) ||
        !toolchains_expose(sandbox, &words, directory, &others, &fingerprints, &lacking, err))
        return false;
    for (size_t i = 0; !lacking && i < candidates.allowed; i++) {
        const struct toolchain *candidate = &candidates.items[i];
        *suite = (struct suite){
            .description = description,
            .executable = as_seen_from(directory, candidate->executable),
            .fingerprint = text_format("%s %s %s", candidate->executable, candidate->fingerprint,
                                       strings_join(&fingerprints, " ")),
        };
        exposure_add(&suite->exposure, &candidate->exposure);
        exposure_add(&suite->exposure, &others);
        exposure_add(&suite->exposure, &tree->dependencies.exposure);
        bool usable = false;
        if (!probe(sandbox, tree, suite, &usable, err))
            return false;
        if (usable)
            return true;
    }
    *suite = (struct suite){
        .description = description,
        .unusable = lacking ?: explain_unusable(description, &candidates, &tree->dependencies)};
    return true;
}

struct strings project_directories(const struct project *project)
{
    struct strings directories = {0};
    list_each(suite, &project->suites)
        strings_add(&directories, suite->directory);
    return strings_distinct(directories);
}

bool tree_prepare(struct sandbox *sandbox, const struct project *project,
                  const struct strings *layers, struct tree *tree, struct error *err)
{
    *tree =
        (struct tree){.layers = *layers, .suites = arena_new(struct suite, project->suites.count)};
    struct strings directories = project_directories(project);
    if (!dependencies_prepare(sandbox, layers, project->config, &directories, &tree->dependencies,
                              err))
        return false;
    /* The command decides where the suites lie, and so what a fetch installs. */
    const char **remedy = &tree->dependencies.remedy;
    if (project->command && *remedy && text_starts(*remedy, "testcell fetch"))
        *remedy = text_format("%s --test %s", *remedy, text_shell_word(project->command));
    struct suite *suite = tree->suites;
    list_each(description, &project->suites)
        if (!choose_toolchain(sandbox, tree, description, suite++, err))
            return false;
    return true;
}
