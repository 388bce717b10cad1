/* Drawing on part of a canvas. Whatever falls outside the part is cut off, so a view never has to
 * check that it has room; and any text is safe to pass. */
#pragma once

#include "wirelag/base/phrase.h"
#include "wirelag/stats/verdict.h"
#include "wirelag/ui/terminal.h"

struct wl_area {
    struct wl_canvas *canvas;
    int left;
    int top;
    int width;
    int height;
};

/* A place in an area, which moves on with what is written there. */
struct wl_pen {
    struct wl_area area;
    int x;
    int y;
};

struct wl_panel {
    struct wl_area frame;
    struct wl_area inside;
    struct wl_pen top; /* on the edges of the frame */
    struct wl_pen bottom;
};

/* Drawing sets `limit` and `page`, and keys move `offset` within them. */
struct wl_scroll {
    int offset;
    int limit;
    int page;
};

static inline int wl_min(int a, int b)
{
    return a < b ? a : b;
}

static inline int wl_max(int a, int b)
{
    return a > b ? a : b;
}

/* `low` wins if the two cross. */
static inline int wl_clamp(int value, int low, int high)
{
    return wl_max(low, wl_min(value, high));
}

static inline struct wl_style wl_style_of(struct wl_area area, enum wl_role role)
{
    return area.canvas->theme.styles[role];
}

/* A part of an area, cut to lie within it. */
struct wl_area wl_area_part(struct wl_area area, int x, int y, int width, int height);

/* These take a strip off `area` and return it. */
struct wl_area wl_area_take_top(struct wl_area *area, int rows);
struct wl_area wl_area_take_bottom(struct wl_area *area, int rows);
struct wl_area wl_area_take_right(struct wl_area *area, int columns);

/* Returns the cells that the character takes. */
int wl_put_styled(struct wl_area area, int x, int y, struct wl_style style, uint32_t code);
void wl_put(struct wl_area area, int x, int y, enum wl_role role, uint32_t code);
void wl_fill(struct wl_area area, enum wl_role role, uint32_t code);

/* Gives every cell a role's style, and keeps its character. */
void wl_restyle(struct wl_area area, enum wl_role role);

int wl_text_width(struct wl_area area, const char *text);

/* Text that runs past the right edge ends in an ellipsis. The attributes add to the role's. */
void wl_write_as(struct wl_pen *pen, enum wl_role role, unsigned attributes, const char *text);
#define wl_write(pen, role, ...) wl_write_as(pen, role, 0, wl_phrase(__VA_ARGS__).text)

/* These write in a field of `width` cells, at its left end or its right, and move past it. */
void wl_write_left(struct wl_pen *pen, int width, enum wl_role role, const char *text);
void wl_write_flush(struct wl_pen *pen, int width, enum wl_role role, const char *text);
#define wl_write_right(pen, width, role, ...) \
    wl_write_flush(pen, width, role, wl_phrase(__VA_ARGS__).text)

/* The first writes in the columns from the pen's onwards, and moves to the line after. The second
 * leaves a margin of one, and takes no line for an empty text. */
void wl_write_wrapped(struct wl_pen *pen, enum wl_role role, const char *text);
void wl_write_paragraph(struct wl_pen *pen, enum wl_role role, const char *text);
int wl_wrapped_rows(struct wl_area area, int width, const char *text);

void wl_new_line(struct wl_pen *pen);

/* A paragraph in the middle of an area, under a heading. */
void wl_write_notice(struct wl_area area, enum wl_role role, const char *heading, const char *text);

/* Draws a frame with a title, which may be NULL. The top pen stands after that. */
struct wl_panel wl_panel(struct wl_area area, const char *title);

/* Takes the frame's sides away if the inside lacks so many columns. */
void wl_panel_widen(struct wl_panel *panel, int columns);

/* Writes at the right end of a frame's edge, if that leaves what the pen wrote alone. */
void wl_edge_note(const struct wl_pen *edge, enum wl_role role, const char *text);

/* Content that scrolls is written from row -`offset` on. Given the pen at its end, this sets the
 * limits and marks the frame where there is more. */
void wl_scroll_end(struct wl_scroll *scroll, const struct wl_pen *pen, struct wl_area frame);
void wl_scroll_marks(struct wl_area frame, bool above, bool below);

/* Spells arrow keys out in ASCII, where an arrow's stand-in would read as another key. */
const char *wl_key_name(struct wl_area area, const char *name);

/* A key and what it does, as on the bottom line. */
void wl_write_hint(struct wl_pen *pen, const char *key, const char *hint);

/* Figures as the console words them. Columns of times share a unit, so that they can be compared at
 * a glance. */
struct wl_unit wl_column_unit(double typical_ns);
struct wl_unit wl_summary_unit(const struct wl_summary *summary);

struct wl_phrase wl_time_words(double ns); /* with a unit of its own */
struct wl_phrase wl_clock_words(int64_t ns);

/* A profiler time; a dash for NAN. */
struct wl_phrase wl_micros_words(double us, int decimals);

/* A label in at most so many characters, the last being an ellipsis if it was longer. */
struct wl_phrase wl_label_words(const char *label, size_t characters);

extern const char *const wl_figure_headings[WL_FIGURE_COUNT];
enum wl_role wl_figure_role(enum wl_figure figure);
enum wl_role wl_outcome_role(enum wl_outcome outcome);
