/* Running counts, extremes and moments, and the split of the time between wire and board. */
#include "tally.h"

#include <math.h>

#include "order.h"

#define CLOCK_TOLERANCE 0.03 /* how far a UART may be off its stated rate and still work */
#define SHOWS_PACE_NS 1e6    /* a USB frame */

void wl_moments_add(struct wl_moments *moments, int64_t value, uint64_t seq)
{
    if (moments->count++ == 0) {
        moments->min = moments->max = value;
        moments->origin = (double)value;
    }
    if (value < moments->min || (value == moments->min && seq > moments->min_seq)) {
        moments->min = value;
        moments->min_seq = seq;
    }
    if (value > moments->max || (value == moments->max && seq > moments->max_seq)) {
        moments->max = value;
        moments->max_seq = seq;
    }
    const double distance = (double)value - moments->origin;
    moments->sum += distance;
    moments->sum_of_squares += distance * distance;
}

static void add_line(struct wl_tally *tally, const struct wl_sample *sample)
{
    const double byte_ns = wl_sample_wire_ns(sample, 1);
    if (tally->series[WL_SERIES_BYTES].count > 1 && byte_ns != tally->byte_ns)
        tally->mixed_lines = true;
    tally->byte_ns = byte_ns;
    tally->sent_bytes += sample->sent_bytes > 0 ? sample->sent_bytes : 1;
    tally->beat_the_line += wl_sample_beat_the_line(sample);
}

static void add_slow_key(struct wl_slow_keys *slow, const struct wl_sample *sample)
{
    slow->responses += sample->bytes > 0;
    slow->bytes += sample->bytes;
    const enum wl_figure figure = wl_sample_last_figure(sample);
    const int64_t ns = wl_sample_figure_ns(sample, figure);
    size_t at = slow->listed;
    slow->listed += slow->listed < WL_SLOWEST_MAX;
    for (; at > 0 && slow->slowest[at - 1].ns < ns; at--)
        if (at < WL_SLOWEST_MAX)
            slow->slowest[at] = slow->slowest[at - 1];
    if (at < WL_SLOWEST_MAX)
        slow->slowest[at] = (struct wl_slow_key){sample->seq, figure, ns, sample->bytes};
}

void wl_tally_add(struct wl_tally *tally, const struct wl_record *record, struct wl_budget budget)
{
    const struct wl_sample *sample = &record->sample;
    wl_counts_add(&tally->counts, sample, record->reason, budget);
    if (sample->outcome == WL_OUTCOME_WARMUP)
        return;
    for (enum wl_series series = 0; series < WL_SERIES_COUNT; series++) {
        const int64_t value = wl_series_value(sample, series);
        if (value == WL_NO_TIME)
            continue;
        wl_moments_add(&tally->series[series], value, sample->seq);
        tally->merged[series] += sample->outcome == WL_OUTCOME_MERGED;
        if (series == WL_SERIES_BYTES && sample->workload != WL_WORKLOAD_IDLE)
            add_line(tally, sample);
    }
    if (wl_budget_is_exceeded(budget, sample))
        add_slow_key(&tally->slow, sample);
    if (tally->first_keys == 0 || sample->sent_bytes < tally->least_sent_bytes) {
        tally->least_sent_bytes = sample->sent_bytes;
        tally->first_keys = 0;
    }
    tally->first_keys += sample->sent_bytes == tally->least_sent_bytes;
    tally->scheduled += sample->from_due;
    tally->phrases += sample->ends_phrase != 0;
}

struct wl_stats wl_moments_stats(const struct wl_moments *moments)
{
    if (moments->count == 0)
        return (struct wl_stats){0};
    const double count = (double)moments->count;
    const double shift = moments->sum / count;
    return (struct wl_stats){
        .count = moments->count,
        .independent = moments->count,
        .min_ns = moments->min,
        .max_ns = moments->max,
        .min_seq = moments->min_seq,
        .max_seq = moments->max_seq,
        .mean_ns = moments->origin + shift,
        .stddev_ns = sqrt(fmax(0, moments->sum_of_squares / count - shift * shift)),
    };
}

void wl_tally_summarise(const struct wl_tally *tally, enum wl_workload workload,
                        double autocorrelation_factor, struct wl_summary *summary)
{
    const bool batched = workload == WL_WORKLOAD_BURST || workload == WL_WORKLOAD_PASTE;
    *summary = (struct wl_summary){
        .counts = tally->counts,
        .slow = tally->slow,
        .batches = batched ? tally->first_keys : tally->counts.sent,
        .has_median_bytes = tally->series[WL_SERIES_BYTES].count > 0,
    };
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        struct wl_stats *stats = &summary->figures[figure];
        *stats = wl_moments_stats(&tally->series[figure]);
        const double responses = (double)(stats->count - tally->merged[figure]);
        double worth = (double)stats->count / autocorrelation_factor;
        if (tally->phrases > 0) /* the keys of a phrase queue behind each other */
            worth = fmin(worth, (double)tally->phrases);
        /* At worst the median's interval is the whole range, which a gate can still judge. */
        const double draws = fmax(worth, (double)wl_ranks_needed(0.5));
        stats->independent = (uint64_t)fmin(fmin(responses, draws), (double)summary->batches);
    }
}

/* Where keys share a response or queue for the line, one key's bytes do not explain its time. */
static bool keys_stand_alone(const struct wl_tally *tally, enum wl_workload workload)
{
    const struct wl_moments *settle = &tally->series[WL_SERIES_SETTLE];
    double wire_percent = 0;
    wl_counts_wire_percent(&tally->counts, &wire_percent);
    return workload != WL_WORKLOAD_BURST && workload != WL_WORKLOAD_PASTE &&
           tally->merged[WL_SERIES_SETTLE] <= settle->count / 10 &&
           (tally->scheduled == 0 || wire_percent < 50);
}

static void divide_board(struct wl_split *split, const struct wl_pacing *pacing,
                         const struct wl_quantile *median)
{
    double wait_ns = 0;
    if (wl_pacing_has_phase(pacing)) {
        /* The median key waited half a period, give or take how unevenly the keys fell. */
        wait_ns = pacing->period_ns / 2 - median->shift_ns;
        const double even_ns = median->ns + median->shift_ns;
        split->doubt_ns = fmax(median->high_ns - even_ns, even_ns - median->low_ns) +
                          (pacing->high_ns - pacing->period_ns) / 2;
    } else if (pacing->period_ns > pacing->harmless_ns) {
        wait_ns = split->board_ns - pacing->work_ns;
        split->doubt_ns = pacing->margin_ns;
    }
    split->frame_wait_ns = fmin(fmax(wait_ns, 0), split->board_ns);
    split->work_ns = split->board_ns - split->frame_wait_ns;
}

struct wl_split wl_split_of(const struct wl_tally *tally, enum wl_workload workload,
                            bool known_paced, const struct wl_summary *summary)
{
    const struct wl_split none = {0};
    const struct wl_stats *settle = &summary->figures[WL_FIGURE_SETTLE];
    const uint64_t responses = tally->series[WL_SERIES_BYTES].count;
    if (settle->count == 0 || responses == 0 || tally->byte_ns <= 0 || tally->mixed_lines ||
        tally->beat_the_line > responses / 2 || !keys_stand_alone(tally, workload))
        return none;

    const double total_ns = settle->median.ns;
    const double out_ns = tally->byte_ns * (double)tally->sent_bytes / (double)responses;
    const double wire_ns = out_ns + tally->byte_ns * summary->median_bytes;
    /* A short response arrives in one piece, so it cannot show that its bytes took their time. */
    const bool paced = known_paced || tally->byte_ns * (summary->median_bytes - 1) >= SHOWS_PACE_NS;
    if (wire_ns > total_ns * (1 + CLOCK_TOLERANCE) || (wire_ns > total_ns / 2 && !paced))
        return none;
    const double scale = fmin(1, total_ns / wire_ns);
    struct wl_split split = {
        .found = true,
        .link_is_limit = wire_ns > total_ns / 2,
        .wire_out_ns = out_ns * scale,
        .board_ns = fmax(0, total_ns - wire_ns),
        .wire_back_ns = (wire_ns - out_ns) * scale,
        .knows_wait = wl_pacing_is_known(&summary->pacing),
    };
    divide_board(&split, &summary->pacing, &settle->median);
    return split;
}
