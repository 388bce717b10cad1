/* Terminal devices: finding, claiming and setting up one, with a message for each way to fail. */
#pragma once

#include <limits.h>
#include <sys/stat.h>

#include "wirelag/link/link.h"
#include "wirelag/link/ports.h"

struct wl_device {
    char path[PATH_MAX]; /* with no symlink in it */
    char name[256];      /* for messages: the path as given, and where it leads */
    struct stat node;
    bool is_pty;
};

/* Opens nothing. */
enum wl_status wl_device_find(const char *path, struct wl_device *device, struct wl_error *err);

/* Opens it, non-blocking and with a flock. Changes no setting. Close it even after a failure. */
enum wl_status wl_device_claim(const struct wl_device *device, int *opened, struct wl_error *err);

/* Explains the error number of a failed open or flock. Returns WL_ERR_LINK. */
enum wl_status wl_device_refused(const struct wl_device *device, int error, struct wl_error *err);

/* Knowing a board again after it went away. Names are handed out afresh, and typing into whatever
 * took the old one could do harm. */
struct wl_identity {
    struct wl_port port;
    bool has_twin; /* another USB adapter differs from it only in its socket */
    bool is_pty;
    int64_t node_ns;  /* when the device file was made */
    int64_t links_ns; /* when the newest symlink to it was, or WL_NO_TIME if there is none */
};

/* `path` is what the user gave, and `device` where it led. */
void wl_identity_take(struct wl_identity *identity, const char *path,
                      const struct wl_device *device);

/* Looks for the board at `path`, and then among the USB adapters. Opens nothing. */
enum wl_status wl_identity_find(const struct wl_identity *identity, const char *path,
                                struct wl_device *device, struct wl_error *err);

/* An open, locked terminal device and its line: through libserialport where that takes the device,
 * and by termios where it does not (ptys, and drivers with no modem lines). */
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
