/* The console: a frame through ncurses onto a pty, what an idle one writes, and a replay's seek. */
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "support/fake_port.h"
#include "support/process.h"
#include "timings.h"
#include "wirelag/base/output_queue.h"
#include "wirelag/base/rng.h"
#include "wirelag/base/text.h"
#include "wirelag/console/console.h"

enum { WARM_UP = 20, FRAMES = 200, SEEKS = 40, SMALL = 1000, LARGE = 1000000, TRACED = 48000 };

struct bench {
    struct fake_pty pty;
    atomic_size_t written;
    FILE *out; /* standard output itself is the pty */
    struct wl_terminal *terminal;
    struct wl_canvas canvas;
    struct wl_ui *ui;
    struct wl_rng rng;
};

static void must(bool done, const char *what)
{
    if (!done) {
        fprintf(stderr, "bench_console: %s\n", what);
        abort();
    }
}

static void *drain(void *context)
{
    struct bench *bench = context;
    char bytes[4096];
    for (ssize_t len = 0; (len = read(bench->pty.master, bytes, sizeof bytes)) > 0;)
        atomic_fetch_add(&bench->written, (size_t)len);
    return NULL;
}

static size_t written_so_far(struct bench *bench)
{
    wl_poll_until(NULL, 0, wl_now_ns() + 100 * WL_MS);
    return atomic_load(&bench->written);
}

/* Processor time, so that a busy machine counts for less. */
static double thread_ms(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)(used.tv_sec * WL_S + used.tv_nsec) / WL_MS;
}

/* The first half of `count` keys are a baseline under another cap. */
static struct wl_event key_event(struct bench *bench, size_t index, size_t count)
{
    const bool baseline = index < count / 2;
    const int64_t rtt_ns = (int64_t)wl_rng_below(&bench->rng, baseline ? 33333333U : 16666667U);
    struct wl_event event = wl_event_text(WL_EVENT_SAMPLE, (int64_t)index * 120 * WL_MS, "", "a");
    event.segment = baseline ? "fps=30" : "fps=60";
    event.sample =
        (struct wl_sample){index + 1,          rtt_ns + WL_MS,         rtt_ns + 2 * WL_MS,
                           rtt_ns + 4 * WL_MS, .span_ns = 120 * WL_MS, .bytes = 35,
                           .sent_bytes = 1,    .baud = 115200,         .frame_bits = 10};
    return event;
}

static void resize(struct bench *bench, unsigned short width, unsigned short height)
{
    const struct winsize size = {.ws_row = height, .ws_col = width};
    must(ioctl(bench->pty.master, TIOCSWINSZ, &size) == 0, "cannot size the pty");
    struct wl_error err;
    wl_terminal_close(bench->terminal);
    must(wl_terminal_open(true, &bench->terminal, &err) == WL_OK, err.text);
    must(wl_canvas_reset(&bench->canvas, width, height), "out of memory");
}

static void frame(struct bench *bench, const struct wl_ui_state *state)
{
    wl_canvas_reset(&bench->canvas, bench->canvas.width, bench->canvas.height);
    wl_ui_draw(bench->ui, state, &bench->canvas);
    while (!wl_terminal_show(bench->terminal, &bench->canvas))
        wl_poll_until(NULL, 0, wl_now_ns() + WL_MS);
}

/* Each frame has a new key to show. Gives the median and the 95th percentile. */
static void time_frames(struct bench *bench, size_t samples, int view, double result_ms[2])
{
    struct wl_model *model = wl_model_new();
    must(model != NULL, "out of memory");
    const struct wl_ui_state state = {.model = model, .phase = WL_UI_MEASURING, .target = "bench"};
    wl_ui_key(bench->ui, &state, view);
    double times_ms[FRAMES];
    for (size_t i = 0; i < samples + FRAMES; i++) {
        const struct wl_event event = key_event(bench, i, samples);
        const bool drawn = i + WARM_UP >= samples;
        const double start_ms = drawn ? thread_ms() : 0;
        wl_model_add(model, &event);
        if (drawn)
            frame(bench, &state);
        if (i >= samples)
            times_ms[i - samples] = thread_ms() - start_ms;
    }
    sort_values(times_ms, FRAMES);
    result_ms[0] = times_ms[FRAMES / 2];
    result_ms[1] = times_ms[FRAMES * 95 / 100];
    wl_model_free(model);
}

static void report_frames(struct bench *bench, const char *name, int view)
{
    double small_ms[2];
    double large_ms[2];
    time_frames(bench, SMALL, view, small_ms);
    time_frames(bench, LARGE, view, large_ms);
    fprintf(bench->out, "  %-9s %3dx%-3d %8.3f %7.3f %10.3f %7.3f %8.2f\n", name,
            bench->canvas.width, bench->canvas.height, small_ms[0], small_ms[1], large_ms[0],
            large_ms[1], large_ms[0] / small_ms[0]);
}

/* With a trace, each key is answered by a whole screen. */
static struct wl_recording *record(struct bench *bench, const char *path, size_t keys, bool trace)
{
    const struct wl_recorder_setup setup = {path, .trace = trace, .memory_bytes = 1 << 28};
    struct wl_recorder *recorder = NULL;
    struct wl_recording *recording = NULL;
    struct wl_error err;
    must(wl_recorder_open(&setup, &recorder, &err) == WL_OK, err.text);
    for (size_t i = 0; i < keys; i++) {
        const struct wl_event event = key_event(bench, i, keys);
        for (int row = 1; trace && row <= 24; row += 12) {
            char text[1024] = "";
            for (int at = row; at < row + 12; at++)
                wl_text_append(text, sizeof text, "\033[%dH%060zu\033[K", at, i);
            const struct wl_event bytes =
                wl_event_text(WL_EVENT_RX, event.time_ns + WL_MS, "", text);
            wl_recorder_event(recorder, &bytes);
        }
        wl_recorder_event(recorder, &event);
    }
    must(wl_recorder_close(recorder, &err) == WL_OK, err.text);
    wl_recorder_free(recorder);
    must(wl_recording_load(setup.path, NULL, &recording, &err) == WL_OK, err.text);
    return recording;
}

static double time_move(struct bench *bench, struct wl_player *player, enum wl_ui_verb verb,
                        int amount)
{
    const double start_ms = thread_ms();
    struct wl_ui_state state = {0};
    wl_player_act(player, &(struct wl_ui_action){verb, .amount = amount});
    while (wl_player_update_screen(player))
        continue;
    wl_player_describe(player, &state);
    frame(bench, &state);
    return thread_ms() - start_ms;
}

static void report_replay(struct bench *bench)
{
    struct wl_recording *recording = record(bench, scratch_path("million.csv"), LARGE, false);
    struct wl_player *player = NULL;
    struct wl_error err;
    must(wl_player_new(recording, 1, &player, &err) == WL_OK, err.text);
    const double to_end_ms = time_move(bench, player, WL_DO_EDGE, 1);
    const double step_back_ms = time_move(bench, player, WL_DO_STEP, -1);
    double times_ms[SEEKS];
    for (size_t i = 0; i < SEEKS; i++)
        times_ms[i] = time_move(bench, player, WL_DO_SEEK, i < SEEKS / 2 ? -1 : 1);
    sort_values(times_ms, SEEKS);
    fprintf(bench->out,
            "replay of %d samples, ms from the key to the frame (the aim is under 100)\n"
            "  %d seeks, back to the start and on again: median %.1f, worst %.1f\n"
            "  start to end %.1f; a step back from there %.1f; to the slowest key %.1f\n",
            LARGE, SEEKS, times_ms[SEEKS / 2], times_ms[SEEKS - 1], to_end_ms, step_back_ms,
            time_move(bench, player, WL_DO_SLOWEST, 1));

    const size_t before = written_so_far(bench);
    for (int i = 0; i < FRAMES; i++)
        time_move(bench, player, WL_DO_NOTHING, 0);
    fprintf(bench->out, "idle: %zu bytes written in %d frames\n", written_so_far(bench) - before,
            FRAMES);
    wl_player_free(player);
    wl_recording_free(recording);
}

static void report_traced_replay(struct bench *bench)
{
    struct wl_recording *recording = record(bench, scratch_path("traced.csv"), TRACED, true);
    struct wl_player *player = NULL;
    struct wl_ui_state state = {0};
    struct wl_error err;
    struct stat file;
    must(stat(scratch_path("traced.csv"), &file) == 0, "the traced session is gone");
    must(wl_player_new(recording, 1, &player, &err) == WL_OK, err.text);
    wl_player_describe(player, &state);
    wl_ui_key(bench->ui, &state, '4');
    const double first_ms = time_move(bench, player, WL_DO_EDGE, 1);
    double times_ms[FRAMES];
    for (size_t i = 0; i < FRAMES; i++)
        times_ms[i] = time_move(bench, player, i % 20 == 19 ? WL_DO_SEEK : WL_DO_STEP, -1);
    sort_values(times_ms, FRAMES);
    fprintf(
        bench->out,
        "replay of a %.0f MB trace with the board's screen on show, ms (the aim is under 100)\n"
        "  %d steps and seeks back: median %.1f, worst %.1f: %s\n"
        "  drawing it all, the first time that the end is reached: %.0f, or %.0f times the worst\n",
        (double)file.st_size / 1e6, FRAMES, times_ms[FRAMES / 2], times_ms[FRAMES - 1],
        verdict(times_ms[FRAMES - 1] < 100), first_ms, first_ms / times_ms[FRAMES - 1]);
    wl_player_free(player);
    wl_recording_free(recording);
}

int main(void)
{
    struct bench bench = {fake_pty_open(), .out = fdopen(dup(STDOUT_FILENO), "w"), .rng = {1}};
    const int pty = open(bench.pty.path, O_RDWR | O_NOCTTY);
    must(bench.out != NULL && pty >= 0 && dup2(pty, STDIN_FILENO) >= 0 &&
             dup2(pty, STDOUT_FILENO) >= 0,
         "cannot open a pty");
    must(setlocale(LC_CTYPE, "C.UTF-8") != NULL, "there is no C.UTF-8 locale");
    setenv("TERM", "xterm-256color", 1);
    pthread_t reader;
    struct wl_error err;
    must(pthread_create(&reader, NULL, drain, &bench) == 0, "cannot start a thread");
    must(wl_theme_load("default", &bench.canvas.theme, &err) == WL_OK, err.text);
    bench.ui = wl_ui_new(&(struct wl_ui_setup){WL_SPARK_BUDGET_DEFAULT, .last = 100});
    must(bench.ui != NULL, "out of memory");

    fprintf(bench.out,
            "console: processor ms for a new key and its frame, through ncurses onto a pty\n"
            "(%d frames after %d to warm up; the aim is under 2, and no more for a million)\n"
            "                     1,000 samples  1,000,000 samples\n"
            "  view      size      median     p95     median     p95    ratio\n",
            FRAMES, WARM_UP);
    resize(&bench, 80, 24);
    report_frames(&bench, "overview", '1');
    resize(&bench, 160, 48);
    report_frames(&bench, "segments", '2');
    report_frames(&bench, "density", '3');
    report_frames(&bench, "details", '6');
    report_frames(&bench, "overview", '1');
    report_replay(&bench);
    report_traced_replay(&bench);

    wl_terminal_close(bench.terminal);
    wl_output_queue_close(WL_NEVER);
    wl_canvas_release(&bench.canvas);
    wl_ui_free(bench.ui);
    pthread_cancel(reader);
    pthread_join(reader, NULL);
    return fclose(bench.out) == 0 ? 0 : 1;
}
