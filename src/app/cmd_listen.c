/* wirelag listen: prints the interval statistics that arrive over UDP. */
#include <errno.h>
#include <inttypes.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "commands.h"
#include "wirelag/base/clock.h"
#include "wirelag/telemetry/telemetry.h"

#define SOCKETS_MAX 8
#define PATTERNS_MAX 64
#define LOOK_FOR_SIGNAL_NS (500 * WL_MS)

struct listener {
    struct pollfd sockets[SOCKETS_MAX];
    size_t socket_count;
    char addresses[256]; /* those bound, for the user */
    const char *patterns[PATTERNS_MAX];
    struct wl_listener_filter filter;
    uint64_t heard[WL_HEARD_COUNT];
};

/* Returns 0 or an errno. */
static int bind_one(struct listener *listener, const struct addrinfo *address)
{
    char host[INET6_ADDRSTRLEN + 32] = "", known[sizeof host + 2];
    getnameinfo(address->ai_addr, address->ai_addrlen, host, sizeof host, NULL, 0, NI_NUMERICHOST);
    snprintf(known, sizeof known, " %s,", host);
    if (strstr(listener->addresses, known) != NULL)
        return 0;
    int fd = socket(address->ai_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return errno;
    if (bind(fd, address->ai_addr, address->ai_addrlen) != 0) {
        int failure = errno;
        close(fd);
        return failure;
    }
    listener->sockets[listener->socket_count++] = (struct pollfd){.fd = fd, .events = POLLIN};
    wl_text_append(listener->addresses, sizeof listener->addresses, "%s", known);
    return 0;
}

/* With no host it takes the loopback addresses, of whichever families this machine has. */
static enum wl_status bind_all(struct listener *listener, const char *host, const char *port,
                               struct wl_error *err)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_DGRAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *addresses = NULL;
    int failure = getaddrinfo(host, port, &hints, &addresses);
    const char *name = host != NULL ? host : "loopback";
    if (failure != 0)
        return wl_fail(err, WL_ERR_LINK, "cannot find %s: %s", name, gai_strerror(failure));
    bool fatal = false;
    for (const struct addrinfo *address = addresses;
         address != NULL && !fatal && listener->socket_count < SOCKETS_MAX;
         address = address->ai_next) {
        failure = bind_one(listener, address);
        fatal = failure != 0 && failure != EAFNOSUPPORT && failure != EADDRNOTAVAIL;
    }
    freeaddrinfo(addresses);
    if (fatal || listener->socket_count == 0)
        return wl_fail(err, WL_ERR_LINK, "cannot listen on %s, UDP port %s: %s", name, port,
                       strerror(failure));
    return WL_OK;
}

static void receive(struct listener *listener, int fd)
{
    char datagram[65536];
    ssize_t len = recv(fd, datagram, sizeof datagram, 0);
    if (len < 0)
        return;
    enum wl_heard heard = wl_listener_print(stdout, &listener->filter, datagram, (size_t)len);
    if (listener->heard[heard]++ == 0 && heard == WL_HEARD_MALFORMED)
        wl_say("passed over a malformed datagram; any more are only counted");
}

static enum wl_status print_until_stopped(struct listener *listener, struct wl_error *err)
{
    while (wl_signals_count() == 0) {
        if (wl_poll_until(listener->sockets, listener->socket_count,
                          wl_now_ns() + LOOK_FOR_SIGNAL_NS) <= 0)
            continue;
        for (size_t i = 0; i < listener->socket_count; i++)
            if (listener->sockets[i].revents != 0)
                receive(listener, listener->sockets[i].fd);
        if (fflush(stdout) == 0)
            continue;
        if (errno != EPIPE && errno != EINTR)
            return wl_fail(err, WL_ERR_FILE, "cannot print: %s", strerror(errno));
        clearerr(stdout); /* a reader such as head has had enough */
        break;
    }
    fprintf(stderr, "%" PRIu64 " shown, %" PRIu64 " filtered out, %" PRIu64 " malformed\n",
            listener->heard[WL_HEARD_SHOWN], listener->heard[WL_HEARD_FILTERED],
            listener->heard[WL_HEARD_MALFORMED]);
    return WL_OK;
}

static enum wl_status run_listen(struct wl_args *args, struct wl_error *err)
{
    if (!wl_arg_given(args, "port"))
        return wl_fail(err, WL_ERR_USAGE, "say which port to listen on, as in -p 8888");
    if (wl_arg_nth(args, "stat", PATTERNS_MAX) != NULL)
        return wl_fail(err, WL_ERR_USAGE, "--stat can be given at most %d times", PATTERNS_MAX);
    struct listener listener = {0};
    size_t count = 0;
    for (const char *pattern; (pattern = wl_arg_nth(args, "stat", count)) != NULL;)
        listener.patterns[count++] = pattern;
    listener.filter = (struct wl_listener_filter){
        wl_arg_text(args, "measurement"), wl_arg_text(args, "class"), listener.patterns, count};
    char port[24];
    snprintf(port, sizeof port, "%" PRIu64, wl_arg_count(args, "port"));

    wl_signals_catch();
    wl_signals_end_blocked_output();
    enum wl_status status = bind_all(&listener, wl_arg_text(args, "bind"), port, err);
    if (status == WL_OK) {
        fprintf(stderr, "listening on%s UDP port %s\n", listener.addresses, port);
        status = print_until_stopped(&listener, err);
    }
    for (size_t i = 0; i < listener.socket_count; i++)
        close(listener.sockets[i].fd);
    return status;
}

static const struct wl_option options[] = {
    {"port", 'p', WL_OPTION_COUNT, "PORT", .help = "the port to listen on", .min = 1, .max = 65535},
    {"bind", 0, WL_OPTION_TEXT, "ADDRESS",
     .help = "listen there instead of on loopback; 0.0.0.0 or :: for every interface"},
    {"measurement", 'm', WL_OPTION_TEXT, "NAME", .help = "show only this board",
     .command_line_only = true},
    {"class", 't', WL_OPTION_TEXT, "CLASS", .help = "show only this traffic class, such as typing"},
    {"stat", 's', WL_OPTION_TEXT, "NAME", .help = "show only these statistics", .repeats = true},
    {0},
};

static const struct wl_option_group group = {"Listening", options};

const struct wl_command wl_cmd_listen = {
    .name = "listen",
    .summary = "print the statistics that --json-udp sends",
    .description = "Prints each message that arrives until interrupted, then says how many there "
                   "were. The three filters take shell patterns. A malformed datagram is counted "
                   "and passed over.",
    .example = "wirelag listen -p 8888 -m bench1 -t typing -s FramesSent -s 'RoundTrip*'",
    .groups = {&group},
    .run = run_listen,
};
