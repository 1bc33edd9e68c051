/* Knows as much of JSON Schema as our own schemas use: type, enum, properties (always closed),
 * items, minimum, minLength, minProperties, $ref into $defs, and formats in place of patterns. */
#include "common/settings.h"

#include "common/embedded.h"
#include "common/path.h"
#include "common/units.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define FORMAT_VERSION 1

struct reader {
    const char *path;
    const cJSON *schema;
    const char *next; /* the text after the last string that was visited */
    size_t line;      /* of that string */
};

static const struct {
    const char *name, *described;
    int kinds;
} types[] = {
    {"object", "an object, in { }", cJSON_Object},
    {"array", "a list, in [ ]", cJSON_Array},
    {"string", "a string, in quotes", cJSON_String},
    {"integer", "a whole number, without quotes", cJSON_Number},
    {"boolean", "true or false, without quotes", cJSON_True | cJSON_False},
};

static bool check_value(struct reader *reader, const cJSON *rule, const char *name, cJSON *value,
                        struct error *err);

static cJSON *load_schema(const char *path)
{
    const struct embedded_file *file = embedded_find(path);
    return file ? cJSON_ParseWithLength(file->content, file->length) : NULL;
}

/* cJSON keeps no positions, but its keys and strings come in the order of the text. */
static bool pass_string(struct reader *reader, struct error *err)
{
    const char *at = reader->next;
    for (; *at && *at != '"'; at++)
        reader->line += *at == '\n';
    for (at += *at != '\0'; *at && *at != '"'; at += at[0] == '\\' && at[1] ? 2 : 1)
        if (*at == '\n' || text_starts(at, "\\u0000"))
            return fail(err, "a string cannot hold a line break or a NUL");
    reader->next = at + (*at != '\0');
    return true;
}

/* The dotted name under which `rule` has `key`, at any depth, or NULL. */
static const char *place_of(const cJSON *rule, const char *key)
{
    const cJSON *properties = json_get(rule, "properties");
    if (json_get(properties, key))
        return key;
    json_each(property, properties) {
        const char *place = place_of(property, key);
        if (place)
            return text_format("%s.%s", property->string, place);
    }
    return NULL;
}

static bool refuse_key(const struct reader *reader, const cJSON *rule, const char *key,
                       struct error *err)
{
    const char *place = place_of(reader->schema, key);
    if (place)
        return fail(err, "'%s' is in the wrong place; it belongs at %s", key,
                    text_equal(place, key) ? "the top" : place);
    place = place_of(load_schema(POLICY_SCHEMA), key);
    if (place)
        return fail(err, "only the operator can set '%s'; it is %s in testcell-policy(5)", key,
                    place);
    struct strings keys = {0};
    json_each(property, json_get(rule, "properties"))
        strings_add(&keys, property->string);
    const char *nearest = strings_nearest(&keys, key);
    key = text_shorten(key, 80);
    if (nearest)
        return fail(err, "unknown key '%s'; did you mean '%s'?", key, nearest);
    return fail(err, "unknown key '%s'; the keys here are %s", key, strings_join(&keys, ", "));
}

static bool check_object(struct reader *reader, const cJSON *rule, const char *name,
                         const cJSON *object, struct error *err)
{
    if (!object->child && json_get(rule, "minProperties"))
        return fail(err, "%s cannot be empty", name);
    json_each(member, object) {
        const cJSON *member_rule = json_get(json_get(rule, "properties"), member->string);
        if (!pass_string(reader, err))
            return false;
        if (!member_rule)
            return refuse_key(reader, rule, member->string, err);
        const char *full = text_format("%s%s%s", name, *name ? "." : "", member->string);
        if (json_get(object, member->string) != member)
            return fail(err, "%s is given twice; keep one", full);
        if (!check_value(reader, member_rule, full, member, err))
            return false;
    }
    return true;
}

static bool settle_path(const struct reader *reader, cJSON *value, struct error *err)
{
    const char *path = value->valuestring, *home = getenv("HOME");
    if (path_within(path, "~")) {
        if (!home || home[0] != '/')
            return fail(err, "'%s' needs HOME, which is not set", path);
        path = path_join(home, path_below(path, "~"));
    } else if (path[0] != '/') {
        path = path_join(path_parent(reader->path), path);
    }
    value->valuestring = text_copy(path, strlen(path));
    return true;
}

static bool check_string(struct reader *reader, const cJSON *rule, const char *name, cJSON *value,
                         struct error *err)
{
    const char *text = value->valuestring, *format = json_text(rule, "format", "");
    struct strings choices = json_strings(rule, "enum");
    uint64_t amount = 0;
    if (!pass_string(reader, err))
        return false;
    if (choices.count && !strings_contain(&choices, text))
        return fail(err, "%s cannot be '%s'; choose from %s", name, text_shorten(text, 80),
                    strings_join(&choices, ", "));
    if (json_get(rule, "minLength") && !*text_trim(text))
        return fail(err, "%s cannot be empty", name);
    if ((text_equal(format, "size") && !parse_size(text, &amount, err)) ||
        (text_equal(format, "duration") && !parse_duration(text, &amount, err)) ||
        (text_equal(format, "path") && !settle_path(reader, value, err)))
        return fail_context(err, "%s", name);
    return true;
}

static bool check_value(struct reader *reader, const cJSON *rule, const char *name, cJSON *value,
                        struct error *err)
{
    const char *reference = json_text(rule, "$ref", NULL);
    if (reference)
        rule = json_get(json_get(reader->schema, "$defs"), path_base(reference));
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (text_equal(types[i].name, json_text(rule, "type", NULL)) &&
            !(value->type & types[i].kinds))
            return fail(err, "%s must be %s", *name ? name : "the file", types[i].described);
    if (cJSON_IsObject(value))
        return check_object(reader, rule, name, value, err);
    if (cJSON_IsString(value))
        return check_string(reader, rule, name, value, err);
    int least = json_int(rule, "minimum", 0);
    if (cJSON_IsNumber(value) && (value->valuedouble != value->valueint || value->valueint < least))
        return fail(err, "%s must be a whole number from %d to %d", name, least, INT_MAX);
    const char *item_name = text_format("an item of %s", name);
    json_each(item, value)
        if (!check_value(reader, json_get(rule, "items"), item_name, item, err))
            return false;
    return true;
}

bool settings_parse(const struct buffer *content, const char *path, const char *schema_path,
                    cJSON **settings, struct error *err)
{
    if (content->length == 0)
        return fail(err, "%s is empty; write {} in it, or remove it", path);
    if (memchr(content->data, '\0', content->length))
        return fail(err, "%s is UTF-16, or is not text; save it as UTF-8", path);
    cJSON *value = NULL;
    if (!json_parse(content->data, content->length, path, &value, err))
        return fail(err, "%s (it takes straight double quotes, and no comment or trailing comma)",
                    err->message);
    /* First, since a later format's keys would pass for typos. */
    double version = json_number(value, "version", FORMAT_VERSION);
    if (version != FORMAT_VERSION)
        return fail(err, "%s has format version %g, and this testcell reads version %d", path,
                    version, FORMAT_VERSION);
    struct reader reader = {path, load_schema(schema_path), content->data, 1};
    if (!reader.schema)
        return fail(err, "%s is not built in", schema_path);
    if (!check_value(&reader, reader.schema, "", value, err))
        return fail_context(err, "%s:%zu", path, reader.line);
    *settings = value;
    return true;
}
