/* Seeded trials of the probe and the model together, against boards with a frame clock, on a
 * made-up clock. The tests run a few of each and the benchmark many. */
#pragma once

#include "adapter.h"
#include "wirelag/stats/predict.h"

/* Each trial draws a crystal error within 200 ppm, and each response up to `jitter_ns` of work. */
struct paced_board {
    enum wl_pacing_kind kind;
    double fps;
    int64_t jitter_ns;
    int64_t extra_ns; /* of work for every key */
    int64_t stall_ns; /* and for some */
    double stall_share;
    bool stalls_vary; /* from nothing to twice that */
    const char *sim;  /* if set, the simulated board with such settings as "fps=60 baud=9600" */
    enum adapter_kind adapter;
    enum wl_workload workload;
    double rate_hz;
    int64_t pause_ns; /* if set, both --gap and --quiet */
    bool fast;
    bool fixed_pauses;
    bool at_random; /* keys are not aimed, and nothing is noted of erasing, as in format 1 */
};

/* Types so many keys of each kind into the emptied model, and returns its first group. */
const struct wl_group *frame_trial(struct wl_model *model, struct paced_board board, size_t keys,
                                   uint64_t seed);

/* All in percent: of a frame, of the period, or of the trials. */
struct frame_accuracy {
    double median_rms;
    double median_bias;
    double period_worst;
    double period_covered;
    double kind_right;
    double kind_wrong; /* the rest are silent */
    double cap_claimed;
    double cap_wrong; /* of another kind, or 1% further off than its interval is wide */
    double median_covered;
    double p95_covered;
};

struct frame_accuracy frame_accuracy(struct paced_board board, size_t keys, unsigned trials);

/* How often, in percent, the median rtt is called slower or faster on the second board. If `every`
 * is not 0, that is watched so often while the second's keys come in, and any call counts. */
struct frame_calls {
    double slower;
    double faster;
};

struct frame_calls frame_calls(struct paced_board first, struct paced_board second, size_t keys,
                               size_t every, unsigned trials);

/* The worst error, in percent, of a prediction's medians and p95s against the other board as it is
 * then measured; or -1 for a refusal. */
double frame_prediction_error(struct paced_board from, const char *what_if, struct paced_board to,
                              uint64_t seed);
