#pragma once

#define TESTCELL_VERSION "0.1.0"
