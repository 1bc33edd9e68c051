/* decide SUITE BASE PATCHED...: prints the gate's verdict on each file of results. Nothing can be
 * rerun here, so where the gate would rerun a test that passed on the base, it prints STOPPED. */
#include "front/gate/gate.h"

#include <stdio.h>
#include <stdlib.h>

static void *load(const struct message_type *type, const char *path)
{
    cJSON *value = NULL;
    struct error err;
    void *message = arena_alloc(1, type->size);
    if (!json_read_file(path, 64 * MIB, &value, &err) ||
        !message_read(type, value, message, &err)) {
        error_print("decide", &err);
        exit(1);
    }
    return message;
}

int main(int argc, char **argv)
{
    for (int i = 3; i < argc; i++) {
        struct suite suite = {.description = load(suite_description_type(), argv[1]),
                              .unusable = "nothing runs here"};
        struct gate_request request = {0};
        struct gate gate = {.request = &request};
        gate.base.suites = gate.patched.suites = &suite;
        struct trial trial = {.name = "the suite"};
        struct error err;
        outcome_load(&trial.base, load(results_reply_type(), argv[2]));
        outcome_load(&trial.patched, load(results_reply_type(), argv[i]));
        settle_forms(&trial);
        bool judged = judge_trial(&gate, &trial, &err);
        puts(verdict_name(judged ? verdict_of(&gate.findings, &gate.leniency) : VERDICT_STOPPED));
    }
    return 0;
}
