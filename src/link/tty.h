/* An open, locked terminal device and its line: through libserialport where that takes the device,
 * and by termios where it does not (ptys, and drivers with no modem lines). */
#pragma once

#include "claim.h"

struct sp_port;

struct wl_tty {
    const struct wl_device *device;
    struct sp_port *serial; /* NULL where termios does the work */
    int fd;                 /* -1 while closed */
    bool exclusive;
};

/* Makes it raw. Input that is waiting stays: a profiler prints its run only once, at reset, and
 * opening the port may be what caused that reset. `device` must outlive the tty. Close it even
 * after a failure. */
enum wl_status wl_tty_open(struct wl_tty *tty, const struct wl_device *device,
                           struct wl_error *err);

/* Sets the line and reads it back into `actual`. Fails if the driver did something else. A baud
 * rate of 0 leaves the rate as it is. */
enum wl_status wl_tty_set_line(struct wl_tty *tty, const struct wl_line *line,
                               struct wl_line *actual, struct wl_error *err);

enum wl_status wl_tty_set_pins(struct wl_tty *tty, enum wl_pin dtr, enum wl_pin rts,
                               struct wl_error *err);
enum wl_status wl_tty_pulse_reset(struct wl_tty *tty, struct wl_error *err);

/* Gives what was written a bounded time to leave, and throws away the rest. */
void wl_tty_drain(struct wl_tty *tty);

/* The line keeps its settings, DTR and RTS included. */
void wl_tty_close(struct wl_tty *tty);
