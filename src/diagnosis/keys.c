/* Which keys were slow or not timed, and which kind is worst. */
#include <inttypes.h>
#include <math.h>

#include "wirelag/diagnosis/sentences.h"

/* To two digits, as in "1,500". */
static struct wl_phrase round_count(double value)
{
    const double step = pow(10, fmax(0, floor(log10(value)) - 1));
    const uint64_t count = (uint64_t)(round(value / step) * step);
    return count < 1000 ? wl_phrase("%" PRIu64, count)
                        : wl_phrase("%" PRIu64 ",%03" PRIu64, count / 1000, count % 1000);
}

const char *wl_slow_text(const struct wl_summary *summary, char out[WL_SENTENCE_SIZE])
{
    const struct wl_counts *counts = &summary->counts;
    const struct wl_slow_keys *slow = &summary->slow;
    out[0] = '\0';
    if (counts->slow == 0)
        return out;
    const struct wl_unit unit = wl_unit_for((double)summary->budget_ns);
    wl_text_append(out, WL_SENTENCE_SIZE, "%" PRIu64 " of %s took over %.10g %s to settle",
                   counts->slow, wl_count_words(counts->sent, "key").text,
                   (double)summary->budget_ns / unit.ns, unit.name);
    if (slow->responses > 0)
        wl_text_append(out, WL_SENTENCE_SIZE, ", with about %s byte%s%s",
                       round_count((double)slow->bytes / (double)slow->responses).text,
                       wl_plural(slow->bytes / slow->responses),
                       slow->responses < counts->slow ? " a response"
                       : counts->slow > 1             ? " each"
                                                      : "");
    return out;
}

struct wl_phrase wl_worst_kind_phrase(const struct wl_kinds *kinds)
{
    const struct wl_summary *summary = wl_group_summary(kinds->groups[0], WL_WHOLE);
    const char *name = wl_workload_name(wl_group_workload(kinds->groups[0]));
    const enum wl_figure figure = wl_summary_last_figure(summary);
    const double ns = summary->figures[figure].median.ns;
    const bool timed = summary->figures[figure].count > 0;
    const uint64_t *status = summary->counts.status;
    if (!timed && status[WL_OUTCOME_LOST] + status[WL_OUTCOME_WRONG] == 0)
        return wl_phrase("No key of any kind was timed.");
    if (!timed)
        return wl_phrase("The worst kind is %s: no key was timed (%s).", name,
                         wl_not_ok_phrase(&summary->counts).text);
    struct wl_phrase phrase = wl_phrase("The worst kind is %s: a median %s of %s", name,
                                        wl_figure_name(figure), wl_time_phrase(ns).text);
    if (summary->has_median_bytes)
        wl_phrase_add(&phrase, ", with %.0f byte%s a key", summary->median_bytes,
                      wl_plural((uint64_t)llround(summary->median_bytes)));
    return wl_phrase("%s.", phrase.text);
}

struct wl_phrase wl_not_ok_phrase(const struct wl_counts *counts)
{
    struct wl_phrase phrase = {""};
    for (enum wl_outcome outcome = WL_OUTCOME_OK + 1; outcome < WL_OUTCOME_COUNT; outcome++)
        if (counts->status[outcome] > 0)
            wl_phrase_add(&phrase, "%s%" PRIu64 " %s", *phrase.text ? ", " : "",
                          counts->status[outcome], wl_outcome_name(outcome));
    return *phrase.text ? phrase : wl_phrase("0");
}
