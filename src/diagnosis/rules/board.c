/* Time that keys spend off the wire: waiting for a frame, in steady delay, and in stalls. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "rules.h"
#include "wirelag/stats/causes.h"

#define LONG_FRAME_QUANTILE 0.95
#define BAND_END_QUANTILE 0.02 /* which leaves out a stray key among many */
#define SAME_LENGTH_SHARE 0.1  /* two times that differ by less are taken for one */

enum { KEYS_MIN = 4, STALL_FACTOR = 3 };

/* How long the longer frames of the segment take on the wire. */
static double long_frame_ns(const struct wl_clues *clues)
{
    struct wl_times frames = {0};
    for (const struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++)
        if (wl_frame_bytes(key) > 0)
            wl_times_add(&frames, llround(wl_frame_bytes(key)));
    double bytes = wl_times_quantile(&frames, LONG_FRAME_QUANTILE);
    for (enum wl_workload workload = 0; workload < WL_WORKLOAD_COUNT; workload++) {
        const struct wl_group *other =
            wl_model_group(wl_group_model(clues->group), wl_group_segment(clues->group), workload);
        if (wl_workload_is_kind(workload))
            bytes = fmax(bytes, wl_group_summary(other, WL_WHOLE)->median_bytes);
    }
    return bytes * clues->byte_ns;
}

static bool lasts_one_period(const struct wl_clues *clues, double delay_ns)
{
    return wl_pacing_has_phase(&clues->pacing) &&
           fabs(delay_ns / clues->pacing.period_ns - 1) < SAME_LENGTH_SHARE;
}

static struct wl_phrase remedy_for_frame_wait(const struct wl_clues *clues, double wait_ns,
                                              double delay_ns)
{
    const double frame_ns = long_frame_ns(clues);
    if (lasts_one_period(clues, delay_ns))
        return wl_phrase("The clock may be the link's, as a radio's interval is; a wire in its "
                         "place would tell.");
    if (frame_ns > wait_ns)
        return wl_phrase("But a long frame takes %s on the wire, so shorten those before you "
                         "change the cap.",
                         WL_TIME(frame_ns));
    const double sustained_fps = frame_ns > 0 ? floor(WL_S / frame_ns) : INFINITY;
    enum { FASTEST_SCREEN_FPS = 240 };
    if (sustained_fps >= FASTEST_SCREEN_FPS)
        return wl_phrase("Raise the cap, or draw as soon as a key comes.");
    return wl_phrase("Raise the cap; the line can sustain %.0f fps of these frames.",
                     sustained_fps);
}

/* A throttle holds only a key that comes within a period of the last frame. The others show what a
 * key takes without it. */
static void explain_throttle(struct wl_clues *clues, const struct wl_times *rests,
                             struct wl_times *waits)
{
    const double period_ns = clues->pacing.period_ns;
    struct wl_times spared = {0};
    for (const struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++)
        if (wl_has_rest(key) && (double)key->pause_ns >= period_ns)
            wl_times_add(&spared, key->rest_ns);
    const double usual_ns = spared.count > 0 ? wl_times_median(&spared) : wl_floor_ns(rests);
    clues->explained_silence_ns =
        fmax(clues->explained_silence_ns, (1 + SAME_LENGTH_SHARE) * period_ns + usual_ns);
    for (struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++) {
        if ((double)key->pause_ns >= period_ns)
            continue;
        const int64_t wait_ns =
            wl_explain_rest(key, fmin((double)key->rest_ns - usual_ns, period_ns));
        if ((double)wait_ns >= clues->noticeable_ns)
            wl_times_add(waits, wait_ns);
    }
}

/* Keys fall evenly over a frame, so their rests are a band one period wide. Its start is known only
 * between bounds: no key is quicker, and none is slower by more than the period. Other kinds of key
 * may have work of their own, so letters show the band where there are any. */
static void explain_clock(struct wl_clues *clues, const struct wl_times *all_rests,
                          struct wl_times *waits)
{
    struct wl_times letters;
    wl_list_letter_rests(clues, &letters);
    const struct wl_times *rests = letters.count >= KEYS_MIN ? &letters : all_rests;
    const double period_ns = clues->pacing.period_ns;
    const double by_median_ns = wl_times_median(rests) - period_ns / 2;
    const bool is_explained_already = by_median_ns < -period_ns / 4;
    if (is_explained_already)
        return;
    const double at_most_ns = wl_times_quantile(rests, BAND_END_QUANTILE) + clues->batch_ns / 2;
    const double at_least_ns = wl_times_quantile(rests, 1 - BAND_END_QUANTILE) - period_ns;
    const double band_ns = fmax(fmin(by_median_ns, at_most_ns), 0);
    /* A band that is wider than the period has something in it that is not steady. */
    const double width_ns = (wl_times_quantile(rests, 0.95) - wl_times_quantile(rests, 0.05)) / 0.9;
    clues->doubt_ns +=
        fmax(band_ns - fmax(at_least_ns, 0), 0) + fmax(width_ns - period_ns - clues->batch_ns, 0);
    for (struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++) {
        if (wl_has_rest(key))
            key->rest_ns = llround(fmax(band_ns, (double)key->rest_ns - period_ns));
        wl_times_add(waits, llround(period_ns / 2));
    }
}

static bool find_wait(struct wl_clues *clues, struct wl_finding *finding)
{
    static const char *const clocks[] = {[WL_PACING_UNKNOWN] = "a timer or a sleep",
                                         [WL_PACING_TICK] = "a timer",
                                         [WL_PACING_SLEEP] = "the loop's sleep",
                                         [WL_PACING_THROTTLE] = "a throttle"};
    const struct wl_pacing *pacing = &clues->pacing;
    struct wl_times rests;
    struct wl_times waits = {0};
    wl_list_rests(clues, &rests);
    if (rests.count == 0)
        return false;
    if (pacing->kind == WL_PACING_THROTTLE)
        explain_throttle(clues, &rests, &waits);
    else
        explain_clock(clues, &rests, &waits);
    finding->cost_ns = wl_times_median(&waits);
    if (waits.count < KEYS_MIN || finding->cost_ns < clues->noticeable_ns)
        return false;
    finding->total_ns = wl_times_sum(&waits) * clues->weight;
    wl_list_rests(clues, &rests);
    const double fps = WL_S / pacing->period_ns;
    wl_set_headline(finding, "Keys wait %s for a frame, at %.3g fps", WL_TIME(finding->cost_ns),
                    fps);
    finding->text =
        wl_phrase("%s wait %s for %s of %s (%.3g fps). %s",
                  pacing->kind == WL_PACING_THROTTLE ? "Keys that follow closely" : "Keys",
                  WL_TIME(finding->cost_ns), clocks[pacing->kind], WL_TIME(pacing->period_ns), fps,
                  remedy_for_frame_wait(clues, finding->cost_ns, wl_floor_ns(&rests)).text);
    return true;
}

bool wl_find_throttle(struct wl_clues *clues, struct wl_finding *finding)
{
    return clues->pacing.kind == WL_PACING_THROTTLE && find_wait(clues, finding);
}

bool wl_find_frame_clock(struct wl_clues *clues, struct wl_finding *finding)
{
    return wl_pacing_has_phase(&clues->pacing) && find_wait(clues, finding);
}

/* Empty unless the firmware's own stages account for most of the time. */
static struct wl_phrase longest_stage(const struct wl_clues *clues, double delay_ns)
{
    struct wl_times totals = {0};
    double sums_ns[WL_STAGE_NAMES] = {0};
    unsigned longest = 0;
    for (const struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++) {
        const struct wl_stages stages = wl_model_stages(
            wl_group_model(clues->group), wl_group_model_index(clues->group, key->index));
        if (stages.count > 0)
            wl_times_add(&totals, wl_stage_ns(&stages, WL_STAGE_NAMES));
        for (const struct wl_stage *at = stages.items; at < stages.items + stages.count; at++) {
            sums_ns[at->id] += (double)(at->us * WL_US);
            longest = sums_ns[at->id] > sums_ns[longest] ? at->id : longest;
        }
    }
    const double frame_wait_ns =
        wl_pacing_has_phase(&clues->pacing) ? clues->pacing.period_ns / 2 : 0;
    const bool is_no_work = strcmp(wl_stage_name(longest), "wait") == 0;
    if (is_no_work || wl_times_median(&totals) < frame_wait_ns + delay_ns / 2)
        return (struct wl_phrase){""};
    return wl_phrase("'%s' (%s)", wl_stage_name(longest),
                     WL_TIME(sums_ns[longest] / (double)totals.count));
}

static bool link_is_known(const struct wl_recorded_settings *settings, double delay_ns)
{
    const bool adapter_is_quick =
        settings->latency_timer_ns > 0 && settings->latency_timer_ns < delay_ns / 2;
    return !settings->over_network && (settings->baud_is_emulated || adapter_is_quick);
}

/* Without that share at either end; infinite if no pause is known. */
static double spread_of_pauses_ns(const struct wl_clues *clues, double tail)
{
    struct wl_times pauses = {0};
    for (const struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++)
        if (key->pause_ns != WL_NO_TIME)
            wl_times_add(&pauses, key->pause_ns);
    if (pauses.count == 0)
        return INFINITY;
    return wl_times_quantile(&pauses, 1 - tail) - wl_times_quantile(&pauses, tail);
}

/* Keys after equal pauses all meet a frame clock at one phase. */
static bool may_be_in_step(const struct wl_clues *clues)
{
    return spread_of_pauses_ns(clues, 0.25) < WL_SHORTEST_PERIOD_NS &&
           !wl_pacing_is_known(&clues->pacing);
}

static struct wl_phrase whose_delay(const struct wl_clues *clues, double delay_ns)
{
    const struct wl_phrase stage = longest_stage(clues, delay_ns);
    if (stage.text[0] != '\0')
        return wl_phrase("It is the firmware's work, and its longest stage is %s.", stage.text);
    if (lasts_one_period(clues, delay_ns))
        return wl_phrase("That is one period of the clock, so it may be the link's, which takes "
                         "the key in one interval and the answer in the next.");
    if (may_be_in_step(clues))
        return wl_phrase("The keys came at a fixed pace, so it may be a wait for a frame; "
                         "--workload typing, without --no-jitter, would tell.");
    if (link_is_known(clues->settings, delay_ns))
        return wl_phrase("It is the firmware's, in work or in a debounce; marks from "
                         "wirelag_stages.h would show where.");
    return wl_phrase("It may be the firmware's or the link's; a loopback plug, or marks from "
                     "wirelag_stages.h, would tell.");
}

static void list_rests_of(const struct wl_clues *clues, enum wl_key_kind kind,
                          struct wl_times *rests)
{
    for (const struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++)
        if (wl_has_rest(key) && key->sample.key_kind == kind)
            wl_times_add(rests, key->rest_ns);
}

/* Waits for a clock that has not been found reach down to nothing, and spread as widely as the
 * pauses before them do. The lowest tenth of many is then no steady delay, and a few may lie close
 * together by chance. */
static double steady_part_ns(const struct wl_clues *clues, const struct wl_times *rests,
                             const struct wl_times *letters)
{
    const double floor_ns = wl_floor_ns(rests);
    const double top_ns = wl_times_quantile(rests, 0.9);
    const bool has_a_floor =
        2 * wl_times_quantile(rests, BAND_END_QUANTILE) + clues->batch_ns > wl_times_median(rests);
    /* At a fixed pace the finding itself says that it may be a wait. */
    const bool pauses_tell = !wl_pacing_is_known(&clues->pacing) && !may_be_in_step(clues);
    const double free_ns = pauses_tell ? fmin(top_ns, spread_of_pauses_ns(clues, 0.1)) : top_ns;
    const double share = (top_ns - floor_ns) / free_ns;
    const bool is_no_chance = share < 0.5 && pow(share, (double)rests->count - 1) < WL_CHANCE_MAX;
    /* The few keys of another kind may all have met the top of the letters' band. */
    const double band_ns = rests->count < letters->count / 2
                               ? wl_times_quantile(letters, 0.9) - wl_floor_ns(letters)
                               : 0;
    return has_a_floor && is_no_chance && floor_ns > band_ns ? floor_ns : 0;
}

/* What letters spend, all keys are taken to. Another kind may spend more. */
_Static_assert(WL_KEY_KIND_LETTER == 1, "letters are tried before the other kinds");

bool wl_find_delay(struct wl_clues *clues, struct wl_finding *finding)
{
    enum wl_key_kind worst = WL_KEY_KIND_NONE;
    double worst_total_ns = 0;
    double common_ns = 0;
    /* An adapter's timer holds the last packet of a long response for all of its time. */
    const double least_ns = clues->noticeable_ns + clues->doubt_ns + clues->batch_ns;
    struct wl_times letters = {0};
    list_rests_of(clues, WL_KEY_KIND_LETTER, &letters);
    for (enum wl_key_kind kind = 0; kind < WL_KEY_KIND_COUNT; kind++) {
        struct wl_times rests = {0};
        list_rests_of(clues, kind, &rests);
        const double delay_ns = steady_part_ns(clues, &rests, &letters);
        if (rests.count < KEYS_MIN || delay_ns < least_ns)
            continue;
        double total_ns = 0;
        for (struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++) {
            if (key->sample.key_kind == kind || kind == WL_KEY_KIND_LETTER) {
                wl_explain_rest(key, delay_ns);
                total_ns += delay_ns * clues->weight;
            }
        }
        finding->total_ns += total_ns;
        if (total_ns > worst_total_ns) {
            worst = kind;
            worst_total_ns = total_ns;
            finding->cost_ns = common_ns + delay_ns;
        }
        if (kind == WL_KEY_KIND_LETTER)
            common_ns = delay_ns;
    }
    if (worst_total_ns == 0)
        return false;
    wl_set_headline(finding, "%s spends a steady %s off the wire",
                    wl_key_subject(clues, worst).text, WL_TIME(finding->cost_ns));
    finding->text =
        wl_phrase("%s. %s", finding->headline, whose_delay(clues, finding->cost_ns).text);
    return true;
}

struct stalls {
    uint64_t count;
    struct wl_times lengths; /* these two are of the latest */
    struct wl_times places;  /* how many samples came before each */
    double total_ns;
    double longest_ns;
};

static void add_stall(struct stalls *stalls, int64_t length_ns, size_t samples_before)
{
    stalls->count++;
    stalls->total_ns += (double)length_ns;
    stalls->longest_ns = fmax(stalls->longest_ns, (double)length_ns);
    if (stalls->lengths.count < WL_LATTICE_MAX) {
        wl_times_add(&stalls->lengths, length_ns);
        wl_times_add(&stalls->places, (int64_t)samples_before);
    }
}

/* A silence is no stall if another rule has explained most of it. */
static void gather_recorded_stalls(struct wl_clues *clues, struct stalls *stalls)
{
    struct wl_clue *end = clues->keys + clues->count;
    for (size_t i = wl_group_stall_count(clues->group); i-- > 0;) {
        const struct wl_stall_record stall = wl_group_stall(clues->group, i);
        while (end > clues->keys && end[-1].index >= stall.samples_before)
            end--;
        const bool is_on_clue = stall.on_sample && end > clues->keys &&
                                end[-1].index + 1 == stall.samples_before && wl_has_rest(end - 1);
        const bool is_explained =
            is_on_clue
                ? end[-1].rest_ns < stall.length_ns / 2
                : stall.length_ns > 0 && (double)stall.length_ns <= clues->explained_silence_ns;
        if (is_explained)
            continue;
        if (is_on_clue)
            end[-1].rest_ns = WL_NO_TIME;
        add_stall(stalls, stall.length_ns, stall.samples_before);
    }
}

/* Older sessions have no record of stalls, but show those that fell on samples. */
static void gather_stalled_samples(struct wl_clues *clues, struct stalls *stalls)
{
    struct wl_times rests;
    wl_list_rests(clues, &rests);
    const double usual_ns = fmax(STALL_FACTOR * wl_times_quantile(&rests, 0.75), clues->budget_ns);
    for (struct wl_clue *key = clues->keys + clues->count; key-- > clues->keys;) {
        if (wl_has_rest(key) && (double)wl_min_ns(key->rest_ns, key->sample.rtt_ns) > usual_ns) {
            add_stall(stalls, key->rest_ns, key->index + 1);
            key->rest_ns = WL_NO_TIME;
        }
    }
}

/* The workloads of letters take each one back, with a key that is no sample. */
static struct wl_phrase how_often(const struct wl_clues *clues, const struct stalls *stalls)
{
    const struct wl_times *places = &stalls->places;
    const uint64_t sent = clues->summary->counts.sent;
    const bool counts_erases =
        wl_group_workload(clues->group) < WL_WORKLOAD_EDIT && clues->settings->records_stalls;
    const double span = wl_times_quantile(places, 1) - wl_times_quantile(places, 0);
    if (places->count < KEYS_MIN || span == 0)
        return wl_phrase("%s in %s",
                         stalls->count == 1 ? "once" : wl_count_words(stalls->count, "time").text,
                         wl_count_words(sent, "timed key").text);
    const double every = span / (double)(places->count - 1) * (counts_erases ? 2 : 1);
    return wl_phrase("%" PRIu64 " times, about every %.0f %s", stalls->count, fmax(every, 1),
                     counts_erases ? "edits" : "timed keys");
}

bool wl_find_stall(struct wl_clues *clues, struct wl_finding *finding)
{
    struct stalls stalls = {0};
    if (clues->settings->records_stalls)
        gather_recorded_stalls(clues, &stalls);
    else
        gather_stalled_samples(clues, &stalls);
    if (stalls.count == 0)
        return false;
    struct wl_times rests;
    wl_list_rests(clues, &rests);
    const double length_ns = wl_times_median(&stalls.lengths);
    const double frame_wait_ns =
        wl_pacing_has_phase(&clues->pacing) ? clues->pacing.period_ns / 2 : 0;
    finding->cost_ns = fmax(length_ns - wl_times_median(&rests) - frame_wait_ns, 0);
    /* Until a cap has been found, one of its longer waits may pass for a stall. */
    const bool stands_out = finding->cost_ns >= clues->budget_ns &&
                            length_ns >= STALL_FACTOR * wl_times_quantile(&rests, 0.9);
    if (stalls.count < KEYS_MIN && !stands_out)
        return false;
    finding->total_ns = stalls.total_ns;
    finding->count = stalls.count;
    wl_set_headline(finding, "The board freezes for %s (%s)", WL_TIME(finding->cost_ns),
                    wl_count_words(stalls.count, "stall").text);
    finding->text = wl_phrase("The board freezes for %s after a key, %s.",
                              WL_TIME(finding->cost_ns), how_often(clues, &stalls).text);
    if (stalls.longest_ns > (1 + SAME_LENGTH_SHARE) * length_ns)
        wl_phrase_add(&finding->text, " The longest took %s.", WL_TIME(stalls.longest_ns));
    wl_phrase_add(&finding->text, " Look for a write to flash, a garbage collection or a blocking "
                                  "call, and move it to when no key is waiting.");
    return true;
}
