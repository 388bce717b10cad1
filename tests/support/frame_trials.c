#include "frame_trials.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fake_board.h"
#include "stats/order.h"
#include "timed_probe.h"
#include "wirelag/sim/sim.h"
#include "wirelag/stats/verdict.h"

#define BYTE_NS INT64_C(10851) /* at 921600 8N1 */
#define THINK_NS (200 * WL_US)
#define PAINT_NS (300 * WL_US)

enum { WARMUP_KEYS = 5, KEYS_MAX = 2000, TRUTH_DRAWS = 200000 };

struct rig {
    struct paced_board board;
    struct wl_model *model;
    struct wl_sim *sim;
    struct fake_board fake;
    struct adapter adapter;
    int64_t now_ns;
};

static struct rig rig;

static void check(bool condition)
{
    if (!condition)
        abort();
}

static size_t write_board(void *context, const uint8_t *bytes, size_t len, int64_t *sent_ns)
{
    (void)context;
    *sent_ns = rig.now_ns;
    if (rig.sim != NULL)
        return wl_sim_write(rig.sim, rig.now_ns, bytes, len);
    fake_board_write(&rig.fake, bytes, len, rig.now_ns);
    return len;
}

static void take_event(void *context, const struct wl_event *event)
{
    (void)context;
    struct wl_event copy = *event;
    copy.sample.early_bytes = UINT16_MAX; /* no explainer counts them here */
    if (rig.board.at_random)
        copy.sample.redraw_us = copy.sample.held_us = 0;
    wl_model_add(rig.model, &copy);
}

static double period_ns(struct paced_board board, uint64_t seed)
{
    struct wl_rng rng = {~seed};
    return board.fps == 0 ? 0 : WL_S / board.fps * (1 + 200e-6 * (2 * wl_rng_unit(&rng) - 1));
}

static struct wl_line start_board(struct paced_board board, uint64_t seed)
{
    if (board.sim != NULL) {
        struct wl_sim_config config = wl_sim_defaults();
        struct wl_error err;
        char words[256];
        config.profiler = false;
        wl_text_copy(words, sizeof words, board.sim);
        for (char *rest = words; rest != NULL;)
            check(wl_sim_set(&config, strsep(&rest, " "), &err) == WL_OK);
        rig.sim = wl_sim_new(&config, rig.now_ns);
        return config.line;
    }
    const int64_t ns = llround(period_ns(board, seed));
    fake_board_start(&rig.fake,
                     (struct fake_habits){.style = FAKE_ECHO,
                                          .byte_ns = BYTE_NS,
                                          .glyph_ns = PAINT_NS + board.extra_ns,
                                          .last_ns = PAINT_NS + board.extra_ns,
                                          .frame_ns = board.kind == WL_PACING_TICK ? ns : 0,
                                          .sleep_ns = board.kind == WL_PACING_SLEEP ? ns : 0,
                                          .throttle_ns = board.kind == WL_PACING_THROTTLE ? ns : 0,
                                          .think_ns = THINK_NS,
                                          .jitter_ns = board.jitter_ns,
                                          .stall_ns = board.stall_ns,
                                          .stall_share = board.stall_share,
                                          .stalls_vary = board.stalls_vary},
                     rig.now_ns);
    rig.fake.rng.state = seed * 7919;
    return WL_LINE_8N1(921600);
}

/* Intervals that are long enough for any of the boards, and even over a whole number of periods. */
static const struct wl_cue *random_cues(struct paced_board board, uint64_t seed)
{
    static struct wl_cue cues[WARMUP_KEYS + KEYS_MAX];
    struct wl_rng rng = {seed * 104729};
    const double frame_ns = board.fps > 0 ? WL_S / board.fps : 40e6;
    for (size_t i = 0; i < WL_COUNT(cues); i++)
        cues[i].interval_ns =
            llround(45e6 + frame_ns * (1 + ceil(0.1 * board.fps + 0.1) * wl_rng_unit(&rng)));
    return cues;
}

static size_t read_board(uint8_t *bytes, size_t size)
{
    const size_t len = rig.sim != NULL ? wl_sim_read(rig.sim, rig.now_ns, bytes, size)
                                       : fake_board_read(&rig.fake, rig.now_ns, bytes, size);
    for (size_t i = 0; i < len; i++)
        adapter_put(&rig.adapter, bytes[i], rig.now_ns);
    return adapter_read(&rig.adapter, rig.now_ns, bytes, size);
}

static void run(struct wl_probe *probe)
{
    uint8_t bytes[WL_READ_MAX_BYTES];
    while (wl_probe_status(probe).done_id == 0) {
        const size_t len = read_board(bytes, sizeof bytes);
        if (len > 0)
            wl_probe_input(probe, bytes, len, rig.now_ns);
        const int64_t wake_ns = wl_probe_tick(probe, rig.now_ns);
        wl_probe_flush(probe);
        check(!wl_probe_status(probe).gave_up);
        const int64_t board_ns =
            rig.sim != NULL ? wl_sim_next_ns(rig.sim) : fake_board_next_ns(&rig.fake);
        rig.now_ns = wl_max_ns(
            rig.now_ns, wl_min_ns(wl_min_ns(wake_ns, board_ns), adapter_next_ns(&rig.adapter)));
    }
}

const struct wl_group *frame_trial(struct wl_model *model, struct paced_board board, size_t keys,
                                   uint64_t seed)
{
    static struct wl_profile profile;
    struct wl_error err;
    check(keys <= KEYS_MAX &&
          (profile.screen || wl_profile_load("modal", &profile, &err) == WL_OK));
    rig.board = board;
    rig.model = model;
    rig.sim = NULL;
    rig.now_ns = 1000 * WL_S + (int64_t)(seed % 1000 * 7654321);
    wl_model_reset(model);
    const char *kind = board.adapter == ADAPTER_NONE ? "sim" : "port /dev/ttyUSB0";
    const struct wl_event target = wl_event_text(WL_EVENT_META, 0, "target", kind);
    wl_model_add(model, &target);
    const struct wl_link_info info = {.line = start_board(board, seed), .latency_timer_ms = -1};
    adapter_start(&rig.adapter, board.adapter, 10 * WL_S / info.line.baud, rig.now_ns);
    const struct wl_probe_config config = {
        .profile = &profile,
        .start_ns = rig.now_ns,
        .gap_ns = board.pause_ns > 0 ? board.pause_ns : 80 * WL_MS,
        .quiet_ns = board.pause_ns > 0 ? board.pause_ns : 40 * WL_MS,
        .timeout_ns = 2 * WL_S,
        .budget_ns = 50 * WL_MS,
        .watch_ns = 100 * WL_MS,
        .seed = seed,
        .warmup = WARMUP_KEYS,
        .columns = board.sim != NULL ? WL_SIM_COLUMNS : 20, /* a small screen makes a quick trial */
        .rows = board.sim != NULL ? WL_SIM_ROWS : 6,
        .jitter = !board.fixed_pauses,
        .fast = board.fast,
    };
    struct timed_probe timed;
    struct wl_probe *probe = timed_probe_open(
        &timed, &config, (struct wl_probe_io){NULL, write_board, take_event, NULL});
    struct wl_probe_command command = {
        WL_COMMAND_MEASURE, .id = 1,
        .block = {.workload = board.workload, .samples = keys, .rate_hz = board.rate_hz}};
    if (board.at_random) {
        command.block.cues = random_cues(board, seed);
        command.block.cue_count = WARMUP_KEYS + keys;
    }
    wl_probe_link_up(probe, &info, rig.now_ns);
    check(wl_probe_take(probe, &command, rig.now_ns));
    run(probe);
    timed_probe_close(&timed);
    wl_sim_free(rig.sim);
    return wl_model_next_group(model, NULL);
}

/* The median and p95 of the RTT of a key that comes at any moment. */
static void find_truth(struct paced_board board, double truth_ns[2])
{
    static int64_t rtts_ns[TRUTH_DRAWS];
    struct wl_rng rng = {1};
    const bool waits = board.kind == WL_PACING_TICK || board.kind == WL_PACING_SLEEP;
    for (size_t i = 0; i < TRUTH_DRAWS; i++) {
        const int64_t stall_ns = board.stalls_vary
                                     ? (int64_t)wl_rng_below(&rng, 2 * (uint64_t)board.stall_ns)
                                     : board.stall_ns;
        rtts_ns[i] =
            2 * BYTE_NS + THINK_NS + PAINT_NS + board.extra_ns +
            (int64_t)wl_rng_below(&rng, (uint64_t)board.jitter_ns) +
            (wl_rng_unit(&rng) < board.stall_share ? stall_ns : 0) +
            (waits ? llround(WL_S / board.fps * ((double)i + 0.5) / (double)TRUTH_DRAWS) : 0);
    }
    const size_t ranks[] = {TRUTH_DRAWS / 2, TRUTH_DRAWS / 20 * 19};
    wl_select(rtts_ns, TRUTH_DRAWS, ranks, 2);
    truth_ns[0] = (double)rtts_ns[ranks[0]];
    truth_ns[1] = (double)rtts_ns[ranks[1]];
}

static bool covers(const struct wl_quantile *quantile, double truth_ns)
{
    return !quantile->bounded || (quantile->low_ns <= truth_ns && truth_ns <= quantile->high_ns);
}

struct frame_accuracy frame_accuracy(struct paced_board board, size_t keys, unsigned trials)
{
    struct wl_model *model = wl_model_new();
    struct frame_accuracy sum = {0};
    double truth_ns[2];
    const double each = 100.0 / trials;
    find_truth(board, truth_ns);
    for (uint64_t seed = 1; seed <= trials; seed++) {
        const struct wl_summary *summary =
            wl_group_summary(frame_trial(model, board, keys, seed), WL_WHOLE);
        const struct wl_stats *rtt = &summary->figures[WL_FIGURE_RTT];
        const struct wl_pacing *pacing = &summary->pacing;
        const double true_period_ns = period_ns(board, seed);
        const double error = 100 * (rtt->median.ns - truth_ns[0]) * board.fps / WL_S;
        const bool timed = pacing->kind == board.kind && true_period_ns > 0;
        sum.median_rms += error * error / trials;
        sum.median_bias += error / trials;
        if (timed)
            sum.period_worst =
                fmax(sum.period_worst, 100 * fabs(pacing->period_ns / true_period_ns - 1));
        sum.period_covered +=
            !timed || (pacing->low_ns <= true_period_ns && true_period_ns <= pacing->high_ns) ? each
                                                                                              : 0;
        sum.kind_right += pacing->kind == board.kind ? each : 0;
        const bool is_other_kind = pacing->kind != board.kind && pacing->kind != WL_PACING_UNKNOWN;
        const bool is_off = fabs(pacing->period_ns - true_period_ns) >
                            pacing->high_ns - pacing->low_ns + 0.01 * true_period_ns;
        sum.kind_wrong += is_other_kind ? each : 0;
        sum.cap_wrong += pacing->period_ns > 0 && (is_other_kind || is_off) ? each : 0;
        sum.cap_claimed += pacing->period_ns > 0 ? each : 0;
        sum.median_covered += covers(&rtt->median, truth_ns[0]) ? each : 0;
        sum.p95_covered += covers(&rtt->p95, truth_ns[1]) ? each : 0;
    }
    sum.median_rms = sqrt(sum.median_rms);
    wl_model_free(model);
    return sum;
}

struct frame_calls frame_calls(struct paced_board first, struct paced_board second, size_t keys,
                               size_t every, unsigned trials)
{
    struct wl_model *model = wl_model_new();
    struct frame_calls calls = {0};
    wl_model_keep_history(model);
    for (uint64_t seed = 1; seed <= trials; seed++) {
        struct wl_summary before =
            *wl_group_summary(frame_trial(model, first, keys, 2 * seed), WL_WHOLE);
        before.whole_group = NULL; /* the next trial empties the model */
        const struct wl_group *group = frame_trial(model, second, keys, 2 * seed + 1);
        struct wl_verdict verdict = {0};
        const size_t step = every > 0 ? every : keys;
        for (size_t count = step; count <= keys && !wl_verdict_is_shown(&verdict); count += step) {
            wl_model_seek(model, WARMUP_KEYS + count, WL_NEVER);
            struct wl_summary after = *wl_group_summary(group, WL_WHOLE);
            after.watched = every > 0;
            verdict = after.watched
                          ? wl_outlook_of(&before, &after).lead
                          : wl_verdict_latency(&before, &after, WL_FIGURE_RTT, WL_STATISTIC_MEDIAN);
        }
        calls.slower += verdict.call == WL_CALL_WORSE ? 100.0 / trials : 0;
        calls.faster += verdict.call == WL_CALL_BETTER ? 100.0 / trials : 0;
    }
    wl_model_free(model);
    return calls;
}

double frame_prediction_error(struct paced_board from, const char *what_if, struct paced_board to,
                              uint64_t seed)
{
    struct wl_model *model = wl_model_new();
    struct wl_what_if settings;
    struct wl_error err;
    check(wl_what_if_parse(what_if, &settings, &err) == WL_OK);
    const struct wl_prediction prediction =
        wl_group_predict(frame_trial(model, from, 100, seed), settings);
    double worst = -1;
    const struct wl_summary *measured =
        prediction.refusal != NULL ? NULL
                                   : wl_group_summary(frame_trial(model, to, 600, ~seed), WL_WHOLE);
    for (enum wl_figure figure = 0; measured != NULL && figure < WL_FIGURE_COUNT; figure++) {
        worst = fmax(worst, 100 * fabs(prediction.figures[figure].median_ns /
                                           measured->figures[figure].median.ns -
                                       1));
        worst = fmax(
            worst,
            100 * fabs(prediction.figures[figure].p95_ns / measured->figures[figure].p95.ns - 1));
    }
    wl_model_free(model);
    return worst;
}
