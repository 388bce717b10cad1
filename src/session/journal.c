/* A session's bytes in memory and in the spool, and the threads that write them out. */
#include "journal.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "wirelag/base/clock.h"
#include "wirelag/base/worker.h"

#define WRITE_EVERY_NS (100 * WL_MS)
#define RETRY_EVERY_NS WL_S
#define STALL_NS (2 * WL_S)
#define RELEASE_WAIT_NS (200 * WL_MS)

enum { BATCH_BYTES = 256 * 1024, PIPE_WAIT_MS = 50 };

struct journal {
    pthread_mutex_t lock; /* over everything here and in the outlets, but for their batches */
    pthread_cond_t changed;
    unsigned users; /* the owner, and each outlet */
    bool whole;     /* every byte is in memory or in the spool, and is to stay there */
    struct outlet *spool;
    int spool_fd; /* a second descriptor, to read from for as long as any outlet lives */
    size_t limit;
    char *bytes; /* from offset `base` to `end` */
    size_t capacity;
    uint64_t base;
    uint64_t end;
};

struct outlet {
    struct journal *journal;
    pthread_t thread;
    int fd;
    bool held;
    bool must_empty;
    bool quit;
    bool ended;
    bool orphan;
    bool caught_up;
    struct outlet_status status; /* but for `stalled` and `behind`, which are worked out */
    uint64_t written;
    int64_t moved_ns; /* when it was last not behind, or last wrote something */
    unsigned drains_asked;
    unsigned drains_done;
    bool mid_row; /* these three belong to the thread */
    bool in_sample;
    char batch[BATCH_BYTES];
};

/* Unlocks, and frees the journal after its last user. */
static void leave(struct journal *journal)
{
    const bool last = --journal->users == 0;
    pthread_mutex_unlock(&journal->lock);
    if (!last)
        return;
    if (journal->spool_fd >= 0)
        close(journal->spool_fd);
    pthread_cond_destroy(&journal->changed);
    pthread_mutex_destroy(&journal->lock);
    free(journal->bytes);
    free(journal);
}

/* A file with no name, or -1. /var/tmp comes before /tmp, which is often memory itself. */
static int open_spool(void)
{
    const char *const folders[] = {getenv("TMPDIR"), "/var/tmp", "/tmp"};
    for (size_t i = 0; i < WL_COUNT(folders); i++) {
        char path[PATH_MAX];
        if (folders[i] == NULL || folders[i][0] == '\0' ||
            snprintf(path, sizeof path, "%s/wirelag-XXXXXX", folders[i]) >= (int)sizeof path)
            continue;
        const int fd = mkstemp(path);
        if (fd >= 0) {
            unlink(path);
            fcntl(fd, F_SETFD, FD_CLOEXEC);
            return fd;
        }
    }
    return -1;
}

struct journal *wl_journal_new(size_t memory_bytes, bool keep)
{
    struct journal *journal = malloc(sizeof *journal);
    if (journal == NULL)
        return NULL;
    const int spool_fd = keep ? open_spool() : -1;
    *journal =
        (struct journal){.users = 1, .whole = keep, .spool_fd = spool_fd, .limit = memory_bytes};
    pthread_cond_init(&journal->changed, NULL);
    pthread_mutex_init(&journal->lock, NULL);
    const int writing_fd = spool_fd >= 0 ? fcntl(spool_fd, F_DUPFD_CLOEXEC, 0) : -1;
    if (writing_fd >= 0)
        journal->spool = wl_outlet_start(journal, writing_fd, false);
    return journal;
}

void wl_journal_free(struct journal *journal)
{
    if (journal == NULL)
        return;
    wl_outlet_release(journal->spool);
    pthread_mutex_lock(&journal->lock);
    leave(journal);
}

static void forget_before(struct journal *journal, uint64_t offset)
{
    if (offset <= journal->base)
        return;
    memmove(journal->bytes, journal->bytes + (offset - journal->base),
            (size_t)(journal->end - offset));
    journal->base = offset;
}

static bool make_room(struct journal *journal, const struct outlet *current, size_t len)
{
    const uint64_t in_file = current != NULL ? current->written : 0;
    const uint64_t in_spool = journal->spool != NULL ? journal->spool->written : 0;
    forget_before(journal, journal->whole ? in_spool : in_file);
    /* A file that is doing well matters more than being able to save a second copy. */
    if (journal->end - journal->base + len > journal->limit && in_file > journal->base &&
        current->status.loss == NULL) {
        journal->whole = false;
        forget_before(journal, in_file);
    }

    const size_t needed = (size_t)(journal->end - journal->base) + len;
    const size_t capacity = MIN(2 * needed + BATCH_BYTES, journal->limit);
    if (2 * needed > journal->capacity && capacity > journal->capacity) {
        char *bytes = realloc(journal->bytes, capacity);
        if (bytes != NULL) {
            journal->bytes = bytes;
            journal->capacity = capacity;
        }
    }
    return needed <= journal->capacity;
}

bool wl_journal_append(struct journal *journal, const struct outlet *current, const char *bytes,
                       size_t len)
{
    pthread_mutex_lock(&journal->lock);
    const bool fits =
        journal->end - journal->base + len <= journal->capacity || make_room(journal, current, len);
    if (fits) {
        memcpy(journal->bytes + (journal->end - journal->base), bytes, len);
        if ((journal->end + len) / BATCH_BYTES != journal->end / BATCH_BYTES)
            pthread_cond_broadcast(&journal->changed);
        journal->end += len;
    }
    pthread_mutex_unlock(&journal->lock);
    return fits;
}

/* Only the owner's thread touches this, so it needs no lock. */
bool wl_journal_is_whole(const struct journal *journal)
{
    return journal->whole;
}

/* Rows hold no line breaks of their own, and only a sample's starts with an s. */
static uint64_t count_samples(struct outlet *outlet, size_t len)
{
    uint64_t samples = 0;
    for (const char *at = outlet->batch, *end = at + len; at < end;) {
        if (!outlet->mid_row)
            outlet->in_sample = *at == 's';
        const char *row_end = memchr(at, '\n', (size_t)(end - at));
        outlet->mid_row = row_end == NULL;
        samples += row_end != NULL && outlet->in_sample;
        at = row_end != NULL ? row_end + 1 : end;
    }
    return samples;
}

/* Returns the bytes written, which are none while a pipe is full, or -1 with errno set. */
static ssize_t write_batch(struct outlet *outlet, size_t len)
{
    const ssize_t count = write(outlet->fd, outlet->batch, len);
    if (count >= 0 || (errno != EAGAIN && errno != EINTR))
        return count;
    poll(&(struct pollfd){.fd = outlet->fd, .events = POLLOUT}, 1, PIPE_WAIT_MS);
    return 0;
}

/* Called with the lock, which it lets go of meanwhile. False if it failed. */
static bool write_some(struct outlet *outlet)
{
    struct journal *journal = outlet->journal;
    const uint64_t from = outlet->written;
    const bool in_memory = from >= journal->base;
    const uint64_t available = (in_memory ? journal->end : journal->base) - from;
    ssize_t count = (ssize_t)MIN(available, BATCH_BYTES);
    if (in_memory)
        memcpy(outlet->batch, journal->bytes + (from - journal->base), (size_t)count);
    const bool must_empty = outlet->must_empty;
    pthread_mutex_unlock(&journal->lock);

    errno = EIO;
    if (!in_memory)
        count = pread(journal->spool_fd, outlet->batch, (size_t)count, (off_t)from);
    const bool ready = count > 0 && (!must_empty || ftruncate(outlet->fd, 0) == 0);
    count = ready ? write_batch(outlet, (size_t)count) : -1;
    const int error = count < 0 ? errno : 0;
    const uint64_t samples = count > 0 ? count_samples(outlet, (size_t)count) : 0;

    pthread_mutex_lock(&journal->lock);
    outlet->must_empty = must_empty && !ready;
    if (count > 0) {
        outlet->written += (uint64_t)count;
        outlet->status.samples += samples;
        outlet->moved_ns = wl_now_ns();
    }
    /* A nearly full disk takes part of each try: it is well again only once it has taken all. */
    if (error != 0 || outlet->written == journal->end)
        outlet->status.error = error;
    return error == 0;
}

/* Some file systems report a full disk only now. Pipes and devices have nothing to report. */
static void synchronise(struct outlet *outlet)
{
    pthread_mutex_unlock(&outlet->journal->lock);
    const int error = fsync(outlet->fd) == 0 ? 0 : errno;
    pthread_mutex_lock(&outlet->journal->lock);
    if (error == ENOSPC || error == EDQUOT || error == EIO)
        outlet->status.error = error;
}

/* Writing to a deleted or emptied file succeeds. Files are appended to, so one that was cut stays
 * shorter than what was written. */
static void notice_loss(struct outlet *outlet)
{
    struct stat file;
    pthread_mutex_unlock(&outlet->journal->lock);
    const bool regular = fstat(outlet->fd, &file) == 0 && S_ISREG(file.st_mode);
    pthread_mutex_lock(&outlet->journal->lock);
    if (regular && file.st_nlink == 0)
        outlet->status.loss = "deleted";
    else if (regular && (uint64_t)file.st_size < outlet->written)
        outlet->status.loss = "emptied or cut";
}

static void *run_outlet(void *context)
{
    struct outlet *outlet = context;
    struct journal *journal = outlet->journal;
    pthread_mutex_lock(&journal->lock);
    while (!outlet->quit) {
        const unsigned asked = outlet->drains_asked;
        bool failed = false;
        notice_loss(outlet);
        while (!outlet->quit && !outlet->held && !failed && outlet->written < journal->end)
            failed = !write_some(outlet);
        outlet->caught_up = outlet->caught_up || (!failed && !outlet->held);
        if (asked != outlet->drains_done) {
            if (!failed && !outlet->quit)
                synchronise(outlet);
            outlet->drains_done = asked;
            pthread_cond_broadcast(&journal->changed);
        }
        if (!outlet->quit && outlet->drains_asked == asked)
            wl_condition_wait(&journal->changed, &journal->lock,
                              wl_now_ns() + (failed ? RETRY_EVERY_NS : WRITE_EVERY_NS));
        if (!failed)
            outlet->moved_ns = wl_now_ns();
    }
    pthread_mutex_unlock(&journal->lock);
    close(outlet->fd);
    pthread_mutex_lock(&journal->lock);
    outlet->ended = true;
    pthread_cond_broadcast(&journal->changed);
    if (outlet->orphan)
        free(outlet);
    leave(journal);
    return NULL;
}

struct outlet *wl_outlet_start(struct journal *journal, int fd, bool replaces)
{
    struct outlet *outlet = calloc(1, sizeof *outlet);
    int error = ENOMEM;
    if (outlet != NULL) {
        outlet->journal = journal;
        outlet->fd = fd;
        outlet->held = outlet->must_empty = replaces;
        outlet->moved_ns = wl_now_ns();
        pthread_mutex_lock(&journal->lock);
        error = wl_worker_start(&outlet->thread, run_outlet, outlet);
        journal->users += error == 0;
        pthread_mutex_unlock(&journal->lock);
    }
    if (error == 0)
        return outlet;
    close(fd);
    free(outlet);
    errno = error;
    return NULL;
}

void wl_outlet_proceed(struct outlet *outlet)
{
    pthread_mutex_lock(&outlet->journal->lock);
    outlet->held = false;
    pthread_cond_broadcast(&outlet->journal->changed);
    pthread_mutex_unlock(&outlet->journal->lock);
}

struct outlet_status wl_outlet_status(struct outlet *outlet)
{
    pthread_mutex_lock(&outlet->journal->lock);
    const bool pending = !outlet->held && outlet->written < outlet->journal->end;
    struct outlet_status status = outlet->status;
    status.stalled = pending && wl_now_ns() - outlet->moved_ns > STALL_NS;
    status.behind = pending && !outlet->caught_up;
    pthread_mutex_unlock(&outlet->journal->lock);
    return status;
}

bool wl_outlet_drain(struct outlet *outlet, int64_t deadline_ns, int64_t patience_ns)
{
    struct journal *journal = outlet->journal;
    const int64_t start_ns = wl_now_ns();
    pthread_mutex_lock(&journal->lock);
    const unsigned asked = ++outlet->drains_asked;
    outlet->held = false;
    pthread_cond_broadcast(&journal->changed);
    while (outlet->drains_done != asked) {
        const int64_t until_ns =
            wl_min_ns(deadline_ns, wl_max_ns(start_ns, outlet->moved_ns) + patience_ns);
        if (wl_now_ns() >= until_ns)
            break;
        wl_condition_wait(&journal->changed, &journal->lock, until_ns);
    }
    const bool written =
        outlet->written == journal->end && outlet->status.error == 0 && outlet->status.loss == NULL;
    pthread_mutex_unlock(&journal->lock);
    return written;
}

void wl_outlet_release(struct outlet *outlet)
{
    if (outlet == NULL)
        return;
    struct journal *journal = outlet->journal;
    const pthread_t thread = outlet->thread;
    const int64_t deadline_ns = wl_now_ns() + RELEASE_WAIT_NS;
    pthread_mutex_lock(&journal->lock);
    outlet->quit = true;
    pthread_cond_broadcast(&journal->changed);
    while (!outlet->ended && wl_now_ns() < deadline_ns)
        wl_condition_wait(&journal->changed, &journal->lock, deadline_ns);
    const bool ended = outlet->ended;
    outlet->orphan = !ended;
    pthread_mutex_unlock(&journal->lock);
    if (ended) {
        pthread_join(thread, NULL);
        free(outlet);
    } else {
        pthread_detach(thread);
    }
}
