/* The probe: a state machine over bytes and time that drives the editor and keeps its text safe.
 * Its events go through the timing, which makes samples of them.
 * It has no clock of its own and never waits, and it allocates only in wl_probe_new. Times must be
 * positive and must not go backwards. */
#pragma once

#include "wirelag/link/link.h"
#include "wirelag/model/event.h"
#include "wirelag/profile/profile.h"
#include "wirelag/screen/screen.h"
#include "wirelag/timing/timing.h"

enum { WL_READ_MAX_BYTES = 4096 };

struct wl_probe_config {
    const struct wl_profile *profile; /* must outlive the probe */
    struct wl_keys stimulus;          /* what to type instead of the usual letters; may be empty */
    int64_t start_ns;                 /* the start of the session, on wl_now_ns's clock */
    int64_t gap_ns;
    int64_t quiet_ns;
    int64_t timeout_ns;
    int64_t budget_ns;    /* a shorter silence is no stall */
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
    uint16_t keys_len;   /* the `keys` workload sends these instead */
    const uint8_t *keys;
};

/* A stretch of measuring under one label: warm-up keys, then samples. */
struct wl_block {
    char label[WL_LABEL_SIZE];
    enum wl_workload workload;
    uint64_t samples; /* of each kind under `edit`; 0: until the next command */
    double rate_hz;   /* keys a second on a schedule; 0: each key waits for the last one's answer */
    const struct wl_cue *cues; /* warm-up first; must outlive the block; may be NULL */
    size_t cue_count;
    bool finds_paste_limit; /* instead of taking samples; META events give the result */
    bool as_found;          /* no handshake: recorded keys expect the editor as it starts */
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

enum wl_probe_command_kind {
    WL_COMMAND_MEASURE, /* done when the block has its samples */
    WL_COMMAND_PAUSE,
    WL_COMMAND_RESUME, /* after a pause, passing through, a release or a failed handshake */
    WL_COMMAND_KNOB,   /* done after the handshake that follows it */
    WL_COMMAND_PASSTHROUGH,
    WL_COMMAND_TYPE,
    WL_COMMAND_RELEASE, /* done when the link has let go of the device */
    WL_COMMAND_RESET,
    WL_COMMAND_STOP,
    WL_COMMAND_NONE, /* what the probe follows at first, and once a knob is set */
};

struct wl_probe_command {
    enum wl_probe_command_kind kind;
    uint32_t id; /* comes back in the status when it is done */
    struct wl_block block;
    struct wl_keys keys; /* to set a knob, or to type */
    uint32_t baud;       /* that a knob moves the host's side to, or 0 */
    const char *refusal; /* the knob's; must outlive the command */
};

struct wl_probe_status {
    enum wl_phase phase;
    uint32_t done_id;
    bool done_badly; /* then a link event named "knob" has said why */
    bool gave_up;    /* then one named "failed", "down" or "gone" has */
};

/* How the timing has to be set up for the probe's events. */
struct wl_timing_config wl_probe_timing_config(const struct wl_probe_config *config);

/* Whether the profile and the stimulus allow a block. Fails with WL_ERR_USAGE. */
enum wl_status wl_probe_check(const struct wl_probe_config *config, const struct wl_block *block,
                              struct wl_error *err);

struct wl_probe_io {
    void *context;
    /* Returns how many bytes the link took. `sent_ns` is the time just before it did. */
    size_t (*write)(void *context, const uint8_t *bytes, size_t len, int64_t *sent_ns);
    void (*emit)(void *context, const struct wl_event *event);
    enum wl_status (*set_baud)(void *context, uint32_t baud, struct wl_error *err);
};

struct wl_probe;

/* `config` must outlive it. NULL when out of memory. It starts with its link down. */
struct wl_probe *wl_probe_new(const struct wl_probe_config *config, struct wl_probe_io io);
void wl_probe_free(struct wl_probe *probe);

/* The memory that it takes, without the screen model. */
size_t wl_probe_size_bytes(void);

/* The link is there, or the board behind it has been reset. */
void wl_probe_link_up(struct wl_probe *probe, const struct wl_link_info *info, int64_t now_ns);
void wl_probe_link_down(struct wl_probe *probe, int64_t now_ns);

/* Call it before the input and the tick that follow the stall. */
void wl_probe_stalled(struct wl_probe *probe, struct wl_host_stall stall);

/* False if the command has to wait for the one before. WL_COMMAND_STOP never has to. */
bool wl_probe_take(struct wl_probe *probe, const struct wl_probe_command *command, int64_t now_ns);

/* One read of at most WL_READ_MAX_BYTES. Tick after each. */
void wl_probe_input(struct wl_probe *probe, const uint8_t *bytes, size_t len, int64_t now_ns);

/* Does what is due, given that all bytes up to `now_ns` have been input. Returns when to tick again
 * if no more come. */
int64_t wl_probe_tick(struct wl_probe *probe, int64_t now_ns);

/* Writes what a tick or a command has left to be sent. Call it last of all before waiting, so that
 * nothing stands between the write and the wait for its answer. */
void wl_probe_flush(struct wl_probe *probe);

struct wl_probe_status wl_probe_status(const struct wl_probe *probe);

struct wl_screen *wl_probe_screen(struct wl_probe *probe);

/* Whether a key is being timed. */
bool wl_probe_timing(const struct wl_probe *probe);
