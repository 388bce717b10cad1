/* The phrases that a round of `mixed` types. They depend on the seed and the round alone, so each
 * setting and each build gets the same keys at the same times. */
#pragma once

#include "steps/step.h"

enum {
    WL_ROUND_PHRASES_MAX = 24,
    WL_ROUND_TYPED_KEYS = 128, /* key numbers that are kept for them */
};

struct wl_planned_phrase {
    enum wl_key_kind kind; /* of its first key; letters follow Enter */
    size_t len;
    uint32_t offset;  /* of its first key in the round */
    int64_t pause_ns; /* before it */
    struct wl_rng gaps;
};

struct wl_round {
    struct wl_planned_phrase phrases[WL_ROUND_PHRASES_MAX];
    size_t count;
};

struct wl_round wl_plan_round(uint64_t seed, uint64_t round);
