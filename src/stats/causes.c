/* Byte classes and stages: adding them up. */
#include "wirelag/stats/causes.h"

#include <math.h>
#include <stdlib.h>

#include "wirelag/stats/percentiles.h"

enum { WORTH_SAVING_BYTES = 8, WORTH_SAVING_PERCENT = 10 };

/* A group's members, or else the one sample at `index`. */
struct keys {
    const struct wl_model *model;
    const struct wl_group *group;
    size_t index;
    size_t count;
};

static size_t key_at(const struct keys *keys, size_t nth)
{
    return keys->group != NULL ? wl_group_model_index(keys->group, nth) : keys->index;
}

static void add_up_bytes(const struct keys *keys, struct wl_causes *causes)
{
    double spare[WL_USE_NONE] = {0};
    double wire_ns = 0;
    uint64_t unpaced = 0;
    for (size_t nth = 0; nth < keys->count; nth++) {
        const struct wl_sample key = wl_model_sample(keys->model, key_at(keys, nth)).sample;
        const uint32_t bytes[] = {key.new_bytes,      key.shifted_bytes, key.same_bytes,
                                  key.movement_bytes, key.style_bytes,   key.other_bytes};
        if (!wl_sample_is_classified(&key))
            continue;
        causes->classified++;
        causes->total_bytes += key.bytes;
        for (size_t i = 0; i < WL_USE_NONE; i++)
            causes->bytes[i] += bytes[i];
        const int wasted = key.shifted_bytes > key.same_bytes ? WL_USE_SHIFTED : WL_USE_SAME;
        spare[wasted] += key.spare_bytes <= bytes[wasted] ? key.spare_bytes : 0;
        causes->early_bytes += key.early_bytes <= key.bytes ? key.early_bytes : 0;
        wire_ns += wl_sample_wire_ns(&key, key.bytes);
        unpaced += key.baud == 0 || wl_sample_beat_the_line(&key);
    }
    const double count = fmax(1, (double)causes->classified);
    causes->byte_ns = 2 * unpaced < causes->classified ? wire_ns / causes->total_bytes : 0;
    causes->total_bytes /= count;
    causes->early_bytes /= count;
    for (size_t i = 0; i < WL_USE_NONE; i++)
        causes->bytes[i] /= count;
    causes->wasted = spare[WL_USE_SHIFTED] > spare[WL_USE_SAME] ? WL_USE_SHIFTED : WL_USE_SAME;
    causes->spare_bytes = spare[causes->wasted] / count;
    causes->saves_more =
        causes->bytes[WL_USE_MOVEMENT] + causes->bytes[WL_USE_STYLE] > causes->spare_bytes / 4;
    /* Most of the text may be wasted and yet be little beside the movement that serves it. */
    const double text =
        causes->bytes[WL_USE_NEW] + causes->bytes[WL_USE_SHIFTED] + causes->bytes[WL_USE_SAME];
    const double worth = fmin(causes->total_bytes * (double)WORTH_SAVING_PERCENT / 100, text / 2);
    if (causes->spare_bytes < fmax(worth, WORTH_SAVING_BYTES))
        causes->wasted = WL_USE_NONE;
}

static int64_t unexplained_ns(struct wl_sample key, int64_t stages_ns)
{
    const double bytes = wl_sample_beat_the_line(&key) ? 0 : (double)key.bytes + key.sent_bytes;
    if (key.settle_ns == WL_NO_TIME)
        return WL_NO_TIME;
    return key.settle_ns - (key.from_due ? wl_max_ns(key.lag_ns, 0) : 0) - stages_ns -
           (int64_t)fmin(wl_sample_wire_ns(&key, bytes), (double)WL_DURATION_MAX_NS);
}

/* Of one stage, or of what is unexplained if `id` is WL_STAGE_NAMES. */
static struct wl_stats stage_stats(const struct keys *keys, unsigned id, int64_t *values)
{
    size_t count = 0;
    for (size_t nth = 0; nth < keys->count; nth++) {
        const size_t index = key_at(keys, nth);
        const struct wl_stages stages = wl_model_stages(keys->model, index);
        values[count] = wl_stage_ns(&stages, id);
        if (id == WL_STAGE_NAMES && stages.count > 0)
            values[count] =
                unexplained_ns(wl_model_sample(keys->model, index).sample, values[count]);
        count += values[count] != WL_NO_TIME;
    }
    struct wl_stats stats = {.count = count, .independent = count};
    if (count > 0)
        wl_select_percentiles(&stats, values, count);
    return stats;
}

static void find_median_reference(const struct keys *keys, int64_t *values,
                                  struct wl_causes *causes)
{
    size_t count = 0;
    for (size_t nth = 0; nth < keys->count; nth++) {
        const struct wl_sample key = wl_model_sample(keys->model, key_at(keys, nth)).sample;
        values[count] = key.reference_bytes;
        count += key.reference_bytes > 0 && key.reference_bytes <= key.bytes;
    }
    struct wl_stats stats = {.count = count, .independent = count};
    if (count > 0)
        wl_select_percentiles(&stats, values, count);
    causes->referenced = count;
    causes->reference_bytes = stats.median.ns;
}

static struct wl_causes causes_of(struct keys keys)
{
    struct wl_causes causes = {0};
    add_up_bytes(&keys, &causes);
    int64_t *values = keys.count > 0 ? malloc(keys.count * sizeof *values) : NULL;
    for (size_t nth = 0; values != NULL && nth < keys.count; nth++) {
        const struct wl_stages stages = wl_model_stages(keys.model, key_at(&keys, nth));
        for (const struct wl_stage *at = stages.items; at < stages.items + stages.count; at++) {
            if (causes.stages[at->id].count > 0)
                continue;
            causes.stage_ids[causes.stage_count++] = at->id;
            causes.stages[at->id] = stage_stats(&keys, at->id, values);
        }
    }
    if (values != NULL && causes.stage_count > 0)
        causes.unexplained = stage_stats(&keys, WL_STAGE_NAMES, values);
    if (values != NULL)
        find_median_reference(&keys, values, &causes);
    free(values);
    return causes;
}

struct wl_causes wl_group_causes(const struct wl_group *group)
{
    return causes_of((struct keys){group != NULL ? wl_group_model(group) : NULL, group, 0,
                                   wl_group_sample_count(group)});
}

struct wl_causes wl_key_causes(const struct wl_model *model, size_t index)
{
    return causes_of((struct keys){model, NULL, index, 1});
}

struct nearest_key {
    const struct wl_model *model;
    double median_ns;
    size_t index;
    double distance_ns;
};

static void keep_if_nearer(void *context, size_t index)
{
    struct nearest_key *nearest = context;
    const struct wl_sample key = wl_model_sample(nearest->model, index).sample;
    const double took_ns = (double)wl_sample_figure_ns(&key, wl_sample_last_figure(&key));
    const double distance_ns = fabs(took_ns - nearest->median_ns);
    if (distance_ns < nearest->distance_ns) {
        nearest->index = index;
        nearest->distance_ns = distance_ns;
    }
}

size_t wl_model_typical_key(const struct wl_model *model, const struct wl_group *group)
{
    const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
    const double median_ns = summary->figures[wl_summary_last_figure(summary)].median.ns;
    struct nearest_key nearest = {model, median_ns, SIZE_MAX, INFINITY};
    wl_group_each_kept(group, keep_if_nearer, &nearest);
    return nearest.index;
}
