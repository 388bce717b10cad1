/* Cuts the event stream into intervals, and posts each interval's messages to the sinks. */
#include "wirelag/telemetry.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "outbox.h"
#include "period.h"

#define FINISH_NS (1500 * WL_MS)

struct traffic_class {
    bool seen;
    uint64_t sequence;
    struct wl_period interval;
    struct wl_period total;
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

/* A database keeps one point for each timestamp, so no two messages may share one. A wall clock
 * that was set back is followed. */
static int64_t next_stamp_ns(struct wl_telemetry *telemetry)
{
    int64_t earliest_ns = telemetry->last_stamp_ns + WL_MS;
    bool too_close = telemetry->unix_ns < earliest_ns && telemetry->unix_ns > earliest_ns - WL_S;
    telemetry->last_stamp_ns = too_close ? earliest_ns : telemetry->unix_ns;
    return telemetry->last_stamp_ns;
}

static void post_class(struct wl_telemetry *telemetry, enum wl_workload workload)
{
    struct traffic_class *class = &telemetry->classes[workload];
    struct wl_outbox *const *outboxes = telemetry->outboxes;
    struct wl_message message = {
        .unix_ns = next_stamp_ns(telemetry),
        .measurement = telemetry->measurement,
        .segment = telemetry->segment,
        .workload = workload,
        .sequence = ++class->sequence,
        .duration_ns = telemetry->session_ns - telemetry->interval_start_ns,
        .link_up = !telemetry->link_down,
        .period = &class->interval,
    };
    if (outboxes[WL_TELEMETRY_FILE] != NULL)
        wl_outbox_post(outboxes[WL_TELEMETRY_FILE], wl_message_line(&message));
    if (outboxes[WL_TELEMETRY_MQTT] != NULL)
        wl_outbox_post(outboxes[WL_TELEMETRY_MQTT], wl_message_json(&message));
    message.duration_ns = telemetry->session_ns;
    message.period = &class->total;
    if (outboxes[WL_TELEMETRY_UDP] != NULL)
        wl_outbox_post(outboxes[WL_TELEMETRY_UDP], wl_message_json(&message));
    wl_period_clear(&class->interval);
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
        wl_period_add(&class->interval, event, telemetry->budget_ns);
        wl_period_add(&class->total, event, telemetry->budget_ns);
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
        wl_period_clear(&telemetry->classes[i].interval);
        wl_period_clear(&telemetry->classes[i].total);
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
