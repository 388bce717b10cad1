/* The split of the settle time. */
#include <math.h>
#include <stdio.h>

#include "support/feed.h"
#include "support/unit.h"

/* At 100,000 baud and ten bits a frame, a byte takes 100 us. */
static struct wl_sample key_on_a_line(int64_t board_us, uint32_t bytes)
{
    struct wl_sample key = key_with_rtt((200 + board_us) * WL_US);
    key.settle_ns = key.visible_ns = (100 + board_us + 100 * (int64_t)bytes) * WL_US;
    key.bytes = bytes;
    key.baud = 100000;
    key.frame_bits = 10;
    return key;
}

static struct wl_split split_of(struct wl_sample first, struct wl_sample second)
{
    struct wl_model *model = wl_model_new();
    feed_sample(model, "a", first);
    feed_sample(model, "a", second);
    const struct wl_split split = typing_summary(model, "a")->split;
    wl_model_free(model);
    return split;
}

TEST(the_split_adds_up_and_names_the_limit)
{
    struct wl_split split = split_of(key_on_a_line(8000, 13), key_on_a_line(10000, 13));
    assert_near(split.wire_out_ns, 100 * WL_US, 1e-3);
    assert_near(split.board_ns, 9000 * WL_US, 1e-3);
    assert_near(split.wire_back_ns, 1300 * WL_US, 1e-3);
    assert_false(split.link_is_limit);

    split = split_of(key_on_a_line(2000, 1999), key_on_a_line(2000, 1999));
    assert_near(split.board_ns, 2000 * WL_US, 1e-3);
    assert_true(split.link_is_limit);

    struct wl_sample fast_clock = key_on_a_line(0, 1000);
    fast_clock.settle_ns -= WL_MS;
    split = split_of(fast_clock, fast_clock);
    assert_near(split.board_ns, 0, 0);
    assert_near(split.wire_out_ns + split.wire_back_ns, fast_clock.settle_ns, 1e-3);
}

TEST(the_split_is_silent_when_the_line_does_not_explain_the_times)
{
    const struct wl_sample key = key_on_a_line(30000, 200);
    assert_true(split_of(key, key).found);

    struct wl_sample other = key;
    other.baud = 0;
    assert_false(split_of(other, other).found);
    other.baud = 200000;
    assert_false(split_of(key, other).found);

    struct wl_sample usb = key;
    usb.settle_ns = usb.rtt_ns + 300 * WL_US;
    assert_false(split_of(usb, usb).found);

    struct wl_sample queued = key;
    queued.from_due = true;
    queued.span_ns = 20 * WL_MS;
    assert_false(split_of(queued, queued).found);
}

TEST(the_link_is_blamed_only_if_it_is_paced)
{
    struct wl_model *model = wl_model_new();
    feed_text(model, WL_EVENT_META, 0, "budget", "50ms");
    feed_sample(model, "echo", key_on_a_line(50, 1));
    feed_sample(model, "row", key_on_a_line(50, 80));
    feed_sample(model, "page", key_on_a_line(50, 2000));
    assert_false(typing_summary(model, "echo")->split.found);
    assert_true(typing_summary(model, "row")->split.link_is_limit);
    assert_true(typing_summary(model, "page")->split.link_is_limit);
    feed_text(model, WL_EVENT_META, 0, "target", "exec cat");
    assert_true(typing_summary(model, "echo")->split.link_is_limit);
    wl_model_free(model);
}

TEST(a_rate_that_means_nothing_is_void_for_earlier_keys_too)
{
    struct wl_model *model = wl_model_new();
    struct wl_sample key = key_on_a_line(30000, 200);
    double percent = 0;
    key.span_ns = WL_S;
    feed_sample(model, "a", key);
    assert_true(wl_counts_wire_percent(&typing_summary(model, "a")->counts, &percent));
    feed_text(model, WL_EVENT_META, 0, WL_META_PACED, "no");
    assert_false(wl_counts_wire_percent(&typing_summary(model, "a")->counts, &percent));
    assert_false(wl_counts_wire_percent(wl_model_counts(model), &percent));
    assert_false(typing_summary(model, "a")->split.found);
    wl_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_split_adds_up_and_names_the_limit),
        cmocka_unit_test(the_split_is_silent_when_the_line_does_not_explain_the_times),
        cmocka_unit_test(the_link_is_blamed_only_if_it_is_paced),
        cmocka_unit_test(a_rate_that_means_nothing_is_void_for_earlier_keys_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
