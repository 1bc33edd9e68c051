#include "common/json.h"

#include "common/files.h"

#include <ctype.h>
#include <string.h>

static void *allocate(size_t size)
{
    return arena_alloc(size, 1);
}

static void keep(void *memory)
{
    (void)memory;
}

__attribute__((constructor)) static void use_arena(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){allocate, keep});
}

bool json_parse(const char *text, size_t length, const char *what, cJSON **value, struct error *err)
{
    const char *end = text, *limit = text + length;
    *value = length ? cJSON_ParseWithLengthOpts(text, length, &end, false) : NULL;
    while (*value && end < limit && isspace((unsigned char)*end))
        end++;
    if (*value && end == limit)
        return true;
    size_t line = 1;
    for (const char *at = text; at < end && at < limit; at++)
        line += *at == '\n';
    *value = NULL;
    return fail(err, "%s:%zu: not valid JSON", what, line);
}

bool json_read_file(const char *path, size_t limit, cJSON **value, struct error *err)
{
    struct buffer content;
    return file_read(path, limit, &content, err) &&
           json_parse(content.data, content.length, path, value, err);
}

char *json_print_exact(const cJSON *value)
{
    return value ? cJSON_PrintUnformatted(value) : text_format("null");
}

char *json_print(const cJSON *value)
{
    const char *text = json_print_exact(value);
    /* What text_printable spells out beyond these, it spells as JSON does. */
    text = text_substitute(text_substitute(text, "##[", "#\\u0023["), "##vso[", "#\\u0023vso[");
    text = text_substitute(text, "\x7F", "\\u007f");
    return text_printable_line(text_valid_utf8(text, strlen(text)));
}

char *json_print_pretty(const cJSON *value)
{
    const char *text = value ? cJSON_Print(value) : "null";
    return text_valid_utf8(text, strlen(text));
}

cJSON *json_first(const cJSON *container)
{
    return container ? container->child : NULL;
}

cJSON *json_get(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const char *json_text(const cJSON *object, const char *key, const char *fallback)
{
    const char *text = cJSON_GetStringValue(json_get(object, key));
    return text ? text : fallback;
}

double json_number(const cJSON *object, const char *key, double fallback)
{
    const cJSON *member = json_get(object, key);
    return member && cJSON_IsNumber(member) ? member->valuedouble : fallback;
}

int json_int(const cJSON *object, const char *key, int fallback)
{
    const cJSON *member = json_get(object, key);
    return member && cJSON_IsNumber(member) ? member->valueint : fallback;
}

bool json_true(const cJSON *object, const char *key)
{
    return cJSON_IsTrue(json_get(object, key));
}

struct strings json_strings(const cJSON *object, const char *key)
{
    struct strings list = {0};
    json_each(item, json_get(object, key))
        if (cJSON_IsString(item))
            strings_add(&list, item->valuestring);
    return list;
}

cJSON *json_set(cJSON *object, const char *key, cJSON *value)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    cJSON_AddItemToObject(object, key, value);
    return value;
}

void json_set_text(cJSON *object, const char *key, const char *text)
{
    json_set(object, key, text ? cJSON_CreateString(text) : NULL);
}

void json_set_number(cJSON *object, const char *key, double number)
{
    json_set(object, key, cJSON_CreateNumber(number));
}

void json_set_bool(cJSON *object, const char *key, bool value)
{
    json_set(object, key, cJSON_CreateBool(value));
}

void json_set_strings(cJSON *object, const char *key, const struct strings *list)
{
    cJSON *array = json_set(object, key, cJSON_CreateArray());
    strings_each(item, list)
        json_push(array, cJSON_CreateString(item));
}

cJSON *json_copy(const cJSON *value)
{
    return cJSON_Duplicate(value, true);
}

cJSON *json_object_at(cJSON *object, const char *key)
{
    cJSON *member = json_get(object, key);
    return cJSON_IsObject(member) ? member : json_set(object, key, cJSON_CreateObject());
}

cJSON *json_array_at(cJSON *object, const char *key)
{
    cJSON *member = json_get(object, key);
    return cJSON_IsArray(member) ? member : json_set(object, key, cJSON_CreateArray());
}

cJSON *json_push(cJSON *array, cJSON *value)
{
    cJSON_AddItemToArray(array, value);
    return value;
}

cJSON *json_push_object(cJSON *array)
{
    return json_push(array, cJSON_CreateObject());
}
