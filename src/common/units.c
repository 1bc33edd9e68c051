#include "common/units.h"

#include "common/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define LARGEST_VALUE 0x1p53

struct unit {
    const char *suffix;
    uint64_t factor;
};

/* Largest first; the first spelling of each is the one that is printed. */
static const struct unit size_units[] = {
    {"T", 1ULL << 40},
    {"TiB", 1ULL << 40},
    {"TB", 1ULL << 40},
    {"G", GIB},
    {"GiB", GIB},
    {"GB", GIB},
    {"M", MIB},
    {"MiB", MIB},
    {"MB", MIB},
    {"K", KIB},
    {"KiB", KIB},
    {"KB", KIB},
    {"", 1},
    {"B", 1},
    {0},
};
static const struct unit duration_units[] = {
    {"h", 3600000}, {"m", 60000}, {"min", 60000}, {"s", 1000}, {"", 1000}, {"ms", 1}, {0},
};
static const struct unit no_units[] = {{"", 1}, {0}};

static bool parse(const char *text, const char *digits, const struct unit *units, uint64_t *value)
{
    size_t length = strspn(text, digits);
    char *end = NULL;
    double number = strtod(text_copy(text, length), &end);
    for (; length > 0 && !*end && units->suffix; units++) {
        double scaled = number * (double)units->factor;
        if (strcasecmp(text + length, units->suffix) == 0 && scaled >= 1 &&
            scaled < LARGEST_VALUE) {
            *value = (uint64_t)scaled;
            return true;
        }
    }
    return false;
}

bool parse_count(const char *text, uint64_t *count, struct error *err)
{
    return parse(text, "0123456789", no_units, count) ||
           fail(err, "'%s' is not a whole number above zero", text);
}

bool parse_size(const char *text, uint64_t *bytes, struct error *err)
{
    return parse(text, "0123456789.", size_units, bytes) ||
           fail(err, "'%s' is not a size; write it like 64K, 128M or 2G", text);
}

bool parse_duration(const char *text, uint64_t *milliseconds, struct error *err)
{
    return parse(text, "0123456789.", duration_units, milliseconds) ||
           fail(err, "'%s' is not a duration; write it like 30s or 5m", text);
}

static const char *format(uint64_t value, const struct unit *units)
{
    while (units->factor > 1 && (value == 0 || value % units->factor != 0))
        units++;
    return text_format("%" PRIu64 "%s", value / units->factor, units->suffix);
}

const char *format_size(uint64_t bytes)
{
    return format(bytes, size_units);
}

const char *format_duration(uint64_t milliseconds)
{
    return format(milliseconds, duration_units);
}

uint64_t monotonic_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

uint64_t timeval_ms(struct timeval time)
{
    return (uint64_t)(time.tv_sec * 1000 + time.tv_usec / 1000);
}
