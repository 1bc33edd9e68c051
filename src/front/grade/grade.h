/* Grades a benchmark's predictions, as a batch. */
#pragma once

#include "front/batch/batch.h"

struct grade_options {
    struct gate_request settings;
    struct batch_options batch;
    const char *repositories, *summary, *environments;
    bool gold, full;
};

extern const struct option_spec grade_option_specs[];

/* The operands are the tasks and the predictions. Prints the table of scores. */
bool grade(const struct grade_options *options, const struct strings *operands, struct error *err);
