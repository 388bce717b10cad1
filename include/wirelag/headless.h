/* A run without a console, as run and sweep use it: progress on stderr, the result on stdout. */
#ifndef WIRELAG_HEADLESS_H
#define WIRELAG_HEADLESS_H

#include "wirelag/run.h"
#include "wirelag/telemetry.h"

#define WL_DEFAULT_SAMPLES 100

struct wl_headless {
    const struct wl_args *args;
    struct wl_run *run;
    uint64_t expected_samples; /* in all; 0 if that is not known */
    int64_t end_ns;            /* on the session's clock, or WL_NEVER */
    uint64_t samples;
    int64_t first_sample_ns;
    int64_t shown_ns;
    bool on_terminal;
    bool line_open;
    char told_topics[256];
    bool told_disk;
    bool told_sinks[WL_TELEMETRY_SINK_COUNT];
};

/* Checks --check too, and catches signals. */
enum wl_status wl_headless_open(struct wl_headless *headless, const struct wl_args *args,
                                struct wl_error *err);

/* False once it is time to end: a signal, --duration, or a board that was given up on. */
bool wl_headless_going(const struct wl_headless *headless);

/* Each waits until it is done or it is time to end. A knob that fails gives WL_ERR_LINK. */
enum wl_status wl_headless_measure(struct wl_headless *headless, const struct wl_block *block,
                                   struct wl_error *err);
enum wl_status wl_headless_turn(struct wl_headless *headless, const struct wl_knob *knob,
                                const char *value, struct wl_error *err);

void wl_headless_say(struct wl_headless *headless, const char *format, ...) WL_PRINTF(2, 3);

/* Stops, prints the summary of whatever was measured, applies the checks and frees the run.
 * `status` is how the command itself fared, with the cause in `err`. If `ranked`, a ranking takes
 * the place of the histograms. */
enum wl_status wl_headless_finish(struct wl_headless *headless, enum wl_status status, bool ranked,
                                  struct wl_error *err);

#endif
