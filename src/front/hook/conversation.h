/* What the hook remembers from one event of a conversation to the next. */
#pragma once

#include "common/protocol/message.h"

/* clang-format off */
/* A repository that the agent works in. */
MESSAGE(watched,
    (REQUIRED, text, workspace)
    (REQUIRED, text, mark)      /* a directory beside the memory */
    (OPTIONAL, flag, from_head) /* no start was seen, so the mark is the HEAD that was first met */
    (OPTIONAL, texts, ignored)  /* directories that a look for changes leaves out */
    (OPTIONAL, text, settled)   /* the stamps of a tree that needs no new verdict */
    (OPTIONAL, text, told)      /* and what the person must still be told of it */
    (OPTIONAL, text, queried)   /* the stamps of the tree that was last sent back for a REVIEW */
    (OPTIONAL, texts, passed_on)) /* digests of the findings that have gone to the person */

MESSAGE(memory,
    (REQUIRED, number, version) (REQUIRED, list(watched), watched)
    (OPTIONAL, number, rounds) /* the times in a row that the agent was sent back */
    (OPTIONAL, flag, relayed)) /* the last answer only asked the agent to tell the person */
/* clang-format on */

struct conversation {
    const char *directory; /* ours until the process ends */
    struct memory memory;
    bool is_new;
};

bool conversation_open(const char *agent, const char *id, struct conversation *conversation,
                       struct error *err);
bool conversation_save(const struct conversation *conversation, struct error *err);
/* Removes the conversations that have long been silent. */
void conversations_expire(const struct conversation *current);
