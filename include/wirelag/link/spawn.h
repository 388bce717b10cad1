/* Shell commands and pseudo-terminals. */
#pragma once

#include <sys/types.h>

#define WL_PTY_PATH_SIZE 64

/* No command inherits it, since a command's output can be saved in the session. */
#define WL_PASSWORD_VARIABLE "WIRELAG_MQTT_PASSWORD"

/* Returns the non-blocking master, or -1 with errno set. The pty is raw from the start, as a UART
 * is, so that a key that comes before its reader is ready is not echoed. */
int wl_pty_open(char path[WL_PTY_PATH_SIZE]);

/* Starts a shell command in a session of its own, with one NAME=VALUE added to its environment. It
 * runs on `terminal`; or if that is NULL it has no input, and its output can be read from the
 * non-blocking `*output_fd`. Returns 0 or an error number. */
int wl_spawn(const char *command, const char *variable, const char *terminal, int *output_fd,
             pid_t *pid);
