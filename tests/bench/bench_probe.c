/* The measuring thread's own work, without its system calls: the probe against the simulated board
 * on a made-up clock, with only the calls into the probe timed. */
#include <stdio.h>
#include <stdlib.h>

#include "measure/relay.h"
#include "timings.h"
#include "wirelag/probe/probe.h"
#include "wirelag/sim/sim.h"

enum { WARMUP = 200, SAMPLES = 2000, CORE_LIMIT_BYTES = 128 * 1024 };

struct rig {
    struct wl_sim *sim;
    struct wl_relay relay;
    struct wl_timing *timing;
    int64_t now_ns;
    int64_t work_ns;   /* these four since the last samples were counted */
    int64_t timing_ns; /* the main thread's share */
    size_t bytes;
    size_t samples;
    bool warm;
};

static struct timings per_byte;
static struct timings per_key;
static struct timings timing_per_byte;
static struct timings timing_per_key;

static size_t write_sim(void *context, const uint8_t *bytes, size_t len, int64_t *sent_ns)
{
    struct rig *rig = context;
    const int64_t start_ns = wl_now_ns();
    *sent_ns = rig->now_ns;
    const size_t taken = wl_sim_write(rig->sim, rig->now_ns, bytes, len);
    rig->work_ns -= wl_now_ns() - start_ns;
    return taken;
}

static void emit(void *context, const struct wl_event *event)
{
    wl_relay_put(&((struct rig *)context)->relay, event);
}

static void count(void *context, const struct wl_event *event)
{
    struct rig *rig = context;
    if (event->kind != WL_EVENT_SAMPLE)
        return;
    rig->samples++;
    rig->warm = event->sample.seq > WARMUP;
}

static void time_event(void *context, const struct wl_event *event)
{
    struct rig *rig = context;
    wl_timing_add(rig->timing, event, (struct wl_sink){count, rig});
}

static void work(struct rig *rig, struct wl_probe *probe)
{
    while (wl_probe_status(probe).done_id == 0) {
        uint8_t bytes[4096];
        const size_t len = wl_sim_read(rig->sim, rig->now_ns, bytes, sizeof bytes);
        const int64_t start_ns = wl_now_ns();
        if (len > 0)
            wl_probe_input(probe, bytes, len, rig->now_ns);
        const int64_t wake_ns = wl_probe_tick(probe, rig->now_ns);
        wl_probe_flush(probe);
        rig->work_ns += wl_now_ns() - start_ns;
        rig->bytes += len;
        rig->now_ns = wl_max_ns(rig->now_ns, wl_min_ns(wake_ns, wl_sim_next_ns(rig->sim)));

        const int64_t drain_ns = wl_now_ns();
        wl_relay_drain(&rig->relay, (struct wl_sink){time_event, rig});
        rig->timing_ns += wl_now_ns() - drain_ns;
        if (rig->samples == 0)
            continue;
        if (rig->warm) {
            timings_add(&per_key, (double)rig->work_ns / (double)rig->samples);
            timings_add(&timing_per_key, (double)rig->timing_ns / (double)rig->samples);
        }
        if (rig->warm && rig->bytes > 0) {
            timings_add(&per_byte, (double)rig->work_ns / (double)rig->bytes);
            timings_add(&timing_per_byte, (double)rig->timing_ns / (double)rig->bytes);
        }
        rig->work_ns = rig->timing_ns = 0;
        rig->bytes = rig->samples = 0;
    }
}

static void run(const struct wl_profile *profile, enum wl_workload workload, bool repaints,
                bool trace)
{
    per_byte.count = per_key.count = timing_per_byte.count = timing_per_key.count = 0;
    struct wl_sim_config board = wl_sim_defaults();
    board.profiler = false;
    board.full_repaint = repaints;
    board.clock_ns = workload == WL_WORKLOAD_IDLE ? 100 * WL_MS : 0;
    struct rig rig = {
        .sim = wl_sim_new(&board, WL_S), .relay.ring = wl_ring_new(WL_RELAY_BYTES), .now_ns = WL_S};
    const struct wl_probe_config config = {
        .profile = profile,
        .gap_ns = 80 * WL_MS,
        .quiet_ns = 40 * WL_MS,
        .timeout_ns = 2 * WL_S,
        .warmup = 5,
        .columns = 80,
        .rows = 24,
        .jitter = true,
        .report_bytes = trace,
    };
    rig.timing = wl_timing_new(wl_probe_timing_config(&config));
    struct wl_probe *probe =
        wl_probe_new(&config, (struct wl_probe_io){&rig, write_sim, emit, NULL});
    wl_probe_link_up(probe, &(struct wl_link_info){.line = board.line}, rig.now_ns);
    wl_probe_take(
        probe,
        &(struct wl_probe_command){WL_COMMAND_MEASURE, 1,
                                   .block = {.workload = workload, .samples = WARMUP + SAMPLES}},
        rig.now_ns);
    work(&rig, probe);
    wl_timing_free(rig.timing);
    wl_probe_free(probe);
    wl_ring_free(rig.relay.ring);
    wl_sim_free(rig.sim);
}

static void print_probe_work(void)
{
    printf("  %6.0f %6.0f  %6.1f %6.1f", timings_percentile(&per_byte, 50),
           timings_percentile(&per_byte, 95), timings_percentile(&per_key, 50) / 1000,
           timings_percentile(&per_key, 95) / 1000);
}

int main(void)
{
    static struct wl_profile profile;
    struct wl_error err;
    if (wl_profile_load("sim", &profile, &err) != WL_OK)
        abort();
    printf("The probe's work, erasing included: %d samples of warm-up, then %d; one byte a read\n",
           WARMUP, SAMPLES);
    print_environment();
    printf("  %-8s  %-29s %9s  %s\n  %-8s", "", "tracing off", "timing:", "tracing on", "");
    printf("  ns a byte      us a key             us  ns a byte      us a key\n  %-8s", "");
    printf("  median    p95  median    p95     a key  median    p95  median    p95\n");
    for (int workload = 0; workload < WL_WORKLOAD_EDIT; workload++) {
        printf("  %-8s", wl_workload_name((enum wl_workload)workload));
        run(&profile, (enum wl_workload)workload, false, false);
        print_probe_work();
        printf(" %9.1f", timings_percentile(&timing_per_key, 50) / WL_US);
        run(&profile, (enum wl_workload)workload, false, true);
        print_probe_work();
        printf("\n");
    }
    run(&profile, WL_WORKLOAD_TYPING, true, false);
    const double response_ms = timings_percentile(&timing_per_byte, 50) * 2000 / WL_MS;
    printf("  on full repaints the timing takes a median %.2f ms for 2,000 bytes (under 1: %s)\n",
           response_ms, verdict(response_ms < 1));
    printf("  the measuring core takes %zu bytes (within %d: %s); the event ring %zu\n",
           wl_probe_size_bytes(), CORE_LIMIT_BYTES,
           verdict(wl_probe_size_bytes() <= CORE_LIMIT_BYTES), WL_RELAY_BYTES);
    return 0;
}
