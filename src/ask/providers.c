#include "ask/providers.h"

#include "common/buffer.h"

#include <string.h>

/* Content is a string, or a list of blocks of which only some are text. */
static const char *text_of(const cJSON *content)
{
    struct buffer text = {0};
    if (cJSON_IsString(content))
        return content->valuestring;
    json_each(block, content)
        if (text_equal(json_text(block, "type", ""), "text"))
            buffer_add_text(&text, json_text(block, "text", ""));
    return buffer_text(&text);
}

static const char *openai_url(const char *base)
{
    return text_format("%s/chat/completions", base);
}

static void openai_body(const struct ask_request *request, cJSON *body)
{
    json_set_number(body, "max_completion_tokens", request->max_tokens);
    cJSON *messages = json_array_at(body, "messages"), *system = json_push_object(messages);
    json_set_text(system, "role", "system");
    json_set_text(system, "content", request->system);
    list_each(turn, &request->messages)
        json_push(messages, model_turn_write(turn));
}

static bool openai_read(const cJSON *reply, struct answer *answer)
{
    const cJSON *choice = json_first(json_get(reply, "choices")), *usage = json_get(reply, "usage");
    const cJSON *message = json_get(choice, "message");
    const char *reason = json_text(choice, "finish_reason", "");
    const char *refusal = json_text(message, "refusal", "");
    *answer = (struct answer){
        .text = text_of(json_get(message, "content")),
        .refusal = *refusal || text_equal(reason, "content_filter") ? refusal : NULL,
        .cut_off = text_equal(reason, "length"),
        .input_tokens = json_number(usage, "prompt_tokens", 0),
        .output_tokens = json_number(usage, "completion_tokens", 0),
    };
    return cJSON_IsObject(message);
}

/* Some compatible servers know only the older name. */
static bool openai_adapt(cJSON *body, const char *message)
{
    cJSON *limit = strstr(message, "max_completion_tokens")
                       ? cJSON_DetachItemFromObjectCaseSensitive(body, "max_completion_tokens")
                       : NULL;
    if (limit)
        json_set_number(body, "max_tokens", limit->valuedouble);
    return limit;
}

static const char *anthropic_url(const char *base)
{
    return text_format("%s%s/messages", base, text_ends(base, "/v1") ? "" : "/v1");
}

static void anthropic_body(const struct ask_request *request, cJSON *body)
{
    json_set_number(body, "max_tokens", request->max_tokens);
    json_set_text(body, "system", request->system);
    cJSON *messages = json_array_at(body, "messages");
    list_each(turn, &request->messages)
        json_push(messages, model_turn_write(turn));
}

static bool anthropic_read(const cJSON *reply, struct answer *answer)
{
    const cJSON *usage = json_get(reply, "usage");
    const char *reason = json_text(reply, "stop_reason", "");
    const char *text = text_of(json_get(reply, "content"));
    *answer = (struct answer){
        .text = text,
        .refusal = text_equal(reason, "refusal") ? text : NULL,
        .cut_off = text_is(reason, "max_tokens", "model_context_window_exceeded"),
        .input_tokens = json_number(usage, "input_tokens", 0) +
                        json_number(usage, "cache_creation_input_tokens", 0) +
                        json_number(usage, "cache_read_input_tokens", 0),
        .output_tokens = json_number(usage, "output_tokens", 0),
    };
    return cJSON_IsArray(json_get(reply, "content"));
}

static const struct provider providers[] = {
    {"openai", "OPENAI_API_KEY", "Authorization: Bearer ", NULL, openai_url, openai_body,
     openai_read, openai_adapt},
    {"anthropic", "ANTHROPIC_API_KEY", "x-api-key: ", "anthropic-version: 2023-06-01",
     anthropic_url, anthropic_body, anthropic_read, NULL},
};

const struct provider *provider_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(providers); i++)
        if (text_equal(providers[i].name, name))
            return &providers[i];
    return NULL;
}
