#include "front/network/database.h"
#include "unit/check.h"

#include <string.h>

static const struct {
    const char *url, *place, *inner;
} forms[] = {
    {"postgres://u:p@db.test/app", "db.test:5432", "postgres://u:p@127.0.0.1:5432/app"},
    {"postgresql+psycopg://u@[::1]:6543/a?sslmode=disable", "[::1]:6543",
     "postgresql+psycopg://u@127.0.0.1:6543/a?sslmode=disable"},
    {"postgresql://%2Frun%2Fpg/app", "/run/pg/.s.PGSQL.5432", "postgresql://127.0.0.1:5432/app"},
    {"postgresql:///app?host=/run/pg&port=5433&user=a@b", "/run/pg/.s.PGSQL.5433",
     "postgresql://127.0.0.1:5433/app?user=a@b"},
    {"postgresql:///app", "/var/run/postgresql/.s.PGSQL.5432", "postgresql://127.0.0.1:5432/app"},
    {"postgres://a.test/app?hostaddr=::1", "[::1]:5432", "postgres://127.0.0.1:5432/app"},
    {"mysql://u:p@ss@db.test/app", "db.test:3306", "mysql://u:p@ss@127.0.0.1:3306/app"},
    {"mysql://u@localhost/app?socket=%2Ftmp%2Fm.sock", "/tmp/m.sock",
     "mysql://u@127.0.0.1:3306/app"},
    {"redis://[::1]", "[::1]:6379", "redis://127.0.0.1:6379"},
    {"unix://:p@/tmp/r.sock?db=2", "/tmp/r.sock", "redis://:p@127.0.0.1:6379?db=2"},
    {"mongodb://db.test", "db.test:27017", "mongodb://127.0.0.1:27017/?directConnection=true"},
    {"mongodb://%2Ftmp%2Fm.sock/a?w=1", "/tmp/m.sock",
     "mongodb://127.0.0.1:27017/a?w=1&directConnection=true"},
    {"http://db.test:80/", "db.test:80", "http://127.0.0.1:15432/"},
};

static const char *const refused[] = {
    "host=db password=canary",        "postgres://u:canary@db:0/",
    "postgres://u:canary@a,b/",       "postgres://u:canary@a:1,b:2/",
    "mongodb+srv://u:canary@db/",     "other://u:canary@db/",
    "postgres://canary:12/34@db/app", "postgres://canary:12#34@db",
    "postgres://u:1@canary/2@db/app",
};

int main(void)
{
    struct database database;
    struct error err;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        check_at(database_parse(forms[i].url, &database, &err), __FILE__, __LINE__, forms[i].url);
        CHECK_TEXT(database.name, forms[i].place);
        CHECK_TEXT(database.inner_url, forms[i].inner);
    }
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        check_at(!database_parse(refused[i], &database, &err) && !strstr(err.message, "canary"),
                 __FILE__, __LINE__, refused[i]);

    CHECK(database_parse("postgres://u:a%2fb%22c@db/?sslpassword=other", &database, &err));
    CHECK_TEXT(database_redact(&database, "a%2fb%22c a%2Fb%22c a/b\"c a/b\\\"c other a/b"),
               "*** *** *** *** *** a/b");
}
