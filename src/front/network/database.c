#include "front/network/database.h"

#include "common/buffer.h"
#include "common/json.h"

#include <string.h>

#define FIRST_UNPRIVILEGED_PORT 1024
#define SPARE_PORT 15432
#define REDACTED "***"

struct scheme {
    const char *name; /* up to any "+driver" */
    unsigned port;
};

static const struct scheme schemes[] = {
    {"postgres", 5432}, {"postgresql", 5432}, {"postgis", 5432}, {"mysql", 3306},
    {"mysql2", 3306},   {"mariadb", 3306},    {"redis", 6379},   {"rediss", 6379},
    {"valkey", 6379},   {"mongodb", 27017},
};

static unsigned default_port(const char *family)
{
    for (size_t i = 0; i < COUNT_OF(schemes); i++)
        if (text_equal(schemes[i].name, family))
            return schemes[i].port;
    return 0;
}

static void add_secret(struct database *database, const char *written)
{
    const char *plain = percent_decode(written);
    const char *quoted = json_print(cJSON_CreateString(plain));
    if (!*written)
        return;
    /* Longest first, or a short spelling would break up a longer one. */
    strings_add_unique(&database->secrets, percent_encode(plain));
    strings_add_unique(&database->secrets, written);
    strings_add_unique(&database->secrets, text_copy(quoted + 1, strlen(quoted) - 2));
    strings_add_unique(&database->secrets, plain);
}

/* Where the URL says to connect, before it is checked. */
struct place {
    const char *host, *port;
};

static struct place place_of_authority(const char *authority)
{
    const char *colon = strrchr(authority, ':');
    if (!colon || strchr(colon, ']'))
        return (struct place){percent_decode(authority), ""};
    return (struct place){percent_decode(text_copy(authority, (size_t)(colon - authority))),
                          colon + 1};
}

/* Parameters that name a place override the authority, and must not reach the client. */
static void take_query(struct url *url, struct place *place, struct database *database)
{
    struct strings parameters = text_split(url->query, '&'), kept = {0};
    strings_each(parameter, &parameters) {
        size_t length = strcspn(parameter, "=");
        const char *name = percent_decode(text_copy(parameter, length));
        const char *value = parameter + length + (parameter[length] == '=');
        if (text_is(name, "host", "hostaddr", "socket", "socketPath", "unix_socket"))
            place->host = percent_decode(value);
        else if (text_equal(name, "port"))
            place->port = value;
        else if (*parameter)
            strings_add(&kept, parameter);
        if (strcasestr(name, "password") || text_is(name, "pwd", "passwd"))
            add_secret(database, value);
    }
    url->query = strings_join(&kept, "&");
}

static bool settle_place(struct place place, unsigned usual_port, struct database *database,
                         struct error *err)
{
    bool postgres = usual_port == default_port("postgres");
    const char *host = *place.host ? place.host : postgres ? "/var/run/postgresql" : "localhost";
    const char *port = *place.port ? place.port : text_format("%u", usual_port);
    bool local = host[0] == '/';
    const char *named = local ? "localhost" : host;
    if (strchr(named, ':') && named[0] != '[')
        named = text_format("[%s]", named);
    if (!*place.port && !usual_port)
        return fail(err, "its scheme has no usual port; add :PORT after the host");
    if (!endpoint_parse(text_format("%s:%s", named, port), &database->endpoint))
        return fail(err, "its host or port is not valid");
    if (local && postgres && !strstr(host, "/.s.PGSQL."))
        host = text_format("%s/.s.PGSQL.%u", host, database->endpoint.port);
    database->socket = local ? host : NULL;
    database->name = local ? host : endpoint_text(database->endpoint);
    return true;
}

bool database_parse(const char *text, struct database *database, struct error *err)
{
    *database = (struct database){0};
    struct url url;
    if (!url_split(text, &url))
        return fail(err, "it does not have the form SCHEME://USER:PASSWORD@HOST:PORT/NAME");
    /* Such a password would be taken for the host or the path, and be shown as one. */
    if (strchr(url.path, '@') || strchr(strchrnul(text, '#'), '@') ||
        memchr(url.query, '@', strcspn(url.query, "=")))
        return fail(err, "percent-encode any / ? # or @ in its password and path");
    const char *colon = strchr(url.userinfo, ':');
    add_secret(database, colon ? colon + 1 : "");
    struct place place = place_of_authority(url.authority);
    if (text_is(url.scheme, "unix", "redis+unix", "redis+socket")) {
        place.host = percent_decode(url.path);
        url.scheme = "redis";
        url.path = "";
    }
    take_query(&url, &place, database);
    if (strchr(place.host, ',') || text_ends(url.scheme, "+srv"))
        return fail(err, "only one host can be forwarded; name it, with its port");
    const char *family = text_copy(url.scheme, strcspn(url.scheme, "+"));
    if (!settle_place(place, default_port(family), database, err))
        return false;
    /* Or the driver would go on to the replica set's own addresses. */
    if (text_equal(family, "mongodb") && !strcasestr(url.query, "directConnection=")) {
        url.query = text_format("%s%sdirectConnection=true", url.query, *url.query ? "&" : "");
        url.path = *url.path ? url.path : "/";
    }
    unsigned port = database->endpoint.port;
    database->inner_port = port < FIRST_UNPRIVILEGED_PORT ? SPARE_PORT : port;
    url.authority = text_format("127.0.0.1:%u", database->inner_port);
    database->inner_url = url_text(&url);
    return true;
}

const char *database_redact(const struct database *database, const char *text)
{
    strings_each(secret, &database->secrets) {
        struct buffer clean = {0};
        for (const char *at = NULL; (at = strstr(text, secret)); text = at + strlen(secret)) {
            buffer_add(&clean, text, (size_t)(at - text));
            buffer_add_text(&clean, REDACTED);
        }
        if (clean.length) {
            buffer_add_text(&clean, text);
            text = buffer_text(&clean);
        }
    }
    return text;
}
