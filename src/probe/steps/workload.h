/* A workload is the step that takes a block's samples. Each row of WL_WORKLOADS names one. */
#ifndef WIRELAG_PROBE_WORKLOAD_H
#define WIRELAG_PROBE_WORKLOAD_H

#include "steps/step.h"

struct wl_workload_ops {
    /* Starts in insert mode, behind the marker, with its state zeroed. It is done when the block
     * has its samples or is interrupted, and no key is pending; the planner erases typed text. */
    struct wl_step (*run)(void *state, const struct wl_context *cx);
    size_t state_size;
    const void *settings;                                   /* for a `run` that several share */
    const char *(*lacks)(const struct wl_profile *profile); /* the keys that it needs, if any */
    bool unmarked; /* the marker is erased first, and the next workload gets a new handshake */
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
