/* Keys that grow slower: after a pause, with time, or along the line. */
#include <math.h>

#include "rules.h"

#define USUAL_QUANTILE 0.9
#define RARE_QUANTILE 0.98  /* few keys follow a pause, so each has to count for more */
#define LONGEST_NAP_RATIO 4 /* untimed keys may follow far longer pauses than samples do */
#define FIT_ERROR 0.25      /* of a trend's mean gain; it may have begun before the first key */
#define LONG_PAUSE_NS (500 * WL_MS) /* longer than any between the keys of a word */

enum {
    KEYS_MIN = 12,
    TREND_KEYS = 24,             /* fewer may be waiting for a cap that has not been found yet */
    TREND_KEYS_UNDER_CLOCK = 36, /* the first keys are not aimed, and may bunch in the frame */
    ERASINGS_MIN = 2,
};

/* Whether more of the `high` keys are slower than that quantile of the `low` ones than chance
 * explains. */
static bool is_slower(const struct wl_times *high, const struct wl_times *low, double quantile)
{
    const double usual_ns = wl_times_quantile(low, quantile);
    size_t slower = 0;
    for (size_t i = 0; i < high->count; i++)
        slower += (double)high->ns[i] > usual_ns;
    const double chance = 1 - quantile + 1 / (double)(low->count + 1);
    return wl_binomial_tail(slower, high->count, chance) < WL_CHANCE_MAX;
}

/* Keys that are not timed may go out in the gap before scrolling or paging. Where each key follows
 * the last one's answer, a long pause comes of a slow frame clock, and so does a long wait. */
static bool follows_pause(const struct wl_clue *key)
{
    const bool moves =
        key->sample.key_kind == WL_KEY_KIND_SCROLL || key->sample.key_kind == WL_KEY_KIND_PAGE;
    const bool opens_run = key->index == 0 && key->sample.key_number != 0;
    const bool sets_own_pace = wl_is_scheduled(key) || key->sample.workload == WL_WORKLOAD_KEYS;
    return wl_has_rest(key) && (key->pause_ns >= LONG_PAUSE_NS || opens_run) && !moves &&
           sets_own_pace;
}

/* Enter and the arrow keys only ever follow a pause, and may simply be dear. So the letters that
 * follow one have to be slow as well. */
bool wl_find_wake_up(struct wl_clues *clues, struct wl_finding *finding)
{
    struct wl_times paused = {0};
    struct wl_times paused_letters = {0};
    struct wl_times others = {0};
    for (const struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++) {
        if (follows_pause(key) && wl_is_letter(key))
            wl_times_add(&paused_letters, key->rest_ns);
        if (follows_pause(key))
            wl_times_add(&paused, key->rest_ns);
        else if (wl_has_rest(key) && key->pause_ns != WL_NO_TIME)
            wl_times_add(&others, key->rest_ns);
    }
    const double awake_ns = wl_times_median(&others);
    const double frame_ns = wl_pacing_has_phase(&clues->pacing) ? clues->pacing.period_ns : 0;
    const double slow_ns =
        fmax(wl_times_quantile(&others, USUAL_QUANTILE), frame_ns) + clues->noticeable_ns;
    const bool most_are_slow = wl_times_quantile(&paused, 1.0 / 3) >= slow_ns &&
                               wl_times_median(&paused_letters) >= slow_ns;
    const bool is_beyond_chance =
        is_slower(&paused, &others, RARE_QUANTILE) || is_slower(&paused, &others, 1);
    if (!most_are_slow || !is_beyond_chance)
        return false;
    const double longest_ns = 2 * wl_times_quantile(&paused, 0.75);
    struct wl_times waits = {0};
    for (struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++) {
        /* The board may doze off sooner than that. */
        const bool may_follow_pause = key->pause_ns >= LONG_PAUSE_NS / 2 || key->index == 0;
        if (may_follow_pause && (double)key->rest_ns >= slow_ns)
            wl_times_add(&waits,
                         wl_explain_rest(key, fmin((double)key->rest_ns - awake_ns, longest_ns)));
    }
    clues->explained_silence_ns = fmax(clues->explained_silence_ns, longest_ns);
    finding->total_ns = wl_times_sum(&waits) * clues->weight;
    finding->cost_ns = wl_times_median(&waits);
    wl_set_headline(finding, "The first key after a pause waits %s longer",
                    WL_TIME(finding->cost_ns));
    finding->text = wl_phrase("%s than others. The board or its link goes to sleep: let input wake "
                              "it at once, or keep it awake while the editor is open.",
                              finding->headline);
    return true;
}

/* Too few keys followed a pause to prove it, but the only long waits were theirs. */
bool wl_find_wake_up_or_stall(struct wl_clues *clues, struct wl_finding *finding)
{
    struct wl_times waits = {0};
    for (const struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++) {
        const bool may_follow_pause = key->pause_ns >= LONG_PAUSE_NS || key->index == 0;
        if ((double)key->rest_ns <= clues->budget_ns)
            continue;
        if (!may_follow_pause)
            return false;
        wl_times_add(&waits, key->rest_ns);
    }
    if (waits.count == 0 || clues->keys->sample.key_number == 0)
        return false;
    for (struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++)
        if ((double)key->rest_ns > clues->budget_ns)
            key->rest_ns = 0;
    clues->explained_silence_ns =
        fmax(clues->explained_silence_ns, 2 * wl_times_quantile(&waits, 1));
    finding->cost_ns = wl_times_median(&waits);
    finding->total_ns = wl_times_sum(&waits) * clues->weight;
    wl_set_headline(finding, "%s waited %s after a pause", wl_count_words(waits.count, "key").text,
                    WL_TIME(finding->cost_ns));
    finding->text =
        wl_phrase("%s. The board may go to sleep, or have frozen by chance; three times "
                  "as many keys would tell which.",
                  finding->headline);
    return true;
}

/* Erases follow each other without a pause. A frame clock would hold them for a whole period, and
 * steady work would not spread the other keys' waits. */
bool wl_find_backing_off(struct wl_clues *clues, struct wl_finding *finding)
{
    struct wl_times redraws = {0};
    for (const struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++)
        if (key->sample.redraw_us > 0 && key->sample.key_number == 0)
            wl_times_add(&redraws, key->sample.redraw_us * WL_US);
    struct wl_times rests;
    wl_list_rests(clues, &rests);
    /* Keys may have queued behind unasked output, which an older session does not record. */
    if (!clues->settings->records_stalls || wl_heavy_background_percent(clues) > 0)
        return false;
    if (redraws.count < ERASINGS_MIN || rests.count < KEYS_MIN || clues->pacing.period_ns > 0)
        return false;
    const double prompt_ns = wl_times_median(&redraws);
    const double median_ns = wl_times_median(&rests);
    const double floor_ns = wl_floor_ns(&rests);
    const double top_ns = wl_times_quantile(&rests, USUAL_QUANTILE);
    const bool waits_are_spread = median_ns - floor_ns >= clues->noticeable_ns;
    if (!waits_are_spread || prompt_ns > top_ns - floor_ns - clues->noticeable_ns)
        return false;
    /* Even the quickest of so many has waited a little for its batch; the mean key waits half. */
    const double step_ns = (top_ns - floor_ns) / (double)rests.count;
    const double least_ns = wl_times_quantile(&rests, 0) +
                            fmax(clues->batch_ns / 2 - sqrt(2 * step_ns * clues->batch_ns), 0);
    clues->explained_silence_ns = fmax(clues->explained_silence_ns, LONGEST_NAP_RATIO * top_ns);
    for (struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++)
        finding->total_ns +=
            (double)wl_explain_rest(key, fmin((double)key->rest_ns - least_ns, 2 * top_ns));
    finding->cost_ns = finding->total_ns / (double)rests.count;
    finding->total_ns *= clues->weight;
    wl_set_headline(finding, "A key that follows a pause waits %s", WL_TIME(finding->cost_ns));
    finding->text = wl_phrase(
        "%s on average, though erases that follow each other are drawn %s apart. The board looks "
        "at its input less often the longer it is idle: let input wake it.",
        finding->headline, WL_TIME(prompt_ns));
    return true;
}

/* What a trend runs along. */
typedef int64_t place_of(const struct wl_clue *key);

/* A straight line through the medians of the lowest and the highest third of the places. */
struct trend {
    place_of *place;
    bool is_shown;
    double slope_ns;
    double first; /* place */
    double last;
    double first_ns; /* the rest there */
    double origin;   /* the place from which the cost counts */
};

static double gain_ns(const struct trend *trend, const struct wl_clue *key)
{
    return trend->is_shown ? trend->slope_ns * ((double)trend->place(key) - trend->origin) : 0;
}

static bool is_comparable(const struct wl_clue *key)
{
    return wl_has_rest(key) && wl_is_letter(key);
}

/* Waits for a frame fill a band evenly, whose ends are far better known than its median. */
static double middle_ns(const struct wl_times *rests, bool waits_evenly)
{
    if (!waits_evenly)
        return wl_times_median(rests);
    return (wl_times_quantile(rests, 1 - USUAL_QUANTILE) +
            wl_times_quantile(rests, USUAL_QUANTILE)) /
           2;
}

/* How widely the rests spread once both trends are taken out. */
static double band_width_ns(const struct wl_clues *clues, const struct trend *one,
                            const struct trend *other)
{
    struct wl_times rests = {0};
    for (const struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++)
        if (is_comparable(key))
            wl_times_add(&rests,
                         llround((double)key->rest_ns - gain_ns(one, key) - gain_ns(other, key)));
    return wl_times_quantile(&rests, RARE_QUANTILE) - wl_times_quantile(&rests, 1 - RARE_QUANTILE);
}

/* By the ratio of the likelihoods, for waits that fill a band evenly. */
static bool narrows_the_band(const struct wl_clues *clues, struct trend trend,
                             const struct trend *rival, size_t keys)
{
    const struct trend none = {0};
    trend.is_shown = true;
    const double ratio = band_width_ns(clues, &trend, rival) / band_width_ns(clues, &none, rival);
    return pow(ratio, (double)keys) < WL_CHANCE_MAX;
}

/* Of what is left once `rival` is taken out. */
static struct trend fit(const struct wl_clues *clues, place_of *place, const struct trend *rival)
{
    struct wl_times places = {0};
    for (const struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++)
        if (is_comparable(key))
            wl_times_add(&places, place(key));
    const double low_end = wl_times_quantile(&places, 1.0 / 3);
    const double high_start = wl_times_quantile(&places, 2.0 / 3);
    const bool waits_evenly = wl_pacing_has_phase(&clues->pacing);
    if (places.count < (waits_evenly ? TREND_KEYS_UNDER_CLOCK : TREND_KEYS) ||
        low_end >= high_start)
        return (struct trend){0};
    struct {
        struct wl_times places;
        struct wl_times rests;
    } low = {0}, high = {0}, *side = NULL;
    for (const struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++) {
        const double at = (double)place(key);
        if (!is_comparable(key) || (at > low_end && at < high_start))
            continue;
        side = at <= low_end ? &low : &high;
        wl_times_add(&side->places, place(key));
        wl_times_add(&side->rests, llround((double)key->rest_ns - gain_ns(rival, key)));
    }
    struct trend trend = {place, .first = wl_times_quantile(&places, 0),
                          .last = wl_times_quantile(&places, 1)};
    const double low_place = wl_times_median(&low.places);
    const double low_ns = middle_ns(&low.rests, waits_evenly);
    const double rise_ns = middle_ns(&high.rests, waits_evenly) - low_ns;
    trend.slope_ns = rise_ns / (wl_times_median(&high.places) - low_place);
    trend.first_ns = fmax(low_ns - trend.slope_ns * (low_place - trend.first), 0);
    trend.origin = trend.first;
    /* Waits that only some keys have, as under a throttle, leave the quickest as they were. */
    const bool floor_rises = wl_floor_ns(&high.rests) - wl_floor_ns(&low.rests) >= rise_ns / 3;
    const bool is_beyond_chance =
        is_slower(&high.rests, &low.rests, USUAL_QUANTILE) ||
        (waits_evenly && narrows_the_band(clues, trend, rival, places.count));
    /* Aimed keys may step through the frame as they do along the line. */
    const struct trend none = {0};
    const bool fits_one_frame =
        waits_evenly && band_width_ns(clues, &none, rival) <= clues->pacing.period_ns;
    trend.is_shown =
        rise_ns >= clues->noticeable_ns && floor_rises && is_beyond_chance && !fits_one_frame;
    return trend;
}

/* A line grows longer with time, so each of the two has to show once the other is taken out. */
static struct trend fit_against(const struct wl_clues *clues, place_of *place,
                                place_of *rival_place)
{
    const struct trend none = {0};
    const struct trend rival = fit(clues, rival_place, &none);
    return fit(clues, place, &rival).is_shown ? fit(clues, place, &none) : none;
}

static double last_ns(const struct trend *trend)
{
    return trend->first_ns + trend->slope_ns * (trend->last - trend->first);
}

/* Returns the mean gain. */
static double explain_trend(struct wl_clues *clues, const struct trend *trend)
{
    double sum_ns = 0;
    size_t keys = 0;
    for (struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++) {
        if (is_comparable(key)) {
            sum_ns += gain_ns(trend, key);
            keys++;
        }
        wl_explain_rest(key, gain_ns(trend, key));
    }
    clues->explained_silence_ns += last_ns(trend);
    clues->doubt_ns += FIT_ERROR * sum_ns / (double)keys;
    return sum_ns / (double)keys;
}

static int64_t time_of(const struct wl_clue *key)
{
    return key->sent_ns;
}

static int64_t column_of(const struct wl_clue *key)
{
    return key->sample.cursor_column;
}

bool wl_find_growth(struct wl_clues *clues, struct wl_finding *finding)
{
    const struct trend trend = fit_against(clues, time_of, column_of);
    if (!trend.is_shown)
        return false;
    finding->cost_ns = last_ns(&trend) - trend.first_ns;
    finding->total_ns = explain_trend(clues, &trend) * (double)clues->count * clues->weight;
    wl_set_headline(finding, "Keys grow slower with time, from %s to %s", WL_TIME(trend.first_ns),
                    WL_TIME(last_ns(&trend)));
    finding->text = wl_phrase("%s off the wire within %s. Look for what each edit adds to, such as "
                              "an undo list, a log or a heap in pieces.",
                              finding->headline, WL_TIME(trend.last - trend.first));
    /* It was at work on the keys that came before the first sample, too. Those that try out a board
     * for phrases are about as many as the samples. */
    const double span_ns = trend.last - trend.first;
    const double earlier_ns =
        clues->keys->sample.key_number != 0 ? span_ns : fmin(trend.first, span_ns);
    clues->doubt_ns = fmax(clues->doubt_ns, trend.slope_ns * earlier_ns);
    return true;
}

bool wl_find_line_length(struct wl_clues *clues, struct wl_finding *finding)
{
    struct trend trend = fit_against(clues, column_of, time_of);
    if (!trend.is_shown)
        return false;
    /* The columns before the first that was typed in cost as much, if the time allows it. */
    trend.origin = fmax(trend.first - trend.first_ns / trend.slope_ns, 0);
    finding->cost_ns = explain_trend(clues, &trend);
    finding->total_ns = finding->cost_ns * (double)clues->count * clues->weight;
    wl_set_headline(finding, "Each column of the line adds %s to a key", WL_TIME(trend.slope_ns));
    finding->text = wl_phrase("%s: off the wire it takes %s in column %.0f and %s in column %.0f. "
                              "Lay out or colour only what follows the change.",
                              finding->headline, WL_TIME(trend.first_ns), trend.first,
                              WL_TIME(last_ns(&trend)), trend.last);
    return true;
}

/* The keys of one growing line are slower by both measures, and by neither alone. */
bool wl_find_either_trend(struct wl_clues *clues, struct wl_finding *finding)
{
    const struct trend none = {0};
    const struct trend trend = fit(clues, column_of, &none);
    if (!trend.is_shown && !fit(clues, time_of, &none).is_shown)
        return false;
    const struct trend shown = trend.is_shown ? trend : fit(clues, time_of, &none);
    finding->cost_ns = explain_trend(clues, &shown);
    finding->total_ns = finding->cost_ns * (double)clues->count * clues->weight;
    clues->doubt_ns += last_ns(&shown) - shown.first_ns;
    wl_set_headline(finding, "Keys grow slower, from %s to %s", WL_TIME(shown.first_ns),
                    WL_TIME(last_ns(&shown)));
    finding->text = wl_phrase("%s off the wire, either with time or with the length of the line. "
                              "Twice as many keys would tell which.",
                              finding->headline);
    return true;
}
