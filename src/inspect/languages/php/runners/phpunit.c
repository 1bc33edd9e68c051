#include "inspect/frameworks/framework.h"

const struct framework *const php_frameworks[] = {NULL};
