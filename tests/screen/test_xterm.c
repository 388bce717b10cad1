/* The screen model against xterm 379, and its copy of the cells against libtsm's own. */
#include "support/unit.h"
#include "wirelag/base/error.h"
#include "wirelag/base/phrase.h"
#include "wirelag/base/rng.h"
#include "wirelag/base/text.h"
#include "wirelag/screen/screen.h"

enum { COLUMNS = 20, ROWS = 6 };

/* Read from an xterm of this size, with a cursor report and a DECRQCRA checksum of each cell. */
static const struct {
    const char *output;
    const char *cursor;
    const char *picture; /* rows between bars, without the blanks at their ends */
} from_xterm[] = {
    {"abc\033[2;5rZ", "1;2", "Zbc"},
    {"\033[3;5r\033[4;4H\033[?6hZ", "1;2", "||Z"},
    {"\033[3;5r\033[?6h\033[2;4H\033[?6lZ", "1;2", "Z"},
    {"abc\033[4;2rZ", "1;5", "abcZ"},
    {"\033[3;5r\033[?6h\033[9;2HZ", "3;3", "|||| Z"},
    {"\033[3;5r\033[?6h\033[2;2H\0337\033[H\0338Z", "2;3", "||| Z"},
    {"\033[2;4r\033[6;1Ha\nZ", "6;3", "|||||aZ"},
    {"\033[2;4r\033[3;1H\033[9AZ\033[9BY", "4;3", "|Z|| Y"},
    {"\033[3;4rab\033[LZ", "1;4", "abZ"},
    {"\033[18Gxyz", "1;20", "                 xyz"},
    {"\033[18Gxyz\nZ", "2;20", "                 xyz|                   Z"},
    {"\n\033[18Gxyz\033[AZ", "1;20", "                   Z|                 xyz"},
    {"\033[18Gxyz\033[KZ", "1;20", "                 xyZ"},
    {"\033[18Gxyz\033[XZ", "1;20", "                 xyZ"},
    {"\033[18Gxyz\033[PZ", "1;20", "                 xyZ"},
    {"\033[18Gxyz\033[@Z", "1;20", "                 xyZ"},
    {"\033[18Gxyz\033[JZ", "1;20", "                 xyZ"},
    {"\033[18Gxyz\bZ", "1;20", "                 xZz"},
    {"\033[18Gxyz\tZ", "2;2", "                 xyz|Z"},
    {"\033[18Gxyz\033[mZ", "2;2", "                 xyz|Z"},
    {"\033[18Gxyz\0337\033[H\0338Z", "2;2", "                 xyz|Z"},
    {"\n\033[18Gxyz\033MZ", "1;20", "                   Z|                 xyz"},
    {"\033[?7l\033[18GxyzYZ", "1;20", "                 xyZ"},
    {"\0337\033[?7l\0338\033[18GxyzZ", "1;20", "                 xyZ"},
    {"\033[20G中Z", "2;4", "|中Z"},
    {"\033[19G中Z", "2;2", "                  中|Z"},
    {"a\033[3aZ", "1;6", "a   Z"},
    {"a\033[2eZ", "3;3", "a|| Z"},
    {"a\033[2IZ", "1;18", "a               Z"},
    {"ab\033[3JZ", "1;4", "abZ"},
    {"\033[2;3H\033[?1049h\033[4;4H\0337\033[?1049lZ", "2;4", "|  Z"},
};

static void feed(struct wl_screen *screen, const char *text)
{
    wl_screen_feed(screen, (const uint8_t *)text, strlen(text));
}

static void trim_end(char *text, char unwanted)
{
    for (size_t len = strlen(text); len > 0 && text[len - 1] == unwanted; len--)
        text[len - 1] = '\0';
}

static void assert_picture(struct wl_screen *screen, const char *expected)
{
    char picture[5 * COLUMNS * ROWS] = "";
    const struct wl_cell *cell = wl_screen_cells(screen);
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++, cell++) {
            char text[5] = "";
            wl_cell_utf8(cell->code, text);
            wl_text_append(picture, sizeof picture, "%s", text);
        }
        trim_end(picture, ' ');
        wl_text_append(picture, sizeof picture, "|");
    }
    trim_end(picture, '|');
    assert_string_equal(picture, expected);
}

TEST(the_cursor_and_the_picture_are_those_of_xterm)
{
    for (size_t i = 0; i < WL_COUNT(from_xterm); i++) {
        struct wl_screen *screen = wl_screen_new(COLUMNS, ROWS);
        feed(screen, from_xterm[i].output);
        feed(screen, "\033[6n");
        char answer[16] = "";
        wl_screen_take_answers(screen, (uint8_t *)answer, sizeof answer - 1);
        assert_picture(screen, from_xterm[i].picture);
        assert_string_equal(answer, wl_phrase("\033[%sR", from_xterm[i].cursor).text);
        wl_screen_free(screen);
    }
}

TEST(erasing_leaves_the_colours_of_the_pen_and_no_other_attribute)
{
    struct wl_screen *screen = wl_screen_new(COLUMNS, ROWS);
    feed(screen, "\033[4;7;44m\033[K");
    const struct wl_cell cell = wl_screen_cells(screen)[1];
    assert_int_equal(cell.background, 4);
    assert_false(cell.underline || cell.inverse);
    wl_screen_free(screen);
}

static bool same_cell(struct wl_cell a, struct wl_cell b)
{
    const bool same_colours = a.colour == b.colour && a.background == b.background;
    const bool same_marks =
        a.bold == b.bold && a.underline == b.underline && a.inverse == b.inverse;
    return a.code == b.code && a.style == b.style && same_colours && same_marks;
}

/* A screen that is read only at the end gets its cells from a walk of libtsm's. */
TEST(reading_the_cells_after_every_piece_gives_what_one_walk_does)
{
    static const char *const pieces[] = {"q",
                                         "text ",
                                         "a rather long line of it",
                                         "é",
                                         "日本",
                                         "🥲",
                                         "\r",
                                         "\n",
                                         "\t",
                                         "\b",
                                         "\033M",
                                         "\033[H",
                                         "\033[3;18H",
                                         "\033[6;20H",
                                         "\033[K",
                                         "\033[1K",
                                         "\033[2K",
                                         "\033[3X",
                                         "\033[J",
                                         "\033[L",
                                         "\033[3b",
                                         "\033[2;5r",
                                         "\033[r",
                                         "\033[1;31m",
                                         "\033[7;44m",
                                         "\033[2;3;4m",
                                         "\033[38;2;1;2;3m",
                                         "\033[48;5;200m",
                                         "\033[m",
                                         "\0337",
                                         "\0338",
                                         "\033[?7l",
                                         "\033[?7h",
                                         "\033[?25l",
                                         "\033[?25h",
                                         "\033(0",
                                         "\033(B",
                                         "\033)0",
                                         "\016",
                                         "\017",
                                         "\033*0\033N",
                                         "\033[?5h",
                                         "\033[?5l",
                                         "\033[?6h",
                                         "\033[!p",
                                         "\033[?1049h",
                                         "\033[?1049l"};
    struct wl_rng rng = {3};
    for (int round = 0; round < 1000; round++) {
        struct wl_screen *read_often = wl_screen_new(COLUMNS, ROWS);
        struct wl_screen *read_once = wl_screen_new(COLUMNS, ROWS);
        char history[256] = "pieces";
        for (int i = 0; i < 30; i++) {
            const size_t piece = wl_rng_below(&rng, WL_COUNT(pieces));
            wl_text_append(history, sizeof history, " %zu", piece);
            wl_screen_cells(read_often);
            feed(read_often, pieces[piece]);
            feed(read_once, pieces[piece]);
        }
        for (int i = 0; i < COLUMNS * ROWS; i++)
            if (!same_cell(wl_screen_cells(read_often)[i], wl_screen_cells(read_once)[i]))
                fail_msg("cell %d differs after %s", i, history);
        wl_screen_free(read_often);
        wl_screen_free(read_once);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cursor_and_the_picture_are_those_of_xterm),
        cmocka_unit_test(erasing_leaves_the_colours_of_the_pen_and_no_other_attribute),
        cmocka_unit_test(reading_the_cells_after_every_piece_gives_what_one_walk_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
