/* Works out which samples a frame is about, and which part of a tall panel. */
#include <math.h>

#include "view.h"
#include "wirelag/text.h"

#define STRAY_RATIO 1.25 /* over the 99th percentile */

void wl_pick_group(struct wl_pick *pick, const struct wl_group *group)
{
    pick->set = group != NULL;
    if (group == NULL)
        return;
    wl_text_copy(pick->label, sizeof pick->label, wl_group_label(group));
    pick->workload = wl_group_workload(group);
}

static size_t picked_segment(const struct wl_model *model, const struct wl_pick *pick)
{
    return pick->set ? wl_model_find_segment(model, pick->label) : WL_NO_SEGMENT;
}

const struct wl_group *wl_picked_group(const struct wl_model *model, const struct wl_pick *pick)
{
    return wl_model_group(model, picked_segment(model, pick), pick->workload);
}

/* Unless the user picked one, it is the first segment with keys to compare with. */
static size_t baseline_segment(const struct wl_scene *scene)
{
    const size_t picked = picked_segment(scene->model, &scene->ui->baseline);
    if (picked != WL_NO_SEGMENT)
        return picked;
    for (size_t i = 0; i < wl_model_segment_count(scene->model); i++) {
        const struct wl_group *group = wl_model_group(scene->model, i, scene->workload);
        if (group != NULL && wl_group_sample_count(group) > 0)
            return i;
    }
    return WL_NO_SEGMENT;
}

struct wl_scene wl_scene_of(struct wl_ui *ui, const struct wl_ui_state *state)
{
    const struct wl_model *model = state->model;
    struct wl_scene scene = {.ui = ui, .state = state, .model = model};
    const bool pinned = wl_picked_group(model, &ui->pinned) != NULL;
    const size_t segment =
        pinned ? picked_segment(model, &ui->pinned) : wl_model_current_segment(model);
    scene.label = segment != WL_NO_SEGMENT ? wl_model_segment_label(model, segment) : NULL;
    scene.workload = pinned ? ui->pinned.workload : wl_model_current_workload(model);
    scene.group = wl_model_group(model, segment, scene.workload);
    scene.last = ui->last_only ? ui->setup.last : WL_WHOLE;
    scene.summary = *wl_group_summary(scene.group, scene.last);
    scene.baseline_segment = baseline_segment(&scene);
    if (scene.baseline_segment != segment)
        scene.baseline = wl_model_group(model, scene.baseline_segment, scene.workload);
    return scene;
}

/* A stray key in the baseline is not worth changing the axis for. */
static void widen(struct wl_extent *extent, const struct wl_summary *summary, bool with_strays)
{
    for (size_t figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        const struct wl_stats *stats = &summary->figures[figure];
        if (stats->count == 0)
            continue;
        extent->min_ns = fmin(extent->min_ns, (double)stats->min_ns);
        const bool stray = !with_strays && (double)stats->max_ns > STRAY_RATIO * stats->p99_ns;
        extent->max_ns = fmax(extent->max_ns, stray ? stats->p99_ns : (double)stats->max_ns);
        extent->lowest_median_ns = fmin(extent->lowest_median_ns, stats->median.ns);
    }
}

bool wl_scene_axis(const struct wl_scene *scene, struct wl_axis *axis)
{
    struct wl_extent extent = {INFINITY, -INFINITY, INFINITY};
    widen(&extent, &scene->summary, true);
    widen(&extent, wl_group_summary(scene->baseline, WL_WHOLE), false);
    if (isinf(extent.min_ns))
        return false;
    *axis = wl_axis_choose(extent, &scene->ui->framing);
    return true;
}

struct wl_pen wl_scroll_begin(const struct wl_scroll *scroll, struct wl_area inside)
{
    return (struct wl_pen){inside, 0, -scroll->offset};
}

void wl_scroll_marks(struct wl_area panel, bool above, bool below)
{
    if (above)
        wl_put(panel, panel.width - 1, 1, WL_ROLE_ACCENT, U'▲');
    if (below)
        wl_put(panel, panel.width - 1, panel.height - 2, WL_ROLE_ACCENT, U'▼');
}

void wl_scroll_end(struct wl_scroll *scroll, const struct wl_pen *pen, struct wl_area panel)
{
    scroll->limit = wl_max(0, pen->y + scroll->offset - pen->area.height);
    scroll->page = wl_max(1, pen->area.height - 1);
    scroll->offset = wl_min(scroll->offset, scroll->limit);
    wl_scroll_marks(panel, scroll->offset > 0, scroll->offset < scroll->limit);
}
