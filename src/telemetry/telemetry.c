/* Cuts the event stream into intervals, and posts each interval's messages to the sinks. */
#include "wirelag/telemetry/telemetry.h"

#include <ctype.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "outbox.h"
#include "wirelag/model/responses.h"
#include "wirelag/stats/percentiles.h"

#define FINISH_NS (1500 * WL_MS)
#define PERIOD_EXACT 256 /* values; past these, percentiles are within 0.1% */
#define DUMP_FLAGS (JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))

struct spread {
    struct wl_moments moments;
    int64_t first_ns[PERIOD_EXACT];
    struct wl_log_histogram histogram;
    bool incomplete; /* the histogram ran out of memory, so there are no percentiles */
};

/* One workload's figures over a stretch of time, in memory that does not grow. Start it at zero. */
struct period {
    struct wl_counts counts;
    struct spread figures[WL_FIGURE_COUNT];
    struct wl_moments stages[WL_STAGE_NAMES + 1]; /* by id, and then their sum */
};

/* The two texts must be valid UTF-8. */
struct message {
    int64_t unix_ns;
    const char *measurement;
    const char *segment;
    enum wl_workload workload;
    uint64_t sequence;
    int64_t duration_ns;
    bool link_up;
    const struct period *period;
};

struct traffic_class {
    bool seen;
    uint64_t sequence;
    struct period interval;
    struct period total;
};

struct wl_telemetry {
    int64_t interval_ns;
    int64_t budget_ns;
    char measurement[WL_MEASUREMENT_MAX_BYTES + 1];
    struct wl_outbox *outboxes[WL_TELEMETRY_SINK_COUNT]; /* NULL when not asked for, or ended */
    struct wl_telemetry_status endings[WL_TELEMETRY_SINK_COUNT];

    int64_t session_ns; /* these two are from the last tick */
    int64_t unix_ns;
    int64_t interval_start_ns;
    int64_t last_stamp_ns;
    bool has_samples; /* in this interval */
    bool link_down;
    char segment[WL_LABEL_SIZE];
    struct traffic_class classes[WL_WORKLOAD_COUNT];
};

static void spread_add(struct spread *spread, int64_t ns)
{
    const size_t count = spread->moments.count;
    wl_moments_add(&spread->moments, ns, 0);
    spread->incomplete |= !wl_log_histogram_add(&spread->histogram, ns);
    if (count < PERIOD_EXACT)
        spread->first_ns[count] = ns;
}

static void period_add(struct period *period, const struct wl_event *sample, int64_t budget_ns)
{
    wl_counts_add(&period->counts, &sample->sample, wl_event_reason(sample),
                  (struct wl_budget){.ns = budget_ns});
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

/* Frees its memory and starts it again. */
static void period_clear(struct period *period)
{
    for (size_t figure = 0; figure < WL_FIGURE_COUNT; figure++)
        wl_log_histogram_free(&period->figures[figure].histogram);
    memset(period, 0, sizeof *period);
}

static struct wl_stats percentiles_of(const struct spread *spread)
{
    struct wl_stats stats = wl_moments_stats(&spread->moments);
    if (stats.count > PERIOD_EXACT) {
        wl_estimate_percentiles(&stats, &spread->histogram);
        return stats;
    }
    int64_t values_ns[PERIOD_EXACT];
    memcpy(values_ns, spread->first_ns, sizeof values_ns);
    wl_select_percentiles(&stats, values_ns, stats.count);
    return stats;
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

static json_t *build_stats(const struct message *message)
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
        const struct spread *spread = &message->period->figures[figure];
        /* RoundTripTimeMin is the Testbench's own irregular name. */
        failed |= set_range(stats, prefixes[figure], figure == WL_FIGURE_RTT ? "TimeMin" : "Min",
                            &spread->moments);
        if (spread->moments.count == 0 || spread->incomplete)
            continue;
        const struct wl_stats found = percentiles_of(spread);
        failed |= set_time(stats, prefixes[figure], "P50", found.median.ns) ||
                  set_time(stats, prefixes[figure], "P95", found.p95.ns) ||
                  set_time(stats, prefixes[figure], "P99", found.p99_ns);
    }
    failed |= set_stages(stats, message->period->stages);
    double percent = 0;
    if (wl_counts_wire_percent(counts, &percent))
        failed |= json_object_set_new(stats, "WirePercent", json_real(round(percent * 100) / 100));
    if (failed)
        json_decref(stats);
    return failed ? NULL : stats;
}

/* Each gives a string to free, or NULL when out of memory. Only the line ends in a newline. */
static char *message_json(const struct message *message)
{
    json_t *root =
        json_pack("{s:{s:I, s:s, s:o}}", "testbench", "Timestamp", (json_int_t)message->unix_ns,
                  "MeasurementName", message->measurement, "stats", build_stats(message));
    char *text = root != NULL ? json_dumps(root, DUMP_FLAGS) : NULL;
    json_decref(root);
    return text;
}

static char *message_line(const struct message *message)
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

static void post_class(struct wl_telemetry *telemetry, enum wl_workload workload)
{
    struct traffic_class *class = &telemetry->classes[workload];
    struct wl_outbox *const *outboxes = telemetry->outboxes;
    /* A database keeps one point for each timestamp, so no two messages may share one. A wall clock
     * that was set back is followed. */
    int64_t earliest_ns = telemetry->last_stamp_ns + WL_MS;
    bool too_close = telemetry->unix_ns < earliest_ns && telemetry->unix_ns > earliest_ns - WL_S;
    telemetry->last_stamp_ns = too_close ? earliest_ns : telemetry->unix_ns;
    struct message message = {
        .unix_ns = telemetry->last_stamp_ns,
        .measurement = telemetry->measurement,
        .segment = telemetry->segment,
        .workload = workload,
        .sequence = ++class->sequence,
        .duration_ns = telemetry->session_ns - telemetry->interval_start_ns,
        .link_up = !telemetry->link_down,
        .period = &class->interval,
    };
    if (outboxes[WL_TELEMETRY_FILE] != NULL)
        wl_outbox_post(outboxes[WL_TELEMETRY_FILE], message_line(&message));
    if (outboxes[WL_TELEMETRY_MQTT] != NULL)
        wl_outbox_post(outboxes[WL_TELEMETRY_MQTT], message_json(&message));
    message.duration_ns = telemetry->session_ns;
    message.period = &class->total;
    if (outboxes[WL_TELEMETRY_UDP] != NULL)
        wl_outbox_post(outboxes[WL_TELEMETRY_UDP], message_json(&message));
    period_clear(&class->interval);
}

static void end_interval(struct wl_telemetry *telemetry)
{
    for (enum wl_workload workload = 0; workload < WL_WORKLOAD_COUNT; workload++)
        if (telemetry->classes[workload].seen)
            post_class(telemetry, workload);
    telemetry->interval_start_ns = telemetry->session_ns;
    telemetry->has_samples = false;
}

/* An interval ends early rather than put one segment's samples under another's label. */
static void enter_segment(struct wl_telemetry *telemetry, const char *label)
{
    char segment[WL_LABEL_SIZE];
    wl_text_printable(segment, sizeof segment, label, strlen(label));
    if (strcmp(segment, telemetry->segment) == 0)
        return;
    if (telemetry->has_samples)
        end_interval(telemetry);
    wl_text_copy(telemetry->segment, sizeof telemetry->segment, segment);
}

void wl_telemetry_add(struct wl_telemetry *telemetry, const struct wl_event *event)
{
    enum wl_workload workload;
    if (event->kind == WL_EVENT_SAMPLE) {
        struct traffic_class *class = &telemetry->classes[event->sample.workload];
        enter_segment(telemetry, event->segment);
        class->seen = telemetry->has_samples = true;
        period_add(&class->interval, event, telemetry->budget_ns);
        period_add(&class->total, event, telemetry->budget_ns);
    } else if (event->kind == WL_EVENT_MARK) {
        enter_segment(telemetry, event->segment);
    } else if (event->kind == WL_EVENT_LINK) {
        const enum wl_link_event what = wl_link_event_of(event);
        if (what == WL_LINK_EVENT_DOWN || what == WL_LINK_EVENT_RELEASED)
            telemetry->link_down = true;
        else if (what == WL_LINK_EVENT_UP || what == WL_LINK_EVENT_HANDSHAKE)
            telemetry->link_down = false;
    } else if (event->kind == WL_EVENT_META) {
        wl_event_budget(event, &telemetry->budget_ns);
        /* So that a board that never answers still shows up, with nothing sent. */
        if (strcmp(event->name, "workload") == 0 && wl_workload_parse(event->value, &workload))
            telemetry->classes[workload == WL_WORKLOAD_EDIT ? WL_WORKLOAD_LINE_END : workload]
                .seen = true;
    }
}

void wl_telemetry_tick(struct wl_telemetry *telemetry, int64_t session_ns, int64_t unix_ns)
{
    bool over =
        session_ns / telemetry->interval_ns > telemetry->session_ns / telemetry->interval_ns;
    telemetry->session_ns = session_ns;
    telemetry->unix_ns = unix_ns;
    if (over)
        end_interval(telemetry);
}

static void end_sinks(struct wl_telemetry *telemetry, int64_t deadline_ns)
{
    for (size_t i = 0; i < WL_TELEMETRY_SINK_COUNT; i++)
        if (telemetry->outboxes[i] != NULL)
            wl_outbox_close(telemetry->outboxes[i]);
    for (size_t i = 0; i < WL_TELEMETRY_SINK_COUNT; i++) {
        if (telemetry->outboxes[i] != NULL)
            telemetry->endings[i] = wl_outbox_end(telemetry->outboxes[i], deadline_ns);
        telemetry->outboxes[i] = NULL;
    }
}

void wl_telemetry_finish(struct wl_telemetry *telemetry, int64_t session_ns, int64_t unix_ns)
{
    telemetry->session_ns = session_ns;
    telemetry->unix_ns = unix_ns;
    if (telemetry->has_samples || session_ns > telemetry->interval_start_ns)
        end_interval(telemetry);
    end_sinks(telemetry, wl_now_ns() + FINISH_NS);
}

void wl_telemetry_free(struct wl_telemetry *telemetry)
{
    if (telemetry == NULL)
        return;
    end_sinks(telemetry, 0);
    for (size_t i = 0; i < WL_WORKLOAD_COUNT; i++) {
        period_clear(&telemetry->classes[i].interval);
        period_clear(&telemetry->classes[i].total);
    }
    free(telemetry);
}

enum wl_status wl_telemetry_open(const struct wl_telemetry_config *config,
                                 struct wl_telemetry **telemetry, struct wl_error *err)
{
    char name[WL_MEASUREMENT_MAX_BYTES + 1];
    wl_text_printable(name, sizeof name, config->measurement, strlen(config->measurement));
    if (name[0] == '\0' || strcmp(name, config->measurement) != 0)
        return wl_fail(err, WL_ERR_USAGE, "a measurement's name is 1 to %d bytes of printable text",
                       WL_MEASUREMENT_MAX_BYTES);
    if (config->interval_ns <= 0)
        return wl_fail(err, WL_ERR_USAGE, "the telemetry interval cannot be 0");

    struct wl_telemetry *self = calloc(1, sizeof *self);
    if (self == NULL)
        return wl_fail(err, WL_ERR_FILE, "no memory for telemetry");
    self->interval_ns = config->interval_ns;
    self->budget_ns = config->budget_ns;
    self->unix_ns = wl_unix_ns();
    memcpy(self->measurement, name, sizeof name);
    struct wl_outbox **outboxes = self->outboxes;
    enum wl_status status = WL_OK;
    if (config->mqtt.host != NULL)
        status = wl_mqtt_sink_open(&config->mqtt, &outboxes[WL_TELEMETRY_MQTT], err);
    if (status == WL_OK && config->udp_host != NULL)
        status =
            wl_udp_sink_open(config->udp_host, config->udp_port, &outboxes[WL_TELEMETRY_UDP], err);
    /* Last, so that no other failure leaves a file behind. */
    if (status == WL_OK && config->log_path != NULL)
        status = wl_file_sink_open(config->log_path, &outboxes[WL_TELEMETRY_FILE], err);
    if (status == WL_OK)
        *telemetry = self;
    else
        wl_telemetry_free(self);
    return status;
}

struct wl_telemetry_status wl_telemetry_status(const struct wl_telemetry *telemetry,
                                               enum wl_telemetry_sink sink)
{
    static const char *const names[WL_TELEMETRY_SINK_COUNT] = {"file", "udp", "mqtt"};
    struct wl_outbox *outbox = telemetry->outboxes[sink];
    struct wl_telemetry_status status =
        outbox != NULL ? wl_outbox_status(outbox) : telemetry->endings[sink];
    status.name = names[sink];
    return status;
}

struct wl_phrase wl_telemetry_describe(const struct wl_telemetry_status *status)
{
    struct wl_phrase text = wl_phrase("%s: %" PRIu64 " sent", status->name, status->sent);
    /* A healthy sink always has a moment's worth on its way. */
    if (status->queued > (status->connected ? WL_WORKLOAD_COUNT : 0))
        wl_phrase_add(&text, ", %" PRIu64 " waiting", status->queued);
    if (status->dropped > 0)
        wl_phrase_add(&text, ", %" PRIu64 " dropped", status->dropped);
    if (status->error[0] != '\0' && (!status->connected || status->dropped > 0))
        wl_phrase_add(&text, " (%s)", status->error);
    return text;
}
