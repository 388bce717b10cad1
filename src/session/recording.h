/* How the reader fills a recording. */
#pragma once

#include "rows.h"

struct wl_recording *wl_recording_new(void); /* NULL when out of memory, as false is below */
bool wl_recording_add(struct wl_recording *recording, const struct wl_event *event,
                      struct place place);

/* Both put the events in order of place, after which none may be added. The first gives them all to
 * the sink and leaves the recording empty. The second lets them be found by time and by sample. */
void wl_recording_drain(struct wl_recording *recording, struct wl_sink sink);
bool wl_recording_index(struct wl_recording *recording, bool has_times);
