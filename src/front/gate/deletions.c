/* A function that is gone has no line left to execute. The tests vouch for its deletion if they
 * executed it on the base, and still pass. */
#include "front/gate/coverage.h"
#include "front/gate/probes.h"

bool check_deletions(struct gate *gate, struct error *err)
{
    struct doubts doubts = {0};
    list_each(facts, &gate->source.files)
        if (!is_sensitive_path(facts->path))
            list_each(unit, &facts->deleted_units)
                list_push(&doubts, (struct doubt){.path = facts->path, .unit = unit});
    if (!probe(gate, true, &doubts, err))
        return false;
    for (size_t at = 0, count = 0; at < doubts.count; at += count) {
        count = doubts_about(&doubts, at, doubts.items[at].path);
        report_doubts(gate, true, &doubts.items[at], count);
    }
    return true;
}
