#include "inspect/config.h"

#include "common/files.h"
#include "common/settings.h"

#include <errno.h>

bool config_read(cJSON **config, struct error *err)
{
    struct buffer content;
    if (file_read_beneath(".", CONFIG_FILE, LARGEST_SETTINGS, &content, err))
        return settings_parse(&content, CONFIG_FILE, CONFIG_SCHEMA, config, err);
    /* A patch could edit the link's target without being seen to edit the configuration. */
    if (err->number == ELOOP)
        return fail(err, CONFIG_FILE " is a symlink; make it a regular file");
    *config = cJSON_CreateObject();
    return err->number == ENOENT;
}
