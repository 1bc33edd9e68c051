/* The verbs `select` and `carry`, which run on the tree that the changes lead to, and `lineage`. A
 * map is a text that only the inspector reads. */
#pragma once

#include "common/protocol/change.h"
#include "common/protocol/suite_run.h"
#include "common/protocol/git.h"

MESSAGE(mapped_test, (REQUIRED, text, id) (OPTIONAL, flag, passed) (OPTIONAL, number, ms))

MESSAGE(select_request,
    (REQUIRED, one(suite_description), suite) (OPTIONAL, json, config)
    (OPTIONAL, text, map) /* without one, the reply says only whether there can be one */
    (OPTIONAL, list(changed_path), changes) /* since the map was made, directories too */
    (OPTIONAL, list(mapped_test), tests) (OPTIONAL, flag, wants_likely)
    (OPTIONAL, flag, beside_others)) /* further changes may lead the tests where the map shows none */
MESSAGE(select_reply,
    (OPTIONAL, text, whole) /* why no test can be left out */
    (REQUIRED, one(exclusion), unaffected)
    (OPTIONAL, flag, stops_cleanly) /* the planted test comes last, so it ends no run early */
    (OPTIONAL, one(exclusion), unlikely)) /* all but the few that are likeliest to fail */

/* Brings a map up to date with the map of a run of the affected tests. */
MESSAGE(carry_request,
    (REQUIRED, one(suite_description), suite) (REQUIRED, text, map) (REQUIRED, text, newer)
    (OPTIONAL, list(changed_path), changes) (REQUIRED, one(exclusion), left_out)
    (OPTIONAL, texts, unmapped)) /* tests that behaved in another way because they were traced */
MESSAGE(carry_reply, (REQUIRED, text, map))

MESSAGE(lineage_request,
    (REQUIRED, part(git_settings), git)
    (OPTIONAL, text, commit) /* the base's; without it, the base is the working tree */
    (OPTIONAL, text, ancestor))
MESSAGE(lineage_reply, (OPTIONAL, text, commit) /* if the base is no more than that */
    (OPTIONAL, flag, descends)
    (OPTIONAL, texts, ancestors)) /* the nearest, with the commit that it stands on first */
