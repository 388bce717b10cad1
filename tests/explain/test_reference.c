/* What curses needs for a response's change of screen, and text that is wiped on the way. */
#include "desk.h"
#include "support/unit.h"
#include "wirelag/base/phrase.h"
#include "wirelag/base/rng.h"
#include "wirelag/base/text.h"
#include "wirelag/screen/screen.h"

enum { TEXT_SIZE = 8192 };

/* Twenty rows of different letters, from line `first` on. */
static const char *page(int first, const char *style)
{
    static char text[TEXT_SIZE];
    text[0] = '\0';
    for (int row = 0; row < 20; row++) {
        struct wl_rng rng = {(uint64_t)(first + row)};
        wl_text_append(text, sizeof text, "\033[%dH%s", row + 1, style);
        for (int i = 0; i < 60; i++)
            wl_text_append(text, sizeof text, "%c", (char)('a' + wl_rng_next(&rng) % 26));
    }
    return text;
}

TEST(a_scroll_needs_one_row_and_the_inspector_shows_how)
{
    struct desk *desk = desk_new(true);
    desk_draw(desk, page(1, ""));
    assert_in_range(desk_key(desk, page(2, "")).reference_bytes, 61, 90);
    assert_contains(desk_describe(desk, WL_KEY_REFERENCE, 80), "Curses draws the same change in ");
    assert_contains(desk_describe(desk, WL_KEY_REFERENCE, 80), "  line feed  <LF>\n");
    desk_free(desk);
}

TEST(a_new_page_needs_its_text_and_its_colours)
{
    uint16_t needed[2];
    for (size_t coloured = 0; coloured < 2; coloured++) {
        struct desk *desk = desk_new(true);
        desk_draw(desk, page(1, ""));
        needed[coloured] =
            desk_key(desk, page(100, coloured ? "\033[38;2;9;9;9m" : "")).reference_bytes;
        desk_free(desk);
    }
    assert_in_range(needed[0], 1100, 1400);
    assert_true(needed[1] > needed[0]);
}

TEST(styles_that_change_nothing_are_not_needed)
{
    struct desk *desk = desk_new(true);
    desk_draw(desk, "\033[1;32mfn\033[m ");
    assert_int_equal(
        desk_key(desk, "\033[38;2;1;2;3m\033[48;5;9m\033[0mx\033[39;49m").reference_bytes, 1);
    assert_int_equal(desk_key(desk, "y").reference_bytes, 1);
    assert_string_equal(desk_describe(desk, WL_KEY_REFERENCE, 80), "");
    desk_free(desk);
}

TEST(a_letter_in_a_repainted_screen_needs_only_to_be_inserted)
{
    struct desk *desk = desk_new(true);
    char text[TEXT_SIZE];
    const char *row = "the quick brown fox jumps over the lazy dog again";
    desk_draw(desk, wl_phrase("\033[22H%s", row).text);
    desk_draw(desk, page(1, ""));
    snprintf(text, sizeof text, "%.4000s\033[22Hx%s\033[22;2H", page(1, ""), row);
    assert_in_range(desk_key(desk, text).reference_bytes, 1, 25);
    desk_free(desk);
}

static void feed(struct wl_screen *screen, const char *text)
{
    wl_screen_feed(screen, (const uint8_t *)text, strlen(text));
}

static void random_drawing(struct wl_rng *rng, char text[TEXT_SIZE])
{
    static const char *const pieces[] = {"word ",  "é",        "漢",     "\033[7m",
                                         "\033[m", "\033[31m", "\033[K", "\r\n"};
    text[0] = '\0';
    for (int i = 0; i < 30; i++) {
        if (i % 6 == 0)
            wl_text_append(text, TEXT_SIZE, "\033[%dH", 1 + (int)wl_rng_below(rng, 8));
        wl_text_append(text, TEXT_SIZE, "%s", pieces[wl_rng_below(rng, WL_COUNT(pieces))]);
    }
    wl_text_append(text, TEXT_SIZE, "\033[m\033[12H");
}

TEST(the_reference_draws_the_same_text)
{
    struct desk *desk = desk_new(true);
    struct wl_screen *screens[] = {wl_screen_new(80, 24), wl_screen_new(80, 24)};
    struct wl_rng rng = {1};
    size_t compared = 0;
    for (int round = 0; round < 30; round++) {
        char text[TEXT_SIZE];
        random_drawing(&rng, text);
        desk_key(desk, text);
        const char *reference =
            strstr(wl_model_response(desk->model, (size_t)round), WL_REFERENCE_ITEM);
        feed(screens[0], text);
        feed(screens[1], reference != NULL ? reference + strlen(WL_REFERENCE_ITEM) : text);
        compared += reference != NULL;
        for (int cell = 0; cell < 80 * 24; cell++)
            assert_int_equal(wl_screen_cells(screens[0])[cell].code,
                             wl_screen_cells(screens[1])[cell].code);
    }
    assert_true(compared >= 10);
    wl_screen_free(screens[0]);
    wl_screen_free(screens[1]);
    desk_free(desk);
}

static uint32_t blank_us(const char *wiping, const char *drawing)
{
    struct desk *desk = desk_new(true);
    desk_draw(desk, "git status\r\n");
    desk->opening = wiping;
    desk->pause_ns = 25 * WL_MS;
    const uint32_t us = desk_key(desk, drawing).blank_us;
    desk_free(desk);
    return us;
}

TEST(only_text_that_is_seen_to_go_and_come_back_flickers)
{
    assert_int_equal(blank_us("\033[2J", "\033[Hgit status\r\nx"), 25000);
    assert_int_equal(blank_us("\033[2J", "\033[Hmake flash\r\nx"), 0);
    assert_int_equal(blank_us("\033[H", "git status\r\nx"), 0);
    assert_int_equal(blank_us("\033[?2026h\033[2J", "\033[Hgit status\r\nx\033[?2026l"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scroll_needs_one_row_and_the_inspector_shows_how),
        cmocka_unit_test(a_new_page_needs_its_text_and_its_colours),
        cmocka_unit_test(styles_that_change_nothing_are_not_needed),
        cmocka_unit_test(a_letter_in_a_repainted_screen_needs_only_to_be_inserted),
        cmocka_unit_test(the_reference_draws_the_same_text),
        cmocka_unit_test(only_text_that_is_seen_to_go_and_come_back_flickers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
