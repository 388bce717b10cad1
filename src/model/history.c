/* Copies of events, in order. */
#include "history.h"

#include <stdlib.h>
#include <string.h>

bool wl_history_append(struct wl_chunks *history, const struct wl_event *event,
                       size_t samples_before)
{
    const size_t segment_size = strlen(event->segment) + 1;
    const size_t name_size = strlen(event->name) + 1;
    char *texts = calloc(1, segment_size + name_size + event->value_len + 1);
    struct wl_past_event *past = texts == NULL ? NULL : wl_chunks_append(history, sizeof *past);
    if (past == NULL) {
        free(texts);
        return false;
    }
    memcpy(texts, event->segment, segment_size);
    memcpy(texts + segment_size, event->name, name_size);
    memcpy(texts + segment_size + name_size, event->value, event->value_len);
    *past = (struct wl_past_event){samples_before, event->kind, event->time_ns, event->value_len,
                                   texts};
    return true;
}

const struct wl_past_event *wl_history_at(const struct wl_chunks *history, size_t index)
{
    return wl_chunks_at(history, sizeof(struct wl_past_event), index);
}

struct wl_event wl_history_event(const struct wl_past_event *past)
{
    const char *name = past->texts + strlen(past->texts) + 1;
    return (struct wl_event){.kind = past->kind,
                             .time_ns = past->time_ns,
                             .segment = past->texts,
                             .name = name,
                             .value = name + strlen(name) + 1,
                             .value_len = past->value_len};
}

void wl_history_free(struct wl_chunks *history)
{
    for (size_t i = 0; i < history->count; i++)
        free(wl_history_at(history, i)->texts);
    wl_chunks_free(history);
}
