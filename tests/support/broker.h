/* A real mosquitto on loopback, with a subscriber whose session outlives restarts. Any failure to
 * set up aborts. */
#pragma once

#include <stdint.h>

#include "process.h"

#define BROKER_USER "lab"
#define BROKER_PASSWORD "correct horse"

/* Its TLS certificate is for localhost alone, and is its own authority: server.crt in the scratch
 * folder. It trusts client.crt, whose key is client.key. */
struct broker {
    uint16_t port;
    uint16_t password_port;    /* TLS and a login */
    uint16_t certificate_port; /* TLS and a client certificate */
    struct process server;
    struct process subscriber; /* prints "TOPIC MESSAGE" lines */
};

struct broker broker_new(void);
void broker_stop(struct broker *broker, int signal_number);
void broker_start(struct broker *broker);
void broker_free(struct broker *broker);

/* A socket bound to a free port of a numeric loopback address; -1 if there is no such address. */
int loopback_socket(const char *address, int type, uint16_t *port);
uint16_t free_port(int type);
