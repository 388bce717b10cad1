/* A step is a small state machine. It owns its state, is run after every read and at the time that
 * it asks for, and returns a result. One that needs another embeds it and uses WL_AWAIT. */
#pragma once

#include "keys/flight.h"
#include "pace/response_times.h"

enum wl_step_kind {
    WL_STEP_WAIT,
    WL_STEP_DONE,
    WL_STEP_EDITOR_LOST, /* an answer was not what the key should have done */
    WL_STEP_FAILED,
};

struct wl_step {
    enum wl_step_kind kind;
    int64_t until_ns;
    const char *why; /* the editor was lost or the step failed; valid until it runs again */
};

#define WL_WAIT(time_ns) ((struct wl_step){.until_ns = (time_ns)})
#define WL_AGAIN WL_WAIT(0)
#define WL_DONE ((struct wl_step){.kind = WL_STEP_DONE})
#define WL_EDITOR_LOST(text) ((struct wl_step){.kind = WL_STEP_EDITOR_LOST, .why = (text)})
#define WL_FAILED(text) ((struct wl_step){.kind = WL_STEP_FAILED, .why = (text)})

/* Runs an embedded step, and returns its result from the calling function until it is done. */
#define WL_AWAIT(step)                        \
    do {                                      \
        const struct wl_step result = (step); \
        if (result.kind != WL_STEP_DONE)      \
            return result;                    \
    } while (0)

/* An editor may pause this long in the middle of drawing, so a screen that is wrong is believed
 * only after such a silence. */
#define WL_REPAINT_PAUSE_NS (250 * WL_MS)

#define WL_BOOT_NS (5 * WL_S) /* within which a board that has reset is back */

/* How far a block has got. It outlasts pauses and handshakes, which a workload's state does not. */
struct wl_block_progress {
    struct wl_block block;
    uint64_t sent;                     /* samples */
    uint64_t warmed;                   /* warm-up keys */
    uint64_t taken[WL_WORKLOAD_COUNT]; /* samples of each kind, where a block has several */
    uint64_t rounds;
    const char *skipped[WL_WORKLOAD_COUNT]; /* why a kind is left out */
};

/* What has been found out about the editor. */
struct wl_editor {
    bool ever_proved;
    bool is_modeless;  /* the profile leaves it open, and letters have shown without its `enter` */
    bool knows_redraw; /* though it is such an editor */
    bool is_entered;   /* `enter` has been sent; whoever sends `leave` clears this */
    bool is_inserting;
    bool has_erased;
    bool has_tried_erasing; /* across the start of insert mode */
    bool erase_only_moves; /* the caret, and leaves the letter on the screen, as the first vi did */
    int64_t redraw_ns;     /* when it last drew its screen because it was asked to */
    int64_t page_ns;       /* when the page was first taken */
    enum wl_text_state text; /* the worst that has become of it */
};

/* What steps work with. Only the planner, in probe.c, changes it. */
struct wl_context {
    const struct wl_probe_config *config;
    const struct wl_profile *profile;
    struct wl_channel *channel;
    struct wl_receiver *receiver;
    struct wl_activity *activity;
    struct wl_screen *screen;
    struct wl_view *view;
    struct wl_page *page;
    struct wl_scratch *scratch;
    struct wl_key_log *log;
    struct wl_keyboard *keyboard;
    struct wl_flight *flight;
    struct wl_response_times *times;
    struct wl_editor *editor;
    struct wl_rehearsal *rehearsal;
    struct wl_block_progress *progress;
    struct wl_cell *spare_cells; /* a screen's worth, for the running step */

    enum wl_probe_command_kind goal; /* the command that is being followed */
    bool has_next_block;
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
    return !cx->config->speaks_first && cx->activity->is_full_screen &&
           !wl_screen_painted(cx->screen);
}

/* Whether the board has printed something new, as it does when it boots or crashes, since a key
 * last did what it should. */
static inline bool wl_board_has_spoken(const struct wl_context *cx)
{
    return cx->receiver->unfamiliar_ns > cx->keyboard->trusted_ns;
}

/* Whether the board has started afresh since a key last did what it should. */
bool wl_board_restarted(const struct wl_context *cx);

/* Whether the board's last word is the profile's `start-at`, and that is no text in an editor. */
bool wl_is_at_start_prompt(const struct wl_context *cx);

/* Done unless a full-screen editor has. Call it before a key that begins something new. */
struct wl_step wl_expect_no_restart(const struct wl_context *cx);

/* How long the answer to a setup key is waited for, and when a wait of that length is over. */
int64_t wl_patience_ns(const struct wl_context *cx);
int64_t wl_deadline_ns(const struct wl_context *cx, struct wl_timer start);

/* When the answer to a key that was sent then is overdue. */
int64_t wl_overdue_ns(const struct wl_context *cx, struct wl_timer sent, enum wl_key_role role);

/* When a board that has drawn nothing more has stopped answering so many keys, of which the last
 * was sent then. */
int64_t wl_keys_overdue_ns(const struct wl_context *cx, int64_t sent_ns, size_t count);

/* Done at `end_ns`. */
struct wl_step wl_until(const struct wl_context *cx, int64_t end_ns);

/* Done once the line has been silent for `quiet_ns` after `since_ns`, or else at `limit_ns`. */
struct wl_step wl_until_silent(const struct wl_context *cx, int64_t since_ns, int64_t quiet_ns,
                               int64_t limit_ns);

/* Done once the line has been quiet since `start`, or patience runs out. */
struct wl_step wl_wait_quiet(const struct wl_context *cx, struct wl_timer start);

/* The same, for long enough that whatever the editor is drawing is whole. */
struct wl_step wl_wait_drawn(const struct wl_context *cx, struct wl_timer start);

/* Done once the response that showed a key at `shown_ns` is over, or else at `limit_ns`. */
struct wl_step wl_wait_over(const struct wl_context *cx, int64_t shown_ns, int64_t limit_ns);

/* What a whole screen takes on this line. */
int64_t wl_paint_ns(const struct wl_context *cx);

/* Done once an editor that may be starting has drawn its screen. */
struct wl_step wl_wait_first_paint(const struct wl_context *cx, int64_t start_ns);

/* A key that gives no sample. */
struct wl_key wl_setup_key(const struct wl_context *cx);

/* A workload is the step that takes a block's samples. Each row of WL_WORKLOADS names one. */
struct wl_workload_ops {
    /* Starts in insert mode, with nothing typed and its state zeroed. It is done when the block has
     * its samples or is interrupted, and no key is awaited; the planner erases the scratch text. */
    struct wl_step (*run)(void *state, const struct wl_context *cx);
    size_t state_size;
    const void *settings;                                   /* for a `run` that several share */
    const char *(*lacks)(const struct wl_profile *profile); /* the keys that it needs, if any */
    bool takes_rate;
    bool works_without_screen;
    bool needs_whole_screen;
    bool changes_text; /* with keys of the user's, so the text cannot be compared afterwards */
};

#define WL_DECLARE_WORKLOAD(id, name, ops, note) extern const struct wl_workload_ops ops;
WL_WORKLOADS(WL_DECLARE_WORKLOAD)
extern const struct wl_workload_ops wl_action_workload;
extern const struct wl_workload_ops wl_paste_limit_search;

const struct wl_workload_ops *wl_workload_ops(enum wl_workload workload);
size_t wl_workload_state_size_max(void);
