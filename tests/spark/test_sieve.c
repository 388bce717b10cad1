/* Telling profiler output from an editor's. */
#include "listing.h"
#include "support/unit.h"

static enum wl_spark_match match(const char *text, size_t len, size_t *line_len)
{
    return wl_spark_match((const uint8_t *)text, len, line_len);
}

TEST(a_run_is_taken_whole_however_slowly_it_comes)
{
    for (unsigned form = 0; form < 4; form++) {
        struct figures figures = form < 2 ? manual_figures() : made_up_figures(7, 8);
        figures.all_statistics = figures.dual_radio = form % 2 == 1;
        struct listing listing = {0};
        print_listing(&listing, &figures);
        replace_text(&listing, "\r\n\nSCENARIO 3", "SWC Error ! Code: -7\n\r\r\n\nSCENARIO 3");
        const size_t steps[] = {1, 7, sizeof listing.text};
        for (size_t i = 0; i < WL_COUNT(steps); i++) {
            size_t taken = 0;
            for (size_t come = 0; come < listing.len;) {
                come = come + steps[i] < listing.len ? come + steps[i] : listing.len;
                size_t len = 0;
                enum wl_spark_match result;
                while ((result = match(listing.text + taken, come - taken, &len)) == WL_SPARK_LINE)
                    taken += len;
                assert_int_equal(result, WL_SPARK_PARTIAL);
            }
            assert_int_equal(taken, listing.len);
        }
    }
}

TEST(a_piece_ends_where_the_editor_starts)
{
    static const char *const cases[][2] = {
        {"\r\n\tTX Processing Time:  97.838 us", "\x1b[?25la"},
        {"\r\n\tTX Processing Time:  97.838 us", "\r\n\nSCENARIO 2"},
        {"\r\n\tTX Processing Time:  97.838 us", "\r\n"},
        {"\r\n\tTX Processing Time:  97.838 us\r\n", "x"},
        {"\rCurrent Payload size:  16 bytes", "s"},
        {"\r\n\n=== Running SWC Profiler ===\r\n", "q"},
        {"\r\n\n=== Running SWC Profiler ===\r\n", ""},
        {" SPI Speed: 39.995 Mbps\r\n", "\n< Processing"},
    };
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        char text[128];
        size_t len = 0;
        stpcpy(stpcpy(text, cases[i][0]), cases[i][1]);
        assert_int_equal(match(text, strlen(text), &len), WL_SPARK_LINE);
        assert_int_equal(len, strlen(cases[i][0]));
    }
}

TEST(editor_bytes_and_damaged_lines_do_not_pass)
{
    static const char *const cases[] = {
        "a",
        "\x1b[2J",
        "\r\nhello",
        " x",
        "\r\n< Payload size: 4 bytes\x1b",
        "/byte",
        "\r\n\tRX Processing Time: 40.062 us",
        "\r\n\tTX Processing Time:  48.23 us",
        "\rCurrent Payload size: 28 bytes",
    };
    size_t len = 0;
    for (size_t i = 0; i < WL_COUNT(cases); i++)
        assert_int_equal(match(cases[i], strlen(cases[i]), &len), WL_SPARK_NO);
    assert_true(wl_spark_resembles(cases[6], strlen(cases[6])));
    assert_false(wl_spark_resembles(cases[2], strlen(cases[2])));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_is_taken_whole_however_slowly_it_comes),
        cmocka_unit_test(a_piece_ends_where_the_editor_starts),
        cmocka_unit_test(editor_bytes_and_damaged_lines_do_not_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
