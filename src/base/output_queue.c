/* The target stays blocking, since O_NONBLOCK would also apply to the shell that shares it. */
#include "wirelag/base/output_queue.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "wirelag/base/clock.h"
#include "wirelag/base/worker.h"

static struct {
    int ends[2];
    int target_fd;
    pthread_t thread;
    atomic_bool copying; /* set before bytes leave the pipe, so that they are always counted */
} queue = {.ends = {-1, -1}};

/* What a target that is gone will not take is dropped. */
static void write_all(const char *bytes, size_t len)
{
    for (size_t at = 0; at < len;) {
        const ssize_t written = write(queue.target_fd, bytes + at, len - at);
        if (written >= 0)
            at += (size_t)written;
        else if (errno == EAGAIN || errno == EINTR)
            poll(&(struct pollfd){queue.target_fd, POLLOUT, 0}, 1, -1);
        else
            return;
    }
}

static void *copy(void *unused)
{
    for (ssize_t len = 1; len > 0; atomic_store(&queue.copying, false)) {
        char bytes[16384];
        poll(&(struct pollfd){queue.ends[0], POLLIN, 0}, 1, -1);
        atomic_store(&queue.copying, true);
        len = read(queue.ends[0], bytes, sizeof bytes);
        write_all(bytes, len > 0 ? (size_t)len : 0);
    }
    return unused;
}

bool wl_output_queue_open(int target_fd)
{
    if (queue.ends[1] >= 0)
        return true;
    if (pipe(queue.ends) != 0)
        return false;
    queue.target_fd = target_fd;
    fcntl(queue.ends[1], F_SETFL, O_NONBLOCK);
    if (wl_worker_start(&queue.thread, copy, NULL) == 0)
        return true;
    close(queue.ends[0]);
    close(queue.ends[1]);
    queue.ends[1] = -1;
    return false;
}

int wl_output_queue_fd(void)
{
    return queue.ends[1];
}

size_t wl_output_queue_backlog(void)
{
    int waiting = 0;
    if (queue.ends[1] >= 0)
        ioctl(queue.ends[0], FIONREAD, &waiting);
    return (size_t)waiting + atomic_load(&queue.copying);
}

bool wl_output_queue_drain(int64_t deadline_ns)
{
    for (int64_t pause_ns = WL_MS; wl_output_queue_backlog() > 0;) {
        if (wl_now_ns() >= deadline_ns)
            return false;
        wl_poll_until(NULL, 0, wl_min_ns(deadline_ns, wl_now_ns() + pause_ns));
        pause_ns = wl_min_ns(2 * pause_ns, 100 * WL_MS);
    }
    return true;
}

void wl_output_queue_close(int64_t deadline_ns)
{
    if (queue.ends[1] < 0 || !wl_output_queue_drain(deadline_ns))
        return;
    close(queue.ends[1]);
    pthread_join(queue.thread, NULL);
    close(queue.ends[0]);
    queue.ends[1] = -1;
}
