/* The local backend: no isolation at all, only a private copy and a filtered environment. */
#include "common/files.h"
#include "common/path.h"
#include "common/secrets.h"
#include "common/units.h"
#include "front/backends/local/tree.h"
#include "front/backends/supervisor.h"
#include "front/layers/copy.h"

#include <errno.h>
#include <limits.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define CONSENT "TESTCELL_ALLOW_UNSAFE_LOCAL"

static bool open_local(struct sandbox *sandbox, struct error *err)
{
    static bool warned;
    if (!text_equal(getenv(CONSENT), "1"))
        return fail(err, "the local backend runs the project's code with no isolation; "
                         "if you trust it, set " CONSENT "=1");
    if (json_true(sandbox->policy, "require_cgroup"))
        return fail(err, "the policy requires enforced limits, and the local backend has none");
    if (sandbox->options.run.rootfs)
        return fail(err, "the local backend cannot use another userland; leave out --rootfs");
    if (!warned)
        fputs("testcell: warning: the local backend isolates nothing; the project's code runs "
              "with your rights and your network\n",
              stderr);
    warned = true;
    return true;
}

static bool build_environment(const struct supervision *job, const struct local_tree *tree,
                              struct strings *env, struct error *err)
{
    const struct launch *launch = &job->launch;
    struct strings path = {0}, requested = {0};
    strings_extend(&path, &launch->driver.path);
    strings_add(&path, SYSTEM_PATH);
    const char *home = path_join(job->directory, "home"), *tmp = path_join(job->directory, "tmp");
    strings_add_all(&requested, text_format("PATH=%s", strings_join(&path, ":")),
                    text_format("HOME=%s", home), text_format("TMPDIR=%s", tmp));
    struct strings listed = json_strings(job->sandbox->policy, "env");
    strings_extend(&requested, &listed);
    strings_extend(&requested, &launch->run.env);
    if (!make_directories(home, 0700, err) || !make_directories(tmp, 0700, err) ||
        !environment_build(&requested, env, err))
        return false;
    for (size_t i = 0; i < env->count; i++)
        env->items[i] = local_relocate(tree, env->items[i]);
    struct buffer url = {.limit = MIB};
    if (!launch->driver.database_url_fd)
        return true;
    if (!buffer_read(&url, (int)launch->driver.database_url_fd, "the database's URL", err))
        return false;
    environment_set(env, "DATABASE_URL", text_trim(buffer_text(&url)));
    return true;
}

/* The port that the job was promised may be taken on the host, by the database itself even. */
static bool listen_on_host(const struct supervision *job, struct strings *env, struct error *err)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    SCOPED_FD listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof address) < 0 ||
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) < 0 ||
        listen(listener, SOMAXCONN) < 0)
        return fail_errno(err, "cannot listen on the loopback");
    const char *promised = text_format("127.0.0.1:%u", (unsigned)job->launch.driver.listen_port);
    for (size_t i = 0; i < env->count; i++) {
        const char *entry = env->items[i], *at = strstr(entry, promised);
        if (at)
            env->items[i] = text_format("%.*s127.0.0.1:%u%s", (int)(at - entry), entry,
                                        ntohs(address.sin_port), at + strlen(promised));
    }
    return supervisor_hand_over(job, listener, err);
}

static _Noreturn void become_command(const struct launch *launch, const struct local_tree *tree,
                                     const struct strings *env)
{
    struct strings argv = {0};
    strings_each(word, &launch->argv)
        strings_add(&argv, local_relocate(tree, word));
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setsid();
    rlim_t largest = launch->run.limits.file_size;
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){largest, largest});
    closefrom(STDERR_FILENO + 1);
    environ = strings_vector(env);
    char **vector = strings_vector(&argv);
    execvp(vector[0], vector);
    struct error err;
    error_set_errno(&err, "cannot run %s", launch->argv.items[0]);
    error_print("testcell", &err);
    _exit(err.number == ENOENT ? 127 : 126);
}

/* What leaves the process group still falls to us, as the reaper, once its parent is gone. */
static void end_descendants(pid_t group)
{
    kill(-group, SIGKILL);
    const char *list = text_format("/proc/self/task/%d/children", getpid());
    struct buffer text;
    struct error ignored;
    while (file_read(list, MIB, &text, &ignored) && text.length) {
        struct strings children = text_split(text_trim(text.data), ' ');
        strings_each(child, &children) {
            pid_t pid = (pid_t)strtol(child, NULL, 10);
            if (pid > 0 && kill(pid, SIGKILL) == 0)
                process_wait(pid);
            else
                return;
        }
    }
}

static void watch(struct supervision *job, pid_t command)
{
    uint64_t started = monotonic_ms(), allowed = job->launch.run.limits.timeout_ms, spent = 0;
    uint64_t last_ms = allowed;
    int status = 0;
    for (; waitpid(command, &status, WNOHANG) == 0; spent = monotonic_ms() - started) {
        int number = supervisor_signal(job);
        if (spent >= last_ms || supervisor_must_end(job, number)) {
            kill(command, SIGKILL);
            waitpid(command, &status, 0);
            break;
        }
        if (number && number != SIGCHLD) {
            kill(-command, number);
            uint64_t graced = monotonic_ms() - started + SIGNAL_GRACE_MS;
            last_ms = graced < last_ms ? graced : last_ms;
        }
        if (!number)
            poll(&(struct pollfd){job->signals, POLLIN, 0}, 1,
                 last_ms - spent < INT_MAX ? (int)(last_ms - spent) : INT_MAX);
    }
    end_descendants(command);
    bool timed_out = spent >= allowed, exited = WIFEXITED(status);
    if (timed_out) {
        const char *message =
            text_format("the command reached its time limit of %s; --timeout raises it",
                        format_duration(allowed));
        job->report.message = message;
        fprintf(stderr, "testcell: %s\n", message);
    }
    job->report.outcome = timed_out ? "timeout" : exited ? "exited" : "signaled";
    job->report.exit_code = timed_out ? EXIT_TIMEOUT
                            : exited  ? WEXITSTATUS(status)
                                      : 128 + WTERMSIG(status);
    struct rusage used = {0};
    getrusage(RUSAGE_CHILDREN, &used);
    job->report.times = arena_new(struct run_times, 1);
    *job->report.times = (struct run_times){monotonic_ms() - started, timeval_ms(used.ru_utime),
                                            timeval_ms(used.ru_stime)};
}

static void describe_enforcement(cJSON *enforcement)
{
    const char *const unenforced[] = {"cpus", "memory", "pids", "disk", "max_output"};
    for (size_t i = 0; i < COUNT_OF(unenforced); i++)
        json_set_text(enforcement, unenforced[i], "none");
    json_set_text(enforcement, "file_size", "rlimit");
    json_set_text(enforcement, "timeout", "supervisor");
}

static bool run_in_copy(struct supervision *job, struct error *err)
{
    const struct launch *launch = &job->launch;
    const char *keep = launch->run.keep_changes, *directory = launch->driver.directory;
    struct local_tree tree;
    struct tree_listing before = {0};
    struct strings env;
    if (!local_tree_build(job->sandbox, launch, path_join(job->directory, "root"), &tree, err) ||
        !build_environment(job, &tree, &env, err) ||
        (launch->driver.listen_port && !listen_on_host(job, &env, err)) ||
        (keep && (!empty_directory(keep, &keep, err) || !copy_list(tree.top, &before, err))))
        return false;
    if (chdir(path_join(tree.top, directory ? directory : ".")) < 0)
        return fail_errno(err, "cannot start in %s", directory ? directory : tree.top);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t command = fork();
    if (command == 0)
        become_command(launch, &tree, &env);
    if (command < 0)
        return fail_errno(err, "cannot start a process");
    watch(job, command);
    describe_enforcement(job->report.enforcement = cJSON_CreateObject());
    return !keep || copy_save_changes(tree.top, &before, keep, err);
}

static bool start(struct sandbox *sandbox, const struct launch *launch, pid_t *pid,
                  struct error *err)
{
    return supervisor_start(sandbox, launch, run_in_copy, pid, err);
}

const struct backend local_backend = {.name = "local", .open = open_local, .start = start};
