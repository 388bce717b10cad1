/* Finding stage strings in output, and reading them. */
#include "support/stage_trial.h"
#include "support/unit.h"
#include "wirelag/base/rng.h"

static struct stage_trial trial;

static struct wl_phrase written_again(const char *text)
{
    const struct wl_stages stages = wl_stages_parse(text);
    struct wl_phrase again = {""};
    for (size_t i = 0; i < stages.count; i++)
        wl_text_append(again.text, sizeof again.text, "%s%s=%u", i > 0 ? ";" : "",
                       wl_stage_name(stages.items[i].id), (unsigned)stages.items[i].us);
    return again;
}

TEST(what_is_damaged_or_past_a_limit_gives_no_stages)
{
    static const char *const good[] = {"a=0",
                                       "a=60000000",
                                       "a=1;a=2",
                                       "größe <&\"=7",
                                       "abcdefghijklmnopqrstuvwxyz01234=1",
                                       "a=1;a=2;a=3;a=4;a=5;a=6;a=7;a=8;a=9;a=10"};
    static const char *const bad[] = {"",
                                      ";",
                                      "a",
                                      "a=",
                                      "=1",
                                      "a=-1",
                                      "a=+1",
                                      "a= 1",
                                      "a=1.5",
                                      "a=0x1",
                                      "a=1=2",
                                      "a=1;;b=2",
                                      "a=1;b",
                                      "a=60000001",
                                      "a=18446744073709551617",
                                      "\xff=1",
                                      "\xc2\x9b=1",
                                      "a\x7f=1",
                                      "abcdefghijklmnopqrstuvwxyz012345=1",
                                      "a=1;a=2;a=3;a=4;a=5;a=6;a=7;a=8;a=9;a=10;a=11"};
    for (size_t i = 0; i < WL_COUNT(good); i++)
        assert_string_equal(written_again(good[i]).text, good[i]);
    for (size_t i = 0; i < WL_COUNT(bad); i++)
        assert_string_equal(written_again(bad[i]).text, "");
    assert_string_equal(written_again("a=007;").text, "a=7");
}

/* Output made of whole strings, strings cut short by a sequence, overlong ones and near misses. */
TEST(strings_and_the_rest_are_parted_however_the_reads_fall)
{
    static const char *const others[] = {
        "text",       "\033[H",       "\r\n", "\033\\", "\033_Gimage\033\\", "\033_wire\033[m",
        "\033\033[K", "_wirelag;a=1", "漢"};
    struct wl_rng rng = {1};
    for (int round = 0; round < 2000; round++) {
        char output[STAGE_TRIAL_BYTES] = "";
        char rest[sizeof output] = "";
        char found[sizeof output] = "";
        for (int piece = 0; piece < 12; piece++) {
            const struct wl_phrase text = wl_phrase("edit=%d;paint=%d", piece, round);
            const uint64_t kind = wl_rng_next(&rng) % (3 + WL_COUNT(others));
            const char *other = kind >= 3 ? others[kind - 3] : kind == 1 ? "\033[2K" : "";
            if (kind < 3) {
                wl_text_append(output, sizeof output, WL_STAGES_OPENING "%*s%s",
                               kind == 2 ? WL_STAGE_TEXT_MAX + 1 : 0, text.text,
                               kind == 1 ? "" : "\033\\");
                wl_text_append(found, sizeof found, "%s\n",
                               kind == 0 ? written_again(text.text).text : "");
            }
            wl_text_append(output, sizeof output, "%s", other);
            wl_text_append(rest, sizeof rest, "%s", other);
        }
        stage_trial_run(&trial, output, strlen(output), 1 + wl_rng_next(&rng) % 40);
        assert_string_equal(trial.rest, rest);
        assert_string_equal(trial.found, found);
    }
}

/* It comes last, since names stay for as long as the process runs. */
TEST(damage_anywhere_is_harmless_and_names_have_a_limit)
{
    struct wl_rng rng = {2};
    for (int round = 0; round < 5000; round++) {
        char output[] = WL_STAGES_OPENING "decode=120;edit=340\033\\\033[Hafter";
        output[wl_rng_next(&rng) % (sizeof output - 9)] = (char)wl_rng_next(&rng);
        stage_trial_run(&trial, output, sizeof output - 1, 1 + wl_rng_next(&rng) % 40);
        assert_string_equal(trial.rest + trial.rest_len - 8, "\033[Hafter");
    }
    assert_string_equal(written_again("one too many=1").text, "");
    assert_string_equal(written_again("edit=1").text, "edit=1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_damaged_or_past_a_limit_gives_no_stages),
        cmocka_unit_test(strings_and_the_rest_are_parted_however_the_reads_fall),
        cmocka_unit_test(damage_anywhere_is_harmless_and_names_have_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
