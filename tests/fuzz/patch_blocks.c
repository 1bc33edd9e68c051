/* SEARCH/REPLACE blocks, from within the first. */
#include "inspect/patch/patch.h"

#include "edits.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_patch("f.txt\n<<<<<<< SEARCH\n", data, size);
    return 0;
}
