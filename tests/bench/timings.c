#include "timings.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "support/process.h"

void timings_add(struct timings *timings, double value)
{
    if (timings->count < WL_COUNT(timings->values))
        timings->values[timings->count++] = value;
}

static int rising(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_values(double *values, size_t count)
{
    qsort(values, count, sizeof *values, rising);
}

double timings_percentile(struct timings *timings, double percent)
{
    if (timings->count == 0)
        return NAN;
    sort_values(timings->values, timings->count);
    const double rank = percent / 100 * (double)(timings->count - 1);
    const double below = timings->values[(size_t)floor(rank)];
    return below + (rank - floor(rank)) * (timings->values[(size_t)ceil(rank)] - below);
}

void timings_load(struct timings *timings, const char *session, char a, char b)
{
    struct result result = run_shell("wirelag report %s -f '%%d %%d ' -a %c%c", session, a, b);
    for (char *at = result.out; at[0] != '\0' && at[1] != '\0';) {
        const double later_ns = strtod(at, &at);
        timings_add(timings, (later_ns - strtod(at, &at)) / 1000);
    }
    result_free(&result);
}

void print_environment(void)
{
    struct utsname host;
    struct result cpu =
        run_shell("sed -n 's/^model name.*: //p' /proc/cpuinfo | head -n 1 | tr -d '\\n'");
    if (uname(&host) == 0)
        printf("%s, %ld CPUs; %s %s %s; compiler %s, optimised\n", cpu.out,
               sysconf(_SC_NPROCESSORS_ONLN), host.sysname, host.release, host.machine,
               __VERSION__);
    result_free(&cpu);
}

const char *verdict(bool holds)
{
    return holds ? "holds" : "MISSED";
}
