/* testcell fetch: fills the cache, so that later runs need no network. */
#include "front/cli/command.h"
#include "front/setup/setup.h"
#include "front/subject/subject.h"
#include "front/suites/project.h"

#include <stdio.h>

struct fetch_options {
    struct sandbox_options sandbox;
    const char *test;
};

static const struct option_spec specs[] = {
    {"test", "COMMAND", OPTION_TEXT, offsetof(struct fetch_options, test),
     "the test command that the gate will be given", NULL},
    {0},
};

static const struct option_group groups[] = {
    {specs, 0}, SANDBOX_OPTION_GROUPS(offsetof(struct fetch_options, sandbox)), {0}};

static bool fetch(struct sandbox *sandbox, const char *test, const char *patch,
                  struct dependencies *dependencies, struct error *err)
{
    struct subject subject;
    struct project project;
    struct buffer bytes;
    if (!(patch ? patch_read(patch, &bytes, err) &&
                      subject_of_patch(sandbox, &bytes, NULL, &subject, err)
                : subject_of_workspace(sandbox, &subject, err)))
        return false;
    if (subject.invalid.reason)
        return fail(err, "%s", subject.invalid.reason);
    struct strings layers = {0};
    strings_extend(&layers, &subject.base_layers);
    if (!project_detect(sandbox, &layers, test, &project, err))
        return false;
    struct strings directories = project_directories(&project);
    if (!directories.count)
        strings_add(&directories, ".");
    if (!dependencies_prepare(sandbox, &layers, project.config, &directories, dependencies, err))
        return false;
    if (!patch)
        return true;
    strings_add(&layers, subject.patch_layer);
    return dependencies_prepare(sandbox, &layers, project.config, &directories, dependencies, err);
}

static void print_summary(const struct dependencies *dependencies)
{
    size_t count = dependencies->packages.count;
    if (dependencies->layers.count && count)
        printf("%zu package%s in the cache\n", count, count == 1 ? " is" : "s are");
    else if (dependencies->layers.count)
        puts("The dependencies are in the cache");
    else if (*dependencies->fingerprint)
        puts("The workspace has its own dependencies; there is nothing to fetch");
    else
        puts("No dependencies are declared; there is nothing to fetch");
}

static int run(void *values, const struct strings *operands)
{
    struct fetch_options *options = values;
    struct sandbox sandbox = {0};
    struct dependencies dependencies;
    struct error err;
    /* To ask for a fetch is to allow an install. No test runs, so none needs the database. */
    if (!text_equal(options->sandbox.network.mode, "all"))
        options->sandbox.network.mode = "install";
    options->sandbox.network.database_url = NULL;
    const char *repository = operands->count ? operands->items[0] : options->sandbox.run.workspace;
    bool fetched =
        (operands->count <= 2 || fail(&err, "fetch takes a repository and at most one patch")) &&
        sandbox_open(&sandbox, &options->sandbox, repository ? repository : checkout_top("."),
                     &err) &&
        fetch(&sandbox, options->test, operands->count == 2 ? operands->items[1] : NULL,
              &dependencies, &err);
    sandbox_close(&sandbox);
    if (!fetched) {
        error_print("testcell", &err);
        return EXIT_STOPPED;
    }
    print_summary(&dependencies);
    return 0;
}

const struct command fetch_command = {
    .name = "fetch",
    .operands = "[REPO [PATCH]]",
    .summary = "Install a repository's dependencies into the cache, for runs with no network",
    .groups = groups,
    .values_size = sizeof(struct fetch_options),
    .run = run,
};
