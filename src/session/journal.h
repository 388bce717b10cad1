/* The bytes of a session on their way to files. Each file has a thread of its own, an outlet, so a
 * disk that stalls holds up neither the caller nor another file. No lock is held during I/O. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct journal;
struct outlet;

/* With `keep`, every byte stays readable, in memory or in the spool. NULL when out of memory. */
struct journal *wl_journal_new(size_t memory_bytes, bool keep);

/* Starts the spool: an outlet of the journal's own, whose file is read back for bytes that have
 * left memory. It then owns `fd`, which must be open for reading too. NULL with errno set. */
struct outlet *wl_journal_spool(struct journal *journal, int fd);

/* Release its outlet first. */
void wl_journal_free(struct journal *journal);

/* Adds whole rows. False if there is no room; `current` may give some up by having written them. */
bool wl_journal_append(struct journal *journal, const struct outlet *current, const char *bytes,
                       size_t len);

/* The same, but an outlet that reveals gets `secret` in place of `cover`, which may be empty. A
 * secret is only ever in memory, and is forgotten if there is no room for it. */
bool wl_journal_append_secret(struct journal *journal, const struct outlet *current,
                              const char *cover, size_t cover_len, const char *secret,
                              size_t secret_len);

/* Whether a new outlet could still be given everything. */
bool wl_journal_is_whole(struct journal *journal);

/* A row, with its line break, and what an outlet that reveals gets in its place. */
struct journal_row {
    const char *bytes; /* may be empty where there is a secret */
    size_t len;
    const char *secret;
    size_t secret_len;
};

/* Gives each row in turn while `take` returns true. False if it did not, or unless the journal is
 * whole and within its memory. Only for the thread that appends. */
bool wl_journal_each_row(struct journal *journal,
                         bool (*take)(void *context, const struct journal_row *row), void *context);

/* Copies the journal to `fd`, which it then owns, from the first byte. An outlet that `replaces`
 * leaves the file alone until wl_outlet_proceed, and then empties it first. NULL with errno set if
 * it cannot start. A failed write is tried again every second. */
struct outlet *wl_outlet_start(struct journal *journal, int fd, bool replaces, bool reveals);
void wl_outlet_proceed(struct outlet *outlet);

struct outlet_status {
    const char *loss; /* such as "deleted", once the file has lost what it was given; or NULL */
    int error;        /* an errno value while writing fails */
    bool stalled;     /* a write has been under way for seconds */
    bool behind;      /* it has yet to reach the end for the first time */
    uint64_t samples; /* whose rows are wholly in the file */
};

struct outlet_status wl_outlet_status(struct outlet *outlet);

/* Waits until everything is written and synchronised, or that has failed, or the deadline has come,
 * or nothing has moved for `patience_ns`. True if everything is written. */
bool wl_outlet_drain(struct outlet *outlet, int64_t deadline_ns, int64_t patience_ns);

/* Ends the thread and closes the file. One that is stuck in a write cleans up after itself. */
void wl_outlet_release(struct outlet *outlet);
