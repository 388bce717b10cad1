/* Passes each call on to the kind of link, and stands in for what a kind leaves out. Waiting,
 * reading and writing are the measuring thread's inner loop. */
#include <string.h>

#include "kinds.h"

static enum wl_status check_baud(uint32_t baud, struct wl_error *err)
{
    if (baud < WL_BAUD_MIN || baud > WL_BAUD_MAX)
        return wl_fail(err, WL_ERR_USAGE, "the baud rate must be from %d to %d, not %u",
                       WL_BAUD_MIN, WL_BAUD_MAX, baud);
    return WL_OK;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* A port is a path, or one of the addresses that pySerial's tools take. */
static enum wl_status open_port(const struct wl_link_config *config, struct wl_link **link,
                                struct wl_error *err)
{
    if (starts_with(config->address, "rfc2217://"))
        return wl_rfc2217_link_open(config, link, err);
    if (starts_with(config->address, "socket://"))
        return wl_tcp_link_open(config, link, err);
    if (strstr(config->address, "://") != NULL)
        return wl_fail(err, WL_ERR_USAGE,
                       "'%.200s' is not a path, rfc2217://HOST:PORT or socket://HOST:PORT",
                       config->address);
    return wl_port_link_open(config, link, err);
}

enum wl_status wl_link_open(const struct wl_link_config *config, struct wl_link **link,
                            struct wl_error *err)
{
    static const struct {
        const char *address_name;
        enum wl_status (*open)(const struct wl_link_config *, struct wl_link **, struct wl_error *);
    } kinds[] = {
        [WL_LINK_PORT] = {"port's path", open_port},
        [WL_LINK_EXEC] = {"command", wl_exec_link_open},
        [WL_LINK_TCP] = {"network address", wl_tcp_link_open},
    };

    *link = NULL;
    if (config->address == NULL || config->address[0] == '\0')
        return wl_fail(err, WL_ERR_USAGE, "the %s is empty", kinds[config->kind].address_name);
    if (config->line.baud != 0 && check_baud(config->line.baud, err) != WL_OK)
        return WL_ERR_USAGE;
    return kinds[config->kind].open(config, link, err);
}

void wl_link_close(struct wl_link *link)
{
    if (link != NULL)
        link->ops->close(link);
}

void wl_link_wait(struct wl_link *link, int wake_fd, int64_t deadline_ns)
{
    link->ops->wait(link, wake_fd, deadline_ns);
}

ssize_t wl_link_read(struct wl_link *link, uint8_t *bytes, size_t size)
{
    return size == 0 ? 0 : link->ops->read(link, bytes, size);
}

ssize_t wl_link_write(struct wl_link *link, const uint8_t *bytes, size_t len)
{
    return len == 0 ? 0 : link->ops->write(link, bytes, len);
}

void wl_link_release(struct wl_link *link)
{
    if (link->ops->release != NULL)
        link->ops->release(link);
}

enum wl_status wl_link_reopen(struct wl_link *link, struct wl_error *err)
{
    wl_link_release(link);
    if (!link->info.can_reopen && link->down_reason[0] != '\0')
        return wl_fail(err, WL_ERR_LINK, "%s", link->down_reason);
    const enum wl_status status = link->ops->reopen != NULL ? link->ops->reopen(link, err) : WL_OK;
    if (status == WL_OK)
        link->down_reason[0] = '\0';
    return status;
}

enum wl_status wl_link_set_baud(struct wl_link *link, uint32_t baud, struct wl_error *err)
{
    if (check_baud(baud, err) != WL_OK)
        return WL_ERR_USAGE;
    if (link->ops->set_baud == NULL)
        return wl_fail(err, WL_ERR_LINK, "the baud rate of %s cannot be set from here",
                       link->info.device);
    return link->ops->set_baud(link, baud, err);
}

enum wl_status wl_link_reset_board(struct wl_link *link, struct wl_error *err)
{
    if (link->ops->reset_board == NULL)
        return wl_fail(err, WL_ERR_LINK, "only a serial port has the lines that reset a board");
    return link->ops->reset_board(link, err);
}

bool wl_link_counters(struct wl_link *link, struct wl_link_counters *counters)
{
    return link->ops->counters != NULL && link->ops->counters(link, counters);
}
