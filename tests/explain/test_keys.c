/* Which responses are kept, what a group's stages come to, and how one key is described. */
#include "desk.h"
#include "support/unit.h"
#include "wirelag/base/rng.h"
#include "wirelag/diagnosis/sentences.h"

static const struct wl_group *typing_in(const struct desk *desk, const char *label)
{
    return wl_model_group(desk->model, wl_model_find_segment(desk->model, label),
                          WL_WORKLOAD_TYPING);
}

static void assert_slowest_and_typical_are_kept(const struct desk *desk, const char *label)
{
    const struct wl_group *group = typing_in(desk, label);
    const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
    assert_int_equal(summary->slow.listed, WL_SLOWEST_MAX);
    for (size_t i = 0; i < WL_SLOWEST_MAX; i++)
        assert_string_not_equal(
            wl_model_response(desk->model,
                              wl_model_find_sample(desk->model, summary->slow.slowest[i].seq)),
            "");
    const double median_ns = summary->figures[WL_FIGURE_SETTLE].median.ns;
    const size_t typical = wl_model_typical_key(desk->model, group);
    require(typical != SIZE_MAX);
    assert_in_range(wl_model_sample(desk->model, typical).sample.settle_ns,
                    (uint64_t)(0.9 * median_ns), (uint64_t)(1.1 * median_ns));
}

static struct desk *desk_with_budget(void)
{
    struct desk *desk = desk_new(true);
    const struct wl_event budget = wl_event_text(WL_EVENT_META, 0, "budget", "1ms");
    wl_model_add(desk->model, &budget);
    return desk;
}

TEST(segments_that_take_turns_keep_few_responses_and_the_right_ones)
{
    struct desk *desk = desk_with_budget();
    struct wl_rng rng = {1};
    for (int key = 0; key < 1200; key++) {
        desk->segment = key / 10 % 2 == 0 ? "a" : "b";
        desk->board_ns = (int64_t)(wl_rng_next(&rng) % 33000000);
        desk_key(desk, "x");
    }
    assert_slowest_and_typical_are_kept(desk, "a");
    assert_slowest_and_typical_are_kept(desk, "b");
    assert_in_range(desk->kept, 20, 160);
    desk_free(desk);
}

TEST(after_a_clear_the_new_slowest_are_kept)
{
    struct desk *desk = desk_with_budget();
    for (int key = 0; key < 60; key++) {
        if (key == 30)
            wl_model_clear(desk->model);
        desk->board_ns = (key < 30 ? 90 : 20) * WL_MS + key % 17 * WL_US;
        desk_key(desk, "x");
    }
    assert_slowest_and_typical_are_kept(desk, "");
    desk_free(desk);
}

TEST(a_board_that_keeps_slowing_does_not_fill_the_session)
{
    struct desk *desk = desk_new(true);
    for (int key = 0; key < 1000; key++) {
        desk->board_ns += 10 * WL_US;
        desk_key(desk, "x");
    }
    assert_in_range(desk->kept, 200, 200 + 10 * 12); /* from 4 ms to 12 ms is twelve steps of 10% */
    assert_contains(desk_describe(desk, WL_KEY_STEPS, 80), "\"x\"");
    desk_free(desk);
}

TEST(stages_and_what_they_leave_unexplained)
{
    struct desk *desk = desk_new(true);
    for (int key = 1; key <= 21; key++) {
        const struct wl_phrase stages = wl_phrase("edit=100;paint=%d;edit=50", 100 * key);
        desk->stages = stages.text;
        desk->board_ns = (100 * key + 150 + 70) * WL_US;
        desk_key(desk, "abc");
    }
    const struct wl_causes causes = wl_group_causes(typing_in(desk, ""));
    assert_string_equal(wl_cause_phrase(&causes, WL_CAUSE_STAGES).text,
                        "Median stages: edit 150 us, paint 1.10 ms; 70.0 us unexplained.");
    assert_int_equal(causes.stages[causes.stage_ids[1]].p95.ns, 2000 * WL_US);
    desk->stages = "paint=9000";
    desk_key(desk, "abc");
    assert_contains(desk_describe(desk, WL_KEY_CAUSES, 200), "so they overlap the wire");
    desk_free(desk);
}

TEST(one_key_in_full)
{
    struct desk *desk = desk_new(true);
    desk_draw(desk, "first\r\nsecond\r");
    desk->segment = "\033[1mlabel";
    desk->stages = "edit=434;paint=868";
    desk->board_ns = 20 * DESK_BYTE_NS;
    desk_key(desk, "\033[?25lxsecond\033[1;1Hfi\033[K");
    assert_string_equal(desk_describe(desk, WL_KEY_FIGURES, 60),
                        "#1 (?[1mlabel, typing): ok, rtt 1.91 ms, visible 3.91 ms,\n"
                        "settle 3.91 ms, 24 bytes\n");
    assert_string_equal(desk_describe(desk, WL_KEY_STEPS, 60),
                        " 3.91 ms  [o:other   ]  hide the cursor  <Esc>[?25l\n"
                        " 3.91 ms  [n:new     ]  \"x\"\n"
                        " 3.91 ms  [h:shifted ]  \"second\"\n"
                        " 3.91 ms  [m:movement]  cursor to row 1, column 1  <Esc>[1;1H\n"
                        " 3.91 ms  [s:same    ]  \"fi\"\n"
                        " 3.91 ms  [n:new     ]  erase the rest of the row  <Esc>[K\n");
    assert_contains(desk_describe(desk, WL_KEY_SCREEN, 60), "[s:fi][n:   ][s:   ");
    assert_contains(desk_describe(desk, WL_KEY_SCREEN, 60), "\n[n:x][h:second]\n");
    /* A column is a byte's time: the key, two stages, a pause, and the steps of the one read. */
    assert_string_equal(desk_describe(desk, WL_KEY_BAR, 45),
                        ".111112222222222.....[o:o][o:o][o:o][o:o][o:o][o:o][n:n]"
                        "[h:h][h:h][h:h][h:h][h:h][h:h][m:m][m:m][m:m][m:m][m:m][m:m]"
                        "[s:s][s:s][n:n][n:n][n:n]\n"
                        "sent                         settled, 3.91 ms\n"
                        "1=edit 2=paint n=new h=shifted s=same\n"
                        "m=movement o=other .=waiting\n");
    desk_free(desk);
}

TEST(blanks_that_stay_do_not_break_up_a_line_of_text)
{
    struct desk *desk = desk_new(true);
    assert_int_equal(desk_key(desk, "one two  three        four").same_bytes, 11);
    assert_contains(desk_describe(desk, WL_KEY_STEPS, 60), "]  \"one two  three\"\n");
    assert_contains(desk_describe(desk, WL_KEY_STEPS, 60), "[s:same    ]  \"        \"\n");
    desk_free(desk);
}

/* As from a file that was edited: anything may be in its place, and only text may come out. */
TEST(a_damaged_response_is_described_harmlessly)
{
    static const char whole[] =
        "\036o900 \033[?25l\036m1000 \033[2;3H\036n1100 x\036Uab\036Nx\n\036S漢\n";
    struct wl_rng rng = {1};
    struct desk *desk = desk_new(true);
    size_t described = 0;
    for (uint64_t seq = 1; seq <= 2000; seq++) {
        char text[sizeof whole];
        memcpy(text, whole, sizeof text);
        text[wl_rng_below(&rng, sizeof text - 1)] = (char)wl_rng_next(&rng);
        const struct wl_phrase name = wl_phrase("%d", (int)seq);
        struct wl_event key = wl_event_text(WL_EVENT_SAMPLE, 0, "", "x");
        key.sample = (struct wl_sample){.seq = seq, .settle_ns = 2 * WL_MS, .bytes = 13};
        const struct wl_event response = wl_event_text(WL_EVENT_RESPONSE, 0, name.text, text);
        wl_model_add(desk->model, &key);
        wl_model_add(desk->model, &response);
        described += *desk_describe(desk, WL_KEY_SCREEN, 80) != '\0';
        for (enum wl_key_part part = 0; part <= WL_KEY_SCREEN; part++)
            for (const char *at = desk_describe(desk, part, 80); *at != '\0';) {
                const uint32_t code = wl_next_character(&at);
                assert_true(code == '\n' || !wl_steers_terminal(code));
            }
    }
    assert_in_range(described, 500, 1900);
    desk_free(desk);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(segments_that_take_turns_keep_few_responses_and_the_right_ones),
        cmocka_unit_test(after_a_clear_the_new_slowest_are_kept),
        cmocka_unit_test(a_board_that_keeps_slowing_does_not_fill_the_session),
        cmocka_unit_test(stages_and_what_they_leave_unexplained),
        cmocka_unit_test(one_key_in_full),
        cmocka_unit_test(a_damaged_response_is_described_harmlessly),
        cmocka_unit_test(blanks_that_stay_do_not_break_up_a_line_of_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
