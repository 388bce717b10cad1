#include "steps/round.h"

#include <assert.h>

enum { LONG_LINE_COLUMNS = 60, RUN_LETTERS_MIN = 10, RUN_LETTERS_MAX = 18 };

#define GLANCE_NS (150 * WL_MS)
#define THOUGHT_NS WL_S

static size_t between(struct wl_rng *rng, size_t least, size_t most)
{
    return least + (size_t)wl_rng_below(rng, most - least + 1);
}

/* Returns `len`. */
static size_t add(struct wl_round *round, struct wl_rng *rng, enum wl_key_kind kind, size_t len,
                  int64_t pause_ns)
{
    assert(round->count < WL_ROUND_PHRASES_MAX);
    const struct wl_planned_phrase *last =
        round->count > 0 ? &round->phrases[round->count - 1] : NULL;
    struct wl_planned_phrase phrase = {
        kind, len, .offset = last != NULL ? last->offset + (uint32_t)last->len : 0};
    phrase.pause_ns = pause_ns + (int64_t)wl_rng_below(rng, (uint64_t)pause_ns / 2);
    phrase.gaps.state = wl_rng_next(rng);
    assert(phrase.offset + len <= WL_ROUND_TYPED_KEYS);
    round->phrases[round->count++] = phrase;
    return len;
}

/* Enter and a word, whose end is a typo. Returns the letters that stay. */
static size_t add_line_start(struct wl_round *round, struct wl_rng *rng, int64_t pause_ns)
{
    const size_t typed = add(round, rng, WL_KEY_KIND_ENTER, between(rng, 7, 9), pause_ns) - 1;
    return typed - add(round, rng, WL_KEY_KIND_ERASE, between(rng, 2, 3), GLANCE_NS);
}

struct wl_round wl_plan_round(uint64_t seed, uint64_t round_number)
{
    struct wl_rng rng = {seed};
    struct wl_round round = {0};
    rng.state = wl_rng_next(&rng) + round_number;
    add_line_start(&round, &rng, THOUGHT_NS);
    size_t columns = add_line_start(&round, &rng, GLANCE_NS);
    for (unsigned run = 0; columns < LONG_LINE_COLUMNS; run++) {
        const size_t len = between(&rng, RUN_LETTERS_MIN, RUN_LETTERS_MAX);
        const size_t room = LONG_LINE_COLUMNS - columns;
        columns += add(&round, &rng, WL_KEY_KIND_LETTER, len < room ? len : room,
                       run == 2 ? THOUGHT_NS : GLANCE_NS);
    }
    return round;
}
