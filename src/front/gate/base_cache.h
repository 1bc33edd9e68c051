/* The base's results, kept by all that could affect them. A cache that cannot be used only costs
 * time, so nothing here fails. */
#pragma once

#include "front/gate/gate.h"

/* A suite's entry of this kind, locked, so that gates on one base share one run. Waits while
 * another gate holds it. Returns -1 where there can be none; closing the descriptor gives it up. */
int base_cache_claim(const struct gate *gate, size_t suite, const char *kind);
/* The same for an entry that all bases of this workspace share, as long as their tools do. */
int base_cache_claim_for_any_base(const struct gate *gate, size_t suite, const char *kind);
/* What the entry holds now, without waiting for it; NULL if nothing. */
cJSON *base_cache_peek(const struct gate *gate, size_t suite, const char *kind);
/* NULL if the entry is empty or damaged. */
cJSON *base_cache_read(int entry);
void base_cache_write(int entry, const cJSON *facts);
bool base_cache_is_recent(const cJSON *facts);
/* What another job of this batch saw minutes ago needs no second look. */
bool base_cache_is_fresh(const struct gate *gate, const cJSON *facts);
void base_cache_stamp(const struct gate *gate, cJSON *facts);
/* NULL where nothing may be cached. `content` stands in for the base's own, unless it is NULL. */
const char *base_cache_key(const struct gate *gate, size_t suite, const char *kind,
                           const char *content);
