/* The simulated board as a link. It runs inside whichever thread reads and writes. */
#include "sim_link.h"

#include <stdlib.h>

struct sim_link {
    struct wl_link link;
    struct wl_sim *sim;
    struct wl_sim_config at_opening;
};

static struct wl_sim *board(struct wl_link *link)
{
    return ((struct sim_link *)link)->sim;
}

static void sim_wait(struct wl_link *link, int wake_fd, int64_t deadline_ns)
{
    struct pollfd wake = {.fd = wake_fd, .events = POLLIN};
    wl_poll_until(&wake, 1, wl_min_ns(deadline_ns, wl_sim_next_ns(board(link))));
}

static ssize_t sim_read(struct wl_link *link, uint8_t *bytes, size_t size)
{
    return (ssize_t)wl_sim_read(board(link), wl_now_ns(), bytes, size);
}

static ssize_t sim_write(struct wl_link *link, const uint8_t *bytes, size_t len)
{
    return (ssize_t)wl_sim_write(board(link), wl_now_ns(), bytes, len);
}

static void sim_close(struct wl_link *link)
{
    wl_sim_free(board(link));
    free(link);
}

static enum wl_status sim_set_baud(struct wl_link *link, uint32_t baud, struct wl_error *err)
{
    (void)err;
    wl_sim_set_host_baud(board(link), wl_now_ns(), baud);
    link->info.line.baud = baud;
    return WL_OK;
}

static enum wl_status sim_reset_board(struct wl_link *link, struct wl_error *err)
{
    (void)err;
    wl_sim_reset(board(link), wl_now_ns());
    return WL_OK;
}

static const struct wl_link_ops sim_ops = {
    .wait = sim_wait,
    .read = sim_read,
    .write = sim_write,
    .close = sim_close,
    .set_baud = sim_set_baud,
    .reset_board = sim_reset_board,
};

enum wl_status wl_sim_link_open(const struct wl_line *line, const char *const *settings,
                                size_t count, struct wl_link **link, struct wl_error *err)
{
    struct wl_sim_config config = wl_sim_defaults();
    struct wl_line host = *line;
    if (host.baud == 0)
        host.baud = config.line.baud;
    config.line = host;
    for (size_t i = 0; i < count; i++)
        if (wl_sim_set(&config, settings[i], err) != WL_OK)
            return WL_ERR_USAGE;

    struct sim_link *self = wl_link_new(sizeof *self, &sim_ops, "simulated board", &host, err);
    if (self == NULL || (self->sim = wl_sim_new(&config, wl_now_ns())) == NULL) {
        free(self);
        return wl_fail(err, WL_ERR_LINK, "no memory for the simulated board");
    }
    wl_sim_set_host_baud(self->sim, wl_now_ns(), host.baud);
    self->at_opening = config;
    self->link.info.can_reopen = true;
    *link = &self->link;
    return WL_OK;
}

bool wl_sim_link_setting(const struct wl_link *link, const char *name, char out[WL_SIM_VALUE_SIZE])
{
    return wl_sim_get(&((const struct sim_link *)link)->at_opening, name, out);
}
