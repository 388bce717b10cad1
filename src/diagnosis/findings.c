/* The table of rules, and the ranking of what they find. */
#include "wirelag/diagnosis/findings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "rules/rules.h"

enum { KEYS_TO_TELL = 12 }; /* the fewest that show a frame clock */

/* In the order of trial. A rule sees only the time that those above it have left unexplained, so
 * causes with a mark of their own come before those that are known by their length alone. */
static const struct {
    enum wl_finding_cause cause;
    wl_rule *find;
} rules[] = {
    {WL_FINDING_OVERFLOW, wl_find_overflow},
    {WL_FINDING_LOSS, wl_find_loss},
    {WL_FINDING_BACKLOG, wl_find_backlog},
    {WL_FINDING_BYTES, wl_find_bytes},
    {WL_FINDING_LINE_RATE, wl_find_line_rate},
    {WL_FINDING_FLICKER, wl_find_flicker},
    {WL_FINDING_BACKGROUND, wl_find_background},
    {WL_FINDING_FRAME_WAIT, wl_find_throttle},
    {WL_FINDING_WAKE_UP, wl_find_wake_up},
    {WL_FINDING_GROWTH, wl_find_growth},
    {WL_FINDING_LINE_LENGTH, wl_find_line_length},
    {WL_FINDING_UNEXPLAINED, wl_find_either_trend},
    {WL_FINDING_FRAME_WAIT, wl_find_frame_clock},
    {WL_FINDING_WAKE_UP, wl_find_backing_off},
    {WL_FINDING_DELAY, wl_find_delay},
    {WL_FINDING_UNEXPLAINED, wl_find_wake_up_or_stall},
    {WL_FINDING_STALL, wl_find_stall},
    {WL_FINDING_UNEXPLAINED, wl_find_unexplained},
};

const char *wl_finding_cause_name(enum wl_finding_cause cause)
{
#define NAME_OF(id, name) [WL_FINDING_##id] = (name),
    static const char *const names[] = {WL_FINDING_CAUSES(NAME_OF)};
    return names[cause];
}

bool wl_finding_loses_input(const struct wl_finding *finding)
{
    return finding->cause == WL_FINDING_OVERFLOW || finding->cause == WL_FINDING_LOSS;
}

const struct wl_finding *wl_findings_find(const struct wl_findings *findings,
                                          enum wl_finding_cause cause)
{
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].cause == cause)
            return &findings->items[i];
    return NULL;
}

static bool is_worse(const struct wl_finding *a, const struct wl_finding *b)
{
    if (wl_finding_loses_input(a) != wl_finding_loses_input(b))
        return wl_finding_loses_input(a);
    return wl_finding_loses_input(a) ? a->count > b->count : a->total_ns > b->total_ns;
}

static void insert(struct wl_findings *findings, const struct wl_finding *finding)
{
    size_t at = findings->count;
    findings->count += findings->count < WL_FINDINGS_MAX;
    for (; at > 0 && is_worse(finding, &findings->items[at - 1]); at--)
        if (at < WL_FINDINGS_MAX)
            findings->items[at] = findings->items[at - 1];
    if (at < WL_FINDINGS_MAX)
        findings->items[at] = *finding;
}

static void apply_rules(const struct wl_group *group, struct wl_findings *findings)
{
    static struct wl_clues clues; /* too large for the stack */
    wl_gather_clues(group, &clues);
    for (size_t i = 0; i < WL_COUNT(rules); i++) {
        struct wl_finding finding = {rules[i].cause, group, wl_group_label(group),
                                     .workload = wl_group_workload(group)};
        if (wl_findings_find(findings, finding.cause) == NULL && rules[i].find(&clues, &finding))
            insert(findings, &finding);
        clues.found = findings->count;
    }
}

struct kept_findings {
    uint64_t revision;
    size_t count;
    struct wl_finding items[];
};

/* The rules also look at the segment's other workloads. */
static uint64_t segment_revision(const struct wl_group *group)
{
    uint64_t sum = 0;
    for (enum wl_workload workload = 0; workload < WL_WORKLOAD_COUNT; workload++) {
        const struct wl_group *other =
            wl_model_group(wl_group_model(group), wl_group_segment(group), workload);
        sum += other != NULL ? wl_group_revision(other) : 0;
    }
    return sum;
}

/* Without memory to keep them, they are found again next time. */
void wl_group_findings(const struct wl_group *group, struct wl_findings *findings)
{
    findings->count = 0;
    if (group == NULL)
        return;
    struct wl_memo *memo = wl_group_memo(group, WL_MEMO_DIAGNOSIS);
    struct kept_findings *kept = memo->state;
    const uint64_t revision = segment_revision(group);
    if (kept != NULL && kept->revision == revision) {
        findings->count = kept->count;
        memcpy(findings->items, kept->items, kept->count * sizeof *kept->items);
        return;
    }
    apply_rules(group, findings);
    free(kept);
    kept = malloc(sizeof *kept + findings->count * sizeof *kept->items);
    *memo = (struct wl_memo){kept, free};
    if (kept == NULL)
        return;
    kept->revision = revision;
    kept->count = findings->count;
    memcpy(kept->items, findings->items, kept->count * sizeof *kept->items);
}

void wl_segment_findings(const struct wl_model *model, size_t segment, struct wl_findings *findings)
{
    struct wl_finding worst[WL_FINDING_CAUSE_COUNT] = {0};
    double totals_ns[WL_FINDING_CAUSE_COUNT] = {0};
    for (enum wl_workload workload = 0; workload < WL_WORKLOAD_COUNT; workload++) {
        wl_group_findings(wl_model_group(model, segment, workload), findings);
        for (const struct wl_finding *at = findings->items; at < findings->items + findings->count;
             at++) {
            totals_ns[at->cause] += at->total_ns;
            if (worst[at->cause].group == NULL || is_worse(at, &worst[at->cause]))
                worst[at->cause] = *at;
        }
    }
    findings->count = 0;
    for (enum wl_finding_cause cause = 0; cause < WL_FINDING_CAUSE_COUNT; cause++) {
        worst[cause].total_ns = totals_ns[cause];
        if (worst[cause].group != NULL)
            insert(findings, &worst[cause]);
    }
}

void wl_model_findings(const struct wl_model *model, struct wl_findings *findings)
{
    findings->count = 0;
    for (size_t segment = 0; segment < wl_model_segment_count(model); segment++) {
        struct wl_findings own;
        wl_segment_findings(model, segment, &own);
        for (size_t i = 0; i < own.count; i++)
            insert(findings, &own.items[i]);
    }
}

struct wl_phrase wl_no_findings_phrase(const struct wl_model *model, size_t segment)
{
    uint64_t sent = 0;
    uint64_t timed = 0;
    uint64_t slow = 0;
    for (enum wl_workload workload = 0; workload < WL_WORKLOAD_COUNT; workload++) {
        const struct wl_summary *summary =
            wl_group_summary(wl_model_group(model, segment, workload), WL_WHOLE);
        sent += summary->counts.sent;
        timed += summary->figures[wl_summary_last_figure(summary)].count;
        slow += wl_summary_slow_count(summary);
    }
    if (timed < KEYS_TO_TELL || 2 * timed < sent)
        return wl_phrase("Too few keys have been timed to say what to fix.");
    if (slow > 0)
        return wl_phrase("No one cause stands out for the %s.",
                         wl_count_words(slow, "slow key").text);
    return wl_phrase("The board is healthy: these keys show nothing to fix.");
}
