/* The extensions of Linux's C library that wirelag uses, made of plain POSIX calls. Where those are
 * all there is, CMake puts this before every source file. So it leaves out the headers that
 * declare everyday names, such as send and link. */
#pragma once

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>

void wl_posix_explicit_bzero(void *memory, size_t size);
void *wl_posix_reallocarray(void *memory, size_t count, size_t size);
void wl_posix_qsort_r(void *items, size_t count, size_t size,
                      int (*compare)(const void *, const void *, void *), void *context);
void *wl_posix_mempcpy(void *to, const void *from, size_t size);
const void *wl_posix_memrchr(const void *memory, int byte, size_t size);
void wl_posix_closefrom(int first_fd);
int wl_posix_pipe2(int ends[2], int flags);
int wl_posix_socket(int family, int type, int protocol);
int wl_posix_ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                   const sigset_t *mask);
int wl_posix_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *lock, clockid_t clock,
                            const struct timespec *until);

/* Some systems have a few of these, and FreeBSD has them as macros. */
#undef explicit_bzero
#undef mempcpy
#undef qsort_r
#undef reallocarray
#define explicit_bzero wl_posix_explicit_bzero
#define reallocarray wl_posix_reallocarray
#define qsort_r wl_posix_qsort_r
#define mempcpy wl_posix_mempcpy
#define memrchr wl_posix_memrchr
#define closefrom wl_posix_closefrom
#define pipe2 wl_posix_pipe2
#define socket wl_posix_socket
#define ppoll wl_posix_ppoll
#define pthread_cond_clockwait wl_posix_cond_clockwait
#define strchrnul(text, byte) ((text) + strcspn((text), (const char[]){(char)(byte), '\0'}))

#ifdef __APPLE__
#define SOCK_CLOEXEC 0x10000000
#define SOCK_NONBLOCK 0x20000000
#define st_ctim st_ctimespec
#define st_mtim st_mtimespec
#endif
