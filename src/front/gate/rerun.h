/* Tells a test that the patch broke from one that was never steady. */
#pragma once

#include "front/gate/gate.h"

/* So many new failures are no accident, and are not rerun. */
#define MOST_SUSPECTS 50

/* A test that passed on the base and failed on some other tree. */
struct suspect {
    const struct run_test *test;
    bool base_passed_alone, base_failed, other_passed;
    bool varied_before;   /* on some base of this project */
    unsigned base_passes; /* alone, for this gate or another on its base */
};

struct suspects {
    struct suspect *items;
    size_t count;
};

/* Reruns them on both trees until each is clear. */
bool rerun_suspects(struct gate *gate, const struct trial *trial, const struct tree *other,
                    struct suspects *suspects, struct error *err);
bool suspect_varies_on_base(const struct suspect *suspect);
bool suspect_is_flaky(const struct suspect *suspect);
void report_flaky(struct gate *gate, const struct suspect *suspect);
