/* One comment on a pull or merge request, which later runs update. */
#pragma once

#include "common/protocol/ask.h"

bool comment_post(const struct comment_request *request, struct comment_reply *reply,
                  struct error *err);
