/* What the views say about unusual sessions and failing states. */
#include <limits.h>

#include "stage.h"
#include "support/process.h"
#include "ui/chart.h"
#include "wirelag/diagnosis/findings.h"

/* The runs of bars along the bottom row of the RTT histogram. */
static int rtt_peaks(const struct stage *stage)
{
    const struct wl_canvas *canvas = &stage->canvas;
    int row = 4;
    while (canvas->cells[(row + 1) * canvas->width + 6].code == U'│')
        row++;
    int peaks = 0;
    bool in_bar = false;
    for (int x = 7; x < 79; x++) {
        const bool bar = canvas->cells[row * canvas->width + x].code == U'█';
        peaks += bar && !in_bar;
        in_bar = bar;
    }
    return peaks;
}

STAGED(one_outlier_does_not_flatten_two_peaks)
{
    stage_keys(stage, 50, 3.9, 4.1, 0.1);
    stage_keys(stage, 50, 7.9, 8.1, 0.1);
    assert_lacks(stage_draw(stage, 80, 24), "log axis");
    assert_int_equal(rtt_peaks(stage), 2);
    stage_keys(stage, 1, 2000, 2000, 0.1);
    assert_lacks(stage_draw(stage, 80, 24), "log axis");
    assert_contains(stage->text, "max 2000 ms");
    assert_contains(stage->text, "more »");
    assert_int_equal(rtt_peaks(stage), 2);
    stage_type(stage, "a");
    assert_lacks(stage_draw(stage, 80, 24), "more »");
    assert_int_equal(rtt_peaks(stage), 1);
}

STAGED(the_axis_is_logarithmic_only_where_a_histogram_would_be_squeezed)
{
    stage_mark(stage, "10 fps");
    stage_keys(stage, 100, 1, 100, 1);
    stage_mark(stage, "60 fps");
    stage_keys(stage, 100, 1, 17, 1);
    assert_lacks(stage_draw(stage, 80, 24), "log axis");
    stage_mark(stage, "repaints");
    stage_keys(stage, 100, 1, 2, 150);
    assert_contains(stage_draw(stage, 80, 24), "log axis");
}

static int cells_of(const struct stage *stage, uint32_t code)
{
    int count = 0;
    for (int i = 0; i < stage->canvas.width * 14; i++)
        count += stage->canvas.cells[i].code == code;
    return count;
}

STAGED(the_outline_hides_no_bar)
{
    stage_mark(stage, "before");
    stage_keys(stage, 400, 1, 19, 0.5);
    stage_mark(stage, "after");
    stage_keys(stage, 400, 1, 9, 0.5);
    assert_contains(stage_draw(stage, 80, 24), "outline: before");
    const struct wl_canvas *canvas = &stage->canvas;
    assert_true(cells_of(stage, U'█') > 50);
    for (int i = 0; i < canvas->width * 14; i++) {
        const uint32_t code = canvas->cells[i].code;
        const uint32_t below = canvas->cells[i + canvas->width].code;
        const bool is_on_a_bar = code >= U'▁' && code <= U'█';
        const bool is_above_an_axis = (i / canvas->width) == 7 || (i / canvas->width) == 11;
        if (is_on_a_bar && !is_above_an_axis)
            assert_int_equal(below, U'█');
    }
}

STAGED(a_saved_session_is_the_baseline_by_its_last_segment)
{
    stage_mark(stage, "first");
    stage_keys(stage, 50, 90, 90, 1);
    stage_mark(stage, "last");
    stage_keys(stage, 50, 20, 20, 1);
    struct wl_model *saved = stage->model;
    stage->state.model = stage->model = wl_model_new();
    stage->state.baseline = saved;
    stage->state.baseline_name = "monday.csv";
    stage_mark(stage, "today");
    stage_keys(stage, 50, 5, 5, 1);
    assert_contains(stage_draw(stage, 80, 24), "outline: monday.csv");
    assert_contains(stage->text, "monday.csv  20.0 ms  baseline");
    assert_contains(stage->text, "15.0 ms faster");
    stage_type(stage, "2");
    assert_contains(stage_draw(stage, 80, 24), "today against monday.csv");
    stage_type(stage, "b");
    assert_lacks(stage_draw(stage, 80, 24), "monday.csv");
    wl_model_free(saved);
}

STAGED(a_warning_leaves_with_its_segment)
{
    stage_mark(stage, "a");
    stage_keys(stage, 5, 2, 3, 1);
    stage_event(stage, WL_EVENT_WARNING, "quiet", "try --quiet 80ms");
    assert_contains(stage_draw(stage, 80, 24), "! try --quiet 80ms");
    stage_mark(stage, "b");
    stage_keys(stage, 5, 2, 3, 1);
    assert_lacks(stage_draw(stage, 80, 24), "--quiet");
    stage_type(stage, "6");
    assert_contains(stage_draw(stage, 80, 24), "in another segment: try --quiet 80ms");
    stage_event(stage, WL_EVENT_WARNING, "quiet", "try --quiet 80ms");
    assert_lacks(stage_draw(stage, 80, 24), "in another segment");
}

STAGED(a_warning_from_before_the_first_key_stays)
{
    stage_mark(stage, "a");
    stage_event(stage, WL_EVENT_WARNING, "link", "the latency timer is 16 ms");
    stage_keys(stage, 5, 2, 3, 1);
    stage_mark(stage, "b");
    stage_keys(stage, 5, 2, 3, 1);
    assert_contains(stage_draw(stage, 80, 24), "! the latency timer is 16 ms");
}

STAGED(the_first_finding_is_in_every_view)
{
    stage_event(stage, WL_EVENT_META, "budget", "50ms");
    stage_mark(stage, "a");
    for (int i = 0; i < 4; i++) {
        stage_keys(stage, 24, 2, 3, 1);
        stage_keys(stage, 1, 400, 400, 1);
        stage_event(stage, WL_EVENT_STALL, "typing", "400000");
    }
    stage_event(stage, WL_EVENT_WARNING, "busy", "this machine was busy");
    struct wl_findings findings;
    wl_model_findings(stage->model, &findings);
    require(findings.count > 0);
    const struct wl_phrase opening = wl_phrase("%.40s", findings.items[0].text.text);
    for (const char *view = "12345678"; *view != '\0'; view++) {
        stage_key(stage, *view);
        wl_ui_say(stage->ui, WL_ROLE_TEXT, "A message takes a row too.");
        if (strstr(stage_draw(stage, 80, 24), opening.text) == NULL)
            assert_contains(stage->text, findings.items[0].headline);
    }
}

TEST(an_axis_holds_all_of_its_data)
{
    struct wl_rng rng = {1};
    for (int i = 0; i < 20000; i++) {
        const double min_ns = 1000 + (double)(wl_rng_next(&rng) >> (20 + i % 44));
        const double max_ns = min_ns + (double)(wl_rng_next(&rng) >> (20 + i / 44 % 44));
        const struct wl_framing framing = {.scale = (enum wl_scale)(i % WL_SCALE_COUNT)};
        const struct wl_axis axis =
            wl_axis_choose((struct wl_extent){min_ns, max_ns, min_ns}, &framing);
        assert_true(wl_axis_place(axis, min_ns) >= -1e-9);
        assert_true(wl_axis_place(axis, max_ns) < 1);
    }
}

STAGED(zooming_says_what_is_off_the_axis)
{
    stage_keys(stage, 400, 0.5, 33.8, 1.1);
    stage_type(stage, "zz");
    assert_contains(stage_draw(stage, 80, 24), "zoom 4×");
    assert_contains(stage->text, "«");
    assert_contains(stage->text, "»");
    stage_type(stage, "<<<<<<<<<<<<");
    assert_lacks(stage_draw(stage, 80, 24), "«");
    stage_type(stage, "\x1b");
    assert_lacks(stage_draw(stage, 80, 24), "zoom");
}

STAGED(the_window_shows_only_the_latest_keys)
{
    stage_keys(stage, 200, 30, 30, 1);
    stage_keys(stage, 50, 5, 5, 1);
    assert_contains(stage_draw(stage, 80, 24), "p50 30.0   p95 30.0");
    stage_type(stage, "n");
    assert_contains(stage_draw(stage, 80, 24), "p50 5.00   p95 5.00");
    assert_contains(stage->text, "last 50 keys");
}

STAGED(the_baseline_is_picked_and_an_old_segment_shown)
{
    stage_session(stage);
    stage_type(stage, "2b1");
    assert_contains(stage_draw(stage, 80, 24), "fps=60  7.69 ms  baseline");
    assert_contains(stage->text, "9.58 ms slower");
    stage_type(stage, "2");
    stage_key(stage, WL_KEY_UP);
    stage_key(stage, WL_KEY_ENTER);
    assert_contains(stage_draw(stage, 80, 24), "fps=30: 300 keys");
    assert_contains(stage->text, "outline: fps=60");
    stage_type(stage, "\x1b");
    assert_contains(stage_draw(stage, 80, 24), "╭ 100 keys");
}

STAGED(a_segment_that_loses_keys_is_not_just_faster)
{
    stage_mark(stage, "drain=on");
    stage_keys(stage, 100, 20, 30, 1);
    stage_mark(stage, "drain=off");
    for (int i = 0; i < 25; i++) {
        stage_keys(stage, 3, 2, 3, 1);
        stage_outcome(stage, WL_OUTCOME_LOST);
    }
    assert_contains(stage_draw(stage, 80, 24), "25.0% lost");
    assert_lacks(stage->text, "faster");
}

STAGED(equal_segments_stay_undecided_under_repeated_looks)
{
    int called = 0;
    stage_type(stage, "1");
    for (int run = 0; run < 40; run++) {
        bool spoke = false;
        wl_model_reset(stage->model);
        stage_mark(stage, "a");
        stage_keys(stage, 150, 1, 30, 1);
        stage_mark(stage, "b");
        for (int look = 0; look < 50; look++) {
            stage_keys(stage, 3, 1, 30, 1);
            spoke |= strstr(stage_draw(stage, 80, 24), "faster") != NULL ||
                     strstr(stage->text, "slower") != NULL;
        }
        called += spoke;
    }
    assert_in_range(called, 0, 2);
}

STAGED(a_figure_with_no_data_is_never_a_zero)
{
    stage_outcome(stage, WL_OUTCOME_LOST);
    assert_contains(stage_draw(stage, 80, 24), "1 key · 1 lost");
    assert_contains(stage->text, "No key has been timed");
    for (const char *view = "1236"; *view != '\0'; view++) {
        stage_key(stage, *view);
        assert_lacks(stage_draw(stage, 160, 48), "0.00");
    }
}

STAGED(a_cut_label_never_reads_as_another_value)
{
    stage_mark(stage, "fps=120 baud=921600");
    stage_keys(stage, 20, 2, 3, 1);
    stage_mark(stage, "ééééééééééééééééééééééé");
    stage_keys(stage, 20, 2, 3, 1);
    assert_contains(stage_draw(stage, 160, 48), "outline: fps=120 baud=921600");
    assert_contains(stage_draw(stage, 80, 24), " fps=120 baud=921600 ");
    assert_contains(stage->text, "▸éééééééééééééééééé… ");
}

STAGED(an_empty_plot_has_no_scale_and_says_why)
{
    stage_mark(stage, "bare");
    stage_event(stage, WL_EVENT_PROFILER, "", "=== Running SWC Profiler ===");
    stage->next.rtt_ns = 2 * WL_MS;
    stage->next.settle_ns = stage->next.visible_ns = WL_NO_TIME;
    wl_model_add(stage->model, &(struct wl_event){.kind = WL_EVENT_SAMPLE,
                                                  .segment = "bare",
                                                  .name = "",
                                                  .value = "",
                                                  .sample = stage->next});
    assert_contains(stage_draw(stage, 80, 24), "SETTLE  no data");
    assert_lacks(stage->text, " 2%┤");
    stage_type(stage, "5");
    assert_contains(stage_draw(stage, 80, 24), "No times yet");
}

STAGED(every_doubt_reaches_the_screen)
{
    stage_keys(stage, 9, 2, 3, 1);
    stage_outcome(stage, WL_OUTCOME_OVERLAPPED);
    assert_contains(stage_draw(stage, 80, 24), "! 1 of 10 keys overlapped");
    stage_event(stage, WL_EVENT_WARNING, "quiet", "try --quiet 80ms");
    stage->state.sinks[2] = (struct wl_ui_sink){"mqtt: 3 dropped", true};
    stage->state.dropped_events = 4;
    stage->state.file = "run.csv";
    stage->state.file_problem = "run.csv: No space left on device";
    assert_contains(stage_draw(stage, 80, 24), "No space left on device");
    assert_contains(stage->text, "NOT SAVING");
    assert_contains(stage->text, "4 more in details");
    stage_type(stage, "6");
    assert_contains(stage_draw(stage, 80, 24), "try --quiet 80ms");
    assert_contains(stage->text, "mqtt: 3 dropped");
    assert_contains(stage->text, "4 events dropped");
}

STAGED(the_profiler_fills_in_while_no_editor_answers)
{
    stage->state.phase = WL_UI_NO_EDITOR;
    stage->state.problem = "the board is silent";
    assert_contains(stage_draw(stage, 80, 24), "No profiler output yet");
    assert_lacks(stage->text, "starts a segment");
    stage_profiler(stage, 0.2, 32);
    assert_contains(stage_draw(stage, 80, 24), "the board is silent");
    assert_contains(stage->text, "scenario 2, 32 bytes");
    assert_contains(stage->text, "   32  54.2     ●     ·     ·");
}

STAGED(the_spark_panel_waits_for_a_profiler_and_can_be_hidden)
{
    stage_keys(stage, 20, 2, 3, 1);
    assert_lacks(stage_draw(stage, 80, 24), "SPARK");
    stage_profiler(stage, 0.2, INT_MAX);
    assert_contains(stage_draw(stage, 80, 24), "╭ SPARK");
    stage_type(stage, "h1");
    assert_lacks(stage_draw(stage, 80, 24), "SPARK");
    assert_lacks(stage_draw(stage, 160, 48), "╭ SPARK");
    stage_type(stage, "h");
    assert_contains(stage_draw(stage, 80, 24), "╭ SPARK");
}

STAGED(only_a_board_that_can_be_reset_is_told_to_be)
{
    stage_type(stage, "5");
    assert_contains(stage_draw(stage, 80, 24), "R resets it");
    stage->state.resettable = false;
    assert_lacks(stage_draw(stage, 80, 24), "R resets");
}

STAGED(it_keeps_up_only_if_every_key_is_known_to)
{
    stage_keys(stage, 10, 2, 2, 1);
    assert_contains(stage_draw(stage, 80, 24), " Of the timed keys, half show within 2.50 ms");
    stage_event(stage, WL_EVENT_META, "budget", "50ms");
    assert_contains(stage_draw(stage, 80, 24),
                    " Letters keep up: half show within 2.50 ms, and all settle within 3.00 ms.");
    stage_outcome(stage, WL_OUTCOME_UNKNOWN);
    assert_lacks(stage_draw(stage, 80, 24), "keep up");
    stage_keys(stage, 1, 90, 90, 1);
    assert_contains(stage_draw(stage, 80, 24), " Stutters: 1 of 12 keys took over 50 ms");
    stage_keys(stage, 20, 90, 90, 1);
    assert_contains(stage_draw(stage, 80, 24), " Lags: 21 of 32 keys");
    stage_outcome(stage, WL_OUTCOME_LOST);
    assert_contains(stage_draw(stage, 80, 24), " Loses 1 of 33 keys; 21 of 33");
}

STAGED(a_few_keys_that_were_not_timed_leave_the_verdict)
{
    stage_event(stage, WL_EVENT_META, "budget", "50ms");
    stage_keys(stage, 8, 2, 2, 1);
    stage_outcome(stage, WL_OUTCOME_OVERLAPPED);
    assert_contains(stage_draw(stage, 80, 24), " Letters keep up");
    stage_outcome(stage, WL_OUTCOME_OVERLAPPED);
    assert_lacks(stage_draw(stage, 80, 24), "keep up");
    stage_keys(stage, 10, 2, 2, 1);
    assert_contains(stage_draw(stage, 80, 24), " Letters keep up");
    stage_outcome(stage, WL_OUTCOME_UNSETTLED);
    stage_keys(stage, 20, 2, 2, 1);
    assert_lacks(stage_draw(stage, 80, 24), "keep up");
}

STAGED(a_long_list_of_segments_keeps_the_selected_one_in_sight)
{
    static char labels[40][16];
    for (int i = 0; i < 40; i++) {
        snprintf(labels[i], sizeof labels[i], "s%02d", i);
        stage_mark(stage, labels[i]);
        stage_keys(stage, 2, 2, 3, 1);
    }
    stage_type(stage, "2");
    for (int i = 39; i >= 0; i--) {
        assert_contains(stage_draw(stage, 80, 24), wl_phrase("▸%s", labels[i]).text);
        assert_int_equal(strstr(stage->text, "▲") != NULL,
                         strstr(stage->text, "│ s00") == NULL && i > 0);
        assert_int_equal(strstr(stage->text, "▼") != NULL,
                         strstr(stage->text, "│ s39") == NULL && i < 39);
        stage_key(stage, WL_KEY_UP);
    }
}

STAGED(the_budget_follows_the_payload)
{
    stage_profiler(stage, 0.2, INT_MAX);
    stage_type(stage, "]]");
    assert_contains(stage_draw(stage, 80, 24), "120 B  71.8  61.0        89.8");
    stage_type(stage, "p6/250\r");
    assert_contains(stage_draw(stage, 80, 40), " bare  49.0  87.0        93.0");
    stage_type(stage, "p251\r");
    assert_contains(stage_draw(stage, 80, 40), "A payload is 0 to 250 bytes");
    assert_contains(stage->text, "6 B sent, 250 B received");
}

STAGED(a_short_profiler_panel_scrolls)
{
    stage_profiler(stage, 0.2, INT_MAX);
    assert_lacks(stage_draw(stage, 80, 14), "+10%");
    assert_contains(stage->text, "▼");
    for (int i = 0; i < 20; i++)
        stage_key(stage, WL_KEY_DOWN);
    assert_contains(stage_draw(stage, 80, 14), "+10%");
}

STAGED(two_profiler_runs_compare_row_by_row)
{
    stage_profiler(stage, 0.2, INT_MAX);
    stage_profiler(stage, 0.1, INT_MAX);
    stage_type(stage, "5b");
    assert_contains(stage_draw(stage, 80, 24), "run 2 of 2 against run 1");
    assert_contains(stage->text, "250   72.400 -25.40   70.000 -17.00   42.000  +0.00");
}

STAGED(the_log_follows_its_end_and_scrolls_back_to_its_start)
{
    stage_event(stage, WL_EVENT_LINK, "down", "the first entry");
    for (int i = 0; i < 100; i++)
        stage_event(stage, WL_EVENT_LOG, "", "chatter");
    stage_event(stage, WL_EVENT_LINK, "up", "the last entry");
    stage_type(stage, "7");
    assert_contains(stage_draw(stage, 80, 24), "the last entry");
    for (int i = 0; i < 10; i++) {
        stage_key(stage, WL_KEY_PAGE_UP);
        stage_draw(stage, 80, 24);
    }
    assert_contains(stage->text, "the first entry");
}

STAGED(the_board_keeps_all_its_columns_and_its_cursor_in_sight)
{
    static const char bytes[] = "top\033[24;70Hstatus line\033[22;1Hcursor";
    stage->state.screen = wl_screen_new(80, 24);
    wl_screen_feed(stage->state.screen, (const uint8_t *)bytes, sizeof bytes - 1);
    stage_type(stage, "4");
    assert_contains(stage_draw(stage, 80, 24), "\ntop\n");
    assert_contains(stage->text, " status line\n");
    assert_lacks(stage->text, "cursor");
    stage_type(stage, "i");
    assert_contains(stage_draw(stage, 80, 24), "\ncursor\n");
}

STAGED(a_row_above_the_margin_is_told_without_scrolling)
{
    char *log = read_file(WIRELAG_SOURCE_DIR "/tests/spark/fixtures/sr1120.log", NULL);
    require(log != NULL);
    char *time = strstr(log, "60.562");
    require(time != NULL);
    time[0] = '8';
    char *rest = NULL;
    for (const char *line = strtok_r(log, "\r\n", &rest); line != NULL;
         line = strtok_r(NULL, "\r\n", &rest))
        stage_event(stage, WL_EVENT_PROFILER, "", line);
    free(log);
    assert_contains(stage_draw(stage, 80, 24), "see the profiler view");
    stage_type(stage, "5");
    assert_contains(stage_draw(stage, 80, 24), "the margin is too small: scenario 1 took 80.56");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        staged_test(one_outlier_does_not_flatten_two_peaks),
        staged_test(the_axis_is_logarithmic_only_where_a_histogram_would_be_squeezed),
        staged_test(the_outline_hides_no_bar),
        staged_test(a_saved_session_is_the_baseline_by_its_last_segment),
        staged_test(a_warning_leaves_with_its_segment),
        staged_test(a_warning_from_before_the_first_key_stays),
        staged_test(the_first_finding_is_in_every_view),
        cmocka_unit_test(an_axis_holds_all_of_its_data),
        staged_test(zooming_says_what_is_off_the_axis),
        staged_test(the_window_shows_only_the_latest_keys),
        staged_test(the_baseline_is_picked_and_an_old_segment_shown),
        staged_test(a_segment_that_loses_keys_is_not_just_faster),
        staged_test(equal_segments_stay_undecided_under_repeated_looks),
        staged_test(a_figure_with_no_data_is_never_a_zero),
        staged_test(a_cut_label_never_reads_as_another_value),
        staged_test(an_empty_plot_has_no_scale_and_says_why),
        staged_test(every_doubt_reaches_the_screen),
        staged_test(the_profiler_fills_in_while_no_editor_answers),
        staged_test(the_spark_panel_waits_for_a_profiler_and_can_be_hidden),
        staged_test(only_a_board_that_can_be_reset_is_told_to_be),
        staged_test(it_keeps_up_only_if_every_key_is_known_to),
        staged_test(a_few_keys_that_were_not_timed_leave_the_verdict),
        staged_test(a_long_list_of_segments_keeps_the_selected_one_in_sight),
        staged_test(the_budget_follows_the_payload),
        staged_test(a_short_profiler_panel_scrolls),
        staged_test(two_profiler_runs_compare_row_by_row),
        staged_test(the_log_follows_its_end_and_scrolls_back_to_its_start),
        staged_test(the_board_keeps_all_its_columns_and_its_cursor_in_sight),
        staged_test(a_row_above_the_margin_is_told_without_scrolling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
