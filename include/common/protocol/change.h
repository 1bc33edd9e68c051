/* What every verb about the change is told. Such a verb runs on the base. */
#pragma once

#include "common/protocol/message.h"

/* `status` is "added", "modified" or "deleted". */
MESSAGE(changed_path, (REQUIRED, text, path) (REQUIRED, text, status))

MESSAGE(change_request,
    (REQUIRED, list(changed_path), changes)
    (REQUIRED, text, patch_layer) /* a directory that holds the new version of each file */
    (OPTIONAL, json, config)      /* the base's .testcell.json */
    (OPTIONAL, json, suites))
