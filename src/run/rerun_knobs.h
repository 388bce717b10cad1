/* run --like: setting a board's knobs as a saved session had them. A knob that the profile lacks,
 * or a value that it does not list for a command, gets a warning and is left alone. */
#ifndef WIRELAG_RUN_RERUN_KNOBS_H
#define WIRELAG_RUN_RERUN_KNOBS_H

#include "wirelag/headless.h"
#include "wirelag/session.h"

/* A label such as "fps=60" must not be put on a board that is set otherwise. */
enum wl_status wl_rerun_set_labelled_knobs(struct wl_headless *headless, const char *label,
                                           struct wl_error *err);

/* A label leaves out a knob that was put back, so the turns among the events from `from` up to
 * `end` are made again too. At the session's end only the baud rate matters, to whatever opens the
 * port next. */
enum wl_status wl_rerun_repeat_turns(const struct wl_recording *recording,
                                     struct wl_headless *headless, size_t from, size_t end,
                                     struct wl_error *err);

#endif
