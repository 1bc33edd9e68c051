#include "common/values.h"

#include <string.h>

static const char *value_of(const char *line, const char *key)
{
    if (strncasecmp(line, key, strlen(key)) != 0)
        return NULL;
    const char *rest = text_trim(line + strlen(key));
    if (*rest != '=' && *rest != ':')
        return NULL;
    const char *value = text_trim(rest + 1);
    const char *end = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;
    return end ? text_copy(value + 1, (size_t)(end - value - 1)) : value;
}

struct strings text_values(const char *text, const char *key)
{
    struct strings values = {0}, lines = text_split(text, '\n');
    strings_each(line, &lines) {
        const char *value = text_trim(line);
        if (*value == '#')
            continue;
        value = key ? value_of(value, key) : value;
        if (value && *value)
            strings_add(&values, value);
    }
    return values;
}
