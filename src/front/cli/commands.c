#include "front/cli/command.h"

extern const struct command gate_command __attribute__((weak)), check_command __attribute__((weak)),
    scan_command __attribute__((weak)), prove_command __attribute__((weak)),
    batch_command __attribute__((weak)), merge_command __attribute__((weak)),
    run_command __attribute__((weak)), init_command __attribute__((weak)),
    fetch_command __attribute__((weak)), cache_command __attribute__((weak)),
    doctor_command __attribute__((weak)), microvm_command __attribute__((weak)),
    serve_command __attribute__((weak)), mcp_command __attribute__((weak)),
    report_command __attribute__((weak)), completions_command __attribute__((weak));

const struct command *const commands[] = {
    &gate_command,  &check_command, &scan_command,   &prove_command,
    &batch_command, &merge_command, &run_command,    &init_command,
    &fetch_command, &cache_command, &doctor_command, &microvm_command,
    &serve_command, &mcp_command,   &report_command, &completions_command,
};
const size_t command_count = COUNT_OF(commands);

int command_status(bool succeeded, const struct error *err)
{
    if (succeeded)
        return 0;
    error_print("testcell", err);
    return EXIT_STOPPED;
}
