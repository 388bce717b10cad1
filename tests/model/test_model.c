/* What the model makes of events: counts, segments, notes, limits and seeking. */
#include <math.h>
#include <stdio.h>

#include "support/feed.h"
#include "support/unit.h"
#include "wirelag/spark/spark.h"
#include "wirelag/stats/summary.h"

TEST(each_status_counts_where_it_should)
{
    struct wl_model *model = wl_model_new();
    for (enum wl_outcome outcome = 0; outcome < WL_OUTCOME_COUNT; outcome++) {
        struct wl_sample key = key_with_rtt((10 + outcome) * WL_MS);
        key.outcome = outcome;
        key.bytes = outcome == WL_OUTCOME_MERGED || outcome == WL_OUTCOME_LOST ? 0 : 13 + outcome;
        feed_sample(model, "a", key);
    }
    const struct wl_summary *summary = typing_summary(model, "a");
    assert_int_equal(summary->counts.sent, 7);
    assert_int_equal(summary->counts.received, 5);
    assert_int_equal(summary->counts.warmup, 1);
    assert_int_equal(summary->counts.status[WL_OUTCOME_WARMUP], 0);
    assert_int_equal(summary->counts.status[WL_OUTCOME_LOST], 1);
    assert_int_equal(summary->figures[WL_FIGURE_RTT].count, 3);
    assert_int_equal(summary->figures[WL_FIGURE_RTT].max_ns, (10 + WL_OUTCOME_UNSETTLED) * WL_MS);
    assert_int_equal(summary->figures[WL_FIGURE_VISIBLE].count, 3);
    assert_int_equal(summary->figures[WL_FIGURE_SETTLE].count, 2);
    assert_near(summary->median_bytes, 13, 0);
    assert_int_equal(wl_group_sample_count(typing_group(model, "a")), 7);
    assert_int_equal(wl_model_sample_count(model), 8);
    wl_model_free(model);
}

TEST(idle_stretches_are_bytes_and_not_keys)
{
    struct wl_model *model = wl_model_new();
    struct wl_sample stretch = {.workload = WL_WORKLOAD_IDLE, .span_ns = WL_S};
    double percent = 0;
    feed_sample(model, "a", stretch);
    assert_false(wl_counts_wire_percent(wl_model_counts(model), &percent));
    stretch.baud = 9600;
    stretch.frame_bits = 12;
    feed_sample(model, "a", stretch);
    stretch.bytes = 160;
    feed_sample(model, "a", stretch);
    const struct wl_summary *summary = wl_group_summary(wl_model_next_group(model, NULL), WL_WHOLE);
    assert_int_equal(summary->counts.sent, 0);
    assert_int_equal(summary->counts.idle, 3);
    assert_int_equal(summary->figures[WL_FIGURE_RTT].count, 0);
    assert_true(summary->has_median_bytes && summary->median_bytes == 0);
    assert_true(wl_counts_wire_percent(&summary->counts, &percent));
    assert_near(percent, 10, 1e-9);
    wl_model_free(model);
}

TEST(the_budget_and_the_faults_give_the_counters)
{
    static const char *const faults[] = {"order", "payload", ""};
    struct wl_model *model = wl_model_new();
    for (size_t i = 0; i < WL_COUNT(faults); i++) {
        struct wl_event event = wl_event_text(WL_EVENT_SAMPLE, 0, faults[i], "x");
        event.sample = key_with_rtt(WL_S);
        event.sample.outcome = WL_OUTCOME_WRONG;
        wl_model_add(model, &event);
        feed_sample(model, "", key_with_rtt(50 * WL_MS + (int64_t)i));
    }
    assert_int_equal(typing_summary(model, "")->counts.order_errors, 1);
    assert_int_equal(typing_summary(model, "")->counts.payload_errors, 2);
    assert_int_equal(typing_summary(model, "")->counts.outliers, 0);
    feed_text(model, WL_EVENT_META, 0, "budget", "50ms");
    feed_sample(model, "", key_with_rtt(51 * WL_MS));
    assert_int_equal(typing_summary(model, "")->counts.outliers, 3);
    assert_int_equal(wl_model_counts(model)->outliers, 3);
    assert_int_equal(wl_group_summary(typing_group(model, ""), 2)->counts.outliers, 2);
    wl_model_free(model);
}

TEST(returning_to_a_label_adds_to_it)
{
    struct wl_model *model = wl_model_new();
    struct wl_sample erase = key_with_rtt(WL_MS);
    erase.workload = WL_WORKLOAD_ERASE;
    assert_int_equal(wl_model_current_segment(model), WL_NO_SEGMENT);
    feed_mark(model, 0, "fps=60");
    feed_sample(model, "fps=30", erase);
    feed_sample(model, "fps=60", key_with_rtt(WL_MS));
    feed_sample(model, "fps=30", key_with_rtt(WL_MS));
    feed_sample(model, "fps=60", key_with_rtt(WL_MS));
    assert_int_equal(wl_model_segment_count(model), 2);
    assert_int_equal(wl_model_current_segment(model), 0);
    char order[128] = "";
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));)
        snprintf(order + strlen(order), 32, "%s %s %zu; ", wl_group_label(group),
                 wl_workload_name(wl_group_workload(group)), wl_group_sample_count(group));
    assert_string_equal(order, "fps=60 typing 2; fps=30 typing 1; fps=30 erase 1; ");

    feed_mark(model, 0, "fps=30");
    feed_text(model, WL_EVENT_META, 0, "baud", "9600");
    wl_model_clear(model);
    assert_null(wl_model_next_group(model, NULL));
    assert_string_equal(wl_model_segment_label(model, wl_model_current_segment(model)), "fps=30");
    assert_int_equal(wl_model_find_segment(model, "fps=60"), WL_NO_SEGMENT);
    assert_string_equal(wl_model_meta(model, "baud"), "9600");
    feed_sample(model, "fps=30", key_with_rtt(WL_MS));
    assert_int_equal(wl_model_counts(model)->sent, 1);
    wl_model_free(model);
}

TEST(a_sample_reads_back_unchanged)
{
    struct wl_model *model = wl_model_new();
    struct wl_event event = wl_event_text(WL_EVENT_SAMPLE, INT64_MAX, "payload", "x");
    int64_t value = INT64_MAX;
#define FILL(id, type, member, ...) event.sample.member = (type)value--;
    WL_SAMPLE_FIELDS(FILL)
    event.sample.visible_ns = WL_NO_TIME;
    event.sample.outcome = WL_OUTCOME_WRONG;
    event.sample.workload = WL_WORKLOAD_MODES;
    event.sample.key_kind = WL_KEY_KIND_PAGE;
    wl_model_add(model, &event);
    const struct wl_record record = wl_model_sample(model, 0);
#define SAME(id, type, member, ...) assert_int_equal(record.sample.member, event.sample.member);
    WL_SAMPLE_FIELDS(SAME)
    assert_int_equal(record.reason, WL_REASON_PAYLOAD);
    assert_int_equal(record.time_ns, INT64_MAX);
    wl_model_free(model);
}

TEST(past_the_segment_limit_it_says_so_and_goes_on)
{
    struct wl_model *model = wl_model_new();
    struct wl_error err;
    for (int i = 0; i <= WL_SEGMENTS_MAX; i++) {
        char label[16];
        snprintf(label, sizeof label, "n=%d", i);
        assert_int_equal(wl_model_status(model, &err), WL_OK);
        feed_sample(model, label, key_with_rtt(WL_MS));
    }
    assert_int_equal(wl_model_status(model, &err), WL_ERR_FILE);
    assert_contains(err.text, "limit of 4096 segments");
    assert_string_equal(wl_model_warning_at(model, 0)->value, err.text);
    feed_sample(model, "n=7", key_with_rtt(WL_MS));
    assert_int_equal(typing_summary(model, "n=7")->counts.sent, 2);
    wl_model_free(model);
}

TEST(notes_replace_and_the_log_is_bounded)
{
    struct wl_model *model = wl_model_new();
    feed_text(model, WL_EVENT_WARNING, 0, "quiet", "try 60ms");
    feed_text(model, WL_EVENT_WARNING, 1, "quiet", "try 80ms");
    feed_text(model, WL_EVENT_WARNING, 2, "quiet", "try 80ms");
    assert_string_equal(wl_model_warning_at(model, 0)->value, "try 80ms");
    assert_null(wl_model_warning_at(model, 1));
    assert_int_equal(wl_model_log_count(model), 2);

    feed_text(model, WL_EVENT_LINK, 1 * WL_S, "down", "unplugged");
    feed_text(model, WL_EVENT_LINK, 2 * WL_S, "down", "still unplugged");
    feed_text(model, WL_EVENT_LINK, 4 * WL_S, "up", "back");
    assert_int_equal(wl_model_link(model)->outages, 1);
    assert_int_equal(wl_model_link(model)->outage_ns, 3 * WL_S);

    for (int i = 0; i < 3 * WL_LOG_MAX; i++)
        feed_text(model, WL_EVENT_LOG, i, "", "boot\033[2J");
    assert_int_equal(wl_model_log_count(model), WL_LOG_MAX);
    assert_int_equal(wl_model_log_at(model, 0)->time_ns, 2 * WL_LOG_MAX);
    assert_string_equal(wl_model_log_at(model, WL_LOG_MAX - 1)->text, "boot?[2J");
    assert_null(wl_model_log_at(model, WL_LOG_MAX));
    wl_model_free(model);
}

/* The first `samples` samples of one seeded session, with what comes between them. */
static void feed_session(struct wl_model *model, size_t samples)
{
    static const char *const labels[] = {"a", "b", "a", "c"};
    struct wl_rng rng = {9};
    for (size_t i = 0;; i++) {
        const int64_t time_ns = (int64_t)i * 100 * WL_MS + 1;
        if (i % 3000 == 0)
            feed_mark(model, time_ns, labels[i / 3000]);
        if (i == 500)
            feed_text(model, WL_EVENT_META, time_ns, "budget", "20ms");
        if (i == 4000)
            feed_text(model, WL_EVENT_PROFILER, time_ns, "", "Current Payload size:   2 bytes");
        if (i == samples)
            return;
        struct wl_sample key = key_with_rtt((int64_t)wl_rng_below(&rng, 33 * WL_MS));
        key.outcome = (enum wl_outcome)(i % 11 < WL_OUTCOME_COUNT && i % 5 == 0 ? i % 11 : 0);
        feed_sample(model, labels[i / 3000], key);
    }
}

static void assert_same_model(const struct wl_model *actual, const struct wl_model *expected)
{
    assert_memory_equal(wl_model_counts(actual), wl_model_counts(expected),
                        sizeof(struct wl_counts));
    assert_int_equal(wl_model_segment_count(actual), wl_model_segment_count(expected));
    assert_int_equal(wl_model_current_segment(actual), wl_model_current_segment(expected));
    assert_int_equal(wl_model_log_count(actual), wl_model_log_count(expected));
    assert_int_equal(wl_spark_run_count(wl_model_spark(actual)),
                     wl_spark_run_count(wl_model_spark(expected)));
    for (const char *label = "a\0b\0c\0"; *label != '\0'; label += 2) {
        const struct wl_stats *got = &typing_summary(actual, label)->figures[WL_FIGURE_RTT];
        const struct wl_stats *want = &typing_summary(expected, label)->figures[WL_FIGURE_RTT];
        assert_memory_equal(&typing_summary(actual, label)->counts,
                            &typing_summary(expected, label)->counts, sizeof(struct wl_counts));
        assert_int_equal(got->count, want->count);
        assert_int_equal(got->max_seq, want->max_seq);
        assert_near(got->p95.ns, want->p95.ns, 0);
        assert_near(got->stddev_ns, want->stddev_ns, 0);
    }
}

TEST(a_seek_gives_the_model_that_the_live_run_had)
{
    static const size_t stops[] = {0, 11000, 499, 500, 8999, 3000, 2999, 4000, 9001, 1, 11000};
    struct wl_model *replay = wl_model_new();
    struct wl_model *live = wl_model_new();
    wl_model_keep_history(replay);
    feed_session(replay, 11000);
    assert_int_equal(wl_spark_run_count(wl_model_spark(replay)), 1);
    for (size_t i = 0; i < WL_COUNT(stops); i++) {
        wl_model_seek(replay, stops[i], WL_NEVER);
        wl_model_reset(live);
        feed_session(live, stops[i]);
        assert_same_model(replay, live);
        assert_int_equal(wl_model_stored_count(replay), 11000);
    }
    wl_model_seek(replay, 3000, 300 * WL_S);
    assert_int_equal(wl_model_segment_count(replay), 1);
    wl_model_seek(replay, 3000, 300 * WL_S + 1);
    assert_int_equal(wl_model_segment_count(replay), 2);
    feed_sample(replay, "c", key_with_rtt(WL_MS));
    assert_int_equal(wl_model_sample_count(replay), 11001);
    wl_model_free(replay);
    wl_model_free(live);
}

TEST(every_seek_agrees_with_counting_from_the_start)
{
    struct wl_model *replay = wl_model_new();
    struct wl_model *live = wl_model_new();
    struct wl_rng rng = {4};
    wl_model_keep_history(replay);
    for (int round = 0; round < 2; round++) {
        wl_model_reset(replay);
        feed_session(replay, 11999);
        for (int i = 0; i < 30; i++) {
            const size_t stop = i < 3 ? 1023U + (size_t)i : wl_rng_below(&rng, 12000);
            wl_model_seek(replay, stop, WL_NEVER);
            wl_model_reset(live);
            feed_session(live, stop);
            assert_same_model(replay, live);
        }
    }
    wl_model_free(replay);
    wl_model_free(live);
}

TEST(the_target_says_whether_a_network_is_in_the_figures)
{
    static const struct {
        const char *target;
        bool over_network;
    } cases[] = {
        {"tcp localhost:4000", true}, {"port rfc2217://localhost:4000", true},
        {"port board", false},        {"exec vim scp://localhost/text", false},
        {"tcpdump.log", false},
    };
    struct wl_model *model = wl_model_new();
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        feed_text(model, WL_EVENT_META, 0, "target", cases[i].target);
        assert_int_equal(wl_model_settings(model)->over_network, cases[i].over_network);
    }
    wl_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_status_counts_where_it_should),
        cmocka_unit_test(idle_stretches_are_bytes_and_not_keys),
        cmocka_unit_test(the_budget_and_the_faults_give_the_counters),
        cmocka_unit_test(returning_to_a_label_adds_to_it),
        cmocka_unit_test(a_sample_reads_back_unchanged),
        cmocka_unit_test(the_target_says_whether_a_network_is_in_the_figures),
        cmocka_unit_test(past_the_segment_limit_it_says_so_and_goes_on),
        cmocka_unit_test(notes_replace_and_the_log_is_bounded),
        cmocka_unit_test(a_seek_gives_the_model_that_the_live_run_had),
        cmocka_unit_test(every_seek_agrees_with_counting_from_the_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
