/* The frame-rate inference and the split of the settle time. */
#include <math.h>
#include <stdio.h>

#include "feed.h"
#include "support/unit.h"

enum { TRIALS = 400 };

static double capped_ms(double fps, struct wl_rng *rng)
{
    return 1.5 + 1000 / fps * wl_rng_unit(rng) + 0.05 * draw_normal(rng);
}

static double at_30_fps(struct wl_rng *rng)
{
    return capped_ms(30, rng);
}

static double at_240_fps(struct wl_rng *rng)
{
    return capped_ms(240, rng);
}

static double at_60_fps_with_stalls(struct wl_rng *rng)
{
    return capped_ms(60, rng) + (wl_rng_unit(rng) < 0.03 ? 20 + 500 * wl_rng_unit(rng) : 0);
}

static double at_30_fps_with_hiccups(struct wl_rng *rng)
{
    return capped_ms(30, rng) + (wl_rng_unit(rng) < 0.05 ? 20 * wl_rng_unit(rng) : 0);
}

static double bell(struct wl_rng *rng)
{
    return 30 + 5 * draw_normal(rng);
}

static double two_peaks(struct wl_rng *rng)
{
    return (wl_rng_unit(rng) < 0.5 ? 10 : 22) + 1.5 * draw_normal(rng);
}

static double three_steps(struct wl_rng *rng)
{
    return 5 + 8 * (double)wl_rng_below(rng, 3) + 0.3 * draw_normal(rng);
}

static double long_tail(struct wl_rng *rng)
{
    return 2 - 6 * log(1 - wl_rng_unit(rng));
}

static double constant(struct wl_rng *rng)
{
    (void)rng;
    return 13.2;
}

static struct wl_frame_rate infer(struct wl_model *model, double (*draw_ms)(struct wl_rng *),
                                  size_t count, struct wl_rng *rng)
{
    wl_model_clear(model);
    for (size_t i = 0; i < count; i++) {
        struct wl_sample key = key_with_rtt(llround(draw_ms(rng) * WL_MS));
        key.visible_ns = key.settle_ns = WL_NO_TIME;
        feed_sample(model, "a", key);
    }
    return typing_summary(model, "a")->frame_rate;
}

static void expect_cap(const char *name, double (*draw_ms)(struct wl_rng *), double fps,
                       size_t count, int least_percent)
{
    struct wl_model *model = wl_model_new();
    struct wl_rng rng = {count};
    int found = 0;
    int covered = 0;
    int misnamed = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const struct wl_frame_rate rate = infer(model, draw_ms, count, &rng);
        found += rate.found;
        covered += rate.found && rate.low_fps <= fps && fps <= rate.high_fps;
        misnamed += rate.round_fps != 0 && rate.round_fps != fps;
    }
    printf("%-18s %4zu keys: found %.1f%%, of those covered %.1f%%, misnamed %d\n", name, count,
           100.0 * found / TRIALS, 100.0 * covered / found, misnamed);
    assert_true(100 * found >= least_percent * TRIALS);
    assert_true(100 * covered >= 93 * found);
    assert_true(100 * misnamed <= found);
    wl_model_free(model);
}

TEST(an_even_band_gives_its_frame_rate)
{
    expect_cap("30 fps", at_30_fps, 30, 60, 60);
    expect_cap("30 fps", at_30_fps, 30, 100, 92);
    expect_cap("30 fps", at_30_fps, 30, 300, 95);
    expect_cap("240 fps", at_240_fps, 240, 100, 90);
    expect_cap("60 fps, 3% stalls", at_60_fps_with_stalls, 60, 100, 88);
    expect_cap("30 fps, 5% hiccups", at_30_fps_with_hiccups, 30, 100, 80);
}

TEST(other_shapes_give_none)
{
    static const struct {
        const char *name;
        double (*draw_ms)(struct wl_rng *);
    } shapes[] = {{"bell curve", bell},
                  {"two peaks", two_peaks},
                  {"three steps", three_steps},
                  {"long tail", long_tail},
                  {"constant", constant}};
    static const size_t counts[] = {60, 100, 300};
    struct wl_model *model = wl_model_new();
    struct wl_rng rng = {2};
    for (size_t shape = 0; shape < WL_COUNT(shapes); shape++) {
        for (size_t i = 0; i < WL_COUNT(counts); i++) {
            int found = 0;
            for (int trial = 0; trial < TRIALS; trial++)
                found += infer(model, shapes[shape].draw_ms, counts[i], &rng).found;
            printf("%-18s %4zu keys: found %.1f%%\n", shapes[shape].name, counts[i],
                   100.0 * found / TRIALS);
            assert_in_range(found, 0, counts[i] < 300 ? TRIALS / 50 : 0);
        }
    }
    wl_model_free(model);
}

TEST(it_needs_enough_keys_sent_at_random_and_no_slow_adapter)
{
    struct wl_model *model = wl_model_new();
    struct wl_rng rng = {3};
    char text[WL_SENTENCE_SIZE];
    assert_false(infer(model, at_30_fps, 49, &rng).found);
    const struct wl_frame_rate rate = infer(model, at_30_fps, 20000, &rng);
    assert_contains(wl_frame_rate_text(&rate, text), "looks like a 30 fps cap (");

    feed_text(model, WL_EVENT_META, 0, "latency_timer_ms", "16");
    assert_string_equal(wl_frame_rate_text(&typing_summary(model, "a")->frame_rate, text), "");
    wl_model_reset(model);
    for (int i = 0; i < 600; i++) {
        struct wl_sample key = key_with_rtt(llround(at_30_fps(&rng) * WL_MS));
        key.from_due = i % 2 == 0;
        key.workload = key.from_due ? WL_WORKLOAD_TYPING : WL_WORKLOAD_PASTE;
        feed_sample(model, "a", key);
    }
    assert_false(typing_summary(model, "a")->frame_rate.found);
    assert_false(
        wl_group_summary(wl_model_group(model, 0, WL_WORKLOAD_PASTE), 0)->frame_rate.found);
    wl_model_free(model);
}

/* At 100,000 baud and ten bits a frame, a byte takes 100 us. */
static struct wl_sample key_on_a_line(int64_t board_us, uint32_t bytes)
{
    struct wl_sample key = key_with_rtt((200 + board_us) * WL_US);
    key.settle_ns = key.visible_ns = (100 + board_us + 100 * (int64_t)bytes) * WL_US;
    key.bytes = bytes;
    key.baud = 100000;
    key.frame_bits = 10;
    return key;
}

static struct wl_split split_of(struct wl_sample first, struct wl_sample second)
{
    struct wl_model *model = wl_model_new();
    feed_sample(model, "a", first);
    feed_sample(model, "a", second);
    const struct wl_split split = typing_summary(model, "a")->split;
    wl_model_free(model);
    return split;
}

TEST(the_split_adds_up_and_names_the_limit)
{
    char text[WL_SENTENCE_SIZE];
    struct wl_split split = split_of(key_on_a_line(8000, 13), key_on_a_line(10000, 13));
    assert_near(split.wire_out_ns, 100 * WL_US, 1e-3);
    assert_near(split.board_ns, 9000 * WL_US, 1e-3);
    assert_near(split.wire_back_ns, 1300 * WL_US, 1e-3);
    assert_contains(wl_split_text(&split, text), "The firmware is the limit (87%");

    split = split_of(key_on_a_line(2000, 1999), key_on_a_line(2000, 1999));
    assert_near(split.board_ns, 2000 * WL_US, 1e-3);
    assert_contains(wl_split_text(&split, text), "The link is the limit (99%");

    struct wl_sample fast_clock = key_on_a_line(0, 1000);
    fast_clock.settle_ns -= WL_MS;
    split = split_of(fast_clock, fast_clock);
    assert_near(split.board_ns, 0, 0);
    assert_near(split.wire_out_ns + split.wire_back_ns, fast_clock.settle_ns, 1e-3);
}

TEST(the_split_is_silent_when_the_line_does_not_explain_the_times)
{
    const struct wl_sample key = key_on_a_line(30000, 200);
    assert_true(split_of(key, key).found);

    struct wl_sample other = key;
    other.baud = 0;
    assert_false(split_of(other, other).found);
    other.baud = 200000;
    assert_false(split_of(key, other).found);

    struct wl_sample usb = key;
    usb.settle_ns = usb.rtt_ns + 300 * WL_US;
    assert_false(split_of(usb, usb).found);

    struct wl_sample queued = key;
    queued.from_due = true;
    queued.span_ns = 20 * WL_MS;
    assert_false(split_of(queued, queued).found);
}

TEST(the_link_is_blamed_only_if_it_is_paced_and_advice_needs_slow_keys)
{
    char text[WL_SENTENCE_SIZE];
    struct wl_model *model = wl_model_new();
    feed_text(model, WL_EVENT_META, 0, "budget", "50ms");
    feed_sample(model, "echo", key_on_a_line(50, 1));
    feed_sample(model, "row", key_on_a_line(50, 80));
    feed_sample(model, "page", key_on_a_line(50, 2000));
    assert_false(typing_summary(model, "echo")->split.found);
    assert_string_equal(wl_split_text(&typing_summary(model, "row")->split, text),
                        "The link is the limit (99% of the time).");
    assert_contains(wl_split_text(&typing_summary(model, "page")->split, text), "try fewer bytes");
    feed_text(model, WL_EVENT_META, 0, "target", "exec cat");
    assert_true(typing_summary(model, "echo")->split.link_is_limit);
    wl_model_free(model);
}

TEST(a_rate_that_means_nothing_is_void_for_earlier_keys_too)
{
    struct wl_model *model = wl_model_new();
    struct wl_sample key = key_on_a_line(30000, 200);
    double percent = 0;
    key.span_ns = WL_S;
    feed_sample(model, "a", key);
    assert_true(wl_counts_wire_percent(&typing_summary(model, "a")->counts, &percent));
    feed_text(model, WL_EVENT_META, 0, WL_META_PACED, "no");
    assert_false(wl_counts_wire_percent(&typing_summary(model, "a")->counts, &percent));
    assert_false(wl_counts_wire_percent(wl_model_counts(model), &percent));
    assert_false(typing_summary(model, "a")->split.found);
    wl_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_even_band_gives_its_frame_rate),
        cmocka_unit_test(other_shapes_give_none),
        cmocka_unit_test(it_needs_enough_keys_sent_at_random_and_no_slow_adapter),
        cmocka_unit_test(the_split_adds_up_and_names_the_limit),
        cmocka_unit_test(the_split_is_silent_when_the_line_does_not_explain_the_times),
        cmocka_unit_test(the_link_is_blamed_only_if_it_is_paced_and_advice_needs_slow_keys),
        cmocka_unit_test(a_rate_that_means_nothing_is_void_for_earlier_keys_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
