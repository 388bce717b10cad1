/* The ranked table that ends a sweep, and a console session with several segments. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "wirelag/diagnosis/sentences.h"
#include "words.h"

struct entry {
    size_t segment;
    const char *label;
    const struct wl_summary *summary;
    bool missed;      /* some keys: they were lost or wrong */
    double median_ns; /* infinite without data */
};

static int by_merit(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    if (isinf(a->median_ns) != isinf(b->median_ns))
        return isinf(a->median_ns) ? 1 : -1;
    if (a->missed != b->missed)
        return a->missed ? 1 : -1;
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
        wl_phrase_add(&phrase, ": %s (%s)", wl_change_phrase(&verdict, verdict.difference).text,
                      wl_interval_phrase(&verdict).text);
    const struct wl_outlook outlook = wl_outlook_of(best->summary, entry->summary);
    const struct wl_verdict *other =
        outlook.lead.call != verdict.call ? &outlook.lead : &outlook.against;
    if (wl_verdict_is_shown(other) && wl_verdict_is_time(other))
        wl_phrase_add(&phrase, "; but %s %s", wl_subject_name(other->subject),
                      wl_change_phrase(other, other->difference).text);
    if (wl_verdict_loss(best->summary, entry->summary).call == WL_CALL_WORSE)
        wl_phrase_add(&phrase, "; more lost");
    return phrase;
}

static void put_table(struct wl_doc *doc, const struct entry *entries, size_t count,
                      enum wl_figure figure)
{
    const enum wl_figure beside = figure == WL_FIGURE_SETTLE ? WL_FIGURE_RTT : WL_FIGURE_SETTLE;
    struct wl_column columns[] = {{"", count > 99 ? 3 : 2},
                                  {"segment", -1},
                                  {"keys", 5},
                                  {"lost", 5},
                                  {"median", 8},
                                  {"p95", 8},
                                  {wl_figure_name(beside), 8},
                                  {"against the best (95%)", 0}};
    for (size_t i = 0; i < count; i++)
        wl_column_fit(&columns[1], entries[i].label);
    wl_doc_table(doc, "", columns, WL_COUNT(columns));
    for (size_t i = 0; i < count; i++) {
        const struct wl_counts *counts = &entries[i].summary->counts;
        const struct wl_stats *figures = entries[i].summary->figures;
        wl_count_cell(doc, i + 1);
        wl_cell(doc, entries[i].label);
        wl_count_cell(doc, counts->sent);
        wl_count_cell(doc, counts->status[WL_OUTCOME_LOST]);
        wl_cell_if(doc, figures[figure].count > 0, wl_time_phrase(figures[figure].median.ns));
        wl_cell_if(doc, figures[figure].count > 0, wl_time_phrase(figures[figure].p95.ns));
        wl_cell_if(doc, figures[beside].count > 0, wl_time_phrase(figures[beside].median.ns));
        struct wl_phrase rest = against_best(entries, &entries[i], figure);
        const uint64_t slow = wl_summary_slow_count(entries[i].summary);
        if (slow > 0)
            wl_phrase_add(&rest, "; %" PRIu64 " slow", slow);
        for (enum wl_outcome outcome = 0; outcome < WL_OUTCOME_COUNT; outcome++)
            if (wl_outcome_is_doubtful(outcome) && counts->status[outcome] > 0)
                wl_phrase_add(&rest, "; %" PRIu64 " %s", counts->status[outcome],
                              wl_outcome_name(outcome));
        wl_cell(doc, rest.text);
    }
}

static void rank_workload(struct wl_doc *doc, enum wl_workload workload, struct entry *entries,
                          size_t count)
{
    const enum wl_figure figure = figure_to_rank(entries, count);
    bool any_missed = false;
    for (struct entry *entry = entries; entry < entries + count; entry++) {
        const uint64_t *status = entry->summary->counts.status;
        const struct wl_stats *stats = &entry->summary->figures[figure];
        entry->missed = status[WL_OUTCOME_LOST] + status[WL_OUTCOME_WRONG] > 0;
        entry->median_ns = stats->count > 0 ? stats->median.ns : INFINITY;
        any_missed |= entry->missed;
    }
    qsort(entries, count, sizeof *entries, by_merit);
    fprintf(doc->out, "%s, ranked by median %s time%s:\n", wl_workload_name(workload),
            wl_figure_name(figure),
            any_missed ? "; settings with lost or wrong keys come last" : "");
    put_table(doc, entries, count, figure);
    for (const struct entry *entry = entries; entry < entries + count; entry++)
        if (wl_pacing_is_known(&entry->summary->pacing))
            wl_doc_put(doc, WL_DOC_ITEM, "%s: %s", entry->label,
                       wl_pacing_text(&entry->summary->pacing).text);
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

/* Of each workload that is in `least` segments or more. One kind stands for those in tables. */
static enum wl_status put_rankings(struct wl_doc *doc, const struct wl_model *model, size_t least,
                                   struct wl_error *err)
{
    struct entry *entries = calloc(wl_model_segment_count(model) + 1, sizeof *entries);
    if (entries == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory for the ranking");
    const enum wl_workload most_changed = most_changed_kind(model);
    for (enum wl_workload workload = 0; workload < WL_WORKLOAD_COUNT; workload++) {
        size_t count = 0;
        for (size_t segment = 0; segment < wl_model_segment_count(model); segment++) {
            const struct wl_group *group = wl_model_group(model, segment, workload);
            if (group != NULL)
                entries[count++] = (struct entry){segment, wl_label_or_none(wl_group_label(group)),
                                                  .summary = wl_group_summary(group, WL_WHOLE)};
        }
        if (workload == WL_WORKLOAD_IDLE || count < least)
            continue;
        const bool in_a_table =
            wl_is_in_a_table(model, wl_model_group(model, entries->segment, workload));
        if (in_a_table && workload != most_changed)
            continue;
        FILE *out = wl_doc_raw(doc);
        if (in_a_table && count > 1)
            fprintf(out, "The kind of key that differs most is %s.\n", wl_workload_name(workload));
        rank_workload(doc, workload, entries, count);
    }
    free(entries);
    return WL_OK;
}

enum wl_status wl_report_closing(FILE *out, const struct wl_model *model, struct wl_error *err)
{
    struct wl_doc doc = {out, .last = WL_DOC_RAW};
    if (wl_report_text(out, model, err) != WL_OK || put_rankings(&doc, model, 2, err) != WL_OK)
        return WL_ERR_FILE;
    return wl_finish_output(out, err);
}

enum wl_status wl_report_ranking(FILE *out, const struct wl_model *model, struct wl_error *err)
{
    struct wl_doc doc = {out, .form = WL_FORM_TEXT};
    if (wl_model_refine(model, err) != WL_OK || put_rankings(&doc, model, 1, err) != WL_OK)
        return WL_ERR_FILE;
    if (doc.last == WL_DOC_NOTHING)
        wl_doc_text(&doc, WL_DOC_PARAGRAPH, "No keys to rank.");
    wl_put_untried(&doc, model);
    wl_put_caveats(&doc, model);
    wl_put_incidents(&doc, model);
    wl_put_kinds(&doc, model);
    return wl_finish_output(out, err);
}
