#include "common/secrets.h"

#include "unit/check.h"

static bool accepted(const char *request)
{
    struct strings requested = {0}, env;
    struct error err;
    strings_add(&requested, request);
    return environment_build(&requested, &env, &err);
}

static void check_variables(void)
{
    struct strings secret = {0}, harmless = {0};
    strings_add_all(&secret, "GITHUB_TOKEN", "npm_config__authToken=1", "AWS_ACCESS_KEY_ID",
                    "OPENAI_API_KEY=", "PGPASSWORD=1", "MYSQL_PWD=1", "SSH_AUTH_SOCK", "=1",
                    "A=redis://:made-up@host", "A=x https://user:made-up@host/",
                    "A=jdbc:x://host/db?password=1", "A=ghp_0000000000000000000000");
    strings_add_all(&harmless, "PYTHONPATH=/a", "NODE_OPTIONS=--x", "GOPRIVATE=*", "PWD=/",
                    "HTTP_PROXY=http://127.0.0.1:3128", "NODE_EXTRA_CA_CERTS=/a",
                    "GIT_CONFIG_KEY_0=a.b", "GIT_AUTHOR_NAME=a", "TOKENIZERS_PARALLELISM=1",
                    "A=ssh://git@host:22/a", "npm_config_registry=http://host:1/@scope");
    strings_each(request, &secret)
        check_at(!accepted(request), __FILE__, __LINE__, request);
    strings_each(request, &harmless)
        check_at(accepted(request), __FILE__, __LINE__, request);
}

static void check_files(void)
{
    CHECK(credential_file(".env") && credential_file("a/b/.env.production"));
    CHECK(credential_file("a/.aws/credentials") && credential_file("keys/id_ed25519"));
    CHECK(!credential_file(".env.example") && !credential_file("id_rsa.pub"));
    CHECK(!credential_file("credentials") && !credential_file("my.aws/credentials"));
}

static void check_git_config(void)
{
    static const char *const cases[][2] = {
        {"[core]\n\tbare = false\n", "[core]\n\tbare = false\n"},
        {"[HTTP] extraHeader = token\n[core] bare\n", "[core]\n\tbare\n"},
        {"[core]\r\n#old = token\r\nbare = true ; token\r\nsshCommand = token\r\n",
         "[core]\n\tbare = true\n"},
        {"[http]\nextraheader = a\\\n[core] token\n", ""},
        {"[remote \"a\"]\nurl = https://token@host/a?k=token\n",
         "[remote \"a\"]\n\turl = https://host/a\n"},
        {"[remote \"a]\"]\nurl = \"https://u:t@k/n@host\"\n",
         "[remote \"a]\"]\n\turl = \"https://host\"\n"},
        {"[remote \"a\"]\nurl = ssh://git@host/a\n", "[remote \"a\"]\n\turl = ssh://git@host/a\n"},
        {"[submodule \"https://token@host\"]\nactive\n",
         "[submodule \"https://host\"]\n\tactive\n"},
        {"[include]\npath = other\n[", ""},
        {"\xef\xbb\xbf[core]\nbare\n", "[core]\n\tbare\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK_TEXT(git_config_scrub(cases[i][0]), cases[i][1]);
}

int main(void)
{
    check_variables();
    check_files();
    check_git_config();
    return 0;
}
