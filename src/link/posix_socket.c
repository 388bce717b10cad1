/* POSIX can ask for keep-alive probes, but leaves their timing to the system. */
#include <sys/socket.h>

#include "system.h"

void wl_socket_watch_peer(int fd)
{
    const int on = 1;
    setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
}
