/* What the groups held at some points of a replayed session, so that a seek need not count from the
 * first sample. */
#ifndef WIRELAG_MODEL_CHECKPOINTS_H
#define WIRELAG_MODEL_CHECKPOINTS_H

#include "state.h"

struct wl_checkpoint {
    struct wl_bookmark position; /* just after a sample */
    struct wl_counts counts;
    size_t next_samples; /* when the one after it is due */
    size_t group_count;
    struct wl_saved_group *groups;
};

/* Call it after each sample that is added. Without memory there is no checkpoint, and seeks are
 * only slower. */
void wl_checkpoints_offer(struct wl_model *model);

/* The last one with at most that many samples, or NULL. */
const struct wl_checkpoint *wl_checkpoints_find(const struct wl_model *model, size_t samples);

/* Sets the position, the counts and the groups, which must have been reset. */
void wl_checkpoint_restore(struct wl_model *model, const struct wl_checkpoint *checkpoint);

void wl_checkpoints_free(struct wl_model *model);

#endif
