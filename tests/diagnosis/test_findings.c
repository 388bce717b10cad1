/* The findings on seeded boards with planted faults. The findings benchmark tries many more. */
#include <math.h>

#include "support/fault_trials.h"
#include "support/feed.h"
#include "support/unit.h"
#include "wirelag/report/report.h"

TEST(each_fault_comes_first_with_its_cost_and_no_absent_cause)
{
    for (size_t i = 0; i < fault_count; i++) {
        const struct diagnosis diagnosis = diagnose(&faults[i], NULL, i % ADAPTER_FTDI, 1 + i);
        if (!diagnosis.first_is_right || diagnosis.names_absent_cause ||
            fabs(diagnosis.cost_error) > 0.15)
            fail_msg("%s: cost %+.2f, %s", faults[i].name, diagnosis.cost_error,
                     diagnosis.found.text);
    }
}

TEST(a_cost_takes_in_what_an_ftdis_timer_adds)
{
    static const char *const names[] = {"needless styles", "wiping", "growing sleep", "throttle"};
    for (size_t i = 0; i < WL_COUNT(names); i++) {
        const struct diagnosis diagnosis = diagnose(fault_named(names[i]), NULL, ADAPTER_FTDI, 210);
        if (!diagnosis.first_is_right || !(fabs(diagnosis.cost_error) <= 0.15))
            fail_msg("%s: cost %+.2f, %s", names[i], diagnosis.cost_error, diagnosis.found.text);
    }
}

TEST(a_healthy_board_is_told_so_behind_every_adapter)
{
    for (enum adapter_kind adapter = 0; adapter < ADAPTER_KIND_COUNT; adapter++)
        assert_contains(diagnose(NULL, NULL, adapter, 1).found.text, "The board is healthy");
}

TEST(two_faults_are_both_listed)
{
    static const char *const pairs[][2] = {
        {"stalls", "timer"}, {"repainting", "ageing"}, {"dropped letters", "dear columns"}};
    for (size_t i = 0; i < WL_COUNT(pairs); i++) {
        const struct diagnosis diagnosis =
            diagnose(fault_named(pairs[i][0]), fault_named(pairs[i][1]), ADAPTER_1_MS, 1);
        if (!diagnosis.all_are_listed || diagnosis.names_absent_cause)
            fail_msg("%s and %s: %s", pairs[i][0], pairs[i][1], diagnosis.found.text);
    }
}

TEST(a_freeze_or_a_lost_letter_in_the_flood_brings_no_false_cause)
{
    static const struct {
        const char *fault;
        uint64_t seed;
    } boards[] = {{"stalls", 1482}, {"dropped letters", 2457}};
    for (size_t i = 0; i < WL_COUNT(boards); i++) {
        const struct diagnosis diagnosis =
            diagnose(fault_named(boards[i].fault), fault_named("steady delay"), ADAPTER_1_MS,
                     boards[i].seed);
        if (!diagnosis.all_are_listed || diagnosis.names_absent_cause)
            fail_msg("%s: %s", boards[i].fault, diagnosis.found.text);
    }
}

static struct wl_phrase text_of(struct planted_board board, enum wl_finding_cause cause)
{
    struct wl_model *model = wl_model_new();
    struct wl_findings findings;
    wl_group_findings(measure_board(model, board), &findings);
    const struct wl_finding *finding = wl_findings_find(&findings, cause);
    const struct wl_phrase text = finding != NULL ? finding->text : wl_phrase("none");
    wl_model_free(model);
    return text;
}

static struct planted_board plain_board(void)
{
    return (struct planted_board){
        {.baud = 115200, .work_ns = WL_MS}, WL_WORKLOAD_TYPING, 100, .seed = 1};
}

TEST(a_stall_has_its_length_and_how_often_it_comes)
{
    struct planted_board board = plain_board();
    board.faults.stall_every = 20;
    board.faults.stall_ns = 400 * WL_MS;
    assert_contains(text_of(board, WL_FINDING_STALL).text, "freezes for 400 ms after a key");
    assert_contains(text_of(board, WL_FINDING_STALL).text, "about every 20 edits");
}

TEST(an_overflow_has_the_size_of_the_buffer)
{
    struct planted_board board = plain_board();
    board.workload = WL_WORKLOAD_PASTE;
    board.faults.work_ns = 8 * WL_MS;
    board.faults.fifo_bytes = 16;
    assert_contains(text_of(board, WL_FINDING_OVERFLOW).text, "holds about 17 bytes");
}

TEST(the_cap_is_raised_only_as_far_as_the_line_allows)
{
    struct planted_board board = plain_board();
    board.keys = 40;
    board.faults.pacing = WL_PACING_TICK;
    board.faults.period_ns = 100 * WL_MS;
    board.faults.drawing = SCRATCH_STYLED;
    assert_contains(text_of(board, WL_FINDING_FRAME_WAIT).text,
                    "Raise the cap; the line can sustain 50 fps");
    board.faults.drawing = SCRATCH_REPAINT;
    assert_contains(text_of(board, WL_FINDING_FRAME_WAIT).text,
                    "shorten those before you change the cap");
}

TEST(a_delay_is_the_firmwares_only_if_the_link_is_ruled_out)
{
    struct planted_board board = plain_board();
    board.keys = 40;
    board.faults.delay_ns = 99 * WL_MS;
    assert_contains(text_of(board, WL_FINDING_DELAY).text, "may be the firmware's or the link's");
    board.faults.adapter = ADAPTER_FTDI;
    assert_contains(text_of(board, WL_FINDING_DELAY).text, "It is the firmware's");
}

TEST(a_radios_interval_is_not_called_the_firmwares)
{
    struct planted_board board = plain_board();
    board.keys = 40;
    board.faults.pacing = WL_PACING_TICK;
    board.faults.period_ns = 100 * WL_MS;
    board.faults.delay_ns = 98 * WL_MS;
    assert_contains(text_of(board, WL_FINDING_DELAY).text, "may be the link's");
    assert_contains(text_of(board, WL_FINDING_FRAME_WAIT).text, "The clock may be the link's");
}

TEST(the_waits_for_a_slow_cap_pass_for_no_other_cause)
{
    static const struct {
        enum wl_pacing_kind kind;
        int64_t period_ns;
        enum wl_workload workload;
    } caps[] = {{WL_PACING_TICK, 500 * WL_MS, WL_WORKLOAD_TYPING},
                {WL_PACING_TICK, 167 * WL_MS, WL_WORKLOAD_MIXED},
                {WL_PACING_THROTTLE, 167 * WL_MS, WL_WORKLOAD_MIXED}};
    struct wl_model *model = wl_model_new();
    for (size_t i = 0; i < WL_COUNT(caps); i++) {
        const struct planted_board board = {
            {.baud = 921600, .pacing = caps[i].kind, .period_ns = caps[i].period_ns},
            caps[i].workload,
            60,
            .seed = 1 + i};
        struct wl_findings findings;
        wl_group_findings(measure_board(model, board), &findings);
        assert_int_equal(findings.count, 1);
        assert_int_equal(findings.items[0].cause, WL_FINDING_FRAME_WAIT);
    }
    wl_model_free(model);
}

TEST(one_round_of_real_use_shows_a_board_that_dozes)
{
    struct planted_board board = plain_board();
    board.workload = WL_WORKLOAD_MIXED;
    board.faults.drowsy_ns = 300 * WL_MS;
    assert_contains(text_of(board, WL_FINDING_WAKE_UP).text, "The first key after a pause");
}

TEST(a_backlog_shows_though_the_host_delayed_some_of_its_keys)
{
    struct wl_model *whole = wl_model_new();
    struct wl_model *model = wl_model_new();
    struct planted_board board = plain_board();
    fault_named("deep TX buffer")->plant(&board, &(struct wl_rng){1});
    board.workload = WL_WORKLOAD_REPEAT_SCROLL;
    const struct wl_group *group = measure_board(whole, board);
    for (size_t i = 0; i < wl_group_sample_count(group); i++) {
        const struct wl_record key = wl_group_sample(group, i);
        struct wl_event event = wl_event_text(WL_EVENT_SAMPLE, key.time_ns, "", "a");
        event.sample = key.sample;
        if (i % 60 < 10) {
            event.name = wl_reason_name(WL_REASON_HOST);
            event.sample.outcome = WL_OUTCOME_UNKNOWN;
            event.sample.rtt_ns = event.sample.visible_ns = event.sample.settle_ns = WL_NO_TIME;
            event.sample.bytes = 0;
        }
        wl_model_add(model, &event);
    }
    struct wl_findings findings;
    wl_model_findings(model, &findings);
    assert_int_equal(findings.items[0].cause, WL_FINDING_BACKLOG);
    assert_contains(findings.items[0].headline, "the line carries 8 fps");
    wl_model_free(model);
    wl_model_free(whole);
}

TEST(a_finding_about_a_few_keys_says_how_few)
{
    struct wl_model *model = wl_model_new();
    for (int i = 0; i < 40; i++) {
        struct wl_sample key = key_with_rtt(WL_MS);
        key.baud = 115200;
        key.frame_bits = 10;
        key.bytes = key.reference_bytes = i % 15 == 0 ? 576 : 1;
        key.settle_ns = key.visible_ns = WL_MS + llround(wl_sample_wire_ns(&key, key.bytes));
        feed_sample(model, "a", key);
    }
    struct wl_findings findings;
    wl_model_findings(model, &findings);
    assert_contains(findings.items[0].text.text, "A letter sends 576 bytes (3 times in 40)");
    wl_model_free(model);
}

TEST(held_keys_that_each_wait_for_the_next_are_not_called_healthy)
{
    struct wl_model *model = wl_model_new();
    feed_text(model, WL_EVENT_META, 0, "target", "tcp lab:2000");
    feed_text(model, WL_EVENT_META, 0, "budget", "200ms");
    for (int i = 0; i < 40; i++)
        feed_sample(model, "a", key_with_rtt(100 * WL_MS));
    struct wl_findings findings;
    wl_model_findings(model, &findings);
    assert_int_equal(findings.count, 1);
    assert_contains(findings.items[0].text.text, "Nagle's algorithm");
    wl_model_free(model);
}

TEST(a_sleep_that_grows_is_given_no_period)
{
    struct wl_model *model = wl_model_new();
    struct planted_board board = plain_board();
    board.faults.nap_ns = 10 * WL_MS;
    assert_true(wl_group_summary(measure_board(model, board), WL_WHOLE)->pacing.period_ns == 0);
    wl_model_free(model);
}

TEST(a_short_response_in_one_packet_keeps_its_split)
{
    struct wl_model *model = wl_model_new();
    struct planted_board board = plain_board();
    board.keys = 20;
    board.faults.adapter = ADAPTER_FTDI;
    assert_true(wl_group_summary(measure_board(model, board), WL_WHOLE)->split.found);
    wl_model_free(model);
}

TEST(a_summary_with_many_findings_fits_a_terminal_and_opens_with_the_worst)
{
    struct wl_model *model = wl_model_new();
    struct planted_board board = plain_board();
    board.faults = (struct board_faults){.baud = 460800,
                                         .drop_every = 30,
                                         .stall_every = 40,
                                         .stall_ns = 900 * WL_MS,
                                         .drawing = SCRATCH_REPAINT,
                                         .delay_ns = 30 * WL_MS,
                                         .growth_ns = 200 * WL_US};
    measure_board(model, board);
    char *text = NULL;
    size_t len = 0;
    FILE *out = open_memstream(&text, &len);
    require(out != NULL);
    assert_int_equal(wl_report_text(out, model, &(struct wl_error){""}), WL_OK);
    assert_int_equal(fclose(out), 0);
    size_t lines = 0;
    for (size_t i = 0; i < len; i++)
        lines += text[i] == '\n';
    if (lines > 24)
        fail_msg("%zu lines:\n%s", lines, text);
    const char *at = text;
    static const char *const parts[] = {"Keys show in", "\n  loss: ", "\n  stall: ", "\n  rtt "};
    for (size_t i = 0; i < WL_COUNT(parts); at = strstr(at, parts[i++]))
        assert_contains(at, parts[i]);
    free(text);
    wl_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fault_comes_first_with_its_cost_and_no_absent_cause),
        cmocka_unit_test(a_cost_takes_in_what_an_ftdis_timer_adds),
        cmocka_unit_test(a_healthy_board_is_told_so_behind_every_adapter),
        cmocka_unit_test(two_faults_are_both_listed),
        cmocka_unit_test(a_freeze_or_a_lost_letter_in_the_flood_brings_no_false_cause),
        cmocka_unit_test(a_stall_has_its_length_and_how_often_it_comes),
        cmocka_unit_test(an_overflow_has_the_size_of_the_buffer),
        cmocka_unit_test(the_cap_is_raised_only_as_far_as_the_line_allows),
        cmocka_unit_test(a_delay_is_the_firmwares_only_if_the_link_is_ruled_out),
        cmocka_unit_test(a_radios_interval_is_not_called_the_firmwares),
        cmocka_unit_test(the_waits_for_a_slow_cap_pass_for_no_other_cause),
        cmocka_unit_test(one_round_of_real_use_shows_a_board_that_dozes),
        cmocka_unit_test(a_backlog_shows_though_the_host_delayed_some_of_its_keys),
        cmocka_unit_test(a_finding_about_a_few_keys_says_how_few),
        cmocka_unit_test(held_keys_that_each_wait_for_the_next_are_not_called_healthy),
        cmocka_unit_test(a_sleep_that_grows_is_given_no_period),
        cmocka_unit_test(a_short_response_in_one_packet_keeps_its_split),
        cmocka_unit_test(a_summary_with_many_findings_fits_a_terminal_and_opens_with_the_worst),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
