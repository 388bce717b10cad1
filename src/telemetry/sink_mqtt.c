/* Publishes through libmosquitto, one message at a time. Each connection gets a new client, so the
 * library never holds a queue of its own and the outbox's counts are the whole truth. */
#include "outbox.h"

#include <errno.h>
#include <fcntl.h>
#include <mosquitto.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KEEP_ALIVE_S 10
#define ANSWER_TIMEOUT_NS (15 * WL_S)
#define MQTT_TEXT_MAX_BYTES 65535

enum { TEXT_COUNT = 7 };

struct mqtt_sink {
    struct wl_mqtt_config config;
    char *texts[TEXT_COUNT]; /* the copies that it points to */

    struct mosquitto *client;
    bool answered;    /* the broker has acknowledged the last thing sent */
    int refusal;      /* its CONNACK code */
    char detail[160]; /* the first error that the library logged; its codes say little about TLS */
};

static void on_connect(struct mosquitto *client, void *sink, int code)
{
    (void)client;
    struct mqtt_sink *mqtt = sink;
    mqtt->refusal = code;
    mqtt->answered = code == 0;
}

static void on_publish(struct mosquitto *client, void *sink, int id)
{
    (void)client;
    (void)id;
    ((struct mqtt_sink *)sink)->answered = true;
}

static void on_log(struct mosquitto *client, void *sink, int level, const char *text)
{
    (void)client;
    struct mqtt_sink *mqtt = sink;
    if (level != MOSQ_LOG_ERR || mqtt->detail[0] != '\0')
        return;
    const char *last_part = strrchr(text, ':'); /* what comes before is codes and library names */
    wl_text_append(mqtt->detail, sizeof mqtt->detail, "%s%s", mqtt->config.tls ? "TLS: " : "",
                   last_part != NULL ? last_part + strspn(last_part, ": ") : text);
}

/* Without this, OpenSSL would ask for an encrypted key's passphrase on the console's terminal. */
static int no_passphrase(char *out, int size, int writing, void *sink)
{
    (void)writing;
    (void)sink;
    if (size > 0)
        out[0] = '\0';
    return 0;
}

static bool succeeded(const struct mqtt_sink *mqtt, int code, struct wl_error *err)
{
    if (code == MOSQ_ERR_SUCCESS)
        return true;
    if (code == MOSQ_ERR_EAI)
        wl_error_set(err, "cannot find %s", mqtt->config.host);
    else if (mqtt->refusal != 0)
        wl_error_set(err, "%s", mosquitto_connack_string(mqtt->refusal));
    else
        wl_error_set(err, "%s", mqtt->detail[0] != '\0' ? mqtt->detail : mosquitto_strerror(code));
    return false;
}

static bool await_answer(struct mqtt_sink *mqtt, struct wl_error *err)
{
    int64_t deadline_ns = wl_now_ns() + ANSWER_TIMEOUT_NS;
    while (!mqtt->answered) {
        if (wl_now_ns() > deadline_ns || !wl_outbox_wanted(mqtt)) {
            wl_error_set(err, "the broker does not answer");
            return false;
        }
        int code = mosquitto_loop(mqtt->client, WL_OUTBOX_WAIT_NS / WL_MS, 1);
        if (!mqtt->answered && !succeeded(mqtt, code, err))
            return false;
    }
    return true;
}

static int set_tls(const struct mqtt_sink *mqtt)
{
    const char *ca_file = mqtt->config.ca_file;
    int code = MOSQ_ERR_SUCCESS;
    if (ca_file == NULL)
        code = mosquitto_int_option(mqtt->client, MOSQ_OPT_TLS_USE_OS_CERTS, 1);
    /* The library takes no client certificate without also being told of some authority. */
    if (code == MOSQ_ERR_SUCCESS)
        code = mosquitto_tls_set(mqtt->client, ca_file, ca_file == NULL ? "/etc/ssl/certs" : NULL,
                                 mqtt->config.cert_file, mqtt->config.key_file, no_passphrase);
    return code;
}

static bool mqtt_connect(void *sink, struct wl_error *err)
{
    struct mqtt_sink *mqtt = sink;
    mosquitto_destroy(mqtt->client);
    mqtt->answered = false;
    mqtt->refusal = 0;
    mqtt->detail[0] = '\0';
    mqtt->client = mosquitto_new(NULL, true, mqtt);
    if (mqtt->client == NULL)
        return succeeded(mqtt, MOSQ_ERR_ERRNO, err);
    mosquitto_connect_callback_set(mqtt->client, on_connect);
    mosquitto_publish_callback_set(mqtt->client, on_publish);
    mosquitto_log_callback_set(mqtt->client, on_log);

    /* The blocking connect, because only it tries each of a name's addresses. */
    int code = mosquitto_username_pw_set(mqtt->client, mqtt->config.user, mqtt->config.password);
    if (code == MOSQ_ERR_SUCCESS && mqtt->config.tls)
        code = set_tls(mqtt);
    if (code == MOSQ_ERR_SUCCESS)
        code = mosquitto_connect(mqtt->client, mqtt->config.host, mqtt->config.port, KEEP_ALIVE_S);
    if (!succeeded(mqtt, code, err))
        return false;
    fcntl(mosquitto_socket(mqtt->client), F_SETFD, FD_CLOEXEC);
    if (await_answer(mqtt, err))
        return true;
    if (!mqtt->config.tls && mqtt->refusal == 0 && mosquitto_socket(mqtt->client) < 0)
        wl_error_set(err, "the broker hung up; does it expect TLS?");
    return false;
}

static bool mqtt_keep_alive(void *sink, struct wl_error *err)
{
    struct mqtt_sink *mqtt = sink;
    return succeeded(mqtt, mosquitto_loop(mqtt->client, 0, 1), err);
}

static enum wl_delivery mqtt_send(void *sink, const char *text, struct wl_error *err)
{
    struct mqtt_sink *mqtt = sink;
    /* At QoS 0 a write to a broker that has gone would pass for a delivery. */
    if (!mqtt_keep_alive(mqtt, err))
        return WL_DISCONNECTED;
    mqtt->answered = false;
    int code = mosquitto_publish(mqtt->client, NULL, mqtt->config.topic, (int)strlen(text), text,
                                 mqtt->config.qos, false);
    return succeeded(mqtt, code, err) && await_answer(mqtt, err) ? WL_DELIVERED : WL_DISCONNECTED;
}

static void mqtt_destroy(void *sink)
{
    struct mqtt_sink *mqtt = sink;
    if (mqtt->client != NULL && mqtt->answered)
        mosquitto_disconnect(mqtt->client);
    mosquitto_destroy(mqtt->client);
    for (size_t i = 0; i < TEXT_COUNT; i++)
        free(mqtt->texts[i]);
}

static bool is_mqtt_text(const char *text)
{
    size_t len = strlen(text);
    return len > 0 && len <= MQTT_TEXT_MAX_BYTES &&
           mosquitto_validate_utf8(text, (int)len) == MOSQ_ERR_SUCCESS;
}

static enum wl_status check(const struct wl_mqtt_config *config, struct wl_error *err)
{
    if (!is_mqtt_text(config->topic) || mosquitto_pub_topic_check(config->topic) != 0)
        return wl_fail(err, WL_ERR_USAGE,
                       "cannot publish on the topic '%.80s'; it must be text with no + or #",
                       config->topic);
    if (config->user != NULL && !is_mqtt_text(config->user))
        return wl_fail(err, WL_ERR_USAGE, "'%.80s' is not an MQTT user name", config->user);
    if ((config->cert_file == NULL) != (config->key_file == NULL))
        return wl_fail(err, WL_ERR_USAGE, "an MQTT client certificate and its key go together");
    const char *const files[] = {config->ca_file, config->cert_file, config->key_file};
    for (size_t i = 0; i < WL_COUNT(files); i++)
        if (files[i] != NULL && access(files[i], R_OK) != 0)
            return wl_fail(err, WL_ERR_FILE, "cannot read %s: %s", files[i], strerror(errno));
    return WL_OK;
}

enum wl_status wl_mqtt_sink_open(const struct wl_mqtt_config *config, struct wl_outbox **outbox,
                                 struct wl_error *err)
{
    static const struct wl_sink_ops ops = {mqtt_connect, mqtt_keep_alive, mqtt_send, mqtt_destroy};
    enum wl_status status = check(config, err);
    if (status != WL_OK)
        return status;
    struct mqtt_sink mqtt = {.config = *config};
    struct wl_mqtt_config *own = &mqtt.config;
    const char **const texts[TEXT_COUNT] = {&own->host,      &own->topic,    &own->ca_file,
                                            &own->cert_file, &own->key_file, &own->user,
                                            &own->password};
    for (size_t i = 0; i < TEXT_COUNT; i++) {
        if (*texts[i] != NULL && (*texts[i] = mqtt.texts[i] = strdup(*texts[i])) == NULL) {
            mqtt_destroy(&mqtt);
            return wl_fail(err, WL_ERR_FILE, "no memory for telemetry");
        }
    }
    mosquitto_lib_init(); /* never undone: a stuck thread may outlive its owner */
    return wl_outbox_start(&ops, &mqtt, sizeof mqtt, outbox, err);
}
