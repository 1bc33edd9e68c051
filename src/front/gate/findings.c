/* Collects findings, so that one cause is one finding. */
#include "front/gate/gate.h"

#include <string.h>

/* Only this many of the latest findings are searched for a twin, which keeps the work linear. */
#define SEARCH_WINDOW 200

static size_t window_start(const struct finding_list *findings)
{
    return findings->count > SEARCH_WINDOW ? findings->count - SEARCH_WINDOW : 0;
}

void gate_report(struct gate *gate, struct finding finding)
{
    for (size_t i = window_start(&gate->findings); i < gate->findings.count; i++) {
        const struct finding *known = &gate->findings.items[i];
        if (text_equal(known->code, finding.code) && text_equal(known->path, finding.path) &&
            known->line == finding.line && known->mild == finding.mild &&
            text_equal(known->message, finding.message))
            return;
    }
    list_push(&gate->findings, finding);
}

static bool same_first_line(const char *a, const char *b)
{
    if (!a || !b)
        return a == b;
    size_t length = strcspn(a, "\n");
    return length == strcspn(b, "\n") && strncmp(a, b, length) == 0;
}

void gate_report_test(struct gate *gate, const char *code, const struct run_test *test,
                      const char *what, const char *detail)
{
    for (size_t i = window_start(&gate->findings); i < gate->findings.count; i++) {
        struct finding *known = &gate->findings.items[i];
        if (known->test && text_equal(known->code, code) && text_equal(known->path, test->file) &&
            text_ends(known->message, what) && same_first_line(known->detail, detail)) {
            strings_add(&known->more_tests, test->id);
            return;
        }
    }
    list_push(&gate->findings,
              (struct finding){.code = code,
                               .message = text_format("%s %s", text_shorten(test->id, 300), what),
                               .detail = detail,
                               .path = test->file,
                               .line = test->line,
                               .test = test->id,
                               .frame = detail ? test->frame : NULL,
                               .output = detail ? test->output : NULL});
}

bool gate_rejects(const struct gate *gate)
{
    return verdict_of(&gate->findings, &gate->leniency) == VERDICT_REJECT;
}

bool regression_rejects(const struct gate *gate)
{
    return severity_of(&(struct finding){.code = "regression"}, &gate->leniency) == SEVERITY_REJECT;
}
