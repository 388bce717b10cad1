/* Figures as the console words them. */
#pragma once

#include "wirelag/phrase.h"
#include "wirelag/ui_theme.h"
#include "wirelag/verdict.h"

/* Columns of times share a unit, so that they can be compared at a glance. */
struct wl_unit wl_column_unit(double typical_ns);
struct wl_unit wl_summary_unit(const struct wl_summary *summary);

/* Three significant digits, but no more than two decimals; without the unit. */
struct wl_phrase wl_number(double ns, struct wl_unit unit);
struct wl_phrase wl_time_words(double ns); /* with a unit of its own */
struct wl_phrase wl_clock_words(int64_t ns);
struct wl_phrase wl_percent_words(double percent);

/* A profiler time; a dash for NAN. */
struct wl_phrase wl_micros_words(double us, int decimals);

/* A label in at most so many characters, the last being an ellipsis if it was longer. */
struct wl_phrase wl_label_words(const char *label, size_t characters);

extern const char *const wl_figure_headings[WL_FIGURE_COUNT];
#define wl_figure_role(figure) ((enum wl_role)((int)WL_ROLE_RTT + (int)(figure)))
enum wl_role wl_outcome_role(enum wl_outcome outcome);
