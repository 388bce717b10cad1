/* A step is a small state machine. It owns its state, is run after every read and at the time that
 * it asks for, and returns a result. One that needs another embeds it and uses WL_AWAIT. */
#pragma once

#include "match/judge.h"

enum wl_step_kind {
    WL_STEP_WAIT,
    WL_STEP_DONE,
    WL_STEP_EDITOR_LOST, /* a new handshake may bring it back */
    WL_STEP_FAILED,
};

struct wl_step {
    enum wl_step_kind kind;
    int64_t until_ns;
    bool listening;  /* no answer is awaited, so whatever comes during the wait is unsolicited */
    const char *why; /* the editor was lost or the step failed; valid until it runs again */
};

#define WL_WAIT(time_ns) ((struct wl_step){.until_ns = (time_ns)})
#define WL_LISTEN(time_ns) ((struct wl_step){.until_ns = (time_ns), .listening = true})
#define WL_AGAIN WL_WAIT(0)
#define WL_DONE ((struct wl_step){.kind = WL_STEP_DONE})
#define WL_EDITOR_LOST(text) ((struct wl_step){.kind = WL_STEP_EDITOR_LOST, .why = (text)})
#define WL_TEXT_LOST WL_EDITOR_LOST("what was typed has left the screen, as after a reset")
#define WL_FAILED(text) ((struct wl_step){.kind = WL_STEP_FAILED, .why = (text)})

/* Runs an embedded step, and returns its result from the calling function until it is done. */
#define WL_AWAIT(step)                        \
    do {                                      \
        const struct wl_step result = (step); \
        if (result.kind != WL_STEP_DONE)      \
            return result;                    \
    } while (0)

#define WL_REPAINT_PAUSE_NS (250 * WL_MS) /* typed text may be off the screen for this long */

/* How far a block has got. It outlasts pauses and handshakes, which a workload's state does not. */
struct wl_progress {
    struct wl_block block;
    uint64_t sent;                     /* samples */
    uint64_t warmed;                   /* warm-up keys */
    uint64_t taken[WL_WORKLOAD_COUNT]; /* samples of each kind, where a block has several */
    uint64_t rounds;
    int64_t unmark_ns; /* how long it took to erase the marker, for a workload that has that done */
    bool owes_undo; /* the running workload has changed the text in a way that only it can undo */
};

/* What erasing has shown about this editor. */
struct wl_erase_record {
    bool ever_worked;
    bool drops_batches;
    bool only_moves_cursor; /* and leaves the letter on the screen, as the first vi did */
};

/* What steps work with. Only the planner, in probe.c, changes it. */
struct wl_context {
    const struct wl_probe_config *config;
    const struct wl_profile *profile;
    struct wl_channel *channel;
    struct wl_receiver *receiver;
    struct wl_intake *intake;
    struct wl_screen *screen;
    struct wl_pending *pending;
    struct wl_typed_text *typed;
    struct wl_changes *changes;
    struct wl_judge *judge;
    struct wl_response_times *times;
    struct wl_erase_record *erasing;
    struct wl_progress *progress;

    enum wl_probe_command_kind goal; /* the command that is being followed */
    bool has_next_block;
    bool inserted;   /* the editor has proved to be in insert mode */
    int64_t stop_ns; /* when stopping was asked for */
};

static inline int64_t wl_now(const struct wl_context *cx)
{
    return cx->channel->now_ns;
}

/* Whether the running workload should put things right and return. */
static inline bool wl_interrupted(const struct wl_context *cx)
{
    return cx->goal != WL_COMMAND_MEASURE || cx->has_next_block;
}

/* Whether the editor may show text that it drew before wirelag was listening. */
static inline bool wl_screen_unseen(const struct wl_context *cx)
{
    return !cx->config->speaks_first && cx->receiver->full_screen && !wl_screen_painted(cx->screen);
}

/* How long the answer to a setup key is waited for, and when a wait of that length is over. */
int64_t wl_patience_ns(const struct wl_context *cx);
int64_t wl_deadline_ns(const struct wl_context *cx, struct wl_timer start);

/* Done at `end_ns`. */
struct wl_step wl_until(const struct wl_context *cx, int64_t end_ns);

/* Done once the line has been silent for `quiet_ns` after `since_ns`, or else at `limit_ns`. */
struct wl_step wl_until_silent(const struct wl_context *cx, int64_t since_ns, int64_t quiet_ns,
                               int64_t limit_ns);

/* Done once the line has been quiet since `start`, or patience runs out. */
struct wl_step wl_wait_quiet(const struct wl_context *cx, struct wl_timer start);

/* Done once an editor that may be starting has drawn its screen. */
struct wl_step wl_wait_first_paint(const struct wl_context *cx, int64_t start_ns);

/* Done once the pending keys have been judged or left overdue. Then `last` is the last of them. */
struct wl_step wl_wait_keys(const struct wl_context *cx, struct wl_key *last);

/* Sends keys with their waits, then waits for a quiet line. Starts with only `keys` set. */
struct wl_send_keys {
    struct wl_keys keys;
    size_t step;
    int64_t resume_ns;
    struct wl_timer sent;
};

struct wl_step wl_send_keys(struct wl_send_keys *sender, const struct wl_context *cx);

/* Whether the step that goes next has a carriage return. */
bool wl_enter_is_next(const struct wl_send_keys *sender);

/* Splits off the bytes of the last step, which are written together. */
struct wl_keys wl_keys_cut_last_step(struct wl_keys *keys);

/* `leave`, a pause that makes Escape stand alone, and `resume`; and the same around `redraw`. */
void wl_keys_out_and_in(const struct wl_profile *profile, struct wl_keys *keys);
void wl_keys_redraw(const struct wl_profile *profile, struct wl_keys *keys);

/* A workload is the step that takes a block's samples. Each row of WL_WORKLOADS names one. */
struct wl_workload_ops {
    /* Starts in insert mode, behind the marker, with its state zeroed. It is done when the block
     * has its samples or is interrupted, and no key is pending; the planner erases typed text. */
    struct wl_step (*run)(void *state, const struct wl_context *cx);
    size_t state_size;
    const void *settings;                                   /* for a `run` that several share */
    const char *(*lacks)(const struct wl_profile *profile); /* the keys that it needs, if any */
    bool unmarked; /* the marker is erased first, and the next workload gets a new handshake */
    bool takes_rate;
    bool works_without_screen;
};

#define WL_DECLARE_WORKLOAD(id, name, ops, note) extern const struct wl_workload_ops ops;
WL_WORKLOADS(WL_DECLARE_WORKLOAD)
extern const struct wl_workload_ops wl_action_workload;

const struct wl_workload_ops *wl_workload_ops(enum wl_workload workload);
size_t wl_workload_state_size_max(void);

static inline uint64_t wl_samples_left(const struct wl_progress *progress)
{
    return progress->block.samples == 0 ? UINT64_MAX : progress->block.samples - progress->sent;
}
