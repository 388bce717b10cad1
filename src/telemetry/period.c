#include "period.h"

#include <ctype.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define DUMP_FLAGS (JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))

static void spread_add(struct wl_spread *spread, int64_t ns)
{
    const size_t count = spread->moments.count;
    wl_moments_add(&spread->moments, ns, 0);
    spread->incomplete |= !wl_log_histogram_add(&spread->histogram, ns);
    if (count < WL_PERIOD_EXACT) {
        size_t at = count;
        for (; at > 0 && spread->sorted_ns[at - 1] > ns; at--)
            spread->sorted_ns[at] = spread->sorted_ns[at - 1];
        spread->sorted_ns[at] = ns;
    }
}

void wl_period_add(struct wl_period *period, const struct wl_event *sample, int64_t budget_ns)
{
    wl_counts_add(&period->counts, &sample->sample, wl_event_fault(sample), budget_ns);
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        int64_t ns = wl_sample_figure_ns(&sample->sample, figure);
        if (ns != WL_NO_TIME)
            spread_add(&period->figures[figure], ns);
    }
    const struct wl_stages stages =
        wl_stages_parse(sample->sample.outcome == WL_OUTCOME_OK ? sample->name : "");
    for (unsigned id = 0; id <= WL_STAGE_NAMES && stages.count > 0; id++)
        if (wl_stage_ns(&stages, id) != WL_NO_TIME)
            wl_moments_add(&period->stages[id], wl_stage_ns(&stages, id), 0);
}

void wl_period_clear(struct wl_period *period)
{
    for (size_t figure = 0; figure < WL_FIGURE_COUNT; figure++)
        wl_log_histogram_free(&period->figures[figure].histogram);
    memset(period, 0, sizeof *period);
}

static double ranked_ns(const struct wl_spread *spread, uint64_t rank)
{
    if (spread->moments.count <= WL_PERIOD_EXACT)
        return (double)spread->sorted_ns[rank];
    struct wl_log_bin bin = wl_log_histogram_find(&spread->histogram, rank);
    return ((double)wl_max_ns(bin.low, spread->moments.min) +
            (double)wl_min_ns(bin.high, spread->moments.max)) /
           2;
}

static double percentile_ns(const struct wl_spread *spread, double fraction)
{
    double position = fraction * (double)(spread->moments.count - 1);
    double below_ns = ranked_ns(spread, (uint64_t)position);
    double above_ns = ranked_ns(spread, (uint64_t)ceil(position));
    return below_ns + (above_ns - below_ns) * (position - floor(position));
}

/* Other people's dashboards depend on the names and the shape of what follows. */
static const char *const prefixes[WL_FIGURE_COUNT] = {"RoundTrip", "Visible", "Settle"};

/* These follow jansson: 0 is success. */
static int set_time(json_t *stats, const char *prefix, const char *suffix, double ns)
{
    return json_object_set_new(stats, wl_phrase("%s%s", prefix, suffix).text,
                               json_real(round(ns) / WL_US));
}

/* What has no data has no keys: a zero would be drawn as a latency. */
static int set_range(json_t *stats, const char *prefix, const char *min,
                     const struct wl_moments *moments)
{
    const struct wl_stats all = wl_moments_stats(moments);
    return all.count > 0 && (set_time(stats, prefix, min, (double)all.min_ns) ||
                             set_time(stats, prefix, "Max", (double)all.max_ns) ||
                             set_time(stats, prefix, "Av", all.mean_ns));
}

/* No more stages than one string can hold, or a message would outgrow the Testbench's 4,096 bytes.
 * A log line's keys have no quotes, so a name with anything odd in it gives way to its number. */
static int set_stages(json_t *stats, const struct wl_moments *stages)
{
    int failed = set_range(stats, "RxWorkload", "Min", &stages[WL_STAGE_NAMES]);
    for (unsigned id = 0, count = 0; id < WL_STAGE_NAMES && count < WL_STAGES_MAX; id++) {
        const char *name = wl_stage_name(id);
        const char *odd = name;
        while ((isascii(*odd) && isalnum(*odd)) || *odd == '_' || *odd == '-')
            odd++;
        const struct wl_phrase prefix =
            *odd == '\0' ? wl_phrase("Stage_%s_", name) : wl_phrase("Stage%u", id + 1);
        failed |= set_range(stats, prefix.text, "Min", &stages[id]);
        count += stages[id].count > 0;
    }
    return failed;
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
    int failed = 0;
    for (size_t i = 0; i < WL_COUNT(counters); i++)
        failed |= json_object_set_new(stats, counters[i].key,
                                      json_integer((json_int_t)counters[i].value));
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        const struct wl_spread *spread = &message->period->figures[figure];
        /* RoundTripTimeMin is the Testbench's own irregular name. */
        failed |= set_range(stats, prefixes[figure], figure == WL_FIGURE_RTT ? "TimeMin" : "Min",
                            &spread->moments);
        if (spread->moments.count > 0 && !spread->incomplete)
            failed |= set_time(stats, prefixes[figure], "P50", percentile_ns(spread, 0.50)) ||
                      set_time(stats, prefixes[figure], "P95", percentile_ns(spread, 0.95)) ||
                      set_time(stats, prefixes[figure], "P99", percentile_ns(spread, 0.99));
    }
    failed |= set_stages(stats, message->period->stages);
    double percent = 0;
    if (wl_counts_wire_percent(counts, &percent))
        failed |= json_object_set_new(stats, "WirePercent", json_real(round(percent * 100) / 100));
    if (failed)
        json_decref(stats);
    return failed ? NULL : stats;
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

char *wl_message_line(const struct wl_message *message)
{
    const time_t seconds = (time_t)(message->unix_ns / WL_S);
    struct tm utc;
    char date[32] = "";
    if (gmtime_r(&seconds, &utc) != NULL)
        strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", &utc);
    json_t *pairs = json_pack("{ss}", "MeasurementName", message->measurement);
    char *text = NULL;
    size_t len = 0;
    FILE *out = json_object_update_new(pairs, build_stats(message)) == 0
                    ? open_memstream(&text, &len)
                    : NULL;
    if (out != NULL) {
        fprintf(out, "%s.%03dZ", date, (int)(message->unix_ns % WL_S / WL_MS));
        for (void *at = json_object_iter(pairs); at != NULL;
             at = json_object_iter_next(pairs, at)) {
            fprintf(out, " %s=", json_object_iter_key(at));
            json_dumpf(json_object_iter_value(at), out, DUMP_FLAGS);
        }
        fputc('\n', out);
        fclose(out);
    }
    json_decref(pairs);
    if (len > 0 && text[len - 1] == '\n')
        return text;
    free(text);
    return NULL;
}
