/* The summary JSON. A figure with no data has no key. */
#include <math.h>

#include "json_values.h"
#include "wirelag/diagnosis/sentences.h"
#include "wirelag/stats/phrases.h"
#include "words.h"

static json_t *stats_json(const struct wl_stats *stats)
{
    if (stats->count == 0)
        return json_null();
    json_t *values = json_object();
    for (enum wl_statistic statistic = 0; statistic < WL_STATISTIC_COUNT; statistic++)
        values = wl_json_with(values, wl_statistic_name(statistic),
                              wl_json_us(wl_stats_ns(stats, statistic)));
    return WL_OBJECT({NULL, values}, {"min_seq", wl_json_count(stats->min_seq)},
                     {"max_seq", wl_json_count(stats->max_seq)},
                     {"count", wl_json_count(stats->count)});
}

static json_t *slow_keys_json(const struct wl_summary *summary)
{
    json_t *keys = json_array();
    for (size_t i = 0; i < summary->slow.listed; i++) {
        const struct wl_slow_key *key = &summary->slow.slowest[i];
        keys = wl_json_append(keys, json_pack("{so so so}", "seq", wl_json_count(key->seq),
                                              wl_phrase("%s_us", wl_figure_name(key->figure)).text,
                                              wl_json_us((double)key->ns), "bytes",
                                              wl_json_count(key->bytes)));
    }
    return json_pack("{so so}", "count", wl_json_count(wl_summary_slow_count(summary)), "keys",
                     keys);
}

static json_t *left_out_json(const struct wl_counts *counts)
{
    json_t *reasons = json_object();
    for (enum wl_reason reason = 0; reason < WL_REASON_COUNT; reason++) {
        const char *name = reason == WL_REASON_NONE ? "unrecorded" : wl_reason_name(reason);
        const uint64_t keys = wl_counts_left_out_for(counts, reason);
        if (keys > 0)
            reasons = wl_json_with(reasons, name, wl_json_count(keys));
    }
    return reasons;
}

static json_t *stalls_json(const struct wl_model *model, const struct wl_stalls *stalls)
{
    const struct wl_recorded_settings *settings = wl_model_settings(model);
    const bool watched = settings->records_stalls && settings->budget.ns != WL_NO_TIME;
    if (stalls->count == 0 && !watched)
        return json_null();
    return WL_OBJECT(
        {"count", wl_json_count(stalls->count)},
        {"longest_us", wl_json_if(stalls->longest_ns > 0, wl_json_us((double)stalls->longest_ns))});
}

static json_t *split_json(const struct wl_split *split)
{
    return WL_OBJECT(
        {"wire_out_us", wl_json_us(split->wire_out_ns)}, {"board_us", wl_json_us(split->board_ns)},
        {"wire_back_us", wl_json_us(split->wire_back_ns)},
        {"limit", json_string(split->link_is_limit ? "link" : "firmware")},
        {"frame_wait_us", wl_json_if(split->knows_wait, wl_json_us(split->frame_wait_ns))},
        {"work_us", wl_json_if(split->knows_wait, wl_json_us(split->work_ns))},
        {"work_error_us", wl_json_if(split->frame_wait_ns > 0, wl_json_us(split->doubt_ns))});
}

static json_t *pacing_json(const struct wl_pacing *pacing)
{
    if (pacing->kind == WL_PACING_NONE)
        return json_pack("{ss}", "kind", wl_pacing_name(pacing->kind));
    return json_pack("{ss so so so}", "kind", wl_pacing_name(pacing->kind), "period_us",
                     wl_json_us(pacing->period_ns), "low_us", wl_json_us(pacing->low_ns), "high_us",
                     wl_json_us(pacing->high_ns));
}

static json_t *frame_number_json(const struct wl_pacing *pacing)
{
    static const unsigned usual[] = {2,  4,  5,  8,  10, 12,  15,  20,  24,  25, 30,
                                     40, 50, 60, 75, 90, 100, 120, 144, 200, 240};
    if (pacing->period_ns == 0)
        return json_null();
    const double fps = WL_S / pacing->period_ns;
    unsigned cap = 0;
    for (size_t i = 0; i < WL_COUNT(usual); i++)
        if (fabs(fps / usual[i] - 1) < 0.015) /* takes in a sleep of 33 ms */
            cap = usual[i];
    return WL_OBJECT({"fps", wl_json_number(fps)}, {"low", wl_json_number(WL_S / pacing->high_ns)},
                     {"high", wl_json_number(WL_S / pacing->low_ns)},
                     {"cap", wl_json_if(cap != 0, wl_json_count(cap))});
}

static json_t *phrases_json(const struct wl_group *group)
{
    const struct wl_phrase_stats phrases = wl_group_phrases(group);
    json_t *kinds = json_object();
    for (enum wl_key_kind kind = WL_KEY_KIND_LETTER; kind < WL_KEY_KIND_COUNT; kind++)
        if (phrases.kinds[kind].sent > 0)
            kinds =
                wl_json_with(kinds, wl_key_kind_name(kind),
                             WL_OBJECT({"count", wl_json_count(phrases.kinds[kind].sent)},
                                       {"visible_us", stats_json(&phrases.kinds[kind].visible)}));
    const bool has_kinds = kinds == NULL || json_object_size(kinds) > 0;
    json_t *catch_up = WL_OBJECT({"median", wl_json_us(phrases.catch_up.median.ns)},
                                 {"max", wl_json_us((double)phrases.catch_up.max_ns)});
    return WL_OBJECT({"catch_up_us", wl_json_if(phrases.catch_up.count > 0, catch_up)},
                     {"kinds", wl_json_if(has_kinds, kinds)});
}

static json_t *group_json(const struct wl_model *model, const struct wl_group *group)
{
    const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
    const struct wl_counts *counts = &summary->counts;
    const double bytes = summary->median_bytes;
    json_t *median_bytes =
        bytes == floor(bytes) ? wl_json_count((uint64_t)bytes) : json_real(bytes);
    const size_t typical = wl_model_typical_key(model, group);
    double wire_percent = 0;
    const bool has_wire = wl_counts_wire_percent(counts, &wire_percent);
    double background_percent = 0;
    const bool has_background = wl_counts_background_percent(counts, &background_percent);
    return WL_OBJECT(
        {"label", wl_json_text(wl_group_label(group))},
        {"workload", json_string(wl_workload_name(wl_group_workload(group)))},
        {"sent", wl_json_count(counts->sent)},
        {"lost", wl_json_count(counts->status[WL_OUTCOME_LOST])},
        {"status", wl_json_statuses(counts)}, {"left_out", left_out_json(counts)},
        {"received", wl_json_count(counts->received)}, {"warmup", wl_json_count(counts->warmup)},
        {"outliers",
         wl_json_if(wl_model_budget_ns(model) != WL_NO_TIME, wl_json_count(counts->outliers))},
        {"order_errors", wl_json_count(counts->order_errors)},
        {"payload_errors", wl_json_count(counts->payload_errors)},
        {"total_bytes", wl_json_count(counts->bytes)},
        {"median_bytes", wl_json_if(summary->has_median_bytes, median_bytes)},
        {"wire_percent", wl_json_if(has_wire, wl_json_number(wire_percent))},
        {"background_percent", wl_json_if(has_background, wl_json_number(background_percent))},
        {"listened_us",
         wl_json_if(counts->idle > 0 && counts->span_ns > 0, wl_json_us(counts->span_ns))},
        {"rtt_us", stats_json(&summary->figures[WL_FIGURE_RTT])},
        {"visible_us", stats_json(&summary->figures[WL_FIGURE_VISIBLE])},
        {"settle_us", stats_json(&summary->figures[WL_FIGURE_SETTLE])}, {NULL, phrases_json(group)},
        {"slow_keys", wl_json_if(wl_summary_knows_slow(summary), slow_keys_json(summary))},
        {"stalls", stalls_json(model, &summary->stalls)},
        {"typical_seq", typical != SIZE_MAX
                            ? wl_json_count(wl_model_sample(model, typical).sample.seq)
                            : json_null()},
        {"split", wl_json_if(summary->split.found, split_json(&summary->split))},
        {"pacing",
         wl_json_if(summary->pacing.kind != WL_PACING_UNKNOWN, pacing_json(&summary->pacing))},
        {"frame_rate", frame_number_json(&summary->pacing)},
        {NULL, wl_prediction_json(model, group)}, {NULL, wl_causes_json(group)});
}

static json_t *warnings_json(const struct wl_model *model)
{
    json_t *warnings = json_array();
    const struct wl_note *note = NULL;
    for (size_t i = 0; (note = wl_model_warning_at(model, i)) != NULL; i++)
        if (note->value[0] != '\0')
            warnings =
                wl_json_append(warnings, json_pack("{so so}", "topic", wl_json_text(note->name),
                                                   "text", wl_json_text(note->value)));
    if (wl_model_damaged_stages(model) > 0)
        warnings = wl_json_append(warnings, json_pack("{ss ss}", "topic", "stages", "text",
                                                      wl_damaged_stages_phrase(model).text));
    return warnings;
}

static json_t *link_json(const struct wl_model *model)
{
    const struct wl_link_history *link = wl_model_link(model);
    return WL_OBJECT(
        {"network", json_boolean(wl_model_settings(model)->over_network)},
        {"outages", wl_json_count(link->outages)},
        {"outage_us", wl_json_us((double)link->outage_ns)}, {"resets", wl_json_count(link->resets)},
        {"failed_handshakes", wl_json_count(link->failures)},
        {"counters", wl_json_if(link->counters[0] != '\0', wl_json_text(link->counters))},
        {"overflow", wl_json_if(link->overflow[0] != '\0', wl_json_text(link->overflow))});
}

static json_t *number_json(const char *text)
{
    double hz = 0;
    return text != NULL && wl_parse_double(text, &hz) ? wl_json_number(hz) : json_null();
}

static json_t *limit_json(const struct wl_model *model)
{
    const char *text = wl_model_meta(model, WL_META_LIMIT_COMPLETE);
    const int64_t budget_ns = wl_model_budget_ns(model);
    if (text == NULL)
        return json_null();
    bool complete = false;
    wl_parse_bool(text, &complete);
    return WL_OBJECT(
        {"complete", json_boolean(complete)},
        {"budget_us", wl_json_if(budget_ns != WL_NO_TIME, wl_json_us((double)budget_ns))},
        {"keys_per_second", number_json(wl_model_meta(model, WL_META_LIMIT_PASSED))},
        {"fails_at", number_json(wl_model_meta(model, WL_META_LIMIT_FAILED))},
        {"paste_bytes", number_json(wl_model_meta(model, WL_META_PASTE_BYTES))},
        {"gap_us", number_json(wl_model_meta(model, WL_META_PASTE_GAP))});
}

static json_t *text_json(const struct wl_model *model)
{
    enum wl_text_state state;
    if (!wl_model_text_state(model, &state))
        return json_null();
    return json_string(wl_text_state_name(state));
}

json_t *wl_report_json(const struct wl_model *model)
{
    struct wl_error ignored;
    if (wl_model_refine(model, &ignored) != WL_OK)
        return NULL;
    json_t *segments = json_array();
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));)
        segments = wl_json_append(segments, group_json(model, group));
    const bool says_complete = wl_model_meta(model, WL_META_COMPLETE) != NULL;
    struct wl_findings findings;
    wl_model_findings(model, &findings);
    return WL_OBJECT({"findings", wl_findings_json(&findings)}, {"segments", segments},
                     {"simulated", json_boolean(wl_model_is_simulated(model))},
                     {"link", link_json(model)}, {"warnings", warnings_json(model)},
                     {"complete", wl_json_if(says_complete, json_boolean(!wl_is_cut_off(model)))},
                     {"text", text_json(model)}, {"limit", limit_json(model)});
}

enum wl_status wl_report_write_json(FILE *out, json_t *root, struct wl_error *err)
{
    /* ASCII, so that no character of a label can steer a terminal. */
    const size_t flags = JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15);
    const bool made = root != NULL && (json_dumpf(root, out, flags) == 0 || ferror(out));
    json_decref(root);
    if (!made)
        return wl_fail(err, WL_ERR_FILE, "out of memory for the JSON");
    fputc('\n', out);
    return wl_finish_output(out, err);
}
