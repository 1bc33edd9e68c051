/* Questions to testcell-inspect. The headers in common/protocol declare each verb's messages. */
#pragma once

#include "front/sandbox/sandbox.h"

/* Sends a `struct VERB_request`, and fills a `struct VERB_reply`. The caller fills in what the job
 * may see; this sets its phase, command and input. An error of the verb's becomes ours. */
#define ask_inspector(sandbox, job, verb, request, reply, err)                                     \
    inspect_message(sandbox, job, #verb, verb##_request_write(request), verb##_reply_type(),       \
                    (struct verb##_reply *){reply}, err)

bool inspect_message(struct sandbox *sandbox, struct job *job, const char *verb,
                     const cJSON *request, const struct message_type *type, void *reply,
                     struct error *err);
/* Its two halves, for a caller that has other work meanwhile. */
bool inspect_start(struct sandbox *sandbox, struct job *job, const char *verb, const cJSON *request,
                   struct error *err);
bool inspect_finish(struct sandbox *sandbox, struct job *job, const struct message_type *type,
                    void *reply, struct error *err);
