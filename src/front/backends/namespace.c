/* The default backend: testcell-run itself. */
#include "front/sandbox/backend.h"

static bool start(struct sandbox *sandbox, const struct launch *launch, pid_t *pid,
                  struct error *err)
{
    (void)sandbox;
    struct spawn spawn = {.stdin_fd = launch->stdin_fd,
                          .stdout_fd = launch->stdout_fd,
                          .stderr_fd = launch->stderr_fd,
                          .own_group = launch->own_group};
    const char *runner = NULL;
    if (!program_path("testcell-run", &runner, err))
        return false;
    strings_add(&spawn.argv, runner);
    launch_arguments(launch, &spawn);
    return process_start(&spawn, pid, err);
}

const struct backend namespace_backend = {
    .name = "namespace", .isolated = true, .has_terminal = true, .start = start};
