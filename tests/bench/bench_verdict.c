/* How long a sweep takes to name a cap, and how often that is the right one. The probe, the timing,
 * the model and the ranking run against the simulated board on a made-up clock. The truth about a
 * cap is the p95 of its keys in all the sweeps together. The argument is the number of sweeps. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/timed_probe.h"
#include "timings.h"
#include "wirelag/base/rng.h"
#include "wirelag/base/text.h"
#include "wirelag/report/report.h"
#include "wirelag/run/headless.h"
#include "wirelag/sim/sim.h"
#include "wirelag/stats/verdict.h"

#define READ_PERIOD_NS WL_MS /* as behind a USB adapter */
#define CLOSE_ENOUGH 1.05

enum { CAPS = 4, SWEEPS = 200, ROUND_KEYS_MAX = 256 };

static const unsigned caps_fps[CAPS] = {6, 15, 30, 60};

struct rig {
    struct wl_sim *sim;
    struct wl_probe_config config;
    struct timed_probe timed;
    struct wl_model *model;
    struct wl_rng rng;
    int64_t now_ns;
    uint32_t last_id;
};

struct tally {
    double *visible_ms[CAPS];
    size_t key_counts[CAPS];
    unsigned ranked_first[CAPS];
    unsigned shipped[CAPS];
    unsigned equals_told_apart;
    struct timings first_round_s;
    struct timings later_round_s;
    struct timings sweep_s;
};

static size_t write_sim(void *context, const uint8_t *bytes, size_t len, int64_t *sent_ns)
{
    struct rig *rig = context;
    *sent_ns = rig->now_ns;
    return wl_sim_write(rig->sim, rig->now_ns, bytes, len);
}

static void take_event(void *context, const struct wl_event *event)
{
    wl_model_add(((struct rig *)context)->model, event);
}

static void give_up(const struct wl_model *model)
{
    for (size_t i = 0; i < wl_model_log_count(model); i++)
        fprintf(stderr, "%s\n", wl_model_log_at(model, i)->text);
    abort();
}

static void carry_out(struct rig *rig, struct wl_probe_command command)
{
    struct wl_probe *probe = rig->timed.probe;
    command.id = ++rig->last_id;
    for (bool is_taken = false;;) {
        is_taken = is_taken || wl_probe_take(probe, &command, rig->now_ns);
        uint8_t bytes[WL_READ_MAX_BYTES];
        const size_t len = wl_sim_read(rig->sim, rig->now_ns, bytes, sizeof bytes);
        if (len > 0)
            wl_probe_input(probe, bytes, len, rig->now_ns);
        const int64_t wake_ns = wl_probe_tick(probe, rig->now_ns);
        wl_probe_flush(probe);
        const struct wl_probe_status status = wl_probe_status(probe);
        if (status.gave_up || status.done_badly)
            give_up(rig->model);
        if (status.done_id == command.id)
            return;
        const int64_t read_ns = wl_max_ns(wl_sim_next_ns(rig->sim), rig->now_ns + READ_PERIOD_NS);
        rig->now_ns = wl_max_ns(rig->now_ns, wl_min_ns(wake_ns, read_ns));
    }
}

static struct wl_phrase label_of(size_t cap)
{
    return wl_phrase("fps=%u", caps_fps[cap]);
}

/* Sets the cap and types one round. Returns the seconds of the round alone. */
static double visit(struct rig *rig, size_t cap, const char *label)
{
    struct wl_probe_command knob = {.kind = WL_COMMAND_KNOB, .refusal = "Bad value"};
    struct wl_error err;
    if (wl_keys_parse(wl_phrase("<Esc>:cap %u<CR>", caps_fps[cap]).text, &knob.keys, &err) != WL_OK)
        abort();
    carry_out(rig, knob);

    /* Without this, each round would start at the same point of the board's frame. */
    rig->now_ns += (int64_t)wl_rng_below(&rig->rng, WL_S / caps_fps[0]);
    const int64_t start_ns = rig->now_ns;
    struct wl_probe_command round = {WL_COMMAND_MEASURE,
                                     .block = {.workload = WL_WORKLOAD_MIXED, .samples = 1}};
    wl_text_copy(round.block.label, sizeof round.block.label, label);
    carry_out(rig, round);
    return (double)(rig->now_ns - start_ns) / WL_S;
}

static void open_rig(struct rig *rig, const struct wl_profile *profile,
                     const struct wl_sim_config *board, uint64_t seed)
{
    *rig = (struct rig){.sim = wl_sim_new(board, WL_S), .model = wl_model_new(), .now_ns = WL_S};
    rig->rng.state = seed;
    rig->config = (struct wl_probe_config){
        .profile = profile,
        .start_ns = WL_S,
        .gap_ns = 80 * WL_MS,
        .quiet_ns = 40 * WL_MS,
        .timeout_ns = 2 * WL_S,
        .budget_ns = 50 * WL_MS,
        .watch_ns = 1100 * WL_MS,
        .seed = seed,
        .warmup = 5,
        .columns = WL_SIM_COLUMNS,
        .rows = WL_SIM_ROWS,
        .jitter = true,
    };
    const struct wl_event meta =
        wl_event_text(WL_EVENT_META, 0, "seed", wl_phrase("%llu", (unsigned long long)seed).text);
    wl_model_add(rig->model, &meta);
    timed_probe_open(&rig->timed, &rig->config,
                     (struct wl_probe_io){rig, write_sim, take_event, NULL});
    wl_probe_link_up(rig->timed.probe, &(struct wl_link_info){.line = board->line}, rig->now_ns);
}

static const struct wl_group *group_of(const struct wl_model *model, const char *label)
{
    const struct wl_group *group =
        wl_model_group(model, wl_model_find_segment(model, label), WL_WORKLOAD_MIXED);
    if (group == NULL || wl_group_sample_count(group) > ROUND_KEYS_MAX)
        abort();
    return group;
}

static bool names(const json_t *value, size_t cap)
{
    return json_is_string(value) && strcmp(json_string_value(value), label_of(cap).text) == 0;
}

static void count_ranking(const struct wl_model *model, struct tally *tally)
{
    json_t *report = wl_report_ranking_json(model);
    for (size_t cap = 0; cap < CAPS; cap++) {
        tally->shipped[cap] += names(json_object_get(report, "ship"), cap);
        tally->ranked_first[cap] +=
            names(json_array_get(json_object_get(report, "ranking"), 0), cap);
        const struct wl_group *group = group_of(model, label_of(cap).text);
        for (size_t i = 0; i < wl_group_sample_count(group); i++) {
            const int64_t visible_ns = wl_group_sample(group, i).sample.visible_ns;
            if (visible_ns != WL_NO_TIME)
                tally->visible_ms[cap][tally->key_counts[cap]++] = (double)visible_ns / WL_MS;
        }
    }
    json_decref(report);
}

/* One sweep, and then one of its caps again, to be compared with itself. */
static void sweep(const struct wl_profile *profile, const struct wl_sim_config *board,
                  uint64_t seed, struct tally *tally)
{
    struct rig rig;
    open_rig(&rig, profile, board, seed);
    const struct wl_grid grid = {.settings = CAPS, .round_keys = wl_round_keys(WL_WORKLOAD_MIXED)};
    size_t count = 0;
    struct wl_visit *visits = wl_grid_visits(&grid, 1, seed, &count);
    for (size_t i = 0; i < count; i++)
        timings_add(i == 0 ? &tally->first_round_s : &tally->later_round_s,
                    visit(&rig, visits[i].setting, label_of(visits[i].setting).text));
    free(visits);
    timings_add(&tally->sweep_s, (double)(rig.now_ns - rig.config.start_ns) / WL_S);
    count_ranking(rig.model, tally);

    const size_t twin = seed % CAPS;
    visit(&rig, twin, "again");
    const struct wl_verdict equal =
        wl_verdict_latency(wl_group_summary(group_of(rig.model, label_of(twin).text), WL_WHOLE),
                           wl_group_summary(group_of(rig.model, "again"), WL_WHOLE),
                           WL_FIGURE_VISIBLE, WL_STATISTIC_P95);
    if (!wl_verdict_has_interval(&equal))
        abort();
    tally->equals_told_apart += wl_verdict_is_shown(&equal);
    timed_probe_close(&rig.timed);
    wl_model_free(rig.model);
    wl_sim_free(rig.sim);
}

static void print_share(const char *what, const unsigned named[CAPS], const double true_ms[CAPS],
                        unsigned sweeps)
{
    double best_ms = INFINITY;
    for (size_t cap = 0; cap < CAPS; cap++)
        best_ms = fmin(best_ms, true_ms[cap]);
    unsigned right = 0;
    for (size_t cap = 0; cap < CAPS; cap++)
        right += true_ms[cap] <= CLOSE_ENOUGH * best_ms ? named[cap] : 0;
    printf("  the cap %s is within 5%% of the best in %u of %u (95%%: %s)\n", what, right, sweeps,
           verdict(100 * right >= 95 * sweeps));
}

static void print_tally(struct tally *tally, unsigned sweeps)
{
    double true_ms[CAPS];
    printf("  cap  keys timed  true p95  ranked first  to ship\n");
    for (size_t cap = 0; cap < CAPS; cap++) {
        sort_values(tally->visible_ms[cap], tally->key_counts[cap]);
        true_ms[cap] = tally->visible_ms[cap][tally->key_counts[cap] * 95 / 100];
        printf("  %3u  %10zu  %5.0f ms  %12u  %7u\n", caps_fps[cap], tally->key_counts[cap],
               true_ms[cap], tally->ranked_first[cap], tally->shipped[cap]);
    }
    print_share("ranked first", tally->ranked_first, true_ms, sweeps);
    print_share("to ship", tally->shipped, true_ms, sweeps);
    printf("  a cap is called different from itself in %u of %u (7%%: %s)\n",
           tally->equals_told_apart, sweeps, verdict(100 * tally->equals_told_apart <= 7 * sweeps));
    printf("  median seconds: %.0f for the first round, %.0f for a later one, %.0f for the sweep\n",
           timings_percentile(&tally->first_round_s, 50),
           timings_percentile(&tally->later_round_s, 50), timings_percentile(&tally->sweep_s, 50));
}

static void measure(uint32_t buffer_bytes, unsigned sweeps)
{
    static struct wl_profile profile;
    static struct tally tally;
    struct wl_error err;
    if (wl_profile_load("sim", &profile, &err) != WL_OK)
        abort();
    struct wl_sim_config board = wl_sim_defaults();
    board.profiler = false;
    board.buffer_bytes = buffer_bytes;
    for (size_t cap = 0; cap < CAPS; cap++)
        if ((tally.visible_ms[cap] = calloc(sweeps, ROUND_KEYS_MAX * sizeof(double))) == NULL)
            abort();
    for (uint64_t seed = 1; seed <= sweeps; seed++)
        sweep(&profile, &board, seed, &tally);
    printf("%u sweeps of mixed at 115200 baud, with a send buffer of %u bytes\n", sweeps,
           buffer_bytes);
    print_tally(&tally, sweeps);
    for (size_t cap = 0; cap < CAPS; cap++)
        free(tally.visible_ms[cap]);
}

int main(int argc, char **argv)
{
    const unsigned sweeps = argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : SWEEPS;
    if (sweeps == 0)
        return 2;
    /* The two boards run side by side, and each prints its part in one write as it ends. */
    setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
    const pid_t child = fork();
    if (child < 0)
        return 1;
    measure(child == 0 ? 0 : 4096, sweeps);
    int status = 0;
    return child > 0 && (waitpid(child, &status, 0) != child || status != 0);
}
