#include "front/cli/command.h"

extern const struct command gate_command, check_command, scan_command, prove_command, batch_command,
    merge_command, grade_command, run_command, init_command, fetch_command, cache_command,
    doctor_command, microvm_command, serve_command, mcp_command, hook_command, report_command,
    comment_command, completions_command;

const struct command *const commands[] = {
    &gate_command,  &check_command,  &scan_command,    &prove_command,       &batch_command,
    &merge_command, &grade_command,  &run_command,     &init_command,        &fetch_command,
    &cache_command, &doctor_command, &microvm_command, &serve_command,       &mcp_command,
    &hook_command,  &report_command, &comment_command, &completions_command,
};
const size_t command_count = COUNT_OF(commands);

int command_status(bool succeeded, const struct error *err)
{
    if (succeeded)
        return 0;
    error_print("testcell", err);
    return EXIT_STOPPED;
}
