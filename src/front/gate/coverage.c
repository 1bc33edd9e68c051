/* Asks whether a passing test executed each changed function. */
#include "front/gate/coverage.h"

#include "front/gate/probes.h"
#include "front/progress/progress.h"

#define LAST_LINE 1000000
#define MOST_RANGES 12

/* In rising order of precedence, where several suites measure one file. */
enum line_state { LINE_INERT, LINE_MISSED, LINE_COVERED };

static enum line_state state_at(const struct buffer *states, int line)
{
    return line > 0 && (size_t)line < states->length ? (enum line_state)states->data[line]
                                                     : LINE_INERT;
}

static void raise_state(struct buffer *states, int line, enum line_state state)
{
    if (line <= 0 || line > LAST_LINE || state <= state_at(states, line))
        return;
    while (states->length <= (size_t)line)
        buffer_add(states, &(char){LINE_INERT}, 1);
    states->data[line] = (char)state;
}

struct file_lines gather_lines(const struct measurements *measurements, const char *path)
{
    struct file_lines file = {0};
    list_each(outcome, measurements) {
        const struct file_coverage *entry = outcome_coverage(*outcome, path);
        if (!entry || entry->lost)
            continue;
        list_each(line, &entry->missed)
            raise_state(&file.states, *line, LINE_MISSED);
        list_each(line, &entry->covered)
            raise_state(&file.states, *line, LINE_COVERED);
    }
    return file;
}

bool unit_ran(const struct code_unit *unit, const struct file_lines *file)
{
    list_each(line, &unit->lines)
        if (state_at(&file->states, *line) == LINE_COVERED)
            return true;
    return false;
}

bool unit_missed(const struct code_unit *unit, const struct file_lines *file)
{
    bool missed = false;
    list_each(line, &unit->lines)
        missed |= state_at(&file->states, *line) == LINE_MISSED;
    return missed && !unit_ran(unit, file);
}

bool ran_changed_function(const struct gate *gate, const struct outcome *outcome)
{
    list_each(facts, &gate->source.files) {
        struct file_lines file = gather_lines(&(struct measurements){&outcome, 1}, facts->path);
        list_each(unit, &facts->units)
            if (unit->first && unit_ran(unit, &file))
                return true;
    }
    return false;
}

static const char *format_ranges(const struct buffer *states, int *first)
{
    struct strings ranges = {0};
    for (int line = 1; line < (int)states->length; line++) {
        if (state_at(states, line) != LINE_MISSED)
            continue;
        int start = line;
        while (state_at(states, line + 1) == LINE_MISSED)
            line++;
        *first = *first ? *first : start;
        if (ranges.count == MOST_RANGES)
            return text_format("%s and more", strings_join(&ranges, ", "));
        strings_add(&ranges,
                    start == line ? text_format("%d", line) : text_format("%d-%d", start, line));
    }
    return strings_join(&ranges, ", ");
}

static void record_lines(struct gate *gate, const char *path, const struct buffer *changed)
{
    cJSON *entry = json_object_at(json_object_at(gate->extras, "coverage"), path);
    cJSON *covered = json_array_at(entry, "covered"), *missed = json_array_at(entry, "missed");
    for (int line = 1; line < (int)changed->length; line++)
        if (state_at(changed, line) != LINE_INERT)
            json_push(state_at(changed, line) == LINE_COVERED ? covered : missed,
                      cJSON_CreateNumber(line));
}

/* A probe's word on a unit replaces the tool's. `doubts` are in the order of the units. */
static void judge_file(struct gate *gate, const struct source_file *facts,
                       const struct file_lines *file, const struct doubt *doubts, size_t count)
{
    const char *path = facts->path;
    struct buffer changed = {0}, in_tested_units = {0};
    size_t next = 0;
    list_each(unit, &facts->units) {
        const struct doubt *doubt =
            next < count && doubts[next].unit == unit ? &doubts[next++] : NULL;
        if (doubt) {
            list_each(line, &doubt->covered)
                raise_state(&changed, *line, LINE_COVERED);
            list_each(line, &doubt->missed)
                raise_state(&changed, *line, LINE_MISSED);
        } else {
            list_each(line, &unit->lines)
                raise_state(&changed, *line, state_at(&file->states, *line));
        }
        bool tested = !doubt || doubt->evidence == EVIDENCE_RAN;
        list_each(line, &unit->lines)
            raise_state(&in_tested_units, *line, tested ? state_at(&changed, *line) : LINE_INERT);
    }
    record_lines(gate, path, &changed);
    if (count)
        report_doubts(gate, false, doubts, count);
    struct finding finding = {.code = "uncovered", .path = path};
    finding.message = text_format("no passing test executes these changed lines: %s",
                                  format_ranges(&in_tested_units, &finding.line));
    if (finding.line)
        gate_report(gate, finding);
}

struct strings passing_tests(const struct outcome *outcome)
{
    struct strings ids = {0};
    for (size_t i = 0; i < outcome->count; i++)
        if (outcome->items[i].status == TEST_PASSED)
            strings_add(&ids, outcome->items[i].id);
    return ids;
}

/* Where the tool cannot tell tests apart, one that failed or skipped itself would vouch for the
 * lines that it ran. Then the coverage is replaced by that of a run without those. */
static bool measure_passing_tests(struct gate *gate, size_t suite, const struct strings *paths,
                                  struct error *err)
{
    const struct trial *trial = &gate->trials[suite];
    const struct outcome *whole = &trial->patched;
    if (!whole->coverage.count)
        return true;
    bool failures = whole->facts->coverage_includes_failures &&
                    (outcome_has_failures(whole) ||
                     (trial->choice.pinned_only && outcome_has_failures(&trial->pinned)));
    bool skips = whole->facts->coverage_includes_skips && whole->count <= MOST_NAMED_TESTS;
    if (!failures && !skips)
        return true;
    struct suite_run *run = suite_run_new(&gate->patched, suite);
    run->plan.coverage = *paths;
    run->plan.only = passing_tests(whole);
    progress("measuring what the passing tests execute");
    if (run->plan.only.count && !suite_run_all(&gate->sandbox, run, 1, err))
        return false;
    bool clean =
        outcome_count(&run->outcome, TEST_PASSED) && !outcome_count(&run->outcome, TEST_FAILED);
    /* A green suite is not held to running in parts. */
    if (!clean && !failures)
        return true;
    list_each(before, &whole->facts->coverage) {
        const struct file_coverage *after = outcome_coverage(&run->outcome, before->path);
        if (after && clean)
            *before = *after;
        else
            before->lost = "the passing tests could not be run without the others";
    }
    return true;
}

bool check_coverage(struct gate *gate, struct error *err)
{
    size_t passed = 0;
    struct strings changed = gate_changed_code(gate);
    struct measurements *measurements = arena_new(struct measurements, 1);
    for (size_t i = 0; i < gate->project.suites.count; i++) {
        passed += outcome_count(&gate->trials[i].patched, TEST_PASSED);
        if (!measure_passing_tests(gate, i, &changed, err))
            return false;
        list_push(measurements, &gate->trials[i].patched);
    }
    if (!passed) {
        gate_report(gate, (struct finding){.code = "untested", .message = "no test passed"});
        return true;
    }
    struct doubts doubts = {0};
    struct file_lines *files = arena_new(struct file_lines, gate->source.files.count);
    for (size_t i = 0; i < gate->source.files.count; i++) {
        const struct source_file *facts = &gate->source.files.items[i];
        files[i] = gather_lines(measurements, facts->path);
        list_each(unit, &facts->units)
            if (!is_sensitive_path(facts->path) &&
                (unit->needs_probe || !unit_ran(unit, &files[i])))
                list_push(&doubts, (struct doubt){.path = facts->path, .unit = unit});
    }
    if (!probe(gate, false, &doubts, err))
        return false;
    for (size_t i = 0, at = 0; i < gate->source.files.count; i++) {
        const struct source_file *facts = &gate->source.files.items[i];
        size_t count = doubts_about(&doubts, at, facts->path);
        if (facts->units.count && !is_sensitive_path(facts->path))
            judge_file(gate, facts, &files[i], count ? &doubts.items[at] : NULL, count);
        at += count;
    }
    return check_deletions(gate, err);
}
