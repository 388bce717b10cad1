/* The ranked table that ends a sweep, and a console session with several segments. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "wirelag/kinds.h"
#include "words.h"

enum { LABEL_AND_VERDICT_COLUMNS = 34 }; /* what the figures leave of 80 */

struct entry {
    size_t segment;
    const struct wl_summary *summary;
    double missed_share; /* of the keys: lost or wrong */
    double median_ns;    /* infinite without data */
};

static int by_merit(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    if (isinf(a->median_ns) != isinf(b->median_ns))
        return isinf(a->median_ns) ? 1 : -1;
    if ((a->missed_share > 0) != (b->missed_share > 0))
        return a->missed_share > 0 ? 1 : -1;
    if (a->median_ns != b->median_ns)
        return a->median_ns < b->median_ns ? -1 : 1;
    return a->segment < b->segment ? -1 : 1;
}

/* What the typist waits for, unless a segment has answers but no screen to see them on, or the
 * settings differ mainly in their settle times. */
static enum wl_figure figure_to_rank(const struct entry *entries, size_t count)
{
    bool all_visible = true;
    bool all_settled = true;
    bool settle_leads = false;
    for (size_t i = 0; i < count; i++) {
        const struct wl_stats *figures = entries[i].summary->figures;
        const bool answered = figures[WL_FIGURE_RTT].count > 0;
        all_visible &= !answered || figures[WL_FIGURE_VISIBLE].count > 0;
        all_settled &= !answered || figures[WL_FIGURE_SETTLE].count > 0;
        settle_leads |=
            wl_outlook_of(entries->summary, entries[i].summary).lead.subject == WL_SUBJECT_SETTLE;
    }
    return settle_leads && all_settled ? WL_FIGURE_SETTLE
           : all_visible               ? WL_FIGURE_VISIBLE
                                       : WL_FIGURE_RTT;
}

static void score(struct entry *entry, enum wl_figure figure)
{
    const struct wl_counts *counts = &entry->summary->counts;
    const struct wl_stats *stats = &entry->summary->figures[figure];
    const uint64_t missed = counts->status[WL_OUTCOME_LOST] + counts->status[WL_OUTCOME_WRONG];
    entry->missed_share = missed > 0 ? (double)missed / (double)counts->sent : 0;
    entry->median_ns = stats->count > 0 ? stats->median.ns : INFINITY;
}

static struct wl_phrase against_best(const struct entry *best, const struct entry *entry,
                                     enum wl_figure figure)
{
    const struct wl_verdict verdict =
        wl_verdict_latency(best->summary, entry->summary, figure, WL_STATISTIC_MEDIAN);
    if (verdict.call == WL_CALL_NO_DATA)
        return wl_call_phrase(&verdict);
    if (entry == best)
        return wl_phrase("best");
    struct wl_phrase phrase = wl_call_phrase(&verdict);
    if (wl_verdict_is_shown(&verdict))
        wl_text_append(phrase.text, sizeof phrase.text, ": %s (%s)",
                       wl_change_phrase(&verdict, verdict.difference).text,
                       wl_interval_phrase(&verdict).text);
    const struct wl_outlook outlook = wl_outlook_of(best->summary, entry->summary);
    const struct wl_verdict *other =
        outlook.lead.call != verdict.call ? &outlook.lead : &outlook.against;
    if (wl_verdict_is_shown(other) && wl_verdict_is_time(other))
        wl_text_append(phrase.text, sizeof phrase.text, "; but %s %s",
                       wl_subject_name(other->subject),
                       wl_change_phrase(other, other->difference).text);
    if (wl_verdict_loss(best->summary, entry->summary).call == WL_CALL_WORSE)
        wl_text_append(phrase.text, sizeof phrase.text, "; more lost");
    return phrase;
}

static struct wl_phrase cell(const struct wl_stats *stats, double ns)
{
    return stats->count > 0 ? wl_time_phrase(ns) : wl_phrase("-");
}

static struct wl_phrase label_of(const struct wl_model *model, const struct entry *entry)
{
    return wl_for_terminal(wl_label_or_none(wl_model_segment_label(model, entry->segment)));
}

static void put_table(FILE *out, const struct wl_model *model, const struct entry *entries,
                      size_t count, enum wl_figure figure)
{
    const enum wl_figure beside = figure == WL_FIGURE_SETTLE ? WL_FIGURE_RTT : WL_FIGURE_SETTLE;
    int label_columns = sizeof "segment" - 1;
    for (size_t i = 0; i < count; i++) {
        const struct wl_phrase label = label_of(model, &entries[i]);
        const int columns = wl_columns(label.text, strlen(label.text), false);
        label_columns = columns > label_columns ? columns : label_columns;
    }
    fprintf(out, "     %-*s %5s %5s %8s %8s %8s  %s\n", label_columns, "segment", "keys", "lost",
            "median", "p95", wl_figure_name(beside), "against the best (95%)");
    for (size_t i = 0; i < count; i++) {
        const struct wl_summary *summary = entries[i].summary;
        const struct wl_stats *stats = &summary->figures[figure];
        const struct wl_stats *other = &summary->figures[beside];
        fprintf(out, "%3zu  ", i + 1);
        wl_put_padded(out, label_of(model, &entries[i]).text, label_columns);
        fprintf(out, " %5" PRIu64 " %5" PRIu64 " %8s %8s %8s", summary->counts.sent,
                summary->counts.status[WL_OUTCOME_LOST], cell(stats, stats->median.ns).text,
                cell(stats, stats->p95.ns).text, cell(other, other->median.ns).text);
        struct wl_phrase rest = against_best(entries, &entries[i], figure);
        if (summary->counts.slow > 0)
            wl_text_append(rest.text, sizeof rest.text, "; %" PRIu64 " slow", summary->counts.slow);
        for (enum wl_outcome outcome = WL_OUTCOME_WRONG; outcome <= WL_OUTCOME_UNKNOWN; outcome++) {
            if (summary->counts.status[outcome] > 0)
                wl_text_append(rest.text, sizeof rest.text, "; %" PRIu64 " %s",
                               summary->counts.status[outcome], wl_outcome_name(outcome));
        }
        const bool fits = label_columns + (int)strlen(rest.text) <= LABEL_AND_VERDICT_COLUMNS;
        fputs(fits ? "" : "\n", out);
        wl_put_indented(out, fits ? 2 : 7, rest.text);
    }
}

static void put_pacings(FILE *out, const struct wl_model *model, const struct entry *entries,
                        size_t count)
{
    const char *gap = "\n";
    for (size_t i = 0; i < count; i++) {
        if (!wl_pacing_is_known(&entries[i].summary->pacing))
            continue;
        fputs(gap, out);
        wl_put_indented(out, 5,
                        wl_phrase("%s: %s", label_of(model, &entries[i]).text,
                                  wl_pacing_text(&entries[i].summary->pacing).text)
                            .text);
        gap = "";
    }
}

/* Gives how many segments the workload has. */
static size_t gather(const struct wl_model *model, enum wl_workload workload, struct entry *entries)
{
    size_t count = 0;
    for (size_t segment = 0; segment < wl_model_segment_count(model); segment++) {
        const struct wl_group *group = wl_model_group(model, segment, workload);
        if (group != NULL)
            entries[count++] =
                (struct entry){.segment = segment, .summary = wl_group_summary(group, WL_WHOLE)};
    }
    return count;
}

static void rank_workload(FILE *out, const struct wl_model *model, enum wl_workload workload,
                          struct entry *entries, size_t count)
{
    const enum wl_figure figure = figure_to_rank(entries, count);
    bool any_missed = false;
    for (size_t i = 0; i < count; i++) {
        score(&entries[i], figure);
        any_missed |= entries[i].missed_share > 0;
    }
    qsort(entries, count, sizeof *entries, by_merit);
    fprintf(out, "%s, ranked by median %s time%s:\n\n", wl_workload_name(workload),
            wl_figure_name(figure),
            any_missed ? "; settings with lost or wrong keys come last" : "");
    put_table(out, model, entries, count, figure);
    put_pacings(out, model, entries, count);
}

/* The kind of key whose median settle time differs most by segment. */
static enum wl_workload most_changed_kind(const struct wl_model *model)
{
    double low_ns[WL_WORKLOAD_COUNT] = {0};
    double high_ns[WL_WORKLOAD_COUNT] = {0};
    enum wl_workload most = WL_WORKLOAD_TYPING;
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));) {
        const enum wl_workload kind = wl_group_workload(group);
        const struct wl_stats *settle =
            &wl_group_summary(group, WL_WHOLE)->figures[WL_FIGURE_SETTLE];
        if (settle->count == 0 || !wl_workload_is_kind(kind))
            continue;
        low_ns[kind] =
            high_ns[kind] > 0 ? fmin(low_ns[kind], settle->median.ns) : settle->median.ns;
        high_ns[kind] = fmax(high_ns[kind], settle->median.ns);
        most = high_ns[kind] - low_ns[kind] >= high_ns[most] - low_ns[most] ? kind : most;
    }
    return most;
}

/* Of each workload that is in at `least` so many segments. One kind stands for those in
 * tables. */
static enum wl_status put_rankings(FILE *out, const struct wl_model *model, size_t least,
                                   struct wl_error *err)
{
    struct entry *entries = calloc(wl_model_segment_count(model) + 1, sizeof *entries);
    if (entries == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory for the ranking");
    const enum wl_workload most_changed = most_changed_kind(model);
    bool any = false;
    for (enum wl_workload workload = 0; workload < WL_WORKLOAD_COUNT; workload++) {
        const size_t count = gather(model, workload, entries);
        if (workload == WL_WORKLOAD_IDLE || count < least)
            continue;
        const bool in_a_table =
            wl_is_in_a_table(model, wl_model_group(model, entries->segment, workload));
        if (in_a_table && workload != most_changed)
            continue;
        fputs(any || least > 1 ? "\n" : "", out);
        if (in_a_table && count > 1)
            fprintf(out, "The kind of key that differs most is %s.\n", wl_workload_name(workload));
        rank_workload(out, model, workload, entries, count);
        any = true;
    }
    free(entries);
    if (!any && least == 1)
        fputs("No keys to rank.\n", out);
    return WL_OK;
}

enum wl_status wl_report_closing(FILE *out, const struct wl_model *model, struct wl_error *err)
{
    if (wl_report_text(out, model, err) != WL_OK || put_rankings(out, model, 2, err) != WL_OK)
        return WL_ERR_FILE;
    return wl_finish_output(out, err);
}

enum wl_status wl_report_ranking(FILE *out, const struct wl_model *model, struct wl_error *err)
{
    if (wl_model_refine(model, err) != WL_OK || put_rankings(out, model, 1, err) != WL_OK)
        return WL_ERR_FILE;
    wl_put_untried(out, model);
    wl_each_caveat(out, model, wl_put_note);
    wl_each_incident(out, model, wl_put_note);
    wl_put_kinds(out, model);
    return wl_finish_output(out, err);
}
