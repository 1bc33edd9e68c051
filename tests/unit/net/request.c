#include "net/request.h"
#include "unit/check.h"

#include <string.h>

static bool parses(const char *head, struct request *request)
{
    struct error err;
    return request_parse(head, strlen(head), request, &err);
}

int main(void)
{
    struct request request;
    CHECK(parses("CONNECT [::1]:443 HTTP/1.0\r\n\r\n", &request) && request.tunnel);
    CHECK_TEXT(endpoint_text(request.target), "[::1]:443");

    CHECK(parses(
        "GET http://a.test@B.test?q HTTP/1.1\r\nhost: c\r\nContent-Length: 9\r\nX: y\r\n\r\n",
        &request));
    CHECK_TEXT(endpoint_text(request.target), "b.test:80");
    CHECK_TEXT(request.resource, "/?q");
    CHECK_TEXT(request.headers, "Host: B.test\r\nConnection: close\r\nX: y\r\n");

    CHECK(parses("GET /localhost:3000/a/@v/list HTTP/1.1\r\n\r\n", &request));
    CHECK_TEXT(endpoint_text(request.target), "localhost:3000");
    CHECK_TEXT(request.resource, "/a/@v/list");

    const char *const refused[] = {
        "\r\n\r\n",
        "CONNECT a.test HTTP/1.1\r\n\r\n",
        "CONNECT a.test:443 HTTP/2\r\n\r\n",
        "GET / HTTP/1.1\r\nHost: a.test\r\n\r\n",
        "GET https://a.test/ HTTP/1.1\r\n\r\n",
        "POST http://a.test/ HTTP/1.1\r\n\r\n",
        "GET http://a.test/\tx HTTP/1.1\r\n\r\n",
        "GET http://a.test/ HTTP/1.1\r\nX: y\nHost: b.test\r\n\r\n",
        "GET http://a.test/ HTTP/1.1\r\nX: y\r\n folded\r\n\r\n",
        "GET http://a.test/ HTTP/1.1\r\nHost : b.test\r\n\r\n",
        "GET http://a.test/ HTTP/1.1\r\n\r\nmore",
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        check_at(!parses(refused[i], &request), __FILE__, __LINE__, refused[i]);
}
