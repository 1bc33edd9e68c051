/* The two halves of run_tests, for a caller that reads the results in between. */
#pragma once

#include "front/gate/gate.h"

bool run_suites(struct gate *gate, struct error *err);
/* Compares the runs, with the reruns and probe runs that this takes. */
bool judge_suites(struct gate *gate, struct error *err);
