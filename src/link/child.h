/* A shell command on a pty of its own. */
#ifndef WIRELAG_LINK_CHILD_H
#define WIRELAG_LINK_CHILD_H

#include "wirelag/link.h"
#include "wirelag/spawn.h"

struct wl_child {
    pid_t pid;  /* also its session and process group */
    int master; /* non-blocking */
    char terminal[WL_PTY_PATH_SIZE];
};

enum wl_status wl_child_start(struct wl_child *child, const struct wl_link_config *config,
                              struct wl_error *err);

/* Call before writing. Once the command has turned the echo off, the kernel may act on the rest of
 * its settings, such as a signal for Ctrl-C. */
void wl_child_follow_mode(const struct wl_child *child);

/* Waits up to the deadline for the command to end. If it has, says how in `how`, unless that is
 * NULL. Does not allocate. */
bool wl_child_ended(const struct wl_child *child, int64_t deadline_ns, char *how, size_t size);

/* Throws its output away until the deadline, or until nothing has its terminal open (true). */
bool wl_child_discard(const struct wl_child *child, int64_t deadline_ns);

/* Waits up to the deadline for it to read what was written. */
void wl_child_let_read(const struct wl_child *child, int64_t deadline_ns);

/* Hangs up on its process group, kills what is left of it, and closes the pty. */
void wl_child_stop(struct wl_child *child);

#endif
