#pragma once

#include "front/gate/choice.h"
