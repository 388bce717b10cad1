/* The measuring thread. It owns the link, and meets the thread that started it only at two rings,
 * commands in and events out, and a few atomic gauges. While the link is up it never allocates,
 * locks, prints or touches a file. */
#ifndef WIRELAG_MEASURE_H
#define WIRELAG_MEASURE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "wirelag/event.h"
#include "wirelag/link.h"
#include "wirelag/profile.h"

struct wl_measure_config {
    const struct wl_profile *profile; /* must outlive the thread */
    struct wl_keys stimulus;          /* what to type instead of the usual letters; may be empty */
    int64_t gap_ns;
    int64_t quiet_ns;
    int64_t timeout_ns;
    int64_t watch_ns;     /* how long to listen to the idle board before the first key */
    int64_t reconnect_ns; /* how long to try for a board that went away, or WL_NEVER */
    uint64_t seed;
    uint32_t warmup;
    uint16_t columns;
    uint16_t rows;
    bool jitter;
    bool fast;
    bool report_bytes; /* emit RX and TX events */
    bool realtime;
    int cpu; /* to pin the thread to, or -1 */
};

/* When and what to type, where a saved session dictates it. */
struct wl_cue {
    int64_t interval_ns; /* since the key before, or WL_NO_TIME to draw a pause */
    uint8_t letter;      /* or 0 for the next in turn */
};

/* A stretch of measuring under one label: warm-up keys, then samples. */
struct wl_block {
    char label[WL_LABEL_SIZE];
    enum wl_workload workload;
    uint64_t samples; /* 0: until the next command */
    double rate_hz;   /* keys a second on a schedule; 0: each key waits for the last one's answer */
    const struct wl_cue *cues; /* warm-up first; must outlive the block; may be NULL */
    size_t cue_count;
};

enum wl_phase {
    WL_PHASE_HANDSHAKE,
    WL_PHASE_MEASURING,
    WL_PHASE_READY, /* in insert mode, with no block to measure */
    WL_PHASE_PAUSED,
    WL_PHASE_KNOB,
    WL_PHASE_PASSTHROUGH,
    WL_PHASE_NO_EDITOR, /* the handshake failed; only listening, until a command */
    WL_PHASE_LINK_DOWN,
    WL_PHASE_RELEASED,
    WL_PHASE_STOPPING,
    WL_PHASE_STOPPED,
};

#endif
