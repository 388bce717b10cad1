/* A slow frame under a quick status clock, against the text board's own record of each key. */
#include "support/unit.h"

#include "support/text_board.h"
#include "trial.h"

enum { KEYS = 200 };

static void type_under_a_clock(bool repaints)
{
    static struct text_board board;
    struct trial *trial = trial_new("modal", (struct fake_habits){.byte_ns = BYTE_NS});
    const struct text_habits habits = {BYTE_NS, .think_ns = 2 * WL_MS, .frame_ns = WL_S / 15,
                                       .clock_ns = 250 * WL_MS, .repaints = repaints};
    text_board_start(&board, habits, "one\ntwo\nthree\n", trial->now_ns);
    trial->other =
        (struct trial_board){&board, text_board_write, text_board_read, text_board_next_ns};
    trial->config.speaks_first = true;
    trial_type(trial, KEYS);

    assert_in_range(trial->outcomes[WL_OUTCOME_OK], KEYS * 95 / 100, KEYS);
    for (const struct trial_sample *at = trial->samples; at < trial->samples + trial->count; at++) {
        const struct fake_key *truth = text_board_key(&board, at->sent_ns);
        require(truth != NULL);
        if (at->sample.outcome != WL_OUTCOME_OK)
            continue;
        assert_int_equal(at->sample.rtt_ns, truth->first_ns - at->sent_ns);
        assert_in_range(at->sample.visible_ns, at->sample.rtt_ns, truth->visible_ns - at->sent_ns);
        assert_int_equal(at->sample.settle_ns, truth->last_ns - at->sent_ns);
        assert_int_equal(at->sample.bytes, truth->bytes);
    }
    trial_free(trial);
}

TEST(nearly_every_key_is_timed_at_15_fps_under_a_250_ms_clock)
{
    type_under_a_clock(false);
    type_under_a_clock(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nearly_every_key_is_timed_at_15_fps_under_a_250_ms_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
