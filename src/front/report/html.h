/* The parts of the HTML page. */
#pragma once

#include "front/report/formats.h"

void html_add_diff(const cJSON *record, struct buffer *out);
