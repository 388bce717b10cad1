#include "findings.h"

#include <inttypes.h>
#include <string.h>

#include "wirelag/text.h"

static const char *const meanings[WL_OUTCOME_COUNT] = {
    [WL_OUTCOME_MERGED] = "drawn by the same response as an earlier key; in the figures",
    [WL_OUTCOME_LOST] = "never answered or never shown; not in the figures",
    [WL_OUTCOME_WRONG] = "answered, but the screen showed something else; not in the figures",
    [WL_OUTCOME_OVERLAPPED] = "could not be told apart from other output; not in the figures",
    [WL_OUTCOME_UNSETTLED] = "the line never went quiet; in rtt and visible only",
    [WL_OUTCOME_UNKNOWN] = "the editor or the link was away; neither lost nor in the figures",
};

bool wl_is_over_network(const struct wl_model *model)
{
    const char *target = wl_model_meta(model, "target");
    return target != NULL && strncmp(target, "tcp", 3) == 0;
}

void wl_each_caveat(FILE *out, const struct wl_model *model, wl_sentence_fn *put)
{
    const char *selection = wl_model_meta(model, WL_META_SELECTION);
    if (wl_model_is_simulated(model))
        put(out, "The board is simulated: these figures come from a model, not from hardware.");
    if (wl_is_over_network(model))
        put(out, "The board was reached over TCP, so the network is in the figures.");
    if (selection != NULL)
        put(out, wl_phrase("This is part of the session: %s.", selection).text);
}

void wl_each_incident(FILE *out, const struct wl_model *model, wl_sentence_fn *put)
{
    const struct wl_link_history *link = wl_model_link(model);
    if (link->outages > 0) {
        struct wl_phrase sentence = wl_phrase("The link went down %" PRIu64 " time%s",
                                              link->outages, wl_plural(link->outages));
        if (link->outage_ns > 0)
            wl_text_append(sentence.text, sizeof sentence.text, ", for %s in all",
                           wl_time_phrase((double)link->outage_ns).text);
        wl_text_append(sentence.text, sizeof sentence.text, "%s; an outage counts as no loss.",
                       link->down ? ", and was down at the end" : "");
        put(out, sentence.text);
    }
    if (link->resets > 0)
        put(out, wl_phrase("The board restarted or stopped taking keys %" PRIu64 " time%s.",
                           link->resets, wl_plural(link->resets))
                     .text);
    if (link->failures > 0)
        put(out, wl_phrase("The handshake failed %" PRIu64 " time%s.", link->failures,
                           wl_plural(link->failures))
                     .text);
    if (link->counters[0] != '\0')
        put(out, wl_phrase("Driver counters: %s", link->counters).text);
    if (link->overflow[0] != '\0')
        put(out, wl_phrase("Overflow: %s", link->overflow).text);
    const struct wl_note *warning = NULL;
    for (size_t i = 0; (warning = wl_model_warning_at(model, i)) != NULL; i++) {
        if (warning->value[0] != '\0')
            put(out, wl_phrase("Warning: %s", warning->value).text);
    }
    if (wl_model_meta(model, WL_META_LIMIT) != NULL)
        put(out, wl_model_meta(model, WL_META_LIMIT));
}

static void each_count(FILE *out, const struct wl_model *model, const struct wl_counts *counts,
                       wl_sentence_fn *put)
{
    for (enum wl_outcome outcome = 0; outcome < WL_OUTCOME_COUNT; outcome++) {
        const uint64_t count = counts->status[outcome];
        if (count > 0 && meanings[outcome] != NULL)
            put(out, wl_phrase("%" PRIu64 " %s (%s): %s.", count, wl_outcome_name(outcome),
                               wl_percent_phrase(100 * (double)count / (double)counts->sent).text,
                               meanings[outcome])
                         .text);
    }
    if (counts->sent == 0)
        return;
    struct wl_phrase sentence = wl_phrase("%" PRIu64 " received", counts->received);
    char budget[WL_DURATION_TEXT_SIZE];
    if (wl_model_budget_ns(model) != WL_NO_TIME)
        wl_text_append(sentence.text, sizeof sentence.text, ", %" PRIu64 " over the %s budget",
                       counts->outliers, wl_duration_format(wl_model_budget_ns(model), budget));
    wl_text_append(sentence.text, sizeof sentence.text,
                   ", %" PRIu64 " out of order, %" PRIu64 " payload error%s.", counts->order_errors,
                   counts->payload_errors, wl_plural(counts->payload_errors));
    put(out, sentence.text);
}

void wl_each_finding(FILE *out, const struct wl_model *model, const struct wl_summary *summary,
                     wl_sentence_fn *put)
{
    const struct wl_counts *counts = &summary->counts;
    if (counts->sent == 0 && counts->idle == 0)
        put(out, wl_phrase("Nothing was measured after %" PRIu64 " warm-up key%s.", counts->warmup,
                           wl_plural(counts->warmup))
                     .text);
    each_count(out, model, counts, put);
    char text[WL_SENTENCE_SIZE];
    if (summary->split.found) {
        put(out, wl_phrase("Median settle: %s.", wl_split_phrase(&summary->split).text).text);
        put(out, wl_split_text(&summary->split, text));
    }
    if (summary->frame_rate.found)
        put(out, wl_phrase("RTTs spread evenly over a band: %s.",
                           wl_frame_rate_text(&summary->frame_rate, text))
                     .text);
}
