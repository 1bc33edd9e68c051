/* Shell commands, from the top of the repository, with which a reader can see a failure again. */
#pragma once

#include "front/gate/gate.h"

const char *command_of_step(const struct suite_step *step);
const char *command_of_suite(const struct suite_description *suite);
/* For a finding about a test that fails with the patch; otherwise NULL. */
const char *command_of_test(const struct gate *gate, const struct finding *finding);
