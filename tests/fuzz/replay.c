/* Gives each file named to a fuzz target, without libFuzzer. */
#include "common/files.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct buffer input;
        struct error err;
        if (!file_read(argv[i], MIB, &input, &err)) {
            error_print("replay", &err);
            return 1;
        }
        LLVMFuzzerTestOneInput((const uint8_t *)input.data, input.length);
    }
    return 0;
}
