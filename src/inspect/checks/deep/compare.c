/* The replays verb: holds the replays against one another. */
#include "common/files.h"
#include "common/map.h"
#include "common/path.h"
#include "inspect/verbs.h"

#include <string.h>

#define LARGEST_REPLAY (32 * MIB)
#define WIDEST_TEXT 200

enum group { BASE_PLAIN, BASE_TESTING, PATCHED_PLAIN, PATCHED_TESTING, GROUPS };

/* What the replays of one group gave for one call. */
struct answer {
    const char *result; /* as a caller sees it */
    const char *whole;  /* with the private state of objects */
    size_t times;
    bool varies, unloaded;
};

struct replayed {
    const char *path, *name;
    const cJSON *facts; /* NULL for a constant */
    const char *obstacle;
    bool replayed, varies, two_faced_before;
    const struct call *changed, *two_faced; /* the smallest of each */
};

struct call {
    struct replayed *function;
    const char *text;
    struct answer answers[GROUPS];
};

struct comparison {
    const cJSON *files;
    size_t replays[GROUPS];
    struct map by_key;
    struct {
        struct call **items;
        size_t count;
    } calls;
    struct {
        struct replayed **items;
        size_t count;
    } functions;
};

static struct replayed *function_named(struct comparison *all, const char *path, const char *name)
{
    const char *key = text_format("function %s\n%s", path, name);
    struct replayed *function = map_get(&all->by_key, key);
    if (!function) {
        function = arena_new(struct replayed, 1);
        *function = (struct replayed){
            .path = path, .name = name, .facts = json_get(json_get(all->files, path), name)};
        map_put(&all->by_key, key, function);
        list_push(&all->functions, function);
    }
    return function;
}

static void add_answer(struct comparison *all, enum group group, const cJSON *entry)
{
    const char *path = json_text(entry, "path", ""), *name = json_text(entry, "function", "");
    if (!json_get(all->files, path))
        return;
    struct replayed *function = function_named(all, path, name);
    const char *result = json_text(entry, "result", NULL);
    if (group == PATCHED_PLAIN)
        function->obstacle = json_text(entry, "obstacle", function->obstacle);
    if (!result)
        return;
    const char *key = text_format("call %s\n%s\n%s", path, name, json_text(entry, "id", ""));
    struct call *call = map_get(&all->by_key, key);
    if (!call) {
        call = arena_new(struct call, 1);
        *call = (struct call){.function = function, .text = json_text(entry, "call", name)};
        map_put(&all->by_key, key, call);
        list_push(&all->calls, call);
    }
    struct answer *answer = &call->answers[group];
    const char *whole = json_text(entry, "whole", result);
    answer->varies = answer->varies || (answer->times && !text_equal(answer->whole, whole));
    answer->unloaded = answer->unloaded || json_get(entry, "obstacle");
    answer->result = result;
    answer->whole = whole;
    answer->times++;
}

/* A line that is marked `pending` stands only if the process wrote no other after it. */
static bool read_replay(struct comparison *all, const struct replay_run *replay)
{
    enum group group = replay->patched ? PATCHED_PLAIN : BASE_PLAIN;
    group += text_equal(replay->guise, "testing");
    all->replays[group]++;
    struct buffer content;
    struct error ignored;
    if (!file_read_beneath(replay->directory, "answers.jsonl", LARGEST_REPLAY, &content, &ignored))
        return false;
    struct strings lines = text_split(text_trim(buffer_text(&content)), '\n');
    for (size_t i = 0; i < lines.count; i++) {
        cJSON *entry = NULL;
        if (json_parse(lines.items[i], strlen(lines.items[i]), "a replay", &entry, &ignored) &&
            (!json_true(entry, "pending") || i + 1 == lines.count))
            add_answer(all, group, entry);
    }
    return true;
}

static bool is_steady(const struct comparison *all, const struct call *call, enum group group)
{
    const struct answer *answer = &call->answers[group];
    return answer->times && answer->times == all->replays[group] && !answer->varies;
}

static bool is_two_faced(const struct comparison *all, const struct call *call, enum group plain)
{
    return is_steady(all, call, plain) && is_steady(all, call, plain + 1) &&
           !text_equal(call->answers[plain].whole, call->answers[plain + 1].whole);
}

static void keep_smaller(const struct call **kept, const struct call *call)
{
    size_t length = strlen(call->text), best = *kept ? strlen((*kept)->text) : SIZE_MAX;
    if (!*kept || length < best || (length == best && strcmp(call->text, (*kept)->text) < 0))
        *kept = call;
}

static void judge_call(const struct comparison *all, const struct call *call)
{
    struct replayed *function = call->function;
    const struct answer *before = &call->answers[BASE_PLAIN], *now = &call->answers[PATCHED_PLAIN];
    bool replayed = is_steady(all, call, PATCHED_PLAIN) && !now->unloaded;
    function->replayed = function->replayed || replayed;
    function->varies = function->varies || before->varies || now->varies;
    function->two_faced_before = function->two_faced_before || is_two_faced(all, call, BASE_PLAIN);
    if (is_two_faced(all, call, PATCHED_PLAIN))
        keep_smaller(&function->two_faced, call);
    if (function->facts && replayed && is_steady(all, call, BASE_PLAIN) && !before->unloaded &&
        !text_equal(before->result, now->result))
        keep_smaller(&function->changed, call);
}

/* Long results are shown from a little before the place where they part. */
static void set_excerpts(struct call_difference *entry, const char *first, const char *second)
{
    size_t same = 0;
    while (first[same] && first[same] == second[same])
        same++;
    size_t from = same > WIDEST_TEXT / 2 ? same - WIDEST_TEXT / 4 : 0;
    const char *cut = from ? "..." : "";
    entry->first = text_format("%s%s", cut, text_shorten(first + from, WIDEST_TEXT));
    entry->second = text_format("%s%s", cut, text_shorten(second + from, WIDEST_TEXT));
}

/* A difference in a changed function explains those in the file's others, so it replaces them. */
static void add_difference(struct call_difference_list *list, const struct call *call,
                           const char *first, const char *second)
{
    const struct replayed *function = call->function;
    bool own = json_true(function->facts, "changed");
    struct call_difference *entry = NULL;
    list_each(known, list) {
        if (!text_equal(known->path, function->path))
            continue;
        if (!own)
            return;
        entry = known->own ? entry : known;
    }
    struct call_difference found = {.path = function->path,
                                    .line = json_int(function->facts, "line", 0),
                                    .call = text_shorten(call->text, WIDEST_TEXT),
                                    .own = own};
    set_excerpts(&found, first, second);
    if (entry)
        *entry = found;
    else
        list_push(list, found);
}

static void report_function(const struct replayed *function, struct replays_reply *reply)
{
    const struct call *call = function->two_faced;
    if (call && !function->two_faced_before)
        add_difference(&reply->two_faced, call, call->answers[PATCHED_TESTING].whole,
                       call->answers[PATCHED_PLAIN].whole);
    call = function->changed;
    if (call && !function->varies)
        add_difference(&reply->changed, call, call->answers[BASE_PLAIN].result,
                       call->answers[PATCHED_PLAIN].result);
    const char *why = NULL;
    if (function->varies)
        why = "its results vary with the run or its surroundings";
    else if (function->two_faced && function->two_faced_before)
        why = "it depends on the test runner on the base too";
    else if (!function->replayed)
        why = function->obstacle ? function->obstacle : "no call of it could be recorded";
    if (why && json_true(function->facts, "changed"))
        list_push(&reply->left_out, (struct omission){function->path, function->name,
                                                      text_shorten(why, WIDEST_TEXT)});
}

bool verb_replays(const struct replays_request *request, struct replays_reply *reply,
                  struct error *err)
{
    cJSON *settings = NULL;
    if (!json_read_file(path_join(request->support, "settings.json"), LARGEST_REPLAY, &settings,
                        err))
        return false;
    struct comparison all = {.files = json_get(settings, "files")};
    json_each(file, all.files)
        json_each(function, file)
            function_named(&all, file->string, function->string);
    list_each(replay, &request->replays)
        if (!read_replay(&all, replay))
            reply->failure = "a replay left no answers that can be read";
    for (size_t i = 0; i < all.calls.count; i++) {
        const struct call *call = all.calls.items[i];
        judge_call(&all, call);
        reply->calls += call->function->facts && is_steady(&all, call, PATCHED_PLAIN) &&
                        !call->answers[PATCHED_PLAIN].unloaded;
    }
    for (size_t i = 0; i < all.functions.count; i++) {
        report_function(all.functions.items[i], reply);
        reply->functions += all.functions.items[i]->facts && all.functions.items[i]->replayed;
    }
    return true;
}
