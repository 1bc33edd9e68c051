#include "front/grade/assignment.h"

#include "common/digest.h"
#include "common/files.h"
#include "common/path.h"
#include "common/policy.h"
#include "front/grade/examine.h"

#include <string.h>

#define LARGEST_ASSIGNMENT (256 * MIB)

cJSON *assignment_do(const struct assignment *assignment, const struct gate_request *settings,
                     const char *objects, const char *directory)
{
    struct task task;
    struct environment environment;
    struct site site = {directory, objects, &task, &environment, .options = settings->sandbox};
    struct error err;
    if (!task_read(assignment->task, assignment->place, &task, &err))
        return record_stopped(err.message);
    if (!environment_enter(assignment->environment, &task, &environment, &site.options, &err) ||
        !site_prepare(&site, &err))
        return record_stopped(text_format("%s: %s", task.place, err.message));
    struct examination examination = {&site, settings, assignment->full, assignment->gold};
    return assignment->patch ? examine_prediction(&examination, assignment->patch)
                             : examine_gold(&examination);
}

/* By its name first, so that a caller learns nothing of other paths. */
static bool check_shown(const struct strings *shown, const char *named, struct error *err)
{
    const char *path = path_normalise(named);
    strings_each(top, shown)
        if (path[0] == '/' && !path_has_component(named, "..") && path_within(path, top) &&
            resolved_path(top) && path_within(resolved_path(path) ?: "/", resolved_path(top)))
            return true;
    return fail(err,
                "the service has no environment %s; its operator must list it, or a directory "
                "above it, in the policy's ro",
                named);
}

static bool check_environment(const struct assignment *assignment,
                              const struct run_options *service, struct error *err)
{
    const cJSON *entry = assignment->environment;
    cJSON *policy = NULL;
    if (!policy_load(service->policy, &policy, err))
        return false;
    struct strings shown = json_strings(policy, "ro"), env = json_strings(entry, "env");
    strings_extend(&shown, &service->ro);
    strings_each(setting, &env)
        if (!strchr(setting, '='))
            return fail(err, "the service passes on none of its own variables; write %s=VALUE",
                        setting);
    const char *rootfs = json_text(entry, "rootfs", NULL),
               *prefix = json_text(entry, "prefix", NULL);
    if (prefix && (prefix[0] != '/' || path_has_component(prefix, "..")))
        return fail(err, "the service takes no prefix such as %s", prefix);
    if (rootfs)
        return check_shown(&shown,
                           text_substitute(rootfs, "{instance_id}",
                                           json_text(assignment->task, "instance_id", "")),
                           err);
    strings_add(&shown, "/usr");
    return !prefix || service->rootfs || check_shown(&shown, prefix, err);
}

/* A copy serves one job at a time, and keeps the base of its latest task for the next. */
static bool claim_site(const struct assignment *assignment, const struct gate_request *settings,
                       const char *parent, const char **directory, struct error *err)
{
    struct assignment shared = *assignment;
    shared.patch = NULL;
    const char *named = text_format("%s %s", settings->batch ?: random_name(16),
                                    json_print_exact(assignment_write(&shared)));
    *directory = path_join(parent, text_copy(digest_of(named, strlen(named)), 16));
    return is_directory(*directory) || remove_tree(AT_FDCWD, parent, err);
}

cJSON *assignment_serve(const struct gate_request *settings, const char *path, const char *objects,
                        const char *directory)
{
    struct buffer text;
    struct assignment assignment;
    struct error err;
    return file_read(path, LARGEST_ASSIGNMENT, &text, &err) &&
                   assignment_read(buffer_text(&text), text.length, &assignment, &err) &&
                   check_environment(&assignment, &settings->sandbox.run, &err) &&
                   claim_site(&assignment, settings, directory, &directory, &err)
               ? assignment_do(&assignment, settings, objects, directory)
               : record_stopped(err.message);
}
