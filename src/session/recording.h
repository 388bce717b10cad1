/* How the reader fills a recording. */
#ifndef WIRELAG_SESSION_RECORDING_H
#define WIRELAG_SESSION_RECORDING_H

#include "rows.h"

struct wl_recording *wl_recording_new(void); /* NULL when out of memory, as false is below */
bool wl_recording_add(struct wl_recording *recording, const struct wl_event *event,
                      struct place place);

/* Puts the events in order of place. Nothing may be added afterwards. */
void wl_recording_sort(struct wl_recording *recording);

/* After sorting, gives every event to the sink. The recording can then only be freed. */
void wl_recording_drain(struct wl_recording *recording, struct wl_sink sink);

/* After sorting, makes it possible to find them by time and by sample. */
bool wl_recording_index(struct wl_recording *recording, bool has_times);

#endif
