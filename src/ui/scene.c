/* Works out which samples a frame is about. */
#include <math.h>
#include <string.h>

#include "view.h"

/* A few keys so far beyond every 95th percentile would leave most of a linear axis empty. */
#define STRAY_RATIO 2
#define ROOM_RATIO 1.25 /* for the rest of the bulk, once those are left off */

/* Of a linear axis. A histogram whose bulk gets less has too few columns to show a shape. */
#define BULK_SHARE_MIN (1.0 / 12)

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

/* The last one before `end` that has keys of the workload. */
static size_t last_segment_with(const struct wl_model *model, size_t end, enum wl_workload workload)
{
    while (end-- > 0) {
        const struct wl_group *group = wl_model_group(model, end, workload);
        if (group != NULL && wl_group_sample_count(group) > 0)
            return end;
    }
    return WL_NO_SEGMENT;
}

static void find_baseline(struct wl_scene *scene)
{
    scene->baseline_segment = picked_segment(scene->model, &scene->ui->baseline);
    if (scene->baseline_segment != WL_NO_SEGMENT)
        return;
    scene->baseline_is_saved = scene->state->baseline != NULL;
    if (wl_baseline_group(scene, scene->workload) != NULL)
        return;
    scene->baseline_is_saved = false;
    if (scene->segment == WL_NO_SEGMENT)
        return;
    const size_t before = last_segment_with(scene->model, scene->segment, scene->workload);
    scene->baseline_segment = before != WL_NO_SEGMENT ? before : scene->segment;
}

const struct wl_group *wl_baseline_group(const struct wl_scene *scene, enum wl_workload workload)
{
    if (!scene->baseline_is_saved)
        return wl_model_group(scene->model, scene->baseline_segment, workload);
    const struct wl_model *saved = scene->state->baseline;
    return wl_model_group(saved, last_segment_with(saved, wl_model_segment_count(saved), workload),
                          workload);
}

const char *wl_group_name(const struct wl_scene *scene, const struct wl_group *group)
{
    return wl_group_model(group) == scene->model ? wl_label_or_none(wl_group_label(group))
                                                 : scene->state->baseline_name;
}

/* They take a pass over the keys, so a long segment waits until it has grown by a hundredth. */
static struct wl_phrase_stats phrases_of(struct wl_ui *ui, const struct wl_group *group)
{
    const size_t keys = group != NULL ? wl_group_sample_count(group) : 0;
    if (keys <= WL_EXACT_MAX)
        return wl_group_phrases(group);
    struct wl_kept_phrases *kept = &ui->kept_phrases;
    const int64_t first_key_ns = wl_group_sample(group, 0).time_ns;
    const bool is_recent = keys >= kept->keys && keys <= kept->keys + kept->keys / 100;
    if (!is_recent || first_key_ns != kept->first_key_ns)
        *kept = (struct wl_kept_phrases){first_key_ns, keys, wl_group_phrases(group)};
    return kept->stats;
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
    scene.segment = segment;
    find_baseline(&scene);
    if (scene.baseline_is_saved || scene.baseline_segment != segment)
        scene.baseline = wl_baseline_group(&scene, scene.workload);
    const bool by_kind = wl_workload_is_kind(scene.workload) && !pinned;
    scene.kinds = wl_model_kinds(model, by_kind ? segment : WL_NO_SEGMENT);
    scene.phrases = phrases_of(ui, scene.group);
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

bool wl_figure_speaks_for(enum wl_workload workload, enum wl_figure figure)
{
    /* Keys that overlap seldom have another time, and those that do are the quick ones. */
    return !wl_workload_has_phrases(workload) || figure == WL_FIGURE_VISIBLE;
}

struct reach {
    struct wl_extent extent;
    double least_p95_ns;
    double most_p95_ns;
};

static void widen(struct reach *reach, const struct wl_scene *scene,
                  const struct wl_summary *summary)
{
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        const struct wl_stats *stats = &summary->figures[figure];
        if (stats->count == 0 || !wl_figure_speaks_for(scene->workload, figure))
            continue;
        wl_extent_add(&reach->extent, stats);
        reach->least_p95_ns = fmin(reach->least_p95_ns, stats->p95.ns);
        reach->most_p95_ns = fmax(reach->most_p95_ns, stats->p95.ns);
    }
}

/* One histogram can be squeezed too, by a long tail of its own. */
static bool squeezes_a_bulk(const struct reach *reach)
{
    const double least_bulk_ns = fmin(reach->least_p95_ns, 2 * reach->extent.lowest_median_ns);
    return least_bulk_ns < BULK_SHARE_MIN * reach->most_p95_ns;
}

const struct wl_group *wl_cursor_group(const struct wl_scene *scene)
{
    const struct wl_group *group = wl_picked_group(scene->model, &scene->ui->cursor);
    group = group != NULL ? group : scene->group;
    return group != NULL ? group : wl_model_next_group(scene->model, NULL);
}

bool wl_scene_axis(const struct wl_scene *scene, struct wl_axis *axis)
{
    struct reach reach = {WL_EMPTY_EXTENT, INFINITY, 0};
    widen(&reach, scene, &scene->summary);
    widen(&reach, scene, wl_group_summary(scene->baseline, WL_WHOLE));
    if (isinf(reach.extent.min_ns))
        return false;
    struct wl_framing framing = scene->ui->framing;
    if (framing.scale == WL_SCALE_AUTO) {
        framing.scale = squeezes_a_bulk(&reach) ? WL_SCALE_LOG : WL_SCALE_LINEAR;
        const bool has_strays = reach.extent.max_ns > STRAY_RATIO * reach.most_p95_ns;
        if (framing.scale == WL_SCALE_LINEAR && has_strays)
            reach.extent.max_ns = ROOM_RATIO * reach.most_p95_ns;
    }
    *axis = wl_axis_choose(reach.extent, &framing);
    return true;
}
