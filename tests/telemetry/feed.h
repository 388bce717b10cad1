/* Made-up samples on a made-up clock, and a look at the messages that they become. */
#pragma once

#include <jansson.h>

#include "support/broker.h"
#include "support/unit.h"
#include "wirelag/telemetry/telemetry.h"

#define START_UNIX_NS (INT64_C(1700000000) * WL_S)

/* One-second intervals, a 20 ms budget, the name "bench1" and no sink. */
struct wl_telemetry_config plain_config(void);
struct wl_telemetry *must_open(const struct wl_telemetry_config *config);

/* A typed key in the segment "fps=30": visible 1 ms and settled 4 ms after its RTT, with 40 bytes
 * in 100 ms at 115200 baud. */
struct wl_event key_event(enum wl_outcome outcome, int64_t rtt_ns);
void add_key(struct wl_telemetry *telemetry, enum wl_outcome outcome, int64_t rtt_ns);

void tick(struct wl_telemetry *telemetry, int64_t session_ns);
void finish(struct wl_telemetry *telemetry, int64_t session_ns);

/* A member of "stats", which must be there. */
double stat_of(const json_t *message, const char *key);
const json_t *stats_of(const json_t *message);

/* Waits up to a minute for a condition on `status`, which is kept fresh. */
#define await_status(telemetry, sink, status, condition)                    \
    for (int64_t give_up_ns = wl_now_ns() + 60 * WL_S;                      \
         (status) = wl_telemetry_status((telemetry), (sink)), !(condition); \
         wl_poll_until(NULL, 0, wl_now_ns() + 2 * WL_MS))                   \
        if (wl_now_ns() > give_up_ns)                                       \
    fail_msg("never %s; last error: %s", #condition, (status).error)
