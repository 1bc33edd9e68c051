#include "front/hook/install.h"

#include "common/files.h"
#include "common/path.h"
#include "front/cache/cache.h"
#include "front/subject/subject.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define LARGEST_SETTINGS (16 * MIB)
/* An agent lets go when its hook times out, so these are generous. */
#define START_SECONDS 120
#define STOP_SECONDS 1800

static const char *users_directory(const struct agent *agent)
{
    const char *chosen = agent->variable ? getenv(agent->variable) : NULL;
    if (!chosen || !*chosen)
        return path_join(user_directory("HOME", "."), agent->directory);
    return agent->variable_is_home ? path_join(chosen, agent->directory) : chosen;
}

bool settings_path(const struct agent *agent, bool of_user, const char *directory,
                   const char **path, struct error *err)
{
    const char *top = of_user ? NULL : checkout_top(directory);
    if (!of_user && !top)
        return fail(err, "this is not a git repository; run it inside one, or give --user");
    const char *holder = top ? path_join(top, agent->directory) : users_directory(agent);
    const char *named = path_join(holder, agent->file);
    /* People link their settings to their dotfiles, but a stranger's link could lead anywhere. */
    *path = resolved_path(named) ?: path_join(resolved_path(holder) ?: holder, agent->file);
    return !top || path_within(*path, top) ||
           fail(err, "%s leads out of the repository, to %s; edit that file by hand", named, *path);
}

static bool is_ours(const cJSON *hook)
{
    const char *command = json_text(hook, "command", "");
    return strstr(command, "testcell hook --agent") || strstr(command, "testcell' hook --agent");
}

/* Puts `wanted`, which may be NULL, in the place of our first hook in the list or in its groups,
 * and removes our others. Returns whether there was one. */
static bool replace_ours(cJSON *list, cJSON **wanted)
{
    bool found = false;
    for (cJSON *item = json_first(list), *next = NULL; item; item = next) {
        cJSON *group = json_get(item, "hooks");
        next = item->next;
        if (!(cJSON_IsArray(group) ? replace_ours(group, wanted) : is_ours(item)))
            continue;
        found = true;
        if (cJSON_IsArray(group) ? !json_first(group) : !*wanted) {
            cJSON_DetachItemViaPointer(list, item);
        } else if (!cJSON_IsArray(group)) {
            /* The user may have chosen another timeout. */
            json_get(item, "command")->valuestring = json_get(*wanted, "command")->valuestring;
            *wanted = NULL;
        }
    }
    return found;
}

static cJSON *new_hook(const struct agent *agent, const char *command, bool for_stop)
{
    cJSON *hook = cJSON_CreateObject();
    json_set_text(hook, "type", agent->follows_up ? NULL : "command");
    json_set_text(hook, "command", command);
    json_set_number(hook, "timeout",
                    (for_stop ? STOP_SECONDS : START_SECONDS) * agent->timeout_units);
    /* Cursor's own limit would end the hook's work for the rest of the conversation. */
    if (agent->follows_up && for_stop)
        json_set(hook, "loop_limit", cJSON_CreateNull());
    return hook;
}

static bool edit_event(const struct agent *agent, cJSON *events, const char *name,
                       const char *command, struct error *err)
{
    if (json_get(events, name) && !cJSON_IsArray(json_get(events, name)))
        return fail(err, "\"hooks\".\"%s\" is not a list", name);
    cJSON *wanted =
        command ? new_hook(agent, command, !text_equal(name, agent->start_event)) : NULL;
    if (replace_ours(json_get(events, name), &wanted) && !json_first(json_get(events, name)))
        json_set(events, name, NULL);
    if (wanted) {
        cJSON *list = json_array_at(events, name);
        json_push(agent->follows_up ? list : json_array_at(json_push_object(list), "hooks"),
                  wanted);
    }
    return true;
}

static bool edit(const struct agent *agent, cJSON *settings, const char *command, struct error *err)
{
    cJSON *events = json_get(settings, "hooks");
    if (!cJSON_IsObject(settings) || (events && !cJSON_IsObject(events)))
        return fail(err, "%s is not a JSON object", events ? "\"hooks\"" : "the whole");
    if (command && agent->follows_up && !json_get(settings, "version"))
        json_set_number(settings, "version", 1);
    bool had_some = json_first(events);
    events = command ? json_object_at(settings, "hooks") : events;
    if (!edit_event(agent, events, agent->start_event, command, err) ||
        !edit_event(agent, events, agent->stop_event, command, err) ||
        (!command && agent->other_stop_event &&
         !edit_event(agent, events, agent->other_stop_event, NULL, err)))
        return false;
    if (had_some && !json_first(events) && !agent->follows_up)
        json_set(settings, "hooks", NULL);
    return true;
}

/* As the agents themselves write it, so that the file's history shows only our lines. */
static void print(const cJSON *value, const char *step, const char *indent, struct buffer *out)
{
    if (!value->child) {
        buffer_add_text(out, json_print_exact(value));
        return;
    }
    const char *inner = text_format("%s%s", indent, step);
    json_each(item, value) {
        buffer_format(out, "%s\n%s", item != value->child ? "," : item->string ? "{" : "[", inner);
        if (item->string)
            buffer_format(out, "%s: ", json_print_exact(cJSON_CreateString(item->string)));
        print(item, step, inner, out);
    }
    buffer_format(out, "\n%s%s", indent, cJSON_IsObject(value) ? "}" : "]");
}

static bool save(const char *path, const cJSON *settings, const char *old, struct error *err)
{
    const char *second_line = strchrnul(old, '\n');
    size_t width = *second_line ? strspn(second_line + 1, " \t") : 0;
    struct buffer text = {0};
    print(settings, width && width <= 8 ? text_copy(second_line + 1, width) : "  ", "", &text);
    buffer_add_text(&text, "\n");
    const char *new = strstr(old, "\r\n") ? text_substitute(text.data, "\n", "\r\n") : text.data;
    struct stat status = {.st_mode = 0644};
    stat(path, &status);
    return make_directories(path_parent(path), 0755, err) &&
           file_replace(path, new, strlen(new), status.st_mode & 0777, err);
}

bool settings_edit(const struct agent *agent, const char *path, const char *command, bool *changed,
                   struct error *err)
{
    struct buffer old = {0};
    cJSON *settings = cJSON_CreateObject();
    if (file_exists(path) && !file_read(path, LARGEST_SETTINGS, &old, err))
        return false;
    if (strspn(buffer_text(&old), " \t\r\n") < old.length &&
        !json_parse(old.data, old.length, path, &settings, err))
        return fail_context(err, "nothing was changed, since only plain UTF-8 JSON can be kept as "
                                 "it is, with no comment or trailing comma");
    const char *before = json_print_exact(settings);
    if (!edit(agent, settings, command, err))
        return fail_context(err, "nothing was changed in %s", path);
    *changed = !text_equal(before, json_print_exact(settings));
    return !*changed || save(path, settings, old.data, err);
}
