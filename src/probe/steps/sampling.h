/* What every workload does around a timed key: choosing when to send it, counting it, and learning
 * from its response when to send the next. */
#pragma once

#include "steps/step.h"

bool wl_warming_up(const struct wl_context *cx);
uint64_t wl_samples_left(const struct wl_context *cx);

/* When and what to type, if a saved session dictates it. */
struct wl_cue wl_next_cue(const struct wl_context *cx);

/* Starts zeroed. */
struct wl_pause {
    bool follows_sample; /* the last thing sent was one, so the next time is drawn from its time */
    int64_t start_ns;
    int64_t due_ns;
};

void wl_pause_start(struct wl_pause *pause, const struct wl_context *cx);

/* Done when the key is due. It is then to be sent at once, even while other output arrives: that
 * output is in step with the board's frame clock, so keys that waited for its end would be too. */
struct wl_step wl_pause(struct wl_pause *pause, const struct wl_context *cx);

/* The next timed key, which is a warm-up key while those last. */
struct wl_key wl_timed_key(const struct wl_context *cx, enum wl_workload workload, int64_t due_ns);

/* Counts it towards the block. */
void wl_count_key(const struct wl_context *cx, const struct wl_key *key);

/* The response to a key that had the line to itself is over. Its frame began at `frame_ns`. */
void wl_learn_response(const struct wl_context *cx, const struct wl_key *key, int64_t frame_ns,
                       int64_t shown_ns);
