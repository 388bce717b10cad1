#include "group.h"

#include <assert.h>
#include <stdlib.h>

#include "wirelag/base/text.h"

void wl_group_free(struct wl_group *group)
{
    if (group == NULL)
        return;
    for (const struct wl_memo *memo = group->memos; memo < group->memos + WL_MEMO_COUNT; memo++)
        if (memo->state != NULL)
            memo->release(memo->state);
    wl_chunks_free(&group->members);
    wl_chunks_free(&group->stalls);
    free(group);
}

bool wl_group_add(struct wl_group *group, const struct wl_record *record, size_t index)
{
    group->revision++;
    if (record->sample.outcome == WL_OUTCOME_WARMUP) {
        group->warmup++;
        return true;
    }
    uint32_t *member = wl_chunks_append(&group->members, sizeof *member);
    if (member != NULL)
        *member = (uint32_t)index;
    return member != NULL;
}

/* A stall whose length is damaged was still a stall. */
static int64_t stall_length_ns(const struct wl_event *event)
{
    uint64_t us = 0;
    if (!wl_parse_u64(event->value, &us) || us > INT64_MAX / WL_US)
        return 0;
    return (int64_t)us * WL_US;
}

bool wl_group_add_stall(struct wl_group *group, const struct wl_event *event)
{
    if (group->stall_count == group->stalls.count) {
        struct wl_stall_record *stall = wl_chunks_append(&group->stalls, sizeof *stall);
        if (stall == NULL)
            return false;
        const size_t samples = group->members.count;
        *stall = (struct wl_stall_record){
            .length_ns = stall_length_ns(event),
            .samples_before = samples,
            .on_sample =
                samples > 0 && wl_group_sample(group, samples - 1).time_ns == event->time_ns,
        };
    }
    group->stall_count++;
    group->revision++;
    return true;
}

size_t wl_group_stall_count(const struct wl_group *group)
{
    return group == NULL ? 0 : group->stall_count;
}

struct wl_stall_record wl_group_stall(const struct wl_group *group, size_t index)
{
    assert(index < group->stall_count);
    return *(const struct wl_stall_record *)wl_chunks_at(&group->stalls,
                                                         sizeof(struct wl_stall_record), index);
}

struct wl_group_extent wl_group_extent(const struct wl_group *group)
{
    return (struct wl_group_extent){group->members.count, group->stall_count, group->warmup};
}

void wl_group_restore(struct wl_group *group, struct wl_group_extent extent)
{
    assert(extent.members <= group->members.chunk_count * WL_CHUNK_ITEMS);
    assert(extent.stalls <= group->stalls.count);
    group->members.count = extent.members;
    group->stall_count = extent.stalls;
    group->warmup = extent.warmup;
    group->revision++;
}

const char *wl_group_label(const struct wl_group *group)
{
    return group->label;
}

size_t wl_group_segment(const struct wl_group *group)
{
    return group->segment;
}

const struct wl_model *wl_group_model(const struct wl_group *group)
{
    return group->shared->model;
}

enum wl_workload wl_group_workload(const struct wl_group *group)
{
    return group->workload;
}

size_t wl_group_sample_count(const struct wl_group *group)
{
    return group == NULL ? 0 : group->members.count;
}

size_t wl_group_model_index(const struct wl_group *group, size_t index)
{
    return *(const uint32_t *)wl_chunks_at(&group->members, sizeof(uint32_t), index);
}

struct wl_record wl_group_sample(const struct wl_group *group, size_t index)
{
    return wl_shared_record(group->shared, wl_group_model_index(group, index));
}

int64_t wl_group_value(const struct wl_group *group, size_t index, enum wl_series series)
{
    const struct wl_record record =
        wl_store_at(&group->shared->store, wl_group_model_index(group, index));
    return wl_series_value(&record.sample, series);
}

uint64_t wl_group_warmup_count(const struct wl_group *group)
{
    return group->warmup;
}

uint64_t wl_group_revision(const struct wl_group *group)
{
    return group->revision;
}

struct wl_memo *wl_group_memo(const struct wl_group *group, enum wl_memo_owner owner)
{
    return &group->memos[owner];
}
