/* Made-up events, and a way to see what a reader gives. */
#pragma once

#include "wirelag/session/session.h"

struct wl_event sample_event(uint64_t seq);

/* Every field of an event as one line, appended to `text`. */
void describe_event(char *text, size_t size, const struct wl_event *event);

struct reading {
    enum wl_status status;
    struct wl_error err;
    size_t samples;
    size_t restarts;
    struct wl_sample last;
    char warnings[1024];
    char events[1 << 17]; /* described, as far as there is room */
};

/* Both results last until the next call of either. */
const struct reading *read_path(const char *path);
const struct reading *read_text(const char *text);
