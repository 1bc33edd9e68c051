/* The verbs of `prove`. Each reply's `suites` are the project's, then those that tests call for. */
#pragma once

#include "common/protocol/change.h"

MESSAGE(venue_request,
    (REQUIRED, part(change_request), change)
    (REQUIRED, texts, targets)  /* the code that the tests are about */
    (REQUIRED, texts, foreign)) /* directories of proposals that lie in the workspace */

MESSAGE(context_request, (REQUIRED, part(venue_request), venue))
/* `kind` is "diff", "source" or "existing-test". Without `text`, the file is only named. */
MESSAGE(context_part, (REQUIRED, text, kind) (REQUIRED, text, path) (OPTIONAL, text, text))
/* Where tests of the target should go, and what will run them. */
MESSAGE(test_home,
    (REQUIRED, text, target) (REQUIRED, text, path) (REQUIRED, number, suite)
    (REQUIRED, text, runner)
    (OPTIONAL, text, package) /* Go's */
    (OPTIONAL, text, loader)) /* JavaScript's: "import" or "require()" */
MESSAGE(context_reply,
    (REQUIRED, list(suite_description), suites)
    (REQUIRED, list(context_part), parts) (REQUIRED, list(test_home), homes))

MESSAGE(proposal_request,
    (REQUIRED, part(venue_request), venue)
    (REQUIRED, json, files)        /* texts by name */
    (REQUIRED, flag, may_replace)) /* a file that holds only tests */
MESSAGE(companion, (REQUIRED, text, name) (REQUIRED, text, path))
MESSAGE(placement,
    (REQUIRED, text, name)
    (OPTIONAL, text, path) (REQUIRED, number, suite) /* -1, and no path, if none can run it */
    (REQUIRED, list(companion), companions)          /* its helpers and data */
    (REQUIRED, texts, refused)                       /* those that could stand in for the product */
    (REQUIRED, texts, hidden)                        /* Go files whose names would clash with its */
    (REQUIRED, texts, tests)) /* the ids to expect, where one test's crash can hide the rest */
MESSAGE(proposal_reply,
    (REQUIRED, list(suite_description), suites) (REQUIRED, list(placement), placed))
