/* What follows when the editor is lost. Nothing more is typed or erased. A new handshake is allowed
 * only if the board has restarted, or if the text proves to be just as it was. */
#pragma once

#include "steps/text_check.h"

struct wl_loss {
    char why[600];
    struct wl_timer since;
    bool is_silent; /* the last keys had no answer at all */
    bool is_checking;
    bool had_letters;
    struct wl_text_check check;
    bool editor_is_gone; /* once it has failed: something else may be reading the keys */
};

void wl_loss_start(struct wl_loss *loss, const struct wl_context *cx, const char *why);

/* Done if a new handshake may follow. */
struct wl_step wl_bear_loss(struct wl_loss *loss, const struct wl_context *cx);

/* Gives up the scratch text, and says that it may remain. */
void wl_abandon_scratch(const struct wl_context *cx, enum wl_text_state state, const char *why);
