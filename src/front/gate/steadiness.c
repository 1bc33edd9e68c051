#include "front/gate/steadiness.h"

#include "common/files.h"
#include "front/gate/base_cache.h"

#define UNSTEADY (-1)

/* Patches to one base break the same tests, and need not each show them steady on the base. */
static void share_base_passes(const struct gate *gate, size_t suite, struct suspects *suspects)
{
    SCOPED_FD entry = base_cache_claim(gate, suite, "passes alone");
    cJSON *shared = base_cache_read(entry);
    if (!base_cache_is_recent(shared))
        base_cache_stamp(gate, shared = cJSON_CreateObject());
    cJSON *passes = json_object_at(shared, "passes");
    list_each(suspect, suspects) {
        int known = json_int(passes, suspect->test->id, 0);
        if (suspect->base_failed || known == UNSTEADY)
            known = UNSTEADY;
        else if (known < (int)suspect->base_passes)
            known = (int)suspect->base_passes;
        json_set_number(passes, suspect->test->id, known);
        suspect->base_passes = known == UNSTEADY ? 0 : (unsigned)known;
        suspect->base_passed_alone |= suspect->base_passes > 0;
    }
    base_cache_write(entry, shared);
}

/* This only ever earns a test more reruns. Each base has to show for itself that it varies. */
static void share_variation(const struct gate *gate, size_t suite, struct suspects *suspects,
                            unsigned enough)
{
    SCOPED_FD entry = base_cache_claim_for_any_base(gate, suite, "tests that vary");
    cJSON *known = base_cache_read(entry) ?: cJSON_CreateObject();
    list_each(suspect, suspects) {
        const char *id = suspect->test->id;
        if (suspect_varies_on_base(suspect))
            json_set_bool(known, id, true);
        else if (!suspect->base_failed && suspect->base_passes >= enough)
            cJSON_DeleteItemFromObjectCaseSensitive(known, id);
        suspect->varied_before = json_true(known, id);
    }
    base_cache_write(entry, known);
}

void share_steadiness(const struct gate *gate, size_t suite, struct suspects *suspects,
                      unsigned enough)
{
    if (!suspects->count || suspects->count > MOST_SUSPECTS)
        return;
    share_base_passes(gate, suite, suspects);
    share_variation(gate, suite, suspects, enough);
}
