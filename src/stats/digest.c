#include "digest.h"

#include <assert.h>
#include <stdlib.h>

/* A large snapshot puts the next one off, which bounds their memory. */
enum { SNAPSHOT_SPACING_MIN = 1024, SNAPSHOT_BYTES_PER_SAMPLE = 4 };

struct wl_snapshot {
    struct wl_snapshot *earlier;
    struct wl_totals totals;
    size_t next_samples; /* when the one after it is due */
};

static void free_histograms(struct wl_log_histogram *histograms)
{
    for (size_t i = 0; histograms != NULL && i < WL_SERIES_COUNT; i++)
        wl_log_histogram_free(&histograms[i]);
    free(histograms);
}

/* NULL for NULL or when out of memory; a group works without its histograms. */
static struct wl_log_histogram *copy_histograms(const struct wl_log_histogram *from, size_t *bytes)
{
    struct wl_log_histogram *copy = from != NULL ? calloc(WL_SERIES_COUNT, sizeof *copy) : NULL;
    for (size_t i = 0; copy != NULL && i < (size_t)WL_SERIES_COUNT * WL_LOG_PAGES; i++) {
        const struct wl_log_page *page = from[i / WL_LOG_PAGES].pages[i % WL_LOG_PAGES];
        struct wl_log_page **target = &copy[i / WL_LOG_PAGES].pages[i % WL_LOG_PAGES];
        if (page == NULL)
            continue;
        *target = malloc(sizeof *page);
        if (*target == NULL) {
            free_histograms(copy);
            return NULL;
        }
        **target = *page;
        *bytes += sizeof *page;
    }
    return copy;
}

static void add_to_histograms(struct wl_totals *totals, const struct wl_sample *sample)
{
    for (enum wl_series series = 0; totals->histograms != NULL && series < WL_SERIES_COUNT;
         series++) {
        const int64_t value = wl_series_value(sample, series);
        if (value != WL_NO_TIME && !wl_log_histogram_add(&totals->histograms[series], value)) {
            free_histograms(totals->histograms);
            totals->histograms = NULL;
        }
    }
}

static void start_histograms(struct wl_totals *totals, const struct wl_group *group)
{
    assert(totals->histograms == NULL);
    totals->histograms = calloc(WL_SERIES_COUNT, sizeof *totals->histograms);
    for (size_t i = 0; i < totals->samples; i++) {
        const struct wl_record record = wl_group_sample(group, i);
        add_to_histograms(totals, &record.sample);
    }
}

static void add_next_sample(struct wl_digest *digest, const struct wl_group *group)
{
    struct wl_totals *totals = &digest->totals;
    if (totals->samples == WL_EXACT_MAX)
        start_histograms(totals, group);
    const struct wl_record record = wl_group_sample(group, totals->samples++);
    wl_tally_add(&totals->tally, &record, digest->budget);
    add_to_histograms(totals, &record.sample);
}

/* Without memory there is no snapshot, and going back is only slower. */
static void offer_snapshot(struct wl_digest *digest)
{
    struct wl_snapshot *latest = digest->latest_snapshot;
    const struct wl_totals *totals = &digest->totals;
    if (totals->samples < (latest != NULL ? latest->next_samples : SNAPSHOT_SPACING_MIN))
        return;
    struct wl_snapshot *snapshot = malloc(sizeof *snapshot);
    if (snapshot == NULL)
        return;
    size_t bytes = sizeof *snapshot;
    *snapshot = (struct wl_snapshot){.earlier = latest, .totals = *totals};
    snapshot->totals.histograms = copy_histograms(totals->histograms, &bytes);
    snapshot->next_samples =
        totals->samples + SNAPSHOT_SPACING_MIN + bytes / SNAPSHOT_BYTES_PER_SAMPLE;
    digest->latest_snapshot = snapshot;
}

/* NULL stands for the start of the group. */
static void restore(struct wl_totals *totals, const struct wl_snapshot *snapshot)
{
    size_t bytes = 0;
    free_histograms(totals->histograms);
    *totals = snapshot != NULL ? snapshot->totals : (struct wl_totals){0};
    totals->histograms = copy_histograms(totals->histograms, &bytes);
}

static void forget_totals(struct wl_digest *digest)
{
    restore(&digest->totals, NULL);
    while (digest->latest_snapshot != NULL) {
        struct wl_snapshot *snapshot = digest->latest_snapshot;
        digest->latest_snapshot = snapshot->earlier;
        free_histograms(snapshot->totals.histograms);
        free(snapshot);
    }
}

static void catch_up(struct wl_digest *digest, const struct wl_group *group)
{
    const size_t samples = wl_group_sample_count(group);
    struct wl_totals *totals = &digest->totals;
    if (totals->samples == samples)
        return;
    const struct wl_snapshot *nearest = digest->latest_snapshot;
    while (nearest != NULL && nearest->totals.samples > samples)
        nearest = nearest->earlier;
    /* Playing passes each snapshot by a few samples, and those are quicker to count. */
    const bool far_ahead =
        nearest != NULL && nearest->totals.samples > totals->samples + WL_EXACT_MAX;
    if (totals->samples > samples || far_ahead)
        restore(totals, nearest);
    const bool may_go_back = wl_model_keeps_history(wl_group_model(group));
    while (totals->samples < samples) {
        add_next_sample(digest, group);
        if (may_go_back)
            offer_snapshot(digest);
    }
}

void wl_density_cache_free(struct wl_density_cache *cache)
{
    free(cache->edges_ns);
    free(cache->counts);
    *cache = (struct wl_density_cache){0};
}

static void release(void *state)
{
    struct wl_digest *digest = state;
    forget_totals(digest);
    wl_density_cache_free(&digest->density);
    free(digest);
}

static bool was_counted_under(const struct wl_digest *digest,
                              const struct wl_recorded_settings *settings)
{
    return digest->budget.ns == settings->budget.ns &&
           digest->budget.settle_only == settings->budget.settle_only &&
           digest->unpaced == settings->unpaced;
}

struct wl_digest *wl_digest_of(const struct wl_group *group)
{
    if (group == NULL)
        return NULL;
    struct wl_memo *memo = wl_group_memo(group, WL_MEMO_STATS);
    if (memo->state == NULL)
        *memo = (struct wl_memo){calloc(1, sizeof(struct wl_digest)), release};
    struct wl_digest *digest = memo->state;
    if (digest == NULL)
        return NULL;
    const struct wl_recorded_settings *settings = wl_model_settings(wl_group_model(group));
    if (!was_counted_under(digest, settings))
        forget_totals(digest);
    digest->budget = settings->budget;
    digest->unpaced = settings->unpaced;
    catch_up(digest, group);
    return digest;
}
