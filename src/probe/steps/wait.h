/* The steps that only wait: for a quiet line, and for the pending keys. */
#ifndef WIRELAG_PROBE_WAIT_H
#define WIRELAG_PROBE_WAIT_H

#include "steps/step.h"

#define WL_REPAINT_PAUSE_NS (250 * WL_MS) /* typed text may be off the screen for this long */

/* How long the answer to a setup key is waited for. */
int64_t wl_patience_ns(const struct wl_context *cx);

/* Done once the line has been quiet since `start`, or patience runs out. */
struct wl_step wl_wait_quiet(const struct wl_context *cx, struct wl_timer start);

/* Done once the pending keys have been judged or left overdue. Then `last` is the last of them. */
struct wl_step wl_wait_keys(const struct wl_context *cx, struct wl_key *last);

#endif
