/* Each line of a trace is an object that adds to one owner:
 *
 *     owner                   its key; those of a part come with `at`, a path and a line
 *     ran                     by path, the first lines of the functions; 0 for the file as a script
 *     read, listed, probed    paths
 *     loaded                  the paths of modules
 *     names, keeps, needs     what it mentions, what leads to its value, and other owners
 *     blind                   present if it did what cannot be followed
 *
 * A trace with no line for "all" is not whole. */
#include "inspect/affected/trace.h"

#include "common/files.h"
#include "common/path.h"
#include "inspect/affected/map.h"
#include "inspect/project/index.h"
#include "inspect/project/layout.h"

#include <string.h>

#define TRACE_FILE "trace.jsonl"

struct source {
    struct mapped_file file;
    bool is_split;
    const char **things; /* by line, its innermost part */
    const struct part **statements;
    int lines;
};

struct tracing {
    const struct results *results;
    const struct mapper *mapper;
    const char *top;
    struct map_builder builder;
    struct map sources, targets;
};

static void index_lines(struct source *source)
{
    const struct part_list *parts = &source->file.parts;
    list_each(part, parts)
        source->lines = part->last >= source->lines ? part->last + 1 : source->lines;
    source->things = arena_new(const char *, (size_t)source->lines);
    source->statements = arena_new(const struct part *, (size_t)source->lines);
    list_each(part, parts) {
        const char *thing = thing_named(THING_PART, part_name(source->file.path, part));
        bool is_top = !part->parent || parts->items[part->parent - 1].kind == PART_GUARD;
        for (int line = part->first; line && line <= part->last; line++) {
            source->things[line] = thing;
            if (is_top)
                source->statements[line] = part;
        }
        part->first = part->last = 0; /* the next commit moves them */
    }
}

static const struct source *source_of(struct tracing *tracing, const char *path)
{
    struct source *source = map_get(&tracing->sources, path);
    if (source)
        return source;
    map_put(&tracing->sources, path, source = arena_new(struct source, 1));
    source->is_split = tracing->mapper->split && path_is_plain(path) &&
                       tracing->mapper->split(path, &source->file);
    if (source->is_split) {
        index_lines(source);
        builder_add_file(&tracing->builder, &source->file);
    }
    return source;
}

static void use(struct tracing *tracing, const char *owner, enum thing kind, const char *name)
{
    builder_use(&tracing->builder, owner, thing_named(kind, name));
}

/* A path may lead through a link to the file that a patch changes. */
static void use_path(struct tracing *tracing, const char *owner, enum thing kind, const char *path)
{
    const char *target = map_get(&tracing->targets, path);
    if (!target) {
        const char *resolved = resolved_path(path);
        target = text_equal(resolved, tracing->top) ? "." : NULL;
        target = target ?: (resolved ? path_below(resolved, tracing->top) : NULL) ?: path;
        map_put(&tracing->targets, path, target);
    }
    use(tracing, owner, kind, path);
    if (!text_equal(target, path))
        use(tracing, owner, kind == THING_LOADED ? THING_READ : kind, target);
}

static void use_lines(struct tracing *tracing, const char *owner, const cJSON *lines)
{
    const char *path = lines->string;
    const struct source *source = source_of(tracing, path);
    json_each(item, lines) {
        int line = item->valueint;
        if (line > 0 && line < source->lines && source->things[line])
            builder_use(&tracing->builder, owner, source->things[line]);
        else
            use_path(tracing, owner, THING_READ, path);
        if (line)
            continue;
        list_each(part, &source->file.parts)
            if (part->kind != PART_BODY)
                use(tracing, owner, THING_PART, part_name(path, part));
    }
}

/* NULL for the planted test. Work that has no place in the source counts for every test. */
static const char *owner_of(struct tracing *tracing, const cJSON *event)
{
    const char *owner = json_text(event, "owner", "all");
    const cJSON *path = json_first(json_get(event, "at"));
    if (!cJSON_IsString(path) || !path->next)
        return owner;
    if (results_is_planted(tracing->results, path->valuestring))
        return NULL;
    const struct source *source = source_of(tracing, path->valuestring);
    int line = path->next->valueint;
    if (line < 0 || line >= source->lines || !source->things[line])
        return "all";
    if (!text_equal(owner, "load"))
        return text_format("%s %s", owner, source->things[line] + strlen("p "));
    return text_format("load %s", part_name(path->valuestring, source->statements[line]));
}

static void read_event(struct tracing *tracing, const cJSON *event)
{
    static const struct {
        const char *member;
        enum thing kind;
    } paths[] = {{"read", THING_READ},
                 {"listed", THING_LISTED},
                 {"probed", THING_PROBED},
                 {"loaded", THING_LOADED}},
      words[] = {{"names", THING_NAME}, {"needs", THING_OWNER}, {"blind", THING_UNKNOWN}};
    const char *owner = owner_of(tracing, event);
    if (!owner || results_is_planted(tracing->results, owner))
        return;
    struct strings keeps = json_strings(event, "keeps"), loaded = json_strings(event, "loaded");
    builder_keep(&tracing->builder, owner, &keeps);
    strings_each(path, &loaded)
        if (!results_is_planted(tracing->results, path) && !source_of(tracing, path)->is_split)
            use_path(tracing, "all", THING_READ, path);
    json_each(lines, cJSON_IsObject(json_get(event, "ran")) ? json_get(event, "ran") : NULL)
        use_lines(tracing, owner, lines);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct strings named = json_strings(event, paths[i].member);
        strings_each(path, &named)
            use_path(tracing, owner, paths[i].kind, path);
    }
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        struct strings named = json_strings(event, words[i].member);
        strings_each(word, &named)
            use(tracing, owner, words[i].kind, word);
    }
}

static cJSON *read_trace_file(const struct results *results)
{
    struct buffer trace;
    struct error unreadable;
    if (!file_read_beneath(results->reports, TRACE_FILE, LARGEST_REPORT, &trace, &unreadable))
        return NULL;
    cJSON *events = cJSON_CreateArray(), *event = NULL;
    struct strings lines = text_words(buffer_text(&trace), "\n");
    strings_each(line, &lines) {
        if (!json_parse(line, strlen(line), TRACE_FILE, &event, &unreadable))
            return NULL;
        json_push(events, event);
    }
    return events;
}

const char *map_of_run(struct results *results)
{
    const struct mapper *mapper = results->request->traces ? mapper_of(results->suite) : NULL;
    if (!mapper)
        return NULL;
    struct tracing tracing = {results, mapper, .top = resolved_path(".") ?: "/"};
    bool is_whole = false;
    json_each(event, mapper->read_trace ? mapper->read_trace(results) : read_trace_file(results)) {
        is_whole = is_whole || text_equal(json_text(event, "owner", NULL), "all");
        read_event(&tracing, event);
    }
    strings_each(path, mapper->shared_settings ? project_files() : &(struct strings){0})
        if (name_matches(path_base(path), mapper->shared_settings))
            source_of(&tracing, path);
    return is_whole ? builder_finish(&tracing.builder) : NULL;
}
