/* The whole of `wirelag report --json` against pandas' read_csv and describe on the same file, how
 * it grows to ten million samples, and what recording and loading for replay cost. */
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/process.h"
#include "wirelag/base/rng.h"
#include "wirelag/session/session.h"

enum { MILLION = 1000000, ROUNDS = 3 };

struct cost {
    double seconds;
    double megabytes;
};

static double seconds_since(int64_t start_ns)
{
    return (double)(wl_now_ns() - start_ns) / 1e9;
}

static void check(bool ok, const char *what)
{
    if (!ok) {
        fprintf(stderr, "bench_session: %s\n", what);
        exit(1);
    }
}

static void record(const char *path, uint64_t samples)
{
    const struct wl_recorder_setup setup = {.path = path};
    struct wl_recorder *recorder = NULL;
    struct wl_error err;
    struct wl_rng rng = {1};
    check(wl_recorder_open(&setup, &recorder, &err) == WL_OK, err.text);
    for (uint64_t seq = 1; seq <= samples; seq++) {
        struct wl_event event = wl_event_text(WL_EVENT_SAMPLE, (int64_t)seq * 120000001, "", "k");
        const int64_t rtt_ns = WL_MS + (int64_t)wl_rng_below(&rng, 33 * WL_MS);
        event.segment = seq <= samples / 2 ? "fps=30" : "fps=60";
        event.sample = (struct wl_sample){.seq = seq,
                                          .rtt_ns = rtt_ns,
                                          .visible_ns = rtt_ns + 520833,
                                          .settle_ns = rtt_ns + 1041667,
                                          .lag_ns = (int64_t)wl_rng_below(&rng, 90000),
                                          .span_ns = 120000001,
                                          .bytes = 13,
                                          .sent_bytes = 1,
                                          .baud = 115200,
                                          .frame_bits = 10};
        wl_recorder_event(recorder, &event);
        /* No board is this fast: without a wait, rows would outrun the disk. */
        if (seq % (MILLION / 4) == 0)
            check(wl_recorder_close(recorder, &err) == WL_OK, err.text);
    }
    wl_recorder_free(recorder);
}

static struct cost report(const char *path)
{
    struct rusage usage;
    int status = 0;
    const pid_t child = fork();
    if (child == 0) {
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        execl(WIRELAG_BINARY, "wirelag", "report", "--json", path, (char *)NULL);
        _exit(127);
    }
    check(wait4(child, &status, 0, &usage) == child && status == 0, "wirelag report failed");
    const double seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    return (struct cost){seconds, (double)usage.ru_maxrss * 1024 / 1e6};
}

/* Starting Python and importing pandas are not counted. */
static double pandas_seconds(const char *path)
{
    struct result result = run_shell("/usr/bin/python3 -W ignore -c 'import sys, time, pandas\n"
                                     "start = time.process_time()\n"
                                     "pandas.read_csv(sys.argv[1]).describe()\n"
                                     "print(time.process_time() - start)' '%s'",
                                     path);
    check(result.status == 0, result.err);
    const double seconds = strtod(result.out, NULL);
    result_free(&result);
    return seconds;
}

static double file_megabytes(const char *path)
{
    struct stat file;
    check(stat(path, &file) == 0, "a file is missing");
    return (double)file.st_size / 1e6;
}

static void race(const char *title, const char *path)
{
    struct cost best = {INFINITY, 0};
    double pandas = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        const struct cost cost = report(path);
        best = cost.seconds < best.seconds ? cost : best;
        pandas = fmin(pandas, pandas_seconds(path));
    }
    printf("%-26s %5.0f MB %7.2f s %6.0f MB %8.2f s %7.1f x\n", title, file_megabytes(path),
           best.seconds, best.megabytes, pandas, pandas / best.seconds);
    fflush(stdout);
}

static void derive(const char *command)
{
    struct result result = run_shell("%s", command);
    check(result.status == 0, result.err);
    result_free(&result);
}

/* Ten small runs against one large, so that both meet as much of the machine's other work. */
static void time_growth(const char *million, const char *ten_million)
{
    struct cost large = {INFINITY, 0};
    double small_seconds = INFINITY;
    record(ten_million, (uint64_t)10 * MILLION);
    for (int round = 0; round < ROUNDS; round++) {
        double seconds = 0;
        for (int i = 0; i < 10; i++)
            seconds += report(million).seconds;
        small_seconds = fmin(small_seconds, seconds / 10);
        const struct cost cost = report(ten_million);
        large = cost.seconds < large.seconds ? cost : large;
    }
    printf("\nten million samples: %.2f s in %.0f MB, %.1f x a million (target: at most 12 x)\n",
           large.seconds, large.megabytes, large.seconds / small_seconds);
}

static void time_loading(const char *path)
{
    struct wl_recording *recording = NULL;
    struct wl_error err;
    const int64_t start_ns = wl_now_ns();
    check(wl_recording_load(path, NULL, &recording, &err) == WL_OK, err.text);
    printf("loading a million samples for replay: %.2f s\n", seconds_since(start_ns));
    wl_recording_free(recording);
}

int main(void)
{
    const char *million = scratch_path("million.csv");
    const char *ten_million = scratch_path("ten-million.csv");
    const int64_t start_ns = wl_now_ns();
    record(million, MILLION);
    printf("recording a million samples: %.2f s\n", seconds_since(start_ns));
    derive("cut -d, -f1-13 million.csv >narrow.csv");
    derive(
        "(head -n 1 million.csv; tail -n +2 million.csv | LC_ALL=C sort -t, -k8,8n) >sorted.csv");

    printf(
        "\nA million samples, processor time, best of %d (target: 1.5 x as recorded, in 150 MB)\n",
        ROUNDS);
    printf("%-26s %8s %9s %9s %10s %9s\n", "", "file", "wirelag", "memory", "pandas", "speed-up");
    race("as recorded", million);
    race("the first 13 columns", scratch_path("narrow.csv"));
    race("sorted by rtt_us", scratch_path("sorted.csv"));

    time_growth(million, ten_million);
    time_loading(million);
    return 0;
}
