/* Reading a condition such as rtt.p95<20ms, and finding its figure. */
#include "condition.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "wirelag/base/phrase.h"
#include "wirelag/stats/summary.h"

enum { TEXT_MAX = 96 };

#define LISTED(id, name, member) " ." name
#define STATISTICS "one of" WL_STATISTICS(LISTED)

#define OF_RTT(id, name, member) "rtt." name,
#define OF_VISIBLE(id, name, member) "visible." name,
#define OF_SETTLE(id, name, member) "settle." name,

static const char *const times[WL_FIGURE_COUNT][WL_STATISTIC_COUNT] = {
    [WL_FIGURE_RTT] = {WL_STATISTICS(OF_RTT)},
    [WL_FIGURE_VISIBLE] = {WL_STATISTICS(OF_VISIBLE)},
    [WL_FIGURE_SETTLE] = {WL_STATISTICS(OF_SETTLE)},
};

static const char *const medians[WL_FIGURE_COUNT] = {
    [WL_FIGURE_RTT] = "rtt.p50",
    [WL_FIGURE_VISIBLE] = "visible.p50",
    [WL_FIGURE_SETTLE] = "settle.p50",
};

static const struct {
    const char *name;
    enum wl_check_subject subject;
} counters[] = {
    {"sent", WL_CHECK_SENT},
    {"received", WL_CHECK_RECEIVED},
    {"left_out", WL_CHECK_LEFT_OUT},
    {"outliers", WL_CHECK_OUTLIERS},
    {"slow", WL_CHECK_SLOW},
    {"order_errors", WL_CHECK_ORDER_ERRORS},
    {"payload_errors", WL_CHECK_PAYLOAD_ERRORS},
    {"bytes", WL_CHECK_BYTES},
    {"median_bytes", WL_CHECK_BYTES},
    {"wire", WL_CHECK_WIRE},
    {"wire_percent", WL_CHECK_WIRE},
};

/* Keeps the nearest name, in case none is the one typed. */
static bool is_named(struct wl_suggestion *search, const char *name)
{
    wl_suggest(search, name);
    return strcmp(search->typed, name) == 0;
}

static bool find_subject(struct wl_suggestion *search, struct wl_check *check)
{
    wl_text_copy(check->name, sizeof check->name, search->typed);
    check->subject = WL_CHECK_LATENCY;
    for (check->figure = 0; check->figure < WL_FIGURE_COUNT; check->figure++) {
        for (check->statistic = 0; check->statistic < WL_STATISTIC_COUNT; check->statistic++)
            if (is_named(search, times[check->figure][check->statistic]))
                return true;
        check->statistic = WL_STATISTIC_MEDIAN;
        if (is_named(search, medians[check->figure]))
            return true;
    }
    check->figure = WL_FIGURE_RTT;
    check->subject = WL_CHECK_STATUS;
    for (check->outcome = 0; check->outcome < WL_OUTCOME_COUNT; check->outcome++)
        if (check->outcome != WL_OUTCOME_WARMUP &&
            is_named(search, wl_outcome_name(check->outcome)))
            return true;
    check->outcome = WL_OUTCOME_OK;
    for (size_t i = 0; i < WL_COUNT(counters); i++) {
        check->subject = counters[i].subject;
        if (is_named(search, counters[i].name))
            return true;
    }
    return false;
}

static enum wl_status parse_subject(const char *name, struct wl_check *check, struct wl_error *err)
{
    struct wl_suggestion search = {.typed = name};
    if (find_subject(&search, check))
        return WL_OK;
    /* The nearest spelling of rtt or rtt.p90 is another statistic, and would be a laxer check. */
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        const char *stem = wl_figure_name(figure);
        if (strcspn(name, ".") == strlen(stem) && strncmp(name, stem, strlen(stem)) == 0)
            return wl_fail(err, WL_ERR_USAGE,
                           "there is no figure '%s'; follow %s with " STATISTICS ", as in %s.p95",
                           name, stem, stem);
    }
    if (search.best != NULL)
        return wl_fail(err, WL_ERR_USAGE, "there is no figure '%s'; did you mean %s?", name,
                       search.best);
    return wl_fail(err, WL_ERR_USAGE,
                   "there is no figure '%s'; use rtt, visible or settle with " STATISTICS
                   ", or a status such as lost, or sent, slow, outliers, "
                   "bytes or wire",
                   name);
}

static enum wl_status parse_limit(char *text, struct wl_check *check, struct wl_error *err)
{
    if (check->subject == WL_CHECK_LATENCY) {
        int64_t limit_ns = 0;
        if (strchr(text, '%') != NULL)
            return wl_fail(err, WL_ERR_USAGE, "%s is a time; give a limit like 20ms", check->name);
        const enum wl_status status = wl_duration_parse(text, &limit_ns, err);
        check->limit = (double)limit_ns;
        return status;
    }
    const bool takes_percent = check->subject != WL_CHECK_SENT && check->subject != WL_CHECK_BYTES;
    const size_t len = strlen(text);
    const bool has_sign = takes_percent && len > 0 && text[len - 1] == '%';
    if (has_sign)
        text[len - 1] = '\0';
    check->in_percent = has_sign || check->subject == WL_CHECK_WIRE;
    if (!wl_parse_double(text, &check->limit) || check->limit < 0)
        return wl_fail(err, WL_ERR_USAGE, "the limit of %s must be a number%s, from 0 up",
                       check->name, takes_percent ? " or a percentage" : "");
    return WL_OK;
}

static enum wl_status parse(const char *text, struct wl_check *check, struct wl_error *err)
{
    if (strlen(text) > TEXT_MAX)
        return wl_fail(err, WL_ERR_USAGE, "it is longer than the limit of %d characters", TEXT_MAX);
    char copy[TEXT_MAX + 1] = "";
    size_t len = 0;
    for (const char *at = text; *at != '\0'; at++) {
        const bool parts_digits =
            len > 0 && isdigit((uint8_t)copy[len - 1]) && isdigit((uint8_t)at[1]);
        if (*at != ' ' || parts_digits)
            copy[len++] = (char)tolower((uint8_t)*at);
    }
    *check = (struct wl_check){.subject = WL_CHECK_COMPLETE};
    if (strcmp(copy, "complete") == 0)
        return WL_OK;
    char *sign = copy + strcspn(copy, "<>=!");
    const size_t sign_len = strspn(sign, "<>=!");
    const struct wl_phrase relation = wl_phrase(" %.*s ", (int)sign_len, sign);
    if (strstr(" < <= > >= == = != ", relation.text) == NULL || sign == copy ||
        sign[sign_len] == '\0')
        return wl_fail(err, WL_ERR_USAGE,
                       "it needs a figure, one of < <= > >= == != and a limit, in quotes for the "
                       "shell: 'rtt.p95<20ms'");
    check->allows_less = *sign == '<' || *sign == '!';
    check->allows_more = *sign == '>' || *sign == '!';
    check->allows_equal = *sign != '!' && sign[sign_len - 1] == '=';
    *sign = '\0';
    const enum wl_status status = parse_subject(copy, check, err);
    return status != WL_OK ? status : parse_limit(sign + sign_len, check, err);
}

enum wl_status wl_check_parse(const char *text, struct wl_check *check, struct wl_error *err)
{
    struct wl_error cause;
    if (parse(text, check, &cause) != WL_OK)
        return wl_fail(err, WL_ERR_USAGE, "--check '%.96s': %s", text, cause.text);
    return WL_OK;
}

bool wl_check_figure(const struct wl_check *check, const struct wl_summary *summary, double *value)
{
    const struct wl_counts *counts = &summary->counts;
    if (check->subject == WL_CHECK_LATENCY) {
        const struct wl_stats *stats = &summary->figures[check->figure];
        *value = wl_stats_ns(stats, check->statistic);
        return stats->count > 0;
    }
    if (check->subject == WL_CHECK_WIRE)
        return wl_counts_wire_percent(counts, value);
    if (check->subject == WL_CHECK_BYTES) {
        *value = summary->median_bytes;
        return summary->has_median_bytes;
    }
    /* Keys whose fate is unknown are no evidence that none was lost. */
    const bool counts_stalls = check->subject == WL_CHECK_SLOW && summary->stalls.count > 0;
    if ((counts->sent == counts->status[WL_OUTCOME_UNKNOWN] && !counts_stalls) ||
        (check->subject == WL_CHECK_SLOW && !wl_summary_knows_slow(summary)) ||
        (check->subject == WL_CHECK_OUTLIERS &&
         (summary->budget_ns == WL_NO_TIME || summary->figures[WL_FIGURE_RTT].count == 0)))
        return false;
    const uint64_t keys[] = {
        [WL_CHECK_STATUS] = counts->status[check->outcome],
        [WL_CHECK_SENT] = counts->sent,
        [WL_CHECK_RECEIVED] = counts->received,
        [WL_CHECK_LEFT_OUT] = wl_counts_left_out(counts),
        [WL_CHECK_OUTLIERS] = counts->outliers,
        [WL_CHECK_SLOW] = wl_summary_slow_count(summary),
        [WL_CHECK_ORDER_ERRORS] = counts->order_errors,
        [WL_CHECK_PAYLOAD_ERRORS] = counts->payload_errors,
    };
    *value = (double)keys[check->subject];
    if (check->in_percent)
        *value = 100 * *value / fmax((double)counts->sent, 1);
    return true;
}

bool wl_check_passes(const struct wl_check *check, double value)
{
    return value < check->limit   ? check->allows_less
           : value > check->limit ? check->allows_more
                                  : check->allows_equal;
}
