#include "wirelag/stats/kinds.h"

#include <math.h>
#include <string.h>

bool wl_workload_is_kind(enum wl_workload workload)
{
    return wl_workload_edits(workload) || workload >= WL_WORKLOAD_ACTION;
}

static double cost_ns(const struct wl_group *group)
{
    const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
    const struct wl_stats *stats = &summary->figures[wl_summary_last_figure(summary)];
    const uint64_t *status = summary->counts.status;
    if (stats->count > 0)
        return stats->median.ns;
    return status[WL_OUTCOME_LOST] + status[WL_OUTCOME_WRONG] > 0 ? INFINITY : -INFINITY;
}

struct wl_kinds wl_model_kinds(const struct wl_model *model, size_t segment)
{
    struct wl_kinds kinds = {0};
    for (enum wl_workload workload = 0; workload < WL_WORKLOAD_COUNT; workload++) {
        const struct wl_group *group = wl_model_group(model, segment, workload);
        if (group == NULL || !wl_workload_is_kind(workload))
            continue;
        size_t at = kinds.count++;
        for (; at > 0 && cost_ns(kinds.groups[at - 1]) < cost_ns(group); at--)
            kinds.groups[at] = kinds.groups[at - 1];
        kinds.groups[at] = group;
        const int columns = (int)strlen(wl_workload_name(workload));
        kinds.name_columns = columns > kinds.name_columns ? columns : kinds.name_columns;
    }
    return kinds.count > 1 ? kinds : (struct wl_kinds){0};
}
