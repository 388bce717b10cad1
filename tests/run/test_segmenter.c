/* Which segment each key lands in, on a made-up clock, with a real recorder behind the model. */
#include <math.h>

#include "run/segmenter.h"
#include "support/frame_trials.h"
#include "support/unit.h"
#include "wirelag/base/rng.h"

#define WORK_NS (2 * WL_MS)
#define NOON_UNIX_NS (12 * INT64_C(3600) * WL_S)

struct board {
    double fps;
    double stall_share;
    int64_t extra_ns;
};

static struct bench {
    struct wl_model *model;
    struct wl_recorder *recorder;
    struct wl_segmenter segmenter;
    struct wl_rng rng;
    int64_t now_ns;
    double frame_ns; /* the time of the board's latest frame */
    uint64_t seq;
    const char *commit;
} bench;

static void add_to_model(void *context, const struct wl_event *event)
{
    (void)context;
    wl_model_add(bench.model, event);
}

static void emit(void *context, const struct wl_event *event)
{
    add_to_model(context, event);
    wl_recorder_event(bench.recorder, event);
}

static enum wl_status relabel(void *context, const struct wl_relabel *edit, struct wl_error *err)
{
    assert_int_equal(wl_recorder_relabel(bench.recorder, edit, err), WL_OK);
    wl_model_reset(bench.model);
    return wl_recorder_play(bench.recorder, (struct wl_sink){add_to_model, context}, err);
}

static struct wl_phrase commit(void *context)
{
    (void)context;
    return wl_phrase("%s", bench.commit);
}

static int finish(void **state)
{
    (void)state;
    wl_recorder_free(bench.recorder);
    wl_model_free(bench.model);
    bench = (struct bench){0};
    return 0;
}

static void start(bool splits, uint64_t seed)
{
    finish(NULL);
    bench = (struct bench){wl_model_new(), .rng = {seed}, .commit = ""};
    const struct wl_recorder_setup setup = {.keep = true};
    assert_int_equal(wl_recorder_open(&setup, &bench.recorder, &(struct wl_error){""}), WL_OK);
    const struct wl_event target = wl_event_text(WL_EVENT_META, 0, "target", "sim");
    emit(NULL, &target);
    const struct wl_segmenter_io io = {NULL, emit, splits ? relabel : NULL, commit};
    wl_segmenter_init(&bench.segmenter, io, bench.model, NOON_UNIX_NS);
    wl_segmenter_begin(&bench.segmenter, "default", true, 0);
}

static void add_key(int64_t time_ns, struct wl_sample sample)
{
    struct wl_event key = wl_event_text(WL_EVENT_SAMPLE, time_ns, "", "a");
    key.segment = "default";
    key.sample = sample;
    key.sample.seq = ++bench.seq;
    wl_segmenter_add(&bench.segmenter, &key);
    wl_segmenter_review(&bench.segmenter);
}

/* The crystal wanders by 300 ppm, as it warms and cools. */
static void type(struct board board, int keys)
{
    for (int i = 0; i < keys; i++) {
        const int64_t sent_ns =
            bench.now_ns + 60 * WL_MS + (int64_t)wl_rng_below(&bench.rng, 100 * WL_MS);
        const double period_ns = WL_S / board.fps * (1 + 300e-6 * sin((double)sent_ns / 400e9));
        bench.frame_ns += period_ns * ceil(((double)sent_ns - bench.frame_ns) / period_ns);
        int64_t rtt_ns = llround(bench.frame_ns) - sent_ns + WORK_NS + board.extra_ns +
                         (int64_t)wl_rng_below(&bench.rng, 200 * WL_US);
        if (wl_rng_unit(&bench.rng) < board.stall_share)
            rtt_ns += (int64_t)wl_rng_below(&bench.rng, 800 * WL_MS);
        const int64_t end_ns = sent_ns + rtt_ns + WL_MS;
        add_key(sent_ns, (struct wl_sample){.rtt_ns = rtt_ns,
                                            .visible_ns = rtt_ns,
                                            .settle_ns = rtt_ns + WL_MS,
                                            .bytes = 12,
                                            .sent_bytes = 1,
                                            .span_ns = end_ns - bench.now_ns});
        bench.now_ns = end_ns;
    }
}

static void happen(enum wl_link_event what)
{
    bench.now_ns += WL_S;
    const struct wl_event event =
        wl_event_text(WL_EVENT_LINK, bench.now_ns, wl_link_event_name(what), "");
    wl_segmenter_add(&bench.segmenter, &event);
}

static size_t keys_of(size_t segment)
{
    return wl_group_sample_count(wl_model_group(bench.model, segment, WL_WORKLOAD_TYPING));
}

/* As "20 fps:40 60 fps:30". */
static struct wl_phrase segments(void)
{
    struct wl_phrase list = {""};
    for (size_t i = 0; i < wl_model_segment_count(bench.model); i++)
        wl_list_add(&list, " ",
                    wl_phrase("%s:%zu", wl_model_segment_label(bench.model, i), keys_of(i)).text);
    return list;
}

TEST(a_restart_starts_a_segment_and_each_is_named_by_what_is_known)
{
    start(true, 1);
    type((struct board){.fps = 20}, 60);
    assert_string_equal(segments().text, "default:60");
    happen(WL_LINK_EVENT_RESET);
    type((struct board){.fps = 60}, 3);
    assert_string_equal(segments().text, "20 fps:60 12:00:3");
    type((struct board){.fps = 60}, 57);
    assert_string_equal(segments().text, "20 fps:60 60 fps:60");

    bench.commit = "3f2a1c9";
    happen(WL_LINK_EVENT_RESET);
    type((struct board){.fps = 60}, 3);
    assert_contains(segments().text, " 3f2a1c9:3");
    type((struct board){.fps = 60}, 597);
    happen(WL_LINK_EVENT_RESET);
    type((struct board){.fps = 60}, 60);
    assert_string_equal(segments().text, "20 fps:60 60 fps:60 60 fps 3f2a1c9:600 60 fps 12:01:60");
}

TEST(a_replug_joins_only_if_it_proves_the_same)
{
    start(true, 2);
    type((struct board){.fps = 60, .extra_ns = 20 * WL_MS}, 300);
    happen(WL_LINK_EVENT_DOWN);
    happen(WL_LINK_EVENT_UP);
    happen(WL_LINK_EVENT_RESET);
    type((struct board){.fps = 60, .extra_ns = 20 * WL_MS}, 5);
    assert_int_equal(wl_model_segment_count(bench.model), 2);
    type((struct board){.fps = 60, .extra_ns = 20 * WL_MS}, 295);
    assert_string_equal(segments().text, "60 fps:600");

    happen(WL_LINK_EVENT_DOWN);
    happen(WL_LINK_EVENT_UP);
    type((struct board){.fps = 60, .extra_ns = 17 * WL_MS}, 600);
    assert_string_equal(segments().text, "60 fps:600 60 fps 12:01:600");
}

TEST(own_typing_ends_a_segment_and_a_late_sample_stays_in_its_own)
{
    start(true, 3);
    type((struct board){.fps = 30}, 10);
    add_key(bench.now_ns, (struct wl_sample){.workload = WL_WORKLOAD_KEYS});
    type((struct board){.fps = 30}, 5);
    assert_string_equal(segments().text, "default:10 12:00:5");
    wl_segmenter_begin(&bench.segmenter, "mine", false, bench.now_ns + 1);
    add_key(bench.now_ns, (struct wl_sample){.outcome = WL_OUTCOME_LOST});
    type((struct board){.fps = 30}, 40);
    assert_string_equal(segments().text, "default:10 12:00:6 mine:40");
}

TEST(a_new_period_starts_a_segment_at_its_first_key)
{
    static const double caps[][2] = {{20, 60}, {60, 20}, {30, 60}, {50, 60}, {120, 10}};
    for (uint64_t seed = 0; seed < 4 * WL_COUNT(caps); seed++) {
        const double *fps = caps[seed % WL_COUNT(caps)];
        const int keys = 60 + (int)seed;
        start(true, seed + 10);
        type((struct board){.fps = fps[0]}, keys);
        type((struct board){.fps = fps[1]}, 120);
        assert_int_equal(wl_model_segment_count(bench.model), 2);
        assert_string_equal(wl_model_segment_label(bench.model, 0),
                            wl_phrase("%g fps", fps[0]).text);
        assert_string_equal(wl_model_segment_label(bench.model, 1),
                            wl_phrase("%g fps", fps[1]).text);
        /* One cap may be a multiple of the other, and then a few keys fit both. */
        assert_in_range(keys_of(0), keys - 4, keys + 4);
    }
}

TEST(a_steady_board_is_never_split_in_an_hour)
{
    static const struct board boards[] = {{.fps = 60}, {.fps = 20, .stall_share = 0.05}};
    for (size_t i = 0; i < WL_COUNT(boards); i++) {
        start(true, i + 100);
        while (bench.now_ns < 3600 * WL_S)
            type(boards[i], 100);
        assert_int_equal(wl_model_segment_count(bench.model), 1);
        assert_true(bench.segmenter.watch.settled.pacing.period_ns > 0);
    }
}

TEST(no_kind_of_pacing_is_split_as_the_probe_types_on_it)
{
    static const struct paced_board boards[] = {
        {.sim = "fps=30"},
        {.sim = "fps=50 pacing=sleep"},
        {.sim = "fps=10 pacing=throttle"},
        {.sim = "fps=off"},
    };
    struct wl_model *trial = wl_model_new();
    for (size_t i = 0; i < WL_COUNT(boards); i++) {
        const struct wl_group *keys = frame_trial(trial, boards[i], 300, i + 1);
        start(true, 1);
        for (size_t at = 0; at < wl_group_sample_count(keys); at++)
            add_key(wl_group_sample(keys, at).time_ns, wl_group_sample(keys, at).sample);
        assert_string_equal(segments().text, "default:300");
    }
    wl_model_free(trial);
}

TEST(without_the_console_there_is_one_segment_and_a_warning)
{
    start(false, 4);
    type((struct board){.fps = 20}, 60);
    happen(WL_LINK_EVENT_DOWN);
    happen(WL_LINK_EVENT_UP);
    type((struct board){.fps = 20}, 10);
    assert_null(wl_model_warning_at(bench.model, 0));
    happen(WL_LINK_EVENT_RESET);
    type((struct board){.fps = 20}, 30);
    assert_contains(wl_model_warning_at(bench.model, 0)->value, "restarted before key 71");
    type((struct board){.fps = 60}, 100);
    assert_contains(wl_model_warning_at(bench.model, 0)->value, "from 20 fps to 60 fps at key 10");
    assert_string_equal(segments().text, "default:200");
}

TEST(the_user_renames_joins_and_drops)
{
    struct wl_error err;
    start(true, 5);
    type((struct board){.fps = 20}, 40);
    happen(WL_LINK_EVENT_RESET);
    type((struct board){.fps = 60}, 2);
    assert_int_equal(wl_segmenter_rename(&bench.segmenter, "12:00", "mine", &err), WL_OK);
    type((struct board){.fps = 60}, 58);
    assert_string_equal(segments().text, "20 fps:40 mine:60");
    assert_int_equal(wl_segmenter_rename(&bench.segmenter, "mine", NULL, &err), WL_OK);
    wl_segmenter_review(&bench.segmenter);
    type((struct board){.fps = 60}, 7);
    assert_string_equal(segments().text, "20 fps:40 mine:7");
    assert_int_equal(wl_segmenter_rename(&bench.segmenter, "20 fps", "mine", &err), WL_OK);
    type((struct board){.fps = 60}, 3);
    assert_string_equal(segments().text, "mine:50");
}

int main(void)
{
    setenv("TZ", "UTC", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_restart_starts_a_segment_and_each_is_named_by_what_is_known),
        cmocka_unit_test(a_replug_joins_only_if_it_proves_the_same),
        cmocka_unit_test(own_typing_ends_a_segment_and_a_late_sample_stays_in_its_own),
        cmocka_unit_test(a_new_period_starts_a_segment_at_its_first_key),
        cmocka_unit_test(a_steady_board_is_never_split_in_an_hour),
        cmocka_unit_test(no_kind_of_pacing_is_split_as_the_probe_types_on_it),
        cmocka_unit_test(without_the_console_there_is_one_segment_and_a_warning),
        cmocka_unit_test(the_user_renames_joins_and_drops),
    };
    return cmocka_run_group_tests(tests, NULL, finish);
}
