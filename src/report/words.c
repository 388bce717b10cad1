/* Phrases and sentences about the figures. */
#include "words.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "wirelag/diagnosis/sentences.h"

struct wl_phrase wl_group_title(const struct wl_group *group)
{
    const char *label = wl_group_label(group);
    return wl_phrase("%.256s%s%s", label, *label != '\0' ? ", " : "",
                     wl_workload_name(wl_group_workload(group)));
}

struct wl_phrase wl_traffic_phrase(const struct wl_summary *summary)
{
    const struct wl_counts *counts = &summary->counts;
    struct wl_phrase phrase;
    if (counts->idle > 0) {
        phrase = wl_phrase("%s unprompted", wl_count_words(counts->bytes, "byte").text);
        if (counts->span_ns > 0)
            wl_phrase_add(&phrase, " in %s", wl_time_phrase(counts->span_ns).text);
    } else {
        phrase = wl_count_words(counts->sent, "key");
        if (counts->status[WL_OUTCOME_LOST] > 0)
            wl_phrase_add(&phrase, ", %" PRIu64 " lost", counts->status[WL_OUTCOME_LOST]);
        if (wl_counts_left_out(counts) > 0)
            wl_phrase_add(&phrase, ", %" PRIu64 " left out", wl_counts_left_out(counts));
        if (summary->has_median_bytes)
            wl_phrase_add(&phrase, ", %.10g byte%s a response", summary->median_bytes,
                          summary->median_bytes == 1 ? "" : "s");
    }
    double wire_percent = 0;
    if (wl_counts_wire_percent(counts, &wire_percent))
        wl_phrase_add(&phrase, ", wire %s", wl_percent_phrase(wire_percent).text);
    return phrase;
}

/* In one unit, with the board's part taking up the rounding, so that the sum holds as printed. */
static struct wl_phrase split_phrase(const struct wl_split *split)
{
    const double total_ns = split->wire_out_ns + split->board_ns + split->wire_back_ns;
    const int decimals = total_ns < (double)WL_MS ? 3 : 2;
    const double step_ns = (double)WL_MS / pow(10, decimals);
    const double total = round(total_ns / step_ns);
    const double out = round(split->wire_out_ns / step_ns);
    const double back = fmin(round(split->wire_back_ns / step_ns), total - out);
    const double ms = step_ns / (double)WL_MS;
    return wl_phrase("wire out %.*f + board %.*f + wire back %.*f = %.*f ms", decimals, out * ms,
                     decimals, (total - out - back) * ms, decimals, back * ms, decimals,
                     total * ms);
}

struct wl_phrase wl_value_phrase(const struct wl_verdict *verdict, double value)
{
    if (verdict->subject == WL_SUBJECT_BYTES)
        return wl_phrase("%.10g", round(value * 10) / 10);
    return wl_verdict_is_time(verdict) ? wl_time_phrase(value) : wl_percent_phrase(value);
}

struct wl_phrase wl_change_phrase(const struct wl_verdict *verdict, double change)
{
    return wl_phrase("%s%s", change > 0 ? "+" : "", wl_value_phrase(verdict, change).text);
}

struct wl_phrase wl_interval_phrase(const struct wl_verdict *verdict)
{
    if (!wl_verdict_has_interval(verdict))
        return wl_phrase("-");
    const struct wl_phrase low = wl_change_phrase(verdict, verdict->low);
    const struct wl_phrase high = wl_change_phrase(verdict, verdict->high);
    if (!wl_verdict_is_time(verdict))
        return wl_phrase("%s to %s", low.text, high.text);
    const struct wl_unit unit = wl_unit_for(fmax(fabs(verdict->low), fabs(verdict->high)));
    return wl_phrase("%s to %s %s", wl_bound_phrase(verdict->low / unit.ns, 3).text,
                     wl_bound_phrase(verdict->high / unit.ns, 3).text, unit.name);
}

struct wl_phrase wl_call_phrase(const struct wl_verdict *verdict)
{
    if (verdict->more_samples == 0)
        return wl_phrase("%s", wl_verdict_name(verdict));
    return wl_phrase("%s (~%" PRIu64 " more)", wl_verdict_name(verdict), verdict->more_samples);
}

struct wl_phrase wl_bar_phrase(double columns, bool utf8)
{
    static const char *const parts[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    const size_t eighths = (size_t)(utf8 ? ceil(8 * columns) : 8 * ceil(columns));
    struct wl_phrase bar = {""};
    for (size_t i = 0; i < eighths / 8; i++)
        wl_phrase_add(&bar, "%s", utf8 ? "█" : "#");
    return wl_phrase("%s%s", bar.text, parts[eighths % 8]);
}

bool wl_is_cut_off(const struct wl_model *model)
{
    const char *text = wl_model_meta(model, WL_META_COMPLETE);
    bool complete = true;
    return text != NULL && wl_parse_bool(text, &complete) && !complete;
}

void wl_put_caveats(struct wl_doc *doc, const struct wl_model *model)
{
    const char *selection = wl_model_meta(model, WL_META_SELECTION);
    if (wl_model_is_simulated(model))
        wl_doc_text(doc, WL_DOC_CAVEAT,
                    "The board is simulated: these figures come from a model, not from hardware.");
    if (wl_model_settings(model)->over_network)
        wl_doc_text(doc, WL_DOC_CAVEAT,
                    "The board was reached over TCP, so the network is in the figures.");
    if (wl_is_cut_off(model))
        wl_doc_text(doc, WL_DOC_CAVEAT,
                    "The session is incomplete: its run was cut off, or is still going on.");
    if (selection != NULL)
        wl_doc_put(doc, WL_DOC_CAVEAT, "This is part of the session: %s.", selection);
}

void wl_put_incidents(struct wl_doc *doc, const struct wl_model *model, const char *but_topic)
{
    const struct wl_link_history *link = wl_model_link(model);
    enum wl_text_state text;
    if (wl_model_text_state(model, &text))
        wl_doc_text(doc, WL_DOC_REMARK, wl_text_state_sentence(text));
    if (link->outages > 0) {
        struct wl_phrase sentence =
            wl_phrase("The link went down %s", wl_count_words(link->outages, "time").text);
        if (link->outage_ns > 0)
            wl_phrase_add(&sentence, ", for %s in all",
                          wl_time_phrase((double)link->outage_ns).text);
        wl_phrase_add(&sentence, "%s; an outage counts as no loss.",
                      link->down ? ", and was down at the end" : "");
        wl_doc_text(doc, WL_DOC_REMARK, sentence.text);
    }
    if (link->resets > 0)
        wl_doc_put(doc, WL_DOC_REMARK, "The board restarted or stopped taking keys %s.",
                   wl_count_words(link->resets, "time").text);
    if (link->failures > 0)
        wl_doc_put(doc, WL_DOC_REMARK, "wirelag had to stop typing %s.",
                   wl_count_words(link->failures, "time").text);
    if (link->counters[0] != '\0')
        wl_doc_put(doc, WL_DOC_REMARK, "Driver counters: %s", link->counters);
    if (link->overflow[0] != '\0')
        wl_doc_put(doc, WL_DOC_REMARK, "Overflow: %s", link->overflow);
    const struct wl_note *warning = NULL;
    for (size_t i = 0; (warning = wl_model_warning_at(model, i)) != NULL; i++)
        if (warning->value[0] != '\0' &&
            (but_topic == NULL || strcmp(warning->name, but_topic) != 0))
            wl_doc_put(doc, WL_DOC_REMARK, "Warning: %s", warning->value);
    if (wl_model_damaged_stages(model) > 0)
        wl_doc_put(doc, WL_DOC_REMARK, "Warning: %s", wl_damaged_stages_phrase(model).text);
    if (wl_model_meta(model, WL_META_LIMIT) != NULL)
        wl_doc_text(doc, WL_DOC_REMARK, wl_model_meta(model, WL_META_LIMIT));
}

/* Only those that are not zero. */
static void put_counts(struct wl_doc *doc, const struct wl_summary *summary)
{
    const struct wl_counts *counts = &summary->counts;
    struct wl_phrase list = {""};
    char budget[WL_DURATION_TEXT_SIZE];
    if (counts->outliers > 0)
        wl_phrase_add(&list, "%" PRIu64 " with an rtt over %s", counts->outliers,
                      wl_duration_format(summary->budget_ns, budget));
    if (counts->order_errors > 0)
        wl_list_add(&list, ", ", wl_phrase("%" PRIu64 " out of order", counts->order_errors).text);
    if (counts->payload_errors > 0)
        wl_list_add(&list, ", ", wl_count_words(counts->payload_errors, "payload error").text);
    if (list.text[0] != '\0')
        wl_doc_put(doc, WL_DOC_ITEM, "%" PRIu64 " received, %.500s.", counts->received, list.text);
}

static void put_slow_keys(struct wl_doc *doc, const struct wl_summary *summary)
{
    const struct wl_slow_keys *slow = &summary->slow;
    char text[WL_SENTENCE_SIZE];
    if (slow->listed == 0)
        return;
    wl_doc_put(doc, WL_DOC_ITEM, "%s.", wl_slow_text(summary, text));
    struct wl_phrase list = wl_phrase("The slowest, by seq:");
    for (size_t i = 0; i < slow->listed; i++) {
        /* With no space in it, an item is never wrapped. */
        const struct wl_unit unit = wl_unit_for((double)slow->slowest[i].ns);
        wl_phrase_add(&list, " #%" PRIu64 "=%.3g%s%s", slow->slowest[i].seq,
                      (double)slow->slowest[i].ns / unit.ns, unit.name,
                      i + 1 < slow->listed ? "," : ".");
    }
    wl_doc_text(doc, WL_DOC_ITEM, list.text);
}

void wl_put_notes(struct wl_doc *doc, const struct wl_group *group)
{
    const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
    const struct wl_counts *counts = &summary->counts;
    if (counts->sent == 0 && counts->idle == 0 && counts->warmup > 0)
        wl_doc_put(doc, WL_DOC_ITEM, "Nothing was measured after %" PRIu64 " warm-up key%s.",
                   counts->warmup, wl_plural(counts->warmup));
    for (enum wl_outcome outcome = 0; outcome < WL_OUTCOME_COUNT; outcome++)
        if (wl_outcome_is_doubtful(outcome) || outcome == WL_OUTCOME_LOST)
            wl_doc_text(doc, WL_DOC_ITEM, wl_status_phrase(counts, outcome).text);
    if (summary->split.found)
        wl_doc_put(doc, WL_DOC_ITEM, "Median settle: %s.", split_phrase(&summary->split).text);
    wl_doc_text(doc, WL_DOC_ITEM, wl_pacing_text(&summary->pacing).text);
}

void wl_put_details(struct wl_doc *doc, const struct wl_group *group)
{
    const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
    put_slow_keys(doc, summary);
    wl_doc_text(doc, WL_DOC_ITEM, wl_stalls_phrase(&summary->stalls).text);
    put_counts(doc, summary);
    wl_doc_text(doc, WL_DOC_ITEM, wl_status_phrase(&summary->counts, WL_OUTCOME_MERGED).text);
    wl_doc_text(doc, WL_DOC_ITEM, wl_background_phrase(&summary->counts).text);
    wl_put_notes(doc, group);
    wl_put_causes(doc, group);
}
