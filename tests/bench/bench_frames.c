/* The frame clock in seeded trials on a made-up clock. The first argument is the number of trials.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/frame_trials.h"
#include "timings.h"

#define JITTER .jitter_ns = (500 * WL_US)
#define TICK(rate) .kind = WL_PACING_TICK, .fps = (rate), JITTER
#define SLEEP(rate) .kind = WL_PACING_SLEEP, .fps = (rate), JITTER
#define NONE .kind = WL_PACING_NONE, JITTER
#define STALLS .stall_ns = 77 * WL_MS, .stall_share = 0.03
#define BUSY_HOST \
    .jitter_ns = 100 * WL_US, .stall_ns = 1500 * WL_US, .stall_share = 0.25, .stalls_vary = true
#define TWO_PEAKS .stall_ns = 8 * WL_MS, .stall_share = 0.4

static const double caps[] = {10, 12, 30, 60, 120, 240};

static const struct {
    const char *name;
    struct paced_board board;
} awkward[] = {
    {"30 fps timer", {TICK(30)}},
    {"240 fps timer", {TICK(240)}},
    {"30 fps sleep", {SLEEP(30)}},
    {"timer, no jitter", {.kind = WL_PACING_TICK, .fps = 30}},
    {"timer, --fast", {TICK(30), .fast = true}},
    {"timer, held key", {TICK(30), .workload = WL_WORKLOAD_REPEAT}},
    {"timer, keys at random", {TICK(30), .at_random = true}},
    {"timer, 3% stalls", {TICK(30), STALLS}},
    {"sleep, 3% stalls", {SLEEP(30), STALLS}},
    {"timer, two peaks", {TICK(30), TWO_PEAKS}},
    {"timer, 15% slower", {TICK(30), .stall_ns = 8 * WL_MS, .stall_share = 0.15}},
    {"timer, busy host", {WL_PACING_TICK, 50, BUSY_HOST}},
    {"sleep, busy host", {WL_PACING_SLEEP, 50, BUSY_HOST}},
    {"no clock, busy host", {WL_PACING_NONE, BUSY_HOST}},
    {"no clock", {NONE}},
    {"no clock, 3% stalls", {NONE, STALLS}},
    {"no clock, two peaks", {NONE, TWO_PEAKS}},
    {"no clock, 20 ms jitter", {.kind = WL_PACING_NONE, .jitter_ns = 20 * WL_MS}},
};

static void accuracy(unsigned trials)
{
    printf("With 100 keys, 0.5 ms of jitter and 200 ppm of drift, %u trials a row, in percent\n"
           "  pacing    fps  median rms (1)   bias  worst period (0.1, 2)  covered  kind right "
           "(98)  wrong\n",
           trials);
    for (enum wl_pacing_kind kind = WL_PACING_TICK; kind <= WL_PACING_THROTTLE; kind++) {
        for (size_t i = 0; i < WL_COUNT(caps); i++) {
            const struct frame_accuracy got =
                frame_accuracy((struct paced_board){kind, caps[i], JITTER}, 100, trials);
            const bool waits = kind != WL_PACING_THROTTLE;
            const bool met = (!waits || got.median_rms <= 1) && got.kind_right >= 98 &&
                             got.period_worst <= (kind == WL_PACING_TICK ? 0.1 : 2);
            printf(
                "  %-8s %4.0f %22s %22.4f %8.1f %16.1f %6.1f  %s\n", wl_pacing_name(kind), caps[i],
                waits ? wl_phrase("%.2f %6.2f", got.median_rms, got.median_bias).text : "-      -",
                got.period_worst, got.period_covered, got.kind_right, got.kind_wrong, verdict(met));
        }
    }
}

static void honesty(unsigned trials)
{
    printf("Equal boards, in percent of trials\n"
           "  %-24s kind right  wrong    cap  median covered (93)    p95  different (7)  watched "
           "to 300 (7)\n",
           "");
    for (size_t i = 0; i < WL_COUNT(awkward); i++) {
        const struct paced_board board = awkward[i].board;
        const struct frame_accuracy got = frame_accuracy(board, 100, trials);
        const struct frame_calls once = frame_calls(board, board, 100, 0, trials);
        const struct frame_calls live = frame_calls(board, board, 300, 3, trials / 2);
        const bool met = fmin(got.median_covered, got.p95_covered) >= 93 &&
                         once.slower + once.faster <= 7 && live.slower + live.faster <= 7 &&
                         (board.fps > 0 || got.cap_claimed <= 1);
        printf("  %-24s %10.1f %6.1f %6.1f %20.1f %6.1f %14.1f %19.1f  %s\n", awkward[i].name,
               got.kind_right, got.kind_wrong, got.cap_claimed, got.median_covered, got.p95_covered,
               once.slower + once.faster, live.slower + live.faster, verdict(met));
    }
}

static void power(unsigned trials)
{
    static const struct {
        const char *name;
        struct paced_board first, second;
        size_t keys;
    } changes[] = {
        {"2 ms of work, 30 fps timer", {TICK(30)}, {TICK(30), .extra_ns = 2 * WL_MS}, 100},
        {"2 ms of work, 30 fps sleep", {SLEEP(30)}, {SLEEP(30), .extra_ns = 2 * WL_MS}, 100},
        {"60 to 50 fps timer", {TICK(60)}, {TICK(50)}, 60},
        {"60 to 50 fps sleep", {SLEEP(60)}, {SLEEP(50)}, 60},
        {"2 ms, baseline at random",
         {TICK(30), .at_random = true},
         {TICK(30), .extra_ns = 2 * WL_MS},
         100},
    };
    printf("Changes that are decided, in percent (95)\n");
    for (size_t i = 0; i < WL_COUNT(changes); i++) {
        const size_t keys = changes[i].keys;
        const double once =
            frame_calls(changes[i].first, changes[i].second, keys, 0, trials).slower;
        const double half =
            frame_calls(changes[i].first, changes[i].second, keys / 2, 0, trials).slower;
        const double live =
            frame_calls(changes[i].first, changes[i].second, keys, 3, trials).slower;
        printf("  %-28s %5.1f at %3zu keys a side (%5.1f watched; %5.1f at half as many)  %s\n",
               changes[i].name, once, keys, live, half, verdict(once >= 95));
    }
}

static void predictions(unsigned trials)
{
    static const struct {
        struct paced_board from;
        const char *what_if;
        struct paced_board to;
    } cases[] = {
        {{TICK(30)}, "fps=10", {TICK(10)}},
        {{TICK(30)}, "fps=60", {TICK(60)}},
        {{SLEEP(30)}, "fps=120", {SLEEP(120)}},
        {{TICK(30)}, "fps=240", {TICK(240)}},
        {{TICK(10)}, "fps=240", {TICK(240)}},
        {{TICK(240)}, "fps=30", {TICK(30)}},
        {{TICK(120)}, "fps=240", {TICK(240)}},
        {{TICK(30), .stall_ns = 8 * WL_MS, .stall_share = 0.15},
         "fps=120",
         {TICK(120), .stall_ns = 8 * WL_MS, .stall_share = 0.15}},
        {{.sim = "fps=30"}, "fps=120,baud=921600", {.sim = "fps=120 baud=921600"}},
        {{.sim = "fps=60 pacing=sleep"}, "baud=9600", {.sim = "fps=60 pacing=sleep baud=9600"}},
        {{.sim = "baud=9600 think=5ms"}, "fps=60,baud=115200", {.sim = "fps=60 think=5ms"}},
        {{.sim = "fps=off"}, "baud=921600", {.sim = "fps=off baud=921600"}},
        {{.sim = "pacing=throttle"}, "fps=60", {.sim = "pacing=throttle fps=60"}},
    };
    printf("Predictions from 100 keys: the worst of the medians and p95s, in percent (10)\n");
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        double worst = 0;
        unsigned refused = 0;
        for (uint64_t seed = 1; seed <= trials; seed++) {
            const double error =
                frame_prediction_error(cases[i].from, cases[i].what_if, cases[i].to, seed);
            worst = fmax(worst, error);
            refused += error < 0;
        }
        const struct paced_board *from = &cases[i].from;
        printf("  %-24s to %-20s %5.1f; %u of %u refused  %s\n",
               from->sim != NULL ? from->sim
                                 : wl_phrase("%.0f fps %s%s", from->fps, wl_pacing_name(from->kind),
                                             from->stall_ns > 0 ? ", two peaks" : "")
                                       .text,
               cases[i].what_if, worst, refused, trials, verdict(worst <= 10));
    }
}

/* An echo of one byte at 921600 baud, and the simulated board's 40 bytes at 115200. */
static void adapters(unsigned trials)
{
    static const struct {
        const char *name;
        struct paced_board board;
    } boards[] = {
        {"echo, no clock", {NONE}},
        {"echo, 20 ms of jitter", {.kind = WL_PACING_NONE, .jitter_ns = 20 * WL_MS}},
        {"echo, 60 fps timer", {TICK(60)}},
        {"echo, 50 fps timer", {TICK(50)}},
        {"echo, 30 fps sleep", {SLEEP(30)}},
        {"echo, 20 fps timer", {TICK(20)}},
        {"echo, sleep of 17 ms", {SLEEP(1000.0 / 17)}},
        {"echo, 20 fps sleep", {SLEEP(20)}},
        {"echo, 30 fps throttle", {WL_PACING_THROTTLE, 30, JITTER}},
        {"echo, 10 fps timer", {TICK(10)}},
        {"echo, 10 fps sleep", {SLEEP(10)}},
        {"editor, no clock", {WL_PACING_NONE, .sim = "fps=off"}},
        {"editor at 9600, no clock", {WL_PACING_NONE, .sim = "fps=off baud=9600"}},
        {"editor, 60 fps timer", {WL_PACING_TICK, 60, .sim = "fps=60"}},
        {"editor, 30 fps timer", {WL_PACING_TICK, 30, .sim = "fps=30"}},
        {"editor, 60 fps sleep", {WL_PACING_SLEEP, 60, .sim = "fps=60 pacing=sleep"}},
        {"editor, 15 fps throttle", {WL_PACING_THROTTLE, 15, .sim = "fps=15 pacing=throttle"}},
    };
    printf("Behind adapters, in percent of trials: the right cap or none; a wrong one (1)\n  %-26s",
           "");
    for (enum adapter_kind adapter = ADAPTER_1_MS; adapter < ADAPTER_KIND_COUNT; adapter++)
        printf(" %12s", adapter_name(adapter));
    putchar('\n');
    for (size_t i = 0; i < WL_COUNT(boards); i++) {
        struct paced_board board = boards[i].board;
        double worst = 0;
        printf("  %-26s", boards[i].name);
        for (board.adapter = ADAPTER_1_MS; board.adapter < ADAPTER_KIND_COUNT; board.adapter++) {
            const struct frame_accuracy got = frame_accuracy(board, 100, trials);
            const double right =
                board.fps > 0 ? got.cap_claimed - got.cap_wrong : 100 - got.cap_claimed;
            printf(" %7.0f %4.0f", fabs(right), got.cap_wrong);
            worst = fmax(worst, got.cap_wrong);
        }
        printf("  %s\n", verdict(worst <= 1));
    }
}

int main(int argc, char **argv)
{
    const unsigned trials = argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : 400;
    setvbuf(stdout, NULL, _IOLBF, 0);
    adapters(trials / 4);
    accuracy(trials);
    power(trials);
    predictions(trials / 10);
    honesty(trials);
    return 0;
}
