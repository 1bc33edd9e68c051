/* A test framework. Adding one is a file in its language's runners/, and a row in the language's
 * `frameworks`. The headers in common/protocol describe suites, plans and results. */
#pragma once

#include "inspect/frameworks/plan.h"
#include "inspect/frameworks/results.h"
#include "inspect/project/changes.h"
#include "inspect/steps/step.h"

enum pin_kind { PIN_NOTHING, PIN_TESTS, PIN_RUNNER };

struct pin {
    enum pin_kind kind;
    const char *text; /* the file for the pinned run; NULL for the base's file, or its absence */
    bool builds;      /* the file says how to build the product, as well as how to test it */
    bool lints;       /* it configures a linter */
    bool is_started;  /* it is a script that a step starts */
    bool replaces_runner; /* the change swaps the runner, or one of its plugins, for other code */
    bool refetches;       /* it asks for other sources than the fetched ones that the tests use */
};

struct framework {
    const char *name;
    /* Adds the suites that it finds in the current directory and below. May be NULL. */
    void (*detect)(const cJSON *config, struct suite_description_list *suites);
    /* Adds a suite, and returns true, if the words are a plain call of this framework at the top of
     * the workspace. May be NULL. */
    bool (*recognise)(const struct strings *words, struct suite_description_list *suites);
    /* The same for a step in any directory, and as a last resort for any step. May be NULL. */
    bool (*adopt)(const struct step *step, bool last_resort, const cJSON *config,
                  struct suite_description_list *suites);
    /* Replaces the calls of a package manager by the steps of its scripts. May be NULL. */
    struct steps (*expand)(const struct steps *steps);
    bool builds_itself; /* so it cannot stand in for a runner whose build is an earlier step */
    /* Takes out of any run the files that would stand in for the source. May be NULL. */
    void (*delete_stale)(struct plan *plan);
    /* Optional: lets a plain command keep what it builds, where that cannot go stale. */
    void (*add_cache)(struct plan *plan);
    bool (*plan)(struct plan *plan, struct error *err);
    /* Fails only for our own faults; whatever a run can cause goes into the results. */
    bool (*read_results)(struct results *results, struct error *err);
    /* `pin` arrives set from the file's role. Corrects it for what only the framework knows: its
     * keys in a manifest, tests inside source, files that its configuration names. May be NULL. */
    void (*pin)(const struct suite_description *suite, const struct change_set *changes,
                const struct changed_file *file, struct pin *pin);
    const struct mapper *mapper; /* affected/map.h; NULL if it cannot leave tests out */
};

/* Any command that no other recognises. */
extern const struct framework command_framework;

/* Each in turn, then NULL. */
const struct framework *framework_at(size_t index);
/* The framework of a suite. */
bool framework_of(const struct suite_description *suite, const struct framework **framework,
                  struct error *err);
/* Adds a suite, to which the adapter adds the optional members and its own. */
struct suite_description *suite_add(struct suite_description_list *suites, const char *framework,
                                    const char *directory, const char *tool, const char *command);
/* Adds a suite for each test runner among the steps, which takes the other steps with it. Returns
 * false, and adds nothing, if no step could be one. */
bool suites_of_steps(const struct steps *steps, const cJSON *config,
                     struct suite_description_list *suites);
/* Gives the pinned file one member, at the end of `keys`, as the base has it. */
void pin_json_member(const struct changed_file *file, const struct strings *keys, struct pin *pin);
