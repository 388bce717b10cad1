/* How often the regression gate fails equal builds, and catches worse ones, on a made-up clock. The
 * first argument is the number of trials. */
#include <stdio.h>
#include <stdlib.h>

#include "support/gate_trials.h"
#include "timings.h"

static struct planted_board board_for(const char *fault, enum wl_workload workload, size_t keys,
                                      uint64_t seed)
{
    struct planted_board board = healthy_board(seed % ADAPTER_KIND_COUNT, seed);
    board.workload = workload;
    board.keys = keys;
    if (fault != NULL)
        fault_named(fault)->plant(&board, &(struct wl_rng){seed});
    return board;
}

static void equal_builds(unsigned trials)
{
    static const struct {
        const char *fault;
        enum wl_workload workload;
        size_t keys;
    } cases[] = {
        {NULL, WL_WORKLOAD_TYPING, 100},
        {"timer", WL_WORKLOAD_TYPING, 100},
        {"timer", WL_WORKLOAD_TYPING, 20},
        {"stalls", WL_WORKLOAD_TYPING, 100},
        {"dropped letters", WL_WORKLOAD_TYPING, 100},
        {"timer", WL_WORKLOAD_EDIT, 20},
        {"timer", WL_WORKLOAD_MIXED, 100},
    };
    printf("Equal builds with 0.1 ms of drift that fail --fail-if-slower 0%%, of %u (5%%)\n",
           trials);
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        unsigned failed = 0;
        for (uint64_t seed = 1; seed <= trials; seed++) {
            const struct planted_board board =
                board_for(cases[i].fault, cases[i].workload, cases[i].keys, seed);
            failed += gate_failures(board, rerun_of(board), "0%").text[0] != '\0';
        }
        printf("  %-16s %-7s %4zu keys %4u  %s\n",
               cases[i].fault != NULL ? cases[i].fault : "healthy",
               wl_workload_name(cases[i].workload), cases[i].keys, failed,
               verdict(20 * failed <= trials));
    }
}

/* The limit is so wide that no slowdown counts. */
static void worse_builds(unsigned trials)
{
    static const char *const gained[] = {"stalls", "dropped letters", "small FIFO",
                                         "deep TX buffer"};
    printf("Builds that gain a fault and fail --fail-if-slower 10s, of %u (95%%)\n", trials);
    for (size_t i = 0; i < WL_COUNT(gained); i++) {
        unsigned failed = 0;
        for (uint64_t seed = 1; seed <= trials; seed++) {
            const struct planted_board board = board_for(gained[i], WL_WORKLOAD_TYPING, 100, seed);
            const struct planted_board mended = mend(fault_named(gained[i]), board);
            failed += gate_failures(mended, rerun_of(board), "10s").text[0] != '\0';
        }
        printf("  %-16s %4u  %s\n", gained[i], failed, verdict(20 * failed >= 19 * trials));
    }
}

int main(int argc, char **argv)
{
    const unsigned trials = argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : 100;
    setvbuf(stdout, NULL, _IOLBF, 0);
    equal_builds(trials);
    worse_builds(trials / 5);
    return 0;
}
