#include "front/sandbox/backend.h"

static void pass_descriptor(uint64_t *fd, struct spawn *spawn)
{
    if (!*fd)
        return;
    spawn->extra_fds[spawn->extra_count] = (int)*fd;
    *fd = 3 + spawn->extra_count++;
}

void launch_arguments(const struct launch *launch, struct spawn *spawn)
{
    struct driver_options driver = launch->driver;
    pass_descriptor(&driver.report_fd, spawn);
    pass_descriptor(&driver.listen_fd, spawn);
    pass_descriptor(&driver.database_url_fd, spawn);
    options_unparse(run_option_specs, &launch->run, &spawn->argv);
    options_unparse(driver_option_specs, &driver, &spawn->argv);
    strings_add(&spawn->argv, "--");
    strings_extend(&spawn->argv, &launch->argv);
}
