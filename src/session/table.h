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
    size_t offset;
    uint64_t line;
    char delimiter;
};

/* Looks among the first lines for the one that names the most columns, rtt_us among them. */
bool wl_table_find_header(const char *text, size_t len, struct table_header *header);

/* The row is only borrowed. Anything but WL_OK stops the splitting. */
typedef enum wl_status table_row_fn(void *context, const struct table_row *row,
                                    struct wl_error *err);

struct table;

/* Its text starts with the header row. NULL when out of memory. */
struct table *wl_table_new(const char *name, const struct table_header *header, table_row_fn *take,
                           void *context);
void wl_table_free(struct table *table);

/* Blank lines are passed over. Both fail with WL_ERR_FILE past a limit or on a stray quote. */
enum wl_status wl_table_feed(struct table *table, const char *text, size_t len,
                             struct wl_error *err);
enum wl_status wl_table_finish(struct table *table, struct wl_error *err);
