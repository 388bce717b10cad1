/* Figures as the console words them. */
#ifndef WIRELAG_UI_FORMAT_H
#define WIRELAG_UI_FORMAT_H

#include "wirelag/ui_theme.h"
#include "wirelag/verdict.h"

/* Returned by value, so that several can be arguments of one call. */
struct wl_words {
    char text[WL_LABEL_SIZE];
};

/* Columns of times share a unit, so that they can be compared at a glance. */
struct wl_unit wl_column_unit(double typical_ns);

/* Three significant digits, but no more than two decimals; without the unit. */
struct wl_words wl_number(double ns, struct wl_unit unit);
struct wl_words wl_time_words(double ns); /* with a unit of its own */
struct wl_words wl_clock_words(int64_t ns);
struct wl_words wl_percent_words(double percent);
struct wl_words wl_count_words(uint64_t count, const char *noun); /* "1 key", "2 keys" */

/* A profiler time; a dash for NAN. */
struct wl_words wl_micros_words(double us, int decimals);

/* "-8.40" for a latency, or "+2.0" for loss, in percentage points. */
struct wl_words wl_change_words(const struct wl_verdict *verdict, double value,
                                struct wl_unit unit);

/* At most so many characters, the last being an ellipsis if the text was longer. */
struct wl_words wl_cut_words(const char *text, size_t characters);

const char *wl_figure_heading(enum wl_figure figure);
enum wl_role wl_figure_role(enum wl_figure figure);
enum wl_role wl_verdict_role(const struct wl_verdict *verdict);
enum wl_role wl_outcome_role(enum wl_outcome outcome);

#endif
