/* Interval statistics for a log file, UDP and MQTT, in the message shape of the Linux RealTime
 * Communication Testbench. All calls belong to one thread. Each sink has a thread and a bounded
 * queue of its own, so only wl_telemetry_finish ever waits for a disk or the network. */
#pragma once

#include "wirelag/base/phrase.h"
#include "wirelag/model/event.h"

#define WL_MEASUREMENT_MAX_BYTES 127

struct wl_mqtt_config {
    const char *host; /* NULL for no MQTT */
    uint16_t port;
    const char *topic;
    int qos;
    bool tls;
    const char *ca_file;   /* NULL to trust what the system trusts */
    const char *cert_file; /* the client's certificate and its key; both or neither */
    const char *key_file;
    const char *user;     /* may be NULL */
    const char *password; /* may be NULL */
};

/* The strings are copied. */
struct wl_telemetry_config {
    int64_t interval_ns;
    int64_t budget_ns;       /* an RTT over it is an outlier */
    const char *measurement; /* tells boards apart */
    const char *log_path;    /* appended to; NULL for none */
    const char *udp_host;    /* NULL for no UDP */
    uint16_t udp_port;
    struct wl_mqtt_config mqtt;
};

enum wl_telemetry_sink {
    WL_TELEMETRY_FILE,
    WL_TELEMETRY_UDP,
    WL_TELEMETRY_MQTT,
    WL_TELEMETRY_SINK_COUNT,
};

/* Every message is in exactly one of `sent`, `queued` and `dropped`. */
struct wl_telemetry_status {
    const char *name; /* "file", "udp" or "mqtt" */
    bool enabled;     /* when false, the rest is zero */
    bool connected;   /* the broker accepted us; for the others, the last attempt worked */
    uint64_t sent;    /* written, or with MQTT QoS 1 or 2 acknowledged */
    uint64_t queued;
    uint64_t dropped;
    char error[200]; /* the last failure, printable; it stays after a recovery; or empty */
};

struct wl_telemetry;

/* Fails with WL_ERR_USAGE for a bad name or topic, or WL_ERR_FILE for a log or certificate file
 * that cannot be opened. A host that cannot be reached is no failure: it shows in the status. */
enum wl_status wl_telemetry_open(const struct wl_telemetry_config *config,
                                 struct wl_telemetry **telemetry, struct wl_error *err);

/* Takes any event. A sample counts in the interval in which it is delivered. */
void wl_telemetry_add(struct wl_telemetry *telemetry, const struct wl_event *event);

/* Call it often, with the time since the start of the session and the Unix time. When an interval
 * is over it queues one message for each workload seen so far. */
void wl_telemetry_tick(struct wl_telemetry *telemetry, int64_t session_ns, int64_t unix_ns);

/* Queues the last, partial interval and gives the sinks up to two seconds to deliver; what is left
 * counts as dropped. Afterwards only the status may be asked for. */
void wl_telemetry_finish(struct wl_telemetry *telemetry, int64_t session_ns, int64_t unix_ns);

/* Without wl_telemetry_finish first, what is queued is given up. Accepts NULL. */
void wl_telemetry_free(struct wl_telemetry *telemetry);

struct wl_telemetry_status wl_telemetry_status(const struct wl_telemetry *telemetry,
                                               enum wl_telemetry_sink sink);

/* For a status line or summary, such as "mqtt: 12 sent, 3 dropped (Connection refused)". */
struct wl_phrase wl_telemetry_describe(const struct wl_telemetry_status *status);

/* For printing datagrams, from wirelag or the Testbench. Each is a shell pattern, such as
 * "RoundTrip*". NULL, or no statistics, matches all. */
struct wl_listener_filter {
    const char *measurement;
    const char *traffic_class;
    const char *const *statistics;
    size_t statistic_count;
};

enum wl_heard { WL_HEARD_SHOWN, WL_HEARD_FILTERED, WL_HEARD_MALFORMED, WL_HEARD_COUNT };

/* Takes any bytes. Prints a heading and the chosen statistics by name, as printable text. */
enum wl_heard wl_listener_print(FILE *out, const struct wl_listener_filter *filter,
                                const char *datagram, size_t len);
