#include "front/gate/base_cache.h"

#include "common/digest.h"
#include "common/files.h"
#include "common/path.h"
#include "front/cache/cache.h"

#include <errno.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* An entry is this, the digest of the rest, a newline, and the facts as JSON. */
#define ENTRY_HEADER "testcell-result 1 "
#define FRESH_SECONDS 600
#define LARGEST_ENTRY (256 * MIB)

/* The adapters are built into the inspector, so another build may give other results. */
static const char *inspector_identity(void)
{
    const char *path = NULL;
    struct error ignored;
    struct stat status;
    if (!program_path("testcell-inspect", &path, &ignored) || stat(path, &status) < 0)
        return NULL;
    return text_format("%jd %jd.%ld", (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec,
                       status.st_mtim.tv_nsec);
}

const char *base_cache_key(const struct gate *gate, size_t suite, const char *kind,
                           const char *content)
{
    const char *directory = NULL, *inspector = inspector_identity();
    struct error ignored;
    if (gate->request->cold || network_reaches_out(&gate->sandbox) || !inspector ||
        !cache_directory("results", &directory, &ignored) ||
        path_within(directory, gate->sandbox.workspace) ||
        (!content && !subject_base_fingerprint(&gate->subject, &content, &ignored)))
        return NULL;
    const char *const parts[] = {
        kind,
        inspector,
        content,
        gate->sandbox.workspace,
        sandbox_fingerprint(&gate->sandbox),
        gate->base.dependencies.fingerprint,
        gate->base.suites[suite].fingerprint,
        json_print_exact(suite_description_write(gate->base.suites[suite].description)),
    };
    struct digest key;
    digest_start(&key);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        digest_add_text(&key, parts[i]);
    return digest_finish(&key);
}

static int open_entry(const struct gate *gate, size_t suite, const char *kind, bool any_base)
{
    const char *key = base_cache_key(gate, suite, kind, any_base ? "" : NULL), *directory = NULL;
    struct error ignored;
    if (!key || !cache_directory("results", &directory, &ignored))
        return -1;
    return open(path_join(directory, key), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
}

cJSON *base_cache_peek(const struct gate *gate, size_t suite, const char *kind)
{
    SCOPED_FD entry = open_entry(gate, suite, kind, false);
    return base_cache_read(entry);
}

static int locked(int entry)
{
    if (entry >= 0 && TEMP_FAILURE_RETRY(flock(entry, LOCK_EX)) < 0)
        close_fd(&entry);
    return entry;
}

int base_cache_claim(const struct gate *gate, size_t suite, const char *kind)
{
    return locked(open_entry(gate, suite, kind, false));
}

int base_cache_claim_for_any_base(const struct gate *gate, size_t suite, const char *kind)
{
    return locked(open_entry(gate, suite, kind, true));
}

static const char *header_for(const char *body, size_t length)
{
    return text_format(ENTRY_HEADER "%s\n", digest_of(body, length));
}

cJSON *base_cache_read(int entry)
{
    struct buffer content = {.limit = LARGEST_ENTRY};
    struct error ignored;
    if (entry < 0 || !buffer_read(&content, entry, "the cache", &ignored))
        return NULL;
    const char *newline = memchr(content.data, '\n', content.length);
    if (!newline)
        return NULL;
    const char *body = newline + 1;
    size_t length = content.length - (size_t)(body - content.data);
    cJSON *facts = NULL;
    if (text_starts(content.data, header_for(body, length)) &&
        json_parse(body, length, "the cache", &facts, &ignored))
        futimens(entry, NULL);
    return facts;
}

void base_cache_write(int entry, const cJSON *facts)
{
    if (entry < 0 || ftruncate(entry, 0) < 0 || lseek(entry, 0, SEEK_SET) < 0)
        return;
    const char *body = json_print_exact(facts), *header = header_for(body, strlen(body));
    if (write_all(entry, header, strlen(header)))
        write_all(entry, body, strlen(body));
}

bool base_cache_is_recent(const cJSON *facts)
{
    double age = (double)time(NULL) - json_number(facts, "since", 0);
    return age >= 0 && age < FRESH_SECONDS;
}

bool base_cache_is_fresh(const struct gate *gate, const cJSON *facts)
{
    return gate->request->batch && base_cache_is_recent(facts) &&
           text_equal(json_text(facts, "batch", NULL), gate->request->batch);
}

void base_cache_stamp(const struct gate *gate, cJSON *facts)
{
    json_set_text(facts, "batch", gate->request->batch);
    json_set_number(facts, "since", (double)time(NULL));
}
