/* The probe's state, shared by the files that implement its stages. */
#ifndef WIRELAG_MEASURE_STATE_H
#define WIRELAG_MEASURE_STATE_H

#include "habits.h"
#include "probe.h"
#include "row.h"
#include "tempo.h"
#include "wirelag/spark.h"

/* A stage either moves the probe to another stage and returns WL_AGAIN, or returns when it wants to
 * run next. It also runs after every read. */
#define WL_AGAIN INT64_C(0)
typedef int64_t wl_stage_fn(struct wl_probe *probe, int64_t now_ns);

enum { WL_WINDOW_KEYS = 80, WL_MARKER_LEN = 3 };

enum wl_goal {
    WL_GOAL_REST,
    WL_GOAL_MEASURE,
    WL_GOAL_PAUSE,
    WL_GOAL_KNOB,
    WL_GOAL_PASSTHROUGH,
    WL_GOAL_RELEASE,
    WL_GOAL_STOP,
};

enum wl_key_role {
    WL_KEY_SAMPLE,
    WL_KEY_WARMUP,
    WL_KEY_CHORE, /* typed only to have something to erase, or to see that the editor listens */
};

struct wl_key {
    enum wl_key_role role;
    uint8_t letter; /* 0 for an erase and for a raw stimulus */
    bool stamped;   /* `sent_ns` is the time of the write, no longer that of the tick before it */
    bool scheduled;
    bool overdue; /* its window has closed; what becomes of a later key will decide it */
    bool seen;
    bool blurred;  /* other output may have swallowed it or been taken for it */
    size_t offset; /* where it was seen, from the end of the row's text */
    size_t piece;
    uint32_t sent_bytes;
    int64_t due_ns;
    int64_t sent_ns;
    int64_t visible_ns;
    int64_t span_ns;
};

/* When a cell of the row first got the character that it has. */
struct wl_print {
    int64_t time_ns;
    uint32_t code;
    uint16_t piece;
};

/* The keys that await a verdict. It opens with a send, and closes when the last key has been seen
 * and the line is quiet, or at the timeout. */
struct wl_window {
    struct wl_key keys[WL_WINDOW_KEYS];
    size_t count;
    size_t overdue_count;   /* the first so many */
    unsigned silent_streak; /* windows in a row whose last key did not appear */
    bool open;
    bool spoiled;         /* the host stalled */
    uint64_t noise_bytes; /* since a key was last seen */
    bool noise_is_usual;  /* that key came with some */
    int64_t quiet_ns;
    struct wl_print prints[WL_SCREEN_MAX_COLUMNS];
    uint32_t fresh[WL_SCREEN_MAX_COLUMNS]; /* what has appeared between the text and the tail */
    size_t fresh_len;
};

/* A block in progress. */
struct wl_typist {
    struct wl_block block;
    uint32_t order_id;
    uint64_t sent; /* samples */
    uint64_t cue;  /* samples and warm-up keys */
    uint32_t warmup_left;
    size_t next_letter;
    bool filling; /* the erase workload is typing its letters */
    bool in_step; /* the last thing sent was a key of this block, so the next is drawn from it */

    int64_t last_sent_ns;
    int64_t due_ns;
    int64_t span_start_ns;
    int64_t missing_since_ns; /* when the row was found to be off the screen, or 0 */
    uint64_t span_start_bytes;

    /* A schedule stands still during chores, except for time in which the board had stalled. */
    bool on_schedule;
    int64_t suspended_ns; /* or 0 */
    int64_t stall_ns;
};

struct wl_handshake {
    unsigned attempts;
    unsigned resends;
    int64_t give_up_ns;
    uint64_t start_bytes;
    uint64_t editor_bytes;
    uint64_t noise_bytes;
    uint8_t letter;
    struct wl_row old_row; /* what was typed before things went wrong */
    bool old_row_shown;
    bool letters_shown; /* in an attempt that failed */
    unsigned fruitless; /* handshakes since a key was last seen */
};

struct wl_eraser {
    size_t target_len;
    size_t expected_len;
    size_t least_len; /* so far */
    size_t batch;
    unsigned misses;   /* in a row */
    uint8_t fences[3]; /* letters typed to see whether the erases before them are done */
    size_t fence_count;
    bool ever_worked;
    int64_t progress_ns;
};

struct wl_script {
    struct wl_keys keys;
    size_t step;
    int64_t resume_ns;
};

struct wl_knob_turn {
    struct wl_order order;
    bool sent;
    bool refused;
    uint32_t old_baud;
};

/* Advice that has been given in this block, and the evidence for more. */
struct wl_advice {
    int64_t response_end_ns;
    int64_t longest_pause_ns;
    unsigned long_pauses;
    unsigned responses;
    unsigned followers; /* responses with more output just past the quiet window */
    bool followed;      /* the last response is one of them */
    bool told_follower;
    bool told_chatty;
};

struct wl_probe {
    const struct wl_measure_config *config;
    const struct wl_profile *profile;
    struct wl_probe_io io;
    struct wl_line line;
    int latency_timer_ms;
    struct wl_screen *screen;
    uint32_t *before; /* the screen before a marker letter */

    wl_stage_fn *stage;
    wl_stage_fn *after; /* what follows a script or a wait for quiet */
    int64_t stage_ns;   /* when the stage began */
    int64_t tick_ns;
    bool listening; /* no answer is awaited, so whatever comes is the board's own doing */
    enum wl_goal goal;
    int64_t stop_ns; /* when stopping was asked for */
    struct wl_gauges gauges;
    uint32_t release_id;

    bool link_up;
    bool entered;  /* the editor has been sent its way into insert mode */
    bool inserted; /* and has proved to be there */
    bool ever_inserted;
    bool no_editor;
    bool needs_calm;  /* a chore's output may not be over */
    bool never_quiet; /* the last sample was unsettled */
    bool has_block;
    bool has_next_block;
    struct wl_order next_block;
    uint64_t seq;

    uint8_t outbox[1024]; /* what the link has not taken yet */
    size_t outbox_len;
    size_t taken_len; /* of those, by the last flush */
    int64_t flushed_ns;
    int64_t written_ns; /* when anything was last sent */
    struct wl_spark_splitter splitter;
    enum wl_byte_source text_source;
    int64_t text_ns;
    int64_t profiler_ns;
    struct wl_intake intake;
    struct wl_sieve sieve;
    struct wl_strip strip;
    struct wl_habits habits;
    struct wl_tempo tempo;
    struct wl_row row;
    struct wl_window window;
    struct wl_typist typist;
    struct wl_handshake handshake;
    struct wl_eraser eraser;
    struct wl_script script;
    struct wl_knob_turn knob;
    struct wl_advice advice;
};

/* probe.c: the tools that every stage uses. */
int64_t wl_go(struct wl_probe *probe, wl_stage_fn *stage, int64_t now_ns);
void wl_send(struct wl_probe *probe, const uint8_t *bytes, size_t len); /* at the next flush */
void wl_emit(struct wl_probe *probe, struct wl_event event); /* its time is on the probe's clock */
void wl_say(struct wl_probe *probe, enum wl_event_kind kind, const char *name, const char *format,
            ...) WL_PRINTF(4, 5);

/* When the line will have been silent for so long, with all its bytes looked at. */
int64_t wl_quiet_at_ns(const struct wl_probe *probe, int64_t since_ns, int64_t quiet_ns);

/* How long a chore's answer is waited for. */
int64_t wl_patience_ns(const struct wl_probe *probe);

/* script.c: sends keys with their waits; waits for quiet, or the timeout. Then `after` runs. */
int64_t wl_play(struct wl_probe *probe, const struct wl_keys *keys, wl_stage_fn *after,
                int64_t now_ns);
int64_t wl_calm(struct wl_probe *probe, wl_stage_fn *after, int64_t now_ns);

/* Splits off the bytes of the last step, which are written together. Returns how many they are. */
size_t wl_keys_cut_last_step(struct wl_keys *keys, const uint8_t **last);

/* `leave`, a pause that makes Escape stand alone, and `resume`. */
void wl_keys_out_and_in(const struct wl_profile *profile, struct wl_keys *keys);

/* hearing.c: takes the intake's bytes to the screen, the strip, the habits and the window. With
 * `afresh` and no window open, the strip is left empty even in the middle of a burst. */
void wl_hear(struct wl_probe *probe, int64_t now_ns, bool afresh);

/* The same, but a burst that has just begun stays whole, so that it is known for what it is. */
void wl_hear_before_key(struct wl_probe *probe, int64_t now_ns);

/* plan.c: picks the next stage. */
wl_stage_fn wl_plan;
void wl_finish_order(struct wl_probe *probe, uint32_t id, bool badly);
int64_t wl_give_up(struct wl_probe *probe, const char *why, int64_t now_ns);

/* The editor is no longer where it was put; the next plan shakes hands again. */
int64_t wl_lose_editor(struct wl_probe *probe, const char *why, int64_t now_ns);
int64_t wl_lose_row(struct wl_probe *probe, int64_t now_ns); /* because it is off the screen */

/* handshake.c, erase.c, knob.c, typist.c: the stages that a plan starts. */
int64_t wl_handshake_start(struct wl_probe *probe, int64_t now_ns);
int64_t wl_erase_start(struct wl_probe *probe, size_t target_len, wl_stage_fn *after,
                       int64_t now_ns);
int64_t wl_knob_start(struct wl_probe *probe, int64_t now_ns);
int64_t wl_knob_fail(struct wl_probe *probe, const char *why, int64_t now_ns);
void wl_typist_begin(struct wl_probe *probe, const struct wl_order *order);
wl_stage_fn wl_typist_plan;
int64_t wl_typist_chore(struct wl_probe *probe, int64_t now_ns);

/* schedule.c: stops the schedule for a chore, and sets the next key's due time afterwards. In
 * between it is told of each wait for the board that ended well, and of the last key's arrival. */
void wl_schedule_suspend(struct wl_typist *typist, int64_t now_ns);
void wl_schedule_waited(struct wl_probe *probe, int64_t duration_ns);
void wl_schedule_caught_up(struct wl_probe *probe, const struct wl_key *last);
void wl_schedule_resume(struct wl_probe *probe, int64_t now_ns);

/* letters.c: what to type. The next letter is 0 when the row is full. */
size_t wl_letters_run_len(const struct wl_probe *probe);
size_t wl_letters_left(const struct wl_probe *probe);
uint8_t wl_letters_next(struct wl_probe *probe, uint8_t wish);
uint8_t wl_letters_spare(const struct wl_probe *probe, size_t nth); /* without taking it */

/* window.c: follows the keys onto the screen. */
void wl_window_admit(struct wl_probe *probe, struct wl_key key);
void wl_window_token(struct wl_probe *probe, struct wl_token token, int64_t time_ns);
void wl_window_look(struct wl_probe *probe);
void wl_window_sync_sieve(struct wl_probe *probe);

/* When it can close, as things stand, and whether the line will have gone quiet by then. */
int64_t wl_window_end_ns(const struct wl_probe *probe, bool *settled);

/* judge.c: gives keys their verdicts and emits them, in order. */
void wl_judge_close(struct wl_probe *probe, bool settled, int64_t now_ns);
void wl_judge_all(struct wl_probe *probe, enum wl_outcome outcome);
struct wl_sample wl_judge_blank(struct wl_probe *probe);
void wl_judge_emit(struct wl_probe *probe, const struct wl_sample *sample, int64_t time_ns,
                   const char *stimulus, const char *fault);

/* advice.c: warnings about what would distort the figures. */
void wl_advise_on_response(struct wl_probe *probe, int64_t end_ns, int64_t longest_pause_ns);
void wl_advise_on_stray(struct wl_probe *probe, const struct wl_piece *piece);

#endif
