/* Slow keys that lack a settle time, stalls, and unasked output. */
#include <math.h>

#include "support/feed.h"
#include "support/unit.h"
#include "wirelag/diagnosis/sentences.h"

static struct wl_model *budgeted_model(void)
{
    struct wl_model *model = wl_model_new();
    require(model != NULL);
    wl_model_keep_history(model);
    feed_text(model, WL_EVENT_META, 0, "budget", "50ms");
    return model;
}

/* `after_ns` is 0 for a stall on the last sample. */
static void feed_stall(struct wl_model *model, int64_t after_ns, const char *workload,
                       const char *length_us)
{
    const int64_t sent_ns = (int64_t)wl_model_stored_count(model) * 100 * WL_MS;
    struct wl_event event = wl_event_text(WL_EVENT_STALL, sent_ns + after_ns, workload, length_us);
    event.segment = "a";
    wl_model_add(model, &event);
}

static void feed_only_visible(struct wl_model *model, enum wl_outcome outcome, int64_t visible_ns)
{
    feed_sample(model, "a",
                (struct wl_sample){.rtt_ns = WL_NO_TIME,
                                   .visible_ns = visible_ns,
                                   .settle_ns = WL_NO_TIME,
                                   .outcome = outcome});
}

TEST(a_key_is_slow_by_the_last_figure_that_it_has)
{
    struct wl_model *model = budgeted_model();
    feed_only_visible(model, WL_OUTCOME_UNSETTLED, 10 * WL_MS);
    assert_false(wl_summary_knows_slow(typing_summary(model, "a")));
    feed_only_visible(model, WL_OUTCOME_OK, 50 * WL_MS);
    assert_true(wl_summary_knows_slow(typing_summary(model, "a")));
    assert_int_equal(typing_summary(model, "a")->counts.slow, 0);

    feed_only_visible(model, WL_OUTCOME_UNSETTLED, 60 * WL_MS);
    feed_only_visible(model, WL_OUTCOME_MERGED, 90 * WL_MS);
    feed_only_visible(model, WL_OUTCOME_OVERLAPPED, 900 * WL_MS);
    feed_sample(model, "a", key_with_rtt(70 * WL_MS));
    const struct wl_summary *summary = typing_summary(model, "a");
    assert_int_equal(summary->counts.slow, 3);
    assert_int_equal(summary->slow.slowest[0].figure, WL_FIGURE_VISIBLE);
    assert_int_equal(summary->slow.slowest[0].ns, 90 * WL_MS);
    assert_int_equal(summary->slow.slowest[1].figure, WL_FIGURE_SETTLE);
    assert_int_equal(summary->slow.slowest[1].ns, 72 * WL_MS);

    feed_text(model, WL_EVENT_META, 0, "format", "2");
    assert_int_equal(typing_summary(model, "a")->counts.slow, 1);
    assert_int_equal(wl_model_counts(model)->slow, 1);
    wl_model_free(model);
}

TEST(a_slow_sample_that_stalled_counts_once)
{
    struct wl_model *model = budgeted_model();
    feed_sample(model, "a", key_with_rtt(2 * WL_S));
    feed_stall(model, 0, "typing", "2000000");
    assert_int_equal(wl_summary_slow_count(typing_summary(model, "a")), 1);
    feed_stall(model, WL_MS, "typing", "3000000");
    const struct wl_summary *summary = typing_summary(model, "a");
    assert_int_equal(wl_summary_slow_count(summary), 2);
    assert_string_equal(wl_stalls_phrase(&summary->stalls).text,
                        "2 stalls: the board was silent for up to 3.00 s after a key (1 on an "
                        "erase or other untimed key).");

    feed_sample(model, "a", key_with_rtt(WL_MS));
    assert_int_equal(wl_group_summary(typing_group(model, "a"), 1)->stalls.count, 0);
    wl_model_free(model);
}

TEST(a_stall_is_never_dropped)
{
    struct wl_model *model = budgeted_model();
    feed_stall(model, WL_MS, "typing", "99999999999999999999");
    assert_int_equal(wl_summary_slow_count(typing_summary(model, "a")), 1);
    assert_string_equal(wl_stalls_phrase(&typing_summary(model, "a")->stalls).text,
                        "1 stall (1 on an erase or other untimed key).");

    struct wl_sample key = key_with_rtt(WL_MS);
    key.workload = WL_WORKLOAD_SCROLL;
    feed_sample(model, "a", key);
    feed_stall(model, WL_MS, "edit", "80000");
    feed_stall(model, WL_MS, "no such workload", "80000");
    assert_null(wl_model_group(model, 0, WL_WORKLOAD_EDIT));
    assert_int_equal(wl_group_stall_count(wl_model_group(model, 0, WL_WORKLOAD_SCROLL)), 2);
    wl_model_free(model);
}

TEST(a_seek_finds_the_stalls_that_there_were_then)
{
    enum { SAMPLES = 12000, EVERY = 100, SEEKS = 200 };
    struct wl_model *model = budgeted_model();
    for (int i = 1; i <= SAMPLES; i++) {
        const bool stalls_on_sample = i % (2 * EVERY) == 0;
        feed_sample(model, "a", key_with_rtt(stalls_on_sample ? WL_S : WL_MS));
        if (i % EVERY == 0)
            feed_stall(model, stalls_on_sample ? 0 : WL_MS, "typing", wl_phrase("%d", i).text);
    }
    struct wl_rng rng = {21};
    for (int i = 0; i < SEEKS; i++) {
        const size_t samples = 1 + wl_rng_next(&rng) % SAMPLES;
        wl_model_seek(model, samples, WL_NEVER);
        const struct wl_summary *summary = typing_summary(model, "a");
        const size_t stalls = samples / EVERY;
        assert_int_equal(summary->counts.sent, samples);
        assert_int_equal(summary->stalls.count, stalls);
        assert_int_equal(summary->stalls.longest_ns, (int64_t)stalls * EVERY * WL_US);
        assert_int_equal(summary->counts.slow, stalls / 2);
        assert_int_equal(wl_summary_slow_count(summary), stalls);
    }
    wl_model_free(model);
}

TEST(background_is_a_share_of_a_line_that_is_known)
{
    struct wl_model *model = budgeted_model();
    struct wl_sample key = key_with_rtt(WL_MS);
    double percent = 0;
    key.background_bytes = 500;
    feed_sample(model, "a", key);
    key.baud = 100000;
    key.frame_bits = 10;
    key.background_bytes = UINT32_MAX;
    feed_sample(model, "a", key);
    assert_false(wl_counts_background_percent(&typing_summary(model, "a")->counts, &percent));

    key.background_bytes = 250; /* of the 1,000 that its span has room for */
    feed_sample(model, "a", key);
    assert_true(wl_counts_background_percent(&typing_summary(model, "a")->counts, &percent));
    assert_near(percent, 25, 1e-9);

    feed_text(model, WL_EVENT_META, 0, WL_META_PACED, "no");
    feed_sample(model, "a", key);
    assert_false(wl_counts_background_percent(&typing_summary(model, "a")->counts, &percent));
    assert_false(wl_counts_wire_percent(wl_model_counts(model), &percent));
    wl_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_is_slow_by_the_last_figure_that_it_has),
        cmocka_unit_test(a_slow_sample_that_stalled_counts_once),
        cmocka_unit_test(a_stall_is_never_dropped),
        cmocka_unit_test(a_seek_finds_the_stalls_that_there_were_then),
        cmocka_unit_test(background_is_a_share_of_a_line_that_is_known),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
