#include "common/follow.h"

#include "common/files.h"
#include "common/path.h"

#include <string.h>

#define MOST_LINKS 40

static const char *follow(const char *top, const char *path, enum side side, struct strings *met)
{
    const char *reached = path[0] == '/' ? "/" : top, *rest = path;
    for (int links = 0; *rest;) {
        size_t length = strcspn(rest, "/");
        const char *next = path_normalise(path_join(reached, text_copy(rest, length)));
        rest += length + (rest[length] == '/');
        const char *target =
            path_within(next, top) == (side == INSIDE) ? link_target(AT_FDCWD, next) : NULL;
        if (!target) {
            reached = next;
            continue;
        }
        strings_add(met, next);
        if (++links > MOST_LINKS)
            return NULL;
        reached = target[0] == '/' ? "/" : reached;
        rest = text_format("%s/%s", target, rest);
    }
    return reached;
}

const char *follow_links(const char *top, const char *path, enum side side)
{
    return follow(top, path, side, &(struct strings){0});
}

const char *trace_links(const char *path, struct strings *links)
{
    return follow("/", path, INSIDE, links);
}
