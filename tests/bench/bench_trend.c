/* `wirelag compare` on a hundred sessions: against ten, and against reading each with `report`. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "support/process.h"
#include "timings.h"

enum { ROUNDS = 5 };

static double children_seconds(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static double seconds_for(const char *command, int rounds)
{
    double best = INFINITY;
    for (int round = 0; round < rounds; round++) {
        const double before = children_seconds();
        struct result result = run_shell("%s", command);
        if (result.status != 0) {
            fprintf(stderr, "bench_trend: %s: %s", command, result.err);
            exit(1);
        }
        result_free(&result);
        best = fmin(best, children_seconds() - before);
    }
    return best;
}

int main(void)
{
    print_environment();
    seconds_for("for fps in 60 120; do wirelag run --sim --sim-set fps=$fps --label build -n 200 "
                "--gap 10ms --quiet 10ms -o $fps.in || exit; done;"
                "for i in $(seq -w 0 99); do cp $((${i#0} < 60 ? 120 : 60)).in $i.csv; done",
                1);
    const double reports = seconds_for("for f in *.csv; do wirelag report $f; done", ROUNDS);
    const double ten = seconds_for("wirelag compare ?0.csv", ROUNDS);
    const double hundred = seconds_for("wirelag compare *.csv | grep '^> 60.csv'", ROUNDS);
    const double all = seconds_for("wirelag compare *.csv --against previous --fail-if-slower 1s "
                                   "--html p.html --junit j.xml --force; [ $? -le 1 ]",
                                   ROUNDS);
    printf("Sessions of 200 keys, processor time, best of %d\n", ROUNDS);
    printf("a hundred: %.3f s (target: under 1 s, %s)\n", hundred, verdict(hundred < 1));
    printf("  %.1f x ten, and %.2f x a report of each\n", hundred / ten, hundred / reports);
    printf("  with the gate, the page and JUnit: %.3f s\n", all);
    return 0;
}
