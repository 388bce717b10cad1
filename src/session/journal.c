/* A session's bytes in memory and in the spool, and the threads that write them out. */
#include "journal.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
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

enum { BATCH_BYTES = 256 * 1024, PIPE_WAIT_MS = 50, SECRET_BYTES_MAX = 32 << 20 };

struct secret {
    struct secret *next;
    uint64_t offset; /* of its cover in the journal */
    size_t cover_len;
    size_t len;
    char bytes[];
};

struct journal {
    pthread_mutex_t lock; /* over everything here and in the outlets, but for their batches */
    pthread_cond_t changed;
    unsigned users; /* the owner, and each outlet */
    bool whole;     /* every byte is in memory or in the spool, and is to stay there */
    struct outlet *spool;
    int spool_fd;           /* a second descriptor, to read from for as long as any outlet lives */
    bool spool_cut;         /* by another program, so its offsets are no longer the journal's */
    struct secret *secrets; /* in order */
    struct secret **secrets_end;
    size_t secret_bytes;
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
    uint64_t written;            /* an offset in the journal */
    uint64_t file_bytes;
    struct secret **secret; /* leads to the next one to write; NULL unless it reveals */
    size_t secret_written;
    int64_t moved_ns; /* when it was last not behind, or last wrote something */
    unsigned drains_asked;
    unsigned drains_done;
    size_t row_len; /* so far; these three belong to the thread */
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
    for (struct secret *secret = journal->secrets, *next; secret != NULL; secret = next) {
        next = secret->next;
        free(secret);
    }
    free(journal->bytes);
    free(journal);
}

struct journal *wl_journal_new(size_t memory_bytes, bool keep)
{
    struct journal *journal = malloc(sizeof *journal);
    if (journal == NULL)
        return NULL;
    *journal = (struct journal){.users = 1,
                                .whole = keep,
                                .spool_fd = -1,
                                .secrets_end = &journal->secrets,
                                .limit = memory_bytes};
    pthread_cond_init(&journal->changed, NULL);
    pthread_mutex_init(&journal->lock, NULL);
    return journal;
}

struct outlet *wl_journal_spool(struct journal *journal, int fd)
{
    journal->spool_fd = fd;
    const int writing_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    struct outlet *spool =
        writing_fd >= 0 ? wl_outlet_start(journal, writing_fd, false, false) : NULL;
    pthread_mutex_lock(&journal->lock);
    journal->spool = spool;
    pthread_mutex_unlock(&journal->lock);
    return spool;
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

static void add_secret(struct journal *journal, size_t cover_len, const char *bytes, size_t len)
{
    const size_t size = sizeof(struct secret) + len;
    struct secret *secret = journal->secret_bytes + size <= SECRET_BYTES_MAX ? malloc(size) : NULL;
    if (secret == NULL)
        return;
    *secret = (struct secret){.offset = journal->end, .cover_len = cover_len, .len = len};
    memcpy(secret->bytes, bytes, len);
    *journal->secrets_end = secret;
    journal->secrets_end = &secret->next;
    journal->secret_bytes += size;
}

bool wl_journal_append_secret(struct journal *journal, const struct outlet *current,
                              const char *cover, size_t cover_len, const char *secret,
                              size_t secret_len)
{
    pthread_mutex_lock(&journal->lock);
    const bool fits = journal->end - journal->base + cover_len <= journal->capacity ||
                      make_room(journal, current, cover_len);
    if (fits) {
        if (secret_len > 0)
            add_secret(journal, cover_len, secret, secret_len);
        memcpy(journal->bytes + (journal->end - journal->base), cover, cover_len);
        if ((journal->end + cover_len) / BATCH_BYTES != journal->end / BATCH_BYTES)
            pthread_cond_broadcast(&journal->changed);
        journal->end += cover_len;
    }
    pthread_mutex_unlock(&journal->lock);
    return fits;
}

bool wl_journal_append(struct journal *journal, const struct outlet *current, const char *bytes,
                       size_t len)
{
    return wl_journal_append_secret(journal, current, bytes, len, NULL, 0);
}

bool wl_journal_is_whole(struct journal *journal)
{
    pthread_mutex_lock(&journal->lock);
    const bool whole = journal->whole && !(journal->spool_cut && journal->base > 0);
    pthread_mutex_unlock(&journal->lock);
    return whole;
}

/* NULL if the spool fails. Only the caller's thread changes what is read here, so it needs no lock.
 */
static char *copy_of_bytes(const struct journal *journal)
{
    char *bytes = malloc((size_t)journal->end + 1);
    if (bytes == NULL)
        return NULL;
    const size_t spooled = (size_t)journal->base;
    if (spooled > 0 && pread(journal->spool_fd, bytes, spooled, 0) != (ssize_t)spooled) {
        free(bytes);
        return NULL;
    }
    memcpy(bytes + spooled, journal->bytes, (size_t)journal->end - spooled);
    return bytes;
}

bool wl_journal_each_row(struct journal *journal,
                         bool (*take)(void *context, const struct journal_row *row), void *context)
{
    const bool readable = wl_journal_is_whole(journal) && journal->end <= journal->limit;
    char *bytes = readable ? copy_of_bytes(journal) : NULL;
    bool going = bytes != NULL;
    const struct secret *secret = journal->secrets;
    for (size_t at = 0; going && (at < journal->end || secret != NULL);) {
        struct journal_row row = {.bytes = bytes + at};
        if (secret != NULL && secret->offset == at) {
            row = (struct journal_row){row.bytes, secret->cover_len, secret->bytes, secret->len};
            secret = secret->next;
        } else {
            const char *line_break = memchr(row.bytes, '\n', (size_t)journal->end - at);
            row.len = line_break != NULL ? (size_t)(line_break + 1 - row.bytes) : 0;
        }
        going = row.len + row.secret_len > 0 && take(context, &row);
        at += row.len;
    }
    free(bytes);
    return going;
}

static struct secret *next_secret(const struct outlet *outlet)
{
    return outlet->secret != NULL ? *outlet->secret : NULL;
}

static bool has_more_to_write(const struct outlet *outlet)
{
    return outlet->written < outlet->journal->end || next_secret(outlet) != NULL;
}

/* Rows hold no line breaks of their own, and start with their kind. */
static uint64_t count_samples(struct outlet *outlet, size_t len)
{
    static const char kind[] = "sample,";
    uint64_t samples = 0;
    for (const char *at = outlet->batch, *end = at + len; at < end;) {
        const char *row_end = memchr(at, '\n', (size_t)(end - at));
        const size_t part = (size_t)((row_end != NULL ? row_end + 1 : end) - at);
        if (outlet->row_len == 0)
            outlet->in_sample = true;
        if (outlet->row_len < strlen(kind))
            outlet->in_sample &=
                memcmp(at, kind + outlet->row_len, MIN(part, strlen(kind) - outlet->row_len)) == 0;
        samples += row_end != NULL && outlet->in_sample;
        outlet->row_len = row_end != NULL ? 0 : outlet->row_len + part;
        at += part;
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

/* Fills the batch from one source: a secret, memory or the spool. Called with the lock, which it
 * lets go of for good. Returns the length, or else 0 or -1 with errno set. */
static ssize_t fill_batch(struct outlet *outlet)
{
    struct journal *journal = outlet->journal;
    const struct secret *secret = next_secret(outlet);
    const uint64_t from = outlet->written;
    const uint64_t until = secret != NULL ? secret->offset : journal->end;
    const char *source = NULL;
    uint64_t available = 0;
    if (secret != NULL && from == until) {
        source = secret->bytes + outlet->secret_written;
        available = secret->len - outlet->secret_written;
    } else if (from >= journal->base) {
        source = journal->bytes + (from - journal->base);
        available = until - from;
    } else if (!journal->spool_cut) {
        available = MIN(until, journal->base) - from;
    }
    const size_t len = (size_t)MIN(available, BATCH_BYTES);
    if (source != NULL)
        memcpy(outlet->batch, source, len);
    pthread_mutex_unlock(&journal->lock);
    errno = EIO;
    return source != NULL ? (ssize_t)len
                          : pread(journal->spool_fd, outlet->batch, len, (off_t)from);
}

static void move_on(struct outlet *outlet, struct secret *secret, size_t len)
{
    outlet->file_bytes += len;
    outlet->moved_ns = wl_now_ns();
    if (secret == NULL) {
        outlet->written += len;
        return;
    }
    outlet->secret_written += len;
    if (outlet->secret_written == secret->len) {
        outlet->written += secret->cover_len;
        outlet->secret = &secret->next;
        outlet->secret_written = 0;
    }
}

/* Called with the lock, which it lets go of meanwhile. False if it failed. */
static bool write_some(struct outlet *outlet)
{
    struct journal *journal = outlet->journal;
    struct secret *secret = next_secret(outlet);
    const bool at_secret = secret != NULL && secret->offset == outlet->written;
    const bool must_empty = outlet->must_empty;
    ssize_t count = fill_batch(outlet);
    const bool ready = count > 0 && (!must_empty || ftruncate(outlet->fd, 0) == 0);
    count = ready ? write_batch(outlet, (size_t)count) : -1;
    const int error = count < 0 ? errno : 0;
    const uint64_t samples = count > 0 ? count_samples(outlet, (size_t)count) : 0;

    pthread_mutex_lock(&journal->lock);
    outlet->must_empty = must_empty && !ready;
    if (count > 0) {
        move_on(outlet, at_secret ? secret : NULL, (size_t)count);
        outlet->status.samples += samples;
    }
    /* A nearly full disk takes part of each try: it is well again only once it has taken all. */
    if (error != 0 || !has_more_to_write(outlet))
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
    const bool cut = regular && (uint64_t)file.st_size < outlet->file_bytes;
    if (regular && file.st_nlink == 0)
        outlet->status.loss = "deleted";
    else if (cut)
        outlet->status.loss = "emptied or cut";
    if (cut && outlet == outlet->journal->spool)
        outlet->journal->spool_cut = true;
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
        while (!outlet->quit && !outlet->held && !failed && has_more_to_write(outlet))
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

struct outlet *wl_outlet_start(struct journal *journal, int fd, bool replaces, bool reveals)
{
    struct outlet *outlet = calloc(1, sizeof *outlet);
    int error = ENOMEM;
    if (outlet != NULL) {
        outlet->journal = journal;
        outlet->fd = fd;
        outlet->secret = reveals ? &journal->secrets : NULL;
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
    const bool pending = !outlet->held && has_more_to_write(outlet);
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
        !has_more_to_write(outlet) && outlet->status.error == 0 && outlet->status.loss == NULL;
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
