/* The findings on seeded boards with planted faults, behind every adapter, on a made-up clock. The
 * first argument is the number of seeds for each fault and adapter, and the second the first seed.
 * Every miss is printed. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/fault_trials.h"
#include "timings.h"

#define COST_ERROR_MAX 0.15

struct score {
    unsigned boards;
    unsigned first_right;
    unsigned all_listed;
    unsigned absent;
    unsigned costs;
    unsigned costs_close;
    double worst_cost_error;
};

static void count(struct score *score, const struct diagnosis *diagnosis)
{
    score->boards++;
    score->first_right += diagnosis->first_is_right;
    score->all_listed += diagnosis->all_are_listed;
    score->absent += diagnosis->names_absent_cause;
    score->costs += isnan(diagnosis->cost_error) ? 0 : 1;
    score->costs_close += fabs(diagnosis->cost_error) <= COST_ERROR_MAX;
    score->worst_cost_error = fmax(score->worst_cost_error, fabs(diagnosis->cost_error));
}

static struct score play(const struct fault *first, const struct fault *second, unsigned seeds,
                         uint64_t *seed, struct score *total)
{
    struct score score = {0};
    for (unsigned i = 0; i < seeds * ADAPTER_KIND_COUNT; i++, ++*seed) {
        const enum adapter_kind adapter = i % ADAPTER_KIND_COUNT;
        const struct diagnosis diagnosis = diagnose(first, second, adapter, *seed);
        count(&score, &diagnosis);
        count(total, &diagnosis);
        const bool is_right = second == NULL ? diagnosis.first_is_right : diagnosis.all_are_listed;
        if (!is_right || diagnosis.names_absent_cause ||
            fabs(diagnosis.cost_error) > COST_ERROR_MAX)
            printf("      %s%s%s, adapter %s, seed %llu, cost %+.0f%%: %s\n",
                   first != NULL ? first->name : "healthy", second != NULL ? " and " : "",
                   second != NULL ? second->name : "", adapter_name(adapter),
                   (unsigned long long)*seed, 100 * diagnosis.cost_error, diagnosis.found.text);
    }
    return score;
}

static void print_row(const char *name, const char *cause, struct score score)
{
    printf("  %-18s %-12s %6u %12u %13u %10u of %-4u %10.0f%%\n", name, cause, score.boards,
           score.first_right, score.absent, score.costs_close, score.costs,
           100 * score.worst_cost_error);
}

static double percent(unsigned part, unsigned whole)
{
    return 100.0 * part / whole;
}

int main(int argc, char **argv)
{
    const unsigned seeds = argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : 4;
    uint64_t seed = argc > 2 ? strtoull(argv[2], NULL, 10) : 1;
    struct score single = {0};
    struct score healthy = {0};
    struct score paired = {0};
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("  %-18s %-12s boards  first right  absent named  cost within 15%%  worst cost\n",
           "fault", "cause");
    for (const struct fault *fault = faults; fault < faults + fault_count; fault++)
        print_row(fault->name, wl_finding_cause_name(fault->cause),
                  play(fault, NULL, seeds, &seed, &single));
    print_row("healthy", "", play(NULL, NULL, 4 * seeds, &seed, &healthy));
    for (const struct fault *first = faults; first < faults + fault_count; first++)
        for (const struct fault *second = first + 1; second < faults + fault_count; second++)
            if (first->combines && second->combines && first->cause != second->cause)
                play(first, second, 1, &seed, &paired);

    const double first_right = percent(single.first_right, single.boards);
    const double absent = percent(single.absent + healthy.absent, single.boards + healthy.boards);
    printf("One fault, %u boards: it comes first in %.1f%% (95)  %s\n", single.boards, first_right,
           verdict(first_right >= 95));
    printf("With %u healthy ones: an absent cause is named in %.1f%% (1)  %s\n", healthy.boards,
           absent, verdict(absent < 1));
    printf("Costs within 15%% of the gain from mending: %u of %u (all)  %s\n", single.costs_close,
           single.costs, verdict(single.costs_close == single.costs));
    printf("Two faults: both are listed for %u of %u (all), and an absent cause for %u  %s\n",
           paired.all_listed, paired.boards, paired.absent,
           verdict(paired.all_listed == paired.boards));
    return 0;
}
