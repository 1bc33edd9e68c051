#include "inspect/frameworks/framework.h"

const struct framework *const ruby_frameworks[] = {NULL};
