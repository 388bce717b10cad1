#include "wirelag/stats/phrases.h"

#include <stdlib.h>
#include <string.h>

#include "wirelag/stats/percentiles.h"

static bool ends_phrase(const struct wl_sample *sample, enum wl_key_kind unused)
{
    (void)unused;
    return sample->ends_phrase != 0;
}

static bool is_of_kind(const struct wl_sample *sample, enum wl_key_kind kind)
{
    return sample->key_kind == kind;
}

/* `scratch` has room for the whole group. */
static struct wl_stats visible_of(const struct wl_group *group,
                                  bool (*wanted)(const struct wl_sample *, enum wl_key_kind),
                                  enum wl_key_kind kind, int64_t *scratch)
{
    struct wl_moments moments = {0};
    for (size_t i = 0; i < wl_group_sample_count(group); i++) {
        const struct wl_sample sample = wl_group_sample(group, i).sample;
        const int64_t ns = wl_sample_figure_ns(&sample, WL_FIGURE_VISIBLE);
        if (ns == WL_NO_TIME || !wanted(&sample, kind))
            continue;
        scratch[moments.count] = ns;
        wl_moments_add(&moments, ns, sample.seq);
    }
    struct wl_stats stats = wl_moments_stats(&moments);
    if (stats.count > 0)
        wl_select_percentiles(&stats, scratch, (size_t)stats.count);
    return stats;
}

struct wl_phrase_stats wl_group_phrases(const struct wl_group *group)
{
    struct wl_phrase_stats phrases = {0};
    const size_t count = wl_group_sample_count(group);
    if (count == 0 || !wl_workload_has_phrases(wl_group_workload(group)))
        return phrases;
    int64_t *scratch = malloc(count * sizeof *scratch);
    if (scratch == NULL)
        return phrases;
    phrases.catch_up = visible_of(group, ends_phrase, WL_KEY_KIND_NONE, scratch);
    for (enum wl_key_kind kind = WL_KEY_KIND_LETTER; kind < WL_KEY_KIND_COUNT; kind++)
        phrases.kinds[kind].visible = visible_of(group, is_of_kind, kind, scratch);
    free(scratch);
    for (size_t i = 0; i < count; i++) {
        const struct wl_record record = wl_group_sample(group, i);
        const int64_t ns = wl_sample_figure_ns(&record.sample, WL_FIGURE_VISIBLE);
        phrases.kinds[record.sample.key_kind].sent++;
        if (record.sample.ends_phrase != 0 && ns == phrases.catch_up.max_ns)
            phrases.slowest_ending = record;
    }
    return phrases;
}

bool wl_groups_share_a_seed(const struct wl_group *a, const struct wl_group *b)
{
    const char *a_seed = wl_model_meta(wl_group_model(a), "seed");
    const char *b_seed = wl_model_meta(wl_group_model(b), "seed");
    return a_seed != NULL && b_seed != NULL && strcmp(a_seed, b_seed) == 0;
}

/* A merged key shares the frame of the `ok` key before it. */
bool wl_counts_frames_hz(const struct wl_counts *counts, double *hz)
{
    if (counts->span_ns <= 0)
        return false;
    *hz = (double)counts->status[WL_OUTCOME_OK] * (double)WL_S / counts->span_ns;
    return true;
}
