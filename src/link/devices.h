/* Describing serial ports without opening them. `device` is a path with no symlink in it. */
#pragma once

#include "wirelag/base/phrase.h"
#include "wirelag/link/ports.h"

/* Fills in all but `by_id`. */
void wl_device_describe(const char *device, struct wl_port *port);

/* Describes it as one more item. False if there is no memory. */
bool wl_ports_add(struct wl_ports *ports, const char *device);

/* A file's first line, or "". Anybody can put anything among the lock files, so this neither blocks
 * nor follows a link. */
struct wl_phrase wl_first_line(const char *path);

/* Where a symlink leads, or "". */
struct wl_phrase wl_symlink_target(const char *path);

/* What follows the last slash, or all of it. */
const char *wl_file_name(const char *path);
