/* A link to a serial port on a server, by RFC 2217: Telnet over a TCP link, with requests for the
 * line's settings and its DTR and RTS.
 *
 * libtelnet allocates when an option is first negotiated and when the first request is answered.
 * Both happen while the link is being opened. It neither locks nor prints. */
#include <stddef.h> /* libtelnet.h uses size_t without it */

#include <libtelnet.h>
#include <stdlib.h>
#include <string.h>

#include "common.h"
#include "kinds.h"
#include "wirelag/base/clock.h"
#include "wirelag/base/text.h"

#define ANSWER_NS (2 * WL_S)

enum { COM_PORT_OPTION = 44, ANSWER_OFFSET = 100 };

enum request { SET_BAUDRATE = 1, SET_DATASIZE, SET_PARITY, SET_STOPSIZE, SET_CONTROL };

enum control {
    FLOW_NONE = 1,
    FLOW_XONXOFF = 2,
    FLOW_HARDWARE = 3,
    DTR_ON = 8,
    DTR_OFF = 9,
    RTS_ON = 11,
    RTS_OFF = 12,
};

enum {
    CHUNK_SIZE = 4096,
    /* A chunk with every byte escaped, and the refusals that a chunk of offers calls for. */
    UNSENT_SIZE = 4 * CHUNK_SIZE,
    UNREAD_SIZE = 64 * 1024, /* what the board may say while an answer is awaited */
};

struct rfc2217_link {
    struct wl_link link;
    struct wl_link *tcp;
    telnet_t *telnet;             /* NULL while released */
    struct wl_link_config config; /* without its address */
    bool broken;                  /* the stream has lost bytes, or cannot be parsed */
    enum request awaited;
    bool answered;
    uint32_t answer;
    bool accepted; /* the server takes requests */
    size_t unsent_len;
    size_t unread_len;
    uint8_t unsent[UNSENT_SIZE];
    uint8_t unread[UNREAD_SIZE];
};

static bool append(uint8_t *buffer, size_t size, size_t *len, const struct data_t *data)
{
    if (data->size > size - *len)
        return false;
    memcpy(buffer + *len, data->buffer, data->size);
    *len += data->size;
    return true;
}

static void take_answer(struct rfc2217_link *remote, const struct subnegotiate_t *message)
{
    const uint8_t *bytes = (const uint8_t *)message->buffer;
    if (message->size < 2 || bytes[0] != remote->awaited + ANSWER_OFFSET)
        return;
    remote->answered = true;
    remote->answer = 0;
    for (size_t i = 1; i < message->size; i++)
        remote->answer = remote->answer << 8 | bytes[i];
}

static void take_event(telnet_t *telnet, telnet_event_t *event, void *context)
{
    struct rfc2217_link *remote = context;
    (void)telnet;
    switch (event->type) {
    case TELNET_EV_DATA:
        remote->broken |= !append(remote->unread, UNREAD_SIZE, &remote->unread_len, &event->data);
        break;
    case TELNET_EV_SEND:
        remote->broken |= !append(remote->unsent, UNSENT_SIZE, &remote->unsent_len, &event->data);
        break;
    case TELNET_EV_DO:
        remote->accepted |= event->neg.telopt == COM_PORT_OPTION;
        break;
    case TELNET_EV_SUBNEGOTIATION:
        if (event->sub.telopt == COM_PORT_OPTION)
            take_answer(remote, &event->sub);
        break;
    case TELNET_EV_ERROR:
        remote->broken = true;
        break;
    default:
        break;
    }
}

static void drop(uint8_t *buffer, size_t *len, size_t count)
{
    *len -= count;
    memmove(buffer, buffer + count, *len);
}

static bool lose_connection(struct rfc2217_link *remote)
{
    wl_text_copy(remote->link.down_reason, sizeof remote->link.down_reason,
                 remote->tcp->down_reason);
    return false;
}

/* This and `receive` return false, with the reason set, when the link is down. */
static bool flush(struct rfc2217_link *remote)
{
    const ssize_t sent = wl_link_write(remote->tcp, remote->unsent, remote->unsent_len);
    if (sent == WL_LINK_DOWN)
        return lose_connection(remote);
    drop(remote->unsent, &remote->unsent_len, (size_t)sent);
    return true;
}

static bool receive(struct rfc2217_link *remote)
{
    uint8_t chunk[CHUNK_SIZE];
    const ssize_t len = wl_link_read(remote->tcp, chunk, sizeof chunk);
    if (len == WL_LINK_DOWN)
        return lose_connection(remote);
    telnet_recv(remote->telnet, (const char *)chunk, (size_t)len);
    if (remote->broken)
        wl_link_down(&remote->link, "sent more than can be followed");
    return !remote->broken;
}

static void wait_for_server(struct rfc2217_link *remote, int wake_fd, int64_t deadline_ns)
{
    flush(remote); /* a failure is for the next read to report, after the last output */
    if (remote->unsent_len > 0)
        wl_link_poll(remote->tcp, POLLIN | POLLOUT, wake_fd, deadline_ns);
    else
        wl_link_wait(remote->tcp, wake_fd, deadline_ns);
}

static void rfc2217_wait(struct wl_link *link, int wake_fd, int64_t deadline_ns)
{
    struct rfc2217_link *remote = (struct rfc2217_link *)link;
    if (remote->unread_len == 0)
        wait_for_server(remote, wake_fd, deadline_ns);
}

static ssize_t rfc2217_read(struct wl_link *link, uint8_t *bytes, size_t size)
{
    struct rfc2217_link *remote = (struct rfc2217_link *)link;
    if (remote->unread_len == 0 && !receive(remote))
        return WL_LINK_DOWN;
    const size_t len = size < remote->unread_len ? size : remote->unread_len;
    memcpy(bytes, remote->unread, len);
    drop(remote->unread, &remote->unread_len, len);
    return (ssize_t)len;
}

static ssize_t rfc2217_write(struct wl_link *link, const uint8_t *bytes, size_t len)
{
    struct rfc2217_link *remote = (struct rfc2217_link *)link;
    if (!flush(remote))
        return WL_LINK_DOWN;
    if (remote->unsent_len > 0)
        return 0;
    const size_t taken = len < CHUNK_SIZE ? len : CHUNK_SIZE;
    telnet_send(remote->telnet, (const char *)bytes, taken);
    return flush(remote) ? (ssize_t)taken : WL_LINK_DOWN;
}

/* Keeps the board's output for later reads. `failure` says what it means if nothing comes. */
static enum wl_status await(struct rfc2217_link *remote, const bool *happened, const char *failure,
                            struct wl_error *err)
{
    const int64_t deadline_ns = wl_now_ns() + ANSWER_NS;
    while (!*happened) {
        if (wl_now_ns() >= deadline_ns)
            return wl_fail(err, WL_ERR_LINK, "%s %s", remote->link.info.device, failure);
        wait_for_server(remote, -1, deadline_ns);
        if (!receive(remote))
            return wl_fail(err, WL_ERR_LINK, "%s", remote->link.down_reason);
    }
    return WL_OK;
}

/* Leaves the value that the server says it now has in `answer`. */
static enum wl_status ask(struct rfc2217_link *remote, enum request request, uint32_t value,
                          struct wl_error *err)
{
    const size_t value_len = request == SET_BAUDRATE ? 4 : 1;
    uint8_t message[5] = {(uint8_t)request};
    for (size_t i = 0; i < value_len; i++)
        message[value_len - i] = (uint8_t)(value >> (8 * i));
    remote->awaited = request;
    remote->answered = false;
    telnet_subnegotiation(remote->telnet, COM_PORT_OPTION, (const char *)message, 1 + value_len);
    return await(remote, &remote->answered, "does not answer", err);
}

static enum wl_status set(struct rfc2217_link *remote, enum request request, uint32_t value,
                          const char *what, struct wl_error *err)
{
    if (ask(remote, request, value, err) != WL_OK)
        return wl_fail(err, WL_ERR_LINK, "cannot set %s: %s", what, err->text);
    if (remote->answer != value)
        return wl_fail(err, WL_ERR_LINK, "%s cannot set %s as asked", remote->link.info.device,
                       what);
    return WL_OK;
}

/* A rate of 0 only asks what it is. */
static enum wl_status set_rate(struct rfc2217_link *remote, uint32_t baud, struct wl_error *err)
{
    if (ask(remote, SET_BAUDRATE, baud, err) != WL_OK)
        return wl_fail(err, WL_ERR_LINK, "cannot set %u baud: %s", baud, err->text);
    if (!wl_baud_will_do(baud, remote->answer))
        return wl_fail(err, WL_ERR_LINK, "%s cannot run at %u baud; the server chose %u instead",
                       remote->link.info.device, baud, remote->answer);
    remote->link.info.line.baud = remote->answer;
    return WL_OK;
}

static enum wl_status set_line(struct rfc2217_link *remote, struct wl_error *err)
{
    static const char parities[] = "NOEMS"; /* numbered from 1 */
    static const enum control flows[] = {[WL_FLOW_NONE] = FLOW_NONE,
                                         [WL_FLOW_RTSCTS] = FLOW_HARDWARE,
                                         [WL_FLOW_XONXOFF] = FLOW_XONXOFF};
    const struct wl_line *line = &remote->config.line;
    const uint32_t parity = (uint32_t)(strchr(parities, line->parity) - parities) + 1;
    if (set_rate(remote, line->baud, err) != WL_OK ||
        set(remote, SET_DATASIZE, line->data_bits, "the data bits", err) != WL_OK ||
        set(remote, SET_PARITY, parity, "the parity", err) != WL_OK ||
        set(remote, SET_STOPSIZE, line->stop_bits, "the stop bits", err) != WL_OK)
        return WL_ERR_LINK;
    return set(remote, SET_CONTROL, flows[line->flow], "flow control", err);
}

static enum wl_status set_pins(struct rfc2217_link *remote, enum wl_pin dtr, enum wl_pin rts,
                               struct wl_error *err)
{
    if (rts != WL_PIN_LEAVE &&
        set(remote, SET_CONTROL, rts == WL_PIN_ON ? RTS_ON : RTS_OFF, "RTS", err) != WL_OK)
        return WL_ERR_LINK;
    if (dtr == WL_PIN_LEAVE)
        return WL_OK;
    return set(remote, SET_CONTROL, dtr == WL_PIN_ON ? DTR_ON : DTR_OFF, "DTR", err);
}

static void rfc2217_release(struct wl_link *link)
{
    struct rfc2217_link *remote = (struct rfc2217_link *)link;
    if (remote->telnet != NULL) {
        flush(remote);
        telnet_free(remote->telnet);
    }
    remote->telnet = NULL;
    wl_link_release(remote->tcp);
}

static enum wl_status negotiate(struct rfc2217_link *remote, struct wl_error *err)
{
    static const telnet_telopt_t options[] = {
        {TELNET_TELOPT_BINARY, TELNET_WILL, TELNET_DO},
        {TELNET_TELOPT_SGA, TELNET_WILL, TELNET_DO},
        {COM_PORT_OPTION, TELNET_WILL, TELNET_DO},
        {-1, 0, 0},
    };
    remote->broken = remote->accepted = false;
    remote->unsent_len = remote->unread_len = 0;
    remote->telnet = telnet_init(options, take_event, 0, remote);
    if (remote->telnet == NULL)
        return wl_fail(err, WL_ERR_LINK, "out of memory");
    /* Until the server has spoken Telnet, whatever is sent may be typed into a board. */
    if (!wl_tcp_link_speaks_telnet(remote->tcp, wl_now_ns() + ANSWER_NS))
        return wl_fail(err, WL_ERR_LINK, "%s does not speak Telnet; for a raw stream use socket://",
                       remote->link.info.device);
    for (const telnet_telopt_t *option = options; option->telopt >= 0; option++) {
        telnet_negotiate(remote->telnet, TELNET_WILL, (unsigned char)option->telopt);
        telnet_negotiate(remote->telnet, TELNET_DO, (unsigned char)option->telopt);
    }
    return await(remote, &remote->accepted, "speaks Telnet, but has RFC 2217 turned off", err);
}

static enum wl_status take_port(struct rfc2217_link *remote, struct wl_error *err)
{
    if (negotiate(remote, err) == WL_OK && set_line(remote, err) == WL_OK &&
        set_pins(remote, remote->config.dtr, remote->config.rts, err) == WL_OK)
        return WL_OK;
    rfc2217_release(&remote->link);
    return WL_ERR_LINK;
}

static enum wl_status rfc2217_reopen(struct wl_link *link, struct wl_error *err)
{
    struct rfc2217_link *remote = (struct rfc2217_link *)link;
    return wl_link_reopen(remote->tcp, err) == WL_OK ? take_port(remote, err) : WL_ERR_LINK;
}

static enum wl_status rfc2217_set_baud(struct wl_link *link, uint32_t baud, struct wl_error *err)
{
    struct rfc2217_link *remote = (struct rfc2217_link *)link;
    if (remote->telnet != NULL) {
        /* The command that moves the board's side has to leave the server at the old rate. */
        flush(remote);
        wl_pause_ns(wl_adapter_drain_ns(&link->info.line));
        if (set_rate(remote, baud, err) != WL_OK) {
            set_rate(remote, link->info.line.baud, &(struct wl_error){""});
            return WL_ERR_LINK;
        }
    }
    remote->config.line.baud = baud;
    return WL_OK;
}

/* The pulse of wl_tty_pulse_reset. Not every server says how its lines rest, so they are taken to
 * be on, as opening a port leaves them, unless they were set. */
static enum wl_status rfc2217_reset_board(struct wl_link *link, struct wl_error *err)
{
    struct rfc2217_link *remote = (struct rfc2217_link *)link;
    if (remote->telnet == NULL)
        return wl_fail(err, WL_ERR_LINK, "%s is not open", link->info.device);
    const bool dtr_rests_off = remote->config.dtr == WL_PIN_OFF;
    const bool rts_rests_off = remote->config.rts == WL_PIN_OFF;
    if (set_pins(remote, WL_PIN_ON, rts_rests_off ? WL_PIN_ON : WL_PIN_LEAVE, err) != WL_OK)
        return WL_ERR_LINK;
    wl_pause_ns(WL_RESET_EDGE_NS);
    if (set_pins(remote, WL_PIN_OFF, WL_PIN_LEAVE, err) != WL_OK)
        return WL_ERR_LINK;
    wl_pause_ns(WL_RESET_HOLD_NS);
    return set_pins(remote, dtr_rests_off ? WL_PIN_LEAVE : WL_PIN_ON,
                    rts_rests_off ? WL_PIN_OFF : WL_PIN_LEAVE, err);
}

static void rfc2217_close(struct wl_link *link)
{
    rfc2217_release(link);
    wl_link_close(((struct rfc2217_link *)link)->tcp);
    free(link);
}

enum wl_status wl_rfc2217_link_open(const struct wl_link_config *config, struct wl_link **link,
                                    struct wl_error *err)
{
    static const struct wl_link_ops ops = {
        .wait = rfc2217_wait,
        .read = rfc2217_read,
        .write = rfc2217_write,
        .close = rfc2217_close,
        .release = rfc2217_release,
        .reopen = rfc2217_reopen,
        .set_baud = rfc2217_set_baud,
        .reset_board = rfc2217_reset_board,
    };
    if (wl_check_pins(config, err) != WL_OK)
        return WL_ERR_USAGE;
    struct rfc2217_link *remote =
        wl_link_new(sizeof *remote, &ops, config->address, &config->line, err);
    if (remote == NULL)
        return WL_ERR_LINK;
    remote->config = *config;
    remote->config.address = NULL;
    remote->link.info.can_reopen = true;
    remote->link.info.over_network = true;
    enum wl_status status = wl_tcp_link_open(config, &remote->tcp, err);
    if (status == WL_OK)
        status = take_port(remote, err);
    if (status == WL_OK) {
        *link = &remote->link;
        return WL_OK;
    }
    wl_link_close(remote->tcp);
    free(remote);
    return status;
}
