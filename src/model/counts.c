/* Which status counts where. */
#include "wirelag/model/counts.h"

#include <math.h>
#include <string.h>
#include <strings.h>

const char *wl_figure_name(enum wl_figure figure)
{
    static const char *const names[WL_FIGURE_COUNT] = {"rtt", "visible", "settle"};
    return names[figure];
}

int64_t wl_sample_figure_ns(const struct wl_sample *sample, enum wl_figure figure)
{
    return wl_series_value(sample, (enum wl_series)figure);
}

double wl_sample_wire_ns(const struct wl_sample *sample, double bytes)
{
    return sample->baud == 0 ? 0 : bytes * sample->frame_bits * (double)WL_S / sample->baud;
}

enum { USB_PACKET_BYTES = 64 };

/* An adapter gathers a packet's worth of bytes, or what comes until its timer ends. */
#define SHORTEST_BATCH_NS 4.1e6 /* an Uno's, which at a high rate is several packets */
#define LONGEST_BATCH_NS 17e6   /* an FTDI's */

/* No adapter can make an answer early, but its batches make a real line seem faster than it is. */
bool wl_sample_beat_the_line(const struct wl_sample *sample)
{
    if (sample->rtt_ns == WL_NO_TIME || sample->settle_ns == WL_NO_TIME)
        return false;
    const double wire_ns = wl_sample_wire_ns(sample, (double)sample->bytes - 1);
    const double packet_ns = wl_sample_wire_ns(sample, USB_PACKET_BYTES);
    const double batch_ns = fmin(fmax(packet_ns, SHORTEST_BATCH_NS), LONGEST_BATCH_NS);
    const double paint_ns = (double)sample->settle_ns - (double)sample->rtt_ns;
    const bool came_early = (double)sample->settle_ns < 0.9 * wire_ns;
    return came_early || paint_ns < 0.5 * (wire_ns - batch_ns);
}

bool wl_sample_is_classified(const struct wl_sample *sample)
{
    const uint32_t sum = (uint32_t)sample->new_bytes + sample->shifted_bytes + sample->same_bytes +
                         sample->movement_bytes + sample->style_bytes + sample->other_bytes;
    return sum == sample->bytes && sum > 0 && sum < UINT16_MAX;
}

bool wl_outcome_is_left_out(enum wl_outcome outcome)
{
    return outcome == WL_OUTCOME_WRONG || outcome == WL_OUTCOME_OVERLAPPED ||
           outcome == WL_OUTCOME_UNKNOWN;
}

bool wl_outcome_is_doubtful(enum wl_outcome outcome)
{
    return wl_outcome_is_left_out(outcome) || outcome == WL_OUTCOME_UNSETTLED;
}

enum wl_reason wl_event_reason(const struct wl_event *event)
{
    const enum wl_outcome outcome = event->sample.outcome;
    if (!wl_outcome_is_left_out(outcome) && outcome != WL_OUTCOME_LOST)
        return WL_REASON_NONE;
    for (enum wl_reason reason = 0; reason < WL_REASON_COUNT; reason++)
        if (strcasecmp(event->name, wl_reason_name(reason)) == 0)
            return reason;
    return WL_REASON_NONE;
}

bool wl_event_budget(const struct wl_event *event, int64_t *budget_ns)
{
    if (event->kind != WL_EVENT_META || strcmp(event->name, "budget") != 0)
        return false;
    struct wl_error ignored;
    if (wl_duration_parse(event->value, budget_ns, &ignored) != WL_OK)
        *budget_ns = WL_NO_TIME;
    return true;
}

static void add_traffic(struct wl_counts *counts, const struct wl_sample *sample)
{
    counts->bytes += sample->bytes;
    if (sample->span_ns < 0) /* a key written with others may have bytes and a span of 0 */
        return;
    counts->span_ns += (double)sample->span_ns;
    if (sample->baud == 0 || sample->frame_bits == 0)
        return;
    counts->wire_busy_ns += wl_sample_wire_ns(sample, sample->bytes);
    counts->wire_span_ns += (double)sample->span_ns;
    if (sample->background_bytes == UINT32_MAX)
        return;
    counts->background_busy_ns += wl_sample_wire_ns(sample, sample->background_bytes);
    counts->background_span_ns += (double)sample->span_ns;
}

enum wl_figure wl_sample_last_figure(const struct wl_sample *sample)
{
    if (wl_sample_figure_ns(sample, WL_FIGURE_SETTLE) != WL_NO_TIME)
        return WL_FIGURE_SETTLE;
    if (wl_sample_figure_ns(sample, WL_FIGURE_VISIBLE) != WL_NO_TIME)
        return WL_FIGURE_VISIBLE;
    return WL_FIGURE_RTT;
}

static bool is_over_budget(const struct wl_sample *sample, enum wl_figure figure, int64_t budget_ns)
{
    return budget_ns != WL_NO_TIME && wl_sample_figure_ns(sample, figure) > budget_ns;
}

bool wl_sample_is_slow(const struct wl_sample *sample, int64_t budget_ns)
{
    return is_over_budget(sample, wl_sample_last_figure(sample), budget_ns);
}

static bool is_judged(const struct wl_sample *sample, struct wl_budget budget)
{
    return !budget.settle_only || wl_sample_last_figure(sample) == WL_FIGURE_SETTLE;
}

bool wl_budget_is_exceeded(struct wl_budget budget, const struct wl_sample *sample)
{
    return is_judged(sample, budget) && wl_sample_is_slow(sample, budget.ns);
}

static bool is_known_to_have_arrived(enum wl_outcome outcome, enum wl_reason reason)
{
    if (outcome == WL_OUTCOME_UNKNOWN)
        return reason == WL_REASON_HOST || reason == WL_REASON_LATE;
    return outcome != WL_OUTCOME_LOST;
}

static bool has_finished(const struct wl_sample *sample)
{
    return sample->outcome != WL_OUTCOME_UNSETTLED &&
           wl_sample_last_figure(sample) != WL_FIGURE_RTT;
}

void wl_counts_add(struct wl_counts *counts, const struct wl_sample *sample, enum wl_reason reason,
                   struct wl_budget budget)
{
    const enum wl_outcome outcome = sample->outcome;
    if (outcome == WL_OUTCOME_WARMUP) {
        counts->warmup++;
        return;
    }
    add_traffic(counts, sample);
    if (sample->workload == WL_WORKLOAD_IDLE) {
        counts->idle++;
        return;
    }
    counts->sent++;
    counts->status[outcome]++;
    counts->reasons[outcome][reason]++;
    counts->received += is_known_to_have_arrived(outcome, reason);
    counts->finished += has_finished(sample) && is_judged(sample, budget);
    counts->slow += wl_budget_is_exceeded(budget, sample);
    counts->outliers += is_over_budget(sample, WL_FIGURE_RTT, budget.ns);
    counts->host_delayed = counts->reasons[WL_OUTCOME_UNKNOWN][WL_REASON_HOST];
    counts->order_errors = counts->reasons[WL_OUTCOME_WRONG][WL_REASON_ORDER];
    counts->payload_errors = counts->status[WL_OUTCOME_WRONG] - counts->order_errors;
}

uint64_t wl_counts_left_out_for(const struct wl_counts *counts, enum wl_reason reason)
{
    uint64_t keys = 0;
    for (enum wl_outcome outcome = 0; outcome < WL_OUTCOME_COUNT; outcome++)
        if (wl_outcome_is_left_out(outcome))
            keys += counts->reasons[outcome][reason];
    return keys;
}

uint64_t wl_counts_left_out(const struct wl_counts *counts)
{
    uint64_t keys = 0;
    for (enum wl_outcome outcome = 0; outcome < WL_OUTCOME_COUNT; outcome++)
        if (wl_outcome_is_left_out(outcome))
            keys += counts->status[outcome];
    return keys;
}

static bool percent_of_line(double busy_ns, double span_ns, double *percent)
{
    if (span_ns <= 0)
        return false;
    *percent = 100 * busy_ns / span_ns;
    return true;
}

bool wl_counts_wire_percent(const struct wl_counts *counts, double *percent)
{
    return percent_of_line(counts->wire_busy_ns, counts->wire_span_ns, percent);
}

bool wl_counts_background_percent(const struct wl_counts *counts, double *percent)
{
    return percent_of_line(counts->background_busy_ns, counts->background_span_ns, percent);
}
