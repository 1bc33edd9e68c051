/* Asks whether a passing test executed each changed function. */
#include "front/gate/coverage.h"

#include "front/progress/progress.h"

#define LAST_LINE 1000000
#define MOST_RANGES 12
#define MOST_NAMED_TESTS 1000 /* what a runner's pattern has room for */

/* In rising order of precedence, where several suites measure one file. */
enum line_state { LINE_INERT, LINE_MISSED, LINE_COVERED };

static enum line_state state_at(const struct buffer *states, int line)
{
    return line > 0 && (size_t)line < states->length ? (enum line_state)states->data[line]
                                                     : LINE_INERT;
}

static enum line_state higher(enum line_state a, enum line_state b)
{
    return a > b ? a : b;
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
        file.lost = entry && entry->lost ? entry->lost : file.lost;
        if (!entry || entry->lost)
            continue;
        file.measured = true;
        list_each(line, &entry->missed)
            raise_state(&file.states, *line, LINE_MISSED);
        list_each(line, &entry->covered)
            raise_state(&file.states, *line, LINE_COVERED);
    }
    return file;
}

/* Falls back on the whole body where the tool counts none of the changed lines as executable. */
static enum line_state state_of_unit(const struct code_unit *unit, const struct buffer *states)
{
    enum line_state best = LINE_INERT;
    list_each(line, &unit->lines)
        best = higher(best, state_at(states, *line));
    if (best != LINE_INERT)
        return best;
    int last = unit->first ? unit->last : LAST_LINE;
    for (int line = unit->first ?: 1; line <= last && line < (int)states->length; line++)
        best = higher(best, state_at(states, line));
    return best;
}

bool unit_ran(const struct code_unit *unit, const struct file_lines *file)
{
    return state_of_unit(unit, &file->states) == LINE_COVERED;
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

const char *missed_units(const struct code_unit_list *units, const struct file_lines *file,
                         int *line)
{
    struct strings names = {0};
    list_each(unit, units) {
        if (state_of_unit(unit, &file->states) != LINE_MISSED)
            continue;
        strings_add(&names, unit->first ? unit->name : "the top level");
        *line = *line ? *line : unit->line;
    }
    return names.count ? text_shorten(strings_join(&names, ", "), 300) : NULL;
}

static void report_untested(struct gate *gate, const char *path, const struct code_unit_list *units,
                            const struct file_lines *file)
{
    struct finding finding = {.code = "untested", .path = path};
    const char *names = missed_units(units, file, &finding.line);
    if (!names)
        return;
    finding.message = text_format("no passing test executes the change to %s in %s", names, path);
    gate_report(gate, finding);
}

static void judge_file(struct gate *gate, const char *path, const struct code_unit_list *units,
                       const struct file_lines *file)
{
    struct buffer changed = {0}, in_tested_units = {0};
    list_each(unit, units) {
        bool tested = unit_ran(unit, file);
        list_each(line, &unit->lines) {
            enum line_state state = state_at(&file->states, *line);
            raise_state(&changed, *line, state);
            raise_state(&in_tested_units, *line, tested ? state : LINE_INERT);
        }
    }
    record_lines(gate, path, &changed);
    report_untested(gate, path, units, file);
    struct finding finding = {.code = "uncovered", .path = path};
    finding.message = text_format("no passing test executes these changed lines: %s",
                                  format_ranges(&in_tested_units, &finding.line));
    if (finding.line)
        gate_report(gate, finding);
}

static struct strings passing_tests(const struct outcome *outcome)
{
    struct strings ids = {0};
    for (size_t i = 0; i < outcome->count; i++)
        if (outcome->items[i].status == TEST_PASSED)
            strings_add(&ids, outcome->items[i].id);
    return ids;
}

bool measure_passing_tests(struct gate *gate, const struct tree *tree, size_t suite,
                           const struct strings *paths, const struct outcome *whole,
                           struct error *err)
{
    if (!whole->coverage.count)
        return true;
    bool failures =
        whole->facts->coverage_includes_failures &&
        (outcome_count(whole, TEST_FAILED) || outcome_count(whole, TEST_EXPECTED_FAILURE));
    bool skips = whole->facts->coverage_includes_skips && whole->count <= MOST_NAMED_TESTS;
    if (!failures && !skips)
        return true;
    struct suite_run *run = suite_run_new(tree, suite);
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
        if (!measure_passing_tests(gate, &gate->patched, i, &changed, &gate->trials[i].patched,
                                   err))
            return false;
        list_push(measurements, &gate->trials[i].patched);
    }
    if (!passed) {
        gate_report(gate, (struct finding){.code = "untested", .message = "no test passed"});
        return true;
    }
    struct strings unmeasured = {0};
    list_each(facts, &gate->source.files) {
        const char *path = facts->path;
        if (!facts->units.count || is_sensitive_path(path))
            continue;
        struct file_lines file = gather_lines(measurements, path);
        if (file.measured) {
            judge_file(gate, path, &facts->units, &file);
        } else if (file.lost) {
            const char *message = text_format("coverage of %s was lost: %s", path, file.lost);
            gate_report(gate,
                        (struct finding){.code = "unchecked", .message = message, .path = path});
        } else {
            strings_add(&unmeasured, path);
        }
    }
    return check_unmeasured(gate, &gate->patched, &unmeasured, err) && check_deletions(gate, err);
}
