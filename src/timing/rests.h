/* A cursor passes many places while a frame is drawn. Only where it comes to rest is it seen. */
#pragma once

#include "transcript.h"

/* Whether it draws or moves the cursor. */
bool wl_piece_acts(const struct wl_piece *piece);

/* Whether a person would see the cursor stand where this piece leaves it. */
bool wl_cursor_rests(const struct wl_transcript *transcript, size_t index, bool shows_cursor);

/* The first byte of the frame after the one that came to rest with this byte. */
uint64_t wl_end_of_rest(const struct wl_transcript *transcript, uint64_t byte);
