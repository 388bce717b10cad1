#include "fault_trials.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "timed_probe.h"
#include "wirelag/explain/explain.h"
#include "wirelag/stats/times.h"

#define BUDGET_NS (50 * WL_MS)
#define QUIET_NS (40 * WL_MS)
#define SUFFERING_NS (BUDGET_NS / 5)
#define BIT(cause) (1U << WL_FINDING_##cause)

enum { ROWS = SCRATCH_ROWS + 1, LAST_KEYS = 10, TWO_ROUNDS = 300 };

static struct {
    struct faulty_board board;
    struct wl_explainer *explainer;
    int64_t now_ns;
} rig;

static void check(bool condition)
{
    if (!condition)
        abort();
}

static size_t write_board(void *context, const uint8_t *bytes, size_t len, int64_t *sent_ns)
{
    (void)context;
    *sent_ns = rig.now_ns;
    faulty_board_write(&rig.board, bytes, len, rig.now_ns);
    return len;
}

static void to_model(void *model, const struct wl_event *event)
{
    wl_model_add(model, event);
}

static void from_probe(void *context, const struct wl_event *event)
{
    (void)context;
    wl_explainer_add(rig.explainer, event);
}

static void set(struct wl_model *model, const char *name, const char *value)
{
    const struct wl_event event = wl_event_text(WL_EVENT_META, 0, name, value);
    wl_model_add(model, &event);
}

static void run(struct wl_probe *probe)
{
    uint8_t bytes[WL_READ_MAX_BYTES];
    while (wl_probe_status(probe).done_id == 0 && !wl_probe_status(probe).gave_up) {
        const size_t len = faulty_board_read(&rig.board, rig.now_ns, bytes, sizeof bytes);
        if (len > 0)
            wl_probe_input(probe, bytes, len, rig.now_ns);
        const int64_t wake_ns = wl_probe_tick(probe, rig.now_ns);
        wl_probe_flush(probe);
        rig.now_ns = wl_max_ns(rig.now_ns, wl_min_ns(wake_ns, faulty_board_next_ns(&rig.board)));
    }
}

const struct wl_group *measure_board(struct wl_model *model, struct planted_board board)
{
    static struct wl_profile profile;
    struct wl_error err;
    check(profile.screen || wl_profile_load("modeless", &profile, &err) == WL_OK);
    wl_model_reset(model);
    set(model, "budget", "50ms");
    if (board.faults.adapter == ADAPTER_FTDI)
        set(model, "latency_timer_ms", "16");
    rig.now_ns = 1000 * WL_S;
    faulty_board_start(&rig.board, board.faults, board.seed, rig.now_ns);
    rig.board.rng.state += board.run << 32;
    rig.explainer =
        wl_explainer_new(SCRATCH_COLUMNS, ROWS, model, (struct wl_sink){to_model, model});
    const struct wl_probe_config config = {
        .profile = &profile,
        .start_ns = rig.now_ns,
        .gap_ns = 80 * WL_MS,
        .quiet_ns = QUIET_NS,
        .timeout_ns = 2 * WL_S,
        .budget_ns = BUDGET_NS,
        .watch_ns = 1100 * WL_MS,
        .seed = board.seed + (board.run << 32),
        .warmup = 5,
        .columns = SCRATCH_COLUMNS,
        .rows = ROWS,
        .jitter = true,
        .speaks_first = true,
    };
    struct timed_probe timed;
    struct wl_probe *probe = timed_probe_open(
        &timed, &config, (struct wl_probe_io){NULL, write_board, from_probe, NULL});
    check(probe != NULL && rig.explainer != NULL);
    const struct wl_link_info info = {.line = WL_LINE_8N1(board.faults.baud),
                                      .latency_timer_ms = -1};
    const struct wl_probe_command command = {
        WL_COMMAND_MEASURE, .id = 1, .block = {.workload = board.workload, .samples = board.keys}};
    wl_probe_link_up(probe, &info, rig.now_ns);
    check(wl_probe_take(probe, &command, rig.now_ns));
    run(probe);
    timed_probe_close(&timed);
    wl_explainer_free(rig.explainer);
    return wl_model_group(model, 0, board.workload);
}

static int64_t between(struct wl_rng *rng, int64_t low, int64_t high)
{
    return low + (int64_t)wl_rng_below(rng, (uint64_t)(high - low + 1));
}

static void use(struct planted_board *board, enum wl_workload workload, size_t keys, uint32_t baud)
{
    board->workload = workload;
    board->keys = keys;
    board->faults.baud = baud;
}

static void small_fifo(struct planted_board *board, struct wl_rng *rng)
{
    use(board, WL_WORKLOAD_PASTE, 120, 115200);
    board->faults.fifo_bytes = (size_t)between(rng, 4, 24);
}

static void dropped_letters(struct planted_board *board, struct wl_rng *rng)
{
    board->faults.drop_every = (unsigned)between(rng, 15, 40);
}

static void stalls(struct planted_board *board, struct wl_rng *rng)
{
    board->faults.stall_every = (unsigned)between(rng, 25, 70);
    board->faults.stall_ns = between(rng, 400, 1200) * WL_MS;
}

static void deep_tx_buffer(struct planted_board *board, struct wl_rng *rng)
{
    use(board, between(rng, 0, 1) ? WL_WORKLOAD_MIXED : WL_WORKLOAD_REPEAT_SCROLL, 100, 115200);
    board->faults.drawing = SCRATCH_REPAINT;
    board->faults.tx_buffer_bytes = (size_t)between(rng, 12000, 32000);
}

static void block_on_tx(struct planted_board *board)
{
    board->faults.tx_buffer_bytes = 0;
}

static void no_scrolling(struct planted_board *board, struct wl_rng *rng)
{
    use(board, between(rng, 0, 1) ? WL_WORKLOAD_ENTER : WL_WORKLOAD_SCROLL, 20, 115200);
    board->faults.drawing = SCRATCH_NO_SCROLL;
}

static void repainting(struct planted_board *board, struct wl_rng *rng)
{
    use(board, WL_WORKLOAD_TYPING, 100, between(rng, 0, 1) ? 230400 : 460800);
    board->faults.drawing = SCRATCH_REPAINT;
}

static void needless_styles(struct planted_board *board, struct wl_rng *rng)
{
    use(board, WL_WORKLOAD_TYPING, 100, between(rng, 0, 1) ? 57600 : 115200);
    board->faults.drawing = SCRATCH_STYLED;
}

static void draw_thriftily(struct planted_board *board)
{
    board->faults.drawing = SCRATCH_THRIFTY;
}

static void slow_line(struct planted_board *board, struct wl_rng *rng)
{
    use(board, WL_WORKLOAD_PAGE, 20, UINT32_C(57600) << between(rng, 0, 2));
}

static void double_the_rate(struct planted_board *board)
{
    board->faults.baud *= 2;
}

static void timer(struct planted_board *board, struct wl_rng *rng)
{
    board->faults.pacing = WL_PACING_TICK;
    board->faults.period_ns = between(rng, 30000, 125000) * WL_US;
}

static void sleeping_loop(struct planted_board *board, struct wl_rng *rng)
{
    timer(board, rng);
    board->faults.pacing = WL_PACING_SLEEP;
}

static void throttle(struct planted_board *board, struct wl_rng *rng)
{
    board->faults.pacing = WL_PACING_THROTTLE;
    board->faults.period_ns = between(rng, 100, 200) * WL_MS;
}

static void steady_delay(struct planted_board *board, struct wl_rng *rng)
{
    board->faults.delay_ns = between(rng, 30, 90) * WL_MS;
}

static void ageing(struct planted_board *board, struct wl_rng *rng)
{
    const bool runs_long = board->workload == WL_WORKLOAD_MIXED;
    board->faults.growth_ns = between(rng, 150, 400) * WL_US / (runs_long ? 2 : 1);
}

static void dear_columns(struct planted_board *board, struct wl_rng *rng)
{
    const bool grows_long = board->workload == WL_WORKLOAD_MIXED;
    board->faults.column_ns = between(rng, 3000, 5000) * WL_US / (grows_long ? 6 : 1);
}

static void growing_sleep(struct planted_board *board, struct wl_rng *rng)
{
    use(board, WL_WORKLOAD_TYPING, 100, board->faults.baud);
    board->faults.nap_ns = between(rng, 10, 16) * WL_MS;
}

static void dozing(struct planted_board *board, struct wl_rng *rng)
{
    use(board, WL_WORKLOAD_MIXED, TWO_ROUNDS, 921600);
    board->faults.drowsy_ns = between(rng, 200, 500) * WL_MS;
}

static void wiping(struct planted_board *board, struct wl_rng *rng)
{
    use(board, WL_WORKLOAD_TYPING, 100, 921600);
    board->faults.blank_ns = between(rng, 15, 22) * WL_MS;
}

static void level_meter(struct planted_board *board, struct wl_rng *rng)
{
    use(board, WL_WORKLOAD_TYPING, 100, 115200);
    board->faults.unasked_share = (double)between(rng, 50, 85) / 100;
}

const struct fault faults[] = {
    {"small FIFO", WL_FINDING_OVERFLOW, 0, small_fifo, GAIN_NONE, NULL, false},
    {"dropped letters", WL_FINDING_LOSS, 0, dropped_letters, GAIN_NONE, NULL, true},
    {"stalls", WL_FINDING_STALL, 0, stalls, GAIN_OF_SOME, NULL, true},
    {"deep TX buffer", WL_FINDING_BACKLOG, BIT(BYTES) | BIT(LINE_RATE), deep_tx_buffer,
     GAIN_OF_SOME, block_on_tx, false},
    {"no scrolling", WL_FINDING_BYTES, 0, no_scrolling, GAIN_OF_ALL, draw_thriftily, false},
    {"repainting", WL_FINDING_BYTES, 0, repainting, GAIN_OF_ALL, draw_thriftily, true},
    {"needless styles", WL_FINDING_BYTES, 0, needless_styles, GAIN_OF_ALL, draw_thriftily, false},
    {"slow line", WL_FINDING_LINE_RATE, 0, slow_line, GAIN_OF_ALL, double_the_rate, false},
    {"timer", WL_FINDING_FRAME_WAIT, 0, timer, GAIN_OF_ALL, NULL, true},
    {"sleeping loop", WL_FINDING_FRAME_WAIT, 0, sleeping_loop, GAIN_OF_ALL, NULL, false},
    {"throttle", WL_FINDING_FRAME_WAIT, 0, throttle, GAIN_OF_SOME, NULL, false},
    {"steady delay", WL_FINDING_DELAY, 0, steady_delay, GAIN_OF_ALL, NULL, true},
    {"ageing", WL_FINDING_GROWTH, 0, ageing, GAIN_OF_LAST, NULL, true},
    {"dear columns", WL_FINDING_LINE_LENGTH, 0, dear_columns, GAIN_OF_ALL, NULL, true},
    {"growing sleep", WL_FINDING_WAKE_UP, 0, growing_sleep, GAIN_OF_ALL, NULL, false},
    {"dozing", WL_FINDING_WAKE_UP, 0, dozing, GAIN_OF_SOME, NULL, false},
    {"wiping", WL_FINDING_FLICKER, 0, wiping, GAIN_OF_ALL, NULL, false},
    {"level meter", WL_FINDING_BACKGROUND, 0, level_meter, GAIN_OF_SOME, NULL, false},
};

const size_t fault_count = WL_COUNT(faults);

const struct fault *fault_named(const char *name)
{
    for (size_t i = 0; i < fault_count; i++)
        if (strcmp(faults[i].name, name) == 0)
            return &faults[i];
    abort();
}

struct planted_board healthy_board(enum adapter_kind adapter, uint64_t seed)
{
    struct wl_rng rng = {~seed};
    struct planted_board board = {.workload = WL_WORKLOAD_TYPING, .keys = 100, .seed = seed};
    board.faults.adapter = adapter;
    board.faults.baud = UINT32_C(115200) << between(&rng, 0, 3);
    /* Only at the highest rate is a page no finding. */
    if (board.faults.baud == 921600)
        use(&board, WL_WORKLOAD_MIXED, TWO_ROUNDS, 921600);
    board.faults.work_ns = between(&rng, 500, 2000) * WL_US;
    board.faults.jitter_ns = between(&rng, 100, 1000) * WL_US;
    return board;
}

/* Keys that overlap settle only with the last of them. */
static int64_t took_ns(const struct wl_group *group, size_t index)
{
    const struct wl_sample key = wl_group_sample(group, index).sample;
    return wl_sample_figure_ns(&key,
                               key.from_due ? WL_FIGURE_VISIBLE : wl_sample_last_figure(&key));
}

/* But for a backlog, a cost is that of a key which does not wait for earlier ones. The held keys
 * and pages of real use are left out, as their times differ anyway. */
static bool is_typical(const struct wl_group *group, size_t index)
{
    const struct wl_record key = wl_group_sample(group, index);
    if (key.sample.key_kind == WL_KEY_KIND_SCROLL || key.sample.key_kind == WL_KEY_KIND_PAGE)
        return false;
    if (index == 0 || took_ns(group, index - 1) == WL_NO_TIME)
        return true;
    return wl_group_sample(group, index - 1).time_ns + took_ns(group, index - 1) <= key.time_ns;
}

/* No other key can have met a board that dozes, though an adapter may make it slow. */
static bool follows_silence(const struct wl_group *group, size_t index)
{
    return index == 0 || wl_group_sample(group, index).time_ns >
                             wl_group_sample(group, index - 1).time_ns + BOARD_AWAKE_NS;
}

static void list_times(const struct fault *fault, const struct wl_group *group, bool after_silence,
                       struct wl_times *times)
{
    const size_t most = fault->gain == GAIN_OF_LAST ? LAST_KEYS : WL_LATTICE_MAX;
    for (size_t i = wl_group_sample_count(group); i-- > 0 && times->count < most;) {
        const bool counts = fault->cause == WL_FINDING_BACKLOG
                                ? wl_group_sample(group, i).sample.key_kind == WL_KEY_KIND_SCROLL
                                : is_typical(group, i);
        if (counts && (!after_silence || follows_silence(group, i)) &&
            took_ns(group, i) != WL_NO_TIME)
            wl_times_add(times, took_ns(group, i));
    }
}

/* The difference of the means; or if only some keys suffer, the median by which those are slower
 * than the mended board's typical key. */
static double measured_gain_ns(const struct fault *fault, const struct wl_group *faulty,
                               const struct wl_group *mended)
{
    struct wl_times before = {0};
    struct wl_times after = {0};
    list_times(fault, faulty, fault->plant == dozing, &before);
    list_times(fault, mended, false, &after);
    if (fault->gain != GAIN_OF_SOME)
        return wl_times_sum(&before) / (double)before.count -
               wl_times_sum(&after) / (double)after.count;
    const int64_t typical_ns = llround(wl_times_median(&after));
    struct wl_times gains = {0};
    for (size_t i = 0; i < before.count; i++)
        if (before.ns[i] - typical_ns >= SUFFERING_NS)
            wl_times_add(&gains, before.ns[i] - typical_ns);
    return gains.count > 0 ? wl_times_median(&gains) : NAN;
}

struct planted_board mend(const struct fault *fault, struct planted_board board)
{
    const uint32_t baud = board.faults.baud;
    if (fault->mend != NULL) {
        fault->mend(&board);
        return board;
    }
    board.faults = healthy_board(board.faults.adapter, board.seed).faults;
    board.faults.baud = baud;
    return board;
}

static double cost_error(const struct fault *fault, const struct wl_finding *finding,
                         struct planted_board board)
{
    if (finding == NULL || fault->gain == GAIN_NONE)
        return NAN;
    struct wl_model *model = wl_model_new();
    const double gain_ns =
        measured_gain_ns(fault, finding->group, measure_board(model, mend(fault, board)));
    wl_model_free(model);
    return finding->cost_ns / gain_ns - 1;
}

struct diagnosis diagnose(const struct fault *first, const struct fault *second,
                          enum adapter_kind adapter, uint64_t seed)
{
    const struct fault *const planted[] = {first, second};
    struct planted_board board = healthy_board(adapter, seed);
    struct wl_rng rng = {seed * 7919};
    unsigned present = BIT(UNEXPLAINED);
    for (size_t i = 0; i < WL_COUNT(planted) && planted[i] != NULL; i++) {
        planted[i]->plant(&board, &rng);
        present |= 1U << planted[i]->cause | planted[i]->brings;
    }
    struct wl_model *model = wl_model_new();
    struct wl_findings findings;
    measure_board(model, board);
    wl_model_findings(model, &findings);

    struct diagnosis diagnosis = {.all_are_listed = true, .cost_error = NAN};
    diagnosis.first_is_right =
        first == NULL
            ? strstr(wl_no_findings_phrase(model, 0).text, "healthy") != NULL && findings.count == 0
            : findings.count > 0 && findings.items[0].cause == first->cause;
    for (size_t i = 0; i < WL_COUNT(planted) && planted[i] != NULL; i++)
        diagnosis.all_are_listed &= wl_findings_find(&findings, planted[i]->cause) != NULL;
    for (const struct wl_finding *at = findings.items; at < findings.items + findings.count; at++) {
        diagnosis.names_absent_cause |= (present & 1U << at->cause) == 0;
        wl_list_add(&diagnosis.found, "; ",
                    wl_phrase("%s: %s", wl_finding_cause_name(at->cause), at->headline).text);
    }
    if (findings.count == 0)
        diagnosis.found = wl_no_findings_phrase(model, 0);
    if (first != NULL && second == NULL)
        diagnosis.cost_error = cost_error(first, wl_findings_find(&findings, first->cause), board);
    wl_model_free(model);
    return diagnosis;
}
