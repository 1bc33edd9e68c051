#include "front/network/network.h"

#include "front/sandbox/sandbox.h"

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
    {0},
};

bool network_open(struct sandbox *sandbox, struct error *err)
{
    struct network_options *options = &sandbox->options.network;
    if (!options->mode)
        options->mode = json_text(sandbox->policy, "network", "none");
    return (text_equal(options->mode, "none") && !options->database_url) ||
           fail(err, "this build has no way out of the sandbox");
}

bool network_attach(struct sandbox *sandbox, const struct job *job, struct network_link *link,
                    struct error *err)
{
    (void)sandbox, (void)job, (void)err;
    *link = (struct network_link){0};
    return true;
}

void network_detach(struct sandbox *sandbox, struct network_link *link)
{
    (void)sandbox, (void)link;
}

bool network_reaches_out(const struct sandbox *sandbox)
{
    return sandbox->options.network.database_url != NULL;
}

void network_describe(const struct sandbox *sandbox, cJSON *description)
{
    json_set_text(description, "network", sandbox->options.network.mode);
}

const char *network_redact(const struct sandbox *sandbox, const char *text)
{
    (void)sandbox;
    return text;
}
