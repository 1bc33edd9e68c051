#include "front/network/registries.h"

#include "common/embedded.h"
#include "common/files.h"
#include "common/languages.h"
#include "common/path.h"
#include "common/process.h"
#include "common/secrets.h"
#include "common/url.h"
#include "front/toolchains/links.h"
#include "front/toolchains/toolchain.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCRIPT "src/front/network/scripts/registries.sh"
#define CERTIFICATE_START "-----BEGIN CERTIFICATE-----"
#define CERTIFICATE_END "-----END CERTIFICATE-----"

static const char *const system_certificates[] = {
    "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem", NULL};

static struct strings managers_for(const struct strings *command)
{
    struct strings words = command_words(command), named = {0}, all = {0};
    facts_each(row, "registry") {
        strings_add_unique(&all, row->items[1]);
        strings_each(word, &words)
            if (fact_matches(row->items[0], word))
                strings_add_unique(&named, row->items[1]);
    }
    return named.count ? named : all;
}

/* Whether any of the paths in a variable's value is the repository's to fill. */
static bool names_workspace(const struct sandbox *sandbox, const char *value)
{
    for (const char *at = value; (at = strchr(at, '/'));) {
        size_t length = strcspn(at, ":,\"'");
        if (leads_into_workspace(sandbox, text_copy(at, length)) ||
            leads_into_workspace(sandbox, text_copy(at, strcspn(at, ":,\"' "))))
            return true;
        at += strcspn(at, ":,\"' ");
    }
    return false;
}

const char *operator_path(const struct sandbox *sandbox)
{
    const char *path = getenv("PATH");
    struct strings directories = text_split(path ? path : "", ':'), kept = {0};
    strings_each(directory, &directories)
        if (directory[0] == '/' && !leads_into_workspace(sandbox, directory))
            strings_add(&kept, directory);
    strings_add_all(&kept, "/usr/bin", "/bin");
    return strings_join(&kept, ":");
}

/* Ours, but for the ways in which the repository gets into it: an activated virtualenv, a pipeline
 * that keeps a manager's home in the checkout, and `npm run`, which exports the project's .npmrc.
 */
static struct strings neutral_environment(const struct sandbox *sandbox)
{
    struct strings env = {0};
    bool under_npm = getenv("npm_execpath") != NULL;
    for (char **entry = environ; *entry; entry++)
        if (!(under_npm && text_starts(*entry, "npm_")) && !text_starts(*entry, "VIRTUAL_ENV=") &&
            !names_workspace(sandbox, *entry))
            strings_add(&env, *entry);
    environment_set(&env, "PATH", operator_path(sandbox));
    return env;
}

static const char *without_credentials(const char *text, bool *had_some)
{
    struct buffer clean = {0};
    for (const char *at = NULL; (at = strstr(text, "://"));) {
        at += strlen("://");
        buffer_add(&clean, text, (size_t)(at - text));
        const char *sign = memrchr(at, '@', strcspn(at, "/ \t"));
        *had_some = *had_some || sign;
        text = sign ? sign + 1 : at;
    }
    buffer_add_text(&clean, text);
    return buffer_text(&clean);
}

static void add_host(struct strings *hosts, const char *place)
{
    struct url url;
    struct endpoint endpoint;
    if (url_split(place, &url) ? url_web_endpoint(&url, &endpoint)
                               : endpoint_parse_pattern(place, &endpoint))
        strings_add_unique(hosts, endpoint_text(endpoint));
}

/* Only the certificates, since such a file may hold a private key too. */
static void add_certificates(struct buffer *bundle, const char *path)
{
    struct buffer content;
    struct error ignored;
    if (!file_read(path, 16 * MIB, &content, &ignored))
        return;
    const char *start = buffer_text(&content), *end = NULL;
    while ((start = strstr(start, CERTIFICATE_START)) && (end = strstr(start, CERTIFICATE_END))) {
        buffer_format(bundle, "%.*s" CERTIFICATE_END "\n", (int)(end - start), start);
        start = end;
    }
}

static bool write_readable(const char *path, const char *text, int flags, struct error *err)
{
    SCOPED_FD fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0644);
    return (fd >= 0 && fchmod(fd, 0644) == 0 && write_all(fd, text, strlen(text))) ||
           fail_errno(err, "cannot write %s", path);
}

static bool share_certificates(struct strings *files, const char *directory,
                               struct exposure *exposure, struct error *err)
{
    for (const char *const *path = system_certificates; *path; path++)
        if (file_exists(*path))
            strings_add_unique(files, resolved_path(*path));
    struct strings variables = facts_words("certificates");
    strings_each(name, &variables)
        if (getenv(name))
            strings_add_unique(files, getenv(name));
    struct buffer bundle = {0};
    strings_each(file, files)
        add_certificates(&bundle, file);
    const char *path = path_join(directory, "certificates.crt");
    for (size_t i = 0; bundle.length && i < variables.count; i++)
        environment_set(&exposure->env, variables.items[i], path);
    return write_readable(path, buffer_text(&bundle), O_TRUNC, err);
}

/* One line of the script's; its head says what they mean. */
static bool take_line(const char *line, const char *directory, struct registries *registries,
                      struct strings *certificates, struct error *err)
{
    const char *kind = text_copy(line, strcspn(line, " ")), *rest = text_trim(line + strlen(kind));
    if (text_equal(kind, "proxy")) {
        registries->proxy = rest;
        return true;
    }
    rest = without_credentials(rest, &registries->have_credentials);
    const char *name = text_copy(rest, strcspn(rest, "=")), *value = strchr(rest, '=');
    if (text_is(kind, "registry", "default"))
        add_host(text_equal(kind, "default") ? &registries->defaults : &registries->configured,
                 rest);
    else if (text_equal(kind, "certificates"))
        strings_add_unique(certificates, rest);
    else if (text_equal(kind, "show") && rest[0] == '/')
        strings_add_unique(&registries->exposure.ro, rest);
    else if (text_equal(kind, "credentials") || secret_value(rest))
        registries->have_credentials = true;
    else if (text_equal(kind, "set") && value)
        environment_set(&registries->exposure.env, name, value + 1);
    else if (text_equal(kind, "write") && value) {
        const char *path = path_join(directory, name);
        environment_set(&registries->exposure.env, name, path);
        return write_readable(path, text_format("%s\n", value + 1), O_APPEND, err);
    }
    return true;
}

bool registries_read(struct sandbox *sandbox, const struct strings *command,
                     struct registries *registries, struct error *err)
{
    *registries = (struct registries){0};
    struct strings env = neutral_environment(sandbox), managers = managers_for(command);
    environment_set(&env, "TESTCELL_PROXY", PROXY_URL);
    struct spawn spawn = {.env = &env, .directory = "/"};
    strings_add_all(&spawn.argv, "/bin/sh", "-c", embedded_find(SCRIPT)->content, "registries");
    strings_extend(&spawn.argv, &managers);
    struct captured answer;
    const char *directory = NULL;
    if (!process_capture(spawn, NULL, MIB, &answer, err))
        return fail_context(err, "cannot read the package managers' settings");
    if (!sandbox_new_directory(sandbox, &directory, err))
        return false;
    strings_add(&registries->exposure.ro, directory);
    struct strings lines = text_split(buffer_text(&answer.out), '\n'), certificates = {0};
    strings_each(line, &lines)
        if (!take_line(line, directory, registries, &certificates, err))
            return false;
    return share_certificates(&certificates, directory, &registries->exposure, err);
}
