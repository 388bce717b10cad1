#include "wirelag/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "wirelag/text.h"

void wl_error_set(struct wl_error *err, const char *format, ...)
{
    /* Formatted aside, so that an argument may be the cause that is being wrapped. */
    char text[sizeof err->text];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    wl_text_printable(err->text, sizeof err->text, text, strlen(text));
}
