/* What a client sends before the service touches its disk: a request, then a listing. Whatever is
 * accepted must name no host path, and must be safe to unpack. */
#include "common/files.h"
#include "common/path.h"
#include "common/process.h"
#include "front/service/request.h"

#include <stdlib.h>
#include <string.h>

#define BUDGET MIB

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void check_request(const struct service_request *request)
{
    const struct gate_request *gate = &request->gate;
    const struct run_options *run = &gate->sandbox.run;
    const char *tree = request_tree(request);
    require(*tree && *tree != '.' && !strchr(tree, '/'));
    require(!gate->repository && !gate->patch && !run->workspace && !run->rootfs && !run->report);
    require(!run->ro.count && !run->layers.count && !run->env.count && !run->keep_changes);
    require(!gate->sandbox.network.allow_hosts.count && !gate->sandbox.network.database_url);
}

static void check_listing(const char *tree, const struct parcels *parcels)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < parcels->count; i++) {
        const struct parcel *parcel = parcels->items[i];
        /* A large file is charged when it is taken. */
        require(parcel_is_large(parcel) || (bytes += parcel->header.size) <= BUDGET);
        require(parcel->header.mode <= 0777 && parcel->header.kind != PARCEL_DELETED);
        require(*parcel->path != '/' && !path_has_component(parcel->path, ".."));
        require(map_get(&parcels->by_path, parcel->path) == parcel);
        if (parcel->header.kind == PARCEL_LINK || parcel->header.kind == PARCEL_WITHHELD)
            require(text_starts(parcel->path, text_format("%s/", tree)));
        for (const char *above = parcel->path; strchr(above, '/');) {
            above = path_parent(above);
            const struct parcel *directory = map_get(&parcels->by_path, above);
            require(directory && directory->header.kind == PARCEL_DIRECTORY);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena_mark mark = arena_mark();
    SCOPED_FD input = memory_file(data, size);
    struct wire *wire = wire_open(input);
    struct service_request request;
    struct parcels parcels;
    struct error err;
    if (request_receive(wire, &request, &err)) {
        check_request(&request);
        if (request_receive_listing(wire, &request, BUDGET, &parcels, &err))
            check_listing(request_tree(&request), &parcels);
    }
    arena_rewind(mark);
    return 0;
}
