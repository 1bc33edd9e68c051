/* --explain: what a job's sandbox would show, hide and pass on, and why. */
#pragma once

#include "front/sandbox/sandbox.h"

/* Prints it. `title` names the job. */
bool explain_job(struct sandbox *sandbox, const struct job *job, const char *title,
                 struct error *err);
