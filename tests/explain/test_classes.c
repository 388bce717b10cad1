/* Responses written for the purpose, with the bytes of each class counted beforehand. */
#include "desk.h"
#include "support/unit.h"
#include "wirelag/base/rng.h"
#include "wirelag/stats/causes.h"

#define A "alpha bravo charlie delta echo"
#define B "foxtrot golf hotel india juliet"
#define C "kilo lima mike november oscar"
#define PAGE "\033[H" A "\r\n" B "\r\n" C "\033[H"

static const struct example {
    const char *name;
    const char *before; /* on a blank screen */
    const char *response;
    const char *classes; /* new, shifted, same, movement, style and other */
    unsigned spare;
} examples[] = {
    {"an echo", "", "x", "1 0 0 0 0 0", 0},
    {"a wide character", "", "漢", "3 0 0 0 0 0", 0},
    {"a combining mark", "e", "\u0301", "2 0 0 0 0 0", 0},
    {"another mark on the same letter", "e\u0301\r", "e\u0300", "3 0 0 0 0 0", 0},
    {"a mark that goes", "e\u0301\r", "e", "1 0 0 0 0 0", 0},
    {"a mark that goes after a scroll", "\ne\u0301\033[S\033[H", "e", "1 0 0 0 0 0", 0},
    {"another mark on a wide character", "漢\u0301\r", "漢\u0300", "5 0 0 0 0 0", 0},
    {"another mark in the last column", "\033[80Ge\u0301\033[80G", "e\u0300", "3 0 0 0 0 0", 0},
    {"another mark in a tail", "e\u0301" A "\r", "xe\u0300" A, "4 30 0 0 0 0", 11},
    {"each kind of sequence", "", "\033[?25l\033[2;3H\033[1mx\033[m\r\033]0;title\a\033[?25h",
     "1 0 0 7 7 22", 0},
    {"a row drawn again", A, "\r" A "x", "1 0 30 1 0 0", 30},
    {"a page cleared and drawn again", PAGE, "\033[2J" PAGE, "0 0 94 10 0 0", 94},
    {"a cell written twice", "", "a\bx", "1 0 1 1 0 0", 1},
    {"an erase of nothing", A, "x\033[K", "1 0 3 0 0 0", 3},
    {"an erase of something", A "\r", "\033[K", "3 0 0 0 0 0", 0},
    {"a repeat", "", "x\033[9b", "5 0 0 0 0 0", 0},
    {"a repeat that wraps", "\033[1;79H", "x\033[9b", "5 0 0 0 0 0", 0},
    {"a new colour", "abcd\r", "\033[31mabcd", "4 0 0 0 5 0", 0},
    {"a new direct colour", "\033[38:2::1:2:3mabcd\r", "\033[38:2::1:2:4mabcd", "4 0 0 0 14 0", 0},
    {"the same direct colour", "\033[38:2:1:2:3mabcd\r", "\033[38;2;1;2;3mabcd\r", "0 0 4 1 13 0",
     4},
    {"italics", "abcd\r", "\033[3mabcd", "4 0 0 0 4 0", 0},
    {"faint text made plain", "\033[2mabcd\r", "\033[22mabcd", "4 0 0 0 5 0", 0},
    {"struck-out text", "abcd\r", "\033[0;9mabcd", "4 0 0 0 6 0", 0},
    {"a letter before a tail", A "\r", "x" A "\033[1;2H", "1 30 0 6 0 0", 30},
    {"a letter taken from before a tail", "x" A "\r", A " \r", "0 31 0 1 0 0", 27},
    {"insert-character", A "\r", "\033[@x", "4 0 0 0 0 0", 0},
    {"insert mode", "aaaa\r", "\033[4ha\033[4l", "1 0 0 0 0 8", 0},
    {"a line put in by redrawing", PAGE, "\033[K\r\n" A "\033[K\r\n" B "\r\n" C "\033[K\033[2H",
     "3 93 3 10 0 0", 79},
    {"a line put in by the terminal", PAGE, "\033[L\033[2H", "3 0 0 4 0 0", 0},
    {"a scroll, and the row that it brings in", "\033[24H" A, "\r\n" A, "26 0 4 2 0 0", 0},
    {"a few letters that are elsewhere by chance", "ab\r\n", "ab", "2 0 0 0 0 0", 0},
    {"unchanged cells too few to jump", "a1b2c3d\r", "A1B2C3D", "4 0 3 0 0 0", 0},
};

static struct wl_phrase classes_of(struct wl_sample key)
{
    return wl_phrase("%u %u %u %u %u %u", key.new_bytes, key.shifted_bytes, key.same_bytes,
                     key.movement_bytes, key.style_bytes, key.other_bytes);
}

TEST(each_example_has_its_classes_and_saving)
{
    size_t wrong = 0;
    for (const struct example *at = examples; at < examples + WL_COUNT(examples); at++) {
        struct desk *desk = desk_new(true);
        desk_draw(desk, at->before);
        const struct wl_sample key = desk_key(desk, at->response);
        if (strcmp(classes_of(key).text, at->classes) != 0 || key.spare_bytes != at->spare) {
            print_error("%s: %s, saving %u\n", at->name, classes_of(key).text, key.spare_bytes);
            wrong++;
        }
        desk_free(desk);
    }
    assert_int_equal(wrong, 0);
}

TEST(a_cell_that_was_never_seen_drawn_is_not_called_unchanged)
{
    struct desk *desk = desk_new(false);
    assert_string_equal(classes_of(desk_key(desk, "\033[H" A "    \033[K")).text, "37 0 0 3 0 0");
    assert_string_equal(classes_of(desk_key(desk, "\033[H" A "    \033[K")).text, "0 0 37 3 0 0");
    desk_free(desk);
}

/* Twenty rows of different words, from line `first` on, each behind a number that does not move. */
static const char *page(int first, int width, bool numbered)
{
    static char text[4096];
    text[0] = '\0';
    for (int row = 0; row < 20; row++) {
        struct wl_rng rng = {(uint64_t)(first + row)};
        wl_text_append(text, sizeof text, "\033[%d;9H", row + 1);
        for (int i = 0; i < width; i++)
            wl_text_append(text, sizeof text, "%c", (char)('a' + wl_rng_next(&rng) % 26));
        if (numbered)
            wl_text_append(text, sizeof text, "\r%c", 'A' + row);
    }
    return text;
}

TEST(a_scroll_is_charged_for_what_it_would_spoil)
{
    struct wl_sample keys[2];
    for (int numbered = 0; numbered < 2; numbered++) {
        struct desk *desk = desk_new(true);
        desk_draw(desk, page(1, 60, numbered));
        keys[numbered] = desk_key(desk, page(2, 60, false));
        assert_int_equal(keys[numbered].shifted_bytes, 19 * 60);
        desk_free(desk);
    }
    assert_int_equal(keys[0].spare_bytes, 19 * 60);
    /* Each row's number would have to be put back, after a jump of at least six bytes. */
    assert_in_range(keys[1].spare_bytes, 900, keys[1].bytes - 60 - 20 * 7);
}

TEST(another_page_promises_nothing)
{
    struct desk *desk = desk_new(true);
    desk_draw(desk, page(1, 60, false));
    assert_int_equal(desk_key(desk, page(100, 60, false)).shifted_bytes, 0);
    assert_int_equal(wl_key_causes(desk->model, 0).wasted, WL_USE_NONE);
    desk_free(desk);
}

TEST(the_largest_saving_is_a_sentence)
{
    struct desk *desk = desk_new(true);
    desk->workload = WL_WORKLOAD_SCROLL;
    desk_draw(desk, page(1, 60, false));
    desk_key(desk, page(2, 60, false));
    assert_contains(desk_describe(desk, WL_KEY_CAUSES, 200),
                    "The same change can be drawn in 74 bytes, which would save 109 ms.\n");
    desk_free(desk);
}

TEST(a_saving_that_leaves_out_much_movement_or_style_is_a_lower_bound)
{
    for (int shifts = 0; shifts < 2; shifts++) {
        struct desk *desk = desk_new(true);
        struct wl_phrase response = wl_phrase("\r%s", shifts ? "x" : "");
        desk_draw(desk, A B);
        for (int i = 0; (A B)[i] != '\0'; i++)
            wl_phrase_add(&response, shifts ? "\033[%d;0m%c" : "\033[%dG%c", shifts ? 0 : i + 1,
                          (A B)[i]);
        desk_key(desk, response.text);
        assert_true(wl_key_causes(desk->model, 0).saves_more);
        desk_free(desk);
    }
}

TEST(a_letter_with_a_mark_is_shown_as_the_letter)
{
    struct desk *desk = desk_new(true);
    desk_key(desk, "e\u0301\u0302漢\u0301x");
    assert_contains(desk_describe(desk, WL_KEY_SCREEN, 80), "[n:e漢x]");
    desk_free(desk);
}

TEST(what_comes_before_the_key_shows_is_counted_within_one_read)
{
    struct desk *desk = desk_new(true);
    assert_int_equal(desk_key(desk, "\033[24Hcolumn 2\033[Hx\033[?25h").early_bytes, 16);
    assert_int_equal(desk_key(desk, "x\033[24Hcolumn 3\033[1;3H").early_bytes, 0);
    assert_int_equal(desk_key(desk, "\033[?2026hx\033[?2026l\033[H").early_bytes, 16);
    desk->workload = WL_WORKLOAD_ENTER;
    assert_int_equal(desk_key(desk, "\r\nabc\033[K\033[H").early_bytes, 4);
    assert_int_equal(desk_key(desk, "\033[?25l\033[B\033[?25h").early_bytes, 8);
    desk_free(desk);
}

TEST(any_output_adds_up_and_is_described_as_text)
{
    static const char *const pieces[] = {
        A,          B,          "\r\n",      "\033[H",    "\033[24;75H", "\033[K",
        "\033[1K",  "\033[J",   "\033[1J",   "\033[3@",   "\033[99P",    "\033[2L",
        "\033[M",   "\033M",    "\033[7m",   "\033[m",    "\033[4h",     "\033[4l",
        "\033[?7l", "\033[99b", "\033[999X", "\033[3;9r", "漢",          "\xff",
        "\033",     "\033[",    "\033]",     "\a",        "\b",          "\t",
        "\036",     "\033c",    "\u0301",    "\xc2\x9b",  "\033[?7h",    "\033[?6h"};
    struct wl_rng rng = {1};
    struct desk *desk = desk_new(true);
    for (int round = 0; round < 1500; round++) {
        char response[2048] = "";
        for (uint64_t left = 1 + wl_rng_next(&rng) % 30; left > 0; left--)
            wl_text_append(response, sizeof response, "%s",
                           pieces[wl_rng_next(&rng) % WL_COUNT(pieces)]);
        const struct wl_sample key = desk_key(desk, response);
        assert_int_equal(key.new_bytes + key.shifted_bytes + key.same_bytes + key.movement_bytes +
                             key.style_bytes + key.other_bytes,
                         strlen(response));
        assert_true(key.spare_bytes <= key.shifted_bytes || key.spare_bytes <= key.same_bytes);
        for (enum wl_key_part part = 0; part <= WL_KEY_SCREEN; part++)
            for (const char *at = desk_describe(desk, part, round % 100); *at != '\0';) {
                const uint32_t code = wl_next_character(&at);
                assert_true(code == '\n' || !wl_steers_terminal(code));
            }
    }
    desk_free(desk);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_example_has_its_classes_and_saving),
        cmocka_unit_test(a_cell_that_was_never_seen_drawn_is_not_called_unchanged),
        cmocka_unit_test(a_scroll_is_charged_for_what_it_would_spoil),
        cmocka_unit_test(another_page_promises_nothing),
        cmocka_unit_test(the_largest_saving_is_a_sentence),
        cmocka_unit_test(a_saving_that_leaves_out_much_movement_or_style_is_a_lower_bound),
        cmocka_unit_test(a_letter_with_a_mark_is_shown_as_the_letter),
        cmocka_unit_test(what_comes_before_the_key_shows_is_counted_within_one_read),
        cmocka_unit_test(any_output_adds_up_and_is_described_as_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
