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
    static bool serve_##verb(const struct buffer *input, cJSON **answer, struct error *err)        \
    {                                                                                              \
        struct verb##_request request;                                                             \
        struct verb##_reply reply = {0};                                                           \
        if (!verb##_request_read(input->data, input->length, &request, err) ||                     \
            !verb_##verb(&request, &reply, err))                                                   \
            return false;                                                                          \
        *answer = verb##_reply_write(&reply);                                                      \
        return true;                                                                               \
    }
EACH_VERB(SERVE)

#define ROW(verb) {#verb, serve_##verb},
static const struct {
    const char *name;
    bool (*serve)(const struct buffer *input, cJSON **answer, struct error *err);
} verbs[] = {EACH_VERB(ROW)};

static bool answer(const char *name, cJSON **reply, struct error *err)
{
    struct buffer input = {.limit = LARGEST_REQUEST};
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        if (text_equal(verbs[i].name, name))
            return buffer_read(&input, STDIN_FILENO, "the request", err) &&
                   verbs[i].serve(&input, reply, err);
    return fail(err, "testcell-inspect is a part of testcell, and has no verb '%s'", name);
}

int main(int argc, char **argv)
{
    struct error err;
    cJSON *reply = NULL;
    bool answered = answer(argc == 2 ? argv[1] : "", &reply, &err);
    if (!answered) {
        reply = cJSON_CreateObject();
        json_set_text(reply, "error", err.message);
    }
    const char *text = json_print_exact(reply);
    return write_all(STDOUT_FILENO, text, strlen(text)) && answered ? 0 : 1;
}
