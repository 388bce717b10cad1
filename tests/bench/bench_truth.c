/* The program against a board with known delays, on a real clock and a real pty: how far its
 * medians are from the truth, and what --fast gains. */
#include <math.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/fake_board.h"
#include "support/process.h"
#include "timings.h"

static void serve(int master, struct fake_habits habits)
{
    static struct fake_board board;
    uint8_t bytes[4096];
    prctl(PR_SET_TIMERSLACK, 1UL);
    fake_board_start(&board, habits, wl_now_ns());
    for (;;) {
        /* It spins through the last half millisecond, or its delays would not be the known ones. */
        const int64_t wake_ns = fake_board_next_ns(&board) - WL_MS / 2;
        if (wl_poll_until(&(struct pollfd){master, POLLIN, 0}, 1, wake_ns) > 0) {
            const ssize_t got = read(master, bytes, sizeof bytes);
            if (got <= 0)
                _exit(0);
            fake_board_write(&board, bytes, (size_t)got, wl_now_ns());
        }
        const size_t len = fake_board_read(&board, wl_now_ns(), bytes, sizeof bytes);
        if (len > 0 && write(master, bytes, len) < 0)
            _exit(0);
    }
}

struct outcome {
    double medians_us[3];
    double samples_per_second;
};

static struct outcome measure(struct fake_habits habits, const char *options)
{
    char path[64];
    int master = -1;
    int slave = -1;
    struct termios raw;
    if (openpty(&master, &slave, path, NULL, NULL) != 0 || tcgetattr(slave, &raw) != 0)
        abort();
    cfmakeraw(&raw);
    tcsetattr(slave, TCSANOW, &raw);
    fflush(stdout);
    const pid_t pid = fork();
    if (pid == 0) {
        close(slave);
        serve(master, habits);
    }
    struct result result =
        run_shell("wirelag run --no-config --port %s -o truth.csv --force %s", path, options);
    if (result.status != 0)
        fputs(result.err, stdout);
    result_free(&result);
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
    close(master);
    close(slave);

    struct outcome outcome;
    static struct timings timings;
    for (size_t i = 0; i < 3; i++) {
        timings.count = 0;
        timings_load(&timings, "truth.csv", "RVa"[i], 'T');
        outcome.medians_us[i] = timings_percentile(&timings, 50);
    }
    timings.count = 0;
    timings_load(&timings, "truth.csv", 'T', 'C');
    const double span_us = timings_percentile(&timings, 100) - timings_percentile(&timings, 0);
    outcome.samples_per_second = (double)(timings.count - 1) * 1e6 / span_us;
    return outcome;
}

int main(void)
{
    static const char *const names[] = {"rtt", "visible", "settle"};
    static const int64_t truths_ns[] = {5 * WL_MS, 12 * WL_MS, 30 * WL_MS};
    printf("Against a board with known delays: 5 warm-up keys and 100 samples\n");
    const struct outcome known = measure((struct fake_habits){.first_ns = truths_ns[0],
                                                              .glyph_ns = truths_ns[1],
                                                              .last_ns = truths_ns[2]},
                                         "");
    for (size_t i = 0; i < 3; i++) {
        const double error_us = known.medians_us[i] - (double)truths_ns[i] / 1000;
        printf("  %-8s truly %5.0f us, median %7.1f us, off by %5.1f us (within 300: %s)\n",
               names[i], (double)truths_ns[i] / 1000, known.medians_us[i], error_us,
               verdict(fabs(error_us) <= 300));
    }

    printf("On a board that answers in 2 ms, erasing included\n");
    const struct fake_habits quick = {
        .first_ns = 2 * WL_MS, .glyph_ns = 2 * WL_MS, .last_ns = 2 * WL_MS};
    const struct outcome fixed = measure(quick, "--no-jitter");
    const struct outcome fast = measure(quick, "--fast -n 500");
    printf("  --no-jitter  %5.1f samples a second, median rtt %6.1f us (100 samples)\n",
           fixed.samples_per_second, fixed.medians_us[0]);
    printf("  --fast       %5.1f samples a second, median rtt %6.1f us (500 samples)\n",
           fast.samples_per_second, fast.medians_us[0]);
    printf("  --fast over the fixed method's 8.1: %.1f (at least 5: %s)\n",
           fast.samples_per_second / 8.1, verdict(fast.samples_per_second >= 5 * 8.1));
    return 0;
}
