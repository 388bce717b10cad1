/* Lost bytes: what is left must be true, and what is gone must be reported. */
#include <math.h>

#include "listing.h"
#include "support/unit.h"
#include "wirelag/base/rng.h"

static void lose(struct listing *listing, size_t at, size_t len)
{
    len = len < listing->len - at ? len : listing->len - at;
    memmove(listing->text + at, listing->text + at + len, listing->len - at - len + 1);
    listing->len -= len;
}

/* Returns how many times survived. */
static size_t check(const struct listing *listing, const struct figures *figures)
{
    struct wl_spark *spark = parse_listing(listing);
    size_t times = 0;
    for (size_t i = 0; i < wl_spark_run_count(spark); i++) {
        const struct wl_spark_run *run = wl_spark_run(spark, i);
        assert_truthful(run, figures);
        assert_true(run->complete || run->note_count > 0 || run->joined_late ||
                    run->state != WL_SPARK_FINISHED);
        times += run->time_count;
    }
    wl_spark_free(spark);
    return times;
}

static struct figures board(unsigned number)
{
    const struct figures boards[] = {manual_figures(), made_up_figures(7, 0.8),
                                     made_up_figures(8, 8), manual_figures()};
    struct figures figures = boards[number % WL_COUNT(boards)];
    figures.all_statistics = number % WL_COUNT(boards) == 3;
    return figures;
}

TEST(one_lost_byte_costs_at_most_its_own_row)
{
    for (unsigned number = 0; number < 4; number++) {
        const struct figures figures = board(number);
        struct listing intact = {0};
        print_listing(&intact, &figures);
        for (size_t at = 0; at < intact.len; at++) {
            const bool digit = intact.text[at] >= '0' && intact.text[at] <= '9';
            if (number > 0 && !digit)
                continue;
            struct listing listing = intact;
            lose(&listing, at, 1);
            if (check(&listing, &figures) + 2 < figures.rows * WL_SPARK_SERIES_COUNT)
                fail_msg("board %u, byte %zu: %.40s", number, at, intact.text + at);
        }
    }
}

/* The worst losses join the start of one number to the end of another. */
TEST(a_lost_stretch_never_gives_a_wrong_figure)
{
    const char *more = getenv("WIRELAG_TRIALS");
    const unsigned trials = more != NULL ? (unsigned)strtoul(more, NULL, 10) : 8000;
    struct wl_rng rng = {11};
    for (unsigned trial = 0; trial < trials; trial++) {
        const struct figures figures = board(trial);
        struct listing listing = {0};
        print_listing(&listing, &figures);
        size_t from = wl_rng_below(&rng, listing.len);
        size_t to = from + wl_rng_below(&rng, trial % 3 == 0 ? 200 : listing.len - from);
        const char *first = strchr(listing.text + from, '.');
        const char *second = to < listing.len ? strchr(listing.text + to, '.') : NULL;
        if (trial % 5 != 0 && first != NULL && second != NULL) {
            const size_t shift = wl_rng_below(&rng, 12);
            from = (size_t)(first - listing.text) + 4 - shift;
            to = (size_t)(second - listing.text) + 4 - shift;
        }
        lose(&listing, from, to - from);
        check(&listing, &figures);
    }
}

TEST(several_losses_in_one_run_give_no_wrong_figure)
{
    struct wl_rng rng = {12};
    for (unsigned trial = 0; trial < 1200; trial++) {
        const struct figures figures = board(trial);
        struct listing listing = {0};
        print_listing(&listing, &figures);
        for (int loss = 0; loss < 5; loss++)
            lose(&listing, wl_rng_below(&rng, listing.len), 1 + wl_rng_below(&rng, trial % 3 * 40));
        check(&listing, &figures);
    }
}

TEST(each_kind_of_loss_is_named)
{
    static const struct {
        const char *from;
        const char *to;
        size_t times;
        const char *note;
    } cases[] = {
        {"RX Processing Time: 14", ".062", 30, "scenario 3, 250 bytes"},
        {"51.044 us\r\n< Payload size: ", "2 bytes", 31, "scenario 1, 32 bytes"},
        {"48.638 us", "\r\n\tTX", 31, "scenario 1, 8 bytes"},
        {"< Payload size: 4 bytes >", "\r\n\tTX Processing Time:  49.431", 30,
         "scenario 1, 4 to 8"},
        {"Time:  48.6", "31 us", 30, "scenario 1, 4 to 8 bytes"},
        {"41.950 us", "\r\n< Payload", 30, "scenario 3, 4 bytes"},
        {"Time:  9", "7.087", 23, "scenario 1, 250 bytes"},
        {"TX Base processing time: ", "7.031", 32, "TX base"},
        {"TX Base processing time: 4", "3.062", 32, "TX base"},
    };
    const struct figures figures = manual_figures();
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        struct listing listing = {0};
        print_listing(&listing, &figures);
        lose_between(&listing, cases[i].from, cases[i].to);
        struct wl_spark *spark = parse_listing(&listing);
        const struct wl_spark_run *run = wl_spark_latest(spark);
        assert_truthful(run, &figures);
        assert_false(run->complete);
        assert_int_equal(run->time_count, cases[i].times);
        assert_contains(run->notes[0], cases[i].note);
        assert_float_equal(run->constants[WL_SPARK_TX_BASE_US], 47.031, 0.001);
        wl_spark_free(spark);
    }
}

TEST(a_lost_heading_costs_nothing)
{
    const struct figures figures = manual_figures();
    struct listing listing = {0};
    print_listing(&listing, &figures);
    lose_between(&listing, "97.838 us", "\rCurrent");
    lose_between(&listing, "87.087 us", "\rCurrent");
    assert_int_equal(check(&listing, &figures), 32);
}

TEST(a_cut_anywhere_keeps_only_true_rows)
{
    const struct figures figures = manual_figures();
    struct listing intact = {0};
    print_listing(&intact, &figures);
    for (size_t at = 1; at < intact.len; at += 3) {
        struct listing head = intact;
        struct listing tail = intact;
        lose(&head, at, intact.len);
        lose(&tail, 0, at);
        assert_in_range(check(&head, &figures) + check(&tail, &figures), 26, 32);
    }
}

TEST(a_real_outlier_is_a_result)
{
    struct figures figures = manual_figures();
    figures.times_us[WL_SPARK_1_TX][3] = 151.044;
    figures.times_us[WL_SPARK_2_RX][4] = 23.294;
    struct listing listing = {0};
    print_listing(&listing, &figures);
    assert_int_equal(check(&listing, &figures), 32);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_lost_byte_costs_at_most_its_own_row),
        cmocka_unit_test(a_lost_stretch_never_gives_a_wrong_figure),
        cmocka_unit_test(several_losses_in_one_run_give_no_wrong_figure),
        cmocka_unit_test(each_kind_of_loss_is_named),
        cmocka_unit_test(a_lost_heading_costs_nothing),
        cmocka_unit_test(a_cut_anywhere_keeps_only_true_rows),
        cmocka_unit_test(a_real_outlier_is_a_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
