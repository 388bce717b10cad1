/* Sends each message as one datagram. */
#include "outbox.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct udp_sink {
    char host[256];
    char service[6];
    struct addrinfo *addresses;
    const struct addrinfo *address; /* the one in use */
    int fd;                         /* connected to it, so that refusals are reported; or -1 */
};

static bool udp_resolve(void *sink, struct wl_error *err)
{
    struct udp_sink *udp = sink;
    const struct addrinfo hints = {.ai_socktype = SOCK_DGRAM, .ai_flags = AI_NUMERICSERV};
    if (udp->addresses != NULL)
        return true;
    int failure = getaddrinfo(udp->host, udp->service, &hints, &udp->addresses);
    if (failure != 0) {
        udp->addresses = NULL;
        wl_error_set(err, "cannot find %s: %s", udp->host, gai_strerror(failure));
    }
    udp->address = udp->addresses;
    return failure == 0;
}

/* Returns 0 or an errno. A refusal from this machine is known at once; one from afar fails the next
 * message instead. */
static int send_datagram(struct udp_sink *udp, const char *text)
{
    if (udp->fd < 0) {
        udp->fd = socket(udp->address->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
        if (udp->fd < 0 || connect(udp->fd, udp->address->ai_addr, udp->address->ai_addrlen) != 0)
            return errno;
    }
    int failure = 0;
    socklen_t size = sizeof failure;
    if (send(udp->fd, text, strlen(text), 0) < 0 ||
        getsockopt(udp->fd, SOL_SOCKET, SO_ERROR, &failure, &size) != 0)
        return errno;
    return failure;
}

/* A name such as localhost has several addresses, and the listener may be at any of them. */
static enum wl_delivery udp_send(void *sink, const char *text, struct wl_error *err)
{
    struct udp_sink *udp = sink;
    const struct addrinfo *first = udp->address;
    int cause = 0;
    do {
        int failure = send_datagram(udp, text);
        if (failure == 0)
            return WL_DELIVERED;
        cause = cause == ECONNREFUSED ? cause : failure;
        if (udp->fd >= 0)
            close(udp->fd);
        udp->fd = -1;
        udp->address = udp->address->ai_next != NULL ? udp->address->ai_next : udp->addresses;
    } while (udp->address != first);
    wl_error_set(err, "%s", cause == ECONNREFUSED ? "nothing listens there" : strerror(cause));
    return WL_UNDELIVERABLE;
}

static void udp_destroy(void *sink)
{
    struct udp_sink *udp = sink;
    if (udp->fd >= 0)
        close(udp->fd);
    if (udp->addresses != NULL)
        freeaddrinfo(udp->addresses);
}

enum wl_status wl_udp_sink_open(const char *host, uint16_t port, struct wl_outbox **outbox,
                                struct wl_error *err)
{
    static const struct wl_sink_ops ops = {
        .connect = udp_resolve, .send = udp_send, .destroy = udp_destroy};
    struct udp_sink udp = {.fd = -1};
    wl_text_copy(udp.host, sizeof udp.host, host);
    snprintf(udp.service, sizeof udp.service, "%u", port);
    return wl_outbox_start(&ops, &udp, sizeof udp, outbox, err);
}
