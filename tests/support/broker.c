/* A real mosquitto on loopback. */
#include "broker.h"

#include <netdb.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define SUBSCRIBE "exec mosquitto_sub -h 127.0.0.1 -p %u -i reader -c -q 1 -t '#' "

int loopback_socket(const char *address, int type, uint16_t *port)
{
    const struct addrinfo hints = {.ai_socktype = type, .ai_flags = AI_NUMERICHOST};
    struct addrinfo *found = NULL;
    if (getaddrinfo(address, "0", &hints, &found) != 0)
        return -1;
    char service[8];
    int fd = socket(found->ai_family, type | SOCK_CLOEXEC, 0);
    if (fd >= 0 && bind(fd, found->ai_addr, found->ai_addrlen) == 0 &&
        getsockname(fd, found->ai_addr, &found->ai_addrlen) == 0 &&
        getnameinfo(found->ai_addr, found->ai_addrlen, NULL, 0, service, sizeof service,
                    NI_NUMERICSERV) == 0) {
        *port = (uint16_t)strtoul(service, NULL, 10);
    } else if (fd >= 0) {
        close(fd);
        fd = -1;
    }
    freeaddrinfo(found);
    return fd;
}

uint16_t free_port(int type)
{
    uint16_t port = 0;
    int fd = loopback_socket("127.0.0.1", type, &port);
    if (fd < 0)
        abort();
    close(fd);
    return port;
}

static void must_succeed(struct result result)
{
    if (result.status != 0) {
        fprintf(stderr, "cannot set up the broker: %s\n", result.err);
        abort();
    }
    result_free(&result);
}

static void write_configuration(struct broker *broker)
{
    uint16_t *const ports[] = {&broker->port, &broker->password_port, &broker->certificate_port};
    int held[WL_COUNT(ports)];
    for (size_t i = 0; i < WL_COUNT(ports); i++)
        held[i] = loopback_socket("127.0.0.1", SOCK_STREAM, ports[i]);
    for (size_t i = 0; i < WL_COUNT(ports); i++)
        if (held[i] < 0 || close(held[i]) != 0)
            abort();

    /* Started as root, it would turn into a user who cannot read the scratch folder. */
    char text[1024];
    int len =
        snprintf(text, sizeof text,
                 "per_listener_settings true\nuser root\npersistence true\n"
                 "max_queued_messages 100000\nqueue_qos0_messages true\nset_tcp_nodelay true\n"
                 "listener %u 127.0.0.1\nallow_anonymous true\n"
                 "listener %u 127.0.0.1\ncertfile server.crt\nkeyfile server.key\n"
                 "password_file passwords\n"
                 "listener %u 127.0.0.1\ncertfile server.crt\nkeyfile server.key\n"
                 "cafile client.crt\nrequire_certificate true\nallow_anonymous true\n",
                 broker->port, broker->password_port, broker->certificate_port);
    write_file(scratch_path("mosquitto.conf"), text, (size_t)len);
}

struct broker broker_new(void)
{
    must_succeed(run_shell(
        "rm -f mosquitto.db passwords && "
        "mosquitto_passwd -c -b passwords " BROKER_USER " '" BROKER_PASSWORD "' && "
        "for name in server client; do "
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 "
        "-subj /CN=$name -addext subjectAltName=DNS:localhost -keyout $name.key -out $name.crt "
        "|| exit; done"));
    struct broker broker = {0};
    write_configuration(&broker);

    /* A clean stop saves the subscription, so that even after SIGKILL the broker comes back with it
     * and keeps messages until the subscriber has returned. */
    broker_start(&broker);
    must_succeed(run_shell(SUBSCRIBE "-E", broker.port));
    broker_stop(&broker, SIGTERM);
    broker_start(&broker);
    broker.subscriber = process_start(SUBSCRIBE "-v", broker.port);
    if (!wait_for_text(broker.server.err_path, " as reader "))
        abort();
    return broker;
}

void broker_start(struct broker *broker)
{
    broker->server = process_start("PATH=$PATH:/usr/sbin exec mosquitto -c mosquitto.conf");
    if (!wait_for_text(broker->server.err_path, " running"))
        must_succeed(process_finish(&broker->server, SIGKILL));
}

static void end_process(struct process *process, int signal_number)
{
    if (process->pid == 0)
        return;
    struct result result = process_finish(process, signal_number);
    result_free(&result);
    process->pid = 0;
}

void broker_stop(struct broker *broker, int signal_number)
{
    end_process(&broker->server, signal_number);
}

void broker_free(struct broker *broker)
{
    end_process(&broker->subscriber, SIGKILL);
    end_process(&broker->server, SIGKILL);
}
