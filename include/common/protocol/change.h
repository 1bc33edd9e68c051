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

/* The verb `diff`. Users read a file_diff in the record. Too large `hunks` are left out. */
MESSAGE(file_diff, (REQUIRED, text, path) (REQUIRED, text, status) (OPTIONAL, text, hunks))
MESSAGE(diff_request, (REQUIRED, part(change_request), change))
MESSAGE(diff_reply, (REQUIRED, list(file_diff), diff))

MESSAGE(pin_request,
    (REQUIRED, part(change_request), change)
    (REQUIRED, text, out)          /* receives the pinned files */
    (OPTIONAL, texts, test_files)) /* those that the base's run found tests in */
MESSAGE(pinned_file,
    (REQUIRED, text, path) (REQUIRED, text, kind) /* "tests" or "runner" */
    (REQUIRED, flag, deleted)
    (REQUIRED, flag, builds) (REQUIRED, flag, lints) /* it is a build file, or a linter's */
    (REQUIRED, flag, undoes_product)) /* it goes back whole, though the base's product imports it */
MESSAGE(pin_reply,
    (REQUIRED, list(pinned_file), pinned) (REQUIRED, texts, runner_replaced)
    (OPTIONAL, texts, refetched)) /* files that ask for other sources than the fetched ones */
