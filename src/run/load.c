/* Reading a session with progress and warnings. */
#include "wirelag/load.h"

#include <unistd.h>

#include "wirelag/cli.h"
#include "wirelag/phrase.h"

#define PROGRESS_AFTER_NS (300 * WL_MS)
#define PROGRESS_EVERY_NS (100 * WL_MS)

struct load {
    struct wl_sink sink;
    void (*restart)(void *context);
    int64_t next_progress_ns;
};

static void show_progress(void *context, uint64_t done_bytes, uint64_t total_bytes)
{
    struct load *load = context;
    const int64_t now_ns = wl_now_ns();
    if (now_ns < load->next_progress_ns)
        return;
    load->next_progress_ns = now_ns + PROGRESS_EVERY_NS;
    const struct wl_phrase text =
        total_bytes > 0
            ? wl_phrase("reading: %3.0f%% of %.0f MB",
                        100 * (double)done_bytes / (double)total_bytes, (double)total_bytes / 1e6)
            : wl_phrase("reading: %.0f MB", (double)done_bytes / 1e6);
    wl_progress(text.text);
}

static void show_warning(void *context, const char *sentence)
{
    (void)context;
    wl_say("warning: %s", sentence);
}

static void pass_event(void *context, const struct wl_event *event)
{
    const struct load *load = context;
    load->sink.emit(load->sink.context, event);
}

static void pass_restart(void *context)
{
    const struct load *load = context;
    load->restart(load->sink.context);
}

static struct wl_session_reader reader_for(struct load *load)
{
    load->next_progress_ns = wl_now_ns() + PROGRESS_AFTER_NS;
    return (struct wl_session_reader){
        .sink = {pass_event, load},
        .restart = load->restart != NULL ? pass_restart : NULL,
        .progress = isatty(STDERR_FILENO) ? show_progress : NULL,
        .warn = show_warning,
    };
}

enum wl_status wl_load_stream(const char *path, struct wl_sink sink, void (*restart)(void *context),
                              struct wl_error *err)
{
    struct load load = {.sink = sink, .restart = restart};
    const struct wl_session_reader reader = reader_for(&load);
    const enum wl_status status = wl_session_read(path, &reader, err);
    wl_progress("");
    return status;
}

enum wl_status wl_load_recording(const char *path, struct wl_recording **recording,
                                 struct wl_error *err)
{
    struct load load = {0};
    const struct wl_session_reader reader = reader_for(&load);
    const enum wl_status status = wl_recording_load(path, &reader, recording, err);
    wl_progress("");
    return status;
}
