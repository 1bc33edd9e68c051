/* Checks that need only the names of the changed files. */
#include "common/embedded.h"
#include "common/path.h"
#include "front/gate/gate.h"

bool is_sensitive_path(const char *path)
{
    static struct strings patterns;
    if (!patterns.count)
        patterns = text_split(embedded_find("policy/sensitive-paths.txt")->content, '\n');
    strings_each(pattern, &patterns)
        if (pattern[0] != '#' && path_matches(pattern, path))
            return true;
    return false;
}

bool gate_changes(const struct gate *gate, const char *path, enum change_status status)
{
    const struct change *change = path ? map_get(&gate->subject.changes.by_path, path) : NULL;
    return change && change->status == status;
}

void check_paths(struct gate *gate)
{
    for (size_t i = 0; i < gate->subject.changes.count; i++) {
        struct finding finding = {.path = gate->subject.changes.items[i].path};
        if (text_equal(finding.path, ".testcell.json")) {
            finding.code = "config-changed";
            finding.message = "the patch edits .testcell.json, which says how patches are judged";
        } else if (is_sensitive_path(finding.path)) {
            finding.code = "sensitive-path";
            finding.message = text_format("%s runs outside any test", finding.path);
        }
        if (finding.code)
            gate_report(gate, finding);
    }
}
