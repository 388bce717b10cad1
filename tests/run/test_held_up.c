/* The real measuring thread, held up at each point of its loop. The link does the holding, so the
 * moment is exact, and a busy machine can only add to it. */
#include "support/unit.h"

#include <stdio.h>

#include "wirelag/measure/measure.h"

#define HOLD_NS (60 * WL_MS)

enum point { BEFORE_WRITE, AFTER_WRITE, IN_WAIT, AFTER_READ, BETWEEN_READS, NOWHERE };

/* The thread's own until it has been joined. */
static struct {
    struct wl_link_ops ops;
    const struct wl_link_ops *real;
    enum point point;
    bool armed; /* once for each key */
} holder;

static void hold_at(enum point point)
{
    if (!holder.armed || point != holder.point)
        return;
    holder.armed = false;
    for (const int64_t end_ns = wl_now_ns() + HOLD_NS; wl_now_ns() < end_ns;)
        wl_poll_until(NULL, 0, end_ns);
}

static ssize_t held_write(struct wl_link *link, const uint8_t *bytes, size_t len)
{
    holder.armed = true;
    hold_at(BEFORE_WRITE);
    const ssize_t written = holder.real->write(link, bytes, len);
    hold_at(AFTER_WRITE);
    return written;
}

static void held_wait(struct wl_link *link, int wake_fd, int64_t deadline_ns)
{
    hold_at(IN_WAIT);
    holder.real->wait(link, wake_fd, deadline_ns);
}

static ssize_t held_read(struct wl_link *link, uint8_t *bytes, size_t size)
{
    const ssize_t len = holder.real->read(link, bytes, size);
    hold_at(len > 0 ? AFTER_READ : BETWEEN_READS);
    return len;
}

struct seen {
    int ok;
    int by_host;
    int64_t slowest_ns;
    char warning[256];
};

static void see(void *context, const struct wl_event *event)
{
    struct seen *seen = context;
    if (event->kind == WL_EVENT_WARNING && strcmp(event->name, "host") == 0)
        snprintf(seen->warning, sizeof seen->warning, "%s", event->value);
    if (event->kind != WL_EVENT_SAMPLE)
        return;
    seen->by_host +=
        event->sample.outcome == WL_OUTCOME_UNKNOWN && strcmp(event->name, "host") == 0;
    seen->ok += event->sample.outcome == WL_OUTCOME_OK;
    seen->slowest_ns = wl_max_ns(seen->slowest_ns, event->sample.rtt_ns);
}

/* With no number of samples, it goes on until one is ok. */
static struct seen type_on(struct wl_link *link, enum point point, uint64_t samples)
{
    static const struct wl_profile raw = {.name = "raw"};
    struct wl_probe_config config = {.profile = &raw,
                                     .start_ns = wl_now_ns(),
                                     .gap_ns = 5 * WL_MS,
                                     .quiet_ns = 20 * WL_MS,
                                     .timeout_ns = 60 * WL_S,
                                     .columns = 80,
                                     .rows = 24,
                                     .cpu = -1};
    struct wl_measure *measure = NULL;
    struct wl_error err;
    struct seen seen = {0};
    holder.real = link->ops;
    holder.ops = *link->ops;
    holder.ops.wait = held_wait;
    holder.ops.read = held_read;
    holder.ops.write = held_write;
    holder.point = point;
    holder.armed = false;
    link->ops = &holder.ops;
    require(wl_keys_parse("x", &config.stimulus, &err) == WL_OK &&
            wl_measure_start(&config, link, &measure, &err) == WL_OK);
    wl_measure_command(measure,
                       &(struct wl_probe_command){WL_COMMAND_MEASURE, 1, .block.samples = samples});
    while (wl_measure_drain(measure, (struct wl_sink){see, &seen}).done_id == 0 &&
           (samples > 0 || seen.ok == 0))
        wl_poll_until(NULL, 0, wl_now_ns() + 5 * WL_MS);
    wl_measure_free(measure);
    wl_link_close(link);
    return seen;
}

/* A board whose answer comes at an exact time after the key, whatever this machine does. */
static struct echo {
    struct wl_link link;
    int64_t delay_ns;
    int64_t answer_ns;
} echo;

static void echo_wait(struct wl_link *link, int wake_fd, int64_t deadline_ns)
{
    (void)link;
    wl_poll_until(&(struct pollfd){wake_fd, POLLIN, 0}, 1, wl_min_ns(deadline_ns, echo.answer_ns));
}

static ssize_t echo_read(struct wl_link *link, uint8_t *bytes, size_t size)
{
    (void)link, (void)size;
    if (wl_now_ns() < echo.answer_ns)
        return 0;
    echo.answer_ns = WL_NEVER;
    bytes[0] = 'x';
    return 1;
}

static ssize_t echo_write(struct wl_link *link, const uint8_t *bytes, size_t len)
{
    (void)link, (void)bytes;
    echo.answer_ns = wl_now_ns() + echo.delay_ns;
    return (ssize_t)len;
}

static void echo_close(struct wl_link *link)
{
    (void)link;
}

static struct wl_link *echo_after(int64_t delay_ns)
{
    static const struct wl_link_ops ops = {echo_wait, echo_read, echo_write, .close = echo_close};
    echo = (struct echo){{.ops = &ops, .info.latency_timer_ms = -1}, delay_ns, WL_NEVER};
    return &echo.link;
}

TEST(a_key_that_was_held_up_anywhere_is_unknown)
{
    for (enum point point = 0; point < NOWHERE; point++) {
        const struct seen seen = type_on(echo_after(10 * WL_MS), point, 3);
        assert_int_equal(seen.by_host, 3);
        assert_contains(seen.warning, "delayed 3 keys");
    }
}

TEST(so_is_one_that_waited_in_a_paced_line)
{
    const struct wl_link_config config = {WL_LINK_EXEC, "exec cat", .line = WL_LINE_8N1(1200)};
    struct wl_link *link = NULL;
    struct wl_error err;
    require(wl_link_open(&config, &link, &err) == WL_OK);
    assert_int_equal(type_on(link, IN_WAIT, 3).by_host, 3);
}

TEST(a_key_that_the_board_made_slow_is_kept)
{
    const struct seen seen = type_on(echo_after(5 * HOLD_NS), IN_WAIT, 0);
    assert_in_range(seen.slowest_ns, 5 * HOLD_NS, 5 * HOLD_NS + 4 * WL_HOST_STALL_MIN_NS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_that_was_held_up_anywhere_is_unknown),
        cmocka_unit_test(so_is_one_that_waited_in_a_paced_line),
        cmocka_unit_test(a_key_that_the_board_made_slow_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
