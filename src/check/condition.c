/* Reading a condition such as rtt.p95<20ms, and finding its figure. */
#include "condition.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "wirelag/text.h"

enum { TEXT_MAX = 96 };

#define STATISTICS ".min, .median, .p95, .p99, .max, .mean or .stddev"

static const char *const statistics[] = {"min", "median", "p50",  "p95",
                                         "p99", "max",    "mean", "stddev"};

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

static const struct {
    const char *sign;
    bool less;
    bool equal;
    bool more;
} relations[] = {
    {"<", true, false, false}, {"<=", true, true, false},  {">", false, false, true},
    {">=", false, true, true}, {"==", false, true, false}, {"=", false, true, false},
    {"!=", true, false, true},
};

/* Goes through every name there is, and keeps the nearest in case none is the one typed. */
struct search {
    const char *typed;
    struct wl_suggestion suggestion;
    char nearest[32];
};

static bool is_named(struct search *search, const char *name)
{
    const size_t distance = search->suggestion.distance;
    const bool had_one = search->suggestion.best != NULL;
    wl_suggest(&search->suggestion, name);
    if (search->suggestion.best != NULL && (!had_one || search->suggestion.distance < distance)) {
        wl_text_copy(search->nearest, sizeof search->nearest, name);
        search->suggestion.best = search->nearest;
    }
    return strcmp(search->typed, name) == 0;
}

static bool find_subject(struct search *search, struct wl_check *check)
{
    check->subject = WL_CHECK_LATENCY;
    for (check->figure = 0; check->figure < WL_FIGURE_COUNT; check->figure++) {
        for (check->statistic = 0; check->statistic < WL_COUNT(statistics); check->statistic++) {
            snprintf(check->name, sizeof check->name, "%s.%s", wl_figure_name(check->figure),
                     statistics[check->statistic]);
            if (is_named(search, check->name))
                return true;
        }
    }
    wl_text_copy(check->name, sizeof check->name, search->typed);
    check->subject = WL_CHECK_STATUS;
    for (check->outcome = 0; check->outcome < WL_OUTCOME_WARMUP; check->outcome++) {
        if (is_named(search, wl_outcome_name(check->outcome)))
            return true;
    }
    for (size_t i = 0; i < WL_COUNT(counters); i++) {
        check->subject = counters[i].subject;
        if (is_named(search, counters[i].name))
            return true;
    }
    return false;
}

static enum wl_status parse_subject(const char *name, struct wl_check *check, struct wl_error *err)
{
    struct search search = {.typed = name, .suggestion = {.typed = name}};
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
    if (search.nearest[0] != '\0')
        return wl_fail(err, WL_ERR_USAGE, "there is no figure '%s'; did you mean %s?", name,
                       search.nearest);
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
    size_t i = 0;
    while (i < WL_COUNT(relations) && (strlen(relations[i].sign) != sign_len ||
                                       strncmp(sign, relations[i].sign, sign_len) != 0))
        i++;
    if (i == WL_COUNT(relations) || sign == copy || sign[sign_len] == '\0')
        return wl_fail(err, WL_ERR_USAGE,
                       "it needs a figure, one of < <= > >= == != and a limit, in quotes for the "
                       "shell: 'rtt.p95<20ms'");
    *check = (struct wl_check){.allows_less = relations[i].less,
                               .allows_equal = relations[i].equal,
                               .allows_more = relations[i].more};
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

static uint64_t count_of(const struct wl_check *check, const struct wl_counts *counts)
{
    switch (check->subject) {
    case WL_CHECK_STATUS:
        return counts->status[check->outcome];
    case WL_CHECK_RECEIVED:
        return counts->received;
    case WL_CHECK_LEFT_OUT:
        return wl_counts_left_out(counts);
    case WL_CHECK_OUTLIERS:
        return counts->outliers;
    case WL_CHECK_SLOW:
        return counts->slow;
    case WL_CHECK_ORDER_ERRORS:
        return counts->order_errors;
    case WL_CHECK_PAYLOAD_ERRORS:
        return counts->payload_errors;
    default:
        return counts->sent;
    }
}

bool wl_check_figure(const struct wl_check *check, const struct wl_summary *summary, double *value)
{
    const struct wl_counts *counts = &summary->counts;
    if (check->subject == WL_CHECK_LATENCY) {
        const struct wl_stats *stats = &summary->figures[check->figure];
        const double values_ns[WL_COUNT(statistics)] = {
            (double)stats->min_ns, stats->median.ns,      stats->median.ns, stats->p95.ns,
            stats->p99_ns,         (double)stats->max_ns, stats->mean_ns,   stats->stddev_ns};
        *value = values_ns[check->statistic];
        return stats->count > 0;
    }
    if (check->subject == WL_CHECK_WIRE)
        return wl_counts_wire_percent(counts, value);
    if (check->subject == WL_CHECK_BYTES) {
        *value = summary->median_bytes;
        return summary->has_median_bytes;
    }
    /* Keys whose fate is unknown are no evidence that none was lost. */
    if (counts->sent == counts->status[WL_OUTCOME_UNKNOWN] ||
        (check->subject == WL_CHECK_SLOW && !wl_summary_knows_slow(summary)) ||
        (check->subject == WL_CHECK_OUTLIERS &&
         (summary->budget_ns == WL_NO_TIME || summary->figures[WL_FIGURE_RTT].count == 0)))
        return false;
    *value = (double)count_of(check, counts);
    if (check->in_percent)
        *value = 100 * *value / (double)counts->sent;
    return true;
}

bool wl_check_passes(const struct wl_check *check, double value)
{
    return value < check->limit   ? check->allows_less
           : value > check->limit ? check->allows_more
                                  : check->allows_equal;
}
