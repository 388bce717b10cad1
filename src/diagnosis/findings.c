#include "wirelag/diagnosis/findings.h"

#include "wirelag/diagnosis/sentences.h"

const char *wl_finding_cause_name(enum wl_finding_cause cause)
{
#define NAME_OF(id, name) [WL_FINDING_##id] = (name),
    static const char *const names[] = {WL_FINDING_CAUSES(NAME_OF)};
    return names[cause];
}

static void add_stalls(const struct wl_group *group, struct wl_findings *findings)
{
    const struct wl_stalls *stalls = &wl_group_summary(group, WL_WHOLE)->stalls;
    if (stalls->count == 0 || findings->count == WL_FINDINGS_MAX)
        return;
    struct wl_finding *finding = &findings->items[findings->count++];
    *finding = (struct wl_finding){
        .cause = WL_FINDING_STALL,
        .group = group,
        .label = wl_group_label(group),
        .workload = wl_group_workload(group),
        .cost_ns = (double)stalls->longest_ns,
        .total_ns = (double)stalls->longest_ns * (double)stalls->count,
        .text = wl_stalls_phrase(stalls),
    };
    wl_text_append(finding->headline, sizeof finding->headline, "The board freezes for up to %s",
                   wl_time_phrase(finding->cost_ns).text);
}

void wl_group_findings(const struct wl_group *group, struct wl_findings *findings)
{
    findings->count = 0;
    add_stalls(group, findings);
}

void wl_segment_findings(const struct wl_model *model, size_t segment, struct wl_findings *findings)
{
    findings->count = 0;
    for (enum wl_workload workload = 0; workload < WL_WORKLOAD_COUNT; workload++)
        add_stalls(wl_model_group(model, segment, workload), findings);
}

void wl_model_findings(const struct wl_model *model, struct wl_findings *findings)
{
    findings->count = 0;
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));)
        add_stalls(group, findings);
}

struct wl_phrase wl_no_findings_phrase(const struct wl_model *model, size_t segment)
{
    for (enum wl_workload workload = 0; workload < WL_WORKLOAD_COUNT; workload++)
        if (wl_group_sample_count(wl_model_group(model, segment, workload)) > 0)
            return wl_phrase("No stall was seen.");
    return wl_phrase("Too few keys have been timed to say what to fix.");
}
