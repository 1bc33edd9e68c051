/* The coding agents whose hooks we speak: their events, their answers and their settings files. */
#pragma once

#include "common/json.h"

#define AGENT_NAMES "claude|codex|gemini|cursor"

struct agent {
    const char *name, *title;
    const char *start_event, *stop_event;
    const char *other_stop_event; /* understood, but not installed; or NULL */
    const char *directory, *file; /* of its settings, in a project or in the home directory */
    const char *variable;         /* moves the user's `directory`, or NULL */
    bool variable_is_home;        /* it names the directory above that */
    int timeout_units;            /* in a second */
    /* Cursor's way. A stop can only be answered with a new prompt, so nothing but the agent can
     * tell the person anything. Its settings have no groups, and its events other members. */
    bool follows_up;
    const char *advice; /* what else its user must do after an install, or NULL */
};

struct event {
    bool is_start;
    const char *conversation;
    struct strings directories; /* where the agent works */
    bool resumes;               /* a start, of a conversation that is under way */
    bool continued;             /* a stop that follows a hook's "go on" */
    bool interrupted;           /* a stop that the agent did not choose */
};

/* Either text may be NULL. With `for_agent` it goes back to work. */
struct answer {
    const char *for_agent, *for_person;
};

bool agent_find(const char *name, const struct agent **agent, struct error *err);
bool event_read(const struct agent *agent, int fd, struct event *event, struct error *err);
cJSON *answer_write(const struct agent *agent, struct answer answer);
