/* The verb `links`: the symlinks and small files by which a project points outside itself. */
#pragma once

#include "common/protocol/message.h"

MESSAGE(link_question,
    (REQUIRED, text, path) /* in the workspace; or an absolute file, shown for this alone */
    (OPTIONAL, flag, read) /* the file's values too, and not only where it leads */
    (OPTIONAL, text, key)  /* as for text_values; a dotted one is TOML's */
    /* The answer. `target` is absolute, with the workspace's symlinks followed; NULL for a loop. */
    (OPTIONAL, text, target) (OPTIONAL, texts, values))

MESSAGE(links_request, (REQUIRED, list(link_question), questions))
MESSAGE(links_reply,
    (REQUIRED, text, top) /* the workspace, where the inspector saw it */
    (REQUIRED, list(link_question), answers))
