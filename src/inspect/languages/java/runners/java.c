#include "inspect/frameworks/framework.h"

const struct framework *const java_frameworks[] = {NULL};
