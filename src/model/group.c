/* Adding samples to a group. */
#include "group.h"

#include <stdlib.h>

void wl_series_histograms_free(struct wl_log_histogram *histograms)
{
    for (size_t i = 0; histograms != NULL && i < WL_SERIES_COUNT; i++)
        wl_log_histogram_free(&histograms[i]);
    free(histograms);
}

static void drop_histograms(struct wl_group *group)
{
    wl_series_histograms_free(group->histograms);
    group->histograms = NULL;
}

void wl_group_free(struct wl_group *group)
{
    if (group == NULL)
        return;
    wl_group_reset(group);
    wl_chunks_free(&group->members);
    free(group);
}

/* Without memory for the histograms the views go through the samples instead: slower, as right. */
static void add_histograms(struct wl_group *group, const struct wl_sample *sample)
{
    for (enum wl_series series = 0; group->histograms != NULL && series < WL_SERIES_COUNT;
         series++) {
        const int64_t value = wl_series_value(sample, series);
        if (value != WL_NO_TIME && !wl_log_histogram_add(&group->histograms[series], value))
            drop_histograms(group);
    }
}

static void start_histograms(struct wl_group *group)
{
    group->histograms = calloc(WL_SERIES_COUNT, sizeof *group->histograms);
    for (size_t i = 0; i < group->members.count; i++) {
        const struct wl_record record = wl_group_member(group, i);
        add_histograms(group, &record.sample);
    }
}

bool wl_group_add(struct wl_group *group, const struct wl_record *record, size_t index)
{
    if (record->sample.outcome != WL_OUTCOME_WARMUP) {
        uint32_t *member = wl_chunks_append(&group->members, sizeof *member);
        if (member == NULL)
            return false;
        *member = (uint32_t)index;
        if (group->members.count == WL_EXACT_MAX + 1)
            start_histograms(group);
        else
            add_histograms(group, &record->sample);
    }
    wl_tally_add(&group->tally, record, group->shared->budget_ns);
    group->caches[0].fresh = group->caches[1].fresh = false;
    return true;
}

void wl_group_reset(struct wl_group *group)
{
    group->members.count = 0;
    group->tally = (struct wl_tally){0};
    drop_histograms(group);
    group->caches[0].fresh = group->caches[1].fresh = false;
    if (group->shared->density.group == group)
        wl_density_cache_free(&group->shared->density);
}

void wl_group_recount(struct wl_group *group)
{
    group->tally = (struct wl_tally){.counts.warmup = group->tally.counts.warmup};
    for (size_t i = 0; i < group->members.count; i++) {
        const struct wl_record record = wl_group_member(group, i);
        wl_tally_add(&group->tally, &record, group->shared->budget_ns);
    }
    group->caches[0].fresh = group->caches[1].fresh = false;
}

const char *wl_group_label(const struct wl_group *group)
{
    return group->label;
}

enum wl_workload wl_group_workload(const struct wl_group *group)
{
    return group->workload;
}

size_t wl_group_sample_count(const struct wl_group *group)
{
    return group == NULL ? 0 : group->members.count;
}

struct wl_record wl_group_sample(const struct wl_group *group, size_t index)
{
    return wl_group_member(group, index);
}
