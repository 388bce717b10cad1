/* What a replay needs in order to seek: the events between the samples, and checkpoints of what the
 * groups held, so that a seek need not count from the first sample. */
#pragma once

#include "group.h"

/* How far into its stored events a model is. Without a seek, that is all of them. */
struct wl_model_extent {
    size_t samples;
    size_t past_events;
    size_t segments;
    size_t current_segment;
    enum wl_workload current_workload;
    int64_t time_ns;
    struct wl_counts counts;
    uint64_t damaged_stages;
};

struct wl_past_event {
    size_t samples_before;
    struct wl_event event;
    char *texts; /* what the event points into */
};

struct wl_checkpoint {
    struct wl_model_extent position; /* just after a sample */
    size_t next_samples;             /* when the one after it is due */
    size_t group_count;
    struct wl_saved_group *groups;
};

/* Start it at zero. */
struct wl_history {
    struct wl_chunks events;
    struct wl_chunks checkpoints;
};

bool wl_history_append(struct wl_history *history, const struct wl_event *event,
                       size_t samples_before);
const struct wl_past_event *wl_history_at(const struct wl_history *history, size_t index);

/* How many events come before that many samples, or right after them and by that time. */
size_t wl_history_count_at(const struct wl_history *history, size_t samples, int64_t time_ns);

/* Call it after each sample that is added, with the list of all groups. Without memory there is no
 * checkpoint, and seeks are only slower. */
void wl_history_offer(struct wl_history *history, const struct wl_model_extent *position,
                      struct wl_group *groups);

/* The last checkpoint with at most that many samples, or NULL. */
const struct wl_checkpoint *wl_history_checkpoint(const struct wl_history *history, size_t samples);

/* Sets the groups, which must have been reset. */
void wl_checkpoint_restore(const struct wl_checkpoint *checkpoint);

void wl_history_free(struct wl_history *history);
