/* Finds the byte with which a key's effect came onto the screen. */
#pragma once

#include "transcript.h"

/* The first byte from `from` up to `to` that shows the effect, or WL_NO_BYTE. For WL_EFFECT_CHANGE
 * and WL_EFFECT_ANSWER, unasked pieces must have been marked. */
uint64_t wl_effect_first_byte(const struct wl_transcript *transcript,
                              const struct wl_effect *effect, uint64_t from, uint64_t to);

/* The byte of the response from `from` up to `to` after which a key of WL_EFFECT_CHANGE shows: the
 * last that changes a cell. Where the rows that the cursor left and reached are as they were, its
 * arrival counts too. WL_NO_BYTE if the response leaves cells and cursor as they were. */
uint64_t wl_effect_last_byte(const struct wl_transcript *transcript, struct wl_position cursor,
                             uint64_t from, uint64_t to);

/* The byte with which a terminal shows what that one drew: itself, or the end of its synchronized
 * frame. WL_NO_BYTE if the frame has not ended before `to`. */
uint64_t wl_effect_shown_byte(const struct wl_transcript *transcript, uint64_t byte, uint64_t to);

/* The cells that differ after those bytes, on one row or with WL_ALL_ROWS on any. */
enum { WL_ALL_ROWS = -1 };
uint32_t wl_cells_changed(const struct wl_transcript *transcript, int row, uint64_t from,
                          uint64_t to);
