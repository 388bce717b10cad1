/* How the reader fills a recording. */
#ifndef WIRELAG_SESSION_RECORDING_H
#define WIRELAG_SESSION_RECORDING_H

#include "rows.h"

struct wl_recording *wl_recording_new(void); /* NULL when out of memory, as false is below */
bool wl_recording_add(struct wl_recording *recording, const struct wl_event *event,
                      struct place place);

/* Puts the events in order of place and indexes them. Nothing may be added afterwards. */
bool wl_recording_seal(struct wl_recording *recording, bool has_times);

#endif
