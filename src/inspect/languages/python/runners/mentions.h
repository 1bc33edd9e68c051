/* What a piece of Python is made of, and the names that it mentions. See affected/map.h. */
#pragma once

#include "common/buffer.h"
#include "common/map.h"
#include "inspect/syntax/syntax.h"

struct python_module {
    const struct syntax *syntax;
    const char *path;
    struct map imported; /* from a name that an import binds to the name that it has at home */
};

struct piece {
    struct buffer shape;
    struct strings mentions;
    struct nodes functions; /* the named ones within it, whose bodies are left out */
    bool is_in_argument;    /* where it is being added to now */
};

/* One name that an import binds; "*" for all. */
struct imported_name {
    const char *bound, *original, *mentions;
};

struct imported_names {
    struct imported_name *items;
    size_t count;
};

bool is_python_import(TSNode node);
struct imported_names imported_names(const struct python_module *module, TSNode statement);
/* The last word of the name by which the file is imported. */
const char *python_module_name(const char *path);
/* The definition within, if it has decorators. */
TSNode undecorated(TSNode node);
/* A null node if the block has none. */
TSNode docstring_of(TSNode block);
void piece_add(struct piece *piece, const struct python_module *module, TSNode node);
/* A definition without its body. What its annotations mention goes to `annotations`. */
void piece_add_header(struct piece *piece, struct piece *annotations,
                      const struct python_module *module, TSNode definition);
