/* Linux's TCP options. */
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include "system.h"

static void set_option(int fd, int level, int name, int value)
{
    setsockopt(fd, level, name, &value, sizeof value);
}

void wl_socket_watch_peer(int fd)
{
    enum { IDLE_S = 2, PROBE_INTERVAL_S = 1, GIVE_UP_MS = 5000 };
    set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, IDLE_S);
    set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, PROBE_INTERVAL_S);
    set_option(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, GIVE_UP_MS);
}
