/* Waiting, reading and writing on one non-blocking descriptor. */
#include "stream.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "wirelag/clock.h"
#include "wirelag/text.h"

#define GONE (POLLHUP | POLLERR | POLLNVAL)

void wl_stream_init(struct wl_stream *stream, const struct wl_link_ops *ops,
                    const struct wl_link_config *config)
{
    *stream = (struct wl_stream){
        .link.ops = ops,
        .link.info = {.line = config->line, .latency_timer_ms = -1, .latency_timer_found_ms = -1},
        .fd = -1,
    };
    wl_text_printable(stream->link.info.device, sizeof stream->link.info.device, config->address,
                      strlen(config->address));
}

bool wl_stream_poll(struct wl_stream *stream, short events, int wake_fd, int64_t deadline_ns)
{
    struct pollfd fds[] = {
        {.fd = events != 0 ? stream->fd : -1, .events = events},
        {.fd = wake_fd, .events = POLLIN},
    };
    const int ready = wl_poll_until(fds, wake_fd < 0 ? 1 : 2, deadline_ns);
    stream->hung_up = (fds[0].revents & GONE) != 0;
    return ready > 0;
}

ssize_t wl_stream_read(struct wl_stream *stream, uint8_t *bytes, size_t size)
{
    const ssize_t len = read(stream->fd, bytes, size);
    if (len > 0)
        return len;
    /* An unplugged port reads as empty, but so does an idle one whose VMIN somebody cleared. */
    if (len == 0)
        wl_stream_poll(stream, POLLIN, -1, 0);
    else if (errno != EAGAIN && errno != EINTR)
        return WL_LINK_DOWN;
    return stream->hung_up ? WL_LINK_DOWN : 0;
}

ssize_t wl_stream_write(struct wl_stream *stream, const uint8_t *bytes, size_t len)
{
    const ssize_t written = write(stream->fd, bytes, len);
    if (written >= 0)
        return written;
    return errno == EAGAIN || errno == EINTR ? 0 : WL_LINK_DOWN;
}

ssize_t wl_stream_down(struct wl_stream *stream, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(stream->link.down_reason, sizeof stream->link.down_reason, format, args);
    va_end(args);
    return WL_LINK_DOWN;
}

void wl_pause_ns(int64_t duration_ns)
{
    const int64_t end_ns = wl_now_ns() + duration_ns;
    while (wl_now_ns() < end_ns)
        wl_poll_until(NULL, 0, end_ns);
}
