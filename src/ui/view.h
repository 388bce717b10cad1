/* What the console remembers, and what its views are given to draw. */
#ifndef WIRELAG_UI_VIEW_H
#define WIRELAG_UI_VIEW_H

#include "axis.h"
#include "draw.h"
#include "wirelag/kinds.h"
#include "wirelag/ui.h"

enum wl_view {
    WL_VIEW_OVERVIEW,
    WL_VIEW_SEGMENTS,
    WL_VIEW_DENSITY,
    WL_VIEW_BOARD,
    WL_VIEW_PROFILER,
    WL_VIEW_DETAILS,
    WL_VIEW_LOG,
    WL_VIEW_COUNT,
};

enum wl_dialog {
    WL_DIALOG_NONE,
    WL_DIALOG_HELP,
    WL_DIALOG_LABEL, /* three lines to type */
    WL_DIALOG_FILE,
    WL_DIALOG_PAYLOAD,
    WL_DIALOG_OVERWRITE, /* two questions */
    WL_DIALOG_QUIT,
    WL_DIALOG_KNOB, /* four menus */
    WL_DIALOG_VALUE,
    WL_DIALOG_WORKLOAD,
    WL_DIALOG_TARGET,
};

/* Drawing sets `limit` and `page`, and keys move `offset` within them. */
struct wl_scroll {
    int offset;
    int limit;
    int page;
};

/* Segments are remembered by label, since a seek or a clear renumbers them. */
struct wl_pick {
    bool set;
    char label[WL_LABEL_SIZE];
    enum wl_workload workload;
};

struct wl_ui {
    struct wl_ui_setup setup;
    enum wl_view view;
    struct wl_scroll scrolls[WL_VIEW_COUNT];
    struct wl_scroll help_scroll;
    struct wl_framing framing;
    bool last_only;
    bool passing_through;
    struct wl_pick baseline; /* or else the first segment */
    struct wl_pick pinned;   /* shown instead of the current group */
    struct wl_pick cursor;   /* in the segments view; or else on the shown group */
    size_t knob;
    size_t runs_back;     /* how far the profiler run on show is before the latest */
    size_t compared_back; /* how far before that the one to compare with is; 0 for none */

    enum wl_dialog dialog;
    char typed[WL_UI_TEXT_SIZE];
    bool typed_is_offer; /* the first character typed replaces it */
    bool quit_after_save;
    size_t menu_at;
    const char *const *targets;
    size_t target_count;

    char message[WL_UI_TEXT_SIZE];
    enum wl_role message_role;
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
    size_t baseline_segment;
    const struct wl_group *baseline; /* to draw behind the group; may be NULL */
};

struct wl_view_class {
    const char *name;
    void (*draw)(const struct wl_scene *scene, struct wl_area area);
};

extern const struct wl_view_class wl_views[WL_VIEW_COUNT];

struct wl_scene wl_scene_of(struct wl_ui *ui, const struct wl_ui_state *state);
void wl_pick_group(struct wl_pick *pick, const struct wl_group *group);
const struct wl_group *wl_picked_group(const struct wl_model *model, const struct wl_pick *pick);

/* The axis that the histograms and the density plot share. False while there is nothing on it. */
bool wl_scene_axis(const struct wl_scene *scene, struct wl_axis *axis);

/* A pen at the top of scrolled content. Afterwards, give wl_scroll_end the pen and the panel that
 * it wrote in: it sets the limits and marks the frame where there is more. */
struct wl_pen wl_scroll_begin(const struct wl_scroll *scroll, struct wl_area inside);
void wl_scroll_end(struct wl_scroll *scroll, const struct wl_pen *pen, struct wl_area panel);
void wl_scroll_marks(struct wl_area panel, bool above, bool below);

/* The views. */
void wl_draw_overview(const struct wl_scene *scene, struct wl_area area);
void wl_draw_segments(const struct wl_scene *scene, struct wl_area area);
void wl_draw_density(const struct wl_scene *scene, struct wl_area area);
void wl_draw_board(const struct wl_scene *scene, struct wl_area area);
void wl_draw_profiler(const struct wl_scene *scene, struct wl_area area);
void wl_draw_details(const struct wl_scene *scene, struct wl_area area);
void wl_draw_log(const struct wl_scene *scene, struct wl_area area);

/* The overview's panels. */
void wl_draw_histograms(const struct wl_scene *scene, struct wl_area area);
void wl_draw_kinds(const struct wl_scene *scene, const struct wl_kinds *kinds, struct wl_area area);
void wl_draw_timeline(const struct wl_scene *scene, struct wl_area area);
void wl_draw_spark_panel(const struct wl_scene *scene, struct wl_area area);
void wl_draw_segments_panel(const struct wl_scene *scene, struct wl_area area);
void wl_draw_counters_panel(const struct wl_scene *scene, struct wl_area area);
void wl_draw_split_panel(const struct wl_scene *scene, struct wl_area area);

/* Pieces that several of them use. */
void wl_draw_empty(const struct wl_scene *scene, struct wl_area area); /* why there are no keys */
const char *wl_phase_advice(enum wl_ui_phase phase);                   /* or NULL */
void wl_draw_no_profiler(const struct wl_scene *scene, struct wl_area area);
void wl_draw_curves(const struct wl_spark_run *run, const struct wl_spark_run *before,
                    struct wl_area area);
void wl_write_budget(struct wl_pen *pen, const struct wl_spark_run *run,
                     const struct wl_spark_budget *budget, int label_width, int cell_width);
int wl_spark_panel_rows(const struct wl_scene *scene);
bool wl_overview_shows_split(const struct wl_scene *scene, struct wl_area area);
const struct wl_group *wl_cursor_group(const struct wl_scene *scene);

/* Gives what casts doubt on the figures or needs the user's attention, the gravest first. */
typedef void wl_alert_fn(void *context, enum wl_role role, const char *text);
void wl_each_alert(const struct wl_scene *scene, wl_alert_fn *take, void *context);

/* One line on the last sample that a replay played. */
void wl_write_chosen_sample(const struct wl_scene *scene, struct wl_pen *pen);

/* What surrounds a view. The last three take the rows that they need off the bottom of `area`. */
void wl_draw_header(const struct wl_scene *scene, struct wl_area line);
void wl_draw_tabs(const struct wl_scene *scene, struct wl_area line);
void wl_draw_help(const struct wl_scene *scene, struct wl_area area);
void wl_draw_key_hints(const struct wl_scene *scene, struct wl_area line);
void wl_draw_position(const struct wl_scene *scene, struct wl_area *area);
void wl_draw_slow_keys(const struct wl_scene *scene, struct wl_area *area);
void wl_draw_messages(const struct wl_scene *scene, struct wl_area *area);

#endif
