#include "front/prove/model.h"

#include "common/files.h"
#include "common/path.h"
#include "common/process.h"
#include "front/sandbox/sandbox.h"

#include "front/prove/replies.h"
#include <stdlib.h>
#include <string.h>

#define DEFAULT_REQUESTS 6
#define DEFAULT_TIMEOUT_MS 600000
#define REPLY_TOKENS 8192
#define LARGEST_ANSWER (16 * MIB)
#define FILE_MARK "FILE:"

const struct option_spec model_option_specs[] = {
    {"provider", "openai|anthropic", OPTION_TEXT, offsetof(struct model_options, provider),
     "the API that the model's server speaks", "TESTCELL_PROVIDER"},
    {"model", "NAME", OPTION_TEXT, offsetof(struct model_options, name),
     "the model that proposes tests", "TESTCELL_MODEL"},
    {"max-requests", "N", OPTION_COUNT, offsetof(struct model_options, max_requests),
     "requests to the model, retries included", NULL},
    {"model-timeout", "DURATION", OPTION_DURATION, offsetof(struct model_options, timeout_ms),
     "the time that one request may take", NULL},
    {0},
};

static struct provider {
    const char *name, *key_variable, *url_variable, *usual_url, *usual_model;
    const char *key;
} providers[] = {
    {"openai", "OPENAI_API_KEY", "OPENAI_BASE_URL", "https://api.openai.com/v1", "gpt-6.2-sol",
     NULL},
    {"anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "https://api.anthropic.com",
     "claude-sonnet-5-6", NULL},
};

void model_take_keys(void)
{
    for (size_t i = 0; i < COUNT_OF(providers); i++) {
        char *value = getenv(providers[i].key_variable);
        if (!value)
            continue;
        providers[i].key = *text_trim(value) ? text_trim(text_format("%s", value)) : NULL;
        unsetenv(providers[i].key_variable);
        /* /proc/PID/environ shows the original bytes, in our forks too. */
        explicit_bzero(value, strlen(value));
    }
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* systemd hands a service its credentials as files. */
static const char *key_of(const struct provider *provider)
{
    const char *directory = variable("CREDENTIALS_DIRECTORY");
    struct buffer content;
    struct error absent;
    if (provider->key || !directory ||
        !file_read(path_join(directory, text_format("%s-api-key", provider->name)), 16 * KIB,
                   &content, &absent))
        return provider->key;
    const char *key = text_trim(buffer_text(&content));
    return *key ? key : NULL;
}

/* With no name, the one that has a key or an address; of two, the one that makes the model. */
static const struct provider *find_provider(const char *name, const char *model)
{
    const struct provider *found = name ? NULL : &providers[0];
    int highest = 0;
    for (size_t i = 0; i < COUNT_OF(providers); i++) {
        const struct provider *provider = &providers[i];
        if (text_equal(provider->name, name))
            return provider;
        int score = key_of(provider) || variable(provider->url_variable);
        const char *usual = provider->usual_model;
        score += score && model && text_starts(model, text_copy(usual, strcspn(usual, "-")));
        if (!name && score > highest) {
            found = provider;
            highest = score;
        }
    }
    return found;
}

bool model_open(struct model *model, const struct model_options *options, const cJSON *policy,
                bool needs_key, struct error *err)
{
    const cJSON *settings = json_get(policy, "model");
    uint64_t allowed = (uint64_t)json_int(settings, "max_requests", DEFAULT_REQUESTS);
    const char *configured = json_text(settings, "provider", NULL);
    const struct provider *provider = find_provider(
        options->provider ?: configured, options->name ?: json_text(settings, "model", NULL));
    if (!provider)
        return fail(err, "there is no provider '%s'; choose openai or anthropic",
                    options->provider ?: configured);
    /* One provider's key must not go to the address that was configured for the other. */
    if (configured && !text_equal(configured, provider->name))
        settings = NULL;
    const char *url = variable(provider->url_variable) ?: json_text(settings, "base_url", NULL);
    *model = (struct model){
        .request = {
            .provider = provider->name,
            .model = options->name ?: json_text(settings, "model", provider->usual_model),
            .base_url = url ?: provider->usual_url,
            .key = key_of(provider),
            .max_requests = options->max_requests ?: allowed,
            .timeout_ms = options->timeout_ms ?: DEFAULT_TIMEOUT_MS,
        }};
    return model->request.key || url || !needs_key ||
           fail(err,
                "no model is set up: set %s, or %s for a local server; or give tests of your "
                "own with --proposals DIR",
                options->provider || configured ? provider->key_variable
                                                : "OPENAI_API_KEY or ANTHROPIC_API_KEY",
                provider->url_variable);
}

/* The key travels on standard input. */
static bool exchange(struct model *model, int reply_tokens, struct ask_reply *answer,
                     struct error *err)
{
    struct buffer input = {0};
    model->request.max_tokens = reply_tokens;
    buffer_add_text(&input, json_print(ask_request_write(&model->request)));
    struct spawn spawn = {.directory = "/"};
    struct captured result;
    const char *program = NULL;
    if (!program_path("testcell-ask", &program, err))
        return false;
    strings_add(&spawn.argv, program);
    if (!process_capture(spawn, &input, LARGEST_ANSWER, &result, err))
        return false;
    if (!ask_reply_read(result.out.data, result.out.length, answer, err))
        return fail(err, "testcell-ask ended with status %d: %s", result.status,
                    text_last_lines(result.errors.data, 3));
    model->requests += answer->requests;
    model->request.max_requests -= answer->requests;
    model->input_tokens += answer->input_tokens;
    model->output_tokens += answer->output_tokens;
    return !answer->error || fail(err, "%s", answer->error);
}

/* A file is a line that names it, then a fenced block. One that was cut off has no closing fence.
 */
static cJSON *files_in(const char *reply)
{
    cJSON *files = cJSON_CreateObject();
    struct strings lines = text_split(reply, '\n');
    struct buffer content = {0};
    const char *name = NULL;
    size_t fence = 0;
    strings_each(line, &lines) {
        size_t ticks = strspn(line, "`");
        const char *mark = line + strspn(line, "#*` ");
        if (fence && ticks >= fence && !*text_trim(line + ticks)) {
            if (name)
                json_set_text(files, name, buffer_text(&content));
            name = NULL;
            fence = 0;
        } else if (fence) {
            buffer_format(&content, "%s\n", line);
        } else if (ticks >= 3) {
            fence = ticks;
            content = (struct buffer){0};
        } else if (text_starts(mark, FILE_MARK)) {
            mark += strlen(FILE_MARK);
            mark += strspn(mark, "*` ");
            name = path_normalise(text_trim(text_copy(mark, strcspn(mark, "*`"))));
            name = path_is_plain(name) ? name : NULL;
        }
    }
    return files;
}

/* What is wanted of a reply. */
struct wish {
    bool (*usable)(const char *reply);
    const char *what;
};

static bool request_reply(struct model *model, struct wish wish, const char **reply,
                          struct error *err)
{
    for (int tokens = REPLY_TOKENS;; tokens *= 2) {
        struct ask_reply answer;
        if (!exchange(model, tokens, &answer, err))
            return false;
        *reply = answer.text ?: "";
        if (wish.usable(*reply))
            return true;
        if (!answer.cut_off)
            return fail(err, "the reply of %s holds no %s; try another --model\n%s",
                        model->request.model, wish.what, text_shorten(*reply, 400));
        if (tokens > REPLY_TOKENS)
            return fail(err,
                        "the reply of %s was cut off before its first %s ended, even with "
                        "%d tokens; prove a smaller change, or try another --model",
                        model->request.model, wish.what, tokens);
    }
}

static bool converse(struct model *model, const char *question, const char *gist, struct wish wish,
                     const char **reply, struct error *err)
{
    const char *key = reply_key(&model->request, model->thread, gist);
    list_push(&model->request.messages, (struct model_turn){"user", question});
    *reply = model->afresh ? NULL : reply_cached(key);
    if (*reply && wish.usable(*reply))
        model->cached++;
    else if (request_reply(model, wish, reply, err))
        reply_keep(key, *reply);
    else
        return false;
    list_push(&model->request.messages, (struct model_turn){"assistant", *reply});
    model->thread = key;
    return true;
}

static bool holds_files(const char *reply)
{
    return json_first(files_in(reply));
}

bool model_ask(struct model *model, const char *question, const char *gist, cJSON **files,
               struct error *err)
{
    const char *reply = NULL;
    if (!converse(model, question, gist, (struct wish){holds_files, "test file"}, &reply, err))
        return false;
    *files = files_in(reply);
    return true;
}

bool model_consult(struct model *model, const char *system, const char *question, const char *gist,
                   bool (*usable)(const char *reply), const char **reply, struct error *err)
{
    model->request.system = system;
    model->request.messages = (struct model_turn_list){0};
    model->thread = NULL;
    return converse(model, question, gist, (struct wish){usable, "answer"}, reply, err);
}

bool model_preview(struct model *model, const char *question, cJSON **request, struct error *err)
{
    list_push(&model->request.messages, (struct model_turn){"user", question});
    struct ask_reply answer;
    model->request.preview = true;
    if (!exchange(model, REPLY_TOKENS, &answer, err))
        return false;
    *request = answer.preview ? ask_preview_write(answer.preview) : NULL;
    return true;
}
