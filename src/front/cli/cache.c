/* testcell cache: what is kept between runs. */
#include "front/cache/cache.h"
#include "common/files.h"
#include "common/path.h"
#include "common/policy.h"
#include "front/cli/command.h"
#include "front/dependencies/layer.h"

#include <stdio.h>

struct cache_options {
    const char *policy;
    uint64_t max_size;
    bool all, json;
};

#define FIELD(name) offsetof(struct cache_options, name)

static const struct option_spec specs[] = {
    {"max-size", "SIZE", OPTION_SIZE, FIELD(max_size),
     "prune to this size (default: the policy's cache.max_size)", NULL},
    {"all", NULL, OPTION_FLAG, FIELD(all), "prune all that is not in use", NULL},
    {"json", NULL, OPTION_FLAG, FIELD(json), "list as JSON", NULL},
    {"policy", "NAME|FILE", OPTION_TEXT, FIELD(policy), "default, strict, or a policy file",
     "TESTCELL_POLICY"},
    {0},
};

static const struct option_group groups[] = {{specs, 0}, {0}};

static const char *rounded(uint64_t size)
{
    const char *unit = "KMGT";
    uint64_t scale = KIB;
    for (; size / scale >= KIB && unit[1]; unit++)
        scale *= KIB;
    return text_format("%.1f%c", (double)size / (double)scale, *unit);
}

static cJSON *describe_layer(const struct cache_entry *entry)
{
    cJSON *stored = NULL, *layer = cJSON_CreateObject();
    struct error unfinished;
    json_read_file(path_join(entry->path, LAYER_ENTRY_FILE), MIB, &stored, &unfinished);
    char used[sizeof "2000-01-01T00:00:00Z"] = "";
    struct tm parts;
    if (gmtime_r(&entry->used.tv_sec, &parts))
        strftime(used, sizeof used, "%FT%TZ", &parts);
    json_set_text(layer, "path", entry->path);
    json_set_text(layer, "ecosystem",
                  entry->partial ? "partial" : json_text(stored, "ecosystem", "?"));
    json_set_text(layer, "workspace", json_text(stored, "workspace", ""));
    json_set_number(layer, "size", (double)entry->size);
    json_set_text(layer, "used", used);
    return layer;
}

static bool list(uint64_t limit, bool as_json, struct error *err)
{
    struct cache_entries entries;
    if (!cache_list(&entries, err))
        return false;
    cJSON *listing = cJSON_CreateObject();
    json_set_number(listing, "schema", 1);
    cJSON *layers = json_array_at(listing, "layers");
    uint64_t total = 0;
    size_t results = 0, builds = 0;
    for (size_t i = entries.count; i-- > 0;) {
        total += entries.items[i].size;
        if (text_equal(entries.items[i].kind, "layers"))
            json_push(layers, describe_layer(&entries.items[i]));
        else if (text_equal(entries.items[i].kind, "results"))
            results++;
        else
            builds += is_directory(entries.items[i].path);
    }
    json_set_number(listing, "results", (double)results);
    json_set_number(listing, "builds", (double)builds);
    json_set_number(listing, "size", (double)total);
    json_set_number(listing, "max_size", (double)limit);
    if (as_json)
        return puts(json_print(listing)) >= 0 || fail_errno(err, "cannot write the list");
    json_each(layer, layers)
        printf("%-8s %8s  %s  %s\n", text_printable_line(json_text(layer, "ecosystem", "")),
               rounded((uint64_t)json_number(layer, "size", 0)), json_text(layer, "used", ""),
               text_printable_line(json_text(layer, "workspace", "")));
    size_t count = (size_t)cJSON_GetArraySize(layers);
    if (builds)
        printf("%zu build%s, ", builds, plural(builds));
    printf("%zu layer%s and %zu test result%s: %s of %s\n", count, plural(count), results,
           plural(results), rounded(total), rounded(limit));
    return true;
}

static bool prune(uint64_t limit, struct error *err)
{
    struct cache_removed removed;
    if (!cache_prune(limit, &removed, err))
        return false;
    printf("Removed %zu item%s (%s)%s\n", removed.count, plural(removed.count),
           rounded(removed.size),
           removed.in_use ? text_format("; %zu in use", removed.in_use) : "");
    return true;
}

static bool act(const struct cache_options *options, const char *action, struct error *err)
{
    cJSON *policy = NULL;
    uint64_t limit = options->max_size;
    if (!text_is(action, "list", "prune"))
        return fail(err, "say what to do: testcell cache list, or testcell cache prune");
    if (!limit && !(policy_load(options->policy, &policy, err) && cache_limit(policy, &limit, err)))
        return false;
    return text_equal(action, "list") ? list(limit, options->json, err)
                                      : prune(options->all ? 0 : limit, err);
}

static int run(void *values, const struct strings *operands)
{
    struct error err;
    if (act(values, operands->count == 1 ? operands->items[0] : "", &err))
        return 0;
    error_print("testcell", &err);
    return EXIT_STOPPED;
}

const struct command cache_command = {
    .name = "cache",
    .operands = "list|prune",
    .summary = "List or prune cached dependencies and test results",
    .groups = groups,
    .values_size = sizeof(struct cache_options),
    .run = run,
};
