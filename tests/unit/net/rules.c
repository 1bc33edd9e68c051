/* The proxy's rules, with no connection made. */
#include "net/rules.h"
#include "unit/check.h"

#include <arpa/inet.h>

static bool is_public(const char *text)
{
    struct sockaddr_in four = {.sin_family = AF_INET};
    struct sockaddr_in6 six = {.sin6_family = AF_INET6};
    if (inet_pton(AF_INET, text, &four.sin_addr) == 1)
        return address_is_public((const struct sockaddr *)&four);
    CHECK(inet_pton(AF_INET6, text, &six.sin6_addr) == 1);
    return address_is_public((const struct sockaddr *)&six);
}

static void check_addresses(void)
{
    struct strings special = text_split(
        "0.0.0.0 10.0.0.1 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1 127.9.9.9 "
        "169.254.0.1 168.63.129.16 "
        "172.16.0.0 172.31.255.255 192.0.0.1 192.168.1.1 198.19.0.1 224.0.0.1 255.255.255.255 "
        ":: ::1 fe80::1 fc00::1 fd12::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 "
        "::10.0.0.1 "
        "64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1",
        ' ');
    struct strings ordinary = text_split(
        "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.0.0.1 169.253.0.1 172.15.255.255 "
        "172.32.0.0 192.169.0.1 223.255.255.255 2001:db8::1 ::ffff:192.0.2.1 64:ff9b::c000:201 "
        "2002:c000:201::",
        ' ');
    strings_each(address, &special)
        check_at(!is_public(address), __FILE__, __LINE__, address);
    strings_each(address, &ordinary)
        check_at(is_public(address), __FILE__, __LINE__, address);
    CHECK(!address_is_public(&(struct sockaddr){.sa_family = AF_UNIX}));
}

static struct endpoint endpoint_of(const char *text)
{
    struct endpoint endpoint = {0};
    check_at(endpoint_parse(text, &endpoint), __FILE__, __LINE__, text);
    return endpoint;
}

static void check_hosts(void)
{
    const struct {
        const char *target;
        enum reach reach;
    } cases[] = {
        {"mirror.test:443", REACH_ANY_ADDRESS},
        {"MIRROR.test:80", REACH_ANY_ADDRESS},
        {"mirror.test:22", REACH_NOTHING},
        {"a.mirror.test:443", REACH_NOTHING},
        {"mirror.test.other:443", REACH_NOTHING},
        {"[::1]:4873", REACH_ANY_ADDRESS},
        {"[::1]:4874", REACH_NOTHING},
        {"a.b.cdn.test:443", REACH_PUBLIC},
        {"cdn.test:443", REACH_NOTHING},
        {"evilcdn.test:443", REACH_NOTHING},
        {"default.test:443", REACH_PUBLIC},
        {"default.test:80", REACH_NOTHING},
    };
    struct rules rules = {text_split("*.cdn.test mirror.test [::1]:4873", ' '),
                          text_split("default.test:443", ' ')};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_at(rules_reach(&rules, endpoint_of(cases[i].target)) == cases[i].reach, __FILE__,
                 __LINE__, cases[i].target);
    struct endpoint endpoint;
    struct strings malformed =
        text_split("|a:|a:0|a:65536|a:-1|a b|a/b|u@a|::1|[::1|[a]|[::1]x|*a|a.*", '|');
    strings_each(text, &malformed)
        check_at(!endpoint_parse_pattern(text, &endpoint), __FILE__, __LINE__, text);
}

static void check_no_proxy(void)
{
    CHECK(bypasses_upstream("", endpoint_of("localhost:80")));
    CHECK(bypasses_upstream("x, .corp.test", endpoint_of("a.corp.test:443")));
    CHECK(bypasses_upstream("corp.test:443", endpoint_of("corp.test:443")));
    CHECK(bypasses_upstream("*", endpoint_of("a.test:443")));
    CHECK(!bypasses_upstream("corp.test", endpoint_of("notcorp.test:443")));
    CHECK(!bypasses_upstream("corp.test:80,", endpoint_of("corp.test:443")));
}

int main(void)
{
    check_addresses();
    check_hosts();
    check_no_proxy();
}
