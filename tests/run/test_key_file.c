/* Reading typed keys from asciicasts and sessions. */
#include <jansson.h>
#include <stdio.h>

#include "support/process.h"
#include "support/unit.h"
#include "wirelag/base/rng.h"
#include "wirelag/base/text.h"
#include "wirelag/run/headless.h"

#define V2 "{\"version\": 2, \"width\": 100, \"height\": 30}\n"
#define V3 "{\"version\": 3, \"term\": {\"cols\": 100, \"rows\": 30}}\n"

static struct wl_error err;
static char size[32];

/* NULL if it is refused. */
static struct wl_key_file *load(const char *text, size_t len)
{
    static const struct wl_command command = {.name = "run", .groups = {&wl_measure_options}};
    static const struct wl_command *const commands[] = {&command, NULL};
    struct wl_args *args = wl_args_new(commands, &command);
    struct wl_key_file *file = NULL;
    write_file(scratch_path("keys"), text, len);
    const enum wl_status status = wl_key_file_load(scratch_path("keys"), args, &file, &err);
    wl_text_copy(size, sizeof size, wl_arg_text(args, "size"));
    wl_args_free(args);
    if (status == WL_OK)
        return file;
    assert_int_equal(status, WL_ERR_FILE);
    assert_contains(err.text, scratch_path("keys"));
    wl_key_file_free(file);
    return NULL;
}

/* Each block as "[found]" or "[handshake]", then its keys, each after its pause in ms. */
static void expect(const char *text, const char *expected)
{
    struct wl_key_file *file = load(text, strlen(text));
    char out[512] = "";
    for (struct wl_block block = {0}; file != NULL && wl_key_file_next(file, &block);) {
        wl_text_append(out, sizeof out, block.as_found ? "[found]" : "[handshake]");
        for (const struct wl_cue *cue = block.cues; cue < block.cues + block.cue_count; cue++) {
            char key[64];
            wl_text_append(out, sizeof out, " %d:%s",
                           cue->interval_ns == WL_NO_TIME ? -1 : (int)(cue->interval_ns / WL_MS),
                           wl_keys_format(cue->keys, cue->keys_len, key, sizeof key));
        }
    }
    if (file != NULL)
        assert_string_equal(out, expected);
    else
        assert_contains(err.text, expected);
    wl_key_file_free(file);
}

TEST(both_versions_give_keys_pauses_and_the_size)
{
    expect(V2 "[0.5, \"o\", \"$ \"]\n[2, \"i\", \"v\"]\n[2.25, \"i\", \"\\u001bOA\"]\n[900, \"i\", "
              "\"\\r\"]",
           "[found] 2000:v 250:<Up> 60000:<CR>");
    assert_string_equal(size, "100x30");
    expect("\xef\xbb\xbf" V3 "# a remark\r\n[0.1, \"i\", \"v\"]\r\n\r\n[0.2, \"m\", \"\"]\r\n"
           "[0.05, \"i\", \"\\u0000\"]\r\n[1, \"x\", 0]\r\n",
           "[found] 1100:v 250:<0x00>");
    assert_string_equal(size, "100x30");
}

TEST(a_terminals_reports_are_not_keys)
{
    expect(V2 "[2, \"i\", \"\\u001b[2;2R\\u001b[>0;276;0c\"]\n[2, \"i\", "
              "\"\\u001b]11;rgb:0/0/0\\u0007\"]\n"
              "[3, \"i\", \"\\u001b\"]\n[4, \"i\", \"\\u001b[6~\"]\n[5, \"i\", \"c\"]\n",
           "[found] 3000:<Esc> 1000:<PageDown> 1000:c");
}

TEST(answers_go_from_among_keys_and_across_events)
{
    expect(V2 "[2, \"i\", \"a\\u001b[?1049;1$y\\u001bP>|term 1.0\\u001b\\\\\\u001b[?5ub\"]\n"
              "[3, \"i\", \"\\u001b]10;rgb:00\"]\n[3.001, \"i\", \"/00/00\\u001b\\\\\\u001b[I\"]\n"
              "[4, \"i\", \"\\u001b_Gi=1;OK\\u001b\\\\\\u001b[8;24;80t\\u001b[0nc\"]\n",
           "[found] 2000:a 0:b 2000:c");
    expect(V2 "[0, \"o\", \"\\u001b[6n\"]\n[0, \"i\", \"\\u001b[1;2R\"]\n",
           "only input is the terminal's answers");
}

TEST(keys_that_look_like_answers_stay)
{
    expect(V2 "[2, \"i\", \"\\u001b\"]\n[2.25, \"i\", \"]\"]\n[2.5, \"i\", \"\\u0007\"]\n"
              "[3, \"i\", \"\\u001bP\"]\n[4, \"i\", \"\\u001b[1;2R\"]\n"
              "[5, \"i\", \"\\u001b[200~\\u001b[0n\\u001b[201~\\u001b[0n\"]\n",
           "[found] 2000:<Esc> 250:] 250:<0x07> 500:<Esc>P 1000:<Esc>[1;2R "
           "1000:<Esc>[200~<Esc>[0n<Esc>[201~");
}

TEST(a_session_gives_its_typed_keys_in_spells)
{
    expect("kind,time_us,workload,stimulus,status,rtt_us,name,value\n"
           "link,0,,,,,failed,silence\nsample,2000000,keys,root<CR>,unknown,,,\n"
           "link,3000000,,,,,handshake,\nsample,4000000,typing,k,ok,900,,\n"
           "sample,5000000,keys,a,ok,900,,\nsample,5125000,keys,<Esc>,ok,900,,\n"
           "link,6000000,,,,,handshake,\nsample,7000000,keys,<Down>,ok,900,,\n",
           "[found] 2000:root<CR>[handshake] -1:a 125:<Esc>[handshake] -1:<Down>");
}

TEST(what_cannot_be_played_is_refused_with_the_cause)
{
    expect(V2 "[1, \"o\", \"$ \"]\n", "has no input events; record it with asciinema rec --stdin");
    expect("{\n  \"version\": 1\n}\n",
           "line 1 is not the header of an asciicast of version 2 or 3");
    expect(V3 "[1, \"i\", \"a\"]\n[1, \"i\", \"a", "line 3 is not an asciicast event");
    expect(V3 "[-1, \"i\", \"a\"]\n", "line 2 is not");
    expect(V3 "[1e300, \"i\", \"a\"]\n", "line 2 is not");
    expect(V3 "[1, \"i\", 5]\n", "line 2 is not");
    expect("{\"version\": 2, \"width\": 318, \"height\": 70}\n[1, \"i\", \"a\"]\n",
           "was recorded on a terminal of 318x70");
    expect("", "is empty");
    expect("rtt_us\n1000\n", "has no typed keys");
    expect("workload,rtt_us\nkeys,1000\n", "saved without the text of its typed keys");

    enum { KEYS = 100001 };
    static const char event[] = "[0,\"i\",\"a\"]\n";
    static char text[sizeof V2 + KEYS * sizeof event];
    char *at = stpcpy(text, V2);
    for (int i = 0; i < KEYS; i++)
        at = stpcpy(at, event);
    expect(text, "more than 100,000 keys");
}

TEST(any_input_comes_back_whole_and_damage_is_refused_or_read)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        static char text[1 << 17];
        static char typed[1 << 14];
        struct wl_rng rng = {seed};
        size_t len = 0;
        uint64_t time_us = 2000000;
        wl_text_copy(text, sizeof text, seed % 2 == 0 ? V2 : V3);
        for (uint64_t events = 1 + wl_rng_below(&rng, 12), before_us = 0; events > 0; events--) {
            const size_t count = 1 + wl_rng_below(&rng, events % 4 == 0 ? 5000 : 3);
            for (size_t i = 0; i < count; i++)
                typed[len + i] = (char)((wl_rng_below(&rng, 127) + 28) % 128); /* but Escape */
            time_us += wl_rng_below(&rng, 900000);
            json_t *event = json_pack("[f, s, s#]", (double)(time_us - before_us) / 1e6, "i",
                                      typed + len, (int)count);
            char *line = json_dumps(event, 0);
            wl_text_append(text, sizeof text, "%s\n", line);
            free(line);
            json_decref(event);
            before_us = seed % 2 == 0 ? 0 : time_us;
            len += count;
        }
        struct wl_key_file *file = load(text, strlen(text));
        struct wl_block block = {0};
        require(file != NULL && wl_key_file_next(file, &block));
        size_t at = 0;
        int64_t total_ns = 0;
        for (const struct wl_cue *cue = block.cues; cue < block.cues + block.cue_count; cue++) {
            assert_in_range(cue->keys_len, 1, WL_KEYS_MAX_BYTES);
            assert_memory_equal(cue->keys, typed + at, cue->keys_len);
            at += cue->keys_len;
            total_ns += cue->interval_ns;
        }
        assert_int_equal(at, len);
        assert_int_equal(total_ns, time_us * 1000);
        wl_key_file_free(file);

        len = strlen(text);
        text[wl_rng_below(&rng, len)] = (char)wl_rng_below(&rng, 256);
        wl_key_file_free(load(text, seed % 3 == 0 ? wl_rng_below(&rng, len) : len));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_versions_give_keys_pauses_and_the_size),
        cmocka_unit_test(a_terminals_reports_are_not_keys),
        cmocka_unit_test(answers_go_from_among_keys_and_across_events),
        cmocka_unit_test(keys_that_look_like_answers_stay),
        cmocka_unit_test(a_session_gives_its_typed_keys_in_spells),
        cmocka_unit_test(what_cannot_be_played_is_refused_with_the_cause),
        cmocka_unit_test(any_input_comes_back_whole_and_damage_is_refused_or_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
