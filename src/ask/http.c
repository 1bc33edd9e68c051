#include "ask/http.h"

#include "common/url.h"
#include "common/version.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define LARGEST_BODY (4 * MIB)
#define LARGEST_HEADERS (64 * KIB)
#define CONNECT_TIMEOUT_MS 30000L

static size_t receive(char *bytes, size_t size, size_t count, void *destination)
{
    struct buffer *buffer = destination;
    buffer_add(buffer, bytes, size * count);
    return buffer->overflowed ? 0 : size * count;
}

static const char *header_value(struct buffer *headers, const char *name)
{
    const char *at = strcasestr(buffer_text(headers), text_format("\n%s:", name));
    at = at ? at + strlen(name) + 2 : NULL;
    return at ? text_trim(text_copy(at, strcspn(at, "\r\n"))) : NULL;
}

static double requested_wait(struct buffer *headers)
{
    const char *milliseconds = header_value(headers, "retry-after-ms");
    const char *value = milliseconds ?: header_value(headers, "retry-after");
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

static bool is_transient(CURLcode code, long status, struct buffer *headers)
{
    if (code != CURLE_OK)
        return code == CURLE_OPERATION_TIMEDOUT || code == CURLE_COULDNT_CONNECT ||
               code == CURLE_GOT_NOTHING || code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR ||
               code == CURLE_PARTIAL_FILE || code == CURLE_HTTP2 || code == CURLE_HTTP2_STREAM;
    const char *advice = header_value(headers, "x-should-retry");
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

struct response http_post(const char *url, const struct strings *headers, const char *body,
                          long timeout_ms)
{
    struct response response = {.body.limit = LARGEST_BODY, .retry_after = -1};
    struct buffer received = {.limit = LARGEST_HEADERS};
    char why[CURL_ERROR_SIZE] = "";
    struct curl_slist *list = NULL;
    CURL *curl = curl_easy_init();
    strings_each(header, headers)
        list = curl_slist_append(list, header);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, list);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "testcell/" TESTCELL_VERSION);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, timeout_ms);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, CONNECT_TIMEOUT_MS);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, why);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response.body);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &received);
    if (is_local(url))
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
    response.worth_retrying = is_transient(code, response.status, &received);
    response.retry_after = requested_wait(&received);
    curl_slist_free_all(list);
    curl_easy_cleanup(curl);
    return response;
}
