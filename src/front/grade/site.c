#include "front/grade/site.h"

#include "common/embedded.h"
#include "common/files.h"
#include "common/path.h"
#include "front/cache/cache.h"
#include "front/layers/layer.h"
#include "front/setup/setup.h"
#include "front/subject/subject.h"
#include "front/toolchains/toolchain.h"

#include <errno.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define SCRIPT "src/front/grade/scripts/checkout.sh"
#define EXIT_NO_COMMIT 3
#define LARGEST_VALUE (256 * MIB)

cJSON *site_peek(const struct site *site, const char *name)
{
    cJSON *value = NULL;
    struct error absent;
    return json_read_file(path_join(site->directory, name), LARGEST_VALUE, &value, &absent) ? value
                                                                                            : NULL;
}

bool site_once(const struct site *site, const char *name, site_maker *make, void *context,
               cJSON **value, struct error *err)
{
    const char *path = path_join(site->directory, name);
    if (!make_directories(site->directory, 0755, err))
        return false;
    SCOPED_FD lock = open(text_format("%s.lock", path), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0 || TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) < 0)
        return fail_errno(err, "cannot lock %s", path);
    if ((*value = site_peek(site, name)))
        /* cppcheck-suppress resourceLeak ; SCOPED_FD closes it */
        return true;
    const char *text = json_print_exact(*value = make(context));
    /* cppcheck-suppress resourceLeak ; SCOPED_FD closes it */
    return file_replace(path, text, strlen(text), 0600, err);
}

/* A job that crashed may have left a part of it. */
static bool make_afresh(const char *path, struct error *err)
{
    return remove_tree(AT_FDCWD, path, err) && make_layer_directory(path, err);
}

static bool check_out(const struct site *site, struct error *err)
{
    const char *objects = site->objects, *nothing = path_join(site->directory, "empty");
    const char *installed = site->environment->installed;
    struct sandbox sandbox = {0};
    struct job job = {.phase = PHASE_INSPECT, .collect = site->tree};
    if (!make_afresh(nothing, err) || !make_afresh(site->tree, err))
        return false;
    strings_add_all(&job.argv, "sh", "-c", embedded_find(SCRIPT)->content, "checkout", objects,
                    site->task->commit, site->tree, installed);
    strings_add_all(&job.exposure.ro, objects, installed);
    bool done =
        sandbox_open(&sandbox, &site->options, nothing, err) && job_run(&sandbox, &job, err);
    if (done && job.status == EXIT_NO_COMMIT)
        done = fail(err, "the clone of %s has no commit %s; fetch it", site->task->repo,
                    site->task->commit);
    else if (done && job.status != 0)
        done = fail(err, "cannot check out %s%s", site->task->commit, job_last_words(&job));
    sandbox_close(&sandbox);
    return done;
}

static bool build(struct sandbox *sandbox, const struct site *site, const char *layer,
                  struct error *err)
{
    struct job job = {.phase = PHASE_TEST, .keep_changes = layer};
    strings_add_all(&job.argv, "sh", "-c", site->environment->build);
    struct strings words = command_words(&job.argv);
    if (!make_afresh(layer, err) ||
        !environment_expose(sandbox, site->environment, &words, &job.exposure, err) ||
        !job_run(sandbox, &job, err))
        return false;
    return job.status == 0 || fail(err, "the build of the base ended with status %d%s", job.status,
                                   job_last_words(&job));
}

/* Those that the ids name; or else the test patch's, as the harness has it. */
static struct strings find_test_files(const struct site *site, const struct subject *subject)
{
    struct strings ids = strings_concat(&site->task->fail_to_pass, &site->task->pass_to_pass);
    struct strings named = {0}, python = {0}, others = {0};
    strings_each(id, &ids) {
        const char *end = strstr(id, "::"), *file = end ? text_copy(id, (size_t)(end - id)) : "";
        if (entry_is_leaf(listing_find(subject->patched, file)))
            strings_add(&named, file);
    }
    list_each(change, &subject->changes)
        if (change->status != CHANGE_DELETED &&
            !text_is(path_extension(change->path), ".json", ".png", ".csv", ".txt", ".md", ".jpg",
                     ".jpeg", ".pkl", ".yml", ".yaml", ".toml"))
            strings_add(text_ends(change->path, ".py") ? &python : &others, change->path);
    named = strings_distinct(named);
    strings_sort(&named);
    return named.count ? named : python.count ? python : others;
}

static bool apply_tests(struct sandbox *sandbox, struct site *site, struct error *err)
{
    struct buffer patch = {0};
    struct subject subject;
    buffer_add_text(&patch, site->task->test_patch);
    if (!(patch.length ? subject_of_patch(sandbox, &patch, NULL, &subject, err)
                       : subject_of_workspace(sandbox, &subject, err)))
        return false;
    if (subject.invalid.reason)
        return fail(err, "the task's test_patch cannot be used: %s", subject.invalid.reason);
    struct differences differences = tree_differences(subject.base, subject.patched);
    site->test_files = find_test_files(site, &subject);
    return make_afresh(site->hidden, err) && layer_write(site->hidden, &differences, err);
}

static const char *built_layer(const struct site *site)
{
    return path_join(site->directory, "built");
}

static cJSON *make_base(void *context)
{
    struct site *site = context;
    struct sandbox sandbox = {0};
    struct error err;
    cJSON *made = cJSON_CreateObject();
    if (check_out(site, &err) && sandbox_open(&sandbox, &site->options, site->tree, &err) &&
        apply_tests(&sandbox, site, &err) &&
        (!site->environment->build || build(&sandbox, site, built_layer(site), &err)))
        json_set_strings(made, "test_files", &site->test_files);
    else
        json_set_text(made, "error", err.message);
    sandbox_close(&sandbox);
    return made;
}

bool site_prepare(struct site *site, struct error *err)
{
    cJSON *made = NULL;
    site->tree = path_join(path_join(site->directory, "checkout"), path_base(site->task->repo));
    site->hidden = path_join(site->directory, "hidden");
    if (!make_directories(path_parent(site->tree), 0755, err) ||
        !site_once(site, "base.json", make_base, site, &made, err))
        return false;
    if (json_get(made, "error"))
        return fail(err, "%s", json_text(made, "error", ""));
    site->test_files = json_strings(made, "test_files");
    if (site->environment->build)
        site->options.run.layers =
            strings_concat(&site->options.run.layers, strings_of(built_layer(site)));
    return true;
}
