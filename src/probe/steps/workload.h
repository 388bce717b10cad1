/* A workload is the step that takes a block's samples. Each row of WL_WORKLOADS names one. */
#ifndef WIRELAG_PROBE_WORKLOAD_H
#define WIRELAG_PROBE_WORKLOAD_H

#include "steps/step.h"

/* How far a block has got. It outlasts pauses and handshakes, which a workload's state does not. */
struct wl_progress {
    struct wl_block block;
    uint64_t sent;                     /* samples */
    uint64_t warmed;                   /* warm-up keys */
    uint64_t taken[WL_WORKLOAD_COUNT]; /* samples of each kind, where a block has several */
    uint64_t rounds;
    bool owes_undo; /* the running workload has changed the text in a way that only it can undo */
};

struct wl_workload_ops {
    /* Starts in insert mode, behind the marker, with its state zeroed. It is done when the block
     * has its samples or is interrupted, and no key is pending; the planner erases typed text.
     * If it erases the marker itself, the next workload gets a new handshake. */
    struct wl_step (*run)(void *state, struct wl_progress *progress, const struct wl_context *cx);
    size_t state_size;
    const void *settings;                                   /* for a `run` that several share */
    const char *(*lacks)(const struct wl_profile *profile); /* the keys that it needs, if any */
    bool takes_rate;
    bool works_without_screen;
};

#define WL_DECLARE_WORKLOAD(id, name, ops, note) extern const struct wl_workload_ops ops;
WL_WORKLOADS(WL_DECLARE_WORKLOAD)
extern const struct wl_workload_ops wl_action_workload;

const struct wl_workload_ops *wl_workload_ops(enum wl_workload workload);
size_t wl_workload_state_size_max(void);

static inline uint64_t wl_samples_left(const struct wl_progress *progress)
{
    return progress->block.samples == 0 ? UINT64_MAX : progress->block.samples - progress->sent;
}

#endif
