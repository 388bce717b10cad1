/* The telemetry options, and how they become a wl_telemetry_config. */
#include <stdlib.h>
#include <string.h>

#include "wirelag/base/address.h"
#include "wirelag/base/decode.h"
#include "wirelag/link/spawn.h"
#include "wirelag/run/run.h"

#define PASSWORD_MAX_BYTES 8192 /* room for a signed token */
#define MQTT_PORT 1883
#define MQTT_TLS_PORT 8883

static const struct wl_option options[] = {
    {"log-file", 0, WL_OPTION_PATH, "FILE",
     .help = "append each interval's statistics to this text file"},
    {"json-udp", 0, WL_OPTION_TEXT, "HOST:PORT",
     .help = "send the totals so far as JSON datagrams"},
    {"mqtt", 0, WL_OPTION_TEXT, "HOST[:PORT]",
     .help = "publish each interval's statistics to this broker"},
    {"interval", 0, WL_OPTION_DURATION, "T", "1s", "how often to write and send them",
     .min = 100 * WL_MS, .max = WL_S * 3600 * 24},
    {"measurement", 0, WL_OPTION_TEXT, "NAME", "wirelag",
     .help = "this board's name in the messages"},
    {"mqtt-topic", 0, WL_OPTION_TEXT, "TOPIC", "testbench", .help = "the topic to publish on"},
    {"mqtt-qos", 0, WL_OPTION_COUNT, "N", "1", "the quality of service: 0, 1 or 2", .max = 2},
    {"mqtt-tls", 0, WL_OPTION_FLAG, .help = "use TLS, and port 8883 unless told"},
    {"mqtt-ca-file", 0, WL_OPTION_PATH, "FILE",
     .help = "use TLS, trusting these certificates instead of the system's"},
    {"mqtt-cert-file", 0, WL_OPTION_PATH, "FILE", .help = "use TLS, with this client certificate"},
    {"mqtt-key-file", 0, WL_OPTION_PATH, "FILE", .help = "the client certificate's key"},
    {"mqtt-user", 0, WL_OPTION_TEXT, "NAME",
     .help = "log in to the broker, with the password in " WL_PASSWORD_VARIABLE},
    {"mqtt-password-file", 0, WL_OPTION_PATH, "FILE",
     .help = "take the password from this file's first line instead"},
    {0},
};

const struct wl_option_group wl_telemetry_options = {"Telemetry", options};

static enum wl_status read_password(const char *path, char password[PASSWORD_MAX_BYTES + 1],
                                    struct wl_error *err)
{
    struct wl_decoder *decoder = NULL;
    enum wl_status status = wl_decoder_open(path, &decoder, err);
    size_t used = 0;
    for (bool more = true; status == WL_OK && more;) {
        const char *text = NULL;
        size_t len = 0, at = 0;
        status = wl_decoder_next(decoder, &text, &len, err);
        for (; status == WL_OK && at < len && text[at] != '\r' && text[at] != '\n'; at++) {
            if (used == PASSWORD_MAX_BYTES || text[at] == '\0')
                status = wl_fail(err, WL_ERR_FILE, "%s: a password is text of at most %d bytes",
                                 path, PASSWORD_MAX_BYTES);
            else
                password[used++] = text[at];
        }
        more = len > 0 && at == len;
    }
    wl_decoder_close(decoder);
    password[used] = '\0';
    if (status == WL_OK && used == 0)
        return wl_fail(err, WL_ERR_FILE, "%s: no password on its first line", path);
    return status;
}

static enum wl_status read_address(const struct wl_args *args, const char *option,
                                   uint16_t default_port, struct wl_address *address,
                                   struct wl_error *err)
{
    const char *text = wl_arg_text(args, option);
    /* Not quoted, since a URL may hold a password. */
    if (strpbrk(text, "@/") != NULL)
        return wl_fail(err, WL_ERR_USAGE, "--%s takes a host and a port, not a URL or a login",
                       option);
    if (wl_address_parse(text, default_port, address, err) != WL_OK)
        return wl_fail(err, WL_ERR_USAGE, "--%s: %s", option, err->text);
    return WL_OK;
}

/* What the config's strings point into. */
struct storage {
    struct wl_address udp;
    struct wl_address broker;
    char password[PASSWORD_MAX_BYTES + 1];
};

static enum wl_status read_mqtt(const struct wl_args *args, struct storage *storage,
                                struct wl_mqtt_config *mqtt, struct wl_error *err)
{
    *mqtt = (struct wl_mqtt_config){
        .host = storage->broker.host,
        .topic = wl_arg_text(args, "mqtt-topic"),
        .qos = (int)wl_arg_count(args, "mqtt-qos"),
        .ca_file = wl_arg_text(args, "mqtt-ca-file"),
        .cert_file = wl_arg_text(args, "mqtt-cert-file"),
        .key_file = wl_arg_text(args, "mqtt-key-file"),
        .user = wl_arg_text(args, "mqtt-user"),
    };
    mqtt->tls = wl_arg_flag(args, "mqtt-tls") || mqtt->ca_file != NULL || mqtt->cert_file != NULL;
    if (read_address(args, "mqtt", mqtt->tls ? MQTT_TLS_PORT : MQTT_PORT, &storage->broker, err))
        return WL_ERR_USAGE;
    mqtt->port = storage->broker.port;

    const char *path = wl_arg_text(args, "mqtt-password-file");
    if (path == NULL) {
        mqtt->password = mqtt->user != NULL ? getenv(WL_PASSWORD_VARIABLE) : NULL;
        return WL_OK;
    }
    if (mqtt->user == NULL)
        return wl_fail(err, WL_ERR_USAGE, "--mqtt-password-file needs --mqtt-user");
    mqtt->password = storage->password;
    return read_password(path, storage->password, err);
}

/* An option that was typed and would do nothing is a mistake, best found before a night's run. */
static enum wl_status refuse_idle_options(const struct wl_args *args, bool any_sink,
                                          struct wl_error *err)
{
    for (const struct wl_option *option = options; option->name != NULL; option++) {
        if (!wl_arg_typed(args, option->name))
            continue;
        if (strncmp(option->name, "mqtt-", 5) == 0 && wl_arg_text(args, "mqtt") == NULL)
            return wl_fail(err, WL_ERR_USAGE, "--%s needs --mqtt", option->name);
        if (!any_sink)
            return wl_fail(err, WL_ERR_USAGE, "--%s needs --log-file, --json-udp or --mqtt",
                           option->name);
    }
    return WL_OK;
}

enum wl_status wl_telemetry_from_args(const struct wl_args *args, struct wl_telemetry **telemetry,
                                      struct wl_error *err)
{
    *telemetry = NULL;
    struct storage storage = {0};
    struct wl_telemetry_config config = {
        .interval_ns = wl_arg_duration_ns(args, "interval"),
        .budget_ns = wl_arg_duration_ns(args, "budget"),
        .measurement = wl_arg_text(args, "measurement"),
        .log_path = wl_arg_text(args, "log-file"),
    };
    bool udp = wl_arg_text(args, "json-udp") != NULL, mqtt = wl_arg_text(args, "mqtt") != NULL;
    bool any_sink = udp || mqtt || config.log_path != NULL;
    enum wl_status status = refuse_idle_options(args, any_sink, err);
    if (status == WL_OK && udp) {
        status = read_address(args, "json-udp", 0, &storage.udp, err);
        config.udp_host = storage.udp.host;
        config.udp_port = storage.udp.port;
    }
    if (status == WL_OK && mqtt)
        status = read_mqtt(args, &storage, &config.mqtt, err);
    return status == WL_OK && any_sink ? wl_telemetry_open(&config, telemetry, err) : status;
}
