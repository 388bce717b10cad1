/* The summary JSON. Where a value cannot be made, jansson's pack fails, and so does the whole. */
#include <math.h>

#include "json_values.h"
#include "prediction.h"
#include "wirelag/text.h"
#include "words.h"

static json_t *stats_json(const struct wl_stats *stats)
{
    return json_pack("{so so so so so so so so so so}", "min", wl_json_us((double)stats->min_ns),
                     "median", wl_json_us(stats->median.ns), "p95", wl_json_us(stats->p95.ns),
                     "p99", wl_json_us(stats->p99_ns), "max", wl_json_us((double)stats->max_ns),
                     "mean", wl_json_us(stats->mean_ns), "stddev", wl_json_us(stats->stddev_ns),
                     "min_seq", wl_json_count(stats->min_seq), "max_seq",
                     wl_json_count(stats->max_seq), "count", wl_json_count(stats->count));
}

static json_t *with_counts(json_t *entry, const struct wl_counts *counts, bool has_budget)
{
    entry = wl_json_with(entry, "sent", wl_json_count(counts->sent));
    entry = wl_json_with(entry, "lost", wl_json_count(counts->status[WL_OUTCOME_LOST]));
    entry = wl_json_with(entry, "status", wl_json_statuses(counts));
    entry = wl_json_with(entry, "received", wl_json_count(counts->received));
    entry = wl_json_with(entry, "warmup", wl_json_count(counts->warmup));
    if (has_budget)
        entry = wl_json_with(entry, "outliers", wl_json_count(counts->outliers));
    entry = wl_json_with(entry, "order_errors", wl_json_count(counts->order_errors));
    entry = wl_json_with(entry, "payload_errors", wl_json_count(counts->payload_errors));
    return wl_json_with(entry, "total_bytes", wl_json_count(counts->bytes));
}

static json_t *slow_keys_json(const struct wl_summary *summary)
{
    json_t *keys = json_array();
    for (size_t i = 0; i < summary->slow.listed; i++) {
        const struct wl_slow_key *key = &summary->slow.slowest[i];
        keys = wl_json_append(keys, json_pack("{so so so}", "seq", wl_json_count(key->seq),
                                              "settle_us", wl_json_us((double)key->settle_ns),
                                              "bytes", wl_json_count(key->bytes)));
    }
    return json_pack("{so so}", "count", wl_json_count(summary->counts.slow), "keys", keys);
}

static json_t *split_json(const struct wl_split *split)
{
    json_t *parts =
        json_pack("{so so so ss}", "wire_out_us", wl_json_us(split->wire_out_ns), "board_us",
                  wl_json_us(split->board_ns), "wire_back_us", wl_json_us(split->wire_back_ns),
                  "limit", split->link_is_limit ? "link" : "firmware");
    if (!split->knows_wait)
        return parts;
    parts = wl_json_with(parts, "frame_wait_us", wl_json_us(split->frame_wait_ns));
    return wl_json_with(parts, "work_us", wl_json_us(split->work_ns));
}

static json_t *pacing_json(const struct wl_pacing *pacing)
{
    if (pacing->kind == WL_PACING_NONE)
        return json_pack("{ss}", "kind", wl_pacing_name(pacing->kind));
    return json_pack("{ss so so so}", "kind", wl_pacing_name(pacing->kind), "period_us",
                     wl_json_us(pacing->period_ns), "low_us", wl_json_us(pacing->low_ns), "high_us",
                     wl_json_us(pacing->high_ns));
}

static json_t *with_diagnosis(json_t *entry, const struct wl_summary *summary)
{
    const struct wl_frame_rate *rate = &summary->frame_rate;
    if (summary->split.found)
        entry = wl_json_with(entry, "split", split_json(&summary->split));
    if (summary->pacing.kind != WL_PACING_UNKNOWN)
        entry = wl_json_with(entry, "pacing", pacing_json(&summary->pacing));
    if (!rate->found)
        return entry;
    json_t *frame_rate =
        json_pack("{so so so}", "fps", wl_json_number(rate->fps), "low",
                  wl_json_number(rate->low_fps), "high", wl_json_number(rate->high_fps));
    if (rate->round_fps != 0)
        frame_rate = wl_json_with(frame_rate, "cap", wl_json_count((uint64_t)rate->round_fps));
    return wl_json_with(entry, "frame_rate", frame_rate);
}

static json_t *group_json(const struct wl_model *model, const struct wl_group *group)
{
    const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
    json_t *entry = json_pack("{so ss}", "label", wl_json_text(wl_group_label(group)), "workload",
                              wl_workload_name(wl_group_workload(group)));
    entry = with_counts(entry, &summary->counts, wl_model_budget_ns(model) != WL_NO_TIME);
    const double bytes = summary->median_bytes;
    if (summary->has_median_bytes)
        entry =
            wl_json_with(entry, "median_bytes",
                         bytes == floor(bytes) ? wl_json_count((uint64_t)bytes) : json_real(bytes));
    double wire_percent = 0;
    if (wl_counts_wire_percent(&summary->counts, &wire_percent))
        entry = wl_json_with(entry, "wire_percent", wl_json_number(wire_percent));
    if (summary->counts.idle > 0 && summary->counts.span_ns > 0)
        entry = wl_json_with(entry, "listened_us", wl_json_us(summary->counts.span_ns));
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        if (summary->figures[figure].count > 0)
            entry = wl_json_with(entry, wl_phrase("%s_us", wl_figure_name(figure)).text,
                                 stats_json(&summary->figures[figure]));
    }
    if (wl_summary_knows_slow(summary))
        entry = wl_json_with(entry, "slow_keys", slow_keys_json(summary));
    const struct wl_causes causes = wl_group_causes(group);
    const size_t typical = wl_model_typical_key(model, group);
    if (typical != SIZE_MAX)
        entry = wl_json_with(entry, "typical_seq",
                             wl_json_count(wl_model_sample(model, typical).sample.seq));
    entry = wl_json_with_prediction(with_diagnosis(entry, summary), model, group);
    return wl_json_with_causes(entry, &causes);
}

static json_t *warnings_json(const struct wl_model *model)
{
    json_t *warnings = json_array();
    const struct wl_note *note = NULL;
    for (size_t i = 0; (note = wl_model_warning_at(model, i)) != NULL; i++) {
        if (note->value[0] != '\0')
            warnings =
                wl_json_append(warnings, json_pack("{so so}", "topic", wl_json_text(note->name),
                                                   "text", wl_json_text(note->value)));
    }
    return warnings;
}

static json_t *link_json(const struct wl_model *model)
{
    const struct wl_link_history *history = wl_model_link(model);
    json_t *link =
        json_pack("{sb so so so so}", "network", wl_is_over_network(model), "outages",
                  wl_json_count(history->outages), "outage_us",
                  wl_json_us((double)history->outage_ns), "resets", wl_json_count(history->resets),
                  "failed_handshakes", wl_json_count(history->failures));
    if (history->counters[0] != '\0')
        link = wl_json_with(link, "counters", wl_json_text(history->counters));
    if (history->overflow[0] != '\0')
        link = wl_json_with(link, "overflow", wl_json_text(history->overflow));
    return link;
}

static json_t *with_rate(json_t *limit, const char *key, const char *text)
{
    double hz = 0;
    return text != NULL && wl_parse_double(text, &hz) ? wl_json_with(limit, key, wl_json_number(hz))
                                                      : limit;
}

static json_t *with_limit(json_t *root, const struct wl_model *model)
{
    const char *text = wl_model_meta(model, WL_META_LIMIT_COMPLETE);
    if (text == NULL)
        return root;
    bool complete = false;
    wl_parse_bool(text, &complete);
    json_t *limit = json_pack("{sb}", "complete", complete);
    if (wl_model_budget_ns(model) != WL_NO_TIME)
        limit = wl_json_with(limit, "budget_us", wl_json_us((double)wl_model_budget_ns(model)));
    limit = with_rate(limit, "keys_per_second", wl_model_meta(model, WL_META_LIMIT_PASSED));
    limit = with_rate(limit, "fails_at", wl_model_meta(model, WL_META_LIMIT_FAILED));
    return wl_json_with(root, "limit", limit);
}

json_t *wl_report_json(const struct wl_model *model)
{
    struct wl_error ignored;
    if (wl_model_refine(model, &ignored) != WL_OK)
        return NULL;
    json_t *segments = json_array();
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));)
        segments = wl_json_append(segments, group_json(model, group));
    json_t *root =
        json_pack("{so sb so so}", "segments", segments, "simulated", wl_model_is_simulated(model),
                  "link", link_json(model), "warnings", warnings_json(model));
    if (wl_model_meta(model, WL_META_COMPLETE) != NULL)
        root = wl_json_with(root, "complete", json_boolean(!wl_is_cut_off(model)));
    return with_limit(root, model);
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
