#include "common/url.h"

#include "common/buffer.h"
#include "common/text.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_HOST 253
#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyz"

static char *lower_case(const char *text, size_t length)
{
    char *copy = text_copy(text, length);
    for (char *at = copy; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return copy;
}

static bool made_of(const char *text, const char *characters)
{
    return *text && !text[strspn(text, characters)];
}

bool endpoint_parse(const char *text, struct endpoint *endpoint)
{
    bool bracketed = *text == '[';
    const char *start = text + bracketed, *end = strchrnul(start, bracketed ? ']' : ':');
    if ((bracketed && !*end) || end - start > LONGEST_HOST)
        return false;
    const char *host = lower_case(start, (size_t)(end - start)), *rest = end + bracketed;
    struct in6_addr address;
    if (bracketed ? inet_pton(AF_INET6, host, &address) != 1 : !made_of(host, LETTERS DIGITS "._-"))
        return false;
    unsigned long port =
        *rest == ':' && made_of(rest + 1, DIGITS) ? strtoul(rest + 1, NULL, 10) : 0;
    if (*rest && (port == 0 || port > UINT16_MAX))
        return false;
    *endpoint = (struct endpoint){host, (unsigned)port};
    return true;
}

bool endpoint_parse_pattern(const char *text, struct endpoint *endpoint)
{
    if (*text != '*')
        return endpoint_parse(text, endpoint);
    if (!strchr(".:", text[1]) || !endpoint_parse(text_format("x%s", text + 1), endpoint))
        return false;
    endpoint->host = text_format("*%s", endpoint->host + 1);
    return true;
}

const char *endpoint_text(struct endpoint endpoint)
{
    const char *host =
        strchr(endpoint.host, ':') ? text_format("[%s]", endpoint.host) : endpoint.host;
    return endpoint.port ? text_format("%s:%u", host, endpoint.port) : host;
}

/* The text up to the first of `stops`. Moves `at` there. */
static const char *take_until(const char **at, const char *stops)
{
    const char *start = *at;
    *at += strcspn(start, stops);
    return text_copy(start, (size_t)(*at - start));
}

bool url_split(const char *text, struct url *url)
{
    const char *at = strstr(text, "://");
    const char *scheme = lower_case(text, at ? (size_t)(at - text) : 0);
    if (!at || !made_of(scheme, LETTERS DIGITS "+._-"))
        return false;
    at += strlen("://");
    const char *authority = take_until(&at, "/?#"), *sign = strrchr(authority, '@');
    url->scheme = scheme;
    url->userinfo = text_copy(authority, sign ? (size_t)(sign - authority) : 0);
    url->authority = sign ? sign + 1 : authority;
    url->path = take_until(&at, "?#");
    at += *at == '?';
    url->query = take_until(&at, "#");
    return true;
}

const char *url_text(const struct url *url)
{
    return text_format("%s://%s%s%s%s%s%s", url->scheme, url->userinfo, *url->userinfo ? "@" : "",
                       url->authority, url->path, *url->query ? "?" : "", url->query);
}

bool url_web_endpoint(const struct url *url, struct endpoint *endpoint)
{
    /* As in sparse+https, which names a registry's protocol too. */
    const char *plus = strrchr(url->scheme, '+'), *scheme = plus ? plus + 1 : url->scheme;
    if (!text_is(scheme, "http", "https") || !endpoint_parse(url->authority, endpoint))
        return false;
    if (!endpoint->port)
        endpoint->port = text_equal(scheme, "http") ? 80 : 443;
    return true;
}

const char *percent_decode(const char *text)
{
    char *decoded = text_copy(text, strlen(text)), *out = decoded;
    for (; *text; text++, out++) {
        *out = *text;
        if (*text != '%' || !isxdigit((unsigned char)text[1]) ||
            !isxdigit((unsigned char)text[2]) || text_starts(text, "%00"))
            continue;
        *out = (char)strtoul((char[]){text[1], text[2], '\0'}, NULL, 16);
        text += 2;
    }
    *out = '\0';
    return decoded;
}

const char *percent_encode(const char *text)
{
    struct buffer encoded = {0};
    for (; *text; text++)
        if (isalnum((unsigned char)*text) || strchr("-._~", *text))
            buffer_add(&encoded, text, 1);
        else
            buffer_format(&encoded, "%%%02X", (unsigned char)*text);
    return buffer_text(&encoded);
}
