/* Everything that links need from Linux beyond POSIX. */
#pragma once

#include <sys/stat.h>

#include "wirelag/base/phrase.h"
#include "wirelag/link/link.h"
#include "wirelag/link/ports.h"

/* linux_driver.c: terminal drivers. Each gives false where the driver cannot do it. */

bool wl_driver_set_baud(int fd, uint32_t baud);
bool wl_driver_get_baud(int fd, uint32_t *baud);
bool wl_driver_is_exclusive(int fd);

/* The termios flag that turns odd and even parity into mark and space. */
extern const unsigned wl_driver_stick_parity;

/* True only if that changed the flag. */
bool wl_driver_set_low_latency(int fd, bool on);

/* Totals that wrap at 32 bits and do not start at 0. */
bool wl_driver_counters(int fd, struct wl_link_counters *counters);

/* Whether the driver or the hardware still has bytes to send. */
bool wl_driver_is_sending(int fd);

/* linux_sysfs.c: devices, without opening them. `device` is a path with no symlink in it. */

enum wl_device_class { WL_DEVICE_OTHER, WL_DEVICE_CONSOLE, WL_DEVICE_PTY, WL_DEVICE_MAYBE_PORT };

enum wl_device_class wl_device_classify(const char *device, const struct stat *node);

/* A file's first line, or "". Anybody can put anything among the lock files, so this neither blocks
 * nor follows a link. */
struct wl_phrase wl_first_line(const char *path);

/* Fills in all but `by_id`. */
void wl_device_describe(const char *device, struct wl_port *port);

/* linux_holders.c: other programs. Each adds names such as "picocom (pid 412)" to an empty list. */

/* Whether the device has a flock, or a lock file with a living owner, as minicom makes. */
bool wl_holders_locking(const char *device, const struct stat *node, struct wl_phrase *names);

/* The other processes that have it open. Only root sees those of other users. */
struct wl_phrase wl_holders_open(const struct stat *node);

bool wl_process_in_group(gid_t group); /* this process */

/* linux_socket.c */

/* Makes a connection fail within seconds when the other end vanishes without a word. */
void wl_socket_watch_peer(int fd);
