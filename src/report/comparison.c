/* A comparison as text, Markdown or JSON. */
#include <inttypes.h>

#include "causes.h"
#include "json_values.h"
#include "markup.h"
#include "wirelag/compare.h"

static const char more_note[] = "\"~N more\" is about how many more samples on each side would "
                                "decide a difference of that size.";

static const struct wl_summary *summary_of(const struct wl_side *side)
{
    return wl_group_summary(side->group, WL_WHOLE);
}

/* A figure that neither side has, such as visible under the raw profile, gets no row. */
static bool has_a_row(const struct wl_pair *pair, const struct wl_verdict *verdict)
{
    if (!wl_verdict_is_time(verdict))
        return verdict->subject == WL_SUBJECT_LOST || verdict->call != WL_CALL_NO_DATA;
    return summary_of(&pair->baseline)->figures[verdict->subject].count > 0 ||
           summary_of(&pair->candidate)->figures[verdict->subject].count > 0;
}

static struct wl_phrase row_name(const struct wl_pair *pair, const struct wl_verdict *verdict)
{
    char budget[WL_DURATION_TEXT_SIZE];
    if (verdict->subject == WL_SUBJECT_SLOW)
        return wl_phrase("slow (%s)",
                         wl_duration_format(summary_of(&pair->baseline)->budget_ns, budget));
    if (verdict->subject == WL_SUBJECT_LOST)
        return wl_phrase("lost");
    return wl_phrase("%s %s", wl_subject_name(verdict->subject),
                     wl_statistic_name(verdict->statistic));
}

/* True if the row forecasts more samples. */
static bool put_verdict(FILE *out, const struct wl_table *table, const struct wl_pair *pair,
                        const struct wl_verdict *verdict)
{
    const bool has_data = verdict->call != WL_CALL_NO_DATA;
    const struct wl_phrase cells[] = {
        row_name(pair, verdict),
        has_data ? wl_value_phrase(verdict, verdict->baseline) : wl_phrase("-"),
        has_data ? wl_value_phrase(verdict, verdict->candidate) : wl_phrase("-"),
        has_data ? wl_change_phrase(verdict, verdict->difference) : wl_phrase("-"),
        wl_interval_phrase(verdict),
        wl_call_phrase(verdict),
    };
    wl_put_row(out, table, cells, false);
    return verdict->more_samples > 0;
}

/* Keys that are neither lost nor in the figures would otherwise not show at all. */
static void put_left_out(FILE *out, bool markdown, const struct wl_pair *pair)
{
    static const enum wl_outcome outcomes[] = {WL_OUTCOME_WRONG, WL_OUTCOME_OVERLAPPED,
                                               WL_OUTCOME_UNSETTLED, WL_OUTCOME_UNKNOWN};
    for (size_t i = 0; i < WL_COUNT(outcomes); i++) {
        const uint64_t before = summary_of(&pair->baseline)->counts.status[outcomes[i]];
        const uint64_t after = summary_of(&pair->candidate)->counts.status[outcomes[i]];
        if (before > 0 || after > 0)
            wl_put_sentence(out, markdown,
                            wl_phrase("Keys marked %s: %" PRIu64 " in the baseline, %" PRIu64
                                      " in the candidate.",
                                      wl_outcome_name(outcomes[i]), before, after)
                                .text);
    }
}

void wl_comparison_tables(FILE *out, const struct wl_comparison *comparison, bool markdown)
{
    static const struct wl_column columns[] = {{"figure", -14},      {"baseline", 8},
                                               {"candidate", 9},     {"change", 9},
                                               {"95% interval", 17}, {"verdict", -1}};
    const struct wl_table table = {columns, WL_COUNT(columns), markdown, .margin = ""};
    bool forecasts = false;
    for (size_t i = 0; i < comparison->pair_count; i++) {
        const struct wl_pair *pair = &comparison->pairs[i];
        char title[WL_PHRASE_SIZE];
        fputs(i > 0 ? "\n" : "", out);
        wl_put_title(out, markdown,
                     wl_phrase("%s: %" PRIu64 " and %" PRIu64 " keys",
                               wl_pair_title(comparison, pair, title, sizeof title - 64),
                               summary_of(&pair->candidate)->counts.sent,
                               summary_of(&pair->baseline)->counts.sent)
                         .text);
        wl_put_headings(out, &table);
        for (size_t index = 0; index < WL_VERDICTS; index++) {
            const struct wl_verdict verdict = wl_pair_verdict(pair, index);
            forecasts |= has_a_row(pair, &verdict) && put_verdict(out, &table, pair, &verdict);
        }
        put_left_out(out, markdown, pair);
        wl_each_stage_change(out, pair, markdown ? wl_put_markdown_note : wl_put_note);
    }
    if (forecasts)
        wl_put_sentence(out, markdown, more_note);
}

static json_t *verdict_json(const struct wl_verdict *verdict)
{
    json_t *(*number)(double) = wl_verdict_is_time(verdict) ? wl_json_us : wl_json_number;
    json_t *object = json_pack("{ss}", "verdict", wl_verdict_name(verdict));
    if (verdict->call == WL_CALL_NO_DATA)
        return object;
    object = wl_json_with(object, "baseline", number(verdict->baseline));
    object = wl_json_with(object, "candidate", number(verdict->candidate));
    object = wl_json_with(object, "difference", number(verdict->difference));
    if (verdict->call != WL_CALL_TOO_FEW) {
        object = wl_json_with(object, "low", number(verdict->low));
        object = wl_json_with(object, "high", number(verdict->high));
    }
    if (verdict->more_samples > 0)
        object =
            wl_json_with(object, "more_samples", json_integer((json_int_t)verdict->more_samples));
    return object;
}

static json_t *side_json(const struct wl_side *side)
{
    json_t *object = json_pack("{so}", "file", wl_json_text(side->path));
    if (side->group != NULL)
        object = wl_json_with(object, "label", wl_json_text(wl_group_label(side->group)));
    const struct wl_counts *counts = &summary_of(side)->counts;
    object = wl_json_with(object, "sent", json_integer((json_int_t)counts->sent));
    return wl_json_with(object, "status", wl_json_statuses(counts));
}

static json_t *pair_json(const struct wl_pair *pair)
{
    json_t *object = json_pack("{so so ss}", "baseline", side_json(&pair->baseline), "candidate",
                               side_json(&pair->candidate), "workload",
                               wl_workload_name(wl_group_workload(pair->baseline.group)));
    for (size_t index = 0; index < WL_TIME_VERDICTS; index += WL_STATISTIC_COUNT) {
        const struct wl_verdict median = wl_pair_verdict(pair, index + WL_STATISTIC_MEDIAN);
        const struct wl_verdict p95 = wl_pair_verdict(pair, index + WL_STATISTIC_P95);
        if (has_a_row(pair, &median))
            object = wl_json_with(
                object, wl_phrase("%s_us", wl_subject_name(median.subject)).text,
                json_pack("{so so}", "median", verdict_json(&median), "p95", verdict_json(&p95)));
    }
    static const char *const keys[] = {"lost_percent", "slow_percent", "median_bytes"};
    for (size_t i = 0; i < WL_COUNT(keys); i++) {
        const struct wl_verdict verdict = wl_pair_verdict(pair, WL_TIME_VERDICTS + i);
        if (has_a_row(pair, &verdict))
            object = wl_json_with(object, keys[i], verdict_json(&verdict));
    }
    return wl_json_with_stage_changes(object, pair, verdict_json);
}

json_t *wl_comparison_json(const struct wl_comparison *comparison)
{
    json_t *pairs = json_array();
    json_t *warnings = json_array();
    for (size_t i = 0; i < comparison->pair_count; i++)
        pairs = wl_json_append(pairs, pair_json(&comparison->pairs[i]));
    for (size_t i = 0; i < comparison->warning_count; i++)
        warnings = wl_json_append(warnings, wl_json_text(comparison->warnings[i].text));
    return json_pack("{so sb so}", "comparisons", pairs, "simulated", comparison->simulated,
                     "warnings", warnings);
}
