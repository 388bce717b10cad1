/* Records a session: opens files without harming old ones, and says how the writing is going. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "columns.h"
#include "journal.h"
#include "relabel.h"
#include "wirelag/base/file.h"
#include "wirelag/base/phrase.h"
#include "wirelag/session/store.h"

#define DEFAULT_MEMORY_BYTES ((size_t)64 << 20)
#define SAVE_WAIT_NS (250 * WL_MS)
#define PATIENCE_NS (10 * WL_S)

/* Escaped, this many bytes still fit the 32,767 characters of a spreadsheet's cell. */
enum { TRACE_BYTES_MAX = 8000 };

struct file {
    struct outlet *outlet; /* NULL while there is no file */
    bool made;
    bool reveals;
    int error; /* of putting the draft in place */
    struct stat identity;
    char path[PATH_MAX];
    struct wl_replacement replacement; /* has a draft while a save-as is copying over an old file */
};

struct wl_recorder {
    struct journal *journal;
    struct file file;
    struct outlet *stored; /* the journal's spool; NULL unless there is a file in the store */
    char stored_path[PATH_MAX];
    struct wl_replacement stored_replacement; /* has a draft while an edit is being copied */
    size_t memory_bytes;
    struct wl_error store_failure; /* why there is none, if one was asked for */
    bool trace;
    bool started;
    bool saved_as;
    bool closed;
    uint64_t rows;
    bool unreported_drops;
    int64_t last_time_ns;
    struct wl_recorder_status status;
    char row[WL_SESSION_ROW_MAX];
    char cover[WL_SESSION_ROW_MAX];
};

static bool names_file(const char *path, const struct file *file)
{
    struct stat now;
    return stat(path, &now) == 0 && now.st_dev == file->identity.st_dev &&
           now.st_ino == file->identity.st_ino;
}

static void remove_if_made(struct file *file)
{
    wl_replacement_discard(&file->replacement);
    if (file->made && names_file(file->path, file))
        unlink(file->path);
}

static enum wl_save_result cannot_write(const char *path, const char *cause, struct wl_error *err)
{
    wl_error_set(err, "cannot write %s: %s", path, cause);
    return WL_SAVE_FAILED;
}

/* Pipes and devices such as /dev/null hold nothing that could be lost, so they need no `force`. A
 * save-as, whose `file` is not yet the recorder's, replaces an old file only by a whole copy. */
static enum wl_save_result open_file(struct wl_recorder *recorder, const char *path, bool force,
                                     struct file *file, struct wl_error *err)
{
    const int flags = O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK;
    if (path[0] == '\0' || strcmp(path, "-") == 0)
        return cannot_write("the session", "it needs a file name, such as run.csv", err);
    if (!wl_text_copy(file->path, sizeof file->path, path))
        return cannot_write("the session", strerror(ENAMETOOLONG), err);
    if (wl_is_standard_stream(path))
        return cannot_write(path, "standard output or standard error goes there too", err);
    int fd = open(path, flags | O_CREAT | O_EXCL, file->reveals ? 0600 : 0666);
    file->made = fd >= 0;
    if (!file->made && errno == EEXIST)
        fd = open(path, flags | (force ? O_CREAT : 0), 0666);
    if (fd < 0)
        return cannot_write(path, errno == ENXIO ? "nothing reads from it" : strerror(errno), err);

    fstat(fd, &file->identity);
    const mode_t mode = file->identity.st_mode;
    const bool harmless = file->made || S_ISFIFO(mode) || (S_ISCHR(mode) && !isatty(fd));
    if (!harmless && !force) {
        close(fd);
        wl_error_set(err, "%s already exists", path);
        return WL_SAVE_EXISTS;
    }
    const bool own = recorder->file.outlet != NULL && file != &recorder->file &&
                     names_file(path, &recorder->file);
    if (S_ISREG(mode) && !own && flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(fd);
        return cannot_write(path, "another program is recording to it", err);
    }
    const bool replaces = S_ISREG(mode) && !file->made;
    const bool drafts = replaces && file != &recorder->file;
    if (drafts) {
        close(fd);
        fd = wl_replacement_open(&file->replacement, path);
        if (fd < 0)
            return cannot_write(path, strerror(errno), err);
        flock(fd, LOCK_EX | LOCK_NB);
        fstat(fd, &file->identity);
    }
    file->outlet = wl_outlet_start(recorder->journal, fd, replaces && !drafts, file->reveals);
    if (file->outlet != NULL)
        return WL_SAVE_DONE;
    const int error = errno;
    remove_if_made(file);
    return cannot_write(path, strerror(error), err);
}

/* Unless `cover` is the event itself, files get it, or for NULL nothing, in the event's place. */
static bool append(struct wl_recorder *recorder, const struct wl_event *event,
                   const struct wl_event *cover)
{
    const uint64_t number = recorder->rows + 1;
    const size_t cover_len =
        cover != NULL ? wl_session_format_row(recorder->cover, cover, number) : 0;
    const size_t secret_len =
        cover != event ? wl_session_format_row(recorder->row, event, number) : 0;
    const bool fits =
        wl_journal_append_secret(recorder->journal, recorder->file.outlet, recorder->cover,
                                 cover_len, recorder->row, secret_len);
    recorder->rows += fits;
    return fits;
}

/* So that whoever reads the file learns of the hole in it. */
static void report_drops(struct wl_recorder *recorder)
{
    const struct wl_phrase sentence =
        wl_phrase("%" PRIu64 " rows are missing from this session: no disk would take them",
                  recorder->status.dropped_rows);
    const struct wl_event event =
        wl_event_text(WL_EVENT_WARNING, recorder->last_time_ns, "recording", sentence.text);
    recorder->unreported_drops = !append(recorder, &event, &event);
}

static void record(struct wl_recorder *recorder, const struct wl_event *event,
                   const struct wl_event *cover)
{
    recorder->last_time_ns = wl_max_ns(recorder->last_time_ns, event->time_ns);
    if (recorder->unreported_drops)
        report_drops(recorder);
    if (recorder->unreported_drops || !append(recorder, event, cover)) {
        recorder->status.dropped_rows++;
        recorder->unreported_drops = true;
    }
}

void wl_recorder_event(struct wl_recorder *recorder, const struct wl_event *event)
{
    wl_recorder_withhold(recorder, event, event);
}

void wl_recorder_withhold(struct wl_recorder *recorder, const struct wl_event *event,
                          const struct wl_event *cover)
{
    const bool raw = event->kind == WL_EVENT_RX || event->kind == WL_EVENT_TX;
    if ((raw && !recorder->trace) || event->kind > WL_EVENT_KIND_COUNT)
        return;
    struct wl_event piece = *event;
    if (cover == event)
        cover = &piece;
    for (size_t left = event->value_len; event->kind >= WL_EVENT_RX && left > TRACE_BYTES_MAX;) {
        piece.value_len = TRACE_BYTES_MAX;
        record(recorder, &piece, cover);
        piece.value += TRACE_BYTES_MAX;
        piece.value_len = left -= TRACE_BYTES_MAX;
    }
    record(recorder, &piece, cover);
    recorder->closed = false;
    recorder->status.samples += event->kind == WL_EVENT_SAMPLE;
    /* A trace is wanted most when nothing could be measured. */
    const bool traced = recorder->trace && (raw || event->kind == WL_EVENT_LINK);
    if (!recorder->started &&
        (traced || event->kind == WL_EVENT_SAMPLE || event->kind == WL_EVENT_PROFILER)) {
        recorder->started = true;
        if (recorder->file.outlet != NULL)
            wl_outlet_proceed(recorder->file.outlet);
    }
}

/* Returns how many of the samples the file has, or is about to. Sets `problem` if it is failing. */
static uint64_t review(struct outlet_status outlet, const char *path, uint64_t samples,
                       struct wl_error *problem)
{
    if (outlet.loss != NULL) {
        wl_error_set(problem, "%s has been %s", path, outlet.loss);
        return 0;
    }
    if (outlet.error == 0 && !outlet.stalled)
        return samples;
    cannot_write(path, outlet.error != 0 ? strerror(outlet.error) : "it has stopped taking data",
                 problem);
    return outlet.samples;
}

static bool is_ready_to_commit(const struct wl_replacement *replacement,
                               struct outlet_status outlet)
{
    return replacement->draft[0] != '\0' && !outlet.behind && outlet.error == 0;
}

static uint64_t review_store(struct wl_recorder *recorder, struct wl_error *problem)
{
    struct wl_recorder_status *status = &recorder->status;
    const char *path = recorder->stored_path;
    *problem = recorder->store_failure;
    if (recorder->stored == NULL)
        return 0;
    const struct outlet_status outlet = wl_outlet_status(recorder->stored);
    struct wl_replacement *replacement = &recorder->stored_replacement;
    if (is_ready_to_commit(replacement, outlet) && !wl_replacement_commit(replacement))
        cannot_write(path, strerror(errno), &recorder->store_failure);
    const uint64_t saved = review(outlet, path, status->samples, problem);
    wl_text_printable(status->stored, sizeof status->stored, path,
                      problem->text[0] == '\0' ? strlen(path) : 0);
    return saved;
}

static uint64_t review_file(struct wl_recorder *recorder, struct wl_error *problem)
{
    struct wl_recorder_status *status = &recorder->status;
    struct file *file = &recorder->file;
    const struct outlet_status outlet = wl_outlet_status(file->outlet);
    wl_text_printable(status->path, sizeof status->path, file->path, strlen(file->path));
    status->saving = recorder->saved_as && outlet.behind && outlet.error == 0;
    if (is_ready_to_commit(&file->replacement, outlet) &&
        !wl_replacement_commit(&file->replacement))
        file->error = errno;
    if (file->error != 0) {
        cannot_write(file->path, strerror(file->error), problem);
        return 0;
    }
    const uint64_t saved = review(outlet, file->path, status->samples, problem);
    return file->replacement.draft[0] == '\0' ? saved : 0;
}

void wl_recorder_tick(struct wl_recorder *recorder)
{
    struct wl_recorder_status *status = &recorder->status;
    struct wl_error problem;
    uint64_t saved = review_store(recorder, &problem);
    if (recorder->file.outlet != NULL) {
        problem.text[0] = '\0'; /* with a file of the user's, the store is only a spare */
        const uint64_t in_file = review_file(recorder, &problem);
        saved = in_file > saved ? in_file : saved;
    }
    status->unsaved_samples = status->samples - saved;
    if (status->dropped_rows > 0)
        wl_text_append(problem.text, sizeof problem.text,
                       "%s%" PRIu64 " rows were dropped for want of room",
                       problem.text[0] != '\0' ? "; " : "", status->dropped_rows);
    wl_text_copy(status->problem, sizeof status->problem, problem.text);
}

const struct wl_recorder_status *wl_recorder_status(const struct wl_recorder *recorder)
{
    return &recorder->status;
}

static void destroy(struct wl_recorder *recorder)
{
    wl_outlet_release(recorder->file.outlet);
    wl_replacement_discard(&recorder->file.replacement);
    wl_replacement_discard(&recorder->stored_replacement);
    wl_journal_free(recorder->journal);
    free(recorder);
}

/* A store that fails must not stop the measuring: the session then waits in memory. */
static void open_store(struct wl_recorder *recorder)
{
    wl_store_prune(); /* after sessions that were killed before they could */
    const int fd = wl_store_create(recorder->stored_path, &recorder->store_failure);
    if (fd < 0)
        return;
    recorder->stored = wl_journal_spool(recorder->journal, fd);
    if (recorder->stored == NULL) {
        cannot_write(recorder->stored_path, strerror(errno), &recorder->store_failure);
        unlink(recorder->stored_path);
    }
}

enum wl_status wl_recorder_open(const struct wl_recorder_setup *setup,
                                struct wl_recorder **recorder, struct wl_error *err)
{
    struct wl_recorder *made = calloc(1, sizeof *made);
    *recorder = NULL;
    if (made == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory for the session");
    made->trace = setup->trace;
    made->memory_bytes = setup->memory_bytes > 0 ? setup->memory_bytes : DEFAULT_MEMORY_BYTES;
    made->journal = wl_journal_new(made->memory_bytes, setup->keep);

    const struct wl_phrase version = wl_phrase("%d", WL_SESSION_FORMAT);
    const struct wl_event format = wl_event_text(WL_EVENT_META, 0, "format", version.text);
    if (made->journal == NULL ||
        !wl_journal_append(made->journal, NULL, made->row, wl_session_format_header(made->row)) ||
        !append(made, &format, &format)) {
        destroy(made);
        return wl_fail(err, WL_ERR_FILE, "out of memory for the session");
    }
    const enum wl_save_result result =
        setup->path != NULL ? open_file(made, setup->path, setup->force, &made->file, err)
                            : WL_SAVE_DONE;
    if (result != WL_SAVE_DONE) {
        if (result == WL_SAVE_EXISTS)
            wl_text_append(err->text, sizeof err->text, ": choose another name, or add --force");
        destroy(made);
        return WL_ERR_FILE;
    }
    if (setup->store)
        open_store(made);
    wl_recorder_tick(made);
    *recorder = made;
    return WL_OK;
}

/* False, with the cause, if writing fails. Being slow is not failing. */
static bool gets_going(const struct file *file, struct wl_error *err)
{
    wl_outlet_drain(file->outlet, wl_now_ns() + SAVE_WAIT_NS, SAVE_WAIT_NS);
    const int error = wl_outlet_status(file->outlet).error;
    if (error != 0)
        cannot_write(file->path, strerror(error), err);
    return error == 0;
}

enum wl_save_result wl_recorder_save_as(struct wl_recorder *recorder,
                                        struct wl_save_request request, struct wl_error *err)
{
    const struct file *current = &recorder->file;
    const bool same_file = current->outlet != NULL && names_file(request.path, current) &&
                           wl_outlet_status(current->outlet).loss == NULL;
    if (same_file && request.reveals == current->reveals) {
        const bool going = gets_going(&recorder->file, err);
        recorder->started = true;
        wl_recorder_tick(recorder);
        return going ? WL_SAVE_DONE : WL_SAVE_FAILED;
    }
    if (!wl_journal_is_whole(recorder->journal)) {
        if (current->outlet != NULL)
            wl_error_set(err, "the start of the session is only in %s: copy that file instead",
                         current->path);
        else
            wl_error_set(err, "the start of the session was lost with %s", recorder->stored_path);
        return WL_SAVE_FAILED;
    }
    struct file file = {.reveals = request.reveals};
    const enum wl_save_result result = open_file(recorder, request.path, request.force, &file, err);
    if (result != WL_SAVE_DONE)
        return result;
    if (!gets_going(&file, err)) {
        wl_outlet_release(file.outlet);
        remove_if_made(&file);
        return WL_SAVE_FAILED;
    }
    wl_outlet_release(recorder->file.outlet);
    wl_replacement_discard(&recorder->file.replacement);
    recorder->file = file;
    recorder->started = recorder->saved_as = true;
    recorder->closed = false;
    wl_recorder_tick(recorder);
    return WL_SAVE_DONE;
}

/* A session's journal and files while an edit is being made of them. */
struct edition {
    struct journal *journal;
    struct file file;
    struct outlet *stored;
    struct wl_replacement stored_replacement;
};

/* Both return false with errno set. */
static bool draft_file(struct edition *edition)
{
    struct file *file = &edition->file;
    file->outlet = NULL;
    const int fd = wl_replacement_open(&file->replacement, file->path);
    if (fd < 0)
        return false;
    flock(fd, LOCK_EX | LOCK_NB);
    fstat(fd, &file->identity);
    file->outlet = wl_outlet_start(edition->journal, fd, false, file->reveals);
    return file->outlet != NULL;
}

static bool draft_stored(struct edition *edition, const char *path)
{
    const int made_fd = wl_replacement_open(&edition->stored_replacement, path);
    if (made_fd < 0)
        return false;
    fchmod(made_fd, 0600);
    close(made_fd); /* the spool is read as well */
    const int fd = open(edition->stored_replacement.draft, O_RDWR | O_APPEND | O_CLOEXEC);
    if (fd < 0)
        return false;
    flock(fd, LOCK_EX | LOCK_NB);
    edition->stored = wl_journal_spool(edition->journal, fd);
    return edition->stored != NULL;
}

static enum wl_status check_replaceable(struct wl_recorder *recorder, struct wl_error *err)
{
    const struct file *file = &recorder->file;
    wl_recorder_tick(recorder);
    if (file->replacement.draft[0] != '\0' || recorder->stored_replacement.draft[0] != '\0')
        return wl_fail(err, WL_ERR_FILE, "the session is still being copied");
    if (file->outlet == NULL)
        return WL_OK;
    if (!S_ISREG(file->identity.st_mode))
        return wl_fail(err, WL_ERR_FILE, "%s is not a file that can be rewritten", file->path);
    if (!names_file(file->path, file))
        return wl_fail(err, WL_ERR_FILE, "%s has been moved or deleted", file->path);
    return WL_OK;
}

static enum wl_status start_drafts(const struct wl_recorder *recorder, struct edition *edition,
                                   struct wl_error *err)
{
    const char *failed = NULL;
    if (recorder->file.outlet != NULL && !draft_file(edition))
        failed = recorder->file.path;
    else if (recorder->stored != NULL && !draft_stored(edition, recorder->stored_path))
        failed = recorder->stored_path;
    if (failed == NULL)
        return WL_OK;
    cannot_write(failed, strerror(errno), err);
    wl_outlet_release(edition->file.outlet);
    wl_replacement_discard(&edition->file.replacement);
    wl_replacement_discard(&edition->stored_replacement);
    wl_journal_free(edition->journal);
    return WL_ERR_FILE;
}

enum wl_status wl_recorder_relabel(struct wl_recorder *recorder, const struct wl_relabel *edit,
                                   struct wl_error *err)
{
    if (check_replaceable(recorder, err) != WL_OK)
        return WL_ERR_FILE;
    uint64_t dropped_samples = 0;
    struct edition edition = {
        wl_journal_relabel(recorder->journal, edit, recorder->memory_bytes, &dropped_samples),
        .file = recorder->file};
    if (edition.journal == NULL)
        return wl_fail(err, WL_ERR_FILE, "only a whole session of up to %zu MiB can be edited",
                       recorder->memory_bytes >> 20);
    if (start_drafts(recorder, &edition, err) != WL_OK)
        return WL_ERR_FILE;

    wl_outlet_release(recorder->file.outlet);
    wl_journal_free(recorder->journal);
    recorder->journal = edition.journal;
    recorder->file = edition.file;
    recorder->stored = edition.stored;
    recorder->stored_replacement = edition.stored_replacement;
    recorder->status.samples -= dropped_samples;
    struct outlet *const outlets[] = {edition.file.outlet, edition.stored};
    for (size_t i = 0; i < WL_COUNT(outlets); i++)
        if (outlets[i] != NULL)
            wl_outlet_drain(outlets[i], wl_now_ns() + SAVE_WAIT_NS, SAVE_WAIT_NS);
    wl_recorder_tick(recorder);
    return WL_OK;
}

static bool put_revealed_row(void *context, const struct journal_row *row)
{
    if (row->secret_len > 0)
        return fwrite(row->secret, row->secret_len, 1, context) == 1;
    return fwrite(row->bytes, row->len, 1, context) == 1;
}

enum wl_status wl_recorder_play(struct wl_recorder *recorder, struct wl_sink sink,
                                struct wl_error *err)
{
    char *text = NULL;
    size_t len = 0;
    FILE *stream = open_memstream(&text, &len);
    bool whole = stream != NULL && wl_journal_each_row(recorder->journal, put_revealed_row, stream);
    if (stream != NULL && fclose(stream) != 0)
        whole = false;
    const struct wl_session_reader reader = {.sink = sink};
    enum wl_status status = WL_ERR_FILE;
    if (whole)
        status = wl_session_read_memory("the session", text, len, &reader, err);
    else
        wl_error_set(err, "the session could not be read back");
    free(text);
    return status;
}

enum wl_status wl_recorder_close(struct wl_recorder *recorder, struct wl_error *err)
{
    struct outlet *outlet = recorder->file.outlet;
    bool written = outlet == NULL || wl_outlet_drain(outlet, WL_NEVER, PATIENCE_NS);
    if (outlet != NULL && written && recorder->unreported_drops) {
        report_drops(recorder);
        written = wl_outlet_drain(outlet, WL_NEVER, PATIENCE_NS);
    }
    if (recorder->stored != NULL) {
        wl_outlet_drain(recorder->stored, WL_NEVER, PATIENCE_NS);
        wl_store_prune();
    }
    recorder->closed = true;
    wl_recorder_tick(recorder);
    written = written && recorder->file.error == 0;
    const struct wl_recorder_status *status = &recorder->status;
    if (outlet == NULL || (written && status->dropped_rows == 0))
        return WL_OK;
    if (written)
        return wl_fail(err, WL_ERR_FILE, "%s is incomplete: %s", status->path, status->problem);
    if (status->stored[0] != '\0')
        return wl_fail(err, WL_ERR_FILE, "%s; the session is in %s", status->problem,
                       status->stored);
    return wl_fail(err, WL_ERR_FILE, "%s; %" PRIu64 " of %" PRIu64 " samples are not saved",
                   status->problem, status->unsaved_samples, status->samples);
}

void wl_recorder_free(struct wl_recorder *recorder)
{
    if (recorder == NULL)
        return;
    if (!recorder->closed)
        wl_recorder_close(recorder, &(struct wl_error){""});
    destroy(recorder);
}

void wl_recorder_abandon(struct wl_recorder *recorder)
{
    if (recorder == NULL || recorder->started) {
        wl_recorder_free(recorder);
        return;
    }
    remove_if_made(&recorder->file);
    if (recorder->stored != NULL)
        unlink(recorder->stored_path);
    destroy(recorder);
}
