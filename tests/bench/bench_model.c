/* The model alone, at three sizes: adding, a console frame's questions, exact figures, seeking. */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "timings.h"
#include "wirelag/base/rng.h"
#include "wirelag/model/model.h"
#include "wirelag/stats/bins.h"

enum { FRAMES = 200, BINS = 100, GRID = 40, REPEATS = 5 };

static void add_key(struct wl_model *model, struct wl_rng *rng)
{
    const uint64_t seq = wl_model_stored_count(model) + 1;
    const int64_t rtt_ns = WL_MS + (int64_t)wl_rng_below(rng, 33 * WL_MS);
    struct wl_event event = wl_event_text(WL_EVENT_SAMPLE, (int64_t)seq * 120 * WL_MS, "", "a");
    event.segment = "fps=30";
    event.sample = (struct wl_sample){.seq = seq,
                                      .rtt_ns = rtt_ns,
                                      .visible_ns = rtt_ns + 520 * WL_US,
                                      .settle_ns = rtt_ns + 1040 * WL_US,
                                      .span_ns = 120 * WL_MS,
                                      .bytes = 13,
                                      .sent_bytes = 1,
                                      .baud = 115200,
                                      .frame_bits = 10};
    wl_model_add(model, &event);
}

/* Processor time, so that a busy machine counts for less. */
static double cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* A new sample, then the summary, two histograms and the density grid. */
static void ask_for_a_frame(struct wl_model *model, struct wl_rng *rng)
{
    double edges_ns[BINS + 1];
    uint64_t counts[GRID * GRID];
    for (int i = 0; i <= BINS; i++)
        edges_ns[i] = i * 0.4 * WL_MS;
    add_key(model, rng);
    const struct wl_group *group = wl_model_next_group(model, NULL);
    const struct wl_bins bins = {edges_ns, BINS};
    const struct wl_bins grid = {edges_ns, GRID};
    wl_group_summary(group, WL_WHOLE);
    wl_group_histogram(group, WL_WHOLE, WL_FIGURE_RTT, bins, true, counts);
    wl_group_histogram(group, WL_WHOLE, WL_FIGURE_SETTLE, bins, true, counts);
    wl_group_density(group, WL_WHOLE, grid, grid, counts);
}

static double median_of(double *values, size_t count)
{
    sort_values(values, count);
    return values[count / 2];
}

static double heap_bytes(void)
{
    const struct mallinfo2 info = mallinfo2();
    return (double)(info.uordblks + info.hblkhd);
}

/* Gives the time of a frame. */
static double measure(size_t samples, double first_frame_ms)
{
    struct wl_model *model = wl_model_new();
    struct wl_rng rng = {samples};
    struct wl_error err;
    if (model == NULL)
        exit(EXIT_FAILURE);
    wl_model_keep_history(model);
    const double empty_bytes = heap_bytes();
    double start_ms = cpu_ms();
    for (size_t i = 0; i < samples; i++)
        add_key(model, &rng);
    const double add_ms = cpu_ms() - start_ms;
    const double bytes = (heap_bytes() - empty_bytes) / (double)samples;

    double frames_ms[FRAMES];
    for (size_t i = 0; i < FRAMES; i++) {
        start_ms = cpu_ms();
        ask_for_a_frame(model, &rng);
        frames_ms[i] = cpu_ms() - start_ms;
    }
    double seeks_ms[REPEATS];
    double exacts_ms[REPEATS];
    for (size_t i = 0; i < REPEATS; i++) {
        start_ms = cpu_ms();
        wl_model_seek(model, samples - i, WL_NEVER);
        seeks_ms[i] = cpu_ms() - start_ms;
        if (wl_model_refine(model, &err) != WL_OK)
            exit(EXIT_FAILURE);
        exacts_ms[i] = cpu_ms() - start_ms - seeks_ms[i];
    }
    const double frame_ms = median_of(frames_ms, FRAMES);
    printf("%9zu %9.0f %8.1f %8.1f %10.1f %9.0f %7.2f\n", samples, bytes, add_ms,
           median_of(exacts_ms, REPEATS), median_of(seeks_ms, REPEATS), frame_ms * 1e3,
           first_frame_ms > 0 ? frame_ms / first_frame_ms : 1);
    wl_model_free(model);
    return frame_ms;
}

int main(void)
{
    printf("The model: processor time; medians of %d frames and of %d summaries and seeks\n",
           FRAMES, REPEATS);
    printf("%9s %9s %8s %8s %10s %9s %7s\n", "samples", "B/sample", "add ms", "exact ms",
           "rewind ms", "frame us", "ratio");
    const double frame_ms = measure(1000, 0);
    measure(1000000, frame_ms);
    measure(10000000, frame_ms);
    return 0;
}
