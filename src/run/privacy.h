/* Keeps what the user types on the board out of saved sessions. A board may show it again at any
 * later time, so from the first key on, none of the board's own text is saved either. */
#pragma once

#include "wirelag/session/session.h"

struct wl_privacy {
    bool typed;  /* something has been, in this session */
    bool typing; /* and no handshake has followed yet */
};

/* Call it before the keys are sent. */
void wl_privacy_note_keys(struct wl_privacy *privacy);

/* Gives the event to the recorder, withholding whatever could show the keys. */
void wl_privacy_record(struct wl_privacy *privacy, struct wl_recorder *recorder,
                       const struct wl_event *event);
