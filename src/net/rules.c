#include "net/rules.h"

#include <arpa/inet.h>
#include <string.h>

struct range {
    const char *start;
    unsigned bits;
};

static const struct range special_ipv4[] = {
    {"0.0.0.0", 8},
    {"10.0.0.0", 8},
    {"100.64.0.0", 10},
    {"127.0.0.0", 8},
    {"169.254.0.0", 16},
    {"172.16.0.0", 12},
    {"192.0.0.0", 24},
    {"192.168.0.0", 16},
    {"198.18.0.0", 15},
    {"224.0.0.0", 3},
    /* Azure serves its machines their settings here. */
    {"168.63.129.16", 32},
};

/* IPv6 ranges that carry an IPv4 address: mapped, NAT64 and 6to4. It follows the prefix. */
static const struct range wrappers[] = {{"::ffff:0:0", 96}, {"64:ff9b::", 96}, {"2002::", 16}};
static const struct range global_unicast = {"2000::", 3}, teredo = {"2001::", 32};

static bool in_range(int family, const unsigned char *address, struct range range)
{
    unsigned char start[sizeof(struct in6_addr)] = {0};
    inet_pton(family, range.start, start);
    for (unsigned bit = 0; bit < range.bits; bit++)
        if ((address[bit / 8] ^ start[bit / 8]) & (0x80U >> (bit % 8)))
            return false;
    return true;
}

static bool ipv4_is_public(const unsigned char *address)
{
    for (size_t i = 0; i < COUNT_OF(special_ipv4); i++)
        if (in_range(AF_INET, address, special_ipv4[i]))
            return false;
    return true;
}

bool address_is_public(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET)
        return ipv4_is_public((const void *)&((const struct sockaddr_in *)address)->sin_addr);
    if (address->sa_family != AF_INET6)
        return false;
    const unsigned char *bytes = ((const struct sockaddr_in6 *)address)->sin6_addr.s6_addr;
    for (size_t i = 0; i < COUNT_OF(wrappers); i++)
        if (in_range(AF_INET6, bytes, wrappers[i]))
            return ipv4_is_public(bytes + wrappers[i].bits / 8);
    return in_range(AF_INET6, bytes, global_unicast) && !in_range(AF_INET6, bytes, teredo);
}

static enum reach best_match(const struct strings *patterns, struct endpoint target)
{
    enum reach reach = REACH_NOTHING;
    strings_each(text, patterns) {
        struct endpoint rule;
        if (!endpoint_parse_pattern(text, &rule) ||
            (rule.port ? rule.port != target.port : target.port != 80 && target.port != 443))
            continue;
        if (text_equal(rule.host, target.host))
            return REACH_ANY_ADDRESS;
        if (rule.host[0] == '*' && text_ends(target.host, rule.host + 1))
            reach = REACH_PUBLIC;
    }
    return reach;
}

enum reach rules_reach(const struct rules *rules, struct endpoint target)
{
    enum reach reach = best_match(&rules->configured, target);
    if (reach == REACH_NOTHING && best_match(&rules->defaults, target) != REACH_NOTHING)
        return REACH_PUBLIC;
    return reach;
}

bool bypasses_upstream(const char *no_proxy, struct endpoint target)
{
    struct strings entries = text_split(no_proxy, ',');
    strings_add_all(&entries, "localhost", "127.0.0.1", "[::1]");
    strings_each(item, &entries) {
        const char *entry = text_trim(item);
        struct endpoint rule;
        if (text_is(entry, "*", target.host))
            return true;
        if (endpoint_parse(entry + strspn(entry, "*."), &rule) &&
            (!rule.port || rule.port == target.port) &&
            (text_equal(rule.host, target.host) ||
             text_ends(target.host, text_format(".%s", rule.host))))
            return true;
    }
    return false;
}
