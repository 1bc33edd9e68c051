/* The one writer and the one reader of messages. */
#include "common/protocol/message.h"

#include <string.h>

/* The layout of every struct with `items` and `count`. */
struct any_list {
    char *items;
    size_t count;
};

int choice_named(const struct message_type *type, const char *word)
{
    int value = (int)type->count - 1;
    while (value >= 0 && !text_equal(type->words[value], word))
        value--;
    return value;
}

static bool is_list(enum member_kind kind)
{
    return kind == KIND_TEXTS || kind == KIND_NUMBERS || kind == KIND_LIST;
}

static struct message_member item_of(const struct message_member *list, size_t *size)
{
    struct message_member item = {.name = list->name, .kind = KIND_PART, .inner = list->inner};
    if (list->kind != KIND_LIST)
        item.kind = list->kind == KIND_TEXTS ? KIND_TEXT : KIND_NUMBER;
    *size = list->inner              ? list->inner()->size
            : item.kind == KIND_TEXT ? sizeof(char *)
                                     : sizeof(int);
    return item;
}

static cJSON *write_value(const struct message_member *member, const void *at)
{
    const void *pointer = NULL;
    if (member->kind == KIND_FLAG)
        return cJSON_CreateBool(*(const bool *)at);
    if (member->kind == KIND_NUMBER)
        return cJSON_CreateNumber(*(const int *)at);
    if (member->kind == KIND_CHOICE)
        return cJSON_CreateString(member->inner()->words[*(const int *)at]);
    if (member->kind == KIND_AMOUNT)
        return cJSON_CreateNumber((double)*(const uint64_t *)at);
    if (member->kind == KIND_PART)
        return message_write(member->inner(), at);
    if (is_list(member->kind)) {
        struct any_list list;
        memcpy(&list, at, sizeof list);
        size_t size = 0;
        struct message_member item = item_of(member, &size);
        cJSON *array = cJSON_CreateArray();
        for (size_t i = 0; i < list.count; i++)
            json_push(array, write_value(&item, list.items + i * size));
        return array;
    }
    memcpy(&pointer, at, sizeof pointer);
    if (!pointer || member->kind == KIND_JSON)
        return json_copy(pointer);
    return member->kind == KIND_TEXT ? cJSON_CreateString(pointer)
                                     : message_write(member->inner(), pointer);
}

static void write_members(const struct message_type *type, const char *message, cJSON *object)
{
    for (const struct message_member *member = type->members; member < type->members + type->count;
         member++) {
        if (member->kind == KIND_PART) {
            write_members(member->inner(), message + member->offset, object);
            continue;
        }
        cJSON *value = write_value(member, message + member->offset);
        bool is_empty = !value || cJSON_IsFalse(value) ||
                        (is_list(member->kind) && !value->child) ||
                        (cJSON_IsNumber(value) && value->valuedouble == 0);
        if (value && (member->presence == REQUIRED || !is_empty))
            cJSON_AddItemToObjectCS(object, member->name, value);
    }
}

cJSON *message_write(const struct message_type *type, const void *message)
{
    cJSON *object = cJSON_CreateObject();
    write_members(type, message, object);
    return object;
}

static bool read_value(const struct message_member *member, const cJSON *value, void *at,
                       struct error *err)
{
    enum member_kind kind = member->kind;
    void *pointer = kind == KIND_TEXT ? cJSON_GetStringValue(value) : (void *)value;
    if (kind == KIND_FLAG && cJSON_IsBool(value)) {
        *(bool *)at = cJSON_IsTrue(value);
    } else if (kind == KIND_NUMBER && cJSON_IsNumber(value)) {
        *(int *)at = value->valueint;
    } else if (kind == KIND_AMOUNT && cJSON_IsNumber(value) && value->valuedouble >= 0) {
        *(uint64_t *)at = value->valuedouble < 0x1p63 ? (uint64_t)value->valuedouble : INT64_MAX;
    } else if (kind == KIND_CHOICE) {
        *(int *)at = choice_named(member->inner(), cJSON_GetStringValue(value));
        return *(int *)at >= 0 || fail(err, "its member '%s' has an unknown value", member->name);
    } else if (kind == KIND_PART) {
        return message_read(member->inner(), value, at, err);
    } else if (is_list(kind) && cJSON_IsArray(value)) {
        struct any_list list = {0};
        size_t size = 0;
        struct message_member item = item_of(member, &size);
        json_each(entry, value) {
            list.items = arena_grow(list.items, list.count, size);
            if (!read_value(&item, entry, list.items + list.count++ * size, err))
                return false;
        }
        memcpy(at, &list, sizeof list);
    } else if (kind == KIND_ONE || kind == KIND_JSON || (kind == KIND_TEXT && pointer)) {
        pointer = kind == KIND_ONE ? arena_alloc(1, member->inner()->size) : pointer;
        memcpy(at, &pointer, sizeof pointer);
        return kind != KIND_ONE || message_read(member->inner(), value, pointer, err);
    } else {
        return fail(err, "its member '%s' is of the wrong type", member->name);
    }
    return true;
}

static bool read_members(const struct message_type *type, const cJSON *object, char *message,
                         size_t *found, struct error *err)
{
    for (const struct message_member *member = type->members; member < type->members + type->count;
         member++) {
        const cJSON *value = member->kind == KIND_PART ? NULL : json_get(object, member->name);
        *found += value != NULL;
        if (member->kind == KIND_PART) {
            if (!read_members(member->inner(), object, message + member->offset, found, err))
                return false;
        } else if (value && !cJSON_IsNull(value)) {
            if (!read_value(member, value, message + member->offset, err))
                return false;
        } else if (member->presence == REQUIRED) {
            return fail(err, "its member '%s' is missing", member->name);
        }
    }
    return true;
}

bool message_read(const struct message_type *type, const cJSON *json, void *message,
                  struct error *err)
{
    size_t found = 0;
    memset(message, 0, type->size);
    bool read = (cJSON_IsObject(json) || fail(err, "it is no object")) &&
                read_members(type, json, message, &found, err) &&
                (found == (size_t)cJSON_GetArraySize(json) ||
                 fail(err, "it has a member that is not declared, or one twice"));
    return read || fail_context(err, "a malformed %s", type->name);
}

bool message_parse(const struct message_type *type, const char *text, size_t length, void *message,
                   struct error *err)
{
    cJSON *json = NULL;
    return json_parse(text, length, type->name, &json, err) &&
           message_read(type, json, message, err);
}
