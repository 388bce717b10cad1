/* The samples of one segment and workload, and what is kept up to date about them. */
#pragma once

#include "store.h"
#include "tally.h"
#include "wirelag/model/causes.h"
#include "wirelag/model/log_histogram.h"

/* The last density grid that was asked of a large group. */
struct wl_density_cache {
    const struct wl_group *group; /* NULL while it holds nothing */
    size_t samples;
    size_t rtt_bins;
    size_t settle_bins;
    double *edges_ns; /* for rtt, then for settle */
    uint64_t *counts;
};

/* What the groups of a model have in common. */
struct wl_shared {
    struct wl_chunks store;
    struct wl_chunks stages; /* of each sample in turn */
    struct wl_chunks responses;
    int64_t budget_ns;
    double latency_timer_ns; /* of the adapter, or 0 */
    bool unpaced;            /* the run found that the baud rate means nothing */
    bool paces_itself;       /* the line is wirelag's own model of one */
    struct wl_density_cache density;
};

struct wl_summary_cache {
    struct wl_summary summary;
    bool fresh;
    size_t last;
};

struct wl_group {
    struct wl_group *older; /* the next in the list of all groups */
    struct wl_shared *shared;
    const char *label;
    size_t segment;
    enum wl_workload workload;
    struct wl_chunks members; /* indexes into the store, as uint32_t */
    struct wl_tally tally;
    struct wl_log_histogram
        *histograms; /* one a series, once there are over WL_EXACT_MAX members */
    struct wl_summary_cache cache_room[2]; /* for the whole group, and for a window */
    struct wl_summary_cache *caches;       /* the same, for the views of a const group to fill */
};

void wl_group_free(struct wl_group *group);

/* Counts the record that the store holds at `index`. False when out of memory. */
bool wl_group_add(struct wl_group *group, const struct wl_record *record, size_t index);
void wl_group_reset(struct wl_group *group);
void wl_group_recount(struct wl_group *group); /* after a shared setting has changed */

/* Makes the whole group's summary exact. False when out of memory. */
bool wl_group_refine(const struct wl_group *group);

const struct wl_shared *wl_model_shared(const struct wl_model *model);

/* Both are false when out of memory. Stages are for the sample that was stored last. */
bool wl_shared_add_response(struct wl_shared *shared, const struct wl_event *event);
bool wl_shared_add_stages(struct wl_shared *shared, const struct wl_event *event);
struct wl_stages wl_shared_stages(const struct wl_shared *shared, size_t index);
void wl_shared_forget_samples(struct wl_shared *shared);

struct wl_ranks;
struct wl_quantile wl_exact_quantile(const int64_t *values, const struct wl_ranks *ranks);

void wl_series_histograms_free(struct wl_log_histogram *histograms); /* one a series, or NULL */
void wl_density_cache_free(struct wl_density_cache *cache);

/* The first member of the last `last`. */
static inline size_t wl_group_window_start(const struct wl_group *group, size_t last)
{
    return last == WL_WHOLE || last >= group->members.count ? 0 : group->members.count - last;
}

/* Where the store has that member. */
static inline uint32_t wl_group_index(const struct wl_group *group, size_t index)
{
    return *(const uint32_t *)wl_chunks_at(&group->members, sizeof(uint32_t), index);
}

static inline struct wl_record wl_group_member(const struct wl_group *group, size_t index)
{
    return wl_store_at(&group->shared->store, wl_group_index(group, index));
}

static inline int64_t wl_group_value(const struct wl_group *group, size_t index,
                                     enum wl_series series)
{
    const struct wl_record record = wl_group_member(group, index);
    return wl_series_value(&record.sample, series);
}
