/* Standard error: messages, and the progress line that gives way to them. */
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "wirelag/base/clock.h"
#include "wirelag/base/output_queue.h"
#include "wirelag/base/text.h"
#include "wirelag/cli/cli.h"

enum { TEXT_SIZE = 1024, BACKLOG_MAX_BYTES = 1024 /* past which progress is dropped */ };

static bool progress_shown;

/* One write, so that a full queue drops a whole line. */
static void put(const char *before, const char *text, const char *after)
{
    char line[TEXT_SIZE + 16];
    const int len = snprintf(line, sizeof line, "%s%.*s%s", before, TEXT_SIZE, text, after);
    const ssize_t written =
        write(wl_output_queue_fd() >= 0 ? wl_output_queue_fd() : STDERR_FILENO, line, (size_t)len);
    (void)written;
}

void wl_show_progress(const char *text)
{
    if (*text == '\0' ? !progress_shown : wl_output_queue_backlog() > BACKLOG_MAX_BYTES)
        return;
    const bool on_terminal = isatty(STDERR_FILENO);
    put(on_terminal ? "\r" : "", text, on_terminal ? "\033[K" : "\n");
    progress_shown = on_terminal && *text != '\0';
}

void wl_say(const char *format, ...)
{
    char text[TEXT_SIZE];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    wl_show_progress("");
    put("wirelag: ", wl_text_printable(text, sizeof text, text, strlen(text)), "\n");
}

void wl_prepare_to_print(void)
{
    wl_show_progress("");
    wl_signals_end_blocked_output();
    /* A result that goes to a file or a pipe must not wait for the terminal either. */
    wl_output_queue_close(isatty(STDOUT_FILENO) ? WL_NEVER : wl_now_ns() + WL_S);
}

void wl_keep_first(enum wl_status *status, struct wl_error *err, enum wl_status later,
                   const struct wl_error *later_err)
{
    if (later != WL_OK && *status != WL_OK)
        wl_say("%s", later_err->text);
    else if (later != WL_OK)
        *status = wl_fail(err, later, "%s", later_err->text);
}
