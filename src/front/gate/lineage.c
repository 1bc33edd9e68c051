#include "front/gate/lineage.h"

#include "common/protocol/affected.h"
#include "front/sandbox/inspect.h"

bool lineage_of_base(struct gate *gate, const char *ancestor, struct lineage *lineage,
                     struct error *err)
{
    const struct commit_request *git = gate->sandbox.git;
    *lineage = (struct lineage){0};
    if (!git)
        return true;
    struct lineage_request request = {git->git, git->base, ancestor};
    struct lineage_reply reply;
    if (!ask_inspector(&gate->sandbox, &(struct job){0}, lineage, &request, &reply, err))
        return false;
    bool is_plain = !gate->request->since && !gate->sandbox.options.run.layers.count;
    *lineage = (struct lineage){is_plain ? reply.commit : NULL, reply.descends, reply.ancestors};
    return true;
}
