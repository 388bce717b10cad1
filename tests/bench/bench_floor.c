/* The whole program, with its console drawing and its file recording, against the two barest ways
 * to time an echo. All three take turns on one pty, at the default pace. */
#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "support/process.h"
#include "timings.h"
#include "wirelag/base/clock.h"
#include "wirelag/base/rng.h"

#define QUIET_NS (40 * WL_MS)
#define GAP_NS (80 * WL_MS)

enum { WARMUP = 5, SAMPLES = 100 };

struct cpu_use {
    double busy_ns;
    double wall_ns;
};

static double cpu_ns(pid_t pid)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        abort();
    return (double)used.tv_sec * 1e9 + (double)used.tv_nsec;
}

/* Call it with -1 before a stretch and 1 after. */
static void account(struct cpu_use *use, pid_t pid, double sign)
{
    use->busy_ns += sign * cpu_ns(pid);
    use->wall_ns += sign * (double)wl_now_ns();
}

static double percent(const struct cpu_use *use)
{
    return 100 * use->busy_ns / use->wall_ns;
}

static pid_t start_echo(int *slave, char path[64])
{
    struct termios raw;
    int master = -1;
    if (openpty(&master, slave, path, NULL, NULL) != 0 || tcgetattr(*slave, &raw) != 0)
        abort();
    cfmakeraw(&raw);
    tcsetattr(*slave, TCSANOW, &raw);
    fcntl(*slave, F_SETFL, O_NONBLOCK);
    const pid_t pid = fork();
    if (pid == 0) {
        char byte = 0;
        close(*slave);
        while (read(master, &byte, 1) == 1 && write(master, &byte, 1) == 1)
            continue;
        _exit(0);
    }
    close(master);
    return pid;
}

static void bare_round(int fd, bool spin, struct timings *rtts, struct wl_rng *rng)
{
    struct pollfd input = {fd, POLLIN, 0};
    for (int i = 0; i < WARMUP + SAMPLES; i++) {
        char byte = 'x';
        const int64_t sent_ns = wl_now_ns();
        if (write(fd, &byte, 1) != 1)
            abort();
        while ((spin ? poll(&input, 1, 0) : ppoll(&input, 1, NULL, NULL)) < 1 ||
               read(fd, &byte, 1) != 1)
            continue;
        const int64_t back_ns = wl_now_ns();
        if (i >= WARMUP)
            timings_add(rtts, (double)(back_ns - sent_ns) / 1000);
        while (spin && wl_now_ns() < back_ns + QUIET_NS)
            poll(&input, 1, 0);
        wl_poll_until(NULL, 0, back_ns + QUIET_NS + (int64_t)wl_rng_below(rng, 2 * GAP_NS));
    }
}

/* Plays the terminal for a while. */
static void watch_console(int terminal, int64_t duration_ns)
{
    char bytes[65536];
    struct pollfd output = {terminal, POLLIN, 0};
    for (const int64_t end_ns = wl_now_ns() + duration_ns; wl_now_ns() < end_ns;)
        if (wl_poll_until(&output, 1, end_ns) > 0 && read(terminal, bytes, sizeof bytes) <= 0)
            return;
}

static void press(int terminal, char key)
{
    if (write(terminal, &key, 1) != 1)
        abort();
}

static void console_round(const char *path, struct timings *rtts, struct cpu_use *running,
                          struct cpu_use *paused)
{
    const char *session = scratch_path("floor.csv");
    int terminal = -1;
    const pid_t pid =
        forkpty(&terminal, NULL, NULL, &(struct winsize){.ws_row = 48, .ws_col = 160});
    if (pid == 0) {
        setenv("TERM", "xterm-256color", 1);
        setenv("LC_ALL", "C.UTF-8", 1);
        setenv("XDG_STATE_HOME", scratch_dir(), 1);
        execl(WIRELAG_BINARY, "wirelag", "live", "--no-config", "--port", path, "--profile", "raw",
              "--watch", "0", "--output", session, "--force", (char *)NULL);
        _exit(127);
    }
    watch_console(terminal, WARMUP * (QUIET_NS + GAP_NS));
    account(running, pid, -1);
    watch_console(terminal, (SAMPLES + 1) * (QUIET_NS + GAP_NS));
    account(running, pid, 1);
    press(terminal, ' ');
    watch_console(terminal, WL_S / 4);
    account(paused, pid, -1);
    watch_console(terminal, WL_S);
    account(paused, pid, 1);
    press(terminal, 'q');
    watch_console(terminal, 10 * WL_S);
    close(terminal);
    waitpid(pid, NULL, 0);
    timings_load(rtts, session, 'R', 'T');
}

static double ratio(struct timings *rtts, double at)
{
    const double spin = timings_percentile(&rtts[0], at);
    const double ppoll = timings_percentile(&rtts[1], at);
    return timings_percentile(&rtts[2], at) / (spin < ppoll ? spin : ppoll);
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"bare spin loop", "bare ppoll loop", "wirelag live"};
    static struct timings rtts[3];
    const long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 10;
    printf("The instrument's floor: %ld rounds each, of %d warm-up keys and about %d samples\n",
           rounds, WARMUP, SAMPLES);
    print_environment();
    fflush(stdout);

    char path[64];
    int slave = -1;
    const pid_t echo = start_echo(&slave, path);
    struct cpu_use uses[4] = {{0}};
    struct wl_rng rng = {1};
    for (long turn = 0; turn < 3 * rounds; turn++) {
        const long who = (turn + turn / 3) % 3;
        if (who == 2) {
            console_round(path, &rtts[2], &uses[2], &uses[3]);
            continue;
        }
        account(&uses[who], getpid(), -1);
        bare_round(slave, who == 0, &rtts[who], &rng);
        account(&uses[who], getpid(), 1);
    }
    kill(echo, SIGKILL);
    waitpid(echo, NULL, 0);

    printf("  %-16s %7s %9s %9s %9s %7s\n", "", "samples", "median us", "p95 us", "p99 us", "CPU");
    for (size_t i = 0; i < 3; i++)
        printf("  %-16s %7zu %9.1f %9.1f %9.1f %6.2f%%\n", names[i], rtts[i].count,
               timings_percentile(&rtts[i], 50), timings_percentile(&rtts[i], 95),
               timings_percentile(&rtts[i], 99), percent(&uses[i]));
    printf("  median over the better loop's  %.2f  (at most 1.15: %s)\n", ratio(rtts, 50),
           verdict(ratio(rtts, 50) <= 1.15));
    printf("  p99 over the better loop's     %.2f  (at most 1.5: %s)\n", ratio(rtts, 99),
           verdict(ratio(rtts, 99) <= 1.5));
    printf("  CPU while measuring            %.2f%% (at most 5%%: %s)\n", percent(&uses[2]),
           verdict(percent(&uses[2]) <= 5));
    printf("  CPU while paused               %.2f%% (under 1%%: %s)\n", percent(&uses[3]),
           verdict(percent(&uses[3]) < 1));
    return 0;
}
