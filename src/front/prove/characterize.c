/* Turns proposed calls into tests whose expected values come from running the code. */
#include "common/digest.h"
#include "common/languages.h"
#include "common/path.h"
#include "front/progress/progress.h"
#include "front/prove/proof.h"

#include <string.h>

#define MOST_CALLS 100
#define STEADY_RUNS 3
#define MOST_ROUNDS 5
#define SECTION_MARK "--------\n"
#define OBSERVED "observed<<"
#define OBSERVED_END ">>observed"

/* The sections of a template. A probe fails on purpose, with what it saw as a string literal. */
enum section { SECTION_HEAD, SECTION_PROBE, SECTION_CHECK, SECTION_TAIL };

struct call {
    const char *expression;
    const char *expected; /* NULL if it was not observed, or was dropped */
};

struct recording {
    const struct test_home *home;
    const char *setup;
    struct call *items;
    size_t count;
};

static const char *section_of(const struct recording *recording, enum section section)
{
    const char *path = recording->home->path;
    const char *text = prompt_text("recorded-javascript");
    facts_each(row, "proved")
        text = fact_matches(row->items[1], path) ? prompt_text(row->items[2]) : text;
    for (enum section at = SECTION_HEAD; at < section; at++)
        text = strstr(text, SECTION_MARK) + strlen(SECTION_MARK);
    const char *end = strstr(text, SECTION_MARK);
    return end ? text_copy(text, (size_t)(end - text)) : text;
}

/* Replaces each ${NAME} that `values` has, in one pass. */
static void fill(const char *template, const cJSON *values, struct buffer *out)
{
    for (const char *at = NULL; (at = strstr(template, "${"));) {
        const char *name = text_copy(at + 2, strcspn(at + 2, "}"));
        const char *value = json_text(values, name, NULL);
        buffer_add(out, template, (size_t)(at - template));
        buffer_add_text(out, value ?: "${");
        template = at + 2 + (value ? strlen(name) + 1 : 0);
    }
    buffer_add_text(out, template);
}

static const char *script_imports(const struct test_home *home)
{
    const char *runner = home->runner;
    const char *imports[][2] = {
        {"assert", "node:assert"},
        {"{ inspect }", "node:util"},
        {"{ test }", text_equal(runner, "vitest") ? "vitest" : "node:test"},
    };
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(imports) - text_equal(runner, "jest"); i++)
        buffer_format(&text,
                      text_equal(home->loader, "import") ? "import %s from '%s';\n"
                                                         : "const %s = require('%s');\n",
                      imports[i][0], imports[i][1]);
    return text.data;
}

/* Makes the file, in place of the last one. */
static bool render(struct proof *proof, const struct recording *recording, enum section kind,
                   struct proposal **proposal, struct error *err)
{
    const char *target = proof->targets.items[0], *path = recording->home->path;
    cJSON *values = cJSON_CreateObject(), *files = cJSON_CreateObject();
    json_set_text(values, "setup", text_trim(recording->setup));
    json_set_text(values, "target", text_printable_line(path_base(target)));
    json_set_text(values, "package", recording->home->package ?: "");
    json_set_text(values, "imports", script_imports(recording->home));
    /* In some languages, names are shared with the package's other recordings. */
    json_set_text(values, "unique", text_format("%.6s", digest_of(target, strlen(target))));
    struct buffer text = {0};
    fill(section_of(recording, SECTION_HEAD), values, &text);
    for (size_t i = 0; i < recording->count; i++) {
        json_set_text(values, "number", text_format("%03zu", i + 1));
        json_set_text(values, "call", recording->items[i].expression);
        json_set_text(values, "expected", recording->items[i].expected);
        if (kind == SECTION_PROBE || recording->items[i].expected)
            fill(section_of(recording, kind), values, &text);
    }
    fill(section_of(recording, SECTION_TAIL), values, &text);
    json_set_text(files, path, text.data);
    struct proposals placed = {0};
    proof->proposals = (struct proposals){0};
    if (!proposals_place(proof, files, &placed, err))
        return false;
    *proposal = placed.count ? placed.items[0] : NULL;
    return (*proposal && (*proposal)->path) || fail(err, "no suite can run a test at %s", path);
}

/* A test's name ends with the number of its call. */
static const struct run_test *test_of_call(const struct outcome *outcome, size_t index)
{
    for (size_t i = 0; i < outcome->count; i++)
        if (text_ends(outcome->items[i].id, text_format("%03zu", index + 1)))
            return &outcome->items[i];
    return NULL;
}

/* NULL also for what says more of the call, or of this process, than of the code. */
static const char *observed_in(const struct run_test *test)
{
    static const char *const signs[] = {"NameError", "ReferenceError", "is not a function",
                                        " at 0x", "(0xc0"};
    const char *start = test && test->message ? strstr(test->message, OBSERVED) : NULL;
    const char *end = start ? strstr(start, OBSERVED_END) : NULL;
    if (!end)
        return NULL;
    start += strlen(OBSERVED);
    const char *literal = text_copy(start, (size_t)(end - start));
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(literal, signs[i]))
            return NULL;
    bool quoted = end - start > 1 && strchr("'\"", *start) && end[-1] == *start;
    return quoted && !strchr(literal, '\n') ? literal : NULL;
}

static size_t count_expected(const struct recording *recording)
{
    size_t count = 0;
    for (size_t i = 0; i < recording->count; i++)
        count += recording->items[i].expected != NULL;
    return count;
}

/* `complaint` is NULL if any value was seen. */
static bool observe(struct proof *proof, const cJSON *files, struct recording *recording,
                    const char **complaint, struct error *err)
{
    *recording = (struct recording){.home = recording->home,
                                    .setup = json_text(files, "setup", recording->setup ?: "")};
    struct strings lines = text_split(json_text(files, "calls", ""), '\n');
    strings_each(line, &lines) {
        char *call = text_trim(line);
        if (text_ends(call, ";"))
            call[strlen(call) - 1] = '\0';
        if (*call && *call != '#' && !text_starts(call, "//") && recording->count < MOST_CALLS)
            list_push(recording, (struct call){call, NULL});
    }
    *complaint = "there is no file called `calls`, with one expression on each line";
    if (!recording->count)
        return true;
    struct proposal *proposal = NULL;
    progress("running %zu call%s", recording->count, plural(recording->count));
    if (!render(proof, recording, SECTION_PROBE, &proposal, err))
        return false;
    struct suite_run *run = arena_new(struct suite_run, 1);
    *run = proposal_run(proof, proposal, &proof->gate.patched);
    if (!suite_run_all(&proof->gate.sandbox, run, 1, err))
        return false;
    for (size_t i = 0; i < recording->count; i++)
        recording->items[i].expected = observed_in(test_of_call(&run->outcome, i));
    const char *first = run->outcome.count ? run->outcome.items[0].message : NULL;
    const struct run_break *broken = outcome_first_break(&run->outcome);
    *complaint = count_expected(recording) ? NULL : broken ? broken->message : first ?: "no call ran";
    return true;
}

/* Calls may share state, so the rest are tried again whenever one is dropped. */
static bool keep_stable(struct proof *proof, struct recording *recording, struct error *err)
{
    for (unsigned round = 0; round < MOST_ROUNDS && count_expected(recording); round++) {
        size_t count = count_expected(recording);
        struct proposal *proposal = NULL;
        struct suite_run *runs = arena_new(struct suite_run, STEADY_RUNS);
        progress("checking that %zu result%s stay the same", count, plural(count));
        if (!render(proof, recording, SECTION_CHECK, &proposal, err))
            return false;
        for (size_t i = 0; i < STEADY_RUNS; i++)
            runs[i] = proposal_run(proof, proposal, &proof->gate.patched);
        runs[0].plan.coverage = proof->targets;
        if (!suite_run_all(&proof->gate.sandbox, runs, STEADY_RUNS, err))
            return false;
        for (size_t i = 0; i < STEADY_RUNS * recording->count; i++) {
            const struct run_test *test =
                test_of_call(&runs[i % STEADY_RUNS].outcome, i / STEADY_RUNS);
            if (!test || test->status != TEST_PASSED)
                recording->items[i / STEADY_RUNS].expected = NULL;
        }
        if (count_expected(recording) == count) {
            proposal->passed = count;
            proof_add_coverage(proof, &runs[0].outcome);
            return true;
        }
    }
    return fail(err, "no call of %s gives the same result in every run", proof->targets.items[0]);
}

bool characterize(struct proof *proof, struct error *err)
{
    const char *given = proof->request->proposals, *complaint = NULL;
    cJSON *files = NULL;
    struct context_reply context;
    if (!proof_context(proof, &context, err))
        return false;
    struct recording recording = {.home = context.homes.items};
    if (!recording.home)
        return fail(err, "--characterize takes a file of a project in %s, and %s is none of these",
                    proved_languages(), proof->targets.items[0]);
    if (!(given ? proposals_read(given, &files, err) : ask_for_files(proof, &context, &files, err)))
        return false;
    if (!files)
        return true;
    if (!observe(proof, files, &recording, &complaint, err))
        return false;
    if (complaint && !given &&
        !(ask_for_repair(proof, complaint, &files, err) &&
          observe(proof, files, &recording, &complaint, err)))
        return false;
    if (complaint)
        return fail(err, "none of the proposed calls gave a result\n%s", complaint);
    if (!keep_stable(proof, &recording, err))
        return false;
    for (size_t i = 0; i < recording.count; i++)
        if (!recording.items[i].expected)
            strings_add(&proof->notes, text_format("left out, as it has no stable result: %s",
                                                   recording.items[i].expression));
    return true;
}
