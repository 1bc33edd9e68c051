#include "front/gate/nearest.h"

#include "common/path.h"
#include "front/gate/coverage.h"

#include <string.h>

/* A wider change is seldom covered by a few tests. */
#define MOST_CHANGED_FILES 20

static bool is_near(const struct gate *gate, const struct strings *code, const char *file)
{
    strings_each(path, code) {
        const char *name = path_base(path);
        if (strcasestr(path_base(file), text_copy(name, strcspn(name, "."))))
            return true;
    }
    return map_get(&gate->subject.changes.by_path, file);
}

struct strings nearest_tests(const struct gate *gate, const struct outcome *whole)
{
    struct strings code = gate_changed_code(gate), ids = {0}, none = {0};
    uint64_t spared_ms = 0;
    if (code.count > MOST_CHANGED_FILES)
        return none;
    list_each(test, whole)
        if (test->status == TEST_PASSED && test->file && is_near(gate, &code, test->file))
            strings_add(&ids, test->id);
        else if (test->ms > 0)
            spared_ms += (uint64_t)test->ms;
    return ids.count && ids.count <= MOST_NAMED_TESTS && 2 * spared_ms > whole->facts->wall_ms
               ? ids
               : none;
}
