/* Made-up samples on a made-up clock. */
#include "feed.h"

struct wl_telemetry_config plain_config(void)
{
    return (struct wl_telemetry_config){
        .interval_ns = WL_S, .budget_ns = 20 * WL_MS, .measurement = "bench1"};
}

struct wl_telemetry *must_open(const struct wl_telemetry_config *config)
{
    struct wl_telemetry *telemetry = NULL;
    struct wl_error err;
    if (wl_telemetry_open(config, &telemetry, &err) != WL_OK)
        fail_msg("%s", err.text);
    return telemetry;
}

struct wl_event key_event(enum wl_outcome outcome, int64_t rtt_ns)
{
    bool answered = rtt_ns != WL_NO_TIME;
    struct wl_event event = wl_event_text(WL_EVENT_SAMPLE, 0, "", "q");
    event.segment = "fps=30";
    event.sample = (struct wl_sample){
        .rtt_ns = rtt_ns,
        .visible_ns = answered ? rtt_ns + WL_MS : WL_NO_TIME,
        .settle_ns = answered ? rtt_ns + 4 * WL_MS : WL_NO_TIME,
        .span_ns = 100 * WL_MS,
        .bytes = answered ? 40 : 0,
        .sent_bytes = 1,
        .baud = 115200,
        .frame_bits = 10,
        .outcome = outcome,
    };
    return event;
}

void add_key(struct wl_telemetry *telemetry, enum wl_outcome outcome, int64_t rtt_ns)
{
    struct wl_event event = key_event(outcome, rtt_ns);
    wl_telemetry_add(telemetry, &event);
}

void tick(struct wl_telemetry *telemetry, int64_t session_ns)
{
    wl_telemetry_tick(telemetry, session_ns, START_UNIX_NS + session_ns);
}

void finish(struct wl_telemetry *telemetry, int64_t session_ns)
{
    wl_telemetry_finish(telemetry, session_ns, START_UNIX_NS + session_ns);
}

const json_t *stats_of(const json_t *message)
{
    return json_object_get(json_object_get(message, "testbench"), "stats");
}

double stat_of(const json_t *message, const char *key)
{
    const json_t *value = json_object_get(stats_of(message), key);
    if (!json_is_number(value))
        fail_msg("no number for %s", key);
    return json_number_value(value);
}
