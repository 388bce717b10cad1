/* The screen as a hash for each row. That is a sum over its cells, so that a change of one cell can
 * be added or taken back, and a state can be looked for after every piece of a transcript. */
#pragma once

#include "transcript.h"
#include "wirelag/timing/state.h"

struct wl_row_sums {
    uint32_t rows[WL_SCREEN_MAX_ROWS];
    uint16_t row_count;
    uint16_t columns;
    const struct wl_screen_state *like; /* which says how the caret is painted */
};

/* As they were before that piece. */
struct wl_row_sums wl_sums_before(const struct wl_transcript *transcript, size_t piece,
                                  const struct wl_screen_state *like);

/* Brings them to after that piece. */
void wl_sums_add_piece(struct wl_row_sums *sums, const struct wl_transcript *transcript,
                       size_t index);

/* Of the rows that the state compares. */
uint32_t wl_sums_text_hash(const struct wl_row_sums *sums, const struct wl_screen_state *state);

bool wl_sums_match(const struct wl_row_sums *sums, struct wl_position cursor,
                   const struct wl_screen_state *state);
