/* testcell-inspect VERB: reads one JSON request, and prints one JSON reply. The front end starts it
 * in a sandbox, at the top of the workspace. */
#include "common/files.h"
#include "inspect/verbs.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LARGEST_REQUEST (256 * MIB)

/* Defines serve_VERB, which reads the verb's request and writes its reply. */
#define SERVE(verb)                                                                                \
    static bool serve_##verb(const cJSON *json, cJSON *answer, struct error *err)                  \
    {                                                                                              \
        struct verb##_request request;                                                             \
        struct verb##_reply reply = {0};                                                           \
        if (!message_read(verb##_request_type(), json, &request, err) ||                           \
            !verb_##verb(&request, &reply, err))                                                   \
            return false;                                                                          \
        *answer = *verb##_reply_write(&reply);                                                     \
        return true;                                                                               \
    }

EACH_VERB(SERVE)

#define ROW(verb) {#verb, serve_##verb},
static const struct {
    const char *name;
    inspect_verb *run;
} verbs[] = {
    EACH_VERB(ROW){"source", verb_source},
    {"pin", verb_pin},
    {"diff", verb_diff},
    {"context", verb_context},
    {"proposal", verb_proposal},
    {"mutants", verb_mutants},
    {"calls", verb_calls},
};

static bool answer(const char *name, cJSON *reply, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        if (!text_equal(verbs[i].name, name))
            continue;
        struct buffer input = {.limit = LARGEST_REQUEST};
        cJSON *request = NULL;
        return buffer_read(&input, STDIN_FILENO, "the request", err) &&
               json_parse(input.data, input.length, "the request", &request, err) &&
               verbs[i].run(request, reply, err);
    }
    return fail(err, "testcell-inspect is a part of testcell, and has no verb '%s'", name);
}

int main(int argc, char **argv)
{
    struct error err;
    cJSON *reply = cJSON_CreateObject();
    bool answered = answer(argc == 2 ? argv[1] : "", reply, &err);
    if (!answered) {
        reply = cJSON_CreateObject();
        json_set_text(reply, "error", err.message);
    }
    const char *text = json_print_exact(reply);
    return write_all(STDOUT_FILENO, text, strlen(text)) && answered ? 0 : 1;
}
