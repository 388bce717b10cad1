/* Works out which samples a frame is about. */
#include <math.h>
#include <string.h>

#include "view.h"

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
    const bool by_kind = wl_workload_is_kind(scene.workload) && !pinned;
    scene.kinds = wl_model_kinds(model, by_kind ? segment : WL_NO_SEGMENT);
    scene.worst = scene.kinds.count > 0 ? scene.kinds.groups[0] : scene.group;
    return scene;
}

const struct wl_ui_knob *wl_chosen_knob(const struct wl_scene *scene)
{
    static const struct wl_ui_knob none;
    return scene->state->knob_count > 0 ? &scene->state->knobs[scene->ui->knob] : &none;
}

size_t wl_knob_value_index(const struct wl_ui_knob *knob)
{
    for (size_t i = 0; knob->value != NULL && i < knob->value_count; i++)
        if (strcmp(knob->values[i], knob->value) == 0)
            return i;
    return knob->value_count;
}

/* A stray key in the baseline is not worth changing the axis for. */
static void widen(struct wl_extent *extent, const struct wl_summary *summary, bool with_strays)
{
    for (size_t figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        struct wl_stats stats = summary->figures[figure];
        if (!with_strays && (double)stats.max_ns > STRAY_RATIO * stats.p99_ns)
            stats.max_ns = (int64_t)stats.p99_ns;
        wl_extent_add(extent, &stats);
    }
}

const struct wl_group *wl_cursor_group(const struct wl_scene *scene)
{
    const struct wl_group *group = wl_picked_group(scene->model, &scene->ui->cursor);
    group = group != NULL ? group : scene->group;
    return group != NULL ? group : wl_model_next_group(scene->model, NULL);
}

bool wl_scene_axis(const struct wl_scene *scene, struct wl_axis *axis)
{
    struct wl_extent extent = WL_EMPTY_EXTENT;
    widen(&extent, &scene->summary, true);
    widen(&extent, wl_group_summary(scene->baseline, WL_WHOLE), false);
    if (isinf(extent.min_ns))
        return false;
    *axis = wl_axis_choose(extent, &scene->ui->framing);
    return true;
}
