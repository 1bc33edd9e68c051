#include "front/hook/agents.h"

#include "common/buffer.h"

#include <unistd.h>

#define LARGEST_EVENT (64 * MIB) /* It may hold the prompt and the whole reply. */

static const struct agent agents[] = {
    {.name = "claude",
     .title = "Claude Code",
     .start_event = "SessionStart",
     .stop_event = "Stop",
     .other_stop_event = "SubagentStop",
     .directory = ".claude",
     .file = "settings.json",
     .variable = "CLAUDE_CONFIG_DIR",
     .timeout_units = 1},
    {.name = "codex",
     .title = "Codex",
     .start_event = "SessionStart",
     .stop_event = "Stop",
     .other_stop_event = "SubagentStop",
     .directory = ".codex",
     .file = "hooks.json",
     .variable = "CODEX_HOME",
     .timeout_units = 1,
     .advice = "Codex runs a hook only once you have trusted it: open /hooks there."},
    {.name = "gemini",
     .title = "Gemini CLI",
     .start_event = "SessionStart",
     .stop_event = "AfterAgent",
     .directory = ".gemini",
     .file = "settings.json",
     .variable = "GEMINI_CLI_HOME",
     .variable_is_home = true,
     .timeout_units = 1000},
    {.name = "cursor",
     .title = "Cursor",
     .start_event = "sessionStart",
     .stop_event = "stop",
     .directory = ".cursor",
     .file = "hooks.json",
     .timeout_units = 1,
     .follows_up = true},
};

bool agent_find(const char *name, const struct agent **agent, struct error *err)
{
    for (*agent = agents; *agent < agents + COUNT_OF(agents); ++*agent)
        if (text_equal((*agent)->name, name))
            return true;
    return fail(err, "there is no hook for '%s'; name one of %s", name,
                text_substitute(AGENT_NAMES, "|", ", "));
}

static bool read_members(const struct agent *agent, const cJSON *json, struct event *event,
                         struct error *err)
{
    const char *id = agent->follows_up ? "conversation_id" : "session_id";
    const char *place = agent->follows_up ? "workspace_roots" : "cwd";
    event->conversation = json_text(json, id, json_text(json, "session_id", ""));
    if (!*event->conversation)
        return fail(err, "the event has no \"%s\"", id);
    event->directories = json_strings(json, place);
    strings_add_all(&event->directories, json_text(json, place, NULL));
    if (!event->directories.count && !cJSON_IsArray(json_get(json, place)))
        return fail(err, "the event has no \"%s\"", place);
    strings_each(directory, &event->directories)
        if (directory[0] != '/')
            return fail(err, "the event's \"%s\" is not an absolute path", place);
    event->resumes = text_is(json_text(json, "source", ""), "resume", "compact");
    event->continued = json_true(json, "stop_hook_active") || json_int(json, "loop_count", 0) > 0;
    event->interrupted = text_is(json_text(json, "status", ""), "aborted", "error");
    return true;
}

bool event_read(const struct agent *agent, int fd, struct event *event, struct error *err)
{
    struct buffer text = {.limit = LARGEST_EVENT};
    cJSON *json = NULL;
    if (isatty(fd))
        return fail(err,
                    "%s runs this command, with an event on standard input; 'testcell hook "
                    "install %s' sets that up",
                    agent->title, agent->name);
    if (!buffer_read(&text, fd, "the event", err) ||
        !json_parse(text.data, text.length, "the event on standard input", &json, err))
        return false;
    const char *name = json_text(json, "hook_event_name", NULL);
    if (!name)
        return fail(err, "the event is not an object with a \"hook_event_name\"");
    *event = (struct event){.is_start = text_equal(name, agent->start_event)};
    if (!event->is_start && !text_is(name, agent->stop_event, agent->other_stop_event))
        return fail(err, "the hook for %s takes the events %s and %s, not '%s'; check --agent",
                    agent->title, agent->start_event, agent->stop_event, text_shorten(name, 60));
    return read_members(agent, json, event, err);
}

cJSON *answer_write(const struct agent *agent, struct answer answer)
{
    cJSON *json = cJSON_CreateObject();
    if (agent->follows_up) {
        json_set_text(json, "followup_message", answer.for_agent);
        return json;
    }
    json_set_text(json, "decision", answer.for_agent ? "block" : NULL);
    json_set_text(json, "reason", answer.for_agent);
    json_set_text(json, "systemMessage", answer.for_person);
    return json;
}
