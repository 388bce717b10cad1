#include "support/unit.h"

#include "wirelag/error.h"
#include "wirelag/rng.h"
#include "wirelag/screen.h"

static void feed(struct wl_screen *screen, const char *text)
{
    wl_screen_feed(screen, (const uint8_t *)text, strlen(text));
}

static void assert_top_row(struct wl_screen *screen, const char *expected)
{
    char text[81] = "";
    const struct wl_cell *cells = wl_screen_cells(screen);
    for (size_t i = 0; i < 80; i++)
        text[i] = (char)(cells[i].code < 0x80 ? cells[i].code : '#');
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
    wl_screen_reset_parser(screen);
    feed(screen, "boot");
    const struct wl_token token = wl_screen_step(screen, '!');
    assert_int_equal(token.kind, WL_TOKEN_GLYPH);
    assert_int_equal(token.at.column, 4);
    assert_top_row(screen, "boot!");
    wl_screen_free(screen);
}

TEST(malformed_streams_leave_a_usable_screen)
{
    static const char alphabet[] =
        "\033\033\033[[[;;?0123456789@ABCDHJKLMPSTXZbhlmnr \n\t\xe4\xb8\xad";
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sequences_draw_what_a_terminal_would),
        cmocka_unit_test(queries_are_answered_and_cut_strings_forgotten),
        cmocka_unit_test(malformed_streams_leave_a_usable_screen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
