#pragma once

#include "inspect/frameworks/results.h"

bool phpunit_read_results(struct results *results, struct error *err);
