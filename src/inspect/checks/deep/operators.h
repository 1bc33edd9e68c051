/* The ways in which a statement can be made wrong. */
#pragma once

#include "inspect/checks/units/units.h"

/* How a language writes the faults. */
struct spelling {
    const char *negation;
    const char *no_statement;
    const char *no_value; /* NULL where the types would refuse it */
    bool is_compiled;
};

/* From the fault that weak tests miss most often to the crudest. */
enum fault { FAULT_BOUNDARY, FAULT_OPERATOR, FAULT_CONSTANT, FAULT_STATEMENT, FAULT_TEXT };

struct mutation {
    TSNode node;
    const char *replacement;
    enum fault fault;
};

struct mutations {
    struct mutation *items;
    size_t count;
};

struct mutations mutations_of(const struct syntax *syntax,
                              const struct changed_statement *statement);
