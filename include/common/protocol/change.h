/* What every verb about the change is told. Such a verb runs on the base. */
#pragma once

#include "common/protocol/suite.h"

/* `status` is "added", "modified" or "deleted". */
MESSAGE(changed_path, (REQUIRED, text, path) (REQUIRED, text, status))

MESSAGE(change_request,
    (REQUIRED, list(changed_path), changes)
    (REQUIRED, text, patch_layer) /* a directory that holds the new version of each file */
    (OPTIONAL, json, config)      /* the base's .testcell.json */
    (OPTIONAL, list(suite_description), suites))

MESSAGE(suite_set, (OPTIONAL, list(suite_description), suites))
static inline cJSON *suites_as_json(struct suite_description_list suites)
{
    return json_copy(json_get(suite_set_write(&(struct suite_set){suites}), "suites"));
}
static inline struct suite_description_list suites_in_json(const cJSON *holder)
{
    struct suite_set set = {0};
    cJSON *alone = cJSON_CreateObject();
    json_set(alone, "suites", json_copy(json_get(holder, "suites")));
    message_read(suite_set_type(), alone, &set, &(struct error){0});
    return set.suites;
}
