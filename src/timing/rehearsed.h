/* Finds rehearsed states in the transcript. A state counts only where the cursor comes to rest. */
#pragma once

#include "key_queue.h"

/* The first byte from `from` up to `to` after which the screen is in the state of one of these
 * keys that has been sent. It looks only at the keys before the first that has no such state. */
uint64_t wl_rehearsed_first_byte(const struct wl_transcript *transcript,
                                 const struct wl_entry *keys, size_t count, uint64_t from,
                                 uint64_t to);
