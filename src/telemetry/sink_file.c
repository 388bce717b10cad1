/* Appends lines to the log file. Each is one write, so that several runs can share a file. */
#include "outbox.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct file_sink {
    int fd;
    bool mid_line; /* a failed write left part of a line behind */
};

static bool write_text(struct file_sink *file, const char *text)
{
    for (size_t len = strlen(text); len > 0;) {
        ssize_t written = write(file->fd, text, len);
        if (written > 0) {
            text += written;
            len -= (size_t)written;
            file->mid_line = len > 0;
        } else if (written < 0 && errno == EAGAIN && wl_outbox_wanted(file)) {
            struct pollfd room = {.fd = file->fd, .events = POLLOUT};
            wl_poll_until(&room, 1, wl_now_ns() + WL_OUTBOX_WAIT_NS);
        } else {
            return false;
        }
    }
    return true;
}

static enum wl_delivery file_send(void *sink, const char *text, struct wl_error *err)
{
    struct file_sink *file = sink;
    if ((!file->mid_line || write_text(file, "\n")) && write_text(file, text))
        return WL_DELIVERED;
    wl_error_set(err, "%s", strerror(errno));
    return wl_outbox_wanted(file) ? WL_UNDELIVERABLE : WL_DISCONNECTED;
}

static void file_destroy(void *sink)
{
    close(((struct file_sink *)sink)->fd);
}

enum wl_status wl_file_sink_open(const char *path, struct wl_outbox **outbox, struct wl_error *err)
{
    static const struct wl_sink_ops ops = {.send = file_send, .destroy = file_destroy};
    struct file_sink file = {
        .fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0666)};
    if (file.fd < 0)
        return wl_fail(err, WL_ERR_FILE, "cannot open the log file %s: %s", path,
                       errno == ENXIO ? "nothing reads from it" : strerror(errno));
    return wl_outbox_start(&ops, &file, sizeof file, outbox, err);
}
