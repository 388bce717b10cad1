#include "common.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "wirelag/base/clock.h"
#include "wirelag/base/text.h"

void *wl_link_new(size_t size, const struct wl_link_ops *ops, const char *device,
                  const struct wl_line *line, struct wl_error *err)
{
    struct wl_link *link = malloc(size);
    if (link == NULL)
        return wl_fail(err, NULL, "out of memory");
    explicit_bzero(link, size);
    *link = (struct wl_link){
        ops, {.line = *line, .latency_timer_ms = -1, .latency_timer_found_ms = -1}, .fd = -1};
    wl_text_printable(link->info.device, sizeof link->info.device, device, strlen(device));
    return link;
}

bool wl_link_poll(struct wl_link *link, short events, int wake_fd, int64_t deadline_ns)
{
    struct pollfd fds[] = {
        {.fd = events != 0 ? link->fd : -1, .events = events},
        {.fd = wake_fd, .events = POLLIN},
    };
    const int ready = wl_poll_until(fds, wake_fd < 0 ? 1 : 2, deadline_ns);
    link->hung_up = (fds[0].revents & (POLLHUP | POLLERR | POLLNVAL)) != 0;
    return ready > 0;
}

ssize_t wl_terminal_link_read(struct wl_link *link, uint8_t *bytes, size_t size)
{
    ssize_t len = read(link->fd, bytes, size);
    /* An unplugged port reads as empty, but so does an idle one whose VMIN somebody cleared. Only
     * the first is ready to be read all the same. */
    if (len == 0 && wl_link_poll(link, POLLIN, -1, 0) && (len = read(link->fd, bytes, size)) == 0)
        return WL_LINK_DOWN;
    if (len > 0)
        return len;
    const bool failed = len < 0 && errno != EAGAIN && errno != EINTR;
    return failed || link->hung_up ? WL_LINK_DOWN : 0;
}

ssize_t wl_terminal_link_write(struct wl_link *link, const uint8_t *bytes, size_t len)
{
    const ssize_t written = write(link->fd, bytes, len);
    if (written >= 0)
        return written;
    return errno == EAGAIN || errno == EINTR ? 0 : WL_LINK_DOWN;
}

ssize_t wl_link_down(struct wl_link *link, const char *what)
{
    snprintf(link->down_reason, sizeof link->down_reason, "%.120s %s", link->info.device, what);
    return WL_LINK_DOWN;
}

/* A divider seldom gives the exact rate, and a UART forgives a few percent. */
bool wl_baud_will_do(uint32_t asked, uint32_t actual)
{
    enum { TOLERANCE_PERCENT = 3 };
    const long long miss = llabs((long long)actual - asked);
    return asked == 0 || miss * 100 <= (long long)asked * TOLERANCE_PERCENT;
}

int64_t wl_adapter_drain_ns(const struct wl_line *line)
{
    enum { FIFO_BYTES = 64 };
    return wl_min_ns(wl_line_time_ns(line, FIFO_BYTES), 500 * WL_MS);
}

enum wl_status wl_check_pins(const struct wl_link_config *config, struct wl_error *err)
{
    if (config->line.flow == WL_FLOW_RTSCTS && config->rts != WL_PIN_LEAVE)
        return wl_fail(err, WL_ERR_USAGE, "RTS cannot be set while RTS/CTS flow control drives it");
    return WL_OK;
}
