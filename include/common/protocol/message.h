/* The messages between our programs. Each is declared once, in a header of this folder:
 *
 *     MESSAGE(greeting, (REQUIRED, text, name) (OPTIONAL, list(greeting_part), parts))
 *
 * gives `struct greeting`, `struct greeting_list`, `greeting_write` and `greeting_read`. A message
 * travels as a JSON object. A required member that is missing, one of another type, and one that is
 * not declared are errors. An optional member is left out when it is empty or zero. */
#pragma once

#include "common/json.h"

#include <stddef.h>
#include <stdint.h>

struct number_list {
    int *items;
    size_t count;
};

/* A member's type in C, and how it travels. `part` puts another message's members among these. */
#define MEMBER_text const char *, KIND_TEXT, NULL
#define MEMBER_flag bool, KIND_FLAG, NULL
#define MEMBER_number int, KIND_NUMBER, NULL
#define MEMBER_amount uint64_t, KIND_AMOUNT, NULL
#define MEMBER_texts struct strings, KIND_TEXTS, NULL
#define MEMBER_numbers struct number_list, KIND_NUMBERS, NULL
#define MEMBER_json cJSON *, KIND_JSON, NULL
#define MEMBER_choice(name) enum name, KIND_CHOICE, name##_type
#define MEMBER_one(name) struct name *, KIND_ONE, name##_type
#define MEMBER_list(name) struct name##_list, KIND_LIST, name##_type
#define MEMBER_part(name) struct name, KIND_PART, name##_type

enum member_kind {
    KIND_TEXT,
    KIND_FLAG,
    KIND_NUMBER,
    KIND_AMOUNT,
    KIND_TEXTS,
    KIND_NUMBERS,
    KIND_JSON,
    KIND_CHOICE,
    KIND_ONE,
    KIND_LIST,
    KIND_PART,
};

struct message_member {
    const char *name;
    size_t offset;
    enum { OPTIONAL, REQUIRED } presence;
    enum member_kind kind;
    const struct message_type *(*inner)(void);
};

struct message_type {
    const char *name;
    size_t size, count;
    const struct message_member *members;
    const char *const *words; /* of a choice, in place of members */
};

/* The value of a choice that has this word, or -1. */
int choice_named(const struct message_type *type, const char *word);
cJSON *message_write(const struct message_type *type, const void *message);
bool message_read(const struct message_type *type, const cJSON *json, void *message,
                  struct error *err);
bool message_parse(const struct message_type *type, const char *text, size_t length, void *message,
                   struct error *err);

/* Two macros that name each other walk a row of parenthesised members. The last name that they
 * leave is pasted into one that expands to nothing. */
#define FIELDS_A(...) FIELD_OF(__VA_ARGS__) FIELDS_B
#define FIELDS_B(...) FIELD_OF(__VA_ARGS__) FIELDS_A
#define ROWS_A(...) ROW_OF(__VA_ARGS__) ROWS_B
#define ROWS_B(...) ROW_OF(__VA_ARGS__) ROWS_A
#define FIELDS_A_END
#define FIELDS_B_END
#define ROWS_A_END
#define ROWS_B_END
#define ENDED(...) ENDED_(__VA_ARGS__)
#define ENDED_(...) __VA_ARGS__##_END
#define APPLIED(macro, ...) macro(__VA_ARGS__)
#define FIELD_OF(presence, type, name) APPLIED(FIELD_TYPED, name, MEMBER_##type)
#define FIELD_TYPED(name, c_type, kind, inner) c_type name;
#define ROW_OF(presence, type, name) APPLIED(ROW_TYPED, name, presence, MEMBER_##type)
#define ROW_TYPED(name, presence, c_type, kind, inner)                                             \
    {#name, offsetof(self, name), presence, kind, inner},

/* Gives each value of `enum name` the word that it travels as, which `name_name` returns. */
#define CHOICE(name, ...)                                                                          \
    static inline const struct message_type *name##_type(void)                                     \
    {                                                                                              \
        static const char *const words[] = {__VA_ARGS__};                                          \
        static const struct message_type type = {#name, 0, COUNT_OF(words), NULL, words};          \
        return &type;                                                                              \
    }                                                                                              \
    static inline const char *name##_name(enum name value)                                         \
    {                                                                                              \
        return name##_type()->words[value];                                                        \
    }

#ifndef MESSAGE /* cppcheck cannot expand it, and defines its own */
#define MESSAGE(name, members)                                                                     \
    struct name {                                                                                  \
        ENDED(FIELDS_A members)                                                                    \
    };                                                                                             \
    struct name##_list {                                                                           \
        struct name *items;                                                                        \
        size_t count;                                                                              \
    };                                                                                             \
    static inline const struct message_type *name##_type(void)                                     \
    {                                                                                              \
        typedef struct name self;                                                                  \
        static const struct message_member rows[] = {ENDED(ROWS_A members)};                       \
        static const struct message_type type = {#name, sizeof(self), COUNT_OF(rows), rows, NULL}; \
        return &type;                                                                              \
    }                                                                                              \
    static inline cJSON *name##_write(const struct name *message)                                  \
    {                                                                                              \
        return message_write(name##_type(), message);                                              \
    }                                                                                              \
    static inline bool name##_read(const char *text, size_t length, struct name *message,          \
                                   struct error *err)                                              \
    {                                                                                              \
        return message_parse(name##_type(), text, length, message, err);                           \
    }
#endif
