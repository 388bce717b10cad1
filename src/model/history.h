/* The events between the samples, kept so that a replay can go over them again. */
#ifndef WIRELAG_MODEL_HISTORY_H
#define WIRELAG_MODEL_HISTORY_H

#include "chunks.h"
#include "wirelag/event.h"

/* The history is a wl_chunks of these. */
struct wl_past_event {
    size_t samples_before;
    enum wl_event_kind kind;
    int64_t time_ns;
    size_t value_len;
    char *texts; /* the segment, the name and the value, each terminated */
};

bool wl_history_append(struct wl_chunks *history, const struct wl_event *event,
                       size_t samples_before);
const struct wl_past_event *wl_history_at(const struct wl_chunks *history, size_t index);
struct wl_event wl_history_event(const struct wl_past_event *past);
void wl_history_free(struct wl_chunks *history);

#endif
