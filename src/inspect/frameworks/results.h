/* What one run of a suite showed. All that the run left is untrusted. */
#pragma once

#include "common/buffer.h"
#include "common/map.h"
#include "common/protocol/suite_run.h"

#define LARGEST_REPORT (128 * MIB)
#define EXIT_UNKNOWN (-1)

struct test_result {
    const char *id;    /* valid in `plan.only`; one that is repeated gets a number */
    const char *file;  /* relative to the workspace; NULL if unknown */
    const char *name;  /* as the source spells it, without its parameters; NULL for the id */
    const char *title; /* the lines that its runner lists it with; NULL for the id */
    unsigned line;
    enum test_status status;
    const char *message;   /* for a failure: the few lines that explain it, the cause first */
    const char *output;    /* and what the test printed, if the runner keeps that apart */
    struct run_part *part; /* NULL for the whole run */
    bool amends;           /* a further result for the test of this id, of which the worse stands */
    bool unfinished;       /* its process ended in it */
    const char *key;       /* what the watchdog knows it by; NULL for the id */
    bool timed;            /* if not, the progress files may have its time */
    double ms;
};

/* The facts about the whole run, or about a piece that has an end or an exit status of its own: a
 * package, a test binary, a file. account.c decides whether they agree. */
struct run_part {
    const char *file;           /* NULL for the whole run */
    bool ended;                 /* its report says that it reached its end */
    int exit_code;              /* 128 and its number for a signal; or EXIT_UNKNOWN */
    int failure_code;           /* the one status that failed tests give, if there is one; or 0 */
    struct strings collected;   /* the ids of tests that are to have a result */
    struct test_result running; /* the test that started and never ended, if that is known */
    bool declares;              /* its report says how many entries it has */
    size_t declared, entries, declared_failures;
    const char *unreadable; /* what in its report could not be read */
    const char *output;     /* its last words; by default, for the whole run, what that printed */
    const char *missing;    /* the dependency that they complain of */

    size_t tests, failed; /* counted by results_add_test, the planted test too */
};

struct results {
    /* Given. */
    const struct plan_request *request;
    const struct suite_description *suite;
    const char *directory, *reports;
    const char *planted_test;
    struct strings coverage;
    int exit_code;
    const char *limit;
    const char *out, *errors; /* what the run printed */

    /* To fill in. */
    struct run_part run;
    struct results_reply *reply; /* adapters set `exit_status_only` and what coverage includes */

    struct run_test_list planted_tests;
    struct map tests, repeats, times, files, parts_by_file, breaks;
    struct {
        struct run_part **items;
        size_t count;
    } parts;
};

/* For the verb: before the adapter reads, and when all is known. */
void results_begin(struct results *results);
void results_conclude(struct results *results);

/* Makes the part when it is first asked for. With NULL, the whole run. */
struct run_part *results_part(struct results *results, const char *file);
bool results_is_planted(const struct results *results, const char *name);

/* A test whose id holds the planted test's letters is recorded as the planted test. */
void results_add_test(struct results *results, const struct test_result *test);
/* A file or package that could not be built, loaded or run to its end; NULL for the whole run.
 * `missing` names the dependency whose absence is the cause, or is NULL. */
void results_add_break(struct results *results, const char *file, const char *message,
                       const char *missing);
bool results_has_break(const struct results *results, const char *file);
/* For account.c: a break that no failure on the base excuses. It takes the place of the file's
 * other break. Gives its entry in the reply, or NULL for the planted test's file. */
struct run_break *results_set_unaccounted(struct results *results, const char *file,
                                          const char *message);
/* The results contradict themselves. */
void results_add_forgery(struct results *results, const char *message);

/* Coverage of `path` is known, even if none of it ran. A file that was asked for and gets neither
 * this nor results_lose_coverage is one that the adapter cannot measure. */
void results_measure(struct results *results, const char *path);
void results_lose_coverage(struct results *results, const char *path, const char *why);
/* An executable line. It is covered if a passing test, or the loading of one, executed it; once
 * covered it stays so. `test` names that test under `per_test`, and may be NULL. */
void results_add_line(struct results *results, const char *path, unsigned line, bool covered,
                      const char *test);

/* Reads a file of the reports directory. Empty if it is missing; too large is also a break. */
struct buffer results_read(struct results *results, const char *name);
/* The same, for a file with a JSON object on each line. Any other line is unreadable, unless
 * `translate`, which may be NULL, makes an object of it. */
cJSON *results_read_lines(struct results *results, const char *name,
                          cJSON *(*translate)(const char *line));
/* Says that a line or an entry of the run's report makes no sense. */
void results_unreadable(struct results *results, const char *text);
/* The status with this name in the reply. Any other name is a failure. */
enum test_status results_status_named(const char *name);
