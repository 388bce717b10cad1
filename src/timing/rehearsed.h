/* Finds rehearsed states in the transcript. A cursor passes many places while a frame is drawn, so
 * a state counts only where the cursor comes to rest. */
#pragma once

#include "key_queue.h"

/* The first byte from `from` up to `to` after which the screen is in the state of one of these
 * keys that has been sent. It looks only at the keys before the first that has no such state. */
uint64_t wl_rehearsed_first_byte(const struct wl_transcript *transcript,
                                 const struct wl_entry *keys, size_t count, uint64_t from,
                                 uint64_t to);

/* Nobody has rehearsed an arrow key that the user holds. But if the cursor has gone just as many
 * steps one way, from rest to rest as there are keys, then it is known which state each led to.
 * They are given those.
 */
void wl_rehearse_in_hindsight(const struct wl_transcript *transcript, struct wl_entry *keys,
                              size_t count, uint64_t from, uint64_t to);

/* The first byte of the frame after the one that came to rest with this byte. */
uint64_t wl_end_of_rest(const struct wl_transcript *transcript, uint64_t byte);
