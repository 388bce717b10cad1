/* Waiting, reading and writing on one non-blocking descriptor: the measuring thread's inner loop.
 */
#ifndef WIRELAG_LINK_STREAM_H
#define WIRELAG_LINK_STREAM_H

#include "wirelag/link.h"

/* A link over a descriptor starts with this. */
struct wl_stream {
    struct wl_link link;
    int fd;       /* -1 while released */
    bool hung_up; /* the last wait saw that the other end is gone */
};

void wl_stream_init(struct wl_stream *stream, const struct wl_link_ops *ops,
                    const struct wl_link_config *config);

/* Waits for `events` on the stream; with none it waits only for the rest. False at the deadline. */
bool wl_stream_poll(struct wl_stream *stream, short events, int wake_fd, int64_t deadline_ns);

/* Like wl_link_read and wl_link_write on a terminal, but the caller sets `down_reason`. */
ssize_t wl_stream_read(struct wl_stream *stream, uint8_t *bytes, size_t size);
ssize_t wl_stream_write(struct wl_stream *stream, const uint8_t *bytes, size_t len);

/* Sets `down_reason` and returns WL_LINK_DOWN. */
ssize_t wl_stream_down(struct wl_stream *stream, const char *format, ...) WL_PRINTF(2, 3);

/* Sleeps for the whole time, signals or not. */
void wl_pause_ns(int64_t duration_ns);

#endif
