/* A link to a board behind a raw TCP server, such as ser2net or QEMU. Acknowledgements are left
 * to the kernel, as a terminal program leaves them, so that a server with Nagle's algorithm on is
 * as slow here as it is for the user. */
#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common.h"
#include "kinds.h"
#include "system.h"
#include "wirelag/base/address.h"
#include "wirelag/base/clock.h"

#define CONNECT_NS (5 * WL_S)
#define RECONNECT_NS WL_S
#define TURN_AWAY_NS (100 * WL_MS)
#define LINGER_NS (200 * WL_MS)

struct tcp_link {
    struct wl_link link;
    struct addrinfo *addresses; /* looked up once, since a look-up has no time limit */
    size_t greeting_len;
    uint8_t greeting[4096]; /* what came while the connection was being checked, for the reads */
};

static void tcp_wait(struct wl_link *link, int wake_fd, int64_t deadline_ns)
{
    if (((struct tcp_link *)link)->greeting_len == 0)
        wl_link_poll(link, POLLIN, wake_fd, deadline_ns);
}

static ssize_t after_error(struct wl_link *link, int error)
{
    if (error == EAGAIN || error == EINTR)
        return 0;
    const bool closed = error == 0 || error == EPIPE || error == ECONNRESET;
    return wl_link_down(link, closed ? "closed the connection" : "can no longer be reached");
}

static ssize_t receive(struct wl_link *link, uint8_t *bytes, size_t size)
{
    const ssize_t len = recv(link->fd, bytes, size, 0);
    return len > 0 ? len : after_error(link, len == 0 ? 0 : errno);
}

static ssize_t tcp_read(struct wl_link *link, uint8_t *bytes, size_t size)
{
    struct tcp_link *tcp = (struct tcp_link *)link;
    if (tcp->greeting_len == 0)
        return receive(link, bytes, size);
    const size_t len = size < tcp->greeting_len ? size : tcp->greeting_len;
    memcpy(bytes, tcp->greeting, len);
    tcp->greeting_len -= len;
    memmove(tcp->greeting, tcp->greeting + len, tcp->greeting_len);
    return (ssize_t)len;
}

static ssize_t tcp_write(struct wl_link *link, const uint8_t *bytes, size_t len)
{
    const ssize_t written = send(link->fd, bytes, len, MSG_NOSIGNAL);
    return written >= 0 ? written : after_error(link, errno);
}

static void tcp_release(struct wl_link *link)
{
    if (link->fd < 0)
        return;
    /* Closing over unread input resets the connection, which can cost the server the last keys. */
    shutdown(link->fd, SHUT_WR);
    for (const int64_t deadline_ns = wl_now_ns() + LINGER_NS; wl_now_ns() < deadline_ns;) {
        uint8_t unwanted[4096];
        if (wl_link_poll(link, POLLIN, -1, deadline_ns) &&
            recv(link->fd, unwanted, sizeof unwanted, 0) <= 0)
            break;
    }
    close(link->fd);
    link->fd = -1;
}

/* Returns 0 or an error number. */
static int connect_by(int fd, const struct addrinfo *address, int64_t deadline_ns)
{
    const int on = 1;
    if (setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
        (connect(fd, address->ai_addr, address->ai_addrlen) != 0 && errno != EINPROGRESS))
        return errno;
    struct pollfd connection = {.fd = fd, .events = POLLOUT};
    if (wl_poll_until(&connection, 1, deadline_ns) <= 0)
        return wl_now_ns() < deadline_ns ? EINTR : ETIMEDOUT;
    int error = 0;
    socklen_t size = sizeof error;
    return getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &size) == 0 ? error : errno;
}

/* Gives each address an equal share of the time. Returns 0 or an error number. */
static int connect_any(struct tcp_link *tcp, int64_t limit_ns)
{
    int64_t count = 0;
    for (const struct addrinfo *at = tcp->addresses; at != NULL; at = at->ai_next)
        count++;
    int error = EHOSTUNREACH;
    for (const struct addrinfo *at = tcp->addresses; at != NULL; at = at->ai_next) {
        const int fd = socket(at->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        const int result = fd < 0 ? errno : connect_by(fd, at, wl_now_ns() + limit_ns / count);
        if (result == 0) {
            tcp->link.fd = fd;
            return 0;
        }
        if (fd >= 0)
            close(fd);
        /* A refusal says more than another address family's lack of a route. */
        if (error != ECONNREFUSED)
            error = result;
    }
    return error;
}

/* Adds to the greeting until it has `enough` bytes, or the deadline. False if the server hung up.
 */
static bool hear_greeting(struct tcp_link *tcp, size_t enough, int64_t deadline_ns)
{
    while (tcp->greeting_len < enough && wl_now_ns() < deadline_ns) {
        wl_link_poll(&tcp->link, POLLIN, -1, deadline_ns);
        const ssize_t len = receive(&tcp->link, tcp->greeting + tcp->greeting_len,
                                    sizeof tcp->greeting - tcp->greeting_len);
        if (len == WL_LINK_DOWN)
            return false;
        tcp->greeting_len += (size_t)len;
    }
    return true;
}

/* A Telnet server opens with an offer or a request: IAC, then WILL, WONT, DO or DONT. */
bool wl_tcp_link_speaks_telnet(struct wl_link *link, int64_t deadline_ns)
{
    enum { IAC = 255, WILL = 251, DONT = 254 };
    struct tcp_link *tcp = (struct tcp_link *)link;
    hear_greeting(tcp, 2, deadline_ns);
    return tcp->greeting_len >= 2 && tcp->greeting[0] == IAC && tcp->greeting[1] >= WILL &&
           tcp->greeting[1] <= DONT;
}

static enum wl_status take_connection(struct wl_link *link, int64_t limit_ns, struct wl_error *err)
{
    struct tcp_link *tcp = (struct tcp_link *)link;
    const int error = connect_any(tcp, limit_ns);
    if (error != 0)
        return wl_fail(err, WL_ERR_LINK, "cannot connect to %s: %s%s", link->info.device,
                       strerror(error),
                       error == ECONNREFUSED ? "; is the server running, and on that port?" : "");
    /* ser2net accepts even when its port is missing or taken, then says so and hangs up. */
    tcp->greeting_len = 0;
    if (!hear_greeting(tcp, sizeof tcp->greeting, wl_now_ns() + TURN_AWAY_NS)) {
        char words[120] = "";
        tcp_read(link, (uint8_t *)words, sizeof words - 1);
        words[strcspn(words, "\r\n")] = '\0';
        tcp_release(link);
        return wl_fail(err, WL_ERR_LINK, "%s hung up at once%s%s; check the port on the server",
                       link->info.device, words[0] != '\0' ? ", saying: " : "", words);
    }
    wl_socket_watch_peer(link->fd);
    wl_text_copy(link->info.warning, sizeof link->info.warning,
                 wl_tcp_link_speaks_telnet(link, 0)
                     ? "the server speaks Telnet, which adds and changes bytes; use --port "
                       "rfc2217://HOST:PORT, or set it to raw TCP"
                     : "");
    return WL_OK;
}

static enum wl_status tcp_reopen(struct wl_link *link, struct wl_error *err)
{
    return take_connection(link, RECONNECT_NS, err);
}

static void tcp_close(struct wl_link *link)
{
    struct tcp_link *tcp = (struct tcp_link *)link;
    tcp_release(link);
    if (tcp->addresses != NULL)
        freeaddrinfo(tcp->addresses);
    free(tcp);
}

enum wl_status wl_tcp_link_open(const struct wl_link_config *config, struct wl_link **link,
                                struct wl_error *err)
{
    static const struct wl_link_ops ops = {
        .wait = tcp_wait,
        .read = tcp_read,
        .write = tcp_write,
        .close = tcp_close,
        .release = tcp_release,
        .reopen = tcp_reopen,
    };
    struct wl_address address;
    const char *scheme_end = config->kind == WL_LINK_PORT ? strstr(config->address, "://") : NULL;
    const char *host_and_port = scheme_end != NULL ? scheme_end + strlen("://") : config->address;
    if (wl_address_parse(host_and_port, 0, &address, err) != WL_OK)
        return WL_ERR_USAGE;
    struct tcp_link *tcp = wl_link_new(sizeof *tcp, &ops, config->address, &config->line, err);
    if (tcp == NULL)
        return WL_ERR_LINK;
    tcp->link.info.can_reopen = true;
    tcp->link.info.over_network = true;

    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    const int found = getaddrinfo(address.host, address.service, &hints, &tcp->addresses);
    enum wl_status status = WL_ERR_LINK;
    if (found == 0)
        status = take_connection(&tcp->link, CONNECT_NS, err);
    else
        wl_error_set(err, "cannot find the host '%s': %s", address.host, gai_strerror(found));
    if (status == WL_OK)
        *link = &tcp->link;
    else
        tcp_close(&tcp->link);
    return status;
}
