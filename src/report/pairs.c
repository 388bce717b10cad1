/* Which segment is compared with which, and whether the two sessions were measured alike. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "wirelag/stats/phrases.h"
#include "words.h"

#define SAME_CAP_TOLERANCE 0.03 /* more than a sleep's period is known to */

/* Those that can move a figure. The seed, the count and the time of day are expected to differ. */
static const char *const settings[] = {
    "simulated", "sim-set", "target",  "device",   "host",      "latency_timer_ms",
    "profile",   "baud",    "framing", "flow",     "size",      "rate",
    "gap",       "quiet",   "timeout", "stimulus", "no-jitter", "fast",
    "realtime",  "cpu",     "budget",
};

static void warn(struct wl_comparison *comparison, struct wl_phrase sentence)
{
    const bool full = comparison->warning_count == WL_COMPARISON_WARNINGS_MAX;
    comparison->warning_count += !full;
    wl_error_set(&comparison->warnings[comparison->warning_count - 1], "%s",
                 full ? "there are more warnings than these" : sentence.text);
}

static bool records_settings(const struct wl_model *model)
{
    for (size_t i = 0; i < WL_COUNT(settings); i++)
        if (wl_model_meta(model, settings[i]) != NULL)
            return true;
    return false;
}

/* A flag that is off may be recorded as "no", or not at all. */
static const char *setting_of(const struct wl_model *model, const char *name)
{
    const char *value = wl_model_meta(model, name);
    return value == NULL || *value == '\0' || strcmp(value, "no") == 0 ? "not set" : value;
}

static void compare_settings(struct wl_comparison *comparison, const struct wl_source *first,
                             const struct wl_source *other)
{
    const bool first_records = records_settings(first->model);
    if (first_records != records_settings(other->model)) {
        warn(comparison, wl_phrase("%.200s records no settings, so it may have been measured "
                                   "under different ones",
                                   first_records ? other->path : first->path));
        return;
    }
    for (size_t i = 0; i < WL_COUNT(settings); i++) {
        const char *before = setting_of(first->model, settings[i]);
        const char *after = setting_of(other->model, settings[i]);
        if (strcmp(before, after) != 0)
            warn(
                comparison,
                wl_phrase("measured under different settings: %s is %.100s in %.100s but %.100s in "
                          "%.100s",
                          settings[i], before, first->path, after, other->path));
    }
}

static bool has_keys(const struct wl_group *group)
{
    return wl_group_summary(group, WL_WHOLE)->counts.sent > 0;
}

static const struct wl_group *next_with_keys(const struct wl_model *model,
                                             const struct wl_group *group)
{
    do
        group = wl_model_next_group(model, group);
    while (group != NULL && !has_keys(group));
    return group;
}

/* The group of that label, or with a NULL label the first; NULL unless it has keys. */
static const struct wl_group *find_group(const struct wl_model *model, const char *label,
                                         enum wl_workload workload)
{
    const struct wl_group *group = NULL;
    if (label != NULL)
        group = wl_model_group(model, wl_model_find_segment(model, label), workload);
    for (size_t i = 0; label == NULL && !has_keys(group) && i < wl_model_segment_count(model); i++)
        group = wl_model_group(model, i, workload);
    return has_keys(group) ? group : NULL;
}

static bool share_a_label(const struct wl_model *first, const struct wl_model *other)
{
    for (const struct wl_group *group = NULL; (group = next_with_keys(other, group));)
        if (find_group(first, wl_group_label(group), wl_group_workload(group)) != NULL)
            return true;
    return false;
}

static void pair_sources(struct wl_comparison *comparison, const struct wl_source *first,
                         const struct wl_source *other, const char *baseline_label)
{
    const bool by_label =
        other != first && baseline_label == NULL && share_a_label(first->model, other->model);
    const struct wl_group *group = NULL;
    while ((group = next_with_keys(other->model, group)) != NULL) {
        const struct wl_group *baseline =
            find_group(first->model, by_label ? wl_group_label(group) : baseline_label,
                       wl_group_workload(group));
        if (baseline == NULL)
            warn(comparison, wl_phrase("%.200s has no baseline for %.200s", first->path,
                                       wl_group_title(group).text));
        else if (baseline != group)
            comparison->pairs[comparison->pair_count++] =
                (struct wl_pair){{first->path, baseline}, {other->path, group}};
    }
    while (other != first && (group = next_with_keys(first->model, group)) != NULL) {
        const enum wl_workload workload = wl_group_workload(group);
        const bool is_baseline =
            by_label || group == find_group(first->model, baseline_label, workload);
        if (is_baseline &&
            !find_group(other->model, by_label ? wl_group_label(group) : NULL, workload))
            comparison->pairs[comparison->pair_count++] =
                (struct wl_pair){{first->path, group}, {other->path, NULL}};
    }
}

static bool may_be_drift(const struct wl_comparison *comparison)
{
    for (size_t i = 0; i < comparison->pair_count * WL_TIME_VERDICTS; i++) {
        const struct wl_verdict verdict =
            wl_pair_verdict(&comparison->pairs[i / WL_TIME_VERDICTS], i % WL_TIME_VERDICTS);
        if (wl_verdict_is_shown(&verdict) && fabs(verdict.difference) < WL_HOST_DRIFT_NS)
            return true;
    }
    return false;
}

static bool has_unpaired_phrases(const struct wl_comparison *comparison)
{
    for (size_t i = 0; i < comparison->pair_count; i++) {
        const struct wl_group *before = comparison->pairs[i].baseline.group;
        const struct wl_group *after = comparison->pairs[i].candidate.group;
        if (after != NULL && wl_workload_has_phrases(wl_group_workload(before)) &&
            !wl_groups_share_a_seed(before, after))
            return true;
    }
    return false;
}

static struct wl_phrase cap_phrase(const struct wl_pacing *pacing)
{
    return pacing->period_ns > 0 ? wl_phrase("%.3g fps", WL_S / pacing->period_ns)
                                 : wl_phrase("none");
}

/* A cap is set in the firmware, so no recorded setting tells of it. */
static void compare_caps(struct wl_comparison *comparison, const struct wl_pair *pair)
{
    const struct wl_pacing *before = &wl_group_summary(pair->baseline.group, WL_WHOLE)->pacing;
    const struct wl_pacing *after = &wl_group_summary(pair->candidate.group, WL_WHOLE)->pacing;
    if (!wl_pacing_is_known(before) || !wl_pacing_is_known(after) ||
        fabs(after->period_ns - before->period_ns) <= SAME_CAP_TOLERANCE * before->period_ns)
        return;
    warn(comparison,
         wl_phrase("measured under different frame caps: %s in %.100s but %s in %.100s (%.100s)",
                   cap_phrase(before).text, pair->baseline.path, cap_phrase(after).text,
                   pair->candidate.path, wl_group_title(pair->candidate.group).text));
}

static size_t group_count(const struct wl_model *model)
{
    size_t count = 0;
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));)
        count++;
    return count;
}

enum wl_status wl_comparison_make(const struct wl_source *sources, size_t source_count,
                                  const char *baseline_label, bool against_previous,
                                  struct wl_comparison *comparison, struct wl_error *err)
{
    *comparison =
        (struct wl_comparison){sources, source_count, .against_previous = against_previous};
    size_t room = 1;
    for (size_t i = 0; i < source_count; i++) {
        const struct wl_source *before = &sources[against_previous && i > 0 ? i - 1 : 0];
        if (baseline_label != NULL &&
            wl_model_require_segment(before->model, before->path, baseline_label, err) != WL_OK)
            return WL_ERR_USAGE;
        if (wl_model_refine(sources[i].model, err) != WL_OK)
            return WL_ERR_FILE;
        room += group_count(sources[i].model) + group_count(before->model);
        comparison->simulated |= wl_model_is_simulated(sources[i].model);
    }
    comparison->pairs = calloc(room, sizeof *comparison->pairs);
    if (comparison->pairs == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory for the comparison");
    for (size_t i = source_count > 1; i < source_count; i++) {
        const struct wl_source *before = &sources[against_previous && i > 0 ? i - 1 : 0];
        compare_settings(comparison, before, &sources[i]);
        pair_sources(comparison, before, &sources[i], baseline_label);
    }
    for (size_t i = 0; source_count > 1 && i < comparison->pair_count; i++)
        compare_caps(comparison, &comparison->pairs[i]);
    if (has_unpaired_phrases(comparison))
        warn(comparison, wl_phrase("the keys cannot be paired, which takes many more of them to "
                                   "decide; measure with the same --seed, or with --like"));
    if (source_count > 1 && may_be_drift(comparison))
        warn(comparison, wl_phrase("a change under 0.2 ms may be the host's drift between runs"));
    return WL_OK;
}

void wl_comparison_free(struct wl_comparison *comparison)
{
    free(comparison->pairs);
    comparison->pairs = NULL;
}

struct wl_verdict wl_pair_verdict(const struct wl_pair *pair, size_t index)
{
    const struct wl_summary *baseline = wl_group_summary(pair->baseline.group, WL_WHOLE);
    struct wl_summary candidate = *wl_group_summary(pair->candidate.group, WL_WHOLE);
    const struct wl_verdict verdict = wl_verdict_at(baseline, &candidate, index);
    const bool needs_recount =
        verdict.subject == WL_SUBJECT_SLOW && candidate.budget_ns != baseline->budget_ns;
    if (!needs_recount || pair->candidate.group == NULL)
        return verdict;
    candidate.budget_ns = baseline->budget_ns;
    candidate.counts.slow = 0;
    struct wl_budget budget = wl_model_settings(wl_group_model(pair->candidate.group))->budget;
    budget.ns = baseline->budget_ns;
    for (size_t i = 0; i < wl_group_sample_count(pair->candidate.group); i++) {
        const struct wl_sample sample = wl_group_sample(pair->candidate.group, i).sample;
        candidate.counts.slow += wl_budget_is_exceeded(budget, &sample);
    }
    return wl_verdict_at(baseline, &candidate, index);
}

static struct wl_phrase side_name(const struct wl_side *side, bool with_path)
{
    const char *label = side->group != NULL ? wl_group_label(side->group) : "";
    if (!with_path)
        return wl_phrase("%.128s", wl_label_or_none(label));
    return wl_phrase(*label != '\0' ? "%.160s (%.128s)" : "%.160s%s", side->path, label);
}

struct wl_phrase wl_pair_title(const struct wl_comparison *comparison, const struct wl_pair *pair)
{
    const bool with_paths = comparison->source_count > 1;
    return wl_phrase("%s against %s, %s", side_name(&pair->candidate, with_paths).text,
                     side_name(&pair->baseline, with_paths).text,
                     wl_workload_name(wl_group_workload(pair->baseline.group)));
}
