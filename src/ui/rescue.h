/* Signals, while the terminal is in the console's mode. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <termios.h>

/* From now on a fatal signal first sets `modes` and writes the sequences, and SIGTSTP, SIGCONT and
 * SIGWINCH are only noted. The signals that ask a program to end are left to the caller. */
void wl_rescue_arm(const struct termios *modes, int output_fd);
void wl_rescue_add_sequence(const char *sequence, size_t len);
void wl_rescue_disarm(void);

/* Whether that one of the three has come since the last call. */
bool wl_rescue_take(int number);

/* Stops as SIGTSTP does by default. */
void wl_rescue_stop(bool whole_job);
