/* A project's test suites, and the trees that they can run on. */
#pragma once

#include "common/protocol/suite.h"
#include "front/dependencies/dependencies.h"

struct project {
    cJSON *config; /* the base's .testcell.json */
    struct suite_description_list suites;
    const char *command; /* the operator's, or NULL */
    const char *advice;  /* what to do if there are no suites */
};

struct suite {
    struct suite_description *description;
    const char *executable;
    struct exposure exposure;
    const char *fingerprint;
    struct exclusion *left_out; /* by every run that does not choose its own tests; or NULL */
    struct warmth *warmth;      /* the gate's, on the base's suite; or NULL */
    const char *unusable;       /* why it cannot start on this host, with the remedy; or NULL */
};

/* The workspace under some layers, with all that its suites need. */
struct tree {
    struct strings layers;
    struct dependencies dependencies;
    struct suite *suites; /* in the project's order */
    /* For runs that reuse builds: the workspace, and by suite what they start from; or NULL. */
    const struct tree_listing *workspace;
    const struct build **builds;
};

/* `command` is the operator's test command, or NULL. */
bool project_detect(struct sandbox *sandbox, const struct strings *layers, const char *command,
                    struct project *project, struct error *err);
/* Reads the configuration alone, and finds no suites. */
bool project_configure(struct sandbox *sandbox, const struct strings *layers,
                       struct project *project, struct error *err);
/* Those of its suites, each once. */
struct strings project_directories(const struct project *project);
/* Provides the dependencies, and picks each suite's toolchain. */
bool tree_prepare(struct sandbox *sandbox, const struct project *project,
                  const struct strings *layers, struct tree *tree, struct error *err);
/* The same tree with one more layer, which leaves its dependencies as they are. */
struct tree tree_with_layer(const struct tree *tree, const char *layer);
/* The dependencies' layers, then the tree's own. */
struct strings tree_stack(const struct tree *tree);
/* As people know it: "pytest", or "pytest in services/api". */
const char *suite_name(const struct suite_description *description);
