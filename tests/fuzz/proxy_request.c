/* Whatever the proxy accepts goes on as exactly one request, to the host that it checked. */
#include "net/request.h"
#include "unit/check.h"

#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena_mark mark = arena_mark();
    struct request request, again;
    struct error err;
    if (request_parse((const char *)data, size, &request, &err) && !request.tunnel) {
        const char *name = endpoint_text(request.target);
        const char *head = text_format("%s http://%s%s HTTP/1.1\r\n%s\r\n", request.method, name,
                                       request.resource, request.headers);
        if (strlen(head) <= LARGEST_HEAD) {
            CHECK(request_parse(head, strlen(head), &again, &err));
            CHECK_TEXT(endpoint_text(again.target), name);
        }
    }
    arena_rewind(mark);
    return 0;
}
