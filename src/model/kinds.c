#include "wirelag/model/kinds.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

bool wl_workload_is_kind(enum wl_workload workload)
{
    return wl_workload_edits(workload) || workload >= WL_WORKLOAD_ACTION;
}

static enum wl_figure last_figure(const struct wl_summary *summary)
{
    enum wl_figure figure = WL_FIGURE_SETTLE;
    while (figure > WL_FIGURE_RTT && summary->figures[figure].count == 0)
        figure--;
    return figure;
}

static double cost_ns(const struct wl_group *group)
{
    const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
    const struct wl_stats *stats = &summary->figures[last_figure(summary)];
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

struct wl_phrase wl_worst_kind_phrase(const struct wl_kinds *kinds)
{
    const struct wl_summary *summary = wl_group_summary(kinds->groups[0], WL_WHOLE);
    const char *name = wl_workload_name(wl_group_workload(kinds->groups[0]));
    const enum wl_figure figure = last_figure(summary);
    const double ns = cost_ns(kinds->groups[0]);
    if (ns == -INFINITY)
        return wl_phrase("No key of any kind was timed.");
    if (ns == INFINITY)
        return wl_phrase("The worst kind is %s: no key was timed (%s).", name,
                         wl_not_ok_phrase(&summary->counts).text);
    struct wl_phrase phrase = wl_phrase("The worst kind is %s: a median %s of %s", name,
                                        wl_figure_name(figure), wl_time_phrase(ns).text);
    if (summary->has_median_bytes)
        wl_phrase_add(&phrase, ", with %.0f byte%s a key", summary->median_bytes,
                      wl_plural((uint64_t)llround(summary->median_bytes)));
    return wl_phrase("%s.", phrase.text);
}

struct wl_phrase wl_not_ok_phrase(const struct wl_counts *counts)
{
    struct wl_phrase phrase = {""};
    for (enum wl_outcome outcome = WL_OUTCOME_OK + 1; outcome < WL_OUTCOME_COUNT; outcome++)
        if (counts->status[outcome] > 0)
            wl_phrase_add(&phrase, "%s%" PRIu64 " %s", *phrase.text ? ", " : "",
                          counts->status[outcome], wl_outcome_name(outcome));
    return *phrase.text ? phrase : wl_phrase("0");
}
