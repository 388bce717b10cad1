/* The timing by itself, on written-out logs of key notes and stamped bytes. Times are in
 * milliseconds. What the timing makes of a log is compared as text, a line for each event. */
#include "support/unit.h"

#include "wirelag/base/text.h"
#include "wirelag/timing/state.h"
#include "wirelag/timing/timing.h"

#define QUIET_NS (40 * WL_MS)
#define CLOCK(digits) "\0337\033[24;70H12:" digits "\0338"

enum { COLUMNS = 80, ROWS = 24, KEYS_MAX = 16, BURST_PAUSE_MS = 3 };

struct key {
    int sent_ms;
    enum wl_key_role role;
    struct wl_effect effect;
};

static struct {
    struct wl_timing *timing;
    uint64_t drawn_bytes;
    int drawn_ms;
    struct key keys[KEYS_MAX]; /* by number, from 1 */
    uint64_t key_count;
    char told[1024];
} run;

static void take_event(void *context, const struct wl_event *event)
{
    (void)context;
    if (event->kind == WL_EVENT_STALL)
        wl_text_append(run.told, sizeof run.told, "stall of %s us\n", event->value);
    if (event->kind != WL_EVENT_SAMPLE)
        return;
    const struct wl_sample *sample = &event->sample;
    wl_text_append(run.told, sizeof run.told, "%s %s", event->value,
                   wl_outcome_name(sample->outcome));
    if (event->name[0] != '\0')
        wl_text_append(run.told, sizeof run.told, " (%s)", event->name);
    static const char *const names[] = {"rtt", "visible", "settle"};
    const int64_t times_ns[] = {sample->rtt_ns, sample->visible_ns, sample->settle_ns};
    for (size_t i = 0; i < WL_COUNT(names); i++)
        if (times_ns[i] != WL_NO_TIME)
            wl_text_append(run.told, sizeof run.told, " %s=%g", names[i],
                           (double)times_ns[i] / WL_MS);
    if (sample->bytes > 0)
        wl_text_append(run.told, sizeof run.told, " bytes=%u", sample->bytes);
    wl_text_append(run.told, sizeof run.told, "\n");
}

static void add(struct wl_event event)
{
    wl_timing_add(run.timing, &event, (struct wl_sink){take_event, NULL});
}

static struct wl_event note(int ms, enum wl_key_note_kind kind, const char *value)
{
    struct wl_event event = wl_event_text(WL_EVENT_KEY_NOTE, ms * WL_MS, "", value);
    event.note = (struct wl_key_note){kind, ms * WL_MS, .quiet_ns = QUIET_NS};
    return event;
}

static void listening(int ms)
{
    add(note(ms, WL_NOTE_LISTENING, ""));
}

static void draws(int ms, const char *bytes)
{
    struct wl_event event = wl_event_text(WL_EVENT_DRAWN, ms * WL_MS, "", bytes);
    event.drawn = (struct wl_drawn){WL_DRAWN_BYTES, run.drawn_bytes,
                                    .starts_burst = ms - run.drawn_ms >= BURST_PAUSE_MS};
    run.drawn_bytes += strlen(bytes);
    run.drawn_ms = ms;
    add(event);
}

/* Returns the key's number. */
static uint64_t sends(int ms, const char *bytes, enum wl_key_role role, struct wl_effect effect)
{
    struct wl_event event = note(ms, WL_NOTE_SENT, bytes);
    require(++run.key_count < KEYS_MAX);
    run.keys[run.key_count] = (struct key){ms, role, effect};
    event.note.number = run.key_count;
    add(event);
    return run.key_count;
}

/* On the first row. */
static uint64_t types(int ms, char letter, uint16_t column)
{
    return sends(ms, (char[]){letter, '\0'}, WL_KEY_SAMPLE,
                 (struct wl_effect){WL_EFFECT_LETTER, column, .letter = (uint8_t)letter});
}

static void fate(int ms, uint64_t number, enum wl_outcome outcome, enum wl_reason reason)
{
    const struct key *key = &run.keys[number];
    struct wl_event event = note(ms, WL_NOTE_FATE, "");
    event.time_ns = key->sent_ms * WL_MS;
    event.name = wl_reason_name(reason);
    event.note.number = number;
    event.note.role = key->role;
    event.note.effect = key->effect;
    event.sample = (struct wl_sample){.outcome = outcome,
                                      .rtt_ns = WL_NO_TIME,
                                      .visible_ns = WL_NO_TIME,
                                      .settle_ns = WL_NO_TIME};
    add(event);
}

static void seen(int ms, uint64_t number)
{
    fate(ms, number, WL_OUTCOME_OK, WL_REASON_NONE);
}

static void start(void)
{
    memset(&run, 0, sizeof run);
    run.timing =
        wl_timing_new((struct wl_timing_config){COLUMNS, ROWS, true, QUIET_NS, 50 * WL_MS});
    require(run.timing != NULL);
    listening(0);
}

static const char *finish(int ms)
{
    listening(ms);
    add(note(ms, WL_NOTE_FLUSH, ""));
    wl_timing_free(run.timing);
    return run.told;
}

TEST(a_lone_letter_has_its_first_byte_its_own_and_its_last)
{
    start();
    const uint64_t key = types(100, 'a', 0);
    draws(110, "\033[?25l");
    draws(111, "a");
    draws(112, "\033[?25h");
    seen(160, key);
    assert_string_equal(finish(160), "a ok rtt=10 visible=11 settle=12 bytes=13\n");
}

TEST(two_letters_in_one_frame_share_it_and_each_shows_with_its_own_byte)
{
    start();
    const uint64_t first = types(100, 'a', 0);
    const uint64_t second = types(105, 'b', 1);
    draws(130, "\033[?25l");
    draws(131, "a");
    draws(132, "b");
    draws(133, "\033[?25h");
    seen(180, first);
    seen(180, second);
    assert_string_equal(finish(180), "a ok rtt=30 visible=31 settle=33 bytes=14\n"
                                     "b merged rtt=25 visible=27 settle=28\n");
}

TEST(a_synchronized_frame_shows_its_letter_as_it_ends)
{
    start();
    const uint64_t key = types(100, 'a', 0);
    draws(110, "\033[?2026ha");
    draws(120, "\033[?2026l");
    seen(170, key);
    assert_string_equal(finish(170), "a ok rtt=10 visible=20 settle=20 bytes=17\n");
}

/* It takes three keys to learn what a response is like. This spends 400 ms, and tells nothing. */
static void type_three_letters(int from_ms)
{
    for (uint16_t i = 0; i < 3; i++) {
        const int ms = from_ms + 100 * (i + 1);
        const uint64_t key = types(ms, 'a', i);
        draws(ms + 10, "a");
        seen(ms + 60, key);
        listening(ms + 60);
    }
    run.told[0] = '\0';
}

TEST(a_status_clock_is_no_part_of_a_response_wherever_it_falls)
{
    static const int ticks_ms[] = {2005, 2009, 2011, 2013, 2030};
    for (size_t i = 0; i < WL_COUNT(ticks_ms); i++) {
        start();
        draws(500, CLOCK("01"));
        draws(1000, CLOCK("02"));
        draws(1500, CLOCK("03"));
        type_three_letters(1500);
        const uint64_t key = types(2000, 'b', 3);
        for (int ms = 2001; ms < 2040; ms++) {
            if (ms == ticks_ms[i])
                draws(ms, CLOCK("04"));
            if (ms == 2010 || ms == 2012)
                draws(ms, ms == 2010 ? "b" : "\033[K");
        }
        seen(2080, key);
        assert_string_equal(finish(2080), "b ok rtt=10 visible=10 settle=12 bytes=4\n");
    }
}

static const char *erase_after(int silence_ms)
{
    start();
    type_three_letters(0);
    const uint64_t erase =
        sends(400, "\177", WL_KEY_SETUP,
              (struct wl_effect){WL_EFFECT_ERASE, 2, .letter = 'a', .left = 'a'});
    draws(400 + silence_ms, "\b\033[K");
    seen(450 + silence_ms, erase);
    return finish(450 + silence_ms);
}

TEST(a_long_silence_after_a_setup_key_is_a_stall_and_no_sample)
{
    assert_string_equal(erase_after(1500), "stall of 1500000 us\n");
    assert_string_equal(erase_after(45), "");
}

TEST(the_probes_reason_for_leaving_a_key_out_is_kept)
{
    static const struct {
        enum wl_outcome outcome;
        enum wl_reason reason;
        const char *told;
    } cases[] = {
        {WL_OUTCOME_LOST, WL_REASON_NONE, "a lost\n"},
        {WL_OUTCOME_LOST, WL_REASON_LATE, "a lost (late)\n"},
        {WL_OUTCOME_WRONG, WL_REASON_ORDER, "a wrong (order)\n"},
        {WL_OUTCOME_WRONG, WL_REASON_PAYLOAD, "a wrong (payload)\n"},
        {WL_OUTCOME_UNKNOWN, WL_REASON_EDITOR, "a unknown (editor)\n"},
        {WL_OUTCOME_UNKNOWN, WL_REASON_LINK, "a unknown (link)\n"},
        {WL_OUTCOME_UNKNOWN, WL_REASON_INTERRUPTED, "a unknown (interrupted)\n"},
    };
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        start();
        const uint64_t key = types(100, 'a', 0);
        draws(110, "a");
        fate(160, key, cases[i].outcome, cases[i].reason);
        assert_string_equal(finish(160), cases[i].told);
    }
}

TEST(a_key_whose_bytes_this_machine_read_late_is_left_out)
{
    start();
    const uint64_t key = types(100, 'a', 0);
    struct wl_event stall = note(130, WL_NOTE_HOST_STALL, "");
    stall.note.stall = (struct wl_host_stall){101 * WL_MS, 130 * WL_MS, .read_late = true};
    add(stall);
    draws(130, "a");
    seen(180, key);
    assert_string_equal(finish(180), "a unknown (host)\n");
}

TEST(a_long_wait_is_kept_though_this_machine_added_a_little)
{
    start();
    const uint64_t key = types(100, 'a', 0);
    struct wl_event stall = note(700, WL_NOTE_HOST_STALL, "");
    stall.note.stall = (struct wl_host_stall){692 * WL_MS, 700 * WL_MS, .read_late = true};
    add(stall);
    draws(700, "a");
    seen(750, key);
    assert_contains(finish(750), "a ok");
}

TEST(a_letter_that_is_not_in_the_bytes_is_garbled)
{
    start();
    const uint64_t key = types(100, 'a', 0);
    draws(110, "q");
    seen(160, key);
    assert_string_equal(finish(160), "a unknown (garbled)\n");
}

TEST(a_key_with_nothing_to_look_for_has_no_effect)
{
    start();
    seen(160, sends(100, "x", WL_KEY_SAMPLE, (struct wl_effect){.kind = WL_EFFECT_NONE}));
    assert_string_equal(finish(160), "x unknown (no-effect)\n");
}

TEST(of_overlapping_keys_with_unknown_effects_only_the_last_is_timed)
{
    start();
    const uint64_t first =
        sends(100, "x", WL_KEY_SAMPLE, (struct wl_effect){.kind = WL_EFFECT_CHANGE});
    const uint64_t second =
        sends(105, "y", WL_KEY_SAMPLE, (struct wl_effect){.kind = WL_EFFECT_CHANGE});
    draws(130, "12");
    seen(180, first);
    seen(180, second);
    assert_string_equal(finish(180), "x overlapped (overlap)\n"
                                     "y ok visible=25 settle=25 bytes=2\n");
}

TEST(output_that_was_under_way_and_never_seen_before_leaves_the_key_out)
{
    start();
    draws(99, "\033[5;1Hbattery ");
    const uint64_t key = types(100, 'a', 0);
    draws(101, "low\033[H");
    draws(102, "a");
    seen(150, key);
    assert_string_equal(finish(150), "a overlapped (background)\n");
}

TEST(a_cursor_that_only_passes_through_the_rehearsed_place_has_not_arrived)
{
    static const char text[] = "one\r\ntwo\r\n\033[H";
    static const char down[] = "\033[2;1H";
    struct wl_screen *screen = wl_screen_new(COLUMNS, ROWS);
    require(screen != NULL);
    for (const char *at = text; *at != '\0'; at++)
        wl_screen_step(screen, (uint8_t)*at);
    for (const char *at = down; *at != '\0'; at++)
        wl_screen_step(screen, (uint8_t)*at);
    struct wl_effect effect = {WL_EFFECT_STATE, .state.rows = {3}};
    wl_state_take(&effect.state, screen);
    wl_screen_free(screen);

    start();
    draws(10, text);
    listening(60);
    const uint64_t key = sends(1000, "j", WL_KEY_SAMPLE, effect);
    draws(1010, down);
    draws(1011, "two");
    draws(1012, down);
    seen(1060, key);
    assert_string_equal(finish(1060), "j ok rtt=10 visible=12 settle=12 bytes=15\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lone_letter_has_its_first_byte_its_own_and_its_last),
        cmocka_unit_test(two_letters_in_one_frame_share_it_and_each_shows_with_its_own_byte),
        cmocka_unit_test(a_synchronized_frame_shows_its_letter_as_it_ends),
        cmocka_unit_test(a_status_clock_is_no_part_of_a_response_wherever_it_falls),
        cmocka_unit_test(a_long_silence_after_a_setup_key_is_a_stall_and_no_sample),
        cmocka_unit_test(the_probes_reason_for_leaving_a_key_out_is_kept),
        cmocka_unit_test(a_key_whose_bytes_this_machine_read_late_is_left_out),
        cmocka_unit_test(a_long_wait_is_kept_though_this_machine_added_a_little),
        cmocka_unit_test(a_letter_that_is_not_in_the_bytes_is_garbled),
        cmocka_unit_test(a_key_with_nothing_to_look_for_has_no_effect),
        cmocka_unit_test(of_overlapping_keys_with_unknown_effects_only_the_last_is_timed),
        cmocka_unit_test(output_that_was_under_way_and_never_seen_before_leaves_the_key_out),
        cmocka_unit_test(a_cursor_that_only_passes_through_the_rehearsed_place_has_not_arrived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
