/* The inside of one of Codex's envelopes, and what follows it. */
#include "inspect/patch/patch.h"

#include "edits.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_patch("*** Begin Patch\n", data, size);
    return 0;
}
