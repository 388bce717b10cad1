/* The pacing of made-up sessions: adapters, changes, long runs and hostile times. */
#include <math.h>

#include "support/feed.h"
#include "support/unit.h"
#include "wirelag/stats/predict.h"

struct source {
    double period_ns;
    int64_t length_ns; /* of a response on the line */
    bool is_adapter;   /* which releases the last byte on its timer too */
};

static int64_t next_tick_ns(struct source source, int64_t time_ns)
{
    return llround(ceil((double)time_ns / source.period_ns) * source.period_ns);
}

static void feed_keys(struct wl_model *model, const char *label, struct source source, size_t count)
{
    static struct wl_rng rng = {1};
    static int64_t now_ns;
    for (size_t i = 0; i < count; i++) {
        now_ns += 80 * WL_MS + (int64_t)wl_rng_below(&rng, 128 * WL_MS);
        const int64_t first_ns = next_tick_ns(source, now_ns + WL_MS);
        struct wl_event event = wl_event_text(WL_EVENT_SAMPLE, now_ns, "", "a");
        event.segment = label;
        event.sample = key_with_rtt(first_ns - now_ns);
        event.sample.span_ns = WL_NO_TIME;
        event.sample.settle_ns =
            (source.is_adapter ? next_tick_ns(source, now_ns + WL_MS + source.length_ns)
                               : first_ns + source.length_ns) -
            now_ns;
        wl_model_add(model, &event);
    }
}

static enum wl_pacing_kind kind_of(struct source source, const char *name, const char *value)
{
    struct wl_model *model = wl_model_new();
    feed_text(model, WL_EVENT_META, 0, name, value);
    feed_keys(model, "a", source, 100);
    const struct wl_summary summary = *typing_summary(model, "a");
    assert_int_equal(summary.pacing.period_ns > 0, summary.pacing.kind != WL_PACING_UNKNOWN);
    wl_model_free(model);
    return summary.pacing.kind;
}

TEST(an_adapters_timer_is_not_taken_for_the_boards)
{
    assert_int_equal(kind_of((struct source){16e6, 3 * WL_MS, true}, "latency_timer_ms", "16"),
                     WL_PACING_UNKNOWN);
    assert_int_equal(kind_of((struct source){16e6, 0, true}, "target", "tcp lab:2000"),
                     WL_PACING_UNKNOWN);
    assert_int_equal(kind_of((struct source){8e6, 3 * WL_MS, true}, "target", "tcp lab:2000"),
                     WL_PACING_UNKNOWN);
    assert_int_equal(kind_of((struct source){16e6, 3 * WL_MS, false}, "target", "tcp lab:2000"),
                     WL_PACING_TICK);
    assert_int_equal(kind_of((struct source){16e6, 0, false}, "latency_timer_ms", "1"),
                     WL_PACING_TICK);
    assert_int_equal(kind_of((struct source){20e6, 0, false}, "target", "/dev/ttyACM0"),
                     WL_PACING_TICK);
}

TEST(each_segment_has_its_own_and_a_mixture_has_none)
{
    struct wl_model *model = wl_model_new();
    feed_keys(model, "a", (struct source){1e9 / 30, .length_ns = WL_MS}, 20000);
    feed_keys(model, "b", (struct source){1e9 / 50, .length_ns = WL_MS}, 40);
    assert_near(typing_summary(model, "a")->pacing.period_ns, 1e9 / 30, 10);
    assert_near(1e9 / typing_summary(model, "b")->pacing.period_ns, 50, 0.001);
    const struct wl_quantile *median = &typing_summary(model, "a")->figures[WL_FIGURE_RTT].median;
    assert_true(median->low_ns < 1e6 + 1e9 / 60 && median->high_ns > 1e6 + 1e9 / 60);
    assert_true(median->high_ns - median->low_ns < 0.2e6);

    feed_keys(model, "b", (struct source){1e9 / 37, .length_ns = WL_MS}, 40);
    assert_false(wl_pacing_is_known(&typing_summary(model, "b")->pacing));
    assert_near(1e9 / wl_group_summary(typing_group(model, "b"), 30)->pacing.period_ns, 37, 0.01);
    wl_model_free(model);
}

TEST(any_times_give_a_sound_answer)
{
    struct wl_model *model = wl_model_new();
    struct wl_rng rng = {5};
    for (int trial = 0; trial < 400; trial++) {
        wl_model_reset(model);
        const unsigned time_shift = 1 + (unsigned)wl_rng_below(&rng, 63);
        const unsigned rtt_shift = 2 + (unsigned)wl_rng_below(&rng, 62);
        for (int i = 0; i < 60; i++) {
            const int64_t time_ns =
                trial % 2 ? (int64_t)(wl_rng_next(&rng) >> time_shift) : i * 100 * WL_MS;
            struct wl_event event = wl_event_text(WL_EVENT_SAMPLE, time_ns, "", "a");
            event.segment = "a";
            event.sample = key_with_rtt((int64_t)(wl_rng_next(&rng) >> rtt_shift));
            event.sample.redraw_us = event.sample.held_us =
                trial % 3 ? 0 : (uint32_t)wl_rng_next(&rng);
            event.sample.baud = 9600;
            event.sample.frame_bits = 10;
            wl_model_add(model, &event);
        }
        assert_false(typing_summary(model, "a")->pacing.period_ns > 0);
        const struct wl_prediction prediction =
            wl_group_predict(typing_group(model, "a"), (struct wl_what_if){.baud = 50});
        assert_true(prediction.refusal != NULL || prediction.figures[WL_FIGURE_RTT].median_ns > 0);
    }
    wl_model_free(model);
}

TEST(settings_to_predict_for_are_read_or_refused)
{
    static const char *const bad[] = {"",
                                      "fps",
                                      "fps=",
                                      "fps=0",
                                      "fps=nan",
                                      "fps=1001",
                                      "baud=1",
                                      "baud=off",
                                      "baud=4294976896",
                                      "fps=60,",
                                      "fps=60,cap=30",
                                      "drain=on",
                                      "fps=60 baud=9600"};
    struct wl_what_if what_if;
    struct wl_error err;
    assert_int_equal(wl_what_if_parse("baud=921600,fps=59.94", &what_if, &err), WL_OK);
    assert_true(what_if.baud == 921600 && what_if.fps == 59.94);
    for (size_t i = 0; i < WL_COUNT(bad); i++) {
        assert_int_equal(wl_what_if_parse(bad[i], &what_if, &err), WL_ERR_USAGE);
        assert_contains(err.text, "give fps=N");
    }
    assert_non_null(wl_group_predict(NULL, what_if).refusal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_adapters_timer_is_not_taken_for_the_boards),
        cmocka_unit_test(each_segment_has_its_own_and_a_mixture_has_none),
        cmocka_unit_test(any_times_give_a_sound_answer),
        cmocka_unit_test(settings_to_predict_for_are_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
