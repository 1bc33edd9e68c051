#pragma once

#include "front/backends/supervisor.h"

/* Boots a guest for the job, and talks to it until it has reported. */
supervise session_run;
