#include "flicker.h"

#include "wirelag/base/clock.h"

#define LOOK_INTERVAL_NS WL_MS /* each look goes over the screen, and no eye is this quick */

enum { WORD_CELLS = 4 }; /* fewer may have come back by chance, as when text moves */

void wl_flicker_start(struct wl_flicker *flicker, const struct wl_picture *before, int64_t now_ns)
{
    if (flicker->any_gone)
        memset(flicker->gone_ns, 0, wl_picture_cell_count(before) * sizeof *flicker->gone_ns);
    flicker->any_gone = false;
    flicker->before = before;
    flicker->counted_ns = now_ns;
}

void wl_flicker_stay(struct wl_flicker *flicker, struct wl_screen *screen, int64_t until_ns)
{
    const int64_t length_ns = until_ns - flicker->counted_ns;
    if (length_ns < LOOK_INTERVAL_NS)
        return;
    flicker->counted_ns = until_ns;
    if (wl_screen_held(screen))
        return;
    const struct wl_cell *now = wl_screen_cells(screen);
    const size_t count = wl_picture_cell_count(flicker->before);
    for (size_t i = 0; i < count; i++) {
        if (now[i].code == ' ' && !wl_cell_is_blank(&flicker->before->cells[i])) {
            flicker->gone_ns[i] += length_ns;
            flicker->any_gone = true;
        }
    }
}

int64_t wl_flicker_end(const struct wl_flicker *flicker, const struct wl_picture *after)
{
    if (!flicker->any_gone)
        return 0;
    const struct wl_picture *before = flicker->before;
    int64_t sum_ns = 0;
    int64_t returned = 0;
    for (int row = 0; row < after->rows; row++) {
        /* In a row of other text, some letters are what they were by chance. */
        int64_t row_ns = 0;
        int gone = 0;
        int back = 0;
        for (int at = row * after->columns; at < (row + 1) * after->columns; at++) {
            const bool was_gone = flicker->gone_ns[at] > 0;
            const bool is_back = was_gone && after->cells[at].code == before->cells[at].code;
            gone += was_gone;
            back += is_back;
            row_ns += is_back ? flicker->gone_ns[at] : 0;
        }
        if (2 * back > gone) {
            sum_ns += row_ns;
            returned += back;
        }
    }
    return returned >= WORD_CELLS ? sum_ns / returned : 0;
}
