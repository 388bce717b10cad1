/* The one way that anything here reports failure. */
#pragma once

#define WL_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define WL_PRINTF(format_at, args_at) __attribute__((format(printf, format_at, args_at)))

/* The values are the program's exit statuses. */
enum wl_status {
    WL_OK = 0,
    WL_CHECK_FAILED = 1,
    WL_ERR_USAGE = 2,
    WL_ERR_LINK = 3,
    WL_ERR_FILE = 4,
};

struct wl_error {
    char text[512]; /* one line, safe to print: the cause, then what to do about it */
};

/* Formats the cause into `err`, with control characters made harmless. Never allocates. */
void wl_error_set(struct wl_error *err, const char *format, ...) WL_PRINTF(2, 3);

/* Sets the cause and yields `status`. A macro, so that analysers see which status comes back. */
#define wl_fail(err, status, ...) (wl_error_set((err), __VA_ARGS__), (status))
