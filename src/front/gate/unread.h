#pragma once

#include "front/gate/gate.h"

/* Notes each changed build description of a build system that no suite uses. */
void note_unread_build_files(struct gate *gate);
