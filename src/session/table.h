/* CSV text to rows of cells: finding the header, then splitting a stream. */
#pragma once

#include "wirelag/session.h"

struct cell {
    const char *text; /* not terminated; without its quotes or the blanks around it */
    size_t len;
};

struct table_row {
    uint64_t line; /* where it starts */
    bool unended;  /* the text stopped before its line break */
    size_t count;  /* 0 if it is plainly torn */
    struct cell cells[WL_SESSION_COLUMNS_MAX];
};

struct table_header {
    struct cell onward; /* the text from the header row on */
    uint64_t line;
    char delimiter;
    bool ends; /* that text is all that there is */
};

/* Looks among the first lines for the one that names the most columns, rtt_us among them. */
bool wl_table_find_header(const char *text, size_t len, struct table_header *header);

/* The row is only borrowed. Anything but WL_OK stops the splitting. */
typedef enum wl_status table_row_fn(void *context, const struct table_row *row,
                                    struct wl_error *err);

/* Gives the next piece of text, with a `len` of 0 at the end. */
typedef enum wl_status table_more_fn(void *context, const char **text, size_t *len,
                                     struct wl_error *err);

/* Splits the header's text, and then what `more` gives unless that is NULL. Blank lines are passed
 * over. Fails with WL_ERR_FILE past a limit or on a stray quote. */
enum wl_status wl_table_read(const char *name, const struct table_header *header,
                             table_more_fn *more, table_row_fn *take, void *context,
                             struct wl_error *err);
