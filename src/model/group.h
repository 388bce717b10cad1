/* Which samples belong to one segment and workload. */
#pragma once

#include "store.h"
#include "wirelag/model/responses.h"

/* What the groups of a model have in common. */
struct wl_shared {
    const struct wl_model *model;
    struct wl_recorded_settings settings;
    struct wl_chunks store;
    struct wl_chunks stages; /* of each sample in turn */
    struct wl_chunks responses;
};

/* All that a seek changes in a group. */
struct wl_group_extent {
    size_t members;
    size_t stalls;
    uint64_t warmup;
};

struct wl_group {
    struct wl_group *older; /* the next in the list of all groups */
    const struct wl_shared *shared;
    const char *label;
    size_t segment;
    enum wl_workload workload;
    struct wl_chunks members; /* indexes into the store, as uint32_t */
    struct wl_chunks stalls;  /* all that are stored */
    size_t stall_count;       /* up to where the model was sought */
    uint64_t warmup;
    uint64_t revision;
    struct wl_memo memo_room[WL_MEMO_COUNT];
    struct wl_memo *memos; /* the same, for the reader of a const group to fill */
};

void wl_group_free(struct wl_group *group);

/* Counts the record that the store holds at `index`. False when out of memory. */
bool wl_group_add(struct wl_group *group, const struct wl_record *record, size_t index);

/* Counts the next stall, and stores it unless a replay has been past it. False when out of memory.
 */
bool wl_group_add_stall(struct wl_group *group, const struct wl_event *event);

struct wl_group_extent wl_group_extent(const struct wl_group *group);
void wl_group_restore(struct wl_group *group, struct wl_group_extent extent); /* one that it had */

const struct wl_shared *wl_model_shared(const struct wl_model *model);

static inline struct wl_record wl_shared_record(const struct wl_shared *shared, size_t index)
{
    struct wl_record record = wl_store_at(&shared->store, index);
    if (shared->settings.unpaced)
        record.sample.baud = 0;
    return record;
}

/* Both are false when out of memory. Stages are for the sample that was stored last. */
bool wl_shared_add_response(struct wl_shared *shared, const struct wl_event *event);
bool wl_shared_add_stages(struct wl_shared *shared, const struct wl_event *event);
void wl_shared_forget_samples(struct wl_shared *shared);
