#include "front/grade/environment.h"

#include "common/files.h"
#include "common/path.h"
#include "common/settings.h"
#include "front/toolchains/toolchain.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SCHEMA "policy/schemas/environments.json"
/* Where the benchmark's images keep the project and its Python. */
#define IMAGE_PROJECT "/testbed"
#define IMAGE_PREFIX "/opt/miniconda3/envs/testbed"

#define PYTEST "python3 -m pytest {files}"
#define DJANGO "python3 tests/runtests.py --settings=test_sqlite --parallel 1 {modules}"

bool environments_load(const char *path, cJSON **environments, struct error *err)
{
    struct buffer content;
    const char *directory = resolved_path(path_parent(path));
    return file_read(path, 16 * LARGEST_SETTINGS, &content, err) &&
           settings_parse(&content, path_join(directory ?: ".", path_base(path)), SCHEMA,
                          environments, err);
}

cJSON *environment_entry(const cJSON *environments, const struct task *task)
{
    json_each(entry, json_get(environments, "environments"))
        if (fnmatch(json_text(entry, "repo", "*"), task->repo, 0) == 0 &&
            fnmatch(json_text(entry, "version", "*"), task->version, 0) == 0 &&
            fnmatch(json_text(entry, "instance_id", "*"), task->id, 0) == 0)
            return entry;
    return NULL;
}

/* Its last part may be a link that only leads somewhere inside the root file system. */
static bool holds(const struct environment *environment, const char *path)
{
    struct stat status;
    return lstat(text_format("%s%s", environment->rootfs ?: "", path), &status) == 0;
}

static bool enter_rootfs(const struct task *task, struct environment *environment,
                         struct sandbox_options *options, struct error *err)
{
    const char *named = environment->rootfs;
    if (strstr(named, "{instance_id}") && (strchr(task->id, '/') || !path_is_plain(task->id)))
        return fail(err, "the id '%s' cannot be part of the path %s", task->id, named);
    named = text_substitute(named, "{instance_id}", task->id);
    options->run.rootfs = environment->rootfs = resolved_path(named);
    if (!environment->rootfs)
        return fail_errno(err, "cannot use the root file system %s", named);
    if (!environment->prefix && holds(environment, IMAGE_PREFIX))
        environment->prefix = IMAGE_PREFIX;
    if (!holds(environment, IMAGE_PROJECT))
        return true;
    /* An editable install imports from there, and must find the tree that is judged. */
    options->run.alias = IMAGE_PROJECT;
    const char *project = text_format("%s%s", environment->rootfs, IMAGE_PROJECT);
    environment->installed = link_target(AT_FDCWD, project) ? NULL : project;
    return true;
}

bool environment_enter(const cJSON *entry, const struct task *task, struct environment *environment,
                       struct sandbox_options *options, struct error *err)
{
    *environment = (struct environment){
        .prefix = json_text(entry, "prefix", NULL),
        .rootfs = json_text(entry, "rootfs", options->run.rootfs),
        .env = json_strings(entry, "env"),
        .build = json_text(entry, "build", NULL),
        .rebuilds = !cJSON_IsFalse(json_get(entry, "rebuild")),
        .test = json_text(entry, "test", text_equal(task->repo, "django/django") ? DJANGO : PYTEST),
        .full = json_text(entry, "full", NULL),
    };
    options->run.env = strings_concat(&options->run.env, &environment->env);
    if (environment->rootfs && !enter_rootfs(task, environment, options, err))
        return false;
    if (!environment->prefix)
        return true;
    const char *bin = path_join(environment->prefix = path_normalise(environment->prefix), "bin");
    if (!holds(environment, bin))
        return fail(err, "the environment %s%s has no bin directory", environment->rootfs ?: "",
                    environment->prefix);
    unsetenv("VIRTUAL_ENV");
    unsetenv("CONDA_PREFIX");
    return environment->rootfs ||
           setenv("PATH", text_format("%s:%s", bin, getenv("PATH") ?: SYSTEM_PATH), 1) == 0 ||
           fail_errno(err, "cannot set PATH");
}

bool environment_expose(struct sandbox *sandbox, const struct environment *environment,
                        const struct strings *words, struct exposure *exposure, struct error *err)
{
    struct strings wanted = {0};
    if (environment->prefix) {
        strings_add(&exposure->path, path_join(environment->prefix, "bin"));
        strings_add_all(&wanted,
                        environment->rootfs ? NULL : path_join(environment->prefix, "bin/python3"));
    }
    strings_extend(&wanted, words);
    return toolchains_expose(sandbox, &wanted, ".", exposure, NULL, NULL, err);
}

bool environment_prepare(struct sandbox *sandbox, const struct environment *environment,
                         const struct project *project, struct tree *tree, struct error *err)
{
    tree->dependencies = (struct dependencies){.fingerprint = ""};
    struct suite *suite = tree->suites = arena_new(struct suite, project->suites.count);
    list_each(description, &project->suites) {
        const char *tool = description->tool;
        const char *own = path_join(path_join(environment->prefix, "bin"), tool);
        bool is_own = !strchr(tool, '/') && holds(environment, own);
        if (!is_own && text_starts(tool, "python"))
            return fail(err, "the environment has no %s", own);
        /* The task's checkout is part of every key, and lasts for one run of `grade`. */
        *suite =
            (struct suite){description, is_own ? own : tool, .fingerprint = environment->prefix};
        struct strings words = strings_concat(strings_of(suite->executable), &description->tools);
        if (!environment_expose(sandbox, environment, &words, &suite++->exposure, err))
            return false;
    }
    return true;
}

/* As Django's runtests.py names a file. */
static const char *module_of(const char *file)
{
    const char *stem = path_below(file, "tests") ?: file;
    return text_substitute(text_copy(stem, strlen(stem) - strlen(path_extension(stem))), "/", ".");
}

const char *environment_command(const struct environment *environment, const struct strings *files)
{
    struct strings paths = {0}, modules = {0};
    const struct strings chosen = files ? *files : (struct strings){0};
    strings_each(file, &chosen) {
        strings_add(&paths, text_shell_word(*file == '-' ? text_format("./%s", file) : file));
        strings_add(&modules, text_shell_word(module_of(file)));
    }
    /* In one pass, since a file's name may look like a placeholder. */
    const char *test = files ? environment->test : environment->full ?: environment->test;
    struct strings pieces = text_split(test, ' ');
    list_each(piece, &pieces)
        if (text_is(*piece, "{files}", "{modules}"))
            *piece = strings_join(text_equal(*piece, "{files}") ? &paths : &modules, " ");
    test = text_trim(strings_join(&pieces, " "));
    return environment->build && environment->rebuilds
               ? text_format("sh -c %s && %s", text_shell_word(environment->build), test)
               : test;
}
