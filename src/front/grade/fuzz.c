#include "front/grade/fuzz.h"

#include "common/embedded.h"
#include "common/files.h"
#include "common/path.h"

#define SCRIPT "src/front/grade/scripts/fuzz.sh"
#define EXIT_NOT_FOUND 127
#define LARGEST_PATCH (64 * MIB)

bool patch_with_fuzz(struct sandbox *sandbox, const struct buffer *patch, struct buffer *exact,
                     struct error *err)
{
    const char *directory = NULL;
    if (!sandbox_new_directory(sandbox, &directory, err))
        return false;
    struct job job = {.phase = PHASE_INSPECT, .stdin_path = path_join(directory, "patch")};
    strings_add_all(&job.argv, "sh", "-c", embedded_find(SCRIPT)->content);
    *exact = (struct buffer){0};
    if (!file_write(job.stdin_path, patch->data, patch->length, 0600, err) ||
        !job_run(sandbox, &job, err))
        return false;
    if (job.status == EXIT_NOT_FOUND)
        return fail(err, "the patch does not apply exactly, and there is no patch(1) under /usr to "
                         "try it as the harness would; install it");
    return job.status != 0 || file_read(job.stdout_path, LARGEST_PATCH, exact, err);
}
