/* A host that stalls, on a made-up clock. */
#include "support/unit.h"

#include <stdio.h>

#include "trial.h"
#include "wirelag/base/rng.h"

/* The same as the measuring thread does when it gets to run again. */
static void stall_for(struct trial *trial, int64_t duration_ns)
{
    uint8_t bytes[WL_READ_MAX_BYTES];
    trial->now_ns += duration_ns;
    const size_t len = wl_sim_read(trial->sim, trial->now_ns, bytes, sizeof bytes);
    wl_probe_stalled(trial->probe, (struct wl_host_stall){trial->now_ns - duration_ns,
                                                          trial->now_ns, .read_late = len > 0});
    if (len > 0)
        wl_probe_input(trial->probe, bytes, len, trial->now_ns);
}

static struct trial *type_through_stalls(const char *board, double rate_hz, int64_t longest_ns)
{
    struct trial *trial = trial_on_sim(board);
    struct wl_rng rng = {1};
    trial_start(trial, (struct wl_block){.samples = 600, .rate_hz = rate_hz});
    trial_run_to_sample(trial, 1);
    while (trial->count < 600) {
        trial_run_for(trial, (int64_t)wl_rng_below(&rng, WL_S));
        stall_for(trial, WL_HOST_STALL_MIN_NS + (int64_t)wl_rng_below(&rng, (uint64_t)longest_ns));
    }
    return trial;
}

TEST(no_stall_gets_into_a_figure_or_loses_a_key)
{
    for (int i = 0; i < 4; i++) {
        struct trial *trial =
            type_through_stalls(i < 2 ? "fps=off profiler=off think=60ms" : "fps=off profiler=off",
                                i < 2 ? 0 : 4, i % 2 == 0 ? 10 * WL_MS : 400 * WL_MS);
        const struct wl_sample *first = &trial->samples[0].sample;
        for (size_t k = 0; k < trial->count; k++) {
            const struct wl_sample *sample = &trial->samples[k].sample;
            if (sample->outcome != WL_OUTCOME_OK)
                continue;
            assert_true(llabs(sample->rtt_ns - first->rtt_ns) < WL_HOST_STALL_MIN_NS);
            assert_true(llabs(sample->settle_ns - first->settle_ns) < WL_HOST_STALL_MIN_NS);
        }
        assert_in_range(trial->outcomes[WL_OUTCOME_UNKNOWN], 1, i % 2 == 0 ? 50 : 300);
        assert_int_equal(trial->outcomes[WL_OUTCOME_LOST], 0);
        char told[64];
        snprintf(told, sizeof told, "this machine delayed %zu key",
                 trial->outcomes[WL_OUTCOME_UNKNOWN]);
        assert_true(i % 2 == 1 || strstr(trial->told, told) != NULL);
        trial_free(trial);
    }
}

TEST(a_slow_key_is_kept_if_the_stall_hid_none_of_its_moments)
{
    /* While the board thinks, and in the middle of a long response. */
    for (int64_t after_ns = 10 * WL_MS; after_ns <= 110 * WL_MS; after_ns += 100 * WL_MS) {
        struct trial *trial = trial_on_sim("fps=off think=60ms repaint=full");
        trial_start(trial, (struct wl_block){.samples = 3});
        trial_run_to_sample(trial, 1);
        while (!wl_probe_timing(trial->probe))
            trial_run_for(trial, WL_MS);
        trial_run_for(trial, after_ns);
        stall_for(trial, 45 * WL_MS);
        trial_finish(trial);
        assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 3);
        assert_true(trial->samples[0].sample.settle_ns > 160 * WL_MS);
        assert_true(llabs(trial->samples[1].sample.settle_ns - trial->samples[0].sample.settle_ns) <
                    WL_MS);
        trial_free(trial);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_stall_gets_into_a_figure_or_loses_a_key),
        cmocka_unit_test(a_slow_key_is_kept_if_the_stall_hid_none_of_its_moments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
