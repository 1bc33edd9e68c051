/* What a file is for, going by its path. */
#pragma once

#include "common/json.h"

enum file_role {
    ROLE_SOURCE,    /* the product: its code, data and manifests */
    ROLE_TEST,      /* holds tests */
    ROLE_TEST_DATA, /* their helpers, fixtures, snapshots and golden files */
    ROLE_RUNNER,    /* configures or hooks the test runner, and does nothing else */
    ROLE_AUXILIARY, /* docs, examples, benchmarks and fuzz harnesses */
};

/* `config` is the base's .testcell.json, or NULL. */
enum file_role role_of(const char *path, const cJSON *config);
const char *role_name(enum file_role role);
bool role_is_testing(enum file_role role);
