/* Leaks if its argument is 1. */
#include <stdlib.h>

static void *volatile kept;

int main(int argc, char **argv)
{
    for (int i = 0; i < 100; i++) {
        kept = malloc(1);
        if (argc < 2 || *argv[1] != '1')
            free(kept);
    }
    return 0;
}
