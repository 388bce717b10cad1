/* Standard error: messages, and the progress line that gives way to them. */
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "wirelag/cli.h"
#include "wirelag/text.h"

static bool progress_shown;

void wl_progress(const char *text)
{
    if (*text == '\0' && !progress_shown)
        return;
    const bool on_terminal = isatty(STDERR_FILENO);
    fprintf(stderr, on_terminal ? "\r%s\033[K" : "%s\n", text);
    progress_shown = on_terminal && *text != '\0';
}

void wl_say(const char *format, ...)
{
    char text[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    wl_progress("");
    fprintf(stderr, "wirelag: %s\n", wl_text_printable(text, sizeof text, text, strlen(text)));
}
