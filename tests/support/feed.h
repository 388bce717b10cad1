/* Made-up samples for the model's tests. */
#pragma once

#include "wirelag/base/rng.h"
#include "wirelag/model/model.h"
#include "wirelag/stats/summary.h"

/* An `ok` typing key, seen 1 ms and settled 2 ms after its first byte, with no baud rate. */
struct wl_sample key_with_rtt(int64_t rtt_ns);

/* Numbers the sample, and sends it 100 ms after the one before. */
void feed_sample(struct wl_model *model, const char *label, struct wl_sample sample);
void feed_text(struct wl_model *model, enum wl_event_kind kind, int64_t time_ns, const char *name,
               const char *value);
void feed_mark(struct wl_model *model, int64_t time_ns, const char *label);

const struct wl_group *typing_group(const struct wl_model *model, const char *label);
const struct wl_summary *typing_summary(const struct wl_model *model, const char *label);

double draw_normal(struct wl_rng *rng); /* mean 0, deviation 1 */

#define assert_near(actual, expected, tolerance)                                           \
    do {                                                                                   \
        const double actual_value = (double)(actual);                                      \
        if (!(fabs(actual_value - (double)(expected)) <= (double)(tolerance)))             \
            fail_msg("%s is %.12g, not %.12g", #actual, actual_value, (double)(expected)); \
    } while (0)
