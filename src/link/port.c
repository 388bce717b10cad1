/* A link to a serial port or a pty, which may go away and come back. */
#include <stdlib.h>
#include <string.h>

#include "claim.h"
#include "common.h"
#include "devices.h"
#include "kinds.h"
#include "system.h"
#include "wirelag/base/clock.h"

#define LOW_LATENCY_MS 1

/* What drivers accept, or report as if they knew, without doing it. From Linux 6.1's source. */
static const struct quirks {
    const char *driver;
    uint32_t max_baud;   /* it runs at this when asked for more */
    bool takes_any_baud; /* and passes it on to the device, which may have no UART */
    bool ignores_rtscts;
    bool may_not_count; /* its counters can stay at 0 whatever happens */
} known_quirks[] = {
    {"", .max_baud = 0},
    {"cp210x", .may_not_count = true},
    {"ch341-uart", .max_baud = 3000000, .ignores_rtscts = true, .may_not_count = true},
    {"cdc_acm", .takes_any_baud = true, .ignores_rtscts = true, .may_not_count = true},
};

struct port_link {
    struct wl_link link;
    struct wl_link_config config; /* its address is in `path` */
    char path[PATH_MAX];
    struct wl_device device;
    struct wl_identity identity;
    struct wl_tty tty;
    const struct quirks *quirks;
    bool lowered_latency;
    bool has_counters;
    struct wl_link_counters driver_counts; /* as last read */
    struct wl_link_counters counters;
};

static void port_wait(struct wl_link *link, int wake_fd, int64_t deadline_ns)
{
    wl_link_poll(link, POLLIN, wake_fd, deadline_ns);
}

static ssize_t unless_gone(struct wl_link *link, ssize_t moved)
{
    if (moved != WL_LINK_DOWN)
        return moved;
    return wl_link_down(link, link->info.has_wire ? "was unplugged or hung up"
                                                  : "was closed by the program behind it");
}

static ssize_t port_read(struct wl_link *link, uint8_t *bytes, size_t size)
{
    return unless_gone(link, wl_terminal_link_read(link, bytes, size));
}

static ssize_t port_write(struct wl_link *link, const uint8_t *bytes, size_t len)
{
    return unless_gone(link, wl_terminal_link_write(link, bytes, len));
}

static bool port_counters(struct wl_link *link, struct wl_link_counters *counters)
{
    struct port_link *port = (struct port_link *)link;
    const struct wl_link_counters last = port->driver_counts;
    struct wl_link_counters *now = &port->driver_counts;
    if (port->has_counters && port->tty.fd >= 0 && wl_driver_counters(port->tty.fd, now)) {
        port->counters.overrun += (uint32_t)(now->overrun - last.overrun);
        port->counters.buffer_overrun += (uint32_t)(now->buffer_overrun - last.buffer_overrun);
        port->counters.framing += (uint32_t)(now->framing - last.framing);
        port->counters.parity += (uint32_t)(now->parity - last.parity);
    }
    *counters = port->counters;
    const bool counted = memcmp(counters, &(struct wl_link_counters){0}, sizeof *counters) != 0;
    return port->has_counters && (counted || !port->quirks->may_not_count);
}

static void note_distortions(struct port_link *port)
{
    struct wl_link_info *info = &port->link.info;
    char text[sizeof info->warning + 2] = "";
    if (info->latency_timer_ms > LOW_LATENCY_MS)
        wl_text_append(
            text, sizeof text,
            "; the adapter's latency timer %s %d ms, which adds up to that much to every figure",
            port->config.low_latency ? "could not be lowered from" : "was left at",
            info->latency_timer_ms);
    if (port->quirks->ignores_rtscts && info->line.flow == WL_FLOW_RTSCTS)
        wl_text_append(text, sizeof text,
                       "; the %s driver accepts RTS/CTS flow control but may not do it",
                       port->quirks->driver);
    if (port->quirks->takes_any_baud)
        wl_text_append(text, sizeof text,
                       "; the %s driver accepts any baud rate, so wire figures hold only if a UART "
                       "behind it runs at that rate",
                       port->quirks->driver);
    /* The program behind a pty often keeps this end open too, without reading it. */
    struct wl_phrase names;
    if (!port->device.is_pty && (names = wl_holders_open(&port->device.node)).text[0] != '\0')
        wl_text_append(text, sizeof text,
                       "; the port is also open in %s, which may take the board's answers",
                       names.text);
    wl_text_copy(info->warning, sizeof info->warning, text + strspn(text, "; "));
}

static enum wl_status set_line(struct port_link *port, const struct wl_line *line,
                               struct wl_error *err)
{
    if (port->quirks->max_baud != 0 && line->baud > port->quirks->max_baud)
        return wl_fail(err, WL_ERR_LINK, "%s cannot run at %u baud; its driver, %s, stops at %u",
                       port->device.name, line->baud, port->quirks->driver, port->quirks->max_baud);
    return wl_tty_set_line(&port->tty, line, &port->link.info.line, err);
}

static enum wl_status take_device(struct port_link *port, struct wl_error *err)
{
    struct wl_link_info *info = &port->link.info;
    wl_identity_take(&port->identity, port->path, &port->device);
    port->quirks = &known_quirks[0];
    for (size_t i = 1; i < WL_COUNT(known_quirks); i++)
        if (strcmp(known_quirks[i].driver, port->identity.port.driver) == 0)
            port->quirks = &known_quirks[i];
    if (wl_tty_open(&port->tty, &port->device, err) != WL_OK ||
        set_line(port, &port->config.line, err) != WL_OK ||
        wl_tty_set_pins(&port->tty, port->config.dtr, port->config.rts, err) != WL_OK) {
        wl_tty_close(&port->tty);
        return WL_ERR_LINK;
    }
    port->link.fd = port->tty.fd;
    port->link.hung_up = false;
    info->has_wire = !port->device.is_pty;
    port->has_counters |= wl_driver_counters(port->tty.fd, &port->driver_counts);
    wl_text_printable(info->device, sizeof info->device, port->device.path,
                      strlen(port->device.path));
    struct wl_port adapter = port->identity.port;
    info->latency_timer_found_ms = adapter.latency_timer_ms;
    port->lowered_latency =
        port->config.low_latency && wl_driver_set_low_latency(port->tty.fd, true);
    if (port->lowered_latency)
        wl_device_describe(port->device.path, &adapter);
    info->latency_timer_ms = adapter.latency_timer_ms;
    note_distortions(port);
    return WL_OK;
}

static void port_release(struct wl_link *link)
{
    struct port_link *port = (struct port_link *)link;
    if (port->tty.fd < 0)
        return;
    port_counters(link, &(struct wl_link_counters){0});
    wl_tty_drain(&port->tty);
    if (port->lowered_latency)
        wl_driver_set_low_latency(port->tty.fd, false);
    wl_tty_close(&port->tty);
    port->link.fd = -1;
}

static enum wl_status port_reopen(struct wl_link *link, struct wl_error *err)
{
    struct port_link *port = (struct port_link *)link;
    if (wl_identity_find(&port->identity, port->path, &port->device, err) != WL_OK)
        return WL_ERR_LINK;
    return take_device(port, err);
}

static enum wl_status port_set_baud(struct wl_link *link, uint32_t baud, struct wl_error *err)
{
    struct port_link *port = (struct port_link *)link;
    struct wl_line line = port->config.line;
    line.baud = baud;
    if (port->tty.fd >= 0) {
        /* The command that moves the board's side has to leave at the old rate. */
        wl_tty_drain(&port->tty);
        if (port->identity.port.usb)
            wl_pause_ns(wl_adapter_drain_ns(&link->info.line));
        if (set_line(port, &line, err) != WL_OK) {
            line = link->info.line;
            wl_tty_set_line(&port->tty, &line, &link->info.line, &(struct wl_error){""});
            return WL_ERR_LINK;
        }
    }
    port->config.line = line;
    return WL_OK;
}

static enum wl_status port_reset_board(struct wl_link *link, struct wl_error *err)
{
    struct port_link *port = (struct port_link *)link;
    if (port->tty.fd < 0)
        return wl_fail(err, WL_ERR_LINK, "%s is not open", link->info.device);
    return wl_tty_pulse_reset(&port->tty, err);
}

static void port_close(struct wl_link *link)
{
    port_release(link);
    free(link);
}

enum wl_status wl_port_link_open(const struct wl_link_config *config, struct wl_link **link,
                                 struct wl_error *err)
{
    static const struct wl_link_ops ops = {
        .wait = port_wait,
        .read = port_read,
        .write = port_write,
        .close = port_close,
        .release = port_release,
        .reopen = port_reopen,
        .set_baud = port_set_baud,
        .reset_board = port_reset_board,
        .counters = port_counters,
    };
    if (wl_check_pins(config, err) != WL_OK)
        return WL_ERR_USAGE;
    if (strlen(config->address) >= PATH_MAX)
        return wl_fail(err, WL_ERR_USAGE, "the port's path is longer than %d bytes", PATH_MAX - 1);

    struct port_link *port = wl_link_new(sizeof *port, &ops, config->address, &config->line, err);
    if (port == NULL)
        return WL_ERR_LINK;
    wl_text_copy(port->path, sizeof port->path, config->address);
    port->config = *config;
    if (wl_device_find(port->path, &port->device, err) != WL_OK ||
        take_device(port, err) != WL_OK) {
        free(port);
        return WL_ERR_LINK;
    }
    /* Nothing but a symlink can say where a pty's successor is. */
    port->link.info.can_reopen = !port->device.is_pty || port->identity.links_ns != WL_NO_TIME;
    *link = &port->link;
    return WL_OK;
}
