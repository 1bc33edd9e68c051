/* A source file's bytes as the text that its compiler or interpreter would read. */
#pragma once

#include "common/buffer.h"
#include "inspect/syntax/grammar.h"

/* Valid UTF-8 with no NUL or byte-order mark. Fails where we cannot tell what would be read. */
bool source_decode(const struct grammar *grammar, const char *bytes, size_t length,
                   struct buffer *text, struct error *err);
/* Fails on an unknown encoding, and on bytes that are not valid in it. */
bool source_convert(const char *from, const char *to, const char *bytes, size_t length,
                    struct buffer *text, struct error *err);
