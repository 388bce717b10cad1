/* Typing in phrases on a small queueing model: its summary, paired verdicts and the choice of a
 * setting. */
#include <math.h>

#include "support/feed.h"
#include "support/unit.h"
#include "wirelag/report/report.h"
#include "wirelag/stats/verdict.h"

enum { KEYS_MAX = 400, HELD_KEYS = 60, STILL_KEYS = 21, BAUD = 115200, TRIALS = 200 };
#define BYTE_NS (1e10 / BAUD)

struct board {
    const char *label;
    double fps; /* of a free-running timer */
    double buffer_bytes;
    double scroll_bytes;
    bool coalesces;
};

struct key {
    double due_ns; /* within its phrase */
    enum wl_key_kind kind;
    bool moves_rows;
    bool ends_phrase;
    const char *name;
};

struct round {
    struct key keys[KEYS_MAX];
    size_t count;
};

static void add_word(struct round *round, struct wl_rng *rng, bool after_enter)
{
    double due_ns = 0;
    const size_t len = 10 + wl_rng_below(rng, 8);
    for (size_t i = 0; i < len; i++) {
        const bool enter = after_enter && i == 0;
        round->keys[round->count++] = (struct key){
            due_ns, enter ? WL_KEY_KIND_ENTER : WL_KEY_KIND_LETTER, enter, i + 1 == len, "a"};
        due_ns += 150e6 * exp(0.6 * draw_normal(rng));
    }
}

static void add_held_key(struct round *round, const char *name)
{
    for (size_t i = 0; i < HELD_KEYS; i++)
        round->keys[round->count++] = (struct key){(double)i * 1e9 / 30, WL_KEY_KIND_SCROLL,
                                                   i >= STILL_KEYS, i + 1 == HELD_KEYS, name};
}

static struct round round_of(uint64_t seed)
{
    struct round round = {0};
    struct wl_rng rng = {seed};
    for (int word = 0; word < 8; word++)
        add_word(&round, &rng, word % 3 == 2);
    add_held_key(&round, "<Down>");
    add_held_key(&round, "<Up>");
    for (int page = 0; page < 2; page++)
        round.keys[round.count++] = (struct key){0, WL_KEY_KIND_PAGE, true, true, "<PageDown>"};
    return round;
}

/* Where the board stands within a phrase. */
struct clocks {
    double phase_ns;
    double loop_free_ns;
    double line_free_ns;
};

static void feed_key(struct wl_model *model, const char *label, const struct key *key,
                     struct wl_sample sample)
{
    struct wl_event event = wl_event_text(WL_EVENT_SAMPLE, 0, "", key->name);
    event.segment = label;
    event.sample = sample;
    event.sample.seq = wl_model_stored_count(model) + 1;
    event.sample.workload = WL_WORKLOAD_MIXED;
    event.sample.rtt_ns = event.sample.settle_ns = WL_NO_TIME;
    event.sample.key_kind = key->kind;
    event.sample.ends_phrase = key->ends_phrase;
    event.sample.baud = BAUD;
    event.sample.frame_bits = 10;
    wl_model_add(model, &event);
}

/* Draws the frame that shows key `first`, and returns the first key that it does not show. */
static size_t play_frame(struct wl_model *model, const struct round *round, size_t first,
                         const struct board *board, struct clocks *clocks, struct wl_rng *rng)
{
    const struct key *keys = round->keys;
    const double period_ns = 1e9 / board->fps;
    const double ready_ns = fmax(keys[first].due_ns, clocks->loop_free_ns);
    const double tick_ns =
        clocks->phase_ns + period_ns * ceil((ready_ns - clocks->phase_ns) / period_ns);
    size_t end = first + 1;
    bool moves_rows = keys[first].moves_rows;
    while (board->coalesces && !keys[end - 1].ends_phrase && keys[end].due_ns <= tick_ns)
        moves_rows |= keys[end++].moves_rows;
    const double bytes = moves_rows ? board->scroll_bytes : 40;
    const double drawn_ns = tick_ns + 1e6 * (1 + wl_rng_unit(rng));
    clocks->line_free_ns = fmax(drawn_ns, clocks->line_free_ns) + bytes * BYTE_NS;
    clocks->loop_free_ns = fmax(drawn_ns, clocks->line_free_ns - board->buffer_bytes * BYTE_NS);
    for (size_t i = first; i < end; i++) {
        const double until_ns = keys[i].ends_phrase ? clocks->line_free_ns : keys[i + 1].due_ns;
        feed_key(model, board->label, &keys[i],
                 (struct wl_sample){.visible_ns = (int64_t)(clocks->line_free_ns - keys[i].due_ns),
                                    .span_ns = (int64_t)(until_ns - keys[i].due_ns),
                                    .outcome = i == first ? WL_OUTCOME_OK : WL_OUTCOME_MERGED,
                                    .bytes = i == first ? (uint32_t)bytes : 0,
                                    .key_number = (uint32_t)i + 1});
    }
    return end;
}

static const struct wl_summary *play(struct wl_model *model, const struct round *round,
                                     struct board board, struct wl_rng *rng)
{
    struct clocks clocks = {0};
    for (size_t at = 0; at < round->count;) {
        if (at == 0 || round->keys[at - 1].ends_phrase)
            clocks = (struct clocks){.phase_ns = wl_rng_unit(rng) * 1e9 / board.fps};
        at = play_frame(model, round, at, &board, &clocks, rng);
    }
    const size_t segment = wl_model_find_segment(model, board.label);
    return wl_group_summary(wl_model_group(model, segment, WL_WORKLOAD_MIXED), WL_WHOLE);
}

static struct wl_model *seeded_model(const char *seed)
{
    struct wl_model *model = wl_model_new();
    require(model != NULL);
    feed_text(model, WL_EVENT_META, 0, "seed", seed);
    return model;
}

/* In how many of TRIALS one round a side shows a difference. */
static int times_shown(struct board before, struct board after, enum wl_statistic statistic)
{
    int shown = 0;
    struct wl_rng rng = {7};
    before.label = "before";
    after.label = "after";
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        const struct round round = round_of(trial);
        struct wl_model *model = seeded_model("1");
        const struct wl_summary *baseline = play(model, &round, before, &rng);
        const struct wl_summary *candidate = play(model, &round, after, &rng);
        const struct wl_verdict verdict =
            wl_verdict_latency(baseline, candidate, WL_FIGURE_VISIBLE, statistic);
        assert_true(wl_verdict_has_interval(&verdict));
        shown += wl_verdict_is_shown(&verdict);
        wl_model_free(model);
    }
    return shown;
}

TEST(equal_boards_are_seldom_called_different)
{
    static const struct board boards[] = {
        {"", 3, 4096, 1600, true},   {"", 6, 4096, 1600, true}, {"", 10, 4096, 1600, true},
        {"", 10, 16384, 1600, true}, {"", 30, 0, 1600, true},   {"", 60, 16384, 1600, true},
        {"", 15, 0, 150, true},      {"", 30, 0, 150, true},    {"", 120, 256, 150, true},
        {"", 10, 0, 150, false},     {"", 30, 0, 150, false},   {"", 60, 4096, 1600, false},
    };
    int worst = 0;
    for (size_t i = 0; i < WL_COUNT(boards); i++) {
        const int p95 = times_shown(boards[i], boards[i], WL_STATISTIC_P95);
        const int median = times_shown(boards[i], boards[i], WL_STATISTIC_MEDIAN);
        print_message("board %zu: p95 %d, median %d of %d\n", i, p95, median, TRIALS);
        worst = (int)fmax(worst, fmax(p95, median));
    }
    assert_in_range(worst, 0, TRIALS * 7 / 100);
}

TEST(one_round_a_side_decides_a_real_difference)
{
    static const struct board pairs[][2] = {
        {{"", 6, 4096, 1600, true}, {"", 60, 4096, 1600, true}},
        {{"", 6, 0, 1600, true}, {"", 4, 0, 1600, true}},
        {{"", 30, 0, 150, true}, {"", 120, 0, 150, true}},
        {{"", 60, 16384, 1600, false}, {"", 60, 16384, 1400, false}},
    };
    for (size_t i = 0; i < WL_COUNT(pairs); i++) {
        const int shown = times_shown(pairs[i][0], pairs[i][1], WL_STATISTIC_P95);
        print_message("pair %zu: %d of %d\n", i, shown, TRIALS);
        assert_in_range(shown, TRIALS * 9 / 10, TRIALS);
    }
}

TEST(the_start_of_a_round_decides_nothing)
{
    struct wl_rng rng = {1};
    struct round round = round_of(1);
    struct wl_model *model = seeded_model("1");
    const struct wl_summary *whole =
        play(model, &round, (struct board){"a", 6, 4096, 1600, true}, &rng);
    round.count -= 2 * HELD_KEYS + 2;
    const struct wl_summary *letters =
        play(model, &round, (struct board){"b", 60, 4096, 1600, true}, &rng);
    const struct wl_verdict lead = wl_outlook_of(whole, letters).lead;
    assert_int_equal(lead.statistic, WL_STATISTIC_P95);
    assert_int_equal(lead.call, WL_CALL_TOO_FEW);
    wl_model_free(model);
}

TEST(under_different_seeds_a_phrase_counts_as_one_key)
{
    const struct board board = {"a", 30, 0, 150, true};
    struct wl_rng rng = {1};
    struct wl_model *models[] = {seeded_model("1"), seeded_model("2")};
    const struct round rounds[] = {round_of(1), round_of(2)};
    const struct wl_summary *before = play(models[0], &rounds[0], board, &rng);
    const struct wl_summary *after = play(models[1], &rounds[1], board, &rng);
    assert_int_equal(before->figures[WL_FIGURE_VISIBLE].independent, 12);
    assert_int_equal(wl_outlook_of(before, after).lead.call, WL_CALL_TOO_FEW);
    wl_model_free(models[0]);
    wl_model_free(models[1]);
}

static const struct board caps[] = {
    {"fps=3", 3, 4096, 1600, true},   {"fps=6", 6, 4096, 1600, true},
    {"fps=10", 10, 4096, 1600, true}, {"fps=15", 15, 4096, 1600, true},
    {"fps=60", 60, 4096, 1600, true},
};

static struct wl_model *sweep(const struct board *boards, size_t count, uint64_t seed)
{
    const struct round round = round_of(seed);
    struct wl_rng rng = {~seed};
    struct wl_model *model = seeded_model("1");
    for (size_t i = 0; i < count; i++)
        play(model, &round, boards[i], &rng);
    return model;
}

static bool ships(const struct wl_model *model, const char *label)
{
    json_t *root = wl_report_ranking_json(model);
    const char *ship = json_string_value(json_object_get(root, "ship"));
    const bool same = ship != NULL && strcmp(ship, label) == 0;
    json_decref(root);
    return same;
}

TEST(a_sweep_names_the_best_cap)
{
    int right = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        struct wl_model *model = sweep(caps, WL_COUNT(caps), seed);
        right += ships(model, "fps=6");
        wl_model_free(model);
    }
    print_message("the best in %d of %d\n", right, TRIALS);
    assert_in_range(right, TRIALS * 95 / 100, TRIALS);
}

TEST(of_settings_that_are_as_fast_the_cheapest_that_loses_nothing_is_named)
{
    const struct key key = {.kind = WL_KEY_KIND_LETTER, .name = "a"};
    struct wl_model *model = seeded_model("1");
    for (uint32_t number = 1; number <= 250; number++) {
        struct wl_sample sample = {
            .visible_ns = 100 * WL_MS + number, .span_ns = WL_S / 30, .key_number = number};
        feed_key(model, "busy", &key, sample);
        sample.visible_ns += WL_MS;
        sample.outcome = number % 2 == 0 ? WL_OUTCOME_MERGED : WL_OUTCOME_OK;
        feed_key(model, "cheap", &key, sample);
        sample.outcome = number == 1 ? WL_OUTCOME_LOST : sample.outcome;
        feed_key(model, "lossy", &key, sample);
    }
    assert_true(ships(model, "cheap"));
    json_t *root = wl_report_ranking_json(model);
    json_t *expected = json_pack("[sss]", "busy", "cheap", "lossy");
    assert_true(json_equal(json_object_get(root, "ranking"), expected));
    json_decref(expected);
    json_decref(root);
    wl_model_free(model);
}

static void expect_text(enum wl_status (*report)(FILE *, const struct wl_model *,
                                                 struct wl_error *),
                        const struct wl_model *model, const char *part)
{
    char *text = NULL;
    size_t len = 0;
    struct wl_error err;
    FILE *out = open_memstream(&text, &len);
    require(out != NULL);
    assert_int_equal(report(out, model, &err), WL_OK);
    assert_int_equal(fclose(out), 0);
    assert_contains(text, part);
    free(text);
}

TEST(the_summary_says_what_a_typist_would_notice)
{
    static const struct key keys[] = {{0, WL_KEY_KIND_LETTER, false, false, "a"},
                                      {0, WL_KEY_KIND_LETTER, false, true, "b"},
                                      {0, WL_KEY_KIND_SCROLL, true, true, "<Down>"},
                                      {0, WL_KEY_KIND_SCROLL, true, true, "<Up>"}};
    struct wl_model *model = seeded_model("1");
    for (size_t i = 0; i < WL_COUNT(keys); i++)
        feed_key(model, "", &keys[i],
                 (struct wl_sample){.visible_ns = (int64_t)(i + 1) * 100 * WL_MS});
    expect_text(wl_report_text, model, "19 keys in 20 show within 385 ms; after a held Up the");
    expect_text(wl_report_markdown, model, "the screen needs 400 ms to catch up.");
    json_t *root = wl_report_json(model);
    double median_us = 0, max_us = 0, scroll_us = 0;
    int letters = 0;
    assert_int_equal(json_unpack(root, "{s[{s{sFsF}s{s{si}s{s{sF}}}}]}", "segments", "catch_up_us",
                                 "median", &median_us, "max", &max_us, "kinds", "letter", "count",
                                 &letters, "scroll", "visible_us", "median", &scroll_us),
                     0);
    assert_near(median_us, 300e3, 0);
    assert_near(max_us, 400e3, 0);
    assert_near(scroll_us, 350e3, 0);
    assert_int_equal(letters, 2);
    json_decref(root);
    wl_model_free(model);

    model = sweep(caps, WL_COUNT(caps), 1);
    expect_text(wl_report_ranking, model, "Ship fps=6: 19 keys in 20 show within ");
    wl_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_boards_are_seldom_called_different),
        cmocka_unit_test(one_round_a_side_decides_a_real_difference),
        cmocka_unit_test(the_start_of_a_round_decides_nothing),
        cmocka_unit_test(under_different_seeds_a_phrase_counts_as_one_key),
        cmocka_unit_test(a_sweep_names_the_best_cap),
        cmocka_unit_test(of_settings_that_are_as_fast_the_cheapest_that_loses_nothing_is_named),
        cmocka_unit_test(the_summary_says_what_a_typist_would_notice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
