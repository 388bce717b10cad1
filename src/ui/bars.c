/* Bars, for the histograms and the timeline. */
#include "bars.h"

#include <math.h>

#include "format.h"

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
        wl_put_styled(area, x, area.height - 1 - row, style, code);
    }
}
