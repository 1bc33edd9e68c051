#include "net/proxy.h"

#include "common/files.h"
#include "net/request.h"
#include "net/rules.h"
#include "net/sockets.h"

#include <sodium.h>
#include <string.h>
#include <unistd.h>

#define HEAD_SECONDS 30
#define ANSWER_SECONDS 300
#define LARGEST_LOG ((off_t)(64 * KIB))
#define END_OF_HEAD "\r\n\r\n"

static bool send_text(int fd, const char *text)
{
    return write_all(fd, text, strlen(text));
}

static void answer(int client, const char *status, const char *reason)
{
    send_text(client, text_format("HTTP/1.1 %s\r\nContent-Type: text/plain\r\nContent-Length: %zu"
                                  "\r\nConnection: close\r\n\r\ntestcell: %s\n",
                                  status, strlen("testcell: \n") + strlen(reason), reason));
}

static void log_line(const char *kind, const char *text)
{
    if (lseek(STDOUT_FILENO, 0, SEEK_END) < LARGEST_LOG)
        send_text(STDOUT_FILENO, text_format("%s %s\n", kind, text));
}

static void refuse(int client, struct endpoint target, const char *why)
{
    const char *name = endpoint_text(target);
    log_line("refused", name);
    answer(client, "403 Forbidden",
           text_format("%s %s; --allow-host %s allows it", name, why, name));
}

static bool all_public(const struct addrinfo *addresses)
{
    for (; addresses; addresses = addresses->ai_next)
        if (!address_is_public(addresses->ai_addr))
            return false;
    return true;
}

static const char *authorization_for(const struct url *upstream)
{
    if (!*upstream->userinfo)
        return "";
    const char *pair = percent_decode(upstream->userinfo);
    size_t size = sodium_base64_encoded_len(strlen(pair), sodium_base64_VARIANT_ORIGINAL);
    return text_format("Proxy-Authorization: Basic %s\r\n",
                       sodium_bin2base64(arena_alloc(size, 1), size, (const void *)pair,
                                         strlen(pair), sodium_base64_VARIANT_ORIGINAL));
}

static bool open_tunnel(int server, const struct url *upstream, const char *name, struct error *err)
{
    struct buffer head;
    if (!send_text(server, text_format("CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", name, name,
                                       authorization_for(upstream))) ||
        !read_through(server, END_OF_HEAD, LARGEST_HEAD, &head))
        return fail(err, "the upstream proxy gave no answer for %s", name);
    const char *status = strchrnul(head.data, ' ');
    return text_starts(status, " 2") ||
           fail(err, "the upstream proxy answered%.4s for %s", status, name);
}

/* Leaves the two ready to be joined. `upstream` is NULL when `server` is the target itself. */
static bool introduce(int client, int server, const struct request *request,
                      const struct url *upstream, struct error *err)
{
    const char *name = endpoint_text(request->target);
    if (request->tunnel)
        return (!upstream || open_tunnel(server, upstream, name, err)) &&
               (send_text(client, "HTTP/1.1 200 Connection established" END_OF_HEAD) ||
                fail_errno(err, "the client left"));
    const char *head =
        text_format("%s %s%s HTTP/1.1\r\n%s%s\r\n", request->method,
                    upstream ? text_format("http://%s", name) : "", request->resource,
                    request->headers, upstream ? authorization_for(upstream) : "");
    struct buffer status;
    if (!send_text(server, head) || !read_through(server, "\n", LARGEST_HEAD, &status))
        return fail(err, "%s gave no answer", name);
    if (text_starts(strchrnul(status.data, ' '), " 401"))
        log_line("failed", text_format("%s answered 401 Unauthorized", name));
    /* Only this request was checked, so the client must bring its next one on a new connection. */
    return send_text(client, text_format("%sConnection: close\r\n", status.data)) ||
           fail_errno(err, "the client left");
}

static const struct url *upstream_for(const struct proxy_settings *settings,
                                      const struct request *request, struct endpoint *endpoint)
{
    struct url *url = arena_new(struct url, 1);
    const char *text = request->tunnel ? settings->https_proxy : settings->http_proxy;
    bool used = text && url_split(text, url) && url_web_endpoint(url, endpoint) &&
                !bypasses_upstream(settings->no_proxy ?: "", request->target);
    return used ? url : NULL;
}

static void serve_request(const struct proxy_settings *settings, int client,
                          const struct request *request)
{
    struct rules rules = {settings->configured, settings->defaults};
    enum reach reach = rules_reach(&rules, request->target);
    /* Before any lookup, since a name can itself carry data out. */
    if (reach == REACH_NOTHING) {
        refuse(client, request->target, "is not a registry");
        return;
    }
    struct endpoint next_hop;
    const struct url *upstream = upstream_for(settings, request, &next_hop);
    struct addrinfo *addresses = NULL;
    struct error err;
    /* Behind an upstream proxy, outside names often have no address that we can see. */
    bool found = (!upstream || reach == REACH_PUBLIC) && resolve(request->target, &addresses, &err);
    if (found && reach == REACH_PUBLIC && !all_public(addresses)) {
        refuse(client, request->target, "has a private address");
        return;
    }
    SCOPED_FD server = upstream ? connect_endpoint(next_hop, &err)
                       : found  ? connect_addresses(addresses, request->target, &err)
                                : -1;
    if (server < 0 || !introduce(client, server, request, upstream, &err)) {
        log_line("failed", err.message);
        answer(client, "502 Bad Gateway", err.message);
        return;
    }
    alarm(0);
    relay(client, server, !request->tunnel);
}

void proxy_serve(const struct proxy_settings *settings, int client)
{
    struct buffer head;
    struct request request;
    struct error err;
    alarm(HEAD_SECONDS);
    if (!read_through(client, END_OF_HEAD, LARGEST_HEAD, &head)) {
        answer(client, "431 Request Header Fields Too Large", "the request's head does not end");
    } else if (!request_parse(head.data, head.length, &request, &err)) {
        answer(client, "400 Bad Request", err.message);
    } else {
        alarm(ANSWER_SECONDS);
        serve_request(settings, client, &request);
    }
}
