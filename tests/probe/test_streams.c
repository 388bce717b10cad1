/* Whatever a board sends, and however it is cut into reads. */
#include "support/unit.h"

#include "receive/intake.h"
#include "trial.h"

struct sorted {
    char text[3][512];
};

static void append_span(void *context, const struct wl_span *span)
{
    strncat(((struct sorted *)context)->text[span->source], (const char *)span->bytes, span->len);
}

TEST(text_is_sorted_the_same_however_it_is_cut)
{
    static const char *const cases[][4] = {
        {"\033[3;4Hb\033[?25h", "\033[3;4Hb\033[?25h", "", ""},
        {"wifi: connected\r\n\033[3;4Hb", "\033[3;4Hb", "wifi: connected\r\n", ""},
        {"\033[3;4Hb\033[Kwifi: connected\r\n", "\033[3;4Hb\033[K", "wifi: connected\r\n", ""},
        {"\033[Hline one\r\nline two\r\n\033[3;4H", "\033[Hline one\r\nline two\r\n\033[3;4H", "",
         ""},
        {"\r> whlb\r\nkey 98 handled\r\n", "\r> whlb", "\r\nkey 98 handled\r\n", ""},
        {"\033[Kb\rCurrent Payload size:   2 bytes\033[K", "\033[Kb\033[K", "",
         "\rCurrent Payload size:   2 bytes"},
    };
    struct wl_rng rng = {3};
    for (size_t round = 0; round < 50 * WL_COUNT(cases); round++) {
        const char *const *texts = cases[round % WL_COUNT(cases)];
        struct wl_intake *intake = calloc(1, sizeof *intake);
        struct wl_demux demux = {.finds_logs = true, .marker = "whl", .awaited['b'] = true};
        struct sorted sorted = {0};
        int64_t now_ns = WL_S;
        require(intake != NULL);
        wl_intake_set_line(intake, &WL_LINE_8N1(115200), -1);
        for (size_t at = 0, len; at < strlen(texts[0]); at += len, now_ns += BYTE_NS) {
            len = 1 + wl_rng_below(&rng, strlen(texts[0]) - at);
            wl_intake_add(intake, (const uint8_t *)texts[0] + at, len, now_ns);
        }
        for (int64_t due_ns; (due_ns = wl_intake_due_ns(intake)) != WL_NEVER;)
            wl_intake_drain(intake, &demux, due_ns, append_span, &sorted);
        for (size_t source = 0; source < 3; source++)
            assert_string_equal(sorted.text[source], texts[1 + source]);
        free(intake);
    }
}

static void print_rubbish(struct trial *trial, struct wl_rng *rng)
{
    static const char *const parts[] = {
        "\033[",
        "\033]",
        "\r\n",
        "\r",
        "\033[2J",
        "\033[3;5H",
        "whl",
        "b",
        "k",
        "e",
        "\033[6n",
        "\033[9P",
        "\033[4@",
        "\033[L",
        "\033[999b",
        "\xe4\xb8\xad",
        "\xff",
        "\b",
        "some words ",
        "\r\n< Payload size: 2",
        "\rCurrent Payload size:   2 bytes",
        "\033[3;78H",
        "\033[0m",
    };
    char text[200] = "";
    for (size_t count = wl_rng_below(rng, 6); count > 0; count--)
        strncat(text, parts[wl_rng_below(rng, WL_COUNT(parts))], 32);
    if (text[0] != '\0')
        fake_board_print(&trial->board, trial->now_ns, text);
}

TEST(rubbish_and_orders_at_any_moment_never_wedge_the_probe)
{
    static const enum wl_probe_command_kind orders[] = {WL_COMMAND_PAUSE, WL_COMMAND_RESUME,
                                                        WL_COMMAND_MEASURE, WL_COMMAND_MEASURE,
                                                        WL_COMMAND_PASSTHROUGH};
    for (uint64_t seed = 0; seed < 300; seed++) {
        struct wl_rng rng = {seed};
        struct trial *trial = trial_new(
            "modal", (struct fake_habits){.style = seed % 3 == 0 ? FAKE_ECHO : FAKE_ADDRESSED,
                                          .byte_ns = seed % 2 == 0 ? BYTE_NS : 0,
                                          .last_ns = 3 * WL_MS,
                                          .drop_bytes_every = (unsigned)(seed % 5 * 4)});
        trial->config.outlives_failure = true;
        trial->config.fast = seed % 7 == 0;
        trial->config.timeout_ns = 300 * WL_MS;
        trial_start(trial,
                    (struct wl_block){.workload = (enum wl_workload)(seed % WL_WORKLOAD_ACTION)});
        for (int step = 0; step < 60 && strlen(trial->board.line) < 60; step++) {
            trial_run_for(trial, (int64_t)wl_rng_below(&rng, 400 * WL_MS));
            print_rubbish(trial, &rng);
            if (step % 10 == 9)
                trial_command(trial, (struct wl_probe_command){
                                         .kind = orders[wl_rng_below(&rng, WL_COUNT(orders))],
                                         .block.workload = (enum wl_workload)wl_rng_below(
                                             &rng, WL_WORKLOAD_ACTION)});
        }
        assert_true(trial_stop(trial) < 8 * WL_S);
        for (size_t i = 0; i < trial->count; i++) {
            const struct wl_sample *sample = &trial->samples[i].sample;
            if (sample->rtt_ns != WL_NO_TIME)
                assert_in_range(sample->rtt_ns, 0, sample->visible_ns);
            if (sample->settle_ns != WL_NO_TIME)
                assert_in_range(sample->visible_ns, 0, sample->settle_ns);
        }
        trial_free(trial);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_sorted_the_same_however_it_is_cut),
        cmocka_unit_test(rubbish_and_orders_at_any_moment_never_wedge_the_probe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
