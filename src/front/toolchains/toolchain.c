#include "front/toolchains/toolchain.h"

#include "common/files.h"
#include "common/path.h"

#include <unistd.h>

bool toolchains_find(struct sandbox *sandbox, const char *name, const char *directory,
                     struct toolchains *found, struct error *err)
{
    (void)sandbox, (void)directory, (void)err;
    *found = (struct toolchains){0};
    struct strings places = text_split("/usr/local/bin:/usr/bin", ':');
    strings_each(place, &places) {
        const char *path = path_join(place, name);
        if (access(path, X_OK) == 0)
            list_push(found, (struct toolchain){.executable = path, .fingerprint = path});
    }
    return true;
}

bool toolchains_expose(struct sandbox *sandbox, const struct strings *words, const char *directory,
                       struct exposure *exposure, struct strings *fingerprints, struct error *err)
{
    (void)sandbox, (void)words, (void)directory, (void)exposure, (void)fingerprints, (void)err;
    return true;
}

struct strings command_words(const struct strings *argv)
{
    return *argv;
}
