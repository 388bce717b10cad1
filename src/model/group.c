/* Adding samples to a group. */
#include "group.h"

#include <stdlib.h>

struct wl_group *wl_group_new(struct wl_shared *shared, const char *label, size_t segment,
                              enum wl_workload workload)
{
    struct wl_group *group = malloc(sizeof *group);
    struct wl_summary_cache *caches = calloc(2, sizeof *caches);
    if (group == NULL || caches == NULL) {
        free(group);
        free(caches);
        return NULL;
    }
    *group = (struct wl_group){.shared = shared,
                               .label = label,
                               .segment = segment,
                               .workload = workload,
                               .caches = caches};
    return group;
}

void wl_series_fine_free(struct wl_fine *fine)
{
    for (size_t i = 0; fine != NULL && i < WL_SERIES_COUNT; i++)
        wl_fine_free(&fine[i]);
    free(fine);
}

static void drop_fine(struct wl_group *group)
{
    wl_series_fine_free(group->fine);
    group->fine = NULL;
}

void wl_group_free(struct wl_group *group)
{
    if (group == NULL)
        return;
    wl_group_reset(group);
    wl_chunks_free(&group->members);
    free(group->caches);
    free(group);
}

/* Without memory for the histograms the views go through the samples instead: slower, as right. */
static void add_fine(struct wl_group *group, const struct wl_sample *sample)
{
    for (enum wl_series series = 0; group->fine != NULL && series < WL_SERIES_COUNT; series++) {
        const int64_t value = wl_series_value(sample, series);
        if (value != WL_NO_TIME && !wl_fine_add(&group->fine[series], value))
            drop_fine(group);
    }
}

static void start_fine(struct wl_group *group)
{
    group->fine = calloc(WL_SERIES_COUNT, sizeof *group->fine);
    for (size_t i = 0; i < group->members.count; i++) {
        const struct wl_record record = wl_group_member(group, i);
        add_fine(group, &record.sample);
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
            start_fine(group);
        else
            add_fine(group, &record->sample);
    }
    wl_tally_add(&group->tally, record, group->shared->budget_ns);
    wl_group_drop_summaries(group);
    return true;
}

void wl_group_reset(struct wl_group *group)
{
    group->members.count = 0;
    group->tally = (struct wl_tally){0};
    drop_fine(group);
    wl_group_drop_summaries(group);
    if (group->shared->density.group == group)
        wl_density_cache_free(&group->shared->density);
}

void wl_group_drop_summaries(const struct wl_group *group)
{
    group->caches[0].fresh = group->caches[1].fresh = false;
}

bool wl_group_is_empty(const struct wl_group *group)
{
    return group == NULL || (group->members.count == 0 && group->tally.counts.warmup == 0);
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
