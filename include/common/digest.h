/* Content hashes (BLAKE2b, from libsodium) and unpredictable names. */
#pragma once

#include <sodium.h>
#include <stdbool.h>

struct digest {
    crypto_generichash_state state;
};

void digest_start(struct digest *digest);
/* Each piece is framed, so that two different lists of pieces never hash alike. */
void digest_add(struct digest *digest, const void *bytes, size_t length);
void digest_add_text(struct digest *digest, const char *text);
bool digest_add_fd(struct digest *digest, int fd);
/* 64 hexadecimal digits. */
const char *digest_finish(struct digest *digest);
const char *digest_of(const void *bytes, size_t length);
/* Lower-case letters. */
const char *random_name(size_t length);
