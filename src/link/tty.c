/* An open terminal device and its line. */
#include "claim.h"

#include <errno.h>
#include <fcntl.h>
#include <libserialport.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "common.h"
#include "system.h"
#include "wirelag/base/clock.h"

#define DRAIN_NS (500 * WL_MS)
#define FRAMING_FLAGS ((tcflag_t)(CSIZE | PARENB | PARODD | wl_driver_stick_parity | CSTOPB))

/* Also undoes what libserialport leaves or brings: the flow control of the last user, HUPCL (which
 * drops DTR on close), IGNPAR (which turns a wrong baud rate's noise into silence) and VMIN 0. */
static bool make_raw(int fd, enum wl_flow flow)
{
    struct termios settings;
    if (tcgetattr(fd, &settings) != 0)
        return false;
    settings.c_iflag = flow == WL_FLOW_XONXOFF ? IXON | IXOFF : 0;
    settings.c_oflag = 0;
    settings.c_lflag = 0;
    settings.c_cflag &= ~(tcflag_t)(HUPCL | CRTSCTS);
    settings.c_cflag |= CLOCAL | CREAD | (flow == WL_FLOW_RTSCTS ? CRTSCTS : 0);
    settings.c_cc[VMIN] = 1;
    settings.c_cc[VTIME] = 0;
    settings.c_cc[VSTART] = 0x11;
    settings.c_cc[VSTOP] = 0x13;
    return tcsetattr(fd, TCSANOW, &settings) == 0;
}

/* libserialport opens the device a second time, and newer versions lock it themselves. The first
 * descriptor stays open meanwhile, so that the driver sees no close. Returns an error number. */
static int hand_to_libserialport(struct wl_tty *tty)
{
    int pins = 0;
    struct sp_port *serial = NULL;
    if (tty->device->is_pty || ioctl(tty->fd, TIOCMGET, &pins) != 0 ||
        sp_get_port_by_name(tty->device->path, &serial) != SP_OK)
        return 0;
    flock(tty->fd, LOCK_UN);
    const enum sp_return opened = sp_open(serial, SP_MODE_READ_WRITE);
    if (opened != SP_OK) {
        const int error = opened == SP_ERR_FAIL ? sp_last_error_code() : ENOTSUP;
        sp_free_port(serial);
        return error;
    }
    close(tty->fd);
    tty->serial = serial;
    sp_get_port_handle(serial, &tty->fd);
    fcntl(tty->fd, F_SETFD, FD_CLOEXEC);
    return flock(tty->fd, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
}

enum wl_status wl_tty_open(struct wl_tty *tty, const struct wl_device *device, struct wl_error *err)
{
    *tty = (struct wl_tty){.device = device, .fd = -1};
    if (wl_device_claim(device, &tty->fd, err) != WL_OK)
        return WL_ERR_LINK;
    /* At once, because a port that was just plugged in echoes whatever the board says. */
    const int error = make_raw(tty->fd, WL_FLOW_NONE) ? hand_to_libserialport(tty) : errno;
    if (error != 0)
        return wl_device_refused(device, error, err);
    /* On a pty the mark would outlast a killed wirelag, and shut everybody out. */
    tty->exclusive = !device->is_pty && ioctl(tty->fd, TIOCEXCL) == 0;
    return WL_OK;
}

static tcflag_t framing_flags(const struct wl_line *line)
{
    static const tcflag_t sizes[] = {[5] = CS5, CS6, CS7, CS8};
    return sizes[line->data_bits] | (line->stop_bits == 2 ? CSTOPB : 0) |
           (line->parity != 'N' ? PARENB : 0) | (strchr("OM", line->parity) != NULL ? PARODD : 0) |
           (strchr("MS", line->parity) != NULL ? wl_driver_stick_parity : 0);
}

static enum sp_parity parity_of(const struct wl_line *line)
{
    switch (line->parity) {
    case 'O':
        return SP_PARITY_ODD;
    case 'E':
        return SP_PARITY_EVEN;
    case 'M':
        return SP_PARITY_MARK;
    case 'S':
        return SP_PARITY_SPACE;
    default:
        return SP_PARITY_NONE;
    }
}

/* Whether these worked is for the read-back to say: drivers report success either way. */
static void ask_libserialport(struct sp_port *serial, const struct wl_line *line)
{
    struct sp_port_config *config = NULL;
    if (sp_new_config(&config) != SP_OK)
        return;
    if (line->baud != 0)
        sp_set_config_baudrate(config, (int)line->baud);
    sp_set_config_bits(config, line->data_bits);
    sp_set_config_parity(config, parity_of(line));
    sp_set_config_stopbits(config, line->stop_bits);
    sp_set_config_xon_xoff(config, SP_XONXOFF_DISABLED); /* 0.1.1 leaves it uninitialised */
    sp_set_config(serial, config);
    sp_free_config(config);
}

static void ask_termios(const struct wl_tty *tty, const struct wl_line *line)
{
    struct termios settings;
    if (!tty->device->is_pty && tcgetattr(tty->fd, &settings) == 0) {
        settings.c_cflag = (settings.c_cflag & ~FRAMING_FLAGS) | framing_flags(line);
        tcsetattr(tty->fd, TCSANOW, &settings);
    }
    if (line->baud != 0)
        wl_driver_set_baud(tty->fd, line->baud);
}

static enum wl_status read_back(const struct wl_tty *tty, const struct wl_line *line,
                                struct wl_line *actual, struct wl_error *err)
{
    const char *name = tty->device->name;
    struct termios settings;
    uint32_t baud = 0;
    if (tcgetattr(tty->fd, &settings) != 0 || !wl_driver_get_baud(tty->fd, &baud))
        return wl_device_refused(tty->device, errno, err);

    if (!wl_baud_will_do(line->baud, baud))
        return wl_fail(err, WL_ERR_LINK, "%s cannot run at %u baud; its driver chose %u instead",
                       name, line->baud, baud);
    const bool lacks_parity = strchr("MS", line->parity) != NULL && wl_driver_stick_parity == 0;
    if (lacks_parity || (settings.c_cflag & FRAMING_FLAGS) != framing_flags(line))
        return wl_fail(err, WL_ERR_LINK, "%s cannot do the framing %u%c%u", name, line->data_bits,
                       line->parity, line->stop_bits);
    if (((settings.c_cflag & CRTSCTS) != 0) != (line->flow == WL_FLOW_RTSCTS))
        return wl_fail(err, WL_ERR_LINK, "%s cannot turn RTS/CTS flow control %s", name,
                       line->flow == WL_FLOW_RTSCTS ? "on" : "off");
    *actual = *line;
    actual->baud = baud;
    return WL_OK;
}

enum wl_status wl_tty_set_line(struct wl_tty *tty, const struct wl_line *line,
                               struct wl_line *actual, struct wl_error *err)
{
    if (tty->serial != NULL)
        ask_libserialport(tty->serial, line);
    else
        ask_termios(tty, line);
    if (!make_raw(tty->fd, line->flow))
        return wl_device_refused(tty->device, errno, err);
    if (!tty->device->is_pty)
        return read_back(tty, line, actual, err);
    /* A pty has no wire. The line describes whatever lies behind it, on the user's word. */
    *actual = *line;
    return WL_OK;
}

static enum wl_status no_pins(const struct wl_tty *tty, struct wl_error *err)
{
    return wl_fail(err, WL_ERR_LINK, "%s has no DTR and RTS lines to set", tty->device->name);
}

static int with_pin(int pins, int pin, enum wl_pin wish)
{
    return wish == WL_PIN_ON ? pins | pin : wish == WL_PIN_OFF ? pins & ~pin : pins;
}

/* Both move in one call, which libserialport lacks: an ESP32 resets while only RTS is on. */
enum wl_status wl_tty_set_pins(struct wl_tty *tty, enum wl_pin dtr, enum wl_pin rts,
                               struct wl_error *err)
{
    if (dtr == WL_PIN_LEAVE && rts == WL_PIN_LEAVE)
        return WL_OK;
    int pins = 0;
    if (ioctl(tty->fd, TIOCMGET, &pins) != 0)
        return no_pins(tty, err);
    pins = with_pin(with_pin(pins, TIOCM_DTR, dtr), TIOCM_RTS, rts);
    return ioctl(tty->fd, TIOCMSET, &pins) == 0 ? WL_OK : no_pins(tty, err);
}

/* An ESP32 is held in reset while RTS is on and DTR off. An Arduino resets when DTR comes on,
 * which happens either first or last, depending on how it rests. */
enum wl_status wl_tty_pulse_reset(struct wl_tty *tty, struct wl_error *err)
{
    int resting = 0;
    if (ioctl(tty->fd, TIOCMGET, &resting) != 0)
        return no_pins(tty, err);
    if ((resting & TIOCM_DTR) == 0) {
        if (wl_tty_set_pins(tty, WL_PIN_ON, WL_PIN_ON, err) != WL_OK)
            return WL_ERR_LINK;
        wl_pause_ns(WL_RESET_EDGE_NS);
    }
    if (wl_tty_set_pins(tty, WL_PIN_OFF, WL_PIN_ON, err) != WL_OK)
        return WL_ERR_LINK;
    wl_pause_ns(WL_RESET_HOLD_NS);
    return ioctl(tty->fd, TIOCMSET, &resting) == 0 ? WL_OK : no_pins(tty, err);
}

/* tcdrain has no time limit, and close waits 30 s for a line that flow control has stopped. */
void wl_tty_drain(struct wl_tty *tty)
{
    const int64_t deadline_ns = wl_now_ns() + DRAIN_NS;
    while (wl_driver_is_sending(tty->fd)) {
        if (wl_now_ns() >= deadline_ns) {
            tcflush(tty->fd, TCOFLUSH);
            return;
        }
        wl_pause_ns(WL_MS);
    }
}

void wl_tty_close(struct wl_tty *tty)
{
    if (tty->exclusive)
        ioctl(tty->fd, TIOCNXCL);
    if (tty->serial != NULL) {
        sp_close(tty->serial);
        sp_free_port(tty->serial);
    } else if (tty->fd >= 0) {
        close(tty->fd);
    }
    *tty = (struct wl_tty){.fd = -1};
}
