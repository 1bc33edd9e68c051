/* Whatever URL is accepted is rewritten to one that leads to the sandbox's loopback. */
#include "front/network/database.h"
#include "unit/check.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena_mark mark = arena_mark();
    const char *url = text_copy((const char *)data, size);
    struct database database, inner;
    struct error err;
    if (database_parse(url, &database, &err)) {
        database_redact(&database, url);
        if (database_parse(database.inner_url, &inner, &err))
            CHECK_TEXT(inner.name, text_format("127.0.0.1:%u", database.inner_port));
    }
    arena_rewind(mark);
    return 0;
}
