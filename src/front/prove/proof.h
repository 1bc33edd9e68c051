/* One proof in progress, and its steps. prove.c puts them in order. */
#pragma once

#include "common/protocol/prove.h"
#include "front/gate/gate.h"
#include "front/prove/request.h"

enum sorting {
    SORTED_REGRESSION,
    SORTED_GAP,
    SORTED_ALREADY_BROKEN,
    SORTED_FLAKY,
    SORTED_BROKEN_TEST,
};

struct failure {
    struct run_test test;
    bool whole_file; /* it could not be loaded, or run to its end */
    enum sorting sorting;
};

struct proposal {
    const char *name, *text;
    const char *path;     /* in the workspace; NULL if it has no place there */
    const char *layer;    /* holds it and its companions, and nothing else */
    cJSON *files;         /* the content of that layer, by path */
    struct strings tests; /* the ids to expect, where one test's crash can hide the rest */
    size_t suite;
    bool superseded; /* by its repair */

    size_t passed, skipped;
    struct {
        struct failure *items;
        size_t count;
    } failures;
};

struct proposals {
    struct proposal **items;
    size_t count;
};

struct proof {
    const struct prove_request *request;
    /* The change, the trees and the suites are the gate's own. */
    struct gate gate;
    struct gate_request gate_request;
    size_t prepared_suites;
    const char *against, *intent;
    struct strings targets; /* the code under test */
    struct strings foreign; /* directories of proposals that lie in the workspace */

    struct model model;
    cJSON *preview; /* what a dry run would have sent */
    struct proposals proposals;
    cJSON *coverage; /* by path and line: whether a passing proposal executed it */
    struct strings notes;
    const char *kept; /* where the proposals were saved */
};

/* prove.c. A request, and a job, for a verb that may add suites. */
struct venue_request proof_venue(const struct proof *proof, struct job *job);
/* Takes the suites of such a verb's reply, and readies the trees for them. */
bool proof_add_suites(struct proof *proof, const struct suite_description_list *suites,
                      struct error *err);
bool proof_context(struct proof *proof, struct context_reply *context, struct error *err);

/* proposals.c. `files` holds texts by name. */
bool proposals_read(const char *directory, cJSON **files, struct error *err);
/* Adds them to the proof's, and gives the new ones. */
bool proposals_place(struct proof *proof, const cJSON *files, struct proposals *placed,
                     struct error *err);
bool proposals_keep(struct proof *proof, struct error *err);

/* attempts.c */
struct suite_run proposal_run(const struct proof *proof, const struct proposal *proposal,
                              const struct tree *tree);
/* Runs each, and sorts its failures. */
bool proposals_try(struct proof *proof, const struct proposals *proposals, struct error *err);
void proof_add_coverage(struct proof *proof, const struct outcome *outcome);

/* failure.c: what a failure's message tells. */
enum fault { FAULT_ASSERTION, FAULT_CRASH, FAULT_IN_TEST };
enum fault fault_of(const struct proof *proof, const struct proposal *proposal,
                    const struct failure *failure);
/* Whether the base fails for the same reason, as opposed to lacking what is tested. */
bool fails_alike(const struct proof *proof, const struct proposal *proposal,
                 const struct failure *patched, const struct failure *base);
bool failure_counts(const struct failure *failure);
size_t proof_count(const struct proof *proof, enum sorting sorting);

/* prompt.c */
const char *prompt_text(const char *name);
/* Outside text between tags that it cannot close, and without its secrets. */
const char *prompt_part(const struct proof *proof, const char *tag, const char *text);
/* As in "A, B or C". */
const char *proved_languages(void);
/* Sends the intent and the code, or with --dry-run previews that and gives NULL. */
bool ask_for_files(struct proof *proof, const struct context_reply *context, cJSON **files,
                   struct error *err);
/* `complaints` is outside text. */
bool ask_for_repair(struct proof *proof, const char *complaints, cJSON **files, struct error *err);

/* intent.c. Shortens the proof's intent to what a model is sent. */
void intent_bound(struct proof *proof);

/* audit.c. Adds the model's advice to the record's findings, or a note on why there is none. */
void audit_findings(struct proof *proof, cJSON *record);

bool characterize(struct proof *proof, struct error *err);

/* `cause` is NULL unless the proof stopped. */
cJSON *proof_record(const struct proof *proof, const char *cause);
void proof_record_model(cJSON *record, const struct model *model);
