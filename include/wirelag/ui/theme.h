/* Colours and attributes for each part of the console. docs/console.md has the file format. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "wirelag/base/error.h"

#define WL_COLOUR_DEFAULT (-1) /* the terminal's own */

enum wl_attribute { WL_BOLD = 1, WL_DIM = 2, WL_UNDERLINE = 4, WL_REVERSE = 8 };

struct wl_style {
    int16_t ink; /* one of xterm's 256 colours, or WL_COLOUR_DEFAULT */
    int16_t paper;
    uint16_t attributes;
};

enum wl_role {
    WL_ROLE_TEXT,
    WL_ROLE_FAINT,
    WL_ROLE_BORDER,
    WL_ROLE_TITLE,
    WL_ROLE_ACCENT,
    WL_ROLE_SELECTED,
    WL_ROLE_RTT, /* these three are in the order of enum wl_figure */
    WL_ROLE_VISIBLE,
    WL_ROLE_SETTLE,
    WL_ROLE_BASELINE,
    WL_ROLE_GOOD,
    WL_ROLE_WARNING,
    WL_ROLE_BAD,
    WL_ROLE_COUNT,
};

struct wl_theme {
    char name[64];
    bool coloured; /* false if no style names a colour */
    struct wl_style styles[WL_ROLE_COUNT];
};

/* Loads a theme from the config folder, a built-in one, or a file. An unknown name fails with
 * WL_ERR_USAGE, an unreadable or faulty file with WL_ERR_FILE; `theme` is then left as it was. */
enum wl_status wl_theme_load(const char *name_or_path, struct wl_theme *theme,
                             struct wl_error *err);

/* The built-in themes' names by index, then NULL. */
const char *wl_theme_builtin_name(size_t index);

/* The same, followed by those in the config folder. False past the last. */
bool wl_theme_name_at(size_t index, char *out, size_t size);

/* As 0xRRGGBB, by xterm's palette. */
uint32_t wl_colour_rgb(int colour);

/* The nearest colour that terminals agree on, which rules out the first sixteen. */
int16_t wl_colour_nearest(uint32_t rgb);

/* The style as a terminal with so many colours can show it. */
struct wl_style wl_style_reduce(struct wl_style style, int colours);
