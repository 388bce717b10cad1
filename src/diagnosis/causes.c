/* What bytes were spent on, and what the stages add up to. */
#include <math.h>

#include "wirelag/diagnosis/sentences.h"

struct wl_phrase wl_bytes_phrase(double bytes)
{
    const long long whole = llround(bytes);
    if (whole >= 1000)
        return wl_phrase("%lld,%03lld", whole / 1000, whole % 1000);
    return wl_phrase(bytes < 9.95 && bytes != (double)whole ? "%.1f" : "%.0f", bytes);
}

static struct wl_phrase reference_phrase(const struct wl_causes *causes)
{
    const double spare_bytes = causes->total_bytes - causes->reference_bytes;
    if (spare_bytes < 1)
        return (struct wl_phrase){""};
    struct wl_phrase phrase = wl_phrase("The same change can be drawn in %s byte%s",
                                        wl_bytes_phrase(causes->reference_bytes).text,
                                        causes->reference_bytes == 1 ? "" : "s");
    if (causes->byte_ns > 0)
        wl_phrase_add(&phrase, ", which would save %s",
                      wl_time_phrase(spare_bytes * causes->byte_ns).text);
    return phrase;
}

struct wl_phrase wl_cause_phrase(const struct wl_causes *causes, enum wl_cause cause)
{
    struct wl_phrase phrase = {""};
    const double byte_ns = causes->byte_ns;
    for (enum wl_use use = 0; cause == WL_CAUSE_USES && use < WL_USE_NONE; use++) {
        if (causes->bytes[use] < 0.05)
            continue;
        wl_phrase_add(&phrase, "%s %s %s",
                      *phrase.text != '\0'     ? ","
                      : causes->classified > 1 ? "Mean bytes:"
                                               : "Bytes:",
                      wl_bytes_phrase(causes->bytes[use]).text, wl_use_name(use));
        if (byte_ns > 0)
            wl_phrase_add(&phrase, " (%s)", wl_time_phrase(causes->bytes[use] * byte_ns).text);
    }
    if (cause == WL_CAUSE_SAVING && causes->referenced > 0)
        phrase = reference_phrase(causes);
    /* A session of format 2 has only wirelag's own redrawing. */
    if (cause == WL_CAUSE_SAVING && causes->referenced == 0 && causes->wasted != WL_USE_NONE)
        wl_phrase_add(&phrase, "%s of %s bytes %s would save %s %s %s",
                      wl_bytes_phrase(causes->bytes[causes->wasted]).text,
                      wl_bytes_phrase(causes->total_bytes).text,
                      causes->wasted == WL_USE_SAME
                          ? "leave cells as they were; drawing only what changed"
                          : "redraw text that only moved; a scroll region or insert-character",
                      causes->saves_more ? "at least" : "about",
                      byte_ns > 0 ? wl_time_phrase(causes->spare_bytes * byte_ns).text
                                  : wl_bytes_phrase(causes->spare_bytes).text,
                      byte_ns > 0 ? "on the wire" : "bytes");
    if (cause == WL_CAUSE_EARLY && causes->early_bytes >= 1.5)
        wl_phrase_add(&phrase, "%s bytes come before the key shows%s%s",
                      wl_bytes_phrase(causes->early_bytes).text,
                      byte_ns > 0 ? ", and delay it by " : "",
                      byte_ns > 0 ? wl_time_phrase(causes->early_bytes * byte_ns).text : "");
    const struct wl_stats *rest = &causes->unexplained;
    for (size_t i = 0; cause == WL_CAUSE_STAGES && i < causes->stage_count; i++)
        wl_phrase_add(&phrase, "%s %s %s",
                      i > 0             ? ","
                      : rest->count > 1 ? "Median stages:"
                                        : "Stages:",
                      wl_stage_name(causes->stage_ids[i]),
                      wl_time_phrase(causes->stages[causes->stage_ids[i]].median.ns).text);
    /* Two clocks never quite agree, so a little below zero is no overlap. */
    if (cause == WL_CAUSE_STAGES && rest->count > 0)
        wl_phrase_add(&phrase, "; %s unexplained%s", wl_time_phrase(rest->median.ns).text,
                      rest->median.ns < -(double)WL_MS
                          ? ", so they overlap the wire or their clock is fast"
                          : "");
    wl_phrase_add(&phrase, "%s", *phrase.text != '\0' ? "." : "");
    return phrase;
}

struct wl_phrase wl_damaged_stages_phrase(const struct wl_model *model)
{
    const uint64_t keys = wl_model_damaged_stages(model);
    if (keys == 0)
        return (struct wl_phrase){""};
    return wl_phrase("The stages of %s are damaged or past a limit, and are in no figure.",
                     wl_count_words(keys, "key").text);
}
