/* The slowest twentieth of a round is often the end of one held key, so its keys are no independent
 * draws. But both sides typed the same phrases, and what is left to chance is where the frames
 * fell. That changes which keys are the slowest, and it moves whole phrases. */
#include "paired.h"

#include <math.h>
#include <stdlib.h>

#include "order.h"
#include "wirelag/stats/lattice.h"
#include "wirelag/stats/phrases.h"

#define HELD_KEY_GAP_NS (1e9 / 30)
#define NEAR_SHARE 0.05  /* keys this close in rank to a percentile are those that set it */
#define DRIFT_SHARE 0.02 /* of a percentile: a board's work differs this much from run to run */
#define COVERAGE 0.8     /* of a round; with less, the pairs may lack its slowest phrase */
#define ROUND_KEYS_MAX 250

struct key {
    uint32_t number;
    uint32_t index; /* in its group */
    uint32_t phrase;
    int64_t ns;
};

struct side {
    struct key keys[WL_EXACT_MAX];
    size_t count;
    int64_t sorted_ns[WL_EXACT_MAX];
    double phase_ns; /* the range over which the frame clock can move a whole phrase */
};

static int by_number(const void *left, const void *right)
{
    const struct key *a = left;
    const struct key *b = right;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static int by_value(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left;
    const int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* Letters come at any phase, so their middle half spans half a frame. Where keys share frames, a
 * shift by the gap between two held keys only hands each one's wait to the next. */
static double phase_range_ns(const int64_t *letters_ns, size_t letters, bool shares_frames)
{
    if (letters < wl_ranks_needed(0.5))
        return HELD_KEY_GAP_NS;
    const double frame_ns = 2 * wl_spread_of(letters_ns, letters, 0.25);
    return shares_frames ? fmin(frame_ns, HELD_KEY_GAP_NS) : frame_ns;
}

static void read_side(const struct wl_group *group, struct side *side)
{
    int64_t letters_ns[WL_LATTICE_MAX];
    size_t letters = 0;
    uint32_t phrase = 0;
    bool shares_frames = false;
    side->count = 0;
    for (uint32_t i = 0; i < wl_group_sample_count(group); i++) {
        const struct wl_sample sample = wl_group_sample(group, i).sample;
        const int64_t ns = wl_sample_figure_ns(&sample, WL_FIGURE_VISIBLE);
        if (ns != WL_NO_TIME && sample.key_number > 0) {
            side->keys[side->count++] = (struct key){sample.key_number, i, phrase, ns};
            if (sample.key_kind == WL_KEY_KIND_LETTER && letters < WL_LATTICE_MAX)
                letters_ns[letters++] = ns;
        }
        shares_frames |= sample.outcome == WL_OUTCOME_MERGED;
        phrase += sample.ends_phrase != 0;
    }
    side->phase_ns = phase_range_ns(letters_ns, letters, shares_frames);
    qsort(side->keys, side->count, sizeof *side->keys, by_number);
}

/* A number that comes again, in a later visit to a setting, pairs with its like in turn. */
static void keep_common_keys(struct side *a, struct side *b)
{
    size_t pairs = 0;
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        if (a->keys[i].number < b->keys[j].number) {
            i++;
        } else if (a->keys[i].number > b->keys[j].number) {
            j++;
        } else {
            a->keys[pairs] = a->keys[i++];
            b->keys[pairs++] = b->keys[j++];
        }
    }
    a->count = b->count = pairs;
}

static void sort_times(struct side *side)
{
    for (size_t i = 0; i < side->count; i++)
        side->sorted_ns[i] = side->keys[i].ns;
    qsort(side->sorted_ns, side->count, sizeof *side->sorted_ns, by_value);
}

static double percentile_ns(const struct side *side, double fraction)
{
    const struct wl_ranks ranks = wl_ranks_of(fmin(fmax(fraction, 0), 1), side->count, 0);
    const double below_ns = (double)side->sorted_ns[ranks.below];
    return below_ns + ((double)side->sorted_ns[ranks.above] - below_ns) * ranks.weight;
}

/* The keys that are above the percentile on one side alone. */
static size_t discordant_keys(const struct side *a, const struct side *b, double fraction)
{
    const double a_ns = percentile_ns(a, fraction);
    const double b_ns = percentile_ns(b, fraction);
    size_t count = 0;
    for (size_t i = 0; i < a->count; i++)
        count += ((double)a->keys[i].ns > a_ns) != ((double)b->keys[i].ns > b_ns);
    return count;
}

/* How many phrases the percentile rests on, each by its share of the keys near it (Kish). */
static double effective_phrases(const struct side *side, double fraction)
{
    const double low_ns = percentile_ns(side, fraction - NEAR_SHARE);
    const double high_ns = percentile_ns(side, fraction + NEAR_SHARE);
    uint16_t near[WL_EXACT_MAX] = {0};
    double keys = 0;
    double sum_of_squares = 0;
    for (const struct key *key = side->keys; key < side->keys + side->count; key++) {
        if ((double)key->ns < low_ns || (double)key->ns > high_ns)
            continue;
        sum_of_squares += 2 * near[key->phrase]++ + 1;
        keys++;
    }
    return keys > 0 ? keys * keys / sum_of_squares : 1;
}

static struct wl_quantile quantile_of(const struct side *side, double fraction, size_t discordant)
{
    const double ns = percentile_ns(side, fraction);
    /* McNemar's variance of the count above the percentile, half of it for each side. */
    const double reach = WL_Z_95 * sqrt((double)discordant / 2) / (double)side->count;
    const double phase_variance =
        side->phase_ns * side->phase_ns / 12 / effective_phrases(side, fraction);
    const double margin_ns = hypot(WL_Z_95 * sqrt(phase_variance), DRIFT_SHARE * ns);
    return (struct wl_quantile){
        .ns = ns,
        .low_ns = ns - hypot(ns - percentile_ns(side, fraction - reach), margin_ns),
        .high_ns = ns + hypot(percentile_ns(side, fraction + reach) - ns, margin_ns),
    };
}

static bool can_pair(const struct wl_group *group)
{
    return group != NULL && wl_workload_has_phrases(wl_group_workload(group)) &&
           wl_group_sample_count(group) <= WL_EXACT_MAX;
}

static struct wl_paired pair_sides(struct side *a, struct side *b, double fraction)
{
    const double round_keys = fmin(fmax((double)a->count, (double)b->count), ROUND_KEYS_MAX);
    const size_t needed = (size_t)fmax(COVERAGE * round_keys, (double)wl_ranks_needed(fraction));
    keep_common_keys(a, b);
    struct wl_paired paired = {.pairs = a->count};
    if (paired.pairs == 0)
        return paired;
    sort_times(a);
    sort_times(b);
    const size_t discordant = discordant_keys(a, b, fraction);
    paired.baseline = quantile_of(a, fraction, discordant);
    paired.candidate = quantile_of(b, fraction, discordant);
    paired.lacking = needed > paired.pairs ? needed - paired.pairs : 0;
    paired.baseline.bounded = paired.candidate.bounded = paired.lacking == 0;
    return paired;
}

bool wl_pair_keys(const struct wl_group *baseline, const struct wl_group *candidate,
                  double fraction, struct wl_paired *paired)
{
    if (!can_pair(baseline) || !can_pair(candidate) ||
        wl_group_workload(baseline) != wl_group_workload(candidate) ||
        !wl_groups_share_a_seed(baseline, candidate))
        return false;
    struct side *sides = malloc(2 * sizeof *sides);
    if (sides == NULL)
        return false;
    read_side(baseline, &sides[0]);
    read_side(candidate, &sides[1]);
    *paired = pair_sides(&sides[0], &sides[1], fraction);
    free(sides);
    return paired->pairs > 0;
}
