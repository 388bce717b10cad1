/* What the timing has to tell the user about the line and about --quiet. Each function returns a
 * warning's sentence when it is due, or else an empty one. */
#pragma once

#include <stdbool.h>

#include "wirelag/base/phrase.h"
#include "wirelag/model/event.h"

/* Starts with only `quiet_ns` set. */
struct wl_advice {
    int64_t quiet_ns;

    unsigned long_pauses;
    int64_t longest_pause_ns;

    unsigned sequels; /* pauses in a row that began with one drawing, about equally late */
    int64_t sequel_ns;
    bool told_of_sequels;

    unsigned unasked_drawings;

    uint64_t responses;
    uint64_t early_responses;
    bool baud_is_emulated;
};

/* A response had a pause of this length inside. */
struct wl_phrase wl_advise_on_pause(struct wl_advice *advice, int64_t pause_ns);

/* After a response the board was left alone for `listened_ns`. It drew `drawings` times, the first
 * time `delay_ns` after the response. */
struct wl_phrase wl_advise_on_sequel(struct wl_advice *advice, int64_t listened_ns,
                                     unsigned drawings, int64_t delay_ns);
struct wl_phrase wl_advise_on_unasked(struct wl_advice *advice, unsigned drawings);

/* A response ended `took_ns` after its key. Sets `baud_is_emulated` with the warning. */
struct wl_phrase wl_advise_on_pace(struct wl_advice *advice, const struct wl_sample *sample,
                                   int64_t took_ns);
