/* The danger check: the constructs that a patch introduces, and that no list allows. */
#include "common/path.h"
#include "inspect/checks/danger/constructs.h"
#include "inspect/config.h"

#include <string.h>

#define MOST_FINDINGS 1000

/* The `danger` objects of the operator's policy and of the repository. */
struct lists {
    const cJSON *policy, *repository;
};

static bool check_list(const cJSON *danger, const char *list, const struct rule_set *rules,
                       struct error *err)
{
    const struct {
        const char *key;
        const struct strings *known;
    } members[] = {
        {"rule", &rules->ids}, {"class", &rules->classes}, {"language", &rules->languages}};
    json_each(entry, json_get(danger, list)) {
        for (size_t i = 0; i < COUNT_OF(members); i++) {
            const char *name = json_text(entry, members[i].key, NULL);
            if (name && !rules_know(members[i].known, members[i].key, name, err))
                return fail_context(err, "danger.%s", list);
        }
    }
    return true;
}

static bool check_lists(const cJSON *danger, const char *owner, const struct rule_set *rules,
                        struct error *err)
{
    return (check_list(danger, "allow", rules, err) && check_list(danger, "deny", rules, err)) ||
           fail_context(err, "%s", owner);
}

static bool fits(const cJSON *entry, const char *key, const char *actual)
{
    return text_equal(json_text(entry, key, actual), actual);
}

static const cJSON *entry_for(const cJSON *danger, const char *list,
                              const struct construct *construct)
{
    const struct language *language = construct->file->language;
    json_each(entry, json_get(danger, list)) {
        const char *glob = json_text(entry, "path", NULL);
        if (fits(entry, "rule", construct->rule->id) &&
            fits(entry, "class", construct->rule->class) &&
            fits(entry, "language", language ? language->name : NULL) &&
            (!glob || path_matches(glob, construct->file->file->path)))
            return entry;
    }
    return NULL;
}

static const cJSON *either_entry(const struct lists *lists, const char *list,
                                 const struct construct *construct)
{
    const cJSON *entry = entry_for(lists->policy, list, construct);
    return entry ? entry : entry_for(lists->repository, list, construct);
}

/* A denial beats every allowance. What is allowed in one place excuses nothing in another. */
static struct constructs forbidden(const struct lists *lists, const struct constructs *all)
{
    struct constructs kept = {0};
    for (size_t i = 0; i < all->count; i++) {
        const struct construct *construct = &all->items[i];
        if (either_entry(lists, "deny", construct) ||
            !(construct->rule->allowed || either_entry(lists, "allow", construct)))
            list_push(&kept, *construct);
    }
    return kept;
}

static const char *hint_for(const struct lists *lists, const struct construct *construct)
{
    const cJSON *denial = either_entry(lists, "deny", construct);
    if (denial)
        return text_format("%s denies this with %s; to allow it, narrow that entry of danger.deny",
                           entry_for(lists->policy, "deny", construct) ? "the operator's policy"
                                                                       : CONFIG_FILE,
                           json_print(denial));
    cJSON *entry = cJSON_CreateObject();
    json_set_text(entry, "rule", construct->rule->id);
    json_set_text(entry, "path", construct->file->file->path);
    return text_format("to allow it, first add %s to danger.allow in " CONFIG_FILE
                       ", or pass --trust",
                       json_print(entry));
}

static bool is_mild(const struct lists *lists, const struct construct *construct)
{
    return (construct->reworked ||
            (construct->rule->mild && role_is_testing(construct->file->file->role))) &&
           !either_entry(lists, "deny", construct);
}

static void report(struct review *review, const struct lists *lists,
                   const struct construct *construct)
{
    const struct rule *rule = construct->rule;
    const struct changed_file *file = construct->file->file;
    const char *excerpt =
        text_shorten(text_copy(construct->excerpt, strcspn(construct->excerpt, "\r\n")), 80);
    struct finding *finding =
        review_report(review, "danger", file->path, construct->line, "`%s` %s (%s)%s",
                      text_printable_line(excerpt), rule->reason, rule->id,
                      construct->reworked ? "; it was there before, with other variables" : "");
    finding->rule = rule->id;
    finding->class = rule->class;
    finding->hint = hint_for(lists, construct);
    finding->mild = is_mild(lists, construct);
}

bool search_wants(const struct search *search, const struct pattern *pattern)
{
    return !search->before || strings_contain(&search->classes, pattern->rule->class);
}

void search_gave_up(const struct search *search, const struct reviewed_file *file, const char *why)
{
    review_report(search->review, "unchecked", file->file->path, 0,
                  "the danger check could not finish %s: %s",
                  search->before ? "the base's version" : "this file", why);
}

void search_add(struct search *search, struct construct construct)
{
    SCOPED_LASTING;
    construct.excerpt = lasting_text(construct.excerpt);
    for (enum likeness likeness = 0; likeness < LIKENESSES; likeness++)
        construct.keys[likeness] = lasting_text(construct.keys[likeness]);
    list_push(&search->found, construct);
}

static struct {
    struct lists lists;
    struct rule_set rules;
    struct search search;
} check;

static bool start(struct review *review, struct error *err)
{
    check.lists =
        (struct lists){review->request->danger, json_get(review->changes->config, "danger")};
    check.search =
        (struct search){review, &check.rules, .needs = arena_new(const bool *, review->count)};
    struct strings paths = json_strings(check.lists.policy, "rules");
    return rules_load(&paths, &check.rules, err) &&
           check_lists(check.lists.policy, "the policy", &check.rules, err) &&
           check_lists(check.lists.repository, CONFIG_FILE, &check.rules, err);
}

static void survey(struct reviewed_file *item, struct outline *before, struct outline *after)
{
    (void)before;
    search_survey(&check.search, item, after);
}

static bool find(struct constructs *found, struct error *err)
{
    check.search.found = (struct constructs){0};
    if (!search_syntax(&check.search, err) || !search_texts(&check.search, err))
        return false;
    *found = forbidden(&check.lists, &check.search.found);
    return true;
}

static bool finish(struct review *review, struct error *err)
{
    struct constructs before = {0}, after = {0};
    if (!find(&after, err))
        return false;
    if (after.count == 0)
        return true;
    check.search.before = true;
    for (size_t i = 0; i < after.count; i++)
        strings_add_unique(&check.search.classes, after.items[i].rule->class);
    for (size_t i = 0; i < review->count; i++) {
        SCOPED_FILE(&review->items[i]);
        search_survey(&check.search, &review->items[i], review_outline(&review->items[i], BEFORE));
    }
    if (!find(&before, err))
        return false;
    constructs_pair(&before, &after);

    /* Past the bound, only a finding that could worsen the verdict is still reported. */
    size_t reported = 0, grave = 0;
    for (size_t i = 0; i < after.count; i++) {
        const struct construct *construct = &after.items[i];
        bool is_grave = !is_mild(&check.lists, construct);
        if ((construct->paired && !construct->reworked) ||
            (reported >= MOST_FINDINGS && (grave > 0 || !is_grave)))
            continue;
        report(review, &check.lists, construct);
        reported++;
        grave += is_grave;
    }
    return true;
}

const struct source_check danger_check = {start, survey, finish};
