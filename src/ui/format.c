/* Numbers, units and the roles that they are drawn in. */
#include "draw.h"

#include <inttypes.h>
#include <math.h>

struct wl_unit wl_column_unit(double typical_ns)
{
    struct wl_unit unit = wl_unit_for(typical_ns);
    unit.name = unit.ns < (double)WL_MS ? "µs" : unit.name;
    return unit;
}

struct wl_unit wl_summary_unit(const struct wl_summary *summary)
{
    const struct wl_stats *typical = &summary->figures[wl_summary_last_figure(summary)];
    return wl_column_unit(typical->count > 0 ? typical->median.ns : (double)WL_MS);
}

struct wl_phrase wl_time_words(double ns)
{
    const struct wl_unit unit = wl_column_unit(ns);
    return wl_phrase("%s %s", wl_number(ns, unit).text, unit.name);
}

struct wl_phrase wl_clock_words(int64_t ns)
{
    const int64_t seconds = ns > 0 ? ns / WL_S : 0;
    const int minute = (int)(seconds / 60 % 60);
    if (seconds < 3600)
        return wl_phrase("%02d:%02d", minute, (int)(seconds % 60));
    return wl_phrase("%" PRId64 ":%02d:%02d", seconds / 3600, minute, (int)(seconds % 60));
}

struct wl_phrase wl_micros_words(double us, int decimals)
{
    return isnan(us) ? wl_phrase("–") : wl_phrase("%.*f", decimals, us);
}

struct wl_phrase wl_label_words(const char *label, size_t characters)
{
    const char *text = wl_label_or_none(label);
    const char *last = text;
    const char *end = text;
    for (size_t count = 0; *end != '\0' && count < characters; count++) {
        last = end;
        wl_next_character(&end);
    }
    return *end == '\0' ? wl_phrase("%s", text) : wl_phrase("%.*s…", (int)(last - text), text);
}

const char *const wl_figure_headings[WL_FIGURE_COUNT] = {"RTT", "VISIBLE", "SETTLE"};

enum wl_role wl_figure_role(enum wl_figure figure)
{
    static const enum wl_role roles[WL_FIGURE_COUNT] = {[WL_FIGURE_RTT] = WL_ROLE_RTT,
                                                        [WL_FIGURE_VISIBLE] = WL_ROLE_VISIBLE,
                                                        [WL_FIGURE_SETTLE] = WL_ROLE_SETTLE};
    return roles[figure];
}

enum wl_role wl_outcome_role(enum wl_outcome outcome)
{
    if (outcome == WL_OUTCOME_LOST || outcome == WL_OUTCOME_WRONG)
        return WL_ROLE_BAD;
    const bool counted = outcome == WL_OUTCOME_OK || outcome == WL_OUTCOME_MERGED;
    return counted || outcome == WL_OUTCOME_WARMUP ? WL_ROLE_TEXT : WL_ROLE_WARNING;
}
