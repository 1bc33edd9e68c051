/* One job's way out: a testcell-net process that lives as long as the job does. */
#include "common/files.h"
#include "common/languages.h"
#include "common/path.h"
#include "front/cache/cache.h"
#include "front/network/network.h"
#include "front/network/registries.h"
#include "front/network/state.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <unistd.h>

#define MOST_NOTES 20

struct network_helper {
    pid_t pid;
    int log;
    bool attached, uses_database;
};

bool net_program(const struct sandbox *sandbox, struct spawn *spawn, struct error *err)
{
    const char *path = NULL;
    if (!program_path("testcell-net", &path, err))
        return false;
    /* It has no use for our keys, and Ctrl-C is for the job. */
    struct strings *env = arena_new(struct strings, 1);
    strings_add(env, text_format("PATH=%s", operator_path(sandbox)));
    *spawn = (struct spawn){.env = env, .directory = "/", .own_group = true};
    strings_add(&spawn->argv, path);
    return true;
}

struct database_address *net_database_settings(const struct database *database)
{
    struct database_address *address = arena_new(struct database_address, 1);
    *address = (struct database_address){database->socket, database->endpoint.host,
                                         (int)database->endpoint.port};
    return address;
}

static const char *first_variable(const char *const *names, const char *fallback)
{
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (value && *value)
            return value;
    }
    return fallback;
}

static bool choose_upstream(const char **upstream, const char *name, const char *capitals,
                            const char *fallback, struct error *err)
{
    const char *text =
        first_variable((const char *[]){name, capitals, "all_proxy", "ALL_PROXY", NULL}, fallback);
    if (!text)
        return true;
    text = strstr(text, "://") ? text : text_format("http://%s", text);
    struct url url;
    struct endpoint endpoint;
    *upstream = text;
    return (url_split(text, &url) && text_equal(url.scheme, "http") &&
            url_web_endpoint(&url, &endpoint)) ||
           fail(err, "the upstream proxy must be http://HOST:PORT; set %s to one", name);
}

static bool plan_proxy(struct sandbox *sandbox, const struct job *job,
                       struct net_settings *settings, struct network_link *link, struct error *err)
{
    struct registries registries;
    if (!registries_read(sandbox, &job->argv, &registries, err))
        return false;
    struct network *network = sandbox->network;
    network->refused_lately = network->failures = (struct strings){0};
    network->left_credentials_out = registries.have_credentials;
    strings_extend(&registries.configured, &sandbox->options.network.allow_hosts);
    if (text_equal(sandbox->options.network.mode, "all"))
        strings_add(&registries.defaults, "*");
    struct proxy_settings *proxy = settings->proxy = arena_new(struct proxy_settings, 1);
    proxy->configured = registries.configured;
    proxy->defaults = registries.defaults;
    proxy->no_proxy = first_variable((const char *[]){"no_proxy", "NO_PROXY", NULL}, NULL);
    link->ro = registries.exposure.ro;
    link->env = registries.exposure.env;
    struct strings variables = facts_words("proxy");
    strings_each(name, &variables)
        strings_add(&link->env, text_format("%s=" PROXY_URL, name));
    return choose_upstream(&proxy->http_proxy, "http_proxy", "HTTP_PROXY", registries.proxy, err) &&
           choose_upstream(&proxy->https_proxy, "https_proxy", "HTTPS_PROXY", registries.proxy,
                           err);
}

/* Against the user's other testcell processes. Our own jobs share it, or they would deadlock. */
static bool lock_database(struct network *network, struct error *err)
{
    const char *directory = NULL, *name = network->database.name;
    if (network->database_users > 0)
        return true;
    if (!cache_directory("locks", &directory, err))
        return false;
    /* By the port alone, since one host has many names. */
    const char *path =
        path_join(directory, text_format("database-%u", network->database.endpoint.port));
    int fd = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) < 0) {
        fprintf(stderr, "testcell: waiting for another run to finish with the database at %s\n",
                text_printable_line(name));
        if (TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) < 0)
            close_fd(&fd);
    }
    network->database_lock = fd;
    return fd >= 0 || fail_errno(err, "cannot lock %s", path);
}

static bool plan_database(struct network *network, struct net_settings *settings,
                          struct network_link *link, struct error *err)
{
    const struct database *database = &network->database;
    if (!lock_database(network, err))
        return false;
    network->database_users++;
    link->helper->uses_database = true;
    settings->database = net_database_settings(database);
    link->port = database->inner_port;
    link->database_url_fd = memory_file(database->inner_url, strlen(database->inner_url));
    return link->database_url_fd >= 0 || fail_errno(err, "cannot pass the database's URL on");
}

static bool plan_outbound(struct sandbox *sandbox, struct net_settings *settings, struct error *err)
{
    const char *directory = NULL;
    if (!sandbox_new_directory(sandbox, &directory, err))
        return false;
    settings->pasta_pid_file = path_join(directory, "pasta.pid");
    return true;
}

static bool start_helper(const struct sandbox *sandbox, const struct net_settings *settings,
                         struct network_link *link, struct error *err)
{
    struct network_helper *helper = link->helper;
    const char *text = json_print_exact(net_settings_write(settings));
    SCOPED_FD input = memory_file(text, strlen(text));
    helper->log = memory_file("", 0);
    int ends[2];
    if (input < 0 || helper->log < 0 || fcntl(helper->log, F_SETFL, O_APPEND) < 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_errno(err, "cannot start testcell-net");
    SCOPED_FD its_end = ends[0];
    link->listener_socket = ends[1];
    struct spawn spawn;
    if (!net_program(sandbox, &spawn, err))
        return false;
    spawn.stdin_fd = input;
    spawn.stdout_fd = helper->log;
    spawn.extra_fds[spawn.extra_count++] = its_end;
    pid_t pid = 0;
    if (!process_start(&spawn, &pid, err))
        return false;
    helper->pid = pid;
    return true;
}

bool network_attach(struct sandbox *sandbox, const struct job *job, struct network_link *link,
                    struct error *err)
{
    *link = (struct network_link){0};
    const struct network_options *options = &sandbox->options.network;
    bool installing = job->phase == PHASE_INSTALL, testing = job->phase == PHASE_TEST;
    bool proxy = installing && !text_equal(options->mode, "none");
    bool database = testing && options->database_url;
    bool outbound = (installing || testing) && text_equal(options->mode, "all") &&
                    text_equal(sandbox->options.backend, "namespace");
    if (!proxy && !database && !outbound)
        return true;
    link->port = PROXY_PORT;
    link->helper = arena_new(struct network_helper, 1);
    *link->helper = (struct network_helper){.log = -1, .attached = job->attached};
    struct net_settings settings = {0};
    return (!proxy || plan_proxy(sandbox, job, &settings, link, err)) &&
           (!database || plan_database(sandbox->network, &settings, link, err)) &&
           (!outbound || plan_outbound(sandbox, &settings, err)) &&
           start_helper(sandbox, &settings, link, err);
}

static void note(struct strings *notes, const char *line, const char *kind)
{
    if (text_starts(line, kind) && notes->count < MOST_NOTES)
        strings_add_unique(notes, text_printable_line(line + strlen(kind)));
}

static void read_log(struct network *network, int log)
{
    struct buffer text = {.limit = MIB};
    struct error ignored;
    if (lseek(log, 0, SEEK_SET) < 0 || !buffer_read(&text, log, "the proxy's log", &ignored))
        return;
    struct strings lines = text_split(buffer_text(&text), '\n');
    strings_each(line, &lines) {
        note(&network->refused_hosts, line, "refused ");
        note(&network->refused_lately, line, "refused ");
        note(&network->failures, line, "failed ");
    }
}

void network_detach(struct sandbox *sandbox, struct network_link *link)
{
    struct network_helper *helper = link->helper;
    struct network *network = sandbox->network;
    if (!helper)
        return;
    link->helper = NULL;
    if (helper->pid > 0) {
        kill(-helper->pid, SIGKILL);
        process_wait(helper->pid);
        read_log(network, helper->log);
    }
    close_fd(&helper->log);
    if (helper->uses_database && --network->database_users == 0) {
        flock(network->database_lock, LOCK_UN);
        close_fd(&network->database_lock);
    }
    struct strings lines = text_split(helper->attached ? network_explain(sandbox, "") : "", '\n');
    for (size_t i = 1; i < lines.count; i++)
        fprintf(stderr, "testcell: %s\n", lines.items[i]);
}
