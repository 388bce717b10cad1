#include "support/unit.h"

#include "wirelag/base/clock.h"
#include "wirelag/base/keys.h"
#include "wirelag/base/line.h"
#include "wirelag/base/rng.h"
#include "wirelag/base/text.h"

TEST(durations_need_a_unit_and_read_back)
{
    struct wl_error err;
    int64_t ns = 0;
    assert_int_equal(wl_duration_parse("1.5s", &ns, &err), WL_OK);
    assert_int_equal(ns, 1500 * WL_MS);
    assert_int_equal(wl_duration_parse("80", &ns, &err), WL_ERR_USAGE);
    assert_contains(err.text, "80ms");
    static const char *const bad[] = {"", "ms", "-1s", "1.2.3s", "9999999999h", "1e3s", "5 apples"};
    for (size_t i = 0; i < WL_COUNT(bad); i++)
        assert_int_equal(wl_duration_parse(bad[i], &ns, &err), WL_ERR_USAGE);

    struct wl_rng rng = {1};
    for (int i = 0; i < 2000; i++) {
        char text[WL_DURATION_TEXT_SIZE];
        const int64_t wanted_ns = (int64_t)wl_rng_below(&rng, 100000) * (i % 2 == 0 ? 1 : WL_MS);
        assert_int_equal(wl_duration_parse(wl_duration_format(wanted_ns, text), &ns, &err), WL_OK);
        assert_int_equal(ns, wanted_ns);
    }
}

TEST(waits_split_keys_into_steps)
{
    struct wl_keys keys;
    struct wl_error err;
    assert_int_equal(wl_keys_parse("<esc><Wait 150ms>:a<lt><C-c><0x7f><CR>", &keys, &err), WL_OK);
    assert_memory_equal(keys.bytes, "\x1b:a<\x03\x7f\r", 7);
    assert_int_equal(keys.step_count, 2);
    assert_int_equal(keys.steps[0].end, 1);
    assert_int_equal(keys.steps[0].wait_ns, 150 * WL_MS);
    assert_int_equal(keys.steps[1].end, 7);
    assert_int_equal(wl_keys_parse("<Escape>", &keys, &err), WL_ERR_USAGE);
    assert_contains(err.text, "<Escape>");
    assert_int_equal(wl_keys_parse("a<b", &keys, &err), WL_ERR_USAGE);
    assert_int_equal(wl_keys_parse("<Wait 5>", &keys, &err), WL_ERR_USAGE);
}

TEST(any_bytes_survive_the_notation_and_any_text_is_safe)
{
    struct wl_rng rng = {2};
    for (int round = 0; round < 2000; round++) {
        uint8_t bytes[WL_KEYS_MAX_BYTES + 1] = {0};
        const size_t len = wl_rng_below(&rng, sizeof bytes);
        for (size_t i = 0; i < len; i++)
            bytes[i] = (uint8_t)wl_rng_next(&rng);
        char text[WL_KEYS_TEXT_SIZE];
        struct wl_keys keys;
        struct wl_error err;
        wl_keys_format(bytes, len, text, sizeof text);
        assert_int_equal(wl_keys_parse(text, &keys, &err), WL_OK);
        assert_int_equal(keys.len, len);
        assert_memory_equal(keys.bytes, bytes, len);

        if (wl_keys_parse((const char *)bytes, &keys, &err) != WL_OK)
            assert_null(strchr(err.text, '\x1b'));
    }
}

TEST(printable_text_keeps_letters_and_drops_controls)
{
    char out[32];
    const char text[] = "\xc3\xa9\x1b[2J\xc2\x9b\xff\xe2\x80\xa8!";
    assert_string_equal(wl_text_printable(out, sizeof out, text, strlen(text)), "é?[2J?\?\?!");
    assert_false(wl_text_copy(out, 3, "aé"));
    assert_string_equal(out, "a");
}

TEST(suggestions_are_near_or_absent)
{
    struct wl_suggestion near = {.typed = "buad"};
    struct wl_suggestion far = {.typed = "xyzzy"};
    static const char *const names[] = {"budget", "baud", "gap"};
    for (size_t i = 0; i < WL_COUNT(names); i++) {
        wl_suggest(&near, names[i]);
        wl_suggest(&far, names[i]);
    }
    assert_string_equal(near.best, "baud");
    assert_null(far.best);
}

TEST(framing_counts_in_the_time_of_a_byte)
{
    struct wl_line line = WL_LINE_8N1(115200);
    struct wl_error err;
    assert_int_equal(wl_line_time_ns(&line, 11520), WL_S);
    assert_int_equal(wl_line_parse_framing("8e2", &line, &err), WL_OK);
    assert_int_equal(wl_line_time_ns(&line, 9600), WL_S);
    assert_int_equal(wl_line_parse_framing("9N1", &line, &err), WL_ERR_USAGE);
}

TEST(the_stated_number_of_waits_fits_wherever_they_stand)
{
    static const char *const units[][2] = {
        {"a<Wait 1ms>", ""}, {"a<Wait 1ms>", "a"}, {"<Wait 1ms>a", ""}};
    for (size_t i = 0; i < WL_COUNT(units); i++) {
        for (int waits = 16; waits <= 17; waits++) {
            char text[512] = "";
            struct wl_keys keys;
            struct wl_error err;
            for (int k = 0; k < waits; k++)
                wl_text_append(text, sizeof text, "%s", units[i][0]);
            wl_text_append(text, sizeof text, "%s", units[i][1]);
            assert_int_equal(wl_keys_parse(text, &keys, &err), waits == 16 ? WL_OK : WL_ERR_USAGE);
            if (waits == 17)
                assert_contains(err.text, "16 waits");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_need_a_unit_and_read_back),
        cmocka_unit_test(waits_split_keys_into_steps),
        cmocka_unit_test(any_bytes_survive_the_notation_and_any_text_is_safe),
        cmocka_unit_test(printable_text_keeps_letters_and_drops_controls),
        cmocka_unit_test(suggestions_are_near_or_absent),
        cmocka_unit_test(framing_counts_in_the_time_of_a_byte),
        cmocka_unit_test(the_stated_number_of_waits_fits_wherever_they_stand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
