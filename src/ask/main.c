/* testcell-ask: puts one question to a model. It reads an ask_request, and prints an ask_reply.
 * With the argument "comment", it reads a comment_request and posts that. */
#include "ask/comment.h"
#include "ask/http.h"
#include "ask/providers.h"
#include "common/files.h"
#include "common/url.h"

#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define LARGEST_REQUEST (16 * MIB)
#define MOST_RETRIES 3
#define LONGEST_QUOTE 500
#define LARGEST_REPLY (4 * MIB)

struct question {
    const struct provider *provider;
    const char *url, *shown_url, *key;
    struct strings headers;
    cJSON *body;
};

static void scrub(cJSON *value, const char *key)
{
    if (cJSON_IsString(value))
        value->valuestring = (char *)without_key(value->valuestring, key);
    json_each(child, value)
        scrub(child, key);
}

static bool prepare(const struct ask_request *request, struct question *question, struct error *err)
{
    const struct provider *provider = provider_named(request->provider);
    const char *key = request->key ?: "";
    struct url url;
    struct endpoint endpoint;
    if (!provider)
        return fail(err, "testcell-ask is a part of testcell; run `testcell prove`");
    if (!url_split(request->base_url, &url) || !url_web_endpoint(&url, &endpoint))
        return fail(err, "the base URL for %s must start with https:// or http://", provider->name);
    if (!text_equal(key, text_printable_line(key)))
        return fail(err, "%s has a control character in it", provider->key_variable);
    while (text_ends(url.path, "/"))
        url.path = text_copy(url.path, strlen(url.path) - 1);
    url.path = provider->url(url.path);
    *question = (struct question){
        .provider = provider, .url = url_text(&url), .key = key, .body = cJSON_CreateObject()};
    url.userinfo = url.query = "";
    question->shown_url = url_text(&url);
    strings_add_all(&question->headers, "Content-Type: application/json",
                    "Expect:", provider->other_header);
    if (*key)
        strings_add(&question->headers, text_format("%s%s", provider->key_header, key));
    json_set_text(question->body, "model", request->model);
    provider->fill_body(request, question->body);
    scrub(question->body, key);
    return true;
}

static const char *remedy_for(const struct question *question, long status, const cJSON *error)
{
    const char *model = json_text(question->body, "model", "");
    const char *message = json_text(error, "message", "");
    if (text_equal(json_text(error, "code", ""), "model_not_found") || status == 410 ||
        (status == 404 && strstr(message, model)))
        return text_format("the server has no model '%s', which may have been retired; name a "
                           "current one with --model or TESTCELL_MODEL",
                           model);
    if (status == 401 || status == 403)
        return text_format("check %s", question->provider->key_variable);
    if (status == 400 || status == 404)
        return "check --model and the base URL";
    if (status == 413)
        return "prove a smaller change";
    if (status >= 300 && status < 400)
        return "redirects are not followed, so set the base URL to the final address";
    return status == 200 ? "check --provider and the base URL" : "try again later";
}

/* The server's own count, which may be anything. */
static uint64_t token_count(double amount)
{
    return amount > 0 && amount < 0x1p50 ? (uint64_t)amount : 0;
}

/* On failure, `response->worth_retrying` says whether to go on. */
static bool attempt(struct question *question, long timeout_ms, struct response *response,
                    struct ask_reply *reply, struct error *err)
{
    const struct provider *provider = question->provider;
    reply->requests++;
    *response = http_send(&(struct request){"POST", question->url, question->headers,
                                            json_print(question->body), timeout_ms, LARGEST_REPLY});
    if (response->failure)
        return fail(err, "no reply from %s: %s", question->shown_url, response->failure);
    cJSON *body = NULL;
    struct answer answer;
    const char *raw = buffer_text(&response->body);
    if (json_parse(raw, response->body.length, "the reply", &body, err))
        scrub(body, question->key);
    else
        body = NULL;
    if (response->status == 200 && provider->read(body, &answer)) {
        reply->input_tokens += token_count(answer.input_tokens);
        reply->output_tokens += token_count(answer.output_tokens);
        reply->text = answer.text;
        reply->cut_off = answer.cut_off;
        response->worth_retrying = false;
        return !answer.refusal ||
               fail(err, "the model declined to answer; try another --model, or --proposals\n%s",
                    text_shorten(answer.refusal, LONGEST_QUOTE));
    }
    const cJSON *error = json_get(body, "error");
    const char *message =
        json_text(error, "message", body ? json_print(body) : without_key(raw, question->key));
    /* This 429 is about money, and waiting does not help. */
    bool unpaid = text_equal(json_text(error, "code", ""), "insufficient_quota");
    response->worth_retrying = response->worth_retrying && !unpaid;
    if ((response->status == 400 || response->status == 422) && provider->adapt &&
        provider->adapt(question->body, message)) {
        response->worth_retrying = true;
        response->retry_after = 0;
    }
    return fail(err, "%s answered %ld (%s); %s", question->shown_url, response->status,
                text_shorten(text_printable_line(text_trim(message)), LONGEST_QUOTE),
                unpaid ? "check the account's billing"
                       : remedy_for(question, response->status, error));
}

static bool ask(const struct ask_request *request, struct ask_reply *reply, struct error *err)
{
    struct question question;
    if (!prepare(request, &question, err))
        return false;
    if (request->preview) {
        reply->preview = arena_new(struct ask_preview, 1);
        *reply->preview = (struct ask_preview){question.shown_url, question.body};
        return true;
    }
    if (!request->max_requests)
        return fail(err, "the limit on requests is reached; --max-requests raises it");
    for (int retries = 0;; retries++) {
        struct response response;
        if (attempt(&question, (long)request->timeout_ms, &response, reply, err))
            return true;
        if (!response.worth_retrying)
            return false;
        if (reply->requests == request->max_requests)
            return fail_context(err, "the limit on requests (--max-requests) is reached");
        if (retries == MOST_RETRIES)
            return fail_context(err, "after %d tries", retries + 1);
        if (!http_wait(&response, retries, err))
            return false;
    }
}

static bool serve_question(struct buffer *input, cJSON **output)
{
    struct ask_request request = {0};
    struct ask_reply reply = {0};
    struct error err;
    bool answered = buffer_read(input, STDIN_FILENO, "the request", &err) &&
                    ask_request_read(buffer_text(input), input->length, &request, &err) &&
                    ask(&request, &reply, &err);
    if (!answered)
        reply.error = without_key(err.message, request.key ?: "");
    *output = ask_reply_write(&reply);
    return answered;
}

static bool serve_comment(struct buffer *input, cJSON **output)
{
    struct comment_request request = {0};
    struct comment_reply reply = {0};
    struct error err;
    bool posted = buffer_read(input, STDIN_FILENO, "the request", &err) &&
                  comment_request_read(buffer_text(input), input->length, &request, &err) &&
                  comment_post(&request, &reply, &err);
    if (!posted)
        reply.error = without_key(err.message, request.token ?: "");
    *output = comment_reply_write(&reply);
    return posted;
}

int main(int argc, char **argv)
{
    /* A core file would hold the key. */
    prctl(PR_SET_DUMPABLE, 0);
    struct buffer input = {.limit = LARGEST_REQUEST};
    cJSON *output = NULL;
    bool comments = argc == 2 && text_equal(argv[1], "comment");
    bool served = (comments ? serve_comment : serve_question)(&input, &output);
    const char *text = json_print(output);
    return write_all(STDOUT_FILENO, text, strlen(text)) && served ? 0 : 1;
}
