#include "common/run_options.h"

#define RUN(field) offsetof(struct run_options, field)
#define DRIVER(field) offsetof(struct driver_options, field)

const struct option_spec run_option_specs[] = {
    {"workspace", "DIR", OPTION_TEXT, RUN(workspace),
     "the directory to work in (default: the current one)", NULL},
    {"layer", "DIR", OPTION_LIST, RUN(layers), "stack DIR on the workspace; later ones win", NULL},
    {"keep-changes", "DIR", OPTION_TEXT, RUN(keep_changes),
     "save what the command changed, as a layer", NULL},
    {"ro", "PATH", OPTION_LIST, RUN(ro), "show a host path, read-only", NULL},
    {"rootfs", "DIR", OPTION_TEXT, RUN(rootfs), "use another userland in place of the host's",
     NULL},
    {"alias", "PATH", OPTION_TEXT, RUN(alias), "make PATH inside a link to the workspace", NULL},
    {"env", "NAME[=VALUE]", OPTION_LIST, RUN(env), "pass or set a variable; secrets are refused",
     NULL},
    {"policy", "NAME|FILE", OPTION_TEXT, RUN(policy), "default, strict, or a policy file",
     "TESTCELL_POLICY"},
    {"report", "FILE", OPTION_TEXT, RUN(report), "write what happened, as JSON", NULL},
    {"cpus", "N", OPTION_COUNT, RUN(limits.cpus), "processors (default 2)", NULL},
    {"memory", "SIZE", OPTION_SIZE, RUN(limits.memory), "memory, swap included (default 2G)", NULL},
    {"pids", "N", OPTION_COUNT, RUN(limits.pids), "processes and threads (default 512)", NULL},
    {"file-size", "SIZE", OPTION_SIZE, RUN(limits.file_size), "largest file (default 512M)", NULL},
    {"disk", "SIZE", OPTION_SIZE, RUN(limits.disk), "all that is written (default 1G)", NULL},
    {"max-output", "SIZE", OPTION_SIZE, RUN(limits.max_output),
     "output kept of each stream (default 2M)", NULL},
    {"timeout", "DURATION", OPTION_DURATION, RUN(limits.timeout_ms), "wall time (default 30m)",
     NULL},
    {0},
};

const struct option_spec driver_option_specs[] = {
    {"chdir", "DIR", OPTION_TEXT, DRIVER(directory), "start in this directory of the workspace",
     NULL},
    {"collect", "DIR", OPTION_TEXT, DRIVER(collect),
     "show DIR empty and writable, and save what is put there", NULL},
    {"hide", "PATH", OPTION_LIST, DRIVER(hide), "hide this path of the workspace", NULL},
    {"show", "PATH", OPTION_LIST, DRIVER(show),
     "show a workspace file that looks like a credential", NULL},
    {"path", "DIR", OPTION_LIST, DRIVER(path), "put DIR on PATH, ahead of the system's", NULL},
    {"etc", "DIR", OPTION_TEXT, DRIVER(etc), "take programs' settings from DIR/etc, not the host's",
     NULL},
    {"kvm", NULL, OPTION_FLAG, DRIVER(kvm), "show /dev/kvm, for a virtual machine", NULL},
    {"report-fd", "N", OPTION_COUNT, DRIVER(report_fd), "write the report to this descriptor",
     NULL},
    {"database-url-fd", "N", OPTION_COUNT, DRIVER(database_url_fd),
     "set DATABASE_URL from this descriptor", NULL},
    {"listen", "PORT", OPTION_COUNT, DRIVER(listen_port),
     "listen on the sandbox's loopback, for --listen-fd", NULL},
    {"listen-fd", "N", OPTION_COUNT, DRIVER(listen_fd),
     "send the listener to this socket, and wait for a byte", NULL},
    {0},
};
