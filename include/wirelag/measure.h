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
    int64_t start_ns;                 /* the start of the session, on wl_now_ns's clock */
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
    bool speaks_first; /* a command has just been started, and is given time to draw its screen */
    bool outlives_failure; /* a failed handshake leaves it listening instead of stopping it */
    bool report_bytes;     /* emit RX and TX events */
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

bool wl_workload_takes_rate(enum wl_workload workload);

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

enum wl_order_kind {
    WL_ORDER_MEASURE, /* done when the block has its samples */
    WL_ORDER_PAUSE,
    WL_ORDER_RESUME, /* after a pause, passing through, a release or a failed handshake */
    WL_ORDER_KNOB,   /* done after the handshake that follows it */
    WL_ORDER_PASSTHROUGH,
    WL_ORDER_TYPE,
    WL_ORDER_RELEASE, /* done when the link has let go of the device */
    WL_ORDER_RESET,
    WL_ORDER_STOP,
};

struct wl_order {
    enum wl_order_kind kind;
    uint32_t id; /* comes back in the gauges when it is done */
    struct wl_block block;
    struct wl_keys keys; /* to set a knob, or to type */
    uint32_t baud;       /* that a knob moves the host's side to, or 0 */
    const char *refusal; /* the knob's; must outlive the order */
};

struct wl_gauges {
    enum wl_phase phase;
    uint32_t done_id;
    bool done_badly; /* then a link event named "knob" has said why */
    bool gave_up;    /* then one named "failed", "down" or "gone" has */
};

struct wl_measure;

/* Whether the profile and the stimulus allow a block. Fails with WL_ERR_USAGE. */
enum wl_status wl_measure_check(const struct wl_measure_config *config,
                                const struct wl_block *block, struct wl_error *err);

/* Starts the thread, which sends nothing before its first order. It uses the link until it is
 * joined. Fails with WL_ERR_LINK. */
enum wl_status wl_measure_start(const struct wl_measure_config *config, struct wl_link *link,
                                struct wl_measure **started, struct wl_error *err);

/* False if too many orders are waiting. */
bool wl_measure_order(struct wl_measure *measure, const struct wl_order *order);

/* Delivers the waiting events, then returns gauges that are no newer than those events. */
struct wl_gauges wl_measure_drain(struct wl_measure *measure, struct wl_sink sink);

/* Events that found the ring full. */
uint64_t wl_measure_dropped(const struct wl_measure *measure);

/* Asks it to tidy the editor and stop; drain until the phase says that it has. `at_once` skips the
 * tidying. */
void wl_measure_stop(struct wl_measure *measure, bool at_once);

/* Stops at once if it has not stopped, joins and frees. Accepts NULL. */
void wl_measure_free(struct wl_measure *measure);

#endif
