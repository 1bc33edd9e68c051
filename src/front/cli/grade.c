/* The grade command. */
#include "front/grade/grade.h"

#include "front/cli/command.h"
#include "front/cli/judging.h"
#include "front/service/client.h"

static const struct option_group groups[] = {
    {grade_option_specs, 0},
    {batch_option_specs, offsetof(struct grade_options, batch)},
    {via_option_specs, offsetof(struct grade_options, batch.via)},
    JUDGING_OPTION_GROUPS(offsetof(struct grade_options, settings)),
    {0},
};

static int run(void *values, const struct strings *operands)
{
    struct error err;
    return command_status(grade(values, operands, &err), &err);
}

const struct command grade_command = {
    .name = "grade",
    .operands = "TASKS PREDICTIONS",
    .summary = "Score SWE-bench predictions, with a verdict beside each",
    .groups = groups,
    .values_size = sizeof(struct grade_options),
    .run = run,
};
