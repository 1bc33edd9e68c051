#include "inspect/frameworks/framework.h"

const struct framework *const shell_frameworks[] = {NULL};
