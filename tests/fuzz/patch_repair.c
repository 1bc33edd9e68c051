/* Diffs, and any other form that the fuzzer comes upon. */
#include "inspect/patch/patch.h"

#include "edits.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_patch("", data, size);
    return 0;
}
