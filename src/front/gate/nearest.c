#include "front/gate/nearest.h"

#include "common/path.h"
#include "front/gate/coverage.h"

#include <string.h>

/* A wider change is seldom covered by a few tests. */
#define MOST_CHANGED_FILES 20

static struct strings changed_modules(const struct gate *gate)
{
    struct strings names = {0};
    list_each(file, &gate->source.files)
        if (file->module && file->units.count)
            strings_add(&names, file->module);
    return names;
}

static bool is_near(const struct gate *gate, const struct strings *modules, const char *file)
{
    strings_each(module, modules)
        if (strcasestr(path_base(file), module))
            return true;
    return map_get(&gate->subject.changes.by_path, file);
}

static struct strings near_ids(const struct gate *gate, const struct outcome *whole,
                               const struct strings *code, bool inside_code)
{
    struct strings ids = {0}, modules = changed_modules(gate);
    list_each(test, whole)
        if (test->status == TEST_PASSED && test->file && is_near(gate, &modules, test->file) &&
            strings_contain(code, test->file) == inside_code)
            strings_add(&ids, test->id);
    return ids;
}

struct strings nearest_tests(const struct gate *gate, const struct outcome *whole)
{
    struct strings code = gate_changed_code(gate), none = {0};
    if (code.count > MOST_CHANGED_FILES)
        return none;
    /* Those inside the code may be examples in its documentation, which are slow to build. */
    struct strings ids = near_ids(gate, whole, &code, false);
    if (!ids.count)
        ids = near_ids(gate, whole, &code, true);
    struct map chosen = map_of(ids);
    uint64_t spared_ms = 0;
    list_each(test, whole)
        if (test->ms > 0 && !map_get(&chosen, test->id))
            spared_ms += (uint64_t)test->ms;
    return ids.count <= MOST_NAMED_TESTS && 2 * spared_ms > whole->facts->wall_ms ? ids : none;
}
