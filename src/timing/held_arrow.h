/* Nobody has rehearsed an arrow key that the user holds. But if the cursor has gone, from rest to
 * rest, as many steps one way as there are keys, then it is known which state each led to. */
#pragma once

#include "key_queue.h"

/* Gives the keys those states, if they are all the same arrow and the steps add up. */
void wl_rehearse_in_hindsight(const struct wl_transcript *transcript, struct wl_entry *keys,
                              size_t count, uint64_t from, uint64_t to);
