/* cJSON on the arena (never call cJSON_Delete), with accessors that accept NULL and wrong types:
 * most JSON here comes out of a sandbox. */
#pragma once

#include "common/text.h"

#include <cjson/cJSON.h>

#define json_each(name, array) for (cJSON *name = json_first(array); name; name = name->next)

cJSON *json_first(const cJSON *container);
/* Accepts a byte-order mark. The error names `what` and the line. */
bool json_parse(const char *text, size_t length, const char *what, cJSON **value,
                struct error *err);
bool json_read_file(const char *path, size_t limit, cJSON **value, struct error *err);
/* On one line, valid UTF-8 and safe in a terminal, whatever the strings hold. */
char *json_print(const cJSON *value);
char *json_print_pretty(const cJSON *value);
/* Keeps the bytes of strings as they are, so that any file name survives between our programs. */
char *json_print_exact(const cJSON *value);

cJSON *json_get(const cJSON *object, const char *key);
const char *json_text(const cJSON *object, const char *key, const char *fallback);
double json_number(const cJSON *object, const char *key, double fallback);
/* Clamped to the range of int. */
int json_int(const cJSON *object, const char *key, int fallback);
bool json_true(const cJSON *object, const char *key);
/* The strings of an array; other items are left out. */
struct strings json_strings(const cJSON *object, const char *key);

/* Setters replace an existing member, and leave the member out for NULL. json_set and json_push
 * take a value that has no parent yet; json_copy makes one. */
cJSON *json_set(cJSON *object, const char *key, cJSON *value);
void json_set_text(cJSON *object, const char *key, const char *text);
void json_set_number(cJSON *object, const char *key, double number);
void json_set_bool(cJSON *object, const char *key, bool value);
void json_set_strings(cJSON *object, const char *key, const struct strings *list);
cJSON *json_copy(const cJSON *value);
/* The member, created empty if it is missing. */
cJSON *json_object_at(cJSON *object, const char *key);
cJSON *json_array_at(cJSON *object, const char *key);
cJSON *json_push(cJSON *array, cJSON *value);
cJSON *json_push_object(cJSON *array);
