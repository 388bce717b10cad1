/* Warns when --quiet looks too short, from the pauses in responses and the output after them. */
#ifndef WIRELAG_PROBE_ADVICE_H
#define WIRELAG_PROBE_ADVICE_H

#include "channel.h"

/* The warnings given in this block, and the evidence for more. Starts with only `channel` set. */
struct wl_advice {
    struct wl_channel *channel;
    int64_t response_end_ns;
    int64_t longest_pause_ns;
    unsigned long_pauses;
    unsigned responses;
    unsigned followers; /* responses with more output just past the quiet window */
    bool followed;      /* the last response is one of them */
    bool told_follower;
};

void wl_advise_on_response(struct wl_advice *advice, int64_t end_ns, int64_t longest_pause_ns);

/* More output came this long after the last response. */
void wl_advise_on_follower(struct wl_advice *advice, int64_t delay_ns);

#endif
