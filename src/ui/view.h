/* What the console remembers, and what its views are given to draw. */
#pragma once

#include "chart.h"
#include "wirelag/diagnosis/findings.h"
#include "wirelag/stats/kinds.h"
#include "wirelag/stats/phrases.h"
#include "wirelag/ui/ui.h"

enum wl_view {
    WL_VIEW_OVERVIEW,
    WL_VIEW_SEGMENTS,
    WL_VIEW_DENSITY,
    WL_VIEW_BOARD,
    WL_VIEW_PROFILER,
    WL_VIEW_DETAILS,
    WL_VIEW_LOG,
    WL_VIEW_INSPECTOR,
    WL_VIEW_COUNT,
};

enum wl_dialog {
    WL_DIALOG_NONE,
    WL_DIALOG_HELP,
    WL_DIALOG_LABEL,
    WL_DIALOG_RENAME,
    WL_DIALOG_DROP,
    WL_DIALOG_FILE,
    WL_DIALOG_OVERWRITE,
    WL_DIALOG_PAYLOAD,
    WL_DIALOG_FLASH,
    WL_DIALOG_NEW_KNOB,
    WL_DIALOG_KNOB_SETTER,
    WL_DIALOG_KNOB_FILE,
    WL_DIALOG_KNOB,
    WL_DIALOG_VALUE,
    WL_DIALOG_WORKLOAD,
    WL_DIALOG_SESSION,
    WL_DIALOG_TARGET,
    WL_DIALOG_COUNT,
};

/* Segments are remembered by label, since a seek or a clear renumbers them. */
struct wl_pick {
    bool set;
    char label[WL_LABEL_SIZE];
    enum wl_workload workload;
};

struct wl_kept_phrases {
    int64_t first_key_ns; /* tells the group, which a relabelling makes anew */
    size_t keys;
    struct wl_phrase_stats stats;
};

struct wl_ui {
    struct wl_ui_setup setup;
    enum wl_view view;
    struct wl_scroll scrolls[WL_VIEW_COUNT];
    struct wl_scroll help_scroll;
    struct wl_framing framing;
    bool last_only;
    bool passing_through;
    bool spark_hidden;
    struct wl_pick baseline; /* or else the saved session, or the segment before the one on show */
    struct wl_pick pinned;   /* shown instead of the current group */
    struct wl_pick cursor;   /* in the segments view; or else on the shown group */
    size_t knob;
    size_t runs_back;     /* how far the profiler run on show is before the latest */
    size_t compared_back; /* how far before that the one to compare with is; 0 for none */
    size_t inspected_at;  /* among the inspector's choices, of which the first is the latest key */
    uint64_t inspected_seq;
    struct wl_kept_phrases kept_phrases;
    int inspected_rows; /* before the steps, in the last frame */

    enum wl_dialog dialog;
    char typed[WL_UI_TEXT_SIZE];
    bool typed_is_offer;     /* the first character typed replaces it */
    enum wl_dialog answered; /* last, and with what */
    char answer[WL_UI_TEXT_SIZE];
    char subject[WL_LABEL_SIZE]; /* the segment to rename or drop */
    int menu_at;
    const struct wl_phrase *items; /* of a menu that the state does not hold */
    size_t item_count;

    char message[WL_UI_TEXT_SIZE];
    enum wl_role message_role;
    int64_t message_since_ns;   /* WL_NO_TIME until it is first drawn */
    bool shows_output;          /* of a command that failed */
    struct wl_ui_action action; /* that the key being handled asks for */
};

/* One frame's worth of what most views need. */
struct wl_scene {
    struct wl_ui *ui;
    const struct wl_ui_state *state;
    const struct wl_model *model;
    const char *label; /* of the segment on show; NULL before the first */
    enum wl_workload workload;
    const struct wl_group *group; /* may be NULL */
    size_t last;                  /* WL_WHOLE, or the size of the window */
    struct wl_summary summary;    /* of that much of the group */
    size_t segment;
    size_t baseline_segment; /* WL_NO_SEGMENT if there is none, or it is the saved session */
    bool baseline_is_saved;
    const struct wl_group *baseline; /* to draw behind the group; may be NULL */
    struct wl_kinds kinds;           /* while those are being measured */
    struct wl_phrase_stats phrases;  /* of the whole group, under real use */
    const struct wl_group *worst;    /* of them, or else `group` */
};

struct wl_phase_words {
    const char *badge;
    enum wl_role role;
    const char *space;  /* what that key does; NULL while the board is out of reach */
    const char *advice; /* may be NULL */
};

extern const struct wl_phase_words wl_phases[];

struct wl_remarks {
    int count;
    struct wl_remark {
        enum wl_role role;
        char text[WL_PHRASE_SIZE];
        char brief[WL_HEADLINE_COLUMNS + 2]; /* where the text does not fit; may be empty */
    } items[WL_WARNINGS_MAX + 16];
};

struct wl_scene wl_scene_of(struct wl_ui *ui, const struct wl_ui_state *state);
void wl_pick_group(struct wl_pick *pick, const struct wl_group *group);
const struct wl_group *wl_picked_group(const struct wl_model *model, const struct wl_pick *pick);
const struct wl_group *wl_cursor_group(const struct wl_scene *scene);

/* What the keys of a workload are compared with, or NULL; and a group's name on the screen. */
const struct wl_group *wl_baseline_group(const struct wl_scene *scene, enum wl_workload workload);
const char *wl_group_name(const struct wl_scene *scene, const struct wl_group *group);

/* The knob that + and - step; one with no name or values if there is none. */
const struct wl_ui_knob *wl_chosen_knob(const struct wl_scene *scene);

/* `value_count` if its value is not known or not one of its own. */
size_t wl_knob_value_index(const struct wl_ui_knob *knob);

bool wl_figure_speaks_for(enum wl_workload workload, enum wl_figure figure);

/* The axis that the histograms and the density plot share. False while there is nothing on it. */
bool wl_scene_axis(const struct wl_scene *scene, struct wl_axis *axis);

/* What casts doubt on the figures or needs the user's attention, the gravest first. Warnings that
 * came before the segment began are left out unless `earlier_too`. */
void wl_find_alerts(const struct wl_scene *scene, bool earlier_too, struct wl_remarks *remarks);

/* How it feels, and then the findings, worst first, with what to try next. */
void wl_find_diagnosis(const struct wl_scene *scene, struct wl_remarks *remarks);

typedef void wl_draw_fn(const struct wl_scene *scene, struct wl_area area);

/* The views, and what surrounds them. */
wl_draw_fn wl_draw_overview, wl_draw_segments, wl_draw_density, wl_draw_board, wl_draw_profiler,
    wl_draw_details, wl_draw_log, wl_draw_inspector;
wl_draw_fn wl_draw_header, wl_draw_position, wl_draw_help, wl_draw_key_hints;

/* Takes the rows that it needs off the bottom of `area`. */
void wl_draw_messages(const struct wl_scene *scene, struct wl_area *area);

/* The overview's panels. */
wl_draw_fn wl_draw_histograms, wl_draw_kinds, wl_draw_timeline, wl_draw_spark_panel,
    wl_draw_segments_panel, wl_draw_key_kinds;
void wl_write_key_kinds(const struct wl_scene *scene, struct wl_pen *pen);

/* What stands where there are no keys, or no profiler run. */
wl_draw_fn wl_draw_empty, wl_draw_no_profiler;

/* The timeline's bars and labels. Returns a note of their scale. */
struct wl_phrase wl_draw_latest_keys(const struct wl_scene *scene, struct wl_area plot,
                                     struct wl_area labels);

/* One line on the sample at `index`, if there is one. */
void wl_write_sample(const struct wl_scene *scene, struct wl_pen *pen, size_t index);

/* Goes to one of the inspector's choices, round from the last to the first. */
enum { WL_INSPECT_LATEST, WL_INSPECT_TYPICAL, WL_INSPECT_SLOWEST };
void wl_inspect(const struct wl_scene *scene, int choice);

/* Pieces of a profiler run, for its panel and its view. A run's rows have `beside` columns after
 * each time, for its distance from the formula or its change since `before`. */
void wl_draw_curves(const struct wl_spark_run *run, const struct wl_spark_run *before,
                    struct wl_area area);
void wl_write_spark_rows(struct wl_pen *pen, const struct wl_spark_run *run,
                         const struct wl_spark_run *before, int label_width, int cell_width,
                         int beside);
void wl_write_budget(struct wl_pen *pen, const struct wl_spark_run *run,
                     const struct wl_spark_budget *budget, int label_width, int cell_width);

#define WL_KEY_LEAVE_BOARD WL_CONTROL(']')

enum wl_mode { WL_LIVE = 1, WL_REPLAY = 2, WL_ALWAYS = 3 };

/* Every key is declared once, in keymap.c, for dispatch, the help and the bottom line. */
struct wl_binding {
    const char *name; /* of the keys, as the help shows them; alone in a heading of the help */
    enum wl_mode modes;
    unsigned views; /* a bit for each view that it is for; 0 for all */
    int keys[WL_VIEW_COUNT + 1];
    int back[3];
    const char *help; /* empty to leave it out */

    /* A key passes on a verb, opens a dialog or calls a handler. `step` is -1 for a `back` key. */
    enum wl_ui_verb verb;
    enum wl_dialog dialog;
    void (*handler)(const struct wl_scene *scene, struct wl_ui *ui, int step);

    const char *hint; /* for the bottom line; NULL to leave it to the help */
    int rank;         /* the lowest stay longest as that line gets shorter */
    unsigned only;    /* bits of a moment, one of which the hint needs; 0 for none */
    unsigned urgent;  /* those that lift it to the second rank */
};

extern const struct wl_binding wl_bindings[]; /* up to one with no name */

static inline bool wl_binding_in_mode(const struct wl_binding *binding,
                                      const struct wl_scene *scene)
{
    return (binding->modes & (scene->state->replay != NULL ? WL_REPLAY : WL_LIVE)) != 0;
}

/* The hint for this moment, or NULL, and its rank. */
const char *wl_binding_hint(const struct wl_binding *binding, const struct wl_scene *scene,
                            int *rank);

/* Lines to type, questions and menus. One is open at a time, and it takes all keys. */
void wl_dialog_open(const struct wl_scene *scene, enum wl_dialog dialog);
void wl_dialog_key(const struct wl_scene *scene, int key);
const char *wl_dialog_note(const struct wl_scene *scene); /* on what to type, or NULL */
wl_draw_fn wl_draw_dialog_line;

void wl_menu_start(const struct wl_scene *scene);
void wl_menu_key(const struct wl_scene *scene, int key);
void wl_draw_menu(const struct wl_scene *scene, const char *title, struct wl_area area);
const char *wl_menu_title(enum wl_dialog dialog); /* NULL unless it is a menu */
