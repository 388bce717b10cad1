/* Content that is taller than its panel. */
#include "view.h"

struct wl_pen wl_scroll_begin(const struct wl_scroll *scroll, struct wl_area inside)
{
    return (struct wl_pen){inside, 0, -scroll->offset};
}

void wl_scroll_marks(struct wl_area panel, bool above, bool below)
{
    if (above)
        wl_put(panel, panel.width - 1, 1, WL_ROLE_ACCENT, U'▲');
    if (below)
        wl_put(panel, panel.width - 1, panel.height - 2, WL_ROLE_ACCENT, U'▼');
}

void wl_scroll_end(struct wl_scroll *scroll, const struct wl_pen *pen, struct wl_area panel)
{
    scroll->limit = wl_max(0, pen->y + scroll->offset - pen->area.height);
    scroll->page = wl_max(1, pen->area.height - 1);
    scroll->offset = wl_min(scroll->offset, scroll->limit);
    wl_scroll_marks(panel, scroll->offset > 0, scroll->offset < scroll->limit);
}
