#include "support/unit.h"
#include "wirelag/base/error.h"
#include "wirelag/base/rng.h"
#include "wirelag/base/text.h"
#include "wirelag/screen/screen.h"

static void feed(struct wl_screen *screen, const char *text)
{
    wl_screen_feed(screen, (const uint8_t *)text, strlen(text));
}

static void assert_top_row(struct wl_screen *screen, const char *expected)
{
    char text[81] = "";
    const struct wl_cell *cells = wl_screen_cells(screen);
    for (size_t i = 0; i < 80; i++)
        text[i] = (char)(cells[i].code == 0 ? '_' : cells[i].code < 0x80 ? cells[i].code : '#');
    for (size_t len = 80; len > 0 && text[len - 1] == ' '; len--)
        text[len - 1] = '\0';
    assert_string_equal(text, expected);
}

TEST(sequences_draw_what_a_terminal_would)
{
    static const char *const cases[][2] = {
        {"abc\033[1;2HX", "aXc"},
        {"ab\033[s\033[9;9Hclock\033[uc", "abc"},
        {"-\033[4b>", "----->"},
        {"\n\033[Fa\033[4`b", "a  b"},
        {"a\033]0;title\007b\033P+q\033\\c", "abc"},
        {"ab\033[?12$p\033[>4;2m\033[?u\033[>1sc", "abc"},
        {"\033[?1049hediting\033[?1049l\033[H$", "$"},
        {"a\xff\x01\xc3\xa9\xc2\x9b\xe2z", "a#z"},
        {"\016a\017\033c\016b\033[!p\016c\0338\033[3Gd\xc3\xa9", "bcd#"},
        {"\033)0a\016q\017q", "a#q"},
        {"a\033[0;38:2::1:2:3;4:3;58:5:9mb\033[:mc", "abc"},
        {"\xe4\xb8\xad\033[2b|", "#_#_#_|"},
        {"abc\r\xe4\xb8\xad", "#_c"},
        {"\xe4\xb8\xad|\rx", "x |"},
        {"\xf0\x9f\xa5\xb2\033[b|e\xcc\x81|", "# # |e|"},
        {"gone\033cnew", "new"},
    };
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        struct wl_screen *screen = wl_screen_new(80, 24);
        feed(screen, cases[i][0]);
        assert_top_row(screen, cases[i][1]);
        wl_screen_free(screen);
    }
}

TEST(queries_are_answered_and_cut_strings_forgotten)
{
    struct wl_screen *screen = wl_screen_new(80, 24);
    feed(screen, "\033[3;7H\033[6n\033[H\033]0;cut short by a reset");
    uint8_t answer[16];
    assert_int_equal(wl_screen_take_answers(screen, answer, sizeof answer), 6);
    assert_memory_equal(answer, "\033[3;7R", 6);
    wl_screen_recover(screen, false);
    feed(screen, "boot");
    const struct wl_token token = wl_screen_step(screen, '!');
    assert_int_equal(token.kind, WL_TOKEN_GLYPH);
    assert_int_equal(token.at.column, 4);
    assert_top_row(screen, "boot!");
    wl_screen_free(screen);
}

TEST(sizes_and_known_modes_are_reported)
{
    static const char *const cases[][2] = {
        {"\033[18t", "\033[8;30;100t"},
        {"\033[14t", "\033[4;480;800t"},
        {"\033[?2048$p\033[?25;2048h\033[?2048$p",
         "\033[?2048;2$y\033[48;30;100;480;800t\033[?2048;1$y"},
        {"\033[?2026$p\033[?25l\033[?25$p\033[?7$p", "\033[?2026;2$y\033[?25;2$y\033[?7;1$y"},
        {"\033[22;0;0t\033[?12$p\033[?2048l\033[>18t", ""},
    };
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        struct wl_screen *screen = wl_screen_new(100, 30);
        feed(screen, cases[i][0]);
        char answer[64] = "";
        wl_screen_take_answers(screen, (uint8_t *)answer, sizeof answer - 1);
        assert_string_equal(answer, cases[i][1]);
        wl_screen_free(screen);
    }
}

TEST(recovering_keeps_the_picture_and_the_cursor)
{
    static const char *const noises[] = {
        "\033(0",      "\033)0\016",  "\033*0\033n",
        "\033[4h",     "\033[?2026h", "\033P1;",
        "\033[3",      "\xe4\xb8",    "\033[2;3r\033[1;3H\xff",
        "\033(0\033N",
    };
    for (size_t i = 0; i < WL_COUNT(noises); i++) {
        struct wl_screen *screen = wl_screen_new(80, 24);
        feed(screen, "> ...\033[3G");
        feed(screen, noises[i]);
        wl_screen_recover(screen, false);
        assert_false(wl_screen_held(screen));
        feed(screen, "ab\n\n\n\n");
        assert_top_row(screen, "> ab.");
        assert_int_equal(wl_screen_cursor(screen).row, 4);
        wl_screen_free(screen);
    }
}

TEST(margins_that_an_editor_set_after_the_noise_stay_until_all_is_reset)
{
    struct wl_screen *screen = wl_screen_new(80, 24);
    feed(screen, "\xff\033[1;3r");
    for (int all = 0; all < 2; all++) {
        wl_screen_recover(screen, all);
        feed(screen, "\033[H\n\n\n\n");
        assert_int_equal(wl_screen_cursor(screen).row, all ? 4 : 2);
    }
    wl_screen_free(screen);
}

TEST(colon_attributes_and_long_strings_leave_the_text_as_it_is_meant)
{
    struct wl_screen *screen = wl_screen_new(80, 24);
    feed(screen, "\033[1;38:5:2;4:3ma\033[0;48:2::9:9:9;7mb\033[4m\033[4:0m");
    for (const char *kind = "_P]"; *kind != '\0'; kind++) {
        feed(screen, (char[]){'\033', *kind, '\0'});
        for (int i = 0; i < 20000; i++)
            feed(screen, "Qk;=");
        feed(screen, "\033\\c");
    }
    assert_top_row(screen, "abccc");
    const struct wl_cell *cells = wl_screen_cells(screen);
    assert_true(cells[0].bold && cells[0].underline && cells[0].colour == 2);
    assert_true(!cells[1].bold && cells[1].inverse && cells[1].colour == -1);
    assert_false(cells[2].underline);
    wl_screen_free(screen);
}

TEST(malformed_streams_leave_a_usable_screen)
{
    static const char alphabet[] =
        "\033\033\033[[[;;::$pt?0123456789@ABCDHJKLMPSTXZbhlmnr \n\t\xe4\xb8\xad";
    struct wl_rng rng = {7};
    struct wl_screen *screen = wl_screen_new(80, 24);
    for (int round = 0; round < 300; round++) {
        for (int i = 0; i < 1000; i++) {
            const uint8_t likely = (uint8_t)alphabet[wl_rng_below(&rng, sizeof alphabet - 1)];
            const struct wl_token token =
                wl_screen_step(screen, i % 9 == 0 ? (uint8_t)wl_rng_next(&rng) : likely);
            assert_true(token.at.column < 80 && token.at.row < 24);
        }
        wl_screen_cells(screen);
        wl_screen_clear(screen);
        feed(screen, "fine");
        assert_top_row(screen, "fine");
    }
    wl_screen_free(screen);
}

static void assert_same_picture(struct wl_screen *one, struct wl_screen *other, const char *history)
{
    const struct wl_cell *a = wl_screen_cells(one);
    const struct wl_cell *b = wl_screen_cells(other);
    for (size_t i = 0; i < (size_t)wl_screen_columns(one) * wl_screen_rows(one); i++)
        if (a[i].code != b[i].code || a[i].colour != b[i].colour ||
            a[i].background != b[i].background || a[i].bold != b[i].bold ||
            a[i].underline != b[i].underline || a[i].inverse != b[i].inverse)
            fail_msg("cell %zu differs after %s", i, history);
}

/* One screen is left alone, one has snapshots taken of it, and one is restored from them. */
TEST(a_snapshot_changes_nothing_and_brings_everything_back)
{
    static const char *const pieces[] = {"q",          "text ",      "a rather long line of it",
                                         "é",          "\r",         "\n",
                                         "\t",         "\b",         "\033M",
                                         "\033[H",     "\033[3;18H", "\033[6;20H",
                                         "\033[2A",    "\033[K",     "\033[J",
                                         "\033[L",     "\033[M",     "\033[2P",
                                         "\033[2@",    "\033[3b",    "\033[2;5r",
                                         "\033[r",     "\033[1;31m", "\033[7;44m",
                                         "\033[4;92m", "\033[39m",   "\033[m",
                                         "\0337",      "\0338",      "\033[?7l",
                                         "\033[?7h",   "\033[?25l",  "\033[?25h",
                                         "\033[4h",    "\033[4l",    "\033[20h",
                                         "\033[20l",   "\033(0",     "\033(B",
                                         "\033H",      "\033[g",     "\033[?5h",
                                         "\033[?5l",

                                         "\033[?6h",   "\033[?6l"};
    struct wl_rng rng = {1};
    for (int round = 0; round < 300; round++) {
        struct wl_screen *screens[] = {wl_screen_new(20, 6), wl_screen_new(20, 6),
                                       wl_screen_new(20, 6)};
        char history[1024] = "pieces";
        for (int i = 0; i < 60; i++) {
            const size_t piece = wl_rng_below(&rng, WL_COUNT(pieces));
            wl_text_append(history, sizeof history, " %zu", piece);
            for (size_t k = 0; k < WL_COUNT(screens); k++)
                feed(screens[k], pieces[piece]);
            if (i % 20 == 9) {
                struct wl_screen_snapshot *snapshot = wl_screen_snapshot(screens[1]);
                require(snapshot != NULL);
                feed(screens[2], "\033[3;4r\033[35m\033(0other\0337");
                wl_screen_restore(screens[2], snapshot);
                free(snapshot);
            }
            assert_same_picture(screens[0], screens[1], history);
            assert_same_picture(screens[0], screens[2], history);
        }
        for (size_t k = 0; k < WL_COUNT(screens); k++)
            wl_screen_free(screens[k]);
    }
}

TEST(a_snapshot_keeps_wide_characters_and_a_pending_wrap)
{
    struct wl_screen *screen = wl_screen_new(20, 6);
    feed(screen, "日本a\033[19G語");
    free(wl_screen_snapshot(screen));
    feed(screen, "b");
    const struct wl_cell *cells = wl_screen_cells(screen);
    assert_true(cells[2].code == U'本' && cells[3].code == 0 && cells[4].code == 'a');
    assert_true(cells[18].code == U'語' && cells[20].code == 'b');
    wl_screen_free(screen);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sequences_draw_what_a_terminal_would),
        cmocka_unit_test(queries_are_answered_and_cut_strings_forgotten),
        cmocka_unit_test(sizes_and_known_modes_are_reported),
        cmocka_unit_test(recovering_keeps_the_picture_and_the_cursor),
        cmocka_unit_test(margins_that_an_editor_set_after_the_noise_stay_until_all_is_reset),
        cmocka_unit_test(colon_attributes_and_long_strings_leave_the_text_as_it_is_meant),
        cmocka_unit_test(malformed_streams_leave_a_usable_screen),
        cmocka_unit_test(a_snapshot_keeps_wide_characters_and_a_pending_wrap),
        cmocka_unit_test(a_snapshot_changes_nothing_and_brings_everything_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
