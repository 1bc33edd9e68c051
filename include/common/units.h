/* Sizes (64K, 128M, 2G) and durations (500ms, 30s, 5m, 1h), as people write them. */
#pragma once

#include "common/error.h"

#include <stdint.h>
#include <sys/time.h>

/* Each refuses zero. */
bool parse_count(const char *text, uint64_t *count, struct error *err);
bool parse_size(const char *text, uint64_t *bytes, struct error *err);
bool parse_duration(const char *text, uint64_t *milliseconds, struct error *err);
/* Exact, in the largest unit that divides the value; the parsers read them back. */
const char *format_size(uint64_t bytes);
const char *format_duration(uint64_t milliseconds);
uint64_t monotonic_ms(void);
uint64_t timeval_ms(struct timeval time);
