/* Everything that links need beyond what all systems share. CMake builds the files linux_*.c, or
 * else posix_*.c, which do less. */
#pragma once

#include <sys/stat.h>

#include "wirelag/base/phrase.h"
#include "wirelag/link/link.h"
#include "wirelag/link/ports.h"

/* Terminal drivers. Each gives false where the driver cannot do it. */

bool wl_driver_set_baud(int fd, uint32_t baud);
bool wl_driver_get_baud(int fd, uint32_t *baud);
bool wl_driver_is_exclusive(int fd);

/* The termios flag that turns odd and even parity into mark and space, or 0 if there is none. */
extern const unsigned wl_driver_stick_parity;

/* True only if that changed the flag. */
bool wl_driver_set_low_latency(int fd, bool on);

/* Totals that wrap at 32 bits and do not start at 0. */
bool wl_driver_counters(int fd, struct wl_link_counters *counters);

/* Whether the driver or the hardware still has bytes to send. */
bool wl_driver_is_sending(int fd);

/* Devices, without opening them. `device` is a path with no symlink in it. */

enum wl_device_class { WL_DEVICE_OTHER, WL_DEVICE_CONSOLE, WL_DEVICE_PTY, WL_DEVICE_MAYBE_PORT };

enum wl_device_class wl_device_classify(const char *device, const struct stat *node);

/* Adds what libserialport does not know: the driver, its timer, and where the adapter is. */
void wl_device_add_details(struct wl_port *port);

/* Gives each serial port to wl_ports_add. Returns 0 or an error number. */
int wl_devices_find(struct wl_ports *ports);

/* Other programs. */

/* The process with a flock on the device, or -1 if there is none or the system does not say. */
long wl_flock_owner(const struct stat *node);

/* Adds a name such as "picocom (pid 412)" to a list. False if the process is gone. */
bool wl_holders_add(long pid, struct wl_phrase *names);

/* The other processes that have it open, as far as the system says. */
struct wl_phrase wl_holders_open(const struct stat *node);

/* Gives each process of a session to wl_rescue_watch_process, and each file that one has open to
 * wl_rescue_watch_open_file, as far as the system says what they are. */
struct wl_rescue_files;
void wl_session_inspect(pid_t session, struct wl_rescue_files *files);

/* Starts /bin/sh in a new session, with default signals, `input` opened as its controlling terminal
 * and standard input, `output_fd` as both outputs, and no other descriptor. Returns 0 or an error
 * number. */
int wl_shell_start(char *const argv[], const char *input, int output_fd, pid_t *pid);

/* Makes a connection fail when the other end vanishes without a word: on Linux within seconds. */
void wl_socket_watch_peer(int fd);
