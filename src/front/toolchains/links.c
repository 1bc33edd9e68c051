#include "front/toolchains/links.h"

#include "common/files.h"
#include "common/follow.h"
#include "common/path.h"
#include "front/sandbox/inspect.h"

#include <string.h>
#include <sys/stat.h>

bool links_ask(struct sandbox *sandbox, struct link_question *questions, size_t count,
               struct error *err)
{
    struct job job = {0};
    for (size_t i = 0; i < count; i++)
        if (questions[i].path[0] == '/')
            strings_add(&job.exposure.ro, questions[i].path);
    struct links_request request = {{questions, count}};
    const char *key = json_print_exact(links_request_write(&request));
    struct links_reply *reply = map_get(&sandbox->link_answers, key);
    if (!reply) {
        reply = arena_new(struct links_reply, 1);
        if (!ask_inspector(sandbox, &job, links, &request, reply, err))
            return false;
        map_put(&sandbox->link_answers, key, reply);
    }
    for (size_t i = 0; i < count && i < reply->answers.count; i++) {
        const char *target = reply->answers.items[i].target ?: "";
        /* The local backend works in a copy. */
        if (target[0] == '/' && path_within(target, reply->top))
            target = path_join(sandbox->workspace, path_below(target, reply->top));
        questions[i].target = target[0] == '/' ? path_normalise(target) : NULL;
        questions[i].values = (struct strings){0};
        strings_extend(&questions[i].values, &reply->answers.items[i].values);
    }
    return true;
}

bool workspace_has(const struct sandbox *sandbox, const char *path)
{
    struct stat status;
    return lstat(path_join(sandbox->workspace, path), &status) == 0;
}

const char *leads_into_workspace(const struct sandbox *sandbox, const char *path)
{
    const char *reached = follow_links(sandbox->workspace, path, OUTSIDE);
    return reached ? path_below(reached, sandbox->workspace) : NULL;
}

bool already_shown(const struct sandbox *sandbox, const char *resolved)
{
    struct strings shown = json_strings(sandbox->policy, "ro");
    strings_extend(&shown, &sandbox->options.run.ro);
    strings_add(&shown, sandbox->workspace);
    strings_each(path, &shown) {
        const char *directory = resolved_path(path);
        if (directory && path_within(resolved, directory))
            return true;
    }
    return false;
}

bool refuse_link(const char *source, const char *target, const char *because,
                 const struct strings *remedy, struct error *err)
{
    struct buffer flags = {0};
    strings_each(path, remedy)
        buffer_format(&flags, " --ro %s", text_shell_word(path));
    return fail(err, "the project's %s points to %s, which %s; if the tests may read it, add%s",
                source, target, because, buffer_text(&flags));
}

struct strings paths_matching(const char *directory, const char *pattern)
{
    struct buffer full = {0};
    for (const char *at = directory; *at; at++)
        buffer_format(&full, "%s%c", strchr("*?[]{},\\", *at) ? "\\" : "", *at);
    return glob_paths(path_join(buffer_text(&full), pattern), GLOB_BRACE);
}
