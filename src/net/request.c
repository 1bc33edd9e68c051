#include "net/request.h"

#include "common/buffer.h"

#include <string.h>
#include <strings.h>

#define TOKEN_CHARACTERS                                                                           \
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!#$%&'*+-.^_`|~"

/* Those that belong to one hop, and those that would announce a body. */
static const char *const dropped_headers[] = {
    "host",    "connection", "keep-alive", "proxy-connection", "proxy-authorization",
    "te",      "upgrade",    "expect",     "content-length",   "transfer-encoding",
    "trailer",
};

/* A lone CR or LF could end a line for the next server that does not end one for us. */
static bool split_lines(const char *head, size_t length, struct strings *lines)
{
    size_t start = 0;
    for (size_t at = 0; at < length; at++) {
        unsigned char byte = (unsigned char)head[at];
        if (byte == '\r' && at + 1 < length && head[at + 1] == '\n') {
            if (at == start)
                return lines->count > 0 && at + 2 == length;
            strings_add(lines, text_copy(head + start, at - start));
            start = ++at + 1;
        } else if ((byte < ' ' && (byte != '\t' || lines->count == 0)) || byte == 0x7F) {
            return false;
        }
    }
    return false;
}

static bool is_dropped(const char *line, size_t name_length)
{
    for (size_t i = 0; i < COUNT_OF(dropped_headers); i++)
        if (strlen(dropped_headers[i]) == name_length &&
            strncasecmp(line, dropped_headers[i], name_length) == 0)
            return true;
    return false;
}

static bool rewrite_headers(const struct strings *lines, const char *authority,
                            struct request *request, struct error *err)
{
    struct buffer headers = {0};
    buffer_format(&headers, "Host: %s\r\nConnection: close\r\n", authority);
    for (size_t i = 1; i < lines->count; i++) {
        const char *line = lines->items[i];
        size_t name_length = strspn(line, TOKEN_CHARACTERS);
        if (name_length == 0 || line[name_length] != ':')
            return fail(err, "a header is malformed");
        if (!is_dropped(line, name_length))
            buffer_format(&headers, "%s\r\n", line);
    }
    request->headers = buffer_text(&headers);
    return true;
}

bool request_parse(const char *head, size_t length, struct request *request, struct error *err)
{
    struct strings lines = {0};
    if (length > LARGEST_HEAD || !split_lines(head, length, &lines))
        return fail(err, "the request is malformed");
    struct strings words = text_split(lines.items[0], ' ');
    if (words.count != 3 || !text_is(words.items[2], "HTTP/1.0", "HTTP/1.1"))
        return fail(err, "the request is not HTTP/1");
    *request = (struct request){.method = words.items[0]};
    request->tunnel = text_equal(request->method, "CONNECT");
    if (request->tunnel)
        return (endpoint_parse(words.items[1], &request->target) && request->target.port) ||
               fail(err, "CONNECT needs HOST:PORT");
    if (!text_is(request->method, "GET", "HEAD"))
        return fail(err, "an install may only use GET, HEAD and CONNECT");
    /* A client that takes no proxy to a loopback address is pointed at /HOST:PORT/PATH. */
    const char *place = words.items[1];
    struct url url;
    if (!url_split(*place == '/' ? text_format("http:/%s", place) : place, &url) ||
        !text_equal(url.scheme, "http") || !url_web_endpoint(&url, &request->target))
        return fail(err, "this is a proxy, and needs a whole http:// URL");
    request->resource =
        text_format("%s%s%s", *url.path ? url.path : "/", *url.query ? "?" : "", url.query);
    return rewrite_headers(&lines, url.authority, request, err);
}
