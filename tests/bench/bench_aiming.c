/* How many keys and seconds it takes to show 2 ms of work under a 30 fps cap, in real time against
 * boards on ptys: with keys aimed across the frame, and with keys at random times. Those are sent
 * with
 * --rate, which aims nothing and gets rank intervals. The argument is how many of them to send. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "support/process.h"
#include "timings.h"
#include "wirelag/model/model.h"
#include "wirelag/session/session.h"
#include "wirelag/stats/verdict.h"

enum {
    RUNS = 4,
    AIMED_KEYS = 150,
    WARMUP_KEYS = 5
}; /* runs a side; each is paired with all of the other's */

static void take_event(void *model, const struct wl_event *event)
{
    wl_model_add(model, event);
}

static void record(struct wl_model *models[2 * RUNS], size_t keys, const char *options)
{
    struct process boards[2 * RUNS], runs[2 * RUNS];
    for (int i = 0; i < 2 * RUNS; i++) {
        boards[i] = process_start(
            "exec wirelag board --set baud=921600 --set profiler=off --set think=%dus --link tty%d",
            i < RUNS ? 200 : 2200, i);
        if (!wait_for_text(boards[i].out_path, "\n"))
            abort();
        runs[i] = process_start("exec wirelag run --no-config --port tty%d --profile sim --baud "
                                "921600 --seed %d -n %zu -o %d.csv --force %s",
                                i, i + 1, keys, i, options);
    }
    for (int i = 0; i < 2 * RUNS; i++) {
        const char *path = scratch_path(wl_phrase("%d.csv", i).text);
        struct wl_error err;
        while (waitid(P_PID, (id_t)runs[i].pid, &(siginfo_t){0}, WEXITED | WNOWAIT) != 0)
            continue;
        struct result results[] = {process_wait(runs[i]), process_finish(&boards[i], SIGTERM)};
        models[i] = wl_model_new();
        wl_model_keep_history(models[i]);
        if (wl_session_read(path, &(struct wl_session_reader){.sink = {take_event, models[i]}},
                            &err) != WL_OK)
            printf("%s%s\n", results[0].err, err.text);
        result_free(&results[0]);
        result_free(&results[1]);
    }
}

static const struct wl_summary *summary_at(struct wl_model *model, size_t keys)
{
    wl_model_seek(model, WARMUP_KEYS + keys, WL_NEVER);
    return wl_group_summary(wl_model_next_group(model, NULL), WL_WHOLE);
}

static int decided_pairs(struct wl_model *models[2 * RUNS], size_t keys)
{
    int count = 0;
    for (int i = 0; i < RUNS * RUNS; i++)
        count += wl_verdict_latency(summary_at(models[i / RUNS], keys),
                                    summary_at(models[RUNS + i % RUNS], keys), WL_FIGURE_RTT,
                                    WL_STATISTIC_MEDIAN)
                     .call == WL_CALL_WORSE;
    return count;
}

/* The keys a side from which on all pairs but one are decided; `keys` if that is not reached. */
static size_t measure(const char *name, size_t keys, const char *options)
{
    struct wl_model *models[2 * RUNS];
    record(models, keys, options);
    const int at_the_end = decided_pairs(models, keys);
    size_t needed = keys;
    while (at_the_end >= RUNS * RUNS - 1 && decided_pairs(models, needed - 1) >= RUNS * RUNS - 1)
        needed--;
    const double seconds =
        (double)wl_model_sample(models[0], WARMUP_KEYS + needed - 1).time_ns / WL_S;
    printf("  %-10s %s %4zu keys and %5.1f s a side; %d of %d pairs are decided at %zu keys\n",
           name, needed < keys ? "from" : "over", needed, seconds, at_the_end, RUNS * RUNS, keys);
    for (int i = 0; i < 2 * RUNS; i++)
        wl_model_free(models[i]);
    return needed;
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("2 ms of work under a 30 fps cap, until %d of %d pairs of runs stay decided\n",
           RUNS * RUNS - 1, RUNS * RUNS);
    const size_t aimed = measure("aimed", AIMED_KEYS, "");
    const size_t random =
        measure("at random", argc > 1 ? strtoul(argv[1], NULL, 10) : 2500, "--rate 9");
    printf("  %.1f times fewer keys (25: %s)\n", (double)random / (double)aimed,
           verdict(random >= 25 * aimed));
    return 0;
}
