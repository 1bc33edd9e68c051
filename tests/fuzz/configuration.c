/* The input is read as a .testcell.json and as a policy. */
#include "common/settings.h"
#include "inspect/config.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena_mark mark = arena_mark();
    struct buffer content = {0};
    buffer_add(&content, data, size);
    cJSON *settings = NULL;
    struct error err;
    if (settings_parse(&content, CONFIG_FILE, CONFIG_SCHEMA, &settings, &err) &&
        (!cJSON_IsObject(settings) || json_get(settings, "ro") || json_get(settings, "network")))
        abort();
    if (settings_parse(&content, "/etc/policy.json", POLICY_SCHEMA, &settings, &err)) {
        struct strings paths = json_strings(settings, "ro");
        strings_each(path, &paths)
            if (path[0] != '/')
                abort();
    }
    arena_rewind(mark);
    return 0;
}
