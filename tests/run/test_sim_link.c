/* The simulated board through the link interface, on the real clock. */
#include "support/unit.h"

#include <unistd.h>

#include "run/sim_link.h"

static struct wl_link *open_sim(const char *setting)
{
    const char *const settings[] = {"profiler=off", setting};
    struct wl_link *link = NULL;
    struct wl_error err;
    require(wl_sim_link_open(&WL_LINE_8N1(0), settings, 2, &link, &err) == WL_OK);
    return link;
}

static void type_and_expect(struct wl_link *link, const char *keys, const char *expected)
{
    char seen[8192] = "";
    size_t len = 0;
    assert_int_equal(wl_link_write(link, (const uint8_t *)keys, strlen(keys)), strlen(keys));
    for (int64_t deadline_ns = wl_now_ns() + 60 * WL_S; strstr(seen, expected) == NULL;) {
        require(wl_now_ns() < deadline_ns);
        wl_link_wait(link, -1, deadline_ns);
        len += (size_t)wl_link_read(link, (uint8_t *)seen + len, sizeof seen - 1 - len);
    }
}

TEST(it_answers_resets_and_remembers_how_it_started)
{
    struct wl_link *link = open_sim("fps=60");
    assert_int_equal(link->info.line.baud, 115200);
    type_and_expect(link, ":cap 120\r\x0c", "fps=120");
    struct wl_error err;
    assert_int_equal(wl_link_reset_board(link, &err), WL_OK);
    type_and_expect(link, "", "Press i");

    char value[WL_SIM_VALUE_SIZE];
    assert_true(wl_sim_link_setting(link, "fps", value));
    assert_string_equal(value, "60");
    assert_false(wl_sim_link_setting(link, "colour", value));
    wl_link_close(link);
}

TEST(a_baud_setting_moves_only_the_board)
{
    struct wl_link *link = open_sim("baud=57600");
    assert_int_equal(link->info.line.baud, 115200);
    struct wl_error err;
    assert_int_equal(wl_link_set_baud(link, 57600, &err), WL_OK);
    assert_int_equal(link->info.line.baud, 57600);
    type_and_expect(link, "\x0c", "57600 baud");
    wl_link_close(link);
}

TEST(a_wait_ends_when_woken)
{
    struct wl_link *link = open_sim("boot=60s");
    int wake[2];
    require(pipe(wake) == 0 && write(wake[1], "", 1) == 1);
    wl_link_wait(link, wake[0], WL_NEVER);
    uint8_t byte;
    assert_int_equal(wl_link_read(link, &byte, 1), 0);
    close(wake[0]);
    close(wake[1]);
    wl_link_close(link);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_answers_resets_and_remembers_how_it_started),
        cmocka_unit_test(a_baud_setting_moves_only_the_board),
        cmocka_unit_test(a_wait_ends_when_woken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
