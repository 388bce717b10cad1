/* What the listener prints for good datagrams and bad. */
#include "support/unit.h"

#include "wirelag/base/error.h"
#include "wirelag/base/rng.h"
#include "wirelag/telemetry/telemetry.h"

static const char datagram[] =
    "{\"testbench\": {\"Timestamp\": 1, \"MeasurementName\": \"bench1\", \"stats\": {"
    "\"TCName\": \"typing\", \"RoundTripTimeMin\": 18446744073709551615, \"FramesSent\": 24016,"
    "\"RoundTripAv\": 17.25, \"Segment\": \"a\\u001b[2Jb\", \"Empty\": null, \"List\": [1]}}}\n";

static enum wl_heard hear(const struct wl_listener_filter *filter, const char *bytes, size_t len,
                          char printed[4096])
{
    memset(printed, 0, 4096);
    FILE *out = fmemopen(printed, 4095, "w");
    require(out != NULL);
    enum wl_heard heard = wl_listener_print(out, filter, bytes, len);
    fclose(out);
    return heard;
}

TEST(statistics_are_printed_by_name_as_text)
{
    char printed[4096];
    const struct wl_listener_filter all = {0};
    assert_int_equal(hear(&all, datagram, strlen(datagram), printed), WL_HEARD_SHOWN);
    assert_string_equal(printed, "Measurement: bench1 -- TC: typing\n"
                                 "  FramesSent: 24016\n"
                                 "  RoundTripAv: 17.25\n"
                                 "  RoundTripTimeMin: 1.84467440737096e+19\n"
                                 "  Segment: a?[2Jb\n");
}

TEST(filters_take_shell_patterns)
{
    char printed[4096];
    const char *const patterns[] = {"Round*Av", "*Av", "Frames"};
    struct wl_listener_filter filter = {"bench?", "typing", patterns, WL_COUNT(patterns)};
    assert_int_equal(hear(&filter, datagram, strlen(datagram), printed), WL_HEARD_SHOWN);
    assert_string_equal(printed, "Measurement: bench1 -- TC: typing\n  RoundTripAv: 17.25\n");
    filter.traffic_class = "burst";
    assert_int_equal(hear(&filter, datagram, strlen(datagram), printed), WL_HEARD_FILTERED);
    filter = (struct wl_listener_filter){.measurement = "bench"};
    assert_int_equal(hear(&filter, datagram, strlen(datagram), printed), WL_HEARD_FILTERED);
    assert_string_equal(printed, "");
}

TEST(malformed_datagrams_print_nothing)
{
    static char deep[60000];
    memset(deep, '[', sizeof deep - 1);
    const char *const cases[] = {
        "",
        "hello",
        "[]",
        "{}",
        "{}{}",
        "{\"testbench\": 1}",
        deep,
        "{\"testbench\": {\"MeasurementName\": 1, \"stats\": {\"TCName\": \"a\"}}}",
        "{\"testbench\": {\"MeasurementName\": \"a\", \"stats\": {\"TCName\": \"a\", \"A\": nan}}}",
    };
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        char printed[4096];
        const struct wl_listener_filter all = {0};
        assert_int_equal(hear(&all, cases[i], strlen(cases[i]), printed), WL_HEARD_MALFORMED);
        assert_string_equal(printed, "");
    }
}

TEST(no_damage_lets_a_control_character_through)
{
    struct wl_rng rng = {3};
    size_t shown = 0;
    for (int round = 0; round < 5000; round++) {
        char damaged[sizeof datagram], printed[4096];
        memcpy(damaged, datagram, sizeof datagram);
        for (uint64_t n = 1 + wl_rng_below(&rng, 3); n > 0; n--)
            damaged[wl_rng_below(&rng, sizeof datagram)] = (char)wl_rng_next(&rng);
        const struct wl_listener_filter all = {0};
        shown += hear(&all, damaged, sizeof datagram - 1, printed) == WL_HEARD_SHOWN;
        for (const char *at = printed; *at != '\0'; at++)
            assert_true(*at == '\n' || ((uint8_t)*at >= ' ' && *at != 0x7f));
    }
    assert_in_range(shown, 100, 4900);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statistics_are_printed_by_name_as_text),
        cmocka_unit_test(filters_take_shell_patterns),
        cmocka_unit_test(malformed_datagrams_print_nothing),
        cmocka_unit_test(no_damage_lets_a_control_character_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
