/* A shell in a tmux of the test's own, with the built wirelag first on PATH. Each wait gives up
 * after a minute and fails the test with the screen as it was. */
#pragma once

#include "support/process.h"
#include "support/unit.h"

/* cmocka fixtures: 80x24, in a UTF-8 locale, with 256 colours and an empty XDG_STATE_HOME. */
int tmux_open(void **state);
int tmux_close(void **state);

#define IN_TMUX(name) TEST(name)
#define tmux_test(name) cmocka_unit_test_setup_teardown(name, tmux_open, tmux_close)

/* Runs a tmux command. The output is valid until the next call of any kind. */
const char *tmux(const char *format, ...) WL_PRINTF(1, 2);

/* Has the shell run a command, with its standard error in the scratch file "stderr". */
void tmux_launch(const char *format, ...) WL_PRINTF(1, 2);

/* The launched program's. */
pid_t tmux_pid(void);

/* Waits for it to end, checks that it left the terminal as it found it, and gives its status. */
int tmux_exit_status(void);

/* Each gives the screen on which the condition held. The rest of that frame may be still to come,
 * so wait for each text that matters. */
const char *tmux_wait_for(const char *text);
const char *tmux_wait_for_printed(const char *text); /* also where it has scrolled off */
const char *tmux_wait_for_styled(const char *text);  /* with its escape sequences */
const char *tmux_wait_until_gone(const char *text);
const char *tmux_wait_for_keys(unsigned at_least); /* by the histograms' title */

/* In the scratch folder. */
void assert_file_contains(const char *name, const char *text);

#define tmux_keys(keys) tmux("send-keys %s", (keys))
