/* Events to and from session files. docs/session-format.md describes the format. */
#pragma once

#include "wirelag/base/error.h"
#include "wirelag/model/event.h"

#define WL_SESSION_FORMAT 3
#define WL_SESSION_FIELD_MAX 65536 /* bytes in one cell */
#define WL_SESSION_ROW_MAX 262144  /* bytes in one row */
#define WL_SESSION_COLUMNS_MAX 256

/* ---- Recording ----
 * All calls belong to one thread. A thread of the recorder's own does the writing, so only the
 * calls that say so ever wait for a disk. */

struct wl_recorder;

struct wl_recorder_setup {
    const char *path;    /* or NULL */
    bool force;          /* `path` may be replaced */
    bool trace;          /* keep RX and TX events */
    bool keep;           /* the whole session can be saved at any time */
    size_t memory_bytes; /* for rows that no disk has taken yet; 0 for 64 MiB */
    bool store;          /* with `keep`: also save it in the store, and not in memory alone */
};

struct wl_recorder_status {
    char path[320];           /* of the user's file; printable; empty while there is none */
    char stored[320];         /* the same for the store's, while that one takes every row */
    uint64_t samples;         /* so far */
    uint64_t unsaved_samples; /* in no file, and not about to be */
    uint64_t dropped_rows;    /* that neither a disk nor memory had room for */
    bool saving;              /* a save-as is still copying */
    char problem[512];        /* a sentence while the file, or else the store, fails; or empty */
};

/* Writes the header and the `format` row. Fails with WL_ERR_FILE if `path` cannot be written, or
 * exists without `force`. An old file is left as it is until the first sample, profiler line or
 * traced byte, or until wl_recorder_close. */
enum wl_status wl_recorder_open(const struct wl_recorder_setup *setup,
                                struct wl_recorder **recorder, struct wl_error *err);

void wl_recorder_event(struct wl_recorder *recorder, const struct wl_event *event);

/* Records `cover` in the event's place, or nothing for NULL. The event itself stays in memory, as
 * far as 32 MiB go, for a save-as that reveals it. */
void wl_recorder_withhold(struct wl_recorder *recorder, const struct wl_event *event,
                          const struct wl_event *cover);

/* Sends waiting rows on their way and refreshes the status. Call it several times a second. */
void wl_recorder_tick(struct wl_recorder *recorder);

const struct wl_recorder_status *wl_recorder_status(const struct wl_recorder *recorder);

enum wl_save_result {
    WL_SAVE_DONE,   /* or well under way, while the status says `saving` */
    WL_SAVE_EXISTS, /* nothing was touched: ask, then call again with `force` */
    WL_SAVE_FAILED, /* recording goes on as before */
};

struct wl_save_request {
    const char *path;
    bool force;
    bool reveals; /* the file gets withheld events, later ones too */
};

/* Writes the whole session to `path` and goes on recording there. An old file stays until the copy
 * is whole. Needs `keep`. Waits for at most
 * a quarter of a second; a later failure shows in the status. Sets `err` unless it is DONE. */
enum wl_save_result wl_recorder_save_as(struct wl_recorder *recorder,
                                        struct wl_save_request request, struct wl_error *err);

/* A change to the rows that have the label `from` and a time from `since_ns` on. */
struct wl_relabel {
    const char *from;
    const char *to; /* NULL drops them */
    int64_t since_ns;
};

/* Edits the session, and replaces each of its files by a whole copy. Needs `keep`. Waits for at
 * most half a second. Fails with WL_ERR_FILE, and changes nothing, if a file cannot be replaced or
 * the session does not fit `memory_bytes`. */
enum wl_status wl_recorder_relabel(struct wl_recorder *recorder, const struct wl_relabel *edit,
                                   struct wl_error *err);

/* Gives the session's events so far, withheld ones too. Needs `keep`. Fails with WL_ERR_FILE, and
 * then gives none. */
enum wl_status wl_recorder_play(struct wl_recorder *recorder, struct wl_sink sink,
                                struct wl_error *err);

/* Waits until every row is on the disk, giving up on one that takes nothing for ten seconds. Fails
 * with WL_ERR_FILE if the user's file is incomplete. The status and save-as still work afterwards;
 * after a save-as, call this again to learn how it ended. */
enum wl_status wl_recorder_close(struct wl_recorder *recorder, struct wl_error *err);

/* Closes if that is still to do, and frees. Takes NULL. */
void wl_recorder_free(struct wl_recorder *recorder);

/* Frees a recorder whose run never started: a file that it made is removed, and an old one is left
 * as it was. Once there are samples or profiler lines it is the same as wl_recorder_free. */
void wl_recorder_abandon(struct wl_recorder *recorder);

/* ---- Reading ---- */

/* Every callback gets `sink.context`. All but `sink.emit` may be NULL. */
struct wl_session_reader {
    struct wl_sink sink;

    /* Called at most once, when the rows turn out to have been sorted: forget every event so far,
     * for all of them come again in their first order. Without it, the whole file is loaded into
     * memory before the first event. */
    void (*restart)(void *context);

    /* Called every megabyte or so. `total_bytes` is 0 for a pipe. */
    void (*progress)(void *context, uint64_t done_bytes, uint64_t total_bytes);

    /* A printable sentence that names the file, such as on a torn last row. */
    void (*warn)(void *context, const char *sentence);
};

/* Reads a file, or stdin for "-", and gives its events in the order that they were recorded. Fails
 * with WL_ERR_FILE, naming the line and the cause; events may have been given by then. */
enum wl_status wl_session_read(const char *path, const struct wl_session_reader *reader,
                               struct wl_error *err);

/* The same for a file's bytes in memory. `restart` is never called. */
enum wl_status wl_session_read_memory(const char *name, const void *bytes, size_t len,
                                      const struct wl_session_reader *reader, struct wl_error *err);

/* Whether the start of a file, as UTF-8, holds a session's header row. */
bool wl_session_sniff(const char *text, size_t len);

/* ---- A session in memory, for replay ---- */

struct wl_recording;

/* Uses only `progress`, `warn` and `sink.context` of `reader`, which may be NULL. */
enum wl_status wl_recording_load(const char *path, const struct wl_session_reader *reader,
                                 struct wl_recording **recording, struct wl_error *err);
void wl_recording_free(struct wl_recording *recording);

/* Events are numbered from 0 in play order, which is the order that a live model saw them in. The
 * strings of an event last as long as the recording. */
size_t wl_recording_count(const struct wl_recording *recording);
void wl_recording_event(const struct wl_recording *recording, size_t index, struct wl_event *event);
enum wl_event_kind wl_recording_kind(const struct wl_recording *recording, size_t index);
size_t wl_recording_kind_count(const struct wl_recording *recording, enum wl_event_kind kind);

/* When an event is played; it never goes down with the index. A sample is played once its response
 * is over. Samples from a table with no times are played 100 ms apart. */
int64_t wl_recording_time_ns(const struct wl_recording *recording, size_t index);
int64_t wl_recording_duration_ns(const struct wl_recording *recording);

/* How many events have been played by a time: also the index of the first one after it. */
size_t wl_recording_count_at(const struct wl_recording *recording, int64_t time_ns);

/* The index of the nth sample, from 0; and how many samples come before an index. */
size_t wl_recording_sample_index(const struct wl_recording *recording, size_t nth);
size_t wl_recording_samples_before(const struct wl_recording *recording, size_t index);
