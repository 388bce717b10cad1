/* Reading a model. */
#include "state.h"
#include "wirelag/text.h"

enum wl_status wl_model_status(const struct wl_model *model, struct wl_error *err)
{
    if (model->problem.text[0] == '\0')
        return WL_OK;
    return wl_fail(err, WL_ERR_FILE, "%s", model->problem.text);
}

size_t wl_model_sample_count(const struct wl_model *model)
{
    return model->position.samples;
}

size_t wl_model_stored_count(const struct wl_model *model)
{
    return model->shared.store.count;
}

struct wl_record wl_model_sample(const struct wl_model *model, size_t index)
{
    return wl_store_at(&model->shared.store, index);
}

int64_t wl_model_time_ns(const struct wl_model *model)
{
    return model->position.time_ns;
}

const struct wl_counts *wl_model_counts(const struct wl_model *model)
{
    return &model->counts;
}

size_t wl_model_segment_count(const struct wl_model *model)
{
    return model->position.segments;
}

const char *wl_model_segment_label(const struct wl_model *model, size_t segment)
{
    return segment < model->segments.count ? model->segments.items[segment].label : "";
}

size_t wl_model_find_segment(const struct wl_model *model, const char *label)
{
    const size_t segment = wl_segments_find(&model->segments, label);
    return segment < model->position.segments ? segment : WL_NO_SEGMENT;
}

enum wl_status wl_model_require_segment(const struct wl_model *model, const char *path,
                                        const char *label, struct wl_error *err)
{
    if (wl_model_find_segment(model, label) != WL_NO_SEGMENT)
        return WL_OK;
    char labels[240] = "";
    for (size_t i = 0; i < wl_model_segment_count(model) && i < 8; i++)
        wl_text_append(labels, sizeof labels, "%s'%s'", i > 0 ? ", " : "; it has ",
                       wl_model_segment_label(model, i));
    return wl_fail(err, WL_ERR_USAGE, "%.100s has no segment '%.128s'%s%s", path, label, labels,
                   wl_model_segment_count(model) > 8 ? " and more" : "");
}

size_t wl_model_current_segment(const struct wl_model *model)
{
    return model->position.current_segment;
}

enum wl_workload wl_model_current_workload(const struct wl_model *model)
{
    return model->position.current_workload;
}

const struct wl_group *wl_model_group(const struct wl_model *model, size_t segment,
                                      enum wl_workload workload)
{
    if (segment >= model->position.segments || workload >= WL_WORKLOAD_COUNT)
        return NULL;
    const struct wl_group *group = model->segments.items[segment].groups[workload];
    return wl_group_is_empty(group) ? NULL : group;
}

const struct wl_group *wl_model_next_group(const struct wl_model *model,
                                           const struct wl_group *after)
{
    size_t at = after == NULL ? 0 : after->segment * WL_WORKLOAD_COUNT + after->workload + 1;
    for (; at < model->position.segments * WL_WORKLOAD_COUNT; at++) {
        const struct wl_group *group = wl_model_group(model, at / WL_WORKLOAD_COUNT,
                                                      (enum wl_workload)(at % WL_WORKLOAD_COUNT));
        if (group != NULL)
            return group;
    }
    return NULL;
}

enum wl_status wl_model_refine(const struct wl_model *model, struct wl_error *err)
{
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));) {
        if (!wl_group_refine(group))
            return wl_fail(err, WL_ERR_FILE, "out of memory for the percentiles of %zu samples",
                           group->members.count);
    }
    return WL_OK;
}

const char *wl_model_meta(const struct wl_model *model, const char *name)
{
    return wl_note_table_find(&model->notes.meta, name);
}

const struct wl_note *wl_model_meta_at(const struct wl_model *model, size_t index)
{
    return index < model->notes.meta.count ? &model->notes.meta.notes[index] : NULL;
}

const struct wl_note *wl_model_warning_at(const struct wl_model *model, size_t index)
{
    return index < model->notes.warnings.count ? &model->notes.warnings.notes[index] : NULL;
}

bool wl_model_is_simulated(const struct wl_model *model)
{
    const char *text = wl_model_meta(model, "simulated");
    bool simulated = false;
    return text != NULL && wl_parse_bool(text, &simulated) && simulated;
}

int64_t wl_model_budget_ns(const struct wl_model *model)
{
    return model->shared.budget_ns;
}

size_t wl_model_log_count(const struct wl_model *model)
{
    return model->notes.logged < WL_LOG_MAX ? (size_t)model->notes.logged : WL_LOG_MAX;
}

const struct wl_log_entry *wl_model_log_at(const struct wl_model *model, size_t index)
{
    const size_t count = wl_model_log_count(model);
    if (index >= count)
        return NULL;
    return &model->notes.log[(model->notes.logged - count + index) % WL_LOG_MAX];
}

const struct wl_link_history *wl_model_link(const struct wl_model *model)
{
    return &model->notes.link;
}

const struct wl_spark *wl_model_spark(const struct wl_model *model)
{
    return model->spark;
}
