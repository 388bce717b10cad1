#include "wirelag/diagnosis/kinds_table.h"

#include <inttypes.h>

#include "wirelag/diagnosis/sentences.h"

const struct wl_kind_heading wl_kind_headings[] = {
    [WL_KIND_NAME] = {"kind", 0, WL_FIGURE_COUNT},
    [WL_KIND_KEYS] = {"n", 4, WL_FIGURE_COUNT},
    [WL_KIND_RTT] = {"rtt", 9, WL_FIGURE_RTT},
    [WL_KIND_VISIBLE] = {"visible", 9, WL_FIGURE_VISIBLE},
    [WL_KIND_SETTLE] = {"settle", 9, WL_FIGURE_SETTLE},
    [WL_KIND_BYTES] = {"bytes", 6, WL_FIGURE_COUNT},
    [WL_KIND_SLOW] = {"slow", 5, WL_FIGURE_COUNT},
    [WL_KIND_NOT_OK] = {"not ok", 0, WL_FIGURE_COUNT},
};

struct wl_phrase wl_kind_cell(const struct wl_group *group, enum wl_kind_column column,
                              struct wl_phrase (*time_phrase)(double ns))
{
    const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
    const enum wl_figure figure = wl_kind_headings[column].figure;
    if (figure != WL_FIGURE_COUNT && summary->figures[figure].count > 0)
        return time_phrase(summary->figures[figure].median.ns);
    if (column == WL_KIND_NAME)
        return wl_phrase("%s", wl_workload_name(wl_group_workload(group)));
    if (column == WL_KIND_KEYS)
        return wl_phrase("%" PRIu64, summary->counts.sent);
    if (column == WL_KIND_BYTES && summary->has_median_bytes)
        return wl_phrase("%.0f", summary->median_bytes);
    if (column == WL_KIND_SLOW && wl_summary_knows_slow(summary))
        return wl_phrase("%" PRIu64, wl_summary_slow_count(summary));
    if (column == WL_KIND_NOT_OK)
        return wl_not_ok_phrase(&summary->counts);
    return (struct wl_phrase){""};
}
