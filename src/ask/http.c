#include "ask/http.h"

#include "common/url.h"
#include "common/version.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define LARGEST_HEADERS (64 * KIB)
#define CONNECT_TIMEOUT_MS 30000L
#define FIRST_WAIT_SECONDS 0.5
#define LONGEST_WAIT_SECONDS 60
/* Local servers take placeholders such as "x", which are no secret and occur in any text. */
#define SHORTEST_SECRET 8

static size_t receive(char *bytes, size_t size, size_t count, void *destination)
{
    struct buffer *buffer = destination;
    buffer_add(buffer, bytes, size * count);
    return buffer->overflowed ? 0 : size * count;
}

const char *http_header(const struct response *response, const char *name)
{
    const char *at = strcasestr(response->headers.data ?: "", text_format("\n%s:", name));
    at = at ? at + strlen(name) + 2 : NULL;
    return at ? text_trim(text_copy(at, strcspn(at, "\r\n"))) : NULL;
}

static double requested_wait(const struct response *response)
{
    const char *milliseconds = http_header(response, "retry-after-ms");
    const char *value = milliseconds ?: http_header(response, "retry-after");
    if (!value)
        return -1;
    char *end = NULL;
    double number = strtod(value, &end);
    if (end != value && !*end)
        return milliseconds ? number / 1000 : number;
    time_t date = curl_getdate(value, NULL), now = time(NULL);
    if (date < 0)
        return -1;
    return date > now ? (double)(date - now) : 0;
}

static bool is_transient(CURLcode code, const struct response *response)
{
    long status = response->status;
    if (code != CURLE_OK)
        return code == CURLE_OPERATION_TIMEDOUT || code == CURLE_COULDNT_CONNECT ||
               code == CURLE_GOT_NOTHING || code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR ||
               code == CURLE_PARTIAL_FILE || code == CURLE_HTTP2 || code == CURLE_HTTP2_STREAM;
    const char *advice = http_header(response, "x-should-retry");
    if (advice)
        return text_equal(advice, "true");
    return status == 408 || status == 409 || status == 429 || status >= 500;
}

/* A proxy has a loopback of its own, and no business with the key of a local server. */
static bool is_local(const char *text)
{
    struct url url;
    struct endpoint endpoint;
    return url_split(text, &url) && url_web_endpoint(&url, &endpoint) &&
           text_is(endpoint.host, "localhost", "127.0.0.1", "::1");
}

struct response http_send(const struct request *request)
{
    struct response response = {
        .headers.limit = LARGEST_HEADERS, .body.limit = request->largest_reply, .retry_after = -1};
    char why[CURL_ERROR_SIZE] = "";
    struct curl_slist *list = NULL;
    CURL *curl = curl_easy_init();
    strings_each(header, &request->headers)
        list = curl_slist_append(list, header);
    curl_easy_setopt(curl, CURLOPT_URL, request->url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, list);
    if (request->body)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "testcell/" TESTCELL_VERSION);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, request->timeout_ms);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, CONNECT_TIMEOUT_MS);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, why);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response.body);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &response.headers);
    if (is_local(request->url))
        curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    if (getenv("SSL_CERT_FILE"))
        curl_easy_setopt(curl, CURLOPT_CAINFO, getenv("SSL_CERT_FILE"));
    CURLcode code = curl_easy_perform(curl);
    if (code == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response.status);
    else if (response.body.overflowed)
        response.failure = "the reply is too large";
    else
        response.failure = text_format("%s", *why ? why : curl_easy_strerror(code));
    response.worth_retrying = is_transient(code, &response);
    response.retry_after = requested_wait(&response);
    curl_slist_free_all(list);
    curl_easy_cleanup(curl);
    return response;
}

bool http_wait(const struct response *response, int retries, struct error *err)
{
    if (response->retry_after > LONGEST_WAIT_SECONDS)
        return fail_context(err, "the server asks for a wait of %.0f s", response->retry_after);
    /* Up to a quarter less, so that runs that failed together do not come back together. */
    double backoff = FIRST_WAIT_SECONDS * (1 << retries) * (1 - getpid() % 25 / 100.0);
    long ms = (long)(1000 * (response->retry_after >= 0 ? response->retry_after : backoff));
    nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL);
    return true;
}

const char *without_key(const char *text, const char *key)
{
    struct buffer clean = {0};
    for (const char *at = NULL; strlen(key) >= SHORTEST_SECRET && (at = strstr(text, key));
         text = at + strlen(key))
        buffer_format(&clean, "%.*s[key]", (int)(at - text), text);
    buffer_add_text(&clean, text);
    return buffer_text(&clean);
}
