/* The names and the shape of telemetry messages. Other people's dashboards depend on both. */
#include "message.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define DUMP_FLAGS (JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))

static const struct {
    const char *prefix;
    const char *min;
} figure_names[WL_FIGURE_COUNT] = {
    [WL_FIGURE_RTT] = {"RoundTrip", "TimeMin"}, /* the Testbench's own irregular name */
    [WL_FIGURE_VISIBLE] = {"Visible", "Min"},
    [WL_FIGURE_SETTLE] = {"Settle", "Min"},
};

/* These two follow jansson: 0 is success. */
static int set_time(json_t *stats, const char *prefix, const char *suffix, double ns)
{
    char key[32];
    snprintf(key, sizeof key, "%s%s", prefix, suffix);
    return json_object_set_new(stats, key, json_real(round(ns) / WL_US));
}

/* A figure with no data has no keys: a zero would be drawn as a latency. */
static int set_figure(json_t *stats, enum wl_figure figure, const struct wl_spread *spread)
{
    if (spread->count == 0)
        return 0;
    const char *prefix = figure_names[figure].prefix;
    if (set_time(stats, prefix, figure_names[figure].min, (double)spread->min_ns) ||
        set_time(stats, prefix, "Max", (double)spread->max_ns) ||
        set_time(stats, prefix, "Av", spread->sum_ns / (double)spread->count))
        return -1;
    if (spread->incomplete)
        return 0;
    return set_time(stats, prefix, "P50", wl_spread_percentile_ns(spread, 0.50)) ||
           set_time(stats, prefix, "P95", wl_spread_percentile_ns(spread, 0.95)) ||
           set_time(stats, prefix, "P99", wl_spread_percentile_ns(spread, 0.99));
}

static json_t *build_stats(const struct wl_message *message)
{
    const struct wl_counts *counts = &message->period->counts;
    const struct {
        const char *key;
        uint64_t value;
    } counters[] = {
        {"Sequence", message->sequence},
        {"Duration", (uint64_t)(message->duration_ns / WL_US)},
        {"LinkUp", message->link_up},
        {"FramesSent", counts->sent},
        {"FramesReceived", counts->received},
        {"Lost", counts->status[WL_OUTCOME_LOST]},
        {"Unknown", counts->status[WL_OUTCOME_UNKNOWN]},
        {"Merged", counts->status[WL_OUTCOME_MERGED]},
        {"Overlapped", counts->status[WL_OUTCOME_OVERLAPPED]},
        {"Unsettled", counts->status[WL_OUTCOME_UNSETTLED]},
        {"OutofOrderErrors", counts->order_errors},
        {"PayloadErrors", counts->payload_errors},
        {"RoundTripOutliers", counts->outliers},
        {"Bytes", counts->bytes},
    };
    json_t *stats = json_pack("{s:s, s:s}", "TCName", wl_workload_name(message->workload),
                              "Segment", message->segment);
    bool failed = stats == NULL;
    for (size_t i = 0; i < WL_COUNT(counters) && !failed; i++)
        failed = json_object_set_new(stats, counters[i].key,
                                     json_integer((json_int_t)counters[i].value)) != 0;
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT && !failed; figure++)
        failed = set_figure(stats, figure, &message->period->figures[figure]) != 0;
    double percent = 0;
    if (!failed && wl_counts_wire_percent(counts, &percent))
        failed = json_object_set_new(stats, "WirePercent", json_real(round(percent * 100) / 100));
    if (failed) {
        json_decref(stats);
        return NULL;
    }
    return stats;
}

char *wl_message_json(const struct wl_message *message)
{
    json_t *root =
        json_pack("{s:{s:I, s:s, s:o}}", "testbench", "Timestamp", (json_int_t)message->unix_ns,
                  "MeasurementName", message->measurement, "stats", build_stats(message));
    char *text = root != NULL ? json_dumps(root, DUMP_FLAGS) : NULL;
    json_decref(root);
    return text;
}

static bool print_pair(FILE *out, const char *key, const json_t *value)
{
    return fprintf(out, " %s=", key) > 0 && json_dumpf(value, out, DUMP_FLAGS) == 0;
}

static bool print_line(FILE *out, const struct wl_message *message)
{
    time_t seconds = (time_t)(message->unix_ns / WL_S);
    struct tm utc;
    char date[32] = "";
    if (gmtime_r(&seconds, &utc) != NULL)
        strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", &utc);
    fprintf(out, "%s.%03dZ", date, (int)(message->unix_ns % WL_S / WL_MS));

    json_t *name = json_string(message->measurement), *stats = build_stats(message), *value;
    bool ok = name != NULL && stats != NULL && print_pair(out, "MeasurementName", name);
    const char *key;
    json_object_foreach(stats, key, value) ok = ok && print_pair(out, key, value);
    json_decref(name);
    json_decref(stats);
    return ok && fputc('\n', out) != EOF;
}

char *wl_message_line(const struct wl_message *message)
{
    char *text = NULL;
    size_t len = 0;
    FILE *out = open_memstream(&text, &len);
    if (out == NULL)
        return NULL;
    bool ok = print_line(out, message);
    if (fclose(out) != 0 || !ok) {
        free(text);
        return NULL;
    }
    return text;
}
