/* The ranked table that ends a sweep, and a console session with several segments. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "json_values.h"
#include "wirelag/diagnosis/sentences.h"
#include "wirelag/stats/phrases.h"
#include "words.h"

struct entry {
    const struct wl_group *group;
    const char *label;
    const struct wl_summary *summary;
    uint64_t missed; /* how it ranks by lost and wrong keys; 0 with none */
    double ns;       /* what it is ranked by; infinite without data */
};

struct ranking {
    enum wl_workload workload;
    enum wl_figure figure;
    enum wl_statistic statistic;
    const struct entry *entries; /* best first */
    size_t count;
};

static int by_merit(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    if (isinf(a->ns) != isinf(b->ns))
        return isinf(a->ns) ? 1 : -1;
    if (a->missed != b->missed)
        return a->missed > b->missed ? 1 : -1;
    if (a->ns != b->ns)
        return a->ns < b->ns ? -1 : 1;
    return wl_group_segment(a->group) < wl_group_segment(b->group) ? -1 : 1;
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

static struct wl_verdict verdict_against_best(const struct ranking *ranking,
                                              const struct entry *entry)
{
    return wl_verdict_latency(ranking->entries->summary, entry->summary, ranking->figure,
                              ranking->statistic);
}

static struct wl_phrase against_best(const struct ranking *ranking, const struct entry *entry)
{
    const struct entry *best = ranking->entries;
    const struct wl_verdict verdict = verdict_against_best(ranking, entry);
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

static void add_doubtful_keys(struct wl_phrase *text, const struct wl_counts *counts)
{
    for (enum wl_outcome outcome = 0; outcome < WL_OUTCOME_COUNT; outcome++)
        if (wl_outcome_is_doubtful(outcome) && counts->status[outcome] > 0)
            wl_phrase_add(text, "; %" PRIu64 " %s", counts->status[outcome],
                          wl_outcome_name(outcome));
}

static void put_table(struct wl_doc *doc, const struct ranking *ranking)
{
    const struct entry *entries = ranking->entries;
    const size_t count = ranking->count;
    const enum wl_figure figure = ranking->figure;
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
        struct wl_phrase rest = against_best(ranking, &entries[i]);
        const uint64_t slow = wl_summary_slow_count(entries[i].summary);
        if (slow > 0)
            wl_phrase_add(&rest, "; %" PRIu64 " slow", slow);
        add_doubtful_keys(&rest, counts);
        wl_cell(doc, rest.text);
    }
}

static void put_median_ranking(struct wl_doc *doc, const struct ranking *ranking)
{
    put_table(doc, ranking);
    const struct entry *entries = ranking->entries;
    for (const struct entry *entry = entries; entry < entries + ranking->count; entry++)
        if (wl_pacing_is_known(&entry->summary->pacing))
            wl_doc_put(doc, WL_DOC_ITEM, "%s: %s", entry->label,
                       wl_pacing_text(&entry->summary->pacing).text);
}

static void put_phrase_ranking(struct wl_doc *doc, const struct ranking *ranking)
{
    struct wl_column columns[] = {{"", ranking->count > 99 ? 3 : 2},
                                  {"segment", -1},
                                  {"keys", 5},
                                  {"lost", 5},
                                  {"p95", 8},
                                  {"catch-up", 8},
                                  {"frames/s", 8},
                                  {"line", 5},
                                  {"against the best (95%)", 0}};
    for (size_t i = 0; i < ranking->count; i++)
        wl_column_fit(&columns[1], ranking->entries[i].label);
    wl_doc_table(doc, "", columns, WL_COUNT(columns));
    for (size_t i = 0; i < ranking->count; i++) {
        const struct entry *entry = &ranking->entries[i];
        const struct wl_counts *counts = &entry->summary->counts;
        const struct wl_stats catch_up = wl_group_phrases(entry->group).catch_up;
        double frames_hz = 0;
        const bool has_frames = wl_counts_frames_hz(counts, &frames_hz);
        double wire_percent = 0;
        const bool has_wire = wl_counts_wire_percent(counts, &wire_percent);
        wl_count_cell(doc, i + 1);
        wl_cell(doc, entry->label);
        wl_count_cell(doc, counts->sent);
        wl_count_cell(doc, counts->status[WL_OUTCOME_LOST]);
        wl_cell_if(doc, !isinf(entry->ns), wl_time_phrase(isinf(entry->ns) ? 0 : entry->ns));
        wl_cell_if(doc, catch_up.count > 0, wl_time_phrase((double)catch_up.max_ns));
        wl_cell_if(doc, has_frames, wl_phrase("%.1f", frames_hz));
        wl_cell_if(doc, has_wire, wl_percent_phrase(wire_percent));
        struct wl_phrase rest = against_best(ranking, entry);
        add_doubtful_keys(&rest, counts);
        wl_cell(doc, rest.text);
    }
}

static void put_ranking(struct wl_doc *doc, const struct ranking *ranking)
{
    bool any_missed = false;
    for (size_t i = 0; i < ranking->count; i++)
        any_missed |= ranking->entries[i].missed > 0;
    fprintf(doc->out, "%s, ranked by %s %s time%s:\n", wl_workload_name(ranking->workload),
            wl_statistic_name(ranking->statistic), wl_figure_name(ranking->figure),
            any_missed ? "; settings with lost or wrong keys come last" : "");
    if (wl_workload_has_phrases(ranking->workload))
        put_phrase_ranking(doc, ranking);
    else
        put_median_ranking(doc, ranking);
}

/* Fills `entries`, which has room for every segment. */
static struct ranking rank(const struct wl_model *model, enum wl_workload workload,
                           struct entry *entries)
{
    struct ranking ranking = {workload, WL_FIGURE_VISIBLE, WL_STATISTIC_P95, entries, 0};
    for (size_t segment = 0; segment < wl_model_segment_count(model); segment++) {
        const struct wl_group *group = wl_model_group(model, segment, workload);
        if (group != NULL)
            entries[ranking.count++] =
                (struct entry){group, wl_label_or_none(wl_group_label(group)),
                               .summary = wl_group_summary(group, WL_WHOLE)};
    }
    const bool has_phrases = wl_workload_has_phrases(workload);
    if (!has_phrases) {
        ranking.figure = figure_to_rank(entries, ranking.count);
        ranking.statistic = WL_STATISTIC_MEDIAN;
    }
    for (struct entry *entry = entries; entry < entries + ranking.count; entry++) {
        const uint64_t *status = entry->summary->counts.status;
        const struct wl_stats *stats = &entry->summary->figures[ranking.figure];
        const uint64_t missed = status[WL_OUTCOME_LOST] + status[WL_OUTCOME_WRONG];
        /* Only the same keys make the counts comparable. */
        entry->missed = has_phrases ? missed : missed > 0;
        entry->ns = stats->count > 0 ? wl_stats_ns(stats, ranking.statistic) : INFINITY;
    }
    qsort(entries, ranking.count, sizeof *entries, by_merit);
    return ranking;
}

static double frames_hz_of(const struct entry *entry)
{
    double hz = INFINITY;
    wl_counts_frames_hz(&entry->summary->counts, &hz);
    return hz;
}

/* Of the settings that lose nothing and are not shown to be slower than the best, the one that
 * draws least often. NULL, with the reason, if the keys do not support a choice. */
static const struct entry *setting_to_ship(const struct ranking *ranking, const char **refusal)
{
    const struct entry *best = ranking->entries;
    const struct entry *cheapest = best;
    *refusal = "there are too few timed keys to compare the settings";
    if (isinf(best->ns))
        return NULL;
    if (best->missed > 0) {
        *refusal = "each had lost or wrong keys";
        return NULL;
    }
    for (const struct entry *entry = best + 1; entry < best + ranking->count; entry++) {
        if (entry->missed > 0 || isinf(entry->ns))
            continue;
        const struct wl_verdict verdict = verdict_against_best(ranking, entry);
        if (!wl_verdict_has_interval(&verdict))
            return NULL;
        if (verdict.call != WL_CALL_WORSE && frames_hz_of(entry) < frames_hz_of(cheapest))
            cheapest = entry;
    }
    return cheapest;
}

static bool offers_a_choice(const struct ranking *ranking)
{
    return wl_workload_has_phrases(ranking->workload) && ranking->count > 1;
}

static struct wl_phrase advice_phrase(const struct ranking *ranking)
{
    const char *refusal = NULL;
    const struct entry *choice = setting_to_ship(ranking, &refusal);
    if (choice == NULL)
        return wl_phrase("No setting can be named to ship: %s.", refusal);
    struct wl_phrase text = wl_phrase("Ship %.128s: 19 keys in 20 show within %s. ", choice->label,
                                      wl_time_phrase(choice->ns).text);
    if (choice == ranking->entries)
        wl_phrase_add(&text, "Nothing cheaper does as well.");
    else
        wl_phrase_add(&text, "It is not shown to be slower than %.128s, and draws fewer frames.",
                      ranking->entries->label);
    return text;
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

/* One kind of key stands for all those in a table. */
static bool is_told(const struct wl_model *model, const struct ranking *ranking)
{
    if (ranking->workload == WL_WORKLOAD_IDLE || ranking->count == 0)
        return false;
    return !wl_is_in_a_table(model, ranking->entries->group) ||
           ranking->workload == most_changed_kind(model);
}

/* Of each workload that is in `least` segments or more. `advice` is left for the report's end. */
static enum wl_status put_rankings(struct wl_doc *doc, const struct wl_model *model, size_t least,
                                   struct wl_phrase *advice, struct wl_error *err)
{
    struct entry *entries = calloc(wl_model_segment_count(model) + 1, sizeof *entries);
    if (entries == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory for the ranking");
    for (enum wl_workload workload = 0; workload < WL_WORKLOAD_COUNT; workload++) {
        const struct ranking ranking = rank(model, workload, entries);
        if (ranking.count < least || !is_told(model, &ranking))
            continue;
        FILE *out = wl_doc_raw(doc);
        if (wl_is_in_a_table(model, entries->group) && ranking.count > 1)
            fprintf(out, "The kind of key that differs most is %s.\n", wl_workload_name(workload));
        put_ranking(doc, &ranking);
        if (offers_a_choice(&ranking) && advice->text[0] == '\0')
            *advice = advice_phrase(&ranking);
    }
    free(entries);
    return WL_OK;
}

static void put_advice(struct wl_doc *doc, const struct wl_phrase *advice)
{
    if (advice->text[0] != '\0')
        wl_doc_text(doc, WL_DOC_PARAGRAPH, advice->text);
}

/* A sweep measures one workload, so the first ranking is the only one. */
static struct ranking first_ranking(const struct wl_model *model, struct entry *entries)
{
    for (enum wl_workload workload = 0; workload < WL_WORKLOAD_COUNT; workload++) {
        const struct ranking ranking = rank(model, workload, entries);
        if (is_told(model, &ranking))
            return ranking;
    }
    return (struct ranking){0};
}

/* NULL if no key of it was timed. */
static const struct entry *setting_to_keep(const struct ranking *ranking)
{
    const char *refusal = NULL;
    const struct entry *choice =
        offers_a_choice(ranking) ? setting_to_ship(ranking, &refusal) : NULL;
    if (choice != NULL)
        return choice;
    return ranking->count > 0 && !isinf(ranking->entries->ns) ? ranking->entries : NULL;
}

void wl_put_best_setting(struct wl_doc *doc, const struct wl_model *model)
{
    struct entry *entries = calloc(wl_model_segment_count(model) + 1, sizeof *entries);
    if (entries == NULL)
        return;
    const struct ranking ranking = first_ranking(model, entries);
    const struct entry *kept = setting_to_keep(&ranking);
    if (kept != NULL && ranking.count > 1) {
        if (doc->form != WL_FORM_TEXT && offers_a_choice(&ranking))
            wl_doc_text(doc, WL_DOC_CAVEAT, advice_phrase(&ranking).text);
        else if (doc->form != WL_FORM_TEXT)
            wl_doc_put(doc, WL_DOC_CAVEAT, "%.256s ranks first, with a median %s time of %s.",
                       kept->label, wl_figure_name(ranking.figure), wl_time_phrase(kept->ns).text);
        wl_doc_put(doc, WL_DOC_PARAGRAPH, "What is left to fix at %.256s:", kept->label);
        wl_put_segment_findings(doc, model, wl_group_segment(kept->group), WL_FINDINGS_MAX);
    }
    free(entries);
}

enum wl_status wl_report_closing(FILE *out, const struct wl_model *model, struct wl_error *err)
{
    struct wl_doc doc = {out, .last = WL_DOC_RAW};
    struct wl_phrase advice = {""};
    if (wl_report_text(out, model, err) != WL_OK ||
        put_rankings(&doc, model, 2, &advice, err) != WL_OK)
        return WL_ERR_FILE;
    put_advice(&doc, &advice);
    return wl_finish_output(out, err);
}

enum wl_status wl_report_ranking(FILE *out, const struct wl_model *model, struct wl_error *err)
{
    struct wl_doc doc = {out, .form = WL_FORM_TEXT};
    struct wl_phrase advice = {""};
    if (wl_model_refine(model, err) != WL_OK || put_rankings(&doc, model, 1, &advice, err) != WL_OK)
        return WL_ERR_FILE;
    if (doc.last == WL_DOC_NOTHING)
        wl_doc_text(&doc, WL_DOC_PARAGRAPH, "No keys to rank.");
    wl_put_untried(&doc, model);
    wl_put_caveats(&doc, model);
    wl_put_incidents(&doc, model, NULL);
    wl_put_kinds(&doc, model);
    wl_put_best_setting(&doc, model);
    put_advice(&doc, &advice);
    return wl_finish_output(out, err);
}

json_t *wl_report_ranking_json(const struct wl_model *model)
{
    json_t *summary = wl_report_json(model);
    struct entry *entries = calloc(wl_model_segment_count(model) + 1, sizeof *entries);
    if (entries == NULL) {
        json_decref(summary);
        return NULL;
    }
    json_t *labels = json_array();
    const struct ranking ranking = first_ranking(model, entries);
    for (size_t i = 0; i < ranking.count; i++)
        labels = wl_json_append(labels, wl_json_text(wl_group_label(entries[i].group)));
    const char *refusal = NULL;
    const struct entry *choice =
        offers_a_choice(&ranking) ? setting_to_ship(&ranking, &refusal) : NULL;
    json_t *ship = choice != NULL ? wl_json_text(wl_group_label(choice->group)) : json_null();
    free(entries);
    return WL_OBJECT({NULL, summary}, {"ranking", labels}, {"ship", ship});
}
