#include "common/secrets.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHORTEST_TOKEN_BODY 16

static const char *const passed_names[] = {
    "CI",          "LANG",     "LANGUAGE",       "LC_*",
    "TZ",          "TERM",     "COLORTERM",      "NO_COLOR",
    "FORCE_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "SOURCE_DATE_EPOCH",
    NULL,
};

/* Matched against the name in capitals, with an underscore added at each end. */
static const char *const secret_names[] = {
    "*SECRET*",
    "*PASSWORD*",
    "*PASSWD*",
    "*PASSPHRASE*",
    "*CREDENTIAL*",
    "*TOKEN_*",
    "*_KEY_",
    "*_KEY_ID_",
    "*APIKEY*",
    "*API_KEY*",
    "*ACCESS_KEY*",
    "*PRIVATE_KEY*",
    "*_AUTH_*",
    "*_AUTHORIZATION_*",
    "*_PASS_",
    "?*_PWD_",
    "*_PAT_",
    "*_JWT_*",
    "*_COOKIE_",
    "*_DSN_",
    "*_CREDS_*",
    "*_WEBHOOK_*",
    "*_CONNECTION_STRING_",
    NULL,
};

static const char *const token_prefixes[] = {
    "ghp_",     "gho_",  "ghs_",  "ghu_", "github_pat_", "glpat-", "sk-ant-",
    "sk-proj-", "xoxb-", "xoxp-", "AKIA", "pypi-AgE",    NULL,
};

static bool matches_any(const char *const *patterns, const char *text)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, text, 0) == 0)
            return true;
    return false;
}

bool secret_name(const char *name)
{
    char *framed = text_format("_%s_", name);
    for (char *at = framed; *at; at++)
        *at = isalnum((unsigned char)*at) ? (char)toupper((unsigned char)*at) : '_';
    return matches_any(secret_names, framed);
}

static bool has_url_password(const char *text)
{
    for (const char *at = text; (at = strstr(at, "://"));) {
        at += strlen("://");
        const char *host = memrchr(at, '@', strcspn(at, "/ \t\n"));
        const char *colon = host ? memchr(at, ':', (size_t)(host - at)) : NULL;
        if ((colon && colon + 1 < host) || strcasestr(at, "password="))
            return true;
    }
    return false;
}

static bool has_token(const char *text, const char *prefix)
{
    for (const char *at = text; (at = strstr(at, prefix)); at++) {
        const char *body = at + strlen(prefix), *end = body;
        while (isalnum((unsigned char)*end) || *end == '_' || *end == '-')
            end++;
        if (end - body >= SHORTEST_TOKEN_BODY && (at == text || !isalnum((unsigned char)at[-1])))
            return true;
    }
    return false;
}

bool secret_value(const char *text)
{
    for (const char *const *prefix = token_prefixes; *prefix; prefix++)
        if (has_token(text, *prefix))
            return true;
    return has_url_password(text) || strstr(text, "PRIVATE KEY-----");
}

static const char **find_variable(const struct strings *env, const char *name)
{
    for (size_t i = 0; i < env->count; i++)
        if (text_starts(env->items[i], name) && env->items[i][strlen(name)] == '=')
            return &env->items[i];
    return NULL;
}

void environment_set(struct strings *env, const char *name, const char *value)
{
    const char **present = find_variable(env, name), *entry = text_format("%s=%s", name, value);
    if (present)
        *present = entry;
    else
        strings_add(env, entry);
}

const char *environment_get(const struct strings *env, const char *name)
{
    const char **present = find_variable(env, name);
    return present ? *present + strlen(name) + 1 : NULL;
}

static const char *name_of(const char *entry)
{
    return text_copy(entry, strcspn(entry, "="));
}

bool environment_build(const struct strings *requested, struct strings *env, struct error *err)
{
    *env = (struct strings){0};
    for (char **entry = environ; *entry; entry++) {
        const char *name = name_of(*entry), *value = strchr(*entry, '=');
        if (value && matches_any(passed_names, name) && !secret_name(name) && !secret_value(value))
            environment_set(env, name, value + 1);
    }
    strings_each(request, requested) {
        const char *name = name_of(request), *equals = strchr(request, '=');
        const char *value = equals ? equals + 1 : getenv(name);
        if (!*name)
            return fail(err, "--env needs NAME or NAME=VALUE");
        if (secret_name(name))
            return fail(err,
                        "%s looks like a secret, and no secret may enter the sandbox; "
                        "remove it from --env or the policy",
                        name);
        if (value && secret_value(value))
            return fail(err,
                        "the value of %s holds a secret (a password, token or key), and none "
                        "may enter the sandbox; for a test database, use --db-url",
                        name);
        if (value)
            environment_set(env, name, value);
    }
    return true;
}
