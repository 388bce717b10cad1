/* The readable summary. */
#include "bars.h"
#include "findings.h"
#include "wirelag/spark.h"
#include "words.h"

static void put_paragraph(FILE *out, const char *sentence)
{
    wl_put_wrapped(out, "", 2, sentence);
}

static void put_finding(FILE *out, const char *sentence)
{
    wl_put_wrapped(out, "  ", 4, sentence);
}

static bool put_table(FILE *out, const struct wl_summary *summary)
{
    bool any = false;
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        const struct wl_stats *stats = &summary->figures[figure];
        if (stats->count == 0)
            continue;
        if (!any)
            fprintf(out, "\n%9s %9s %9s %9s %9s %9s %9s %9s\n", "", "min", "median", "p95", "p99",
                    "max", "mean", "stddev");
        any = true;
        const double values_ns[] = {(double)stats->min_ns, stats->median.ns,      stats->p95.ns,
                                    stats->p99_ns,         (double)stats->max_ns, stats->mean_ns,
                                    stats->stddev_ns};
        fprintf(out, "  %-7s", wl_figure_name(figure));
        for (size_t i = 0; i < WL_COUNT(values_ns); i++)
            fprintf(out, " %9s", wl_time_phrase(values_ns[i]).text);
        fputc('\n', out);
    }
    return any;
}

static void put_group(FILE *out, const struct wl_model *model, const struct wl_group *group)
{
    const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
    fprintf(out, "%s: %s\n", wl_for_terminal(wl_group_title(group).text).text,
            wl_traffic_phrase(summary).text);
    if (put_table(out, summary)) {
        fputc('\n', out);
        wl_put_bars(out, group);
        fputc('\n', out);
    }
    wl_each_finding(out, model, summary, put_finding);
}

static bool put_heading(FILE *out, const struct wl_model *model)
{
    const char *target = wl_model_meta(model, "target");
    const char *profile = wl_model_meta(model, "profile");
    const char *started = wl_model_meta(model, "started");
    if (target != NULL)
        put_paragraph(out, wl_phrase("Target: %.300s%s%.200s%s%.40s", target,
                                     profile ? ", profile " : "", profile ? profile : "",
                                     started ? ", " : "", started ? started : "")
                               .text);
    wl_each_caveat(out, model, put_paragraph);
    return target != NULL || wl_model_is_simulated(model) ||
           wl_model_meta(model, WL_META_SELECTION) != NULL;
}

enum wl_status wl_report_text(FILE *out, const struct wl_model *model, struct wl_error *err)
{
    if (wl_model_refine(model, err) != WL_OK)
        return WL_ERR_FILE;
    bool needs_gap = put_heading(out, model);
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));) {
        fputs(needs_gap ? "\n" : "", out);
        put_group(out, model, group);
        needs_gap = true;
    }
    if (wl_model_next_group(model, NULL) == NULL)
        fputs("No samples.\n", out);
    wl_each_incident(out, model, wl_put_note);
    if (wl_spark_run_count(wl_model_spark(model)) > 0)
        wl_put_note(out,
                    "The board also printed SPARK profiler results; 'wirelag spark FILE' shows "
                    "them from a saved session.");
    return wl_finish_output(out, err);
}
