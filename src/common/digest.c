#include "common/digest.h"

#include "common/text.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

void digest_start(struct digest *digest)
{
    /* This picks the processor's fastest code; without it the portable code is used. */
    int ready = sodium_init();
    (void)ready;
    crypto_generichash_init(&digest->state, NULL, 0, crypto_generichash_BYTES);
}

void digest_add(struct digest *digest, const void *bytes, size_t length)
{
    uint64_t frame = length;
    crypto_generichash_update(&digest->state, (const unsigned char *)&frame, sizeof frame);
    if (length)
        crypto_generichash_update(&digest->state, bytes, length);
}

void digest_add_text(struct digest *digest, const char *text)
{
    digest_add(digest, text, text ? strlen(text) + 1 : 0);
}

bool digest_add_fd(struct digest *digest, int fd)
{
    struct digest content;
    digest_start(&content);
    unsigned char chunk[64 * KIB];
    for (ssize_t got = 0; (got = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk))) != 0;) {
        if (got < 0)
            return false;
        crypto_generichash_update(&content.state, chunk, (size_t)got);
    }
    crypto_generichash_final(&content.state, chunk, crypto_generichash_BYTES);
    digest_add(digest, chunk, crypto_generichash_BYTES);
    return true;
}

const char *digest_finish(struct digest *digest)
{
    unsigned char sum[crypto_generichash_BYTES];
    crypto_generichash_final(&digest->state, sum, sizeof sum);
    size_t size = 2 * sizeof sum + 1;
    return sodium_bin2hex(arena_alloc(size, 1), size, sum, sizeof sum);
}

const char *digest_of(const void *bytes, size_t length)
{
    struct digest digest;
    digest_start(&digest);
    digest_add(&digest, bytes, length);
    return digest_finish(&digest);
}

const char *random_name(size_t length)
{
    char *name = arena_alloc(length + 1, 1);
    for (size_t i = 0; i < length; i++)
        name[i] = (char)('a' + randombytes_uniform(26));
    return name;
}
