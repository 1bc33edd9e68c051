/* The comment command. It is apart from those that judge, so that no process has both a forge's
 * token and a sandbox. */
#include "common/path.h"
#include "common/process.h"
#include "common/protocol/ask.h"
#include "common/units.h"
#include "front/cli/command.h"
#include "front/cli/judging.h"
#include "front/report/formats.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_BODY 60000 /* bytes; GitHub takes 65,536 characters */
#define SHORT_BODY 8192
#define LARGEST_EVENT (32 * MIB)
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

struct values {
    const char *forge, *api_url, *project, *name;
    uint64_t number;
};

#define FIELD(name) offsetof(struct values, name)

static const struct option_spec specs[] = {
    {"forge", "github|gitlab", OPTION_TEXT, FIELD(forge), "whose API to speak", NULL},
    {"api-url", "URL", OPTION_TEXT, FIELD(api_url), "where that is", NULL},
    {"project", "OWNER/NAME", OPTION_TEXT, FIELD(project), "the repository there", NULL},
    {"number", "N", OPTION_COUNT, FIELD(number), "of the pull or merge request", NULL},
    {"name", "NAME", OPTION_TEXT, FIELD(name), "keep this comment apart from other jobs'", NULL},
    {0},
};

/* The variables that each forge's CI sets. */
static const struct forge {
    const char *name, *sign, *token, *api_url, *project, *usual_url;
} forges[] = {
    {"github", "GITHUB_ACTIONS", "GITHUB_TOKEN", "GITHUB_API_URL", "GITHUB_REPOSITORY",
     "https://api.github.com"},
    {"gitlab", "GITLAB_CI", "GITLAB_TOKEN", "CI_API_V4_URL", "CI_MERGE_REQUEST_PROJECT_ID",
     "https://gitlab.com/api/v4"},
};

static const char *variable(const char *name)
{
    const char *value = text_trim(getenv(name) ?: "");
    return *value ? value : NULL;
}

/* Both stay empty where the job is not a request's. */
static void find_request(const struct forge *forge, uint64_t *number, const char **commit)
{
    cJSON *event = NULL;
    struct error none;
    if (forge != forges) {
        parse_count(variable("CI_MERGE_REQUEST_IID") ?: "", number, &none);
        *commit = variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") ?: variable("CI_COMMIT_SHA");
    } else if (json_read_file(variable("GITHUB_EVENT_PATH") ?: "", LARGEST_EVENT, &event, &none)) {
        const cJSON *pull = json_get(event, "pull_request");
        *number = json_int(pull, "number", 0) > 0 ? (uint64_t)json_int(pull, "number", 0) : 0;
        *commit = json_text(json_get(pull, "head"), "sha", NULL);
    }
}

static bool address(const struct values *values, struct comment_request *request,
                    const char **commit, struct error *err)
{
    const struct forge *forge = NULL;
    for (size_t i = 0; i < COUNT_OF(forges); i++)
        if (values->forge ? text_equal(values->forge, forges[i].name) : !!variable(forges[i].sign))
            forge = &forges[i];
    if (!forge)
        return fail(err, "this is no job of GitHub Actions or GitLab CI; give --forge");
    *request = (struct comment_request){.forge = forge->name,
                                        .api_url = values->api_url ?: variable(forge->api_url),
                                        .token = variable(forge->token),
                                        .project = values->project ?: variable(forge->project),
                                        .number = values->number};
    if (!request->number)
        find_request(forge, &request->number, commit);
    if (!request->token)
        return fail(err, "set %s to a token that may comment", forge->token);
    /* With a default, a company's token could go to the public service. */
    if (!request->api_url)
        return fail(err, "give --api-url, such as %s", forge->usual_url);
    if (!request->project || !path_is_plain(request->project))
        return fail(err, "give --project OWNER/NAME");
    return request->number || fail(err, "this job is not a pull or merge request's; give --number");
}

static const char *body_of(const cJSON *record, const char *opening, size_t limit)
{
    struct buffer body = {0};
    buffer_add_text(&body, opening);
    format_markdown_within(record, limit, &body);
    return body.data;
}

static bool compose(const struct values *values, const cJSON *record, const char *commit,
                    struct comment_request *request, struct error *err)
{
    const char *name = values->name ?: "default";
    if (name[strspn(name, NAME_LETTERS)] || strlen(name) > 100 || strstr(name, "--"))
        return fail(err, "--name takes up to 100 letters, digits, dots, '_' and single '-'");
    request->marker = text_format("<!-- testcell comment 1 %s -->", name);
    struct buffer opening = {0};
    buffer_format(&opening, "%s\n\n", request->marker);
    if (values->name)
        buffer_format(&opening, "Job: `%s`\n\n", name);
    if (commit && !commit[strspn(commit, "0123456789abcdef")])
        buffer_format(&opening, "Commit: `%.12s`\n\n", commit);
    request->body = body_of(record, opening.data, LARGEST_BODY);
    request->short_body = body_of(record, opening.data, SHORT_BODY);
    return true;
}

/* The token travels on standard input. */
static bool post(const struct comment_request *request, struct error *err)
{
    struct buffer input = {0};
    buffer_add_text(&input, json_print(comment_request_write(request)));
    struct spawn spawn = {.directory = "/"};
    struct captured result;
    struct comment_reply reply;
    const char *program = NULL;
    if (!program_path("testcell-ask", &program, err))
        return false;
    strings_add_all(&spawn.argv, program, "comment");
    if (!process_capture(spawn, &input, MIB, &result, err))
        return false;
    if (!comment_reply_read(result.out.data, result.out.length, &reply, err))
        return fail(err, "testcell-ask ended with status %d: %s", result.status,
                    text_last_lines(result.errors.data, 3));
    if (reply.error)
        return fail(err, "the comment was not written: %s", reply.error);
    puts(reply.updated ? "Updated the comment." : "Wrote a comment.");
    return true;
}

static int run(void *values, const struct strings *operands)
{
    struct comment_request request;
    const char *commit = NULL;
    cJSON *record = NULL;
    struct error err;
    return command_status((operands->count == 1 ||
                           fail(&err, "name one record, as in: testcell comment record.json")) &&
                              record_load(operands->items[0], &record, &err) &&
                              address(values, &request, &commit, &err) &&
                              compose(values, record, commit, &request, &err) &&
                              post(&request, &err),
                          &err);
}

const struct command comment_command = {
    .name = "comment",
    .operands = "RECORD|-",
    .summary = "Show a saved record in one comment on a pull or merge request",
    .groups = (const struct option_group[]){{specs, 0}, {0}},
    .values_size = sizeof(struct values),
    .run = run,
};
