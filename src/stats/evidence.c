#include "evidence.h"

#include <assert.h>
#include <math.h>

/* An interval that outlasts its key's span by so much has erasing or a handshake in it. */
#define INTERRUPTION_NS (20 * WL_MS)
#define HELD_SHARE_MIN \
    0.1 /* of the time between frames; a slow board jitters by more than a fast */
#define USB_FRAME_NS 1e6
#define SANE_TIME_NS (INT64_MAX / 4) /* sums and differences of such times cannot overflow */

/* A stride that only doubles keeps the same keys from one look to the next. */
static size_t stride_for(size_t samples)
{
    size_t stride = 1;
    while (samples > stride * WL_LATTICE_MAX)
        stride *= 2;
    return stride;
}

/* Fibonacci hashing, which keeps the picks out of step with anything that recurs. */
static size_t offset_in_stride(size_t first, size_t stride)
{
    return (size_t)(first * UINT64_C(0x9e3779b97f4a7c15) >> 32) % stride;
}

void wl_pick_keys(const struct wl_group *group, size_t start, const struct wl_summary *summary,
                  struct wl_picks *picks)
{
    const struct wl_stats *rtt = &summary->figures[WL_FIGURE_RTT];
    const bool keys_are_correlated = rtt->independent != rtt->count;
    picks->count = 0;
    if (keys_are_correlated)
        return;
    const size_t samples = wl_group_sample_count(group);
    const size_t stride = stride_for(samples - start);
    for (size_t first = start; first < samples; first += stride) {
        const size_t member = first + offset_in_stride(first, stride);
        if (member >= samples)
            break;
        const struct wl_sample key = wl_group_sample(group, member).sample;
        if (key.from_due) {
            picks->count = 0;
            return;
        }
        if (wl_sample_figure_ns(&key, WL_FIGURE_RTT) == WL_NO_TIME)
            continue;
        assert(picks->count < WL_LATTICE_MAX);
        for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++)
            picks->figures_ns[figure][picks->count] = wl_sample_figure_ns(&key, figure);
        picks->indexes[picks->count++] = wl_group_model_index(group, member);
    }
}

static bool is_timed_letter(const struct wl_sample *key)
{
    return key->key_kind == WL_KEY_KIND_LETTER && key->rtt_ns != WL_NO_TIME &&
           (key->outcome == WL_OUTCOME_OK || key->outcome == WL_OUTCOME_MERGED);
}

void wl_pick_letters(const struct wl_group *group, size_t start, struct wl_picks *picks)
{
    const size_t samples = wl_group_sample_count(group);
    picks->count = 0;
    for (size_t i = samples - start > WL_LATTICE_MAX ? samples - WL_LATTICE_MAX : start;
         i < samples; i++) {
        const struct wl_sample key = wl_group_sample(group, i).sample;
        if (!is_timed_letter(&key))
            continue;
        for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++)
            picks->figures_ns[figure][picks->count] = wl_sample_figure_ns(&key, figure);
        picks->indexes[picks->count++] = wl_group_model_index(group, i);
    }
}

static bool is_sane(int64_t ns)
{
    return ns >= 0 && ns < SANE_TIME_NS;
}

/* When the response to key `index - back` began, if known and in this segment; or WL_NO_TIME. */
static int64_t first_byte_ns(const struct wl_group *group, size_t index, size_t back)
{
    if (index < back)
        return WL_NO_TIME;
    const struct wl_record key = wl_model_sample(wl_group_model(group), index - back);
    const bool is_in_phrase = key.sample.key_number != 0;
    if (key.segment != wl_group_segment(group) || (key.sample.from_due && !is_in_phrase))
        return WL_NO_TIME;
    if (!is_sane(key.time_ns) || !is_sane(key.sample.rtt_ns))
        return WL_NO_TIME;
    const bool was_late = key.sample.from_due && is_sane(key.sample.lag_ns);
    return key.time_ns + key.sample.rtt_ns - (was_late ? key.sample.lag_ns : 0);
}

static bool was_interrupted(const struct wl_sample *key, int64_t interval_ns)
{
    return key->key_number == 0 && key->span_ns != WL_NO_TIME &&
           interval_ns - INTERRUPTION_NS > key->span_ns;
}

static int64_t board_time_ns(const struct wl_sample *key)
{
    const double wire_ns = wl_sample_wire_ns(key, key->bytes + fmax(key->sent_bytes, 1));
    return llround(fmax((double)key->settle_ns - wire_ns, 0));
}

static void gather_keys(const struct wl_group *group, const struct wl_picks *picks,
                        bool interrupted_too, struct wl_evidence *seen)
{
    *seen = (struct wl_evidence){0};
    for (size_t i = 0; i < picks->count; i++) {
        const size_t index = picks->indexes[i];
        const int64_t first_ns = first_byte_ns(group, index, 0);
        const int64_t before_ns = first_byte_ns(group, index, 1);
        if (before_ns == WL_NO_TIME || first_ns <= before_ns)
            continue;
        const int64_t interval_ns = first_ns - before_ns;
        const struct wl_sample key = wl_model_sample(wl_group_model(group), index).sample;
        if (!interrupted_too && was_interrupted(&key, interval_ns))
            continue;
        wl_times_add(&seen->rtts, key.rtt_ns);
        wl_times_add(&seen->intervals, interval_ns);
        wl_times_add(&seen->pauses, interval_ns - key.rtt_ns);
        wl_times_add(&seen->settles, wl_max_ns(key.settle_ns, key.rtt_ns));
        wl_times_add(&seen->boards, board_time_ns(&key));
    }
}

/* The longest usual timer on whose ticks nearly all first bytes come, or 0. */
static double batch_ns_of(const struct wl_recorded_settings *settings,
                          const struct wl_times *intervals)
{
    static const double timers_ns[] = {WL_FTDI_TIMER_NS, WL_UNO_TIMER_NS, USB_FRAME_NS};
    if (settings->baud_is_emulated || settings->latency_timer_ns > 0)
        return settings->latency_timer_ns;
    for (const double *timer_ns = timers_ns; timer_ns < timers_ns + WL_COUNT(timers_ns);
         timer_ns++) {
        size_t on_ticks = 0;
        for (size_t i = 0; i < intervals->count; i++)
            on_ticks += fabs(remainder((double)intervals->ns[i], *timer_ns)) <
                        WL_ON_LATTICE_SHARE * *timer_ns;
        if (on_ticks > intervals->count * 4 / 5)
            return *timer_ns;
    }
    return 0;
}

static void gather_redraws(const struct wl_group *group, size_t start, struct wl_evidence *seen)
{
    const size_t samples = wl_group_sample_count(group);
    const double settle_ns = wl_times_median(&seen->settles);
    for (size_t back = 1; back <= samples - start && back <= WL_LATTICE_MAX; back++) {
        const struct wl_sample key = wl_group_sample(group, samples - back).sample;
        const int64_t redraw_ns = key.redraw_us * WL_US;
        const bool erases_were_typed = key.key_number != 0; /* and so had pauses between them */
        if (redraw_ns == 0 || erases_were_typed)
            continue;
        wl_times_add(&seen->redraws, redraw_ns);
        const double least_ns = fmax(WL_HELD_NS, HELD_SHARE_MIN * (double)redraw_ns);
        /* An erase goes out once the last one shows, and may wait for the rest of that response. */
        const bool outlasts_response = (double)redraw_ns > settle_ns + least_ns + seen->batch_ns;
        if ((double)(key.held_us * WL_US) > least_ns + seen->batch_ns && outlasts_response)
            wl_times_add(&seen->held_redraws, redraw_ns);
    }
}

static bool shows_the_clock(const struct wl_group *group, size_t member)
{
    const struct wl_sample key = wl_group_sample(group, member).sample;
    return first_byte_ns(group, wl_group_model_index(group, member), 0) != WL_NO_TIME &&
           (key.key_number == 0 || is_timed_letter(&key));
}

static void gather_recent_keys(const struct wl_group *group, size_t start,
                               struct wl_recent_keys *keys)
{
    const size_t end = wl_group_sample_count(group);
    size_t from = end;
    for (size_t found = 0; from > start && end - from < WL_LATTICE_MAX && found < WL_SEARCHED_MAX;)
        found += shows_the_clock(group, --from);
    int64_t origin_ns = 0;
    int64_t latest_ns = 0;
    for (size_t member = from; member < end; member++) {
        if (!shows_the_clock(group, member))
            continue;
        const size_t index = wl_group_model_index(group, member);
        const struct wl_sample key = wl_group_sample(group, member).sample;
        const int64_t first_ns = first_byte_ns(group, index, 0);
        if (keys->count > 0 && first_ns <= latest_ns)
            continue;
        origin_ns = keys->count == 0 ? first_ns : origin_ns;
        keys->firsts_ns[keys->count] = first_ns - origin_ns;
        keys->rtts_ns[keys->count] = key.rtt_ns;
        keys->is_next[keys->count++] = first_byte_ns(group, index, 1) == latest_ns &&
                                       !was_interrupted(&key, first_ns - latest_ns);
        latest_ns = first_ns;
    }
}

void wl_gather_evidence(const struct wl_group *group, size_t start, const struct wl_picks *picks,
                        struct wl_evidence *seen)
{
    /* Erasing has frames of its own that shift a sleep, so intervals with erasing in them are used
     * only where they are the majority. */
    gather_keys(group, picks, false, seen);
    if (seen->rtts.count < picks->count / 2)
        gather_keys(group, picks, true, seen);
    seen->batch_ns = batch_ns_of(wl_model_settings(wl_group_model(group)), &seen->intervals);
    gather_redraws(group, start, seen);
    gather_recent_keys(group, start, &seen->recent);
}
