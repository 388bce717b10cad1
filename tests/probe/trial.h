/* The probe against a board, on a made-up clock. */
#pragma once

#include "support/fake_board.h"
#include "support/timed_probe.h"
#include "wirelag/sim/sim.h"

#define BYTE_NS INT64_C(86806) /* at 115200 8N1 */

enum { TRIAL_SAMPLES = 4096 };

struct trial_sample {
    struct wl_sample sample;
    int64_t sent_ns;
    uint8_t byte; /* the last of its stimulus */
    char reason[16];
};

/* A board of a test's own. `next_ns` is when it next has output, which matters up to `until_ns`. */
struct trial_board {
    void *context;
    void (*write)(void *context, const uint8_t *bytes, size_t len, int64_t now_ns);
    size_t (*read)(void *context, int64_t now_ns, uint8_t *bytes, size_t size);
    int64_t (*next_ns)(void *context, int64_t until_ns);
};

struct trial {
    struct wl_profile profile;
    struct wl_probe_config config; /* change it before the first order */
    struct timed_probe timed;
    struct wl_probe *probe;
    struct wl_sink tap; /* also gets the events, if set */
    struct fake_board board;
    struct wl_sim *sim;       /* used instead of `board` if set */
    struct trial_board other; /* likewise */
    bool board_blocked;       /* it takes no more input */
    int64_t now_ns;
    uint32_t last_id;

    struct trial_sample samples[TRIAL_SAMPLES]; /* without warm-up keys */
    size_t count;
    size_t outcomes[WL_OUTCOME_COUNT];
    size_t kinds[WL_EVENT_KIND_COUNT];
    char text[16]; /* the last word on the user's text */
    int64_t longest_stall_ns;
    char told[16384]; /* link events and warnings, as "name: value" lines */
};

struct trial *trial_new(const char *profile, struct fake_habits habits);

/* On the simulated board, with settings such as "fps=60 drain=off". */
struct trial *trial_on_sim(const char *settings);
void trial_free(struct trial *trial);

void trial_command(struct trial *trial, struct wl_probe_command order);
void trial_start(struct trial *trial, struct wl_block block);

void trial_run_for(struct trial *trial, int64_t duration_ns);
void trial_run_to_sample(struct trial *trial, size_t count);

/* Until the last order is done, or the probe has stopped. Fails the test after a made-up hour. */
void trial_finish(struct trial *trial);

/* Starts a block of typing and finishes it. */
void trial_type(struct trial *trial, uint64_t samples);

/* Stops, and returns how long that took. */
int64_t trial_stop(struct trial *trial);

/* Fails unless each key has the figures that its status promises, times and bytes are exactly the
 * fake board's truth, and every key called lost was dropped or answered too late. */
void trial_assert_truthful(const struct trial *trial);
