/* A line for each metric, as isochron's summary has them. */
#include <inttypes.h>

#include "wirelag/printf_rows.h"
#include "words.h"

enum { PAINT = WL_FIGURE_COUNT, SEND_LAG, METRIC_COUNT };

static int64_t metric_ns(const struct wl_sample *sample, size_t metric)
{
    if (metric == SEND_LAG)
        return sample->lag_ns;
    if (metric != PAINT)
        return wl_sample_figure_ns(sample, (enum wl_figure)metric);
    const int64_t settle_ns = wl_sample_figure_ns(sample, WL_FIGURE_SETTLE);
    int64_t paint_ns = 0;
    if (settle_ns == WL_NO_TIME || sample->rtt_ns == WL_NO_TIME ||
        __builtin_sub_overflow(settle_ns, sample->rtt_ns, &paint_ns))
        return WL_NO_TIME;
    return paint_ns;
}

static void put_group(FILE *out, const struct wl_group *group)
{
    static const char *const names[METRIC_COUNT] = {"rtt", "visible", "settle", "paint",
                                                    "send lag"};
    struct wl_moments moments[METRIC_COUNT] = {0};
    const size_t sent = wl_group_sample_count(group);
    size_t lost = 0;
    for (size_t i = 0; i < sent; i++) {
        const struct wl_record record = wl_group_sample(group, i);
        lost += record.sample.outcome == WL_OUTCOME_LOST;
        for (size_t metric = 0; metric < METRIC_COUNT; metric++) {
            const int64_t value_ns = metric_ns(&record.sample, metric);
            if (value_ns != WL_NO_TIME)
                wl_moments_add(&moments[metric], value_ns, record.sample.seq);
        }
    }
    fprintf(out, "Summary of %s:\n", wl_for_terminal(wl_group_title(group).text).text);
    fprintf(out, "Keys lost: %zu of %zu (%.3f%%)\n", lost, sent, 100 * (double)lost / (double)sent);
    const uint64_t left_out = wl_counts_left_out(&wl_group_summary(group, WL_WHOLE)->counts);
    if (left_out > 0)
        fprintf(out, "Keys left out: %" PRIu64 " (wrong, overlapped or unknown)\n", left_out);
    for (size_t metric = 0; metric < METRIC_COUNT; metric++) {
        const struct wl_stats stats = wl_moments_stats(&moments[metric]);
        if (stats.count > 0)
            fprintf(out,
                    "%s: min %" PRId64 " max %" PRId64
                    " mean %.3f stddev %.3f, min at seqid %" PRIu64 ", max at seqid %" PRIu64 "\n",
                    names[metric], stats.min_ns, stats.max_ns, stats.mean_ns, stats.stddev_ns,
                    stats.min_seq, stats.max_seq);
    }
}

enum wl_status wl_report_metrics(FILE *out, const struct wl_model *model, struct wl_error *err)
{
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));) {
        if (wl_group_workload(group) != WL_WORKLOAD_IDLE && wl_group_sample_count(group) > 0)
            put_group(out, group);
    }
    if (wl_model_counts(model)->sent == 0)
        fputs("No keys.\n", out);
    return wl_finish_output(out, err);
}
