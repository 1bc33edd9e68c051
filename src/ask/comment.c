#include "ask/comment.h"

#include "ask/http.h"
#include "common/url.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define TIMEOUT_MS 60000
#define PAGE_SIZE 100
#define MOST_PAGES 500
#define LARGEST_PAGE (512 * MIB) /* Each of GitLab's notes may have a million characters. */
#define MOST_RETRIES 4
#define SECONDARY_LIMIT_SECONDS 60
#define LONGEST_QUOTE 300

struct forge {
    const char *name, *token_header;
    const char *update_method;
    const char *author;       /* a comment's member */
    const char *limit_prefix; /* of the headers that tell of the rate limit */
    const char *right;        /* that a token needs */
};

static const struct forge github = {"github",      "Authorization: Bearer ",
                                    "PATCH",       "user",
                                    "x-ratelimit", "the permission 'pull-requests: write'"};
static const struct forge gitlab = {
    "gitlab", "PRIVATE-TOKEN: ", "PUT",
    "author", "ratelimit",       "the scope 'api'; CI_JOB_TOKEN cannot write notes"};

struct posting {
    const struct comment_request *request;
    const struct forge *forge;
    struct url api;
    struct strings headers;
    const char *list_path, *update_path; /* a comment's id follows the second */
    const char *body;
    struct response response; /* the last */
};

static bool prepare(const struct comment_request *request, struct posting *posting,
                    struct error *err)
{
    bool is_github = text_equal(request->forge, github.name);
    *posting = (struct posting){request, is_github ? &github : &gitlab, .body = request->body};
    struct url *api = &posting->api;
    struct endpoint endpoint;
    if (!url_split(request->api_url, api) || !url_web_endpoint(api, &endpoint) || *api->userinfo)
        return fail(err, "the API's address must start with https:// or http://, and name no user");
    if (!text_equal(request->token, text_printable_line(request->token)))
        return fail(err, "the token has a control character in it");
    while (text_ends(api->path, "/"))
        api->path = text_copy(api->path, strlen(api->path) - 1);
    strings_add_all(&posting->headers, "Content-Type: application/json",
                    "Expect:", text_format("%s%s", posting->forge->token_header, request->token),
                    is_github ? "Accept: application/vnd.github+json" : NULL);
    const char *project = percent_encode(request->project);
    if (is_github) {
        const char *issues = text_format("/repos/%s/issues", text_substitute(project, "%2F", "/"));
        posting->list_path = text_format("%s/%" PRIu64 "/comments", issues, request->number);
        posting->update_path = text_format("%s/comments", issues);
    } else {
        posting->list_path = posting->update_path =
            text_format("/projects/%s/merge_requests/%" PRIu64 "/notes", project, request->number);
    }
    return true;
}

/* GitHub says so with a 403 too. */
static void note_rate_limit(const struct forge *forge, struct response *response)
{
    const char *left = http_header(response, text_format("%s-remaining", forge->limit_prefix));
    const char *reset = http_header(response, text_format("%s-reset", forge->limit_prefix));
    bool spent = text_equal(left, "0") && reset;
    bool told = strcasestr(buffer_text(&response->body), "rate limit");
    if (response->status != 429 &&
        !(response->status == 403 && (spent || told || response->retry_after >= 0)))
        return;
    response->worth_retrying = true;
    if (response->retry_after >= 0)
        return;
    double wait = spent ? strtod(reset, NULL) - (double)time(NULL) : SECONDARY_LIMIT_SECONDS;
    response->retry_after = wait > 0 ? wait : 0;
}

static const char *remedy_for(const struct posting *posting)
{
    long status = posting->response.status;
    if (posting->response.worth_retrying)
        return "try again later";
    if (status == 401)
        return "the token is wrong, or has expired";
    if (status == 403)
        return text_format("the token may not do that; it needs %s", posting->forge->right);
    if (status >= 300 && status < 400)
        return "redirects are not followed, so give the final address and the project's new name";
    return "check --api-url, --project and --number, and that the token can see the project";
}

static bool call(struct posting *posting, const char *method, const char *path, const char *query,
                 const char *body, cJSON **reply, struct error *err)
{
    struct url url = posting->api;
    url.path = text_format("%s%s", url.path, path);
    url.query = query;
    struct response *response = &posting->response;
    *response = http_send(&(struct request){method, url_text(&url), posting->headers, body,
                                            TIMEOUT_MS, LARGEST_PAGE});
    if (response->failure)
        return fail(err, "no reply from %s: %s", url.authority, response->failure);
    const char *text = buffer_text(&response->body);
    if (response->status / 100 == 2 &&
        json_parse(text, response->body.length, "the reply", reply, err))
        return true;
    note_rate_limit(posting->forge, response);
    text = text_printable_line(text_trim(without_key(text, posting->request->token)));
    return fail(err, "%s %s answered %ld (%s); %s", method, url.path, response->status,
                text_shorten(text, LONGEST_QUOTE), remedy_for(posting));
}

/* 0 for the token of GitHub Actions or of an app, which may not ask. */
static bool find_self(struct posting *posting, double *id, struct error *err)
{
    cJSON *user = NULL;
    bool told = call(posting, "GET", "/user", "", NULL, &user, err);
    *id = told ? json_number(user, "id", -1) : 0;
    return told || (posting->forge == &github && posting->response.status == 403 &&
                    !posting->response.worth_retrying);
}

/* Anyone can write the marker, and could edit the verdict in a comment that is theirs. */
static bool is_ours(const struct posting *posting, const cJSON *comment, double self)
{
    const cJSON *author = json_get(comment, posting->forge->author);
    return text_starts(json_text(comment, "body", ""), posting->request->marker) &&
           (self ? json_number(author, "id", 0) == self
                 : text_equal(json_text(author, "type", ""), "Bot"));
}

/* By its number. The server's own link could lead the token elsewhere. */
static bool has_next_page(const struct response *response)
{
    return strstr(http_header(response, "link") ?: "", "rel=\"next\"") ||
           *(http_header(response, "x-next-page") ?: "");
}

/* 0 if there is none. */
static bool find_comment(struct posting *posting, double self, double *id, struct error *err)
{
    *id = 0;
    for (int page = 1; page <= MOST_PAGES; page++) {
        struct arena_mark mark = arena_mark();
        cJSON *comments = NULL;
        if (!call(posting, "GET", posting->list_path,
                  text_format("per_page=%d&page=%d", PAGE_SIZE, page), NULL, &comments, err))
            return false;
        if (!cJSON_IsArray(comments))
            return fail(err, "the server gave no list of comments; check --forge and --api-url");
        json_each(comment, comments)
            if (!*id && is_ours(posting, comment, self))
                *id = json_number(comment, "id", 0);
        bool more = has_next_page(&posting->response);
        posting->response = (struct response){0};
        arena_rewind(mark);
        if (*id || !more)
            return true;
    }
    return fail(err, "there are more than %d comments to search", MOST_PAGES * PAGE_SIZE);
}

static bool attempt(struct posting *posting, struct comment_reply *reply, struct error *err)
{
    double self = 0, id = 0;
    if (!find_self(posting, &self, err) || !find_comment(posting, self, &id, err))
        return false;
    cJSON *content = cJSON_CreateObject(), *written = NULL;
    json_set_text(content, "body", without_key(posting->body, posting->request->token));
    reply->updated = id != 0;
    if (call(posting, id ? posting->forge->update_method : "POST",
             id ? text_format("%s/%.0f", posting->update_path, id) : posting->list_path, "",
             json_print(content), &written, err))
        return true;
    struct response *response = &posting->response;
    bool too_large = posting->body != posting->request->short_body &&
                     (response->status == 413 || strstr(buffer_text(&response->body), "too long"));
    posting->body = too_large ? posting->request->short_body : posting->body;
    /* With a 404, someone has just deleted it. */
    if (too_large || (id && response->status == 404))
        *response = (struct response){.worth_retrying = true};
    return false;
}

/* Each try searches again, since a write that got no reply may have gone through. */
bool comment_post(const struct comment_request *request, struct comment_reply *reply,
                  struct error *err)
{
    struct posting posting;
    if (!prepare(request, &posting, err))
        return false;
    for (int retries = 0; !attempt(&posting, reply, err); retries++) {
        if (!posting.response.worth_retrying)
            return false;
        if (retries == MOST_RETRIES)
            return fail_context(err, "after %d tries", retries + 1);
        if (!http_wait(&posting.response, retries, err))
            return false;
    }
    return true;
}
