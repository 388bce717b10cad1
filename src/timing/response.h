/* A response is the bytes that led to a key's effect, and those that follow it without a pause of
 * the quiet window, less whatever is unasked. Keys that overlap part their bytes between frames. */
#pragma once

#include "transcript.h"

struct wl_response {
    uint64_t first; /* its first byte and its last */
    uint64_t last;
    uint32_t bytes;
    int64_t longest_pause_ns;
    bool has_gaps; /* unasked output lies within it */
};

/* The response around `effect`, among the bytes from `from` up to `to`. */
struct wl_response wl_response_around(const struct wl_transcript *transcript, uint64_t from,
                                      uint64_t effect, uint64_t to, int64_t quiet_ns);

/* The longest time from `since_ns` up to the byte `effect` in which no asked-for byte came. */
struct wl_silence {
    int64_t from_ns;
    int64_t to_ns;
};
struct wl_silence wl_longest_silence(const struct wl_transcript *transcript, int64_t since_ns,
                                     uint64_t effect);

/* What the latest response to a key by itself was like. Starts zeroed. */
struct wl_frame_habit {
    bool known;
    bool has_pauses;
    struct wl_shape lead; /* from its start up to the piece with the effect */
};

void wl_frame_habit_learn(struct wl_frame_habit *habit, const struct wl_transcript *transcript,
                          const struct wl_response *response, uint64_t effect);

struct wl_boundary {
    uint64_t byte; /* the first of the later frame; WL_NO_BYTE if one frame has both effects */
    bool is_exact;
};

/* Where the frame with the byte `later` begins, after the byte `earlier`. */
struct wl_boundary wl_frame_boundary(const struct wl_frame_habit *habit,
                                     const struct wl_transcript *transcript, uint64_t earlier,
                                     uint64_t later);
