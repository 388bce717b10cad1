/* The simulated board's editor and settings, as a terminal shows them. */
#include "host.h"

#include <stdio.h>

#include "wirelag/base/rng.h"

#define ESC "\x1b"
#define DEL "\x7f"

TEST(the_first_screen_says_that_it_is_simulated)
{
    struct host *host = host_new("");
    host_wait(host, WL_S);
    assert_string_equal(host_row(host, 0), "");
    for (size_t row = 1; row < 22; row++)
        assert_in_range(strlen(host_row(host, row)), 67, 74);
    assert_string_equal(
        host_row(host, 22),
        " NORMAL  simulated board  fps=30 115200 baud drain coalesce                1,1");
    assert_contains(host_row(host, 23), "Press i");
    host_free(host);
}

TEST(keys_edit_the_text_and_move_the_cursor)
{
    static const struct {
        const char *keys, *first, *second; /* rows; NULL for the first line of the text */
        struct wl_position cursor;
    } cases[] = {
        {"iabc" ESC, "abc", NULL, {3, 0}},
        {"iabc" ESC ESC "id", "abcd", NULL, {4, 0}},
        {"iabc" DEL "\bx", "ax", NULL, {2, 0}},
        {"iabcd" ESC "hhi\r", "ab", "cd", {0, 1}},
        {"iab\rcd" ESC "0i" DEL, "abcd", NULL, {2, 0}},
        {"iabc" ESC "0xa-" ESC "A!", "b-c!", NULL, {4, 0}},
        {"ione two three" ESC "0wwbx", "one wo three", NULL, {4, 0}},
        {"ilonger" ESC "0oab" ESC "k$j", "longer", "ab", {2, 1}},
        {"ia\rb" ESC "Gg0lj", "a", "b", {1, 1}},
        {"iac" ESC "[Db" ESC "[1;5Cd" ESC "[3~", "abcd", NULL, {4, 0}},
        {"iac" ESC "ODb" ESC "OH<" ESC "[F>", "<abc>", NULL, {5, 0}},
        {"ib" ESC "[1~a" ESC "[4~c" ESC "[15~" ESC "OP", "abc", NULL, {3, 0}},
        {"iabcd\re" ESC "[A" ESC "OF" ESC "OB" ESC "OA", "abcd", "e", {4, 0}},
        {":cap 5" ESC "iq", "q", NULL, {1, 0}},
        {":c" DEL DEL "iq", "q", NULL, {1, 0}},
        {":cap", "", NULL, {4, 23}},
    };
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        struct host *host = host_new("fifo=64");
        host_type(host, "");
        char text[sizeof host->row];
        memcpy(text, host_row(host, 1), sizeof text);
        host_type(host, cases[i].keys);
        assert_string_equal(host_row(host, 0), cases[i].first);
        assert_string_equal(host_row(host, 1), cases[i].second != NULL ? cases[i].second : text);
        assert_int_equal(wl_screen_cursor(host->screen).column, cases[i].cursor.column);
        assert_int_equal(wl_screen_cursor(host->screen).row, cases[i].cursor.row);
        host_free(host);
    }
}

TEST(keys_that_change_nothing_draw_nothing)
{
    struct host *host = host_new("repaint=full");
    host_type(host, "");
    host_type(host, ESC "hklxQ\r" DEL "\xc3\xa9");
    assert_int_equal(host->len, 0);
    host_type(host, "i");
    host_type(host, DEL "\x01\x03\t\xff");
    assert_int_equal(wl_sim_write(host->sim, host->now_ns, (const uint8_t *)"", 1), 1);
    host_wait(host, WL_S);
    assert_int_equal(host->len, 0);
    host_free(host);
}

TEST(endless_typing_wraps_scrolls_and_is_always_answered)
{
    struct host *host = host_inserting("");
    for (int i = 0; i < 255 * 100 + 3; i++) {
        host_type(host, (char[]){(char)('a' + i % 26), '\0'});
        assert_true(host->len > 0);
    }
    assert_string_equal(host_row(host, 21), "uvw");
    assert_contains(host_row(host, 22), "101,4");
    host_free(host);
}

TEST(a_line_goes_on_past_the_right_edge)
{
    struct host *host = host_inserting("fifo=256");
    host_type(host, ESC "[B" ESC "[F");
    char text[sizeof host->row], expected[128];
    memcpy(text, host_row(host, 1), sizeof text);
    host_type(host, "0123456789ABCDEFGHIJ");
    snprintf(expected, sizeof expected, "%s0123456789ABCDEFGHIJ", text + 40);
    assert_string_equal(host_row(host, 1), expected);
    assert_int_equal(wl_screen_cursor(host->screen).column, strlen(expected));
    for (int i = 0; i < 20; i++)
        host_type(host, DEL);
    assert_string_equal(host_row(host, 1), text);
    host_free(host);
}

/* Presses a key and the one that takes it back, and returns the bytes of the first. */
static size_t there_and_back(struct host *host, const char *key, const char *undo)
{
    struct wl_cell before[WL_SIM_ROWS * WL_SIM_COLUMNS];
    memcpy(before, wl_screen_cells(host->screen), sizeof before);
    host_type(host, key);
    const size_t len = host->len;
    assert_null(strstr(host->bytes, "NORMAL"));
    host_type(host, undo);
    for (size_t i = 0; i < WL_COUNT(before); i++)
        assert_int_equal(wl_screen_cells(host->screen)[i].code, before[i].code);
    return len;
}

TEST(a_scroll_region_makes_enter_and_scrolling_cheap_but_not_paging)
{
    static const char *const settings[] = {"scroll=repaint", "scroll=region",
                                           "scroll=region fps=off baud=9600",
                                           "scroll=region fps=10 coalesce=off think=60ms"};
    for (size_t i = 0; i < WL_COUNT(settings); i++) {
        const size_t least = i == 0 ? 1300 : 30, most = i == 0 ? 1900 : 250;
        struct host *host = host_inserting(settings[i]);
        host_type(host, ESC "[B" ESC "[C");
        assert_in_range(there_and_back(host, "\r", DEL), least, most);
        assert_in_range(there_and_back(host, ESC "OB", ESC "OA"), 20, 50);
        assert_in_range(there_and_back(host, ESC "[6~", ESC "[5~"), 1300, 1900);
        for (int down = 0; down < 21; down++)
            host_type(host, ESC "[B");
        assert_in_range(host->len, least, most);
        assert_contains(host_row(host, 22), "23,2");
        host_free(host);
    }
}

TEST(commands_set_the_knobs)
{
    static const char *const cases[][3] = {
        {":cap 60\r", "fps", "60"},
        {":cap off\r", "fps", "off"},
        {":cap 0\r", "fps", "off"},
        {":baud 9600\r", "baud", "9600"},
        {":drain off\r", "drain", "off"},
        {": coalesce  no \r", "coalesce", "off"},
        {":repaint full\r", "repaint", "full"},
        {":think=2ms\r", "think", "2ms"},
    };
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        struct host *host = host_new("");
        host_type(host, cases[i][0]);
        char value[WL_SIM_VALUE_SIZE];
        assert_true(wl_sim_get(wl_sim_config(host->sim), cases[i][1], value));
        assert_string_equal(value, cases[i][2]);
        assert_string_equal(host_row(host, 23), "");
        host_free(host);
    }
}

TEST(a_bad_command_says_why_and_changes_nothing)
{
    static const char *const cases[][2] = {
        {":cap fast\r", "Bad value: fps takes 1 to 1000, or off"},
        {":cap\r", "Bad value: fps takes 1 to 1000, or off"},
        {":cap 4294967326\r", "Bad value: fps takes 1 to 1000, or off"},
        {":baud 0\r", "Bad value: baud takes 50 to 100000000"},
        {":repaint on\r", "Bad value: repaint takes full or changed"},
        {":wq\r", "Not a command: wq"},
    };
    struct host *host = host_new("");
    host_type(host, "");
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        host_type(host, cases[i][0]);
        assert_string_equal(host_row(host, 23), cases[i][1]);
        assert_contains(host_row(host, 22), "fps=30 115200 baud drain coalesce  ");
    }
    host_type(host, "i");
    assert_string_equal(host_row(host, 23), "");
    host_free(host);
}

TEST(every_setting_reads_back_what_it_writes)
{
    struct wl_sim_config config = wl_sim_defaults();
    const char *name;
    for (size_t i = 0; (name = wl_sim_setting_name(i)) != NULL; i++) {
        char before[WL_SIM_VALUE_SIZE], after[WL_SIM_VALUE_SIZE], assignment[64];
        struct wl_error err;
        assert_true(wl_sim_get(&config, name, before));
        snprintf(assignment, sizeof assignment, "%s=%s", name, before);
        assert_int_equal(wl_sim_set(&config, assignment, &err), WL_OK);
        assert_true(wl_sim_get(&config, name, after));
        assert_string_equal(after, before);
    }
}

TEST(a_bad_setting_names_what_is_allowed)
{
    static const char *const cases[][2] = {
        {"speed=1", "no setting 'speed'; it has fps, baud,"},
        {"", "no setting ''"},
        {"fps", "NAME=VALUE, where fps takes 1 to 1000, or off"},
        {"think=5", "think takes 0"},
        {"clock=1ms", "clock takes 10ms to"},
        {"fifo=0", "fifo takes 1 to 4096"},
    };
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        struct wl_sim_config config = wl_sim_defaults();
        struct wl_error err;
        assert_int_equal(wl_sim_set(&config, cases[i][0], &err), WL_ERR_USAGE);
        assert_contains(err.text, cases[i][1]);
    }
}

TEST(after_any_keys_the_changed_cells_add_up_to_a_fresh_screen)
{
    static const char keys[] = "iiiaAoo\r\r\rxhjklwbgG0$:[ qrstuv\002\006" DEL DEL ESC;
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct host *host =
            host_new(seed % 2 == 0 ? "fifo=4096 baud=3000000"
                                   : "fifo=4096 baud=3000000 scroll=region fps=1000");
        struct wl_rng rng = {seed};
        for (int round = 0; round < 60; round++) {
            char typed[200] = "";
            bool long_line = wl_rng_below(&rng, 3) == 0;
            for (size_t n = wl_rng_below(&rng, sizeof typed); n-- > 0;)
                typed[n] = (char)(long_line   ? 'i'
                                  : seed == 0 ? (char)(1 + wl_rng_below(&rng, 255))
                                              : keys[wl_rng_below(&rng, sizeof keys - 1)]);
            host_type(host, typed);
            char rows[WL_SIM_ROWS][WL_SIM_COLUMNS + 1];
            for (size_t row = 0; row < WL_SIM_ROWS; row++)
                memcpy(rows[row], host_row(host, row), sizeof rows[row]);
            wl_screen_clear(host->screen);
            host_type(host, "\x0c");
            for (size_t row = 0; row < WL_SIM_ROWS; row++)
                assert_string_equal(host_row(host, row), rows[row]);
        }
        host_free(host);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_screen_says_that_it_is_simulated),
        cmocka_unit_test(keys_edit_the_text_and_move_the_cursor),
        cmocka_unit_test(keys_that_change_nothing_draw_nothing),
        cmocka_unit_test(endless_typing_wraps_scrolls_and_is_always_answered),
        cmocka_unit_test(a_line_goes_on_past_the_right_edge),
        cmocka_unit_test(a_scroll_region_makes_enter_and_scrolling_cheap_but_not_paging),
        cmocka_unit_test(commands_set_the_knobs),
        cmocka_unit_test(a_bad_command_says_why_and_changes_nothing),
        cmocka_unit_test(every_setting_reads_back_what_it_writes),
        cmocka_unit_test(a_bad_setting_names_what_is_allowed),
        cmocka_unit_test(after_any_keys_the_changed_cells_add_up_to_a_fresh_screen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
