/* The calls verb: prepares the recording of calls and their replay. */
#include "inspect/checks/deep/calls.h"

#include "common/embedded.h"
#include "common/files.h"
#include "common/map.h"
#include "common/path.h"
#include "inspect/verbs.h"

#include <stdlib.h>
#include <string.h>

#define MOST_NUMBERS 12
/* A larger argument could be a count of things to make. */
#define LARGEST_NUMBER 100000

struct preparation {
    const struct recorder *recorder;
    const char *layer, *support;
    cJSON *settings;
    struct calls_reply *reply;
};

void rewrite_insert(struct rewrite *rewrite, size_t at, const char *text)
{
    if (at > rewrite->copied) {
        buffer_add(&rewrite->text, rewrite->syntax->text + rewrite->copied, at - rewrite->copied);
        rewrite->copied = at;
    }
    buffer_add_text(&rewrite->text, text);
}

const char *quoted_literal(const char *text)
{
    return json_print(cJSON_CreateString(text));
}

/* The numbers that a function mentions are where its boundaries are likely to lie. */
static void add_numbers(const struct syntax *syntax, TSNode function, struct strings *numbers)
{
    struct nodes found = node_find_kind(syntax, function, IS_SCALAR);
    for (size_t i = 0; i < found.count && numbers->count < MOST_NUMBERS; i++) {
        char *end = NULL;
        double value = strtod(node_text(syntax, found.items[i]), &end);
        if (!*end && value <= LARGEST_NUMBER)
            strings_add_unique(numbers, text_format("%g", value));
    }
}

/* Unchanged functions are listed too: they are the way to private helpers and to constants. */
static void list_functions(const struct revision *revision, const struct callables *callables,
                           cJSON *functions)
{
    struct map by_name = {0};
    struct callables old =
        revision->before ? revision->after->syntax->language->recorder->callables(revision->before)
                         : (struct callables){0};
    for (size_t i = 0; i < old.count; i++)
        map_put(&by_name, old.items[i].name, &old.items[i]);
    for (size_t i = 0; i < callables->count; i++) {
        const struct callable *new = &callables->items[i],
                              *was = revision->before ? map_get(&by_name, new->name) : NULL;
        struct strings numbers = {0};
        add_numbers(revision->after->syntax, new->node, &numbers);
        if (was)
            add_numbers(revision->before->syntax, was->node, &numbers);
        cJSON *entry = json_object_at(functions, new->name);
        json_set_number(entry, "line", node_line(new->node));
        json_set_strings(entry, "numbers", &numbers);
        json_set_bool(entry, "changed",
                      !was || !text_equal(node_shape(revision->before->syntax, was->node),
                                          node_shape(revision->after->syntax, new->node)));
    }
}

static bool prepare_file(const struct preparation *preparation, const struct change_set *changes,
                         const char *path, struct error *err)
{
    struct revision revision;
    const struct language *language = revision_language(changes, path);
    if (!language || language->recorder != preparation->recorder ||
        revision_load(changes, path, &revision))
        return true;
    struct callables callables = preparation->recorder->callables(revision.after);
    list_functions(&revision, &callables,
                   json_object_at(json_object_at(preparation->settings, "files"), path));
    strings_add(&preparation->reply->instrumented, path);
    struct rewrite rewrite = {.syntax = revision.after->syntax};
    preparation->recorder->instrument(&rewrite, path, &callables, preparation->support);
    return file_write_beneath(preparation->layer, path, buffer_text(&rewrite.text),
                              rewrite.text.length, revision.file->after.executable ? 0755 : 0644,
                              err);
}

static bool write_support(const struct preparation *preparation,
                          const struct suite_description *suite, struct error *err)
{
    const char *directory = suite->directory;
    if (preparation->recorder->roots) {
        struct strings roots = preparation->recorder->roots(directory);
        json_set_strings(preparation->settings, "roots", &roots);
    }
    json_set_text(preparation->settings, "directory", directory);
    json_set_text(preparation->settings, "runner",
                  json_text(suite->own, "runner", suite->framework));
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (text_starts(file->path, preparation->recorder->scripts) &&
            !file_write_beneath(preparation->support, path_base(file->path), file->content,
                                file->length, 0644, err))
            return false;
    const char *text = json_print(preparation->settings);
    return file_write_beneath(preparation->support, "settings.json", text, strlen(text), 0644, err);
}

bool verb_calls(const struct calls_request *request, struct calls_reply *reply, struct error *err)
{
    const struct suite_description *suite = request->suite;
    const char *out = request->out;
    struct preparation preparation = {.layer = path_join(out, "layer"),
                                      .support = path_join(out, "support"),
                                      .settings = cJSON_CreateObject(),
                                      .reply = reply};
    languages_each(language)
        if (language->recorder && text_starts(path_base(suite->tool), language->recorder->tool))
            preparation.recorder = language->recorder;
    if (!preparation.recorder)
        return true;
    struct change_set changes;
    if (!change_set_load(&request->change, &changes, err) ||
        !make_directories(preparation.layer, 0755, err) ||
        !make_directories(preparation.support, 0755, err))
        return false;
    strings_each(path, &request->paths)
        if (!prepare_file(&preparation, &changes, path, err))
            return false;
    reply->replay = preparation.recorder->replay;
    return write_support(&preparation, suite, err);
}
