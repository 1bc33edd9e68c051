#include "front/prove/replies.h"

#include "common/digest.h"
#include "common/files.h"
#include "common/path.h"
#include "front/cache/cache.h"

#include <string.h>
#include <sys/stat.h>

#define REPLY_VERSION 1
#define LARGEST_ENTRY (32 * MIB)

const char *reply_key(const struct ask_request *request, const char *earlier, const char *question)
{
    const char *const parts[] = {request->provider, request->base_url, request->model,
                                 request->system,   earlier ?: "",     question};
    struct digest digest;
    digest_start(&digest);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        digest_add_text(&digest, parts[i]);
    list_each(turn, &request->messages)
        if (text_equal(turn->role, "assistant"))
            digest_add_text(&digest, turn->content);
    return digest_finish(&digest);
}

/* Among the tests' results, whose bound and pruning it shares. */
static const char *entry_path(const char *key)
{
    const char *directory = NULL;
    struct error unusable;
    return cache_directory("results", &directory, &unusable)
               ? path_join(directory, text_format("reply-%s", key))
               : NULL;
}

const char *reply_cached(const char *key)
{
    const char *path = entry_path(key);
    cJSON *entry = NULL;
    struct error absent;
    if (!path || !json_read_file(path, LARGEST_ENTRY, &entry, &absent) ||
        json_int(entry, "version", 0) != REPLY_VERSION)
        return NULL;
    utimensat(AT_FDCWD, path, NULL, 0);
    return json_text(entry, "reply", NULL);
}

void reply_keep(const char *key, const char *reply)
{
    cJSON *entry = cJSON_CreateObject();
    json_set_number(entry, "version", REPLY_VERSION);
    json_set_text(entry, "reply", reply);
    const char *path = entry_path(key), *text = json_print_exact(entry);
    struct error unusable;
    if (path)
        file_replace(path, text, strlen(text), 0600, &unusable);
}
