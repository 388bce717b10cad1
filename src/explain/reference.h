/* What curses sends to make the same change of screen: a length for firmware to aim at. */
#pragma once

#include "picture.h"

enum { WL_REFERENCE_MAX_BYTES = UINT16_MAX - 1 };

struct wl_reference;

/* Starts a process. NULL if there is no memory for that. */
struct wl_reference *wl_reference_new(void);
void wl_reference_free(struct wl_reference *reference);

/* The bytes, terminated and valid until the next call. NULL if they are past the limit, or if
 * curses cannot run, as without its description of xterm-256color. */
const char *wl_reference_draw(struct wl_reference *reference, const struct wl_picture *before,
                              const struct wl_picture *after);
