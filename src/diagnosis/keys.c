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
    for (enum wl_outcome outcome = 0; outcome < WL_OUTCOME_COUNT; outcome++)
        if (outcome != WL_OUTCOME_OK && counts->status[outcome] > 0)
            wl_phrase_add(&phrase, "%s%" PRIu64 " %s", *phrase.text ? ", " : "",
                          counts->status[outcome], wl_outcome_name(outcome));
    return *phrase.text ? phrase : wl_phrase("0");
}

static const struct {
    const char *meaning; /* of keys that record no reason */
    const char *consequence;
} statuses[WL_OUTCOME_COUNT] = {
    [WL_OUTCOME_MERGED] = {"drawn by the same response as an earlier key", "in the figures"},
    [WL_OUTCOME_LOST] = {"never answered or never shown", "not in the figures"},
    [WL_OUTCOME_WRONG] = {"answered, but the screen showed something else", "not in the figures"},
    [WL_OUTCOME_OVERLAPPED] = {"could not be told apart from other output", "not in the figures"},
    [WL_OUTCOME_UNSETTLED] = {"the line never went quiet", "in rtt and visible only"},
    [WL_OUTCOME_UNKNOWN] = {"not timed, for a reason that was not recorded",
                            "neither lost nor in the figures"},
};

struct wl_phrase wl_reasons_phrase(const struct wl_counts *counts, enum wl_outcome outcome)
{
#define WORDS_OF(id, name, words) [WL_REASON_##id] = (words),
    const char *const words[WL_REASON_COUNT] = {[WL_REASON_NONE] = statuses[outcome].meaning,
                                                WL_REASONS(WORDS_OF)};
    struct wl_phrase phrase = {""};
    for (enum wl_reason reason = 0; reason < WL_REASON_COUNT; reason++) {
        const uint64_t keys = counts->reasons[outcome][reason];
        if (keys == 0 || words[reason] == NULL)
            continue;
        if (keys == counts->status[outcome])
            return wl_phrase("%s", words[reason]);
        wl_list_add(&phrase, ", ", wl_phrase("%" PRIu64 " %s", keys, words[reason]).text);
    }
    return phrase;
}

struct wl_phrase wl_status_phrase(const struct wl_counts *counts, enum wl_outcome outcome)
{
    const uint64_t keys = counts->status[outcome];
    if (keys == 0 || statuses[outcome].meaning == NULL)
        return (struct wl_phrase){""};
    return wl_phrase("%" PRIu64 " %s (%s): %s; %s.", keys, wl_outcome_name(outcome),
                     wl_percent_phrase(100 * (double)keys / (double)counts->sent).text,
                     wl_reasons_phrase(counts, outcome).text, statuses[outcome].consequence);
}

struct wl_phrase wl_stalls_phrase(const struct wl_stalls *stalls)
{
    if (stalls->count == 0)
        return (struct wl_phrase){""};
    struct wl_phrase phrase = wl_phrase("%s", wl_count_words(stalls->count, "stall").text);
    if (stalls->longest_ns > 0)
        wl_phrase_add(&phrase, ": the board was silent for %s%s after a key",
                      stalls->count > 1 ? "up to " : "",
                      wl_time_phrase((double)stalls->longest_ns).text);
    if (stalls->besides_slow > 0)
        wl_phrase_add(&phrase, " (%" PRIu64 " on an erase or other untimed key)",
                      stalls->besides_slow);
    return wl_phrase("%s.", phrase.text);
}

struct wl_phrase wl_background_phrase(const struct wl_counts *counts)
{
    double percent = 0;
    if (!wl_counts_background_percent(counts, &percent) || percent == 0)
        return (struct wl_phrase){""};
    return wl_phrase("Unasked output takes %s of the line.", wl_percent_phrase(percent).text);
}

const char *wl_text_state_sentence(enum wl_text_state state)
{
    static const char *const sentences[WL_TEXT_STATE_COUNT] = {
        [WL_TEXT_UNCHANGED] = "The editor's text is unchanged.",
        [WL_TEXT_NOT_SEEN] = "The editor's text was not seen, so it could not be checked.",
        [WL_TEXT_LETTERS_LEFT] = "The editor's text has letters left in it that wirelag typed.",
        [WL_TEXT_CHANGED] = "The editor's text was changed: look at it before you save it.",
    };
    return sentences[state];
}
