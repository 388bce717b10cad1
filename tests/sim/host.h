/* A host on a made-up clock, with a terminal that shows what the simulated board sends. */
#pragma once

#include "support/unit.h"
#include "wirelag/screen/screen.h"
#include "wirelag/sim/sim.h"

#define BYTE_NS INT64_C(86806) /* at 115200 8N1 */

struct host {
    struct wl_sim *sim;
    struct wl_screen *screen;
    int64_t now_ns;

    /* What has arrived since the last write, and when. */
    char bytes[32768];
    int64_t arrival_ns[32768];
    size_t len;
    int64_t sent_ns;
    char row[WL_SIM_COLUMNS + 1];
};

/* The defaults without the profiler, then settings separated by spaces. It starts at time 0. */
struct host *host_new(const char *settings);

/* The same, with the board in insert mode and quiet. */
struct host *host_inserting(const char *settings);
void host_free(struct host *host);

void host_write(struct host *host, const char *keys);
void host_wait(struct host *host, int64_t duration_ns);

/* Writes, then waits for five seconds. */
void host_type(struct host *host, const char *keys);

/* From the last write to the first byte, and to the last. */
int64_t host_rtt_ns(const struct host *host);
int64_t host_settle_ns(const struct host *host);

/* Without trailing spaces; valid until the next call. */
const char *host_row(struct host *host, size_t row);

#define assert_near(value, expected, margin) \
    assert_in_range((value), (expected) - (margin), (expected) + (margin))
