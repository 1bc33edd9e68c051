/* Settles which ways out are open, and reports on them. */
#include "front/network/network.h"
#include "front/network/state.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define TUN_DEVICE "/dev/net/tun"

#define FIELD(name) offsetof(struct network_options, name)

const struct option_spec network_option_specs[] = {
    {"network", "none|install|all", OPTION_TEXT, FIELD(mode),
     "who gets a way out: nobody (default), installs, or everything", "TESTCELL_NETWORK"},
    {"allow-host", "HOST[:PORT]", OPTION_LIST, FIELD(allow_hosts),
     "let installs reach this host besides the registries", "TESTCELL_ALLOW_HOSTS"},
    {"db-url", "URL", OPTION_TEXT, FIELD(database_url),
     "forward this disposable database to the tests", "TESTCELL_DB_URL"},
    {"install-scripts", NULL, OPTION_FLAG, FIELD(install_scripts),
     "let packages run their own scripts as they install", "TESTCELL_INSTALL_SCRIPTS"},
    {"host-packages", "KIND[=DIR]", OPTION_LIST, FIELD(host_packages),
     "show the tests your own maven, gradle or gems packages, read-only", "TESTCELL_HOST_PACKAGES"},
    {0},
};

/* Any user can read our command line. Before main, the URL moves out of the memory that shows. */
__attribute__((constructor)) static void hide_database_url(int argc, char **argv)
{
    for (int i = 1; i < argc && !text_equal(argv[i], "--"); i++) {
        char *word = argv[i];
        size_t kept = text_starts(word, "--db-url=") ? strlen("--db-url=") : 0;
        if (!kept && !text_equal(argv[i - 1], "--db-url"))
            continue;
        argv[i] = text_copy(word, strlen(word));
        memset(word + kept, '*', strlen(word + kept));
    }
}

static bool settle_hosts(struct network_options *options, const cJSON *policy, struct error *err)
{
    struct strings given = json_strings(policy, "allow_hosts"), hosts = {0};
    strings_extend(&given, &options->allow_hosts);
    struct strings items = text_split(strings_join(&given, ","), ',');
    strings_each(item, &items) {
        struct endpoint endpoint;
        if (!*item)
            continue;
        if (!endpoint_parse_pattern(text_trim(item), &endpoint))
            return fail(err, "--allow-host takes HOST, HOST:PORT, [IPV6]:PORT or *.DOMAIN%s",
                        strchr(item, '/') ? ", not a URL" : text_format(", not '%s'", item));
        strings_add_unique(&hosts, endpoint_text(endpoint));
    }
    options->allow_hosts = hosts;
    return true;
}

static bool open_outbound(const struct sandbox *sandbox, struct error *err)
{
    if (text_equal(sandbox->options.backend, "microvm"))
        return fail(err, "--network all needs the namespace backend; use --network install");
    if (text_equal(sandbox->options.backend, "namespace") && access(TUN_DEVICE, R_OK | W_OK) < 0)
        return fail_errno(err, "--network all needs " TUN_DEVICE);
    fputs("testcell: warning: with --network all, the code can reach whatever this machine can, "
          "and send the workspace there\n",
          stderr);
    return true;
}

static bool open_database(const struct sandbox *sandbox, struct error *err)
{
    struct database *database = &sandbox->network->database;
    if (!database_parse(sandbox->options.network.database_url, database, err))
        return fail_context(err, "cannot use the database's URL");
    struct net_settings settings = {.database = net_database_settings(database), .probe = true};
    struct buffer input = {0};
    buffer_add_text(&input, json_print_exact(net_settings_write(&settings)));
    struct spawn spawn = {0};
    struct captured probe;
    if (!net_program(sandbox, &spawn, err) || !process_capture(spawn, &input, MIB, &probe, err))
        return false;
    const char *said = text_trim(buffer_text(&probe.errors)), *colon = strstr(said, ": ");
    if (probe.status != 0)
        return fail(err, "the test database is unreachable (%s); start it, or correct --db-url",
                    colon ? colon + 2 : database->name);
    fprintf(stderr,
            "testcell: warning: the tests can do anything to the database at %s; "
            "it must be disposable\n",
            text_printable_line(database->name));
    return true;
}

bool network_open(struct sandbox *sandbox, struct error *err)
{
    struct network_options *options = &sandbox->options.network;
    sandbox->network = arena_new(struct network, 1);
    sandbox->state->network_attach = network_attach;
    sandbox->state->network_detach = network_detach;
    if (!options->mode)
        options->mode = json_text(sandbox->policy, "network", "none");
    options->install_scripts |= json_true(sandbox->policy, "install_scripts");
    return settle_hosts(options, sandbox->policy, err) &&
           (!text_equal(options->mode, "all") || open_outbound(sandbox, err)) &&
           (!options->database_url || open_database(sandbox, err));
}

bool network_reaches_out(const struct sandbox *sandbox)
{
    const struct network_options *options = &sandbox->options.network;
    return options->database_url || text_equal(options->mode, "all");
}

void network_describe(const struct sandbox *sandbox, cJSON *description)
{
    json_set_text(description, "network", sandbox->options.network.mode);
    json_set_text(description, "database", sandbox->network->database.name);
    cJSON *refused = cJSON_CreateArray();
    strings_each(host, &sandbox->network->refused_hosts) {
        cJSON *entry = json_push_object(refused);
        json_set_text(entry, "host", host);
        json_set_text(entry, "allow", text_format("--allow-host %s", text_shell_word(host)));
    }
    json_set(description, "refused_hosts", json_first(refused) ? refused : NULL);
}

const char *network_explain(const struct sandbox *sandbox, const char *output)
{
    static const char *const denials[] = {"E401", " 401", "(401", "Unauthorized", "ENEEDAUTH"};
    const struct network *network = sandbox->network;
    struct buffer text = {0};
    strings_each(host, &network->refused_lately)
        buffer_format(&text, "\n%s was refused; --allow-host %s allows it", host,
                      text_shell_word(host));
    if (network->refused_lately.count)
        buffer_add_text(&text, "\nAllowing a host opens all that it serves, for uploads too; on a "
                               "shared one, such as cloud storage, that includes anyone's account");
    strings_each(failure, &network->failures)
        buffer_format(&text, "\n%s", failure);
    bool denied = false;
    for (size_t i = 0; i < COUNT_OF(denials); i++)
        denied = denied || strstr(output, denials[i]) || strstr(buffer_text(&text), denials[i]);
    if (denied || (*output && network->left_credentials_out))
        buffer_add_text(&text,
                        "\nRegistry credentials never enter the sandbox. If a registry needs "
                        "them, set the package manager to use a mirror that does not");
    return buffer_text(&text);
}

const char *network_redact(const struct sandbox *sandbox, const char *text)
{
    return sandbox->network ? database_redact(&sandbox->network->database, text) : text;
}
