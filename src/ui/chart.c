#include "chart.h"

#include <math.h>

#define ZOOM_MAX 8

struct wl_axis wl_axis_choose(struct wl_extent extent, const struct wl_framing *framing)
{
    const double half = ldexp(0.5, -framing->zoom);
    const double centre = fmin(fmax(framing->centre, half), 1 - half);
    if (framing->zoom > 0)
        return (struct wl_axis){framing->whole.log, wl_axis_time_ns(framing->whole, centre - half),
                                wl_axis_time_ns(framing->whole, centre + half)};
    return wl_axis_fit(extent, framing->scale);
}

void wl_framing_move(struct wl_framing *framing, int zoom, int pan)
{
    framing->zoom = wl_clamp(framing->zoom + zoom, 0, ZOOM_MAX);
    const double half = ldexp(0.5, -framing->zoom);
    if (pan != 0)
        framing->centre = fmin(fmax(framing->centre, half), 1 - half) + pan * half / 2;
}

static struct wl_phrase tick_label(double ns)
{
    const struct wl_unit unit = wl_column_unit(ns * 1.0001);
    return wl_phrase("%g%s", ns / unit.ns, ns > 0 ? unit.name : "");
}

void wl_draw_axis(struct wl_axis axis, struct wl_area area, int indent)
{
    const int width = area.width - indent;
    if (width <= 0)
        return;
    wl_fill(wl_area_part(area, indent, 0, width, 1), WL_ROLE_BORDER, U'─');
    wl_put(area, indent - 1, 0, WL_ROLE_BORDER, U'└');
    double ticks_ns[WL_TICKS_MAX];
    const size_t count = wl_axis_ticks(axis, width, ticks_ns);
    int free_from = 0;
    for (size_t i = 0; i < count; i++) {
        const struct wl_phrase label = tick_label(ticks_ns[i]);
        const int len = wl_text_width(area, label.text);
        const int place = (int)(wl_axis_place(axis, ticks_ns[i]) * width + 1e-6);
        const int x = indent + wl_clamp(place, 0, width - 1);
        struct wl_pen pen = {area, wl_min(x - (len - 1) / 2, area.width - len), 1};
        if (pen.x < free_from)
            continue;
        wl_put(area, x, 0, WL_ROLE_BORDER, U'┬');
        wl_write(&pen, WL_ROLE_FAINT, "%s", label.text);
        free_from = pen.x + 1;
    }
}

void wl_draw_scale_line(struct wl_area area)
{
    wl_fill(wl_area_part(area, area.width - 1, 0, 1, area.height), WL_ROLE_BORDER, U'│');
}

void wl_draw_scale_label(struct wl_area area, int y, const char *label)
{
    struct wl_pen pen = {area, 0, y};
    wl_write_flush(&pen, area.width - 1, WL_ROLE_FAINT, label);
    wl_write(&pen, WL_ROLE_BORDER, "┤");
}

void wl_draw_upright_axis(struct wl_axis axis, struct wl_area area)
{
    double ticks_ns[WL_TICKS_MAX];
    const size_t count = wl_axis_ticks(axis, area.height * 3, ticks_ns);
    wl_draw_scale_line(area);
    int free_below = area.height;
    for (size_t i = 0; i < count; i++) {
        const int place = (int)(wl_axis_place(axis, ticks_ns[i]) * area.height + 1e-6);
        const int y = area.height - 1 - wl_clamp(place, 0, area.height - 1);
        if (y < free_below)
            wl_draw_scale_label(area, y, tick_label(ticks_ns[i]).text);
        free_below = y;
    }
}

int wl_bar_eighths(struct wl_area area, double share)
{
    const int most = area.height * 8;
    return share > 0 ? wl_clamp((int)lround(fmin(share, 1) * most), 1, most) : 0;
}

uint32_t wl_bar_glyph(struct wl_area area, enum wl_figure figure)
{
    if (figure == WL_FIGURE_RTT || (area.canvas->theme.coloured && !area.canvas->ascii))
        return U'█';
    return figure == WL_FIGURE_SETTLE ? U'▒' : U'▓';
}

void wl_draw_bar(struct wl_area area, int x, int eighths, enum wl_figure figure, int behind)
{
    const uint32_t whole = wl_bar_glyph(area, figure);
    for (int row = 0; row * 8 < eighths; row++) {
        struct wl_style style = wl_style_of(area, wl_figure_role(figure));
        const int part = eighths - row * 8;
        uint32_t code = part >= 8 ? whole : U'▁' + (uint32_t)part - 1;
        if (part < 8 && whole != U'█')
            code = part > 4 ? whole : U'░';
        /* One cell cannot show two tops, so the bar behind fills it if it nearly does anyway. */
        const int16_t settle_ink = wl_style_of(area, WL_ROLE_SETTLE).ink;
        if (part < 8 && behind - row * 8 >= (part + 9) / 2 && !area.canvas->ascii &&
            settle_ink >= 0)
            style.paper = settle_ink;
        /* A sliver with nothing above it would leave the rest of the bar behind in mid-air. */
        if (part > 4 || behind <= (row + 1) * 8 || (style.paper == settle_ink && settle_ink >= 0))
            wl_put_styled(area, x, area.height - 1 - row, style, code);
    }
}

void wl_write_parts(struct wl_pen *pen, const struct wl_bar_part *parts, size_t count)
{
    double total_ns = 1;
    for (size_t i = 0; i < count; i++)
        total_ns += fmax(parts[i].ns, 0);
    const struct wl_area bar = wl_area_part(pen->area, 1, pen->y, pen->area.width - 2, 1);
    *pen = (struct wl_pen){pen->area, 1, pen->y + 1};
    double before_ns = 0;
    for (const struct wl_bar_part *part = parts; part < parts + count; part++) {
        if (part->ns <= 0)
            continue;
        const int x = (int)lround(before_ns / total_ns * bar.width);
        wl_fill(wl_area_part(bar, x, 0, bar.width, 1), part->role, part->glyph);
        before_ns += part->ns;
        const struct wl_phrase time = wl_time_words(part->ns);
        const int columns = wl_text_width(bar, part->name) + wl_text_width(bar, time.text) + 3;
        if (pen->x > 1 && pen->x + columns > pen->area.width)
            *pen = (struct wl_pen){pen->area, 1, pen->y + 1};
        wl_put(pen->area, pen->x++, pen->y, part->role, part->glyph);
        wl_write(pen, WL_ROLE_FAINT, " %s ", part->name);
        wl_write(pen, WL_ROLE_TEXT, "%s", time.text);
        pen->x += 2;
    }
    wl_new_line(pen);
}
