/* Whole frames, held against the text in screens/. After a change that is meant, run this with
 * WIRELAG_UPDATE_SCREENS=1 and read the difference before committing it. */
#include <stdio.h>

#include "stage.h"
#include "support/process.h"

static void check(struct stage *stage, const char *name, int width, int height)
{
    char path[1024];
    snprintf(path, sizeof path, "%s/tests/ui/screens/%s-%dx%d.txt", WIRELAG_SOURCE_DIR, name, width,
             height);
    const char *frame = stage_draw(stage, width, height);
    if (getenv("WIRELAG_UPDATE_SCREENS") != NULL)
        write_file(path, frame, strlen(frame));
    char *expected = read_file(path, NULL);
    require(expected != NULL);
    const bool same = strcmp(frame, expected) == 0;
    free(expected);
    if (!same) {
        fputs(frame, stderr);
        fail_msg("the frame above is not %s", path);
    }
}

STAGED(the_overview_at_each_layout)
{
    stage_session(stage);
    stage->state.file = "runs/run.csv";
    check(stage, "overview", 80, 24);
    check(stage, "overview", 160, 48);
    check(stage, "overview", 44, 14);
    check(stage, "overview", 22, 6);
    stage->canvas.ascii = true;
    check(stage, "ascii", 80, 24);
}

STAGED(the_other_views)
{
    static const char *const views[][2] = {{"2", "segments"}, {"3", "density"}, {"5", "profiler"},
                                           {"6", "details"},  {"7", "log"},     {"?", "help"}};
    stage_session(stage);
    for (size_t i = 0; i < WL_COUNT(views); i++) {
        stage_type(stage, views[i][0]);
        check(stage, views[i][1], 80, 24);
    }
}

STAGED(slow_keys_and_figures_that_disagree)
{
    stage_event(stage, WL_EVENT_META, "budget", "50ms");
    stage_mark(stage, "before");
    stage_keys(stage, 80, 10, 12, 2);
    stage_mark(stage, "rare");
    for (int i = 0; i < 16; i++) {
        stage_keys(stage, 4, 10, 12, 2);
        stage_keys(stage, 1, 10, 12, 120);
    }
    check(stage, "slow-keys", 80, 24);
    assert_contains(stage->text, "more slow keys");
    stage_mark(stage, "full");
    stage->next.bytes = 2000;
    stage_keys(stage, 40, 5, 7, 175);
    check(stage, "disagreeing", 80, 24);
    stage_type(stage, "6");
    assert_contains(stage_draw(stage, 80, 24), "182 ms   2000 bytes");
}

STAGED(the_kinds_of_key)
{
    static const double paint_ms[] = {1, 4, 6, 135, 12, 2, 141, 148};
    stage_event(stage, WL_EVENT_META, "budget", "50ms");
    for (size_t i = 0; i < WL_COUNT(paint_ms); i++) {
        stage->next.workload = (enum wl_workload)(WL_WORKLOAD_LINE_END + i);
        stage->next.bytes = (uint32_t)(paint_ms[i] * 11.5);
        stage_keys(stage, 20, 1, 2, paint_ms[i]);
    }
    stage_outcome(stage, WL_OUTCOME_LOST);
    check(stage, "kinds", 80, 24);
    assert_contains(stage_draw(stage, 110, 34), "The worst kind is page");
}

/* A new first row, one that is left alone, and twelve that are drawn again one row lower. */
static void repaint(struct stage *stage, const char *first_row)
{
    static const char text[] =
        "the quick brown fox jumps over a lazy dog; pack my box with five dozen liquor jugs";
    char items[4096] = "";
    wl_text_append(items, sizeof items, "|m\033[H|n%s", first_row);
    for (int row = 0; row < 12; row++)
        wl_text_append(items, sizeof items, "|m\033[%dH|h%.60s|s\033[K", row + 3, text + row);
    wl_text_append(items, sizeof items, "|N%s|U\nleft alone\n", first_row);
    for (int row = 0; row < 12; row++)
        wl_text_append(items, sizeof items, "|H%.60s|U\n", text + row);
    stage_response(stage, items, "edit=300;paint=1500");
}

static struct wl_style style_at(const struct stage *stage, const char *row_start)
{
    int row = 0;
    const char *found = strstr(stage->text, row_start);
    require(found != NULL);
    for (const char *at = stage->text; at <= found; at++)
        row += *at == '\n';
    return stage->canvas.cells[row * stage->canvas.width].style;
}

STAGED(the_cause_of_a_slow_key_and_its_inspector)
{
    stage_event(stage, WL_EVENT_META, "budget", "50ms");
    for (int i = 0; i < 20; i++)
        stage_response(stage, "|nx|Nx|U\n", "");
    repaint(stage, "title");
    repaint(stage, "tit");
    stage_response(stage, "|m\033[2H|nz|Ufirst row\n|Nz|U\n", "");
    stage_event(stage, WL_EVENT_WARNING, "host", "this machine was busy");
    check(stage, "cause", 80, 24);

    stage_type(stage, "8");
    assert_contains(stage_draw(stage, 80, 24), "the latest key");
    assert_contains(stage->text, "\nz\n The response:");
    assert_contains(stage->text, "cursor to row 2");
    stage_type(stage, "\x1b\r");
    check(stage, "inspector", 80, 24);
    assert_int_equal(style_at(stage, "\ntitle").attributes & WL_REVERSE, WL_REVERSE);
    assert_int_equal(style_at(stage, "\nthe quick").attributes, WL_BOLD);
    check(stage, "inspector", 130, 40);

    /* The chosen key stays while slower ones come. */
    repaint(stage, "a much longer title");
    assert_contains(stage_draw(stage, 80, 24), " #21 ok");
    stage_type(stage, "<");
    assert_contains(stage_draw(stage, 80, 24), "a typical key");
    assert_contains(stage->text, " 1 byte\n");
    stage_type(stage, "<<");
    assert_contains(stage_draw(stage, 80, 24), "slow key 3");
}

STAGED(a_frame_clock_and_the_next_cap)
{
    const int64_t frame_ns = WL_S / 30;
    stage_event(stage, WL_EVENT_META, "budget", "50ms");
    stage_mark(stage, "fps=30");
    stage->knobs[0].value = "30";
    for (int64_t i = 1; i <= 100; i++) {
        const int64_t sent_ns = i * 120 * WL_MS + (int64_t)wl_rng_below(&stage->rng, 40 * WL_MS);
        struct wl_event key = wl_event_text(WL_EVENT_SAMPLE, sent_ns, "", "a");
        key.segment = stage->label;
        key.sample = stage->next;
        key.sample.seq = (uint64_t)i;
        key.sample.rtt_ns = frame_ns - sent_ns % frame_ns + 2 * WL_MS;
        key.sample.visible_ns = key.sample.settle_ns = key.sample.rtt_ns + WL_MS;
        wl_model_add(stage->model, &key);
    }
    check(stage, "pacing", 80, 24);
    assert_contains(stage_draw(stage, 110, 34), "Predicted for fps=60");
    stage_type(stage, "6");
    assert_contains(stage_draw(stage, 80, 40), "▓ waiting for a frame ");
    assert_contains(stage->text, "▒ back 1.13 ms");
    assert_contains(stage->text, "Predicted for fps=60");
    stage->knobs[0].value = "120";
    assert_lacks(stage_draw(stage, 80, 24), "Predicted");
    stage->knobs[1].value = "off";
    stage_type(stage, "k2");
    assert_lacks(stage_draw(stage, 80, 24), "Predicted");
}

static void type_a_round(struct stage *stage, const char *label, double scroll_ms)
{
    stage_mark(stage, label);
    stage->rng.state = 7;
    stage->next.workload = WL_WORKLOAD_MIXED;
    for (uint32_t number = 1; number <= 200; number++) {
        const bool held = number > 140;
        const double wait_ms = held ? scroll_ms * (number - 140) / 60 : 0;
        struct wl_event key = wl_event_text(WL_EVENT_SAMPLE, number * 100 * WL_MS, "", "a");
        key.segment = label;
        stage->next.seq++;
        key.sample = stage->next;
        key.sample.key_kind = held ? WL_KEY_KIND_SCROLL : WL_KEY_KIND_LETTER;
        key.sample.key_number = number;
        key.sample.ends_phrase = number % 10 == 0 && (!held || number == 200);
        key.sample.rtt_ns = key.sample.settle_ns = WL_NO_TIME;
        key.sample.visible_ns = (int64_t)((5 + 60 * wl_rng_unit(&stage->rng) + wait_ms) * 1e6);
        wl_model_add(stage->model, &key);
    }
}

STAGED(real_use_under_two_caps)
{
    stage_event(stage, WL_EVENT_META, "budget", "50ms");
    stage_event(stage, WL_EVENT_META, "seed", "1");
    stage->state.workload = WL_WORKLOAD_MIXED;
    type_a_round(stage, "fps=60", 600);
    type_a_round(stage, "fps=15", 200);
    check(stage, "real-use", 80, 24);
    assert_contains(stage->text, " ms faster");
    assert_lacks(stage->text, "no data");
    assert_contains(stage_draw(stage, 140, 40), "kinds of key");
    stage_type(stage, "\r");
    assert_contains(stage_draw(stage, 80, 24), "the slowest key");
    assert_contains(stage->text, "fps=15, scroll");
}

STAGED(a_failed_flash)
{
    stage_session(stage);
    stage_event(stage, WL_EVENT_LOG, WL_LOG_COMMAND, "of an earlier flash");
    stage_event(stage, WL_EVENT_LINK, "released", "the port was released");
    stage_event(stage, WL_EVENT_LOG, WL_LOG_COMMAND, "editor.c:12: error: expected ';'");
    stage_event(stage, WL_EVENT_LOG, WL_LOG_COMMAND, "make: *** [editor.elf] Error 1");
    wl_ui_show_failed_command(stage->ui, "flash failed: its command ended with status 2");
    check(stage, "failed-flash", 80, 24);
    assert_lacks(stage->text, "earlier flash");
    stage_type(stage, "1");
    assert_lacks(stage_draw(stage, 80, 24), "expected ';'");
}

STAGED(a_failed_handshake)
{
    stage->state.phase = WL_UI_NO_EDITOR;
    stage->state.problem = "the board answers with noise; check --baud";
    check(stage, "no-editor", 80, 24);
}

STAGED(a_paused_replay_with_a_trace)
{
    static const uint8_t response[] = "\033[?25l\033[1;1Ha\033[?25h";
    const struct wl_ui_chunk chunk = {9 * WL_MS, response, sizeof response - 1};
    const struct wl_ui_replay replay = {
        400 * WL_S, 2, "a", &chunk, 1, {[92] = WL_UI_SEGMENT_STARTS, [800] = WL_UI_KEY_LOST}};
    stage_session(stage);
    stage->state.replay = &replay;
    stage->state.phase = WL_UI_HELD;
    stage->state.target = "run.csv";
    stage->state.screen = wl_screen_new(80, 24);
    wl_screen_feed(stage->state.screen, response, chunk.len);
    stage_type(stage, "4");
    check(stage, "replay", 80, 24);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        staged_test(the_overview_at_each_layout),
        staged_test(the_other_views),
        staged_test(slow_keys_and_figures_that_disagree),
        staged_test(the_kinds_of_key),
        staged_test(the_cause_of_a_slow_key_and_its_inspector),
        staged_test(a_frame_clock_and_the_next_cap),
        staged_test(real_use_under_two_caps),
        staged_test(a_failed_flash),
        staged_test(a_failed_handshake),
        staged_test(a_paused_replay_with_a_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
