/* Reading a session with progress and warnings. */
#include "wirelag/run/run.h"

#include <unistd.h>

#include "wirelag/base/phrase.h"
#include "wirelag/cli/cli.h"
#include "wirelag/session/store.h"

#define PROGRESS_AFTER_NS (300 * WL_MS)
#define PROGRESS_EVERY_NS (100 * WL_MS)

static int64_t next_progress_ns; /* the program has one progress line */

static void show_progress(void *context, uint64_t done_bytes, uint64_t total_bytes)
{
    (void)context;
    if (wl_now_ns() < next_progress_ns)
        return;
    next_progress_ns = wl_now_ns() + PROGRESS_EVERY_NS;
    const struct wl_phrase text =
        total_bytes > 0
            ? wl_phrase("reading: %3.0f%% of %.0f MB",
                        100 * (double)done_bytes / (double)total_bytes, (double)total_bytes / 1e6)
            : wl_phrase("reading: %.0f MB", (double)done_bytes / 1e6);
    wl_show_progress(text.text);
}

static void show_warning(void *context, const char *sentence)
{
    (void)context;
    wl_say("warning: %s", sentence);
}

enum wl_status wl_load_default_path(const char **path, char newest[static PATH_MAX],
                                    struct wl_error *err)
{
    if (*path != NULL)
        return WL_OK;
    if (wl_store_newest(newest, err) != WL_OK)
        return WL_ERR_FILE;
    *path = newest;
    wl_say("reading the newest session, %s", newest);
    return WL_OK;
}

struct wl_session_reader wl_load_reader(struct wl_sink sink, void (*restart)(void *context))
{
    next_progress_ns = wl_now_ns() + PROGRESS_AFTER_NS;
    return (struct wl_session_reader){sink, restart, isatty(STDERR_FILENO) ? show_progress : NULL,
                                      show_warning};
}

enum wl_status wl_load_stream(const char *path, struct wl_sink sink, void (*restart)(void *context),
                              struct wl_error *err)
{
    const struct wl_session_reader reader = wl_load_reader(sink, restart);
    const enum wl_status status = wl_session_read(path, &reader, err);
    wl_show_progress("");
    return status;
}

enum wl_status wl_load_recording(const char *path, struct wl_recording **recording,
                                 struct wl_error *err)
{
    const struct wl_session_reader reader = wl_load_reader((struct wl_sink){0}, NULL);
    const enum wl_status status = wl_recording_load(path, &reader, recording, err);
    wl_show_progress("");
    return status;
}
