/* Time that no rule has claimed. This names no cause: it says what was seen, and what would tell.
 */
#include <math.h>

#include "rules.h"

enum { KEYS_MIN = 4 };

static bool find_spread(const struct wl_clues *clues, const struct wl_times *rests,
                        struct wl_finding *finding)
{
    const double typical_ns = wl_times_median(rests);
    const double adapter_ns = clues->batch_ns / 2;
    if (rests->count < KEYS_MIN ||
        typical_ns - wl_floor_ns(rests) - adapter_ns < clues->noticeable_ns)
        return false;
    finding->cost_ns = typical_ns;
    finding->total_ns = wl_times_sum(rests) * clues->weight;
    const double top_ns = wl_times_quantile(rests, 0.9);
    if (clues->found == 0)
        wl_set_headline(finding, "Keys spend from %s to %s off the wire",
                        WL_TIME(wl_floor_ns(rests)), WL_TIME(top_ns));
    else
        wl_set_headline(finding, "Keys spend up to %s more off the wire", WL_TIME(top_ns));
    finding->text = wl_phrase(
        "%s. That may be a frame clock, uneven work or the link. A clock shows in 100 keys of "
        "--workload typing, and work in marks from wirelag_stages.h.",
        finding->headline);
    return true;
}

static bool find_long_responses(const struct wl_clues *clues, struct wl_finding *finding)
{
    struct wl_times lengths = {0};
    struct wl_times bytes = {0};
    struct wl_times reference_bytes = {0};
    for (const struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++) {
        if (!wl_has_rest(key) || !wl_may_be_on_the_wire(clues, key) || key->frames > 1)
            continue;
        const double length_ns = (double)key->sample.settle_ns - (double)key->sample.rtt_ns;
        if (length_ns < clues->budget_ns / 2)
            continue;
        wl_times_add(&lengths, key->sample.settle_ns - key->sample.rtt_ns);
        wl_times_add(&bytes, key->sample.bytes);
        wl_times_add(&reference_bytes, llround(wl_frame_reference_bytes(key)));
    }
    if (lengths.count < KEYS_MIN)
        return false;
    finding->cost_ns = wl_times_median(&lengths);
    finding->total_ns = wl_times_sum(&lengths) * clues->weight;
    wl_set_headline(finding, "Responses of %s bytes last %s",
                    WL_BYTES(round(wl_times_median(&bytes))), WL_TIME(finding->cost_ns));
    finding->text = wl_phrase("%s (%.0f%% of keys)", finding->headline,
                              ceil(100 * (double)lengths.count / (double)clues->count));
    if (wl_times_median(&reference_bytes) > 0)
        wl_phrase_add(&finding->text, "; %s would do",
                      WL_BYTES(round(wl_times_median(&reference_bytes))));
    wl_phrase_add(&finding->text, ". With no baud rate to go by, that may be the line or the "
                                  "firmware. If there is a UART, give its --baud.");
    return true;
}

/* Where most keys overlap, few have a rest that another rule could see. */
static bool find_overlapping_keys(const struct wl_clues *clues, struct wl_finding *finding)
{
    struct wl_times waits = {0};
    for (const struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++)
        if (!key->is_alone && key->shown_ns != WL_NO_TIME && key->sample.sent_bytes == 1)
            wl_times_add(&waits, key->shown_ns - key->sent_ns -
                                     llround(wl_delivery_ns(clues, key->sample.bytes)));
    finding->cost_ns = wl_times_median(&waits);
    if (clues->found > 0 || waits.count < KEYS_MIN || 2 * waits.count <= clues->count ||
        finding->cost_ns < clues->noticeable_ns)
        return false;
    finding->total_ns = wl_times_sum(&waits) * clues->weight;
    wl_set_headline(finding, "Most keys spend %s off the wire", WL_TIME(finding->cost_ns));
    finding->text = wl_phrase(
        "%s, and the next comes before they are drawn. That may be a frame clock, work%s; "
        "--workload typing would tell.",
        finding->headline,
        clues->settings->over_network ? " or Nagle's algorithm in the server" : " or the link");
    return true;
}

/* The keys that are over the budget. */
struct slow_keys {
    struct wl_times slow_rests; /* of those whose rest is most of what made them slow */
    struct wl_times queued;     /* how long those took that did not come alone */
};

static void sort_slow_keys(const struct wl_clues *clues, struct slow_keys *keys)
{
    for (const struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++) {
        if (!wl_sample_is_slow(&key->sample, llround(clues->budget_ns)))
            continue;
        if (wl_has_rest(key) && (double)key->rest_ns > clues->budget_ns / 2) {
            wl_times_add(&keys->slow_rests, key->rest_ns);
        } else if (!key->is_alone && key->shown_ns != WL_NO_TIME) {
            wl_times_add(&keys->queued, key->shown_ns - key->sent_ns);
        }
    }
}

bool wl_find_unexplained(struct wl_clues *clues, struct wl_finding *finding)
{
    struct wl_times rests;
    wl_list_rests(clues, &rests);
    if (find_long_responses(clues, finding) || find_spread(clues, &rests, finding) ||
        find_overlapping_keys(clues, finding))
        return true;
    struct slow_keys keys = {0};
    sort_slow_keys(clues, &keys);
    /* Any other finding accounts for the keys that queued behind its own. */
    const bool blames_queue = keys.slow_rests.count < KEYS_MIN && clues->found == 0;
    const struct wl_times *slow = blames_queue ? &keys.queued : &keys.slow_rests;
    finding->cost_ns = wl_times_median(slow) - wl_times_median(&rests);
    if (slow->count < KEYS_MIN || finding->cost_ns < clues->noticeable_ns)
        return false;
    finding->total_ns = finding->cost_ns * (double)slow->count * clues->weight;
    wl_set_headline(finding, "%.0f%% of keys take %s longer than the rest",
                    ceil(100 * (double)slow->count / (double)clues->count),
                    WL_TIME(finding->cost_ns));
    finding->text = wl_phrase("%s. %s Marks from wirelag_stages.h would show where the time goes.",
                              finding->headline,
                              blames_queue ? "They came before earlier keys had been drawn."
                                           : "Their bytes do not account for it.");
    return true;
}
