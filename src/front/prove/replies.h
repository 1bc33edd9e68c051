/* A model's replies, kept so that the same question costs no second request. A cache that cannot
 * be used costs only that. */
#pragma once

#include "common/protocol/ask.h"

/* By the server, the model, its instructions, what it has said so far, and the question. `earlier`
 * is the key of the question before, or NULL. */
const char *reply_key(const struct ask_request *request, const char *earlier, const char *question);
/* NULL if there is none. */
const char *reply_cached(const char *key);
void reply_keep(const char *key, const char *reply);
