/* Turns SIGINT, SIGTERM, SIGHUP and SIGQUIT into a request that the main loop ends cleanly. */
#ifndef WIRELAG_SIGNALS_H
#define WIRELAG_SIGNALS_H

/* Installs the handlers, without SA_RESTART so that a wait ends, and ignores SIGPIPE and SIGXFSZ.
 * Under nohup, SIGHUP stays ignored. */
void wl_signals_catch(void);

/* How many requests have arrived; signals within a tenth of a second are one. */
int wl_signals_count(void);

#endif
