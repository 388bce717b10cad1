#include "wirelag/base/posix_calls.h"

#undef closefrom
#undef pipe2
#undef socket

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>
#include <unistd.h>

#include "wirelag/base/clock.h"

void wl_posix_explicit_bzero(void *memory, size_t size)
{
    volatile uint8_t *bytes = memory;
    for (size_t i = 0; i < size; i++)
        bytes[i] = 0;
}

void *wl_posix_mempcpy(void *to, const void *from, size_t size)
{
    return (char *)memcpy(to, from, size) + size;
}

const void *wl_posix_memrchr(const void *memory, int byte, size_t size)
{
    const unsigned char *bytes = memory;
    while (size-- > 0)
        if (bytes[size] == (unsigned char)byte)
            return bytes + size;
    return NULL;
}

void wl_posix_closefrom(int first_fd)
{
    /* The limit may be a billion, and wirelag's own files are among the first few. */
    enum { FDS_MAX = 4096 };
    for (int fd = first_fd; fd < FDS_MAX; fd++)
        close(fd);
}

void *wl_posix_reallocarray(void *memory, size_t count, size_t size)
{
    if (size != 0 && count > SIZE_MAX / size) {
        errno = ENOMEM;
        return NULL;
    }
    /* What realloc makes of a size of 0 differs from system to system. */
    return realloc(memory, count * size > 0 ? count * size : 1);
}

static _Thread_local struct ordering {
    int (*compare)(const void *, const void *, void *);
    void *context;
} ordering;

static int compare_in_context(const void *first, const void *second)
{
    return ordering.compare(first, second, ordering.context);
}

void wl_posix_qsort_r(void *items, size_t count, size_t size,
                      int (*compare)(const void *, const void *, void *), void *context)
{
    const struct ordering outer = ordering;
    ordering = (struct ordering){compare, context};
    qsort(items, count, size, compare_in_context);
    ordering = outer;
}

static void set_flags(int fd, bool closes_on_exec, bool non_blocking)
{
    if (closes_on_exec)
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    if (non_blocking)
        fcntl(fd, F_SETFL, O_NONBLOCK);
}

int wl_posix_pipe2(int ends[2], int flags)
{
    if (pipe(ends) != 0)
        return -1;
    for (int i = 0; i < 2; i++)
        set_flags(ends[i], (flags & O_CLOEXEC) != 0, (flags & O_NONBLOCK) != 0);
    return 0;
}

int wl_posix_socket(int family, int type, int protocol)
{
    const int fd = socket(family, type & ~(SOCK_CLOEXEC | SOCK_NONBLOCK), protocol);
    if (fd >= 0)
        set_flags(fd, (type & SOCK_CLOEXEC) != 0, (type & SOCK_NONBLOCK) != 0);
    return fd;
}

struct fd_sets {
    fd_set readable;
    fd_set writable;
    int end; /* past the highest */
};

static bool fill_sets(struct fd_sets *sets, const struct pollfd *fds, nfds_t count)
{
    *sets = (struct fd_sets){.end = 0};
    for (const struct pollfd *at = fds; count-- > 0; at++) {
        if (at->fd >= FD_SETSIZE)
            return false;
        if (at->fd < 0)
            continue;
        if ((at->events & POLLIN) != 0)
            FD_SET(at->fd, &sets->readable);
        if ((at->events & POLLOUT) != 0)
            FD_SET(at->fd, &sets->writable);
        sets->end = at->fd >= sets->end ? at->fd + 1 : sets->end;
    }
    return true;
}

/* pselect does the waiting, since poll counts in milliseconds. poll then tells a hang-up from
 * input, except of a device on macOS, which it calls invalid. */
int wl_posix_ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                   const sigset_t *mask)
{
    struct fd_sets sets;
    if (!fill_sets(&sets, fds, count)) {
        errno = EINVAL;
        return -1;
    }
    if (pselect(sets.end, &sets.readable, &sets.writable, NULL, timeout, mask) < 0 ||
        poll(fds, count, 0) < 0)
        return -1;
    int ready = 0;
    for (struct pollfd *at = fds; count-- > 0; at++) {
        if ((at->revents & POLLNVAL) != 0)
            at->revents = (short)((FD_ISSET(at->fd, &sets.readable) ? POLLIN : 0) |
                                  (FD_ISSET(at->fd, &sets.writable) ? POLLOUT : 0));
        ready += at->revents != 0;
    }
    return ready;
}

/* The wait is on the wall clock, so setting that clock back lengthens it. */
int wl_posix_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *lock, clockid_t clock,
                            const struct timespec *until)
{
    struct timespec now;
    struct timespec wall;
    clock_gettime(clock, &now);
    clock_gettime(CLOCK_REALTIME, &wall);
    const int64_t ns = WL_S + wall.tv_nsec + until->tv_nsec - now.tv_nsec;
    wall.tv_sec += until->tv_sec - now.tv_sec + (time_t)(ns / WL_S) - 1;
    wall.tv_nsec = (long)(ns % WL_S);
    return pthread_cond_timedwait(condition, lock, &wall);
}
