/* Turns SIGINT, SIGTERM, SIGHUP and SIGQUIT into a request that the main loop ends cleanly. */
#pragma once

/* Installs the handlers, without SA_RESTART so that a wait ends, and ignores SIGPIPE. Under nohup,
 * SIGHUP stays ignored. */
void wl_signals_catch(void);

/* How many requests have arrived; signals within a tenth of a second are one. */
int wl_signals_count(void);

/* From now on, output that is still blocked two seconds after a request, past or future, ends the
 * program with WL_ERR_FILE. */
void wl_signals_end_blocked_output(void);
