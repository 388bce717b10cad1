/* The inside of a model: model.c changes it and queries.c reads it. */
#ifndef WIRELAG_MODEL_STATE_H
#define WIRELAG_MODEL_STATE_H

#include "notes.h"
#include "segments.h"

/* How far into its stored events the model is. Without a seek, that is all of them. */
struct wl_bookmark {
    size_t samples;
    size_t past_events;
    size_t segments;
    size_t current_segment;
    enum wl_workload current_workload;
    int64_t time_ns;
};

struct wl_model {
    struct wl_shared shared;
    struct wl_segments segments;
    struct wl_notes notes;
    struct wl_spark *spark;
    struct wl_counts counts;
    struct wl_bookmark position;
    bool keeps_history;
    struct wl_chunks history;
    struct wl_chunks checkpoints; /* only with history */
    struct wl_error problem;      /* empty while every event has been taken */
};

#endif
