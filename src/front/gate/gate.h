/* One judgement in progress, and its steps. gate.c puts them in order. */
#pragma once

#include "front/gate/choice.h"
#include "front/gate/judge.h"
#include "front/subject/subject.h"
#include "front/suites/run.h"

/* The base's version of the tests and of the runner's configuration. */
struct pinning {
    struct tree tree;
    struct strings tests, runner; /* the paths that were put back */
    bool lints;                   /* a linter's configuration is among them */
    bool only_build_files;        /* such as a Makefile, which lists the sources too */
};

/* The runs of one suite. An outcome with no `facts` did not take place. */
struct trial {
    size_t suite;
    const char *name;
    struct outcome base, patched, pinned;
    struct pinning pinning;
    bool base_cached, by_exit_status;
    bool base_fresh;            /* another job of this batch ran it minutes ago */
    bool base_recent;           /* it ran whole minutes ago, for whichever gate */
    struct budget_list budgets; /* for runs with the patch */
    struct map varying, steady; /* see varying.h */
    const char *unrunnable;     /* why the base cannot run this suite, or NULL */
    struct choice choice;
};

struct gate {
    const struct gate_request *request;
    struct sandbox sandbox;
    struct subject subject;
    struct project project;
    struct project patched_project; /* empty unless the patch may have changed the command */
    struct tree base, patched;
    bool suites_from_patch; /* the base has none */
    struct source_reply source;
    struct trial *trials; /* one for each suite, once the tests have started */
    struct finding_list findings;
    struct leniency leniency;
    cJSON *extras; /* further members of the record */
    bool applied;
};

/* After each of these two, the caller closes the gate's sandbox. */
cJSON *judge_and_stay(const struct gate_request *request, struct gate *gate);
/* Finds the suites and makes the patched tree ready, and runs no test. */
bool gate_stage(const struct gate_request *request, struct gate *gate, struct error *err);

/* Leaves out an exact repeat. */
void gate_report(struct gate *gate, struct finding finding);
/* For findings about a test: folds those with the same code, file and cause into one. `what`
 * follows the test's name in the message. */
void gate_report_test(struct gate *gate, const char *code, const struct run_test *test,
                      const char *what, const char *detail);
bool gate_rejects(const struct gate *gate);
bool regression_rejects(const struct gate *gate);
/* Whether the patch does this to the path, which may be NULL. */
bool gate_changes(const struct gate *gate, const char *path, enum change_status status);
/* A request, and a job, for a verb about the change. */
struct change_request gate_change_request(const struct gate *gate, struct job *job);
/* The changed source files that have code for a test to execute. */
struct strings gate_changed_code(const struct gate *gate);

void check_paths(struct gate *gate);
/* Whether it runs outside any test, so that no coverage can be asked of it. */
bool is_sensitive_path(const char *path);
bool check_source(struct gate *gate, struct error *err);
bool prepare_patched_tree(struct gate *gate, struct error *err);
/* Fails if the patch imports a dependency that is declared and not installed. */
bool require_imports(const struct gate *gate, struct error *err);
bool run_tests(struct gate *gate, struct error *err);

bool run_trial(struct gate *gate, struct trial *trial, struct error *err);
/* Where the base gives only an exit status, makes that the one test of each run. */
void settle_forms(struct trial *trial);
bool judge_trial(struct gate *gate, struct trial *trial, struct error *err);
/* Replaces a cached run of the base with a new one. */
bool renew_base(struct gate *gate, struct trial *trial, struct error *err);
bool make_pinning(struct gate *gate, struct trial *trial, struct error *err);
bool compare_with_base(struct gate *gate, struct trial *trial, struct error *err);
/* The break of the base that this one repeats, in the same file or one that the patch renames. */
const struct run_break *old_break(const struct gate *gate, const struct trial *trial,
                                  const struct run_break *broken);
bool compare_pinned(struct gate *gate, struct trial *trial, struct error *err);
void check_forgery(struct gate *gate, const struct trial *trial, const struct outcome *outcome);
void check_removals(struct gate *gate, const struct trial *trial);
/* Whether the tests that the patch adds need its change to pass. */
bool check_new_tests(struct gate *gate, struct error *err);
bool check_coverage(struct gate *gate, struct error *err);

bool check_deep(struct gate *gate, struct error *err);
/* Adds the diff to `extras`. */
bool describe_diff(struct gate *gate, struct error *err);

/* `cause` is NULL unless the gate stopped. */
cJSON *gate_record(const struct gate *gate, const char *cause);
