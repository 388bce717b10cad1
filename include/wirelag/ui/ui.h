/* The console: state in, a frame out; a key in, an action out. It keeps only what the user chose to
 * look at, and touches no terminal, clock, link or file. Text in the state may hold anything. */
#pragma once

#include "wirelag/base/phrase.h"
#include "wirelag/model/model.h"
#include "wirelag/screen/screen.h"
#include "wirelag/spark/spark.h"
#include "wirelag/ui/terminal.h"

#define WL_UI_TEXT_SIZE 1024
#define WL_UI_KNOB_VALUES 32
#define WL_UI_SINKS 3
#define WL_LOG_COMMAND "knob" /* the name of the log lines that a command printed */
#define WL_UI_SLICES 1024

enum wl_ui_phase {
    WL_UI_HANDSHAKE,
    WL_UI_MEASURING,
    WL_UI_DONE, /* the samples that were asked for are in */
    WL_UI_PAUSED,
    WL_UI_TURNING,
    WL_UI_FLASHING,
    WL_UI_PASSING_THROUGH,
    WL_UI_NO_EDITOR,
    WL_UI_LINK_DOWN,
    WL_UI_RELEASED,
    WL_UI_STOPPED,
    WL_UI_PLAYING, /* these three are a replay's */
    WL_UI_HELD,
    WL_UI_ENDED,
};

struct wl_ui_knob {
    const char *name;
    const char *value; /* NULL if not known */
    const char *values[WL_UI_KNOB_VALUES];
    size_t value_count;
    bool moving; /* it is still on its way to `value` */
};

struct wl_ui_sink {
    char text[320]; /* empty if it is not in use */
    bool trouble;
};

/* A stretch of a response with no pause in it. */
struct wl_ui_chunk {
    int64_t after_ns; /* since the key was sent */
    const uint8_t *bytes;
    size_t len;
};

enum wl_ui_landmark { WL_UI_SEGMENT_STARTS = 1, WL_UI_KEY_SLOW = 2, WL_UI_KEY_LOST = 4 };

struct wl_ui_replay {
    int64_t duration_ns;
    double speed;
    const char *stimulus; /* of the last sample played, which is the chosen one */
    const struct wl_ui_chunk *chunks;
    size_t chunk_count;
    uint8_t landmarks[WL_UI_SLICES]; /* in each equal slice of the duration */
};

/* Only `model` is required; any other pointer may be NULL. */
struct wl_ui_state {
    const struct wl_model *model;
    const struct wl_model *baseline; /* a saved session to compare with */
    const char *baseline_name;
    enum wl_ui_phase phase;
    enum wl_workload workload; /* that was last asked for */
    const char *target;
    bool simulated;
    bool resettable;     /* the link has the lines for it */
    bool no_insert_mode; /* the profile only times bytes */
    int64_t clock_ns;
    const char *problem; /* the cause of the phase, if it is a failure */
    uint64_t dropped_events;

    struct wl_screen *screen;
    const char *screen_note; /* why there is no screen */

    const char *file; /* being recorded to */
    const char *file_problem;
    const char *suggested_file;
    uint64_t unsaved_samples;
    bool keeps_keys;    /* the text of keys typed on the board is to be saved */
    bool can_save_keys; /* some have been withheld, and the user may choose when saving */
    struct wl_ui_sink sinks[WL_UI_SINKS];

    const struct wl_ui_knob *knobs;
    size_t knob_count;
    bool can_flash;
    enum wl_workload actions[WL_ACTIONS_MAX]; /* the profile's */
    size_t action_count;

    const struct wl_ui_replay *replay; /* NULL when live */
};

enum wl_ui_verb {
    WL_DO_NOTHING,
    WL_DO_QUIT,
    WL_DO_SUSPEND,
    WL_DO_REDRAW,
    WL_DO_THEME,

    WL_DO_CHOOSE,    /* `index` of wl_ui_choose's items */
    WL_DO_PAUSE,     /* or go on */
    WL_DO_TURN,      /* knob `index` to its value number `amount` */
    WL_DO_NAME_KNOB, /* `text` is a new one's name and values, */
    WL_DO_ADD_KNOB,  /* and then the keys or the command that set it */
    WL_DO_SAVE_KNOB, /* as a profile, to `text` */
    WL_DO_FLASH,     /* with `text` as the command from now on, if there is one */
    WL_DO_MARK,      /* `text` */
    WL_DO_RENAME,    /* the segment `label` to `text` */
    WL_DO_DROP,      /* the segment `label` */
    WL_DO_LIST_SESSIONS,
    WL_DO_OPEN_BASELINE, /* `index` of wl_ui_choose_session's items */
    WL_DO_WORKLOAD,      /* `index` */
    WL_DO_SAVE,          /* to `text` */
    WL_DO_SAVE_KEYS,     /* or leave them out again */
    WL_DO_CLEAR,
    WL_DO_PASS_THROUGH, /* `amount` is 1 to start and 0 to end */
    WL_DO_TYPE,         /* the byte `amount` */
    WL_DO_RELEASE,      /* or take back */
    WL_DO_RESET,

    WL_DO_SPEED, /* for these seven, `amount` is 1 for forwards and -1 for back */
    WL_DO_STEP,
    WL_DO_SEEK,
    WL_DO_EDGE,
    WL_DO_SEGMENT,
    WL_DO_LOSS,
    WL_DO_SLOW,
    WL_DO_SLOWEST,
};

struct wl_ui_action {
    enum wl_ui_verb verb;
    int amount;
    size_t index;
    const char *text; /* these two last until the next key */
    const char *label;
    bool overwrite;
};

struct wl_ui_setup {
    struct wl_spark_budget budget;
    size_t last; /* the samples in the histograms' short window */
};

struct wl_ui;

struct wl_ui *wl_ui_new(const struct wl_ui_setup *setup); /* NULL when out of memory */
void wl_ui_free(struct wl_ui *ui);

/* Draws on a blank canvas of any size. */
void wl_ui_draw(struct wl_ui *ui, const struct wl_ui_state *state, struct wl_canvas *canvas);

struct wl_ui_action wl_ui_key(struct wl_ui *ui, const struct wl_ui_state *state, int key);

/* Shows a sentence until the next key, or until it has aged. */
void wl_ui_say(struct wl_ui *ui, enum wl_role role, const char *format, ...) WL_PRINTF(3, 4);

/* The same for news that no key asked for, unless a failure is on show. */
void wl_ui_remark(struct wl_ui *ui, const char *news);

/* Call it before each frame. A sentence leaves after five seconds, unless it tells of a failure. */
void wl_ui_age_message(struct wl_ui *ui, int64_t now_ns);

/* If quitting now would do harm, says what harm and that a second press quits, and returns true. */
bool wl_ui_warn_of_quitting(struct wl_ui *ui, const struct wl_ui_state *state);

/* Answers an action that came of a typed line, by offering that line again. */
void wl_ui_refuse(struct wl_ui *ui, const char *cause);

/* Answers WL_DO_SAVE. */
void wl_ui_ask_to_overwrite(struct wl_ui *ui);

/* Shows a failure, under the last lines that the command left in the log, until the next key. */
void wl_ui_show_failed_command(struct wl_ui *ui, const char *failure);

/* The first shows only a list of targets until one is chosen, and the second answers
 * WL_DO_LIST_SESSIONS. The items must last until one is chosen. */
void wl_ui_choose(struct wl_ui *ui, const struct wl_phrase *items, size_t count);
void wl_ui_choose_session(struct wl_ui *ui, const struct wl_phrase *items, size_t count);

/* Makes + and - step this knob of the state's; or lists its values. */
void wl_ui_use_knob(struct wl_ui *ui, size_t index);
void wl_ui_choose_value(struct wl_ui *ui, size_t index);

/* What the user picked follows a segment to its new label. */
void wl_ui_follow_label(struct wl_ui *ui, const char *from, const char *to);

bool wl_ui_passing_through(const struct wl_ui *ui);
bool wl_ui_shows_board(const struct wl_ui *ui);
