/* From the front end to testcell-guest, in the frames of common/channel.h. */
#pragma once

#include "common/protocol/message.h"

/* A top directory of the host: a link, or a 9p mount. */
MESSAGE(guest_share, (REQUIRED, text, path) (OPTIONAL, text, link) (OPTIONAL, text, tag))

MESSAGE(guest_request,
    (REQUIRED, texts, arguments) /* the runner's */
    (REQUIRED, text, workspace) (OPTIONAL, text, collect) (REQUIRED, list(guest_share), shares)
    (OPTIONAL, flag, keep_changes) (OPTIONAL, flag, listen) (OPTIONAL, text, database_url)
    (OPTIONAL, flag, one_output) /* standard output and error are one file */
    (REQUIRED, amount, time_us))
