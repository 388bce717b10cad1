/* Which status counts where. */
#include "wirelag/model/counts.h"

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

/* Adapters hand bytes over in batches, so a real line can seem somewhat faster than it is. */
bool wl_sample_beat_the_line(const struct wl_sample *sample)
{
    const double paint_ns = (double)sample->settle_ns - (double)sample->rtt_ns;
    return sample->rtt_ns != WL_NO_TIME && sample->settle_ns != WL_NO_TIME &&
           paint_ns < 0.5 * wl_sample_wire_ns(sample, (double)sample->bytes - 1);
}

enum wl_fault wl_event_fault(const struct wl_event *event)
{
    if (event->kind == WL_EVENT_SAMPLE && event->sample.outcome == WL_OUTCOME_UNKNOWN)
        return strcasecmp(event->name, "host") == 0 ? WL_FAULT_HOST : WL_FAULT_NONE;
    if (event->kind != WL_EVENT_SAMPLE || event->sample.outcome != WL_OUTCOME_WRONG)
        return WL_FAULT_NONE;
    return strcasecmp(event->name, "order") == 0 ? WL_FAULT_ORDER : WL_FAULT_PAYLOAD;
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
    if (sample->baud > 0 && sample->frame_bits > 0) {
        counts->wire_busy_ns += wl_sample_wire_ns(sample, sample->bytes);
        counts->wire_span_ns += (double)sample->span_ns;
    }
}

bool wl_sample_is_slow(const struct wl_sample *sample, int64_t budget_ns)
{
    return budget_ns != WL_NO_TIME && wl_series_value(sample, WL_SERIES_SETTLE) > budget_ns;
}

void wl_counts_add(struct wl_counts *counts, const struct wl_sample *sample, enum wl_fault fault,
                   int64_t budget_ns)
{
    if (sample->outcome == WL_OUTCOME_WARMUP) {
        counts->warmup++;
        return;
    }
    add_traffic(counts, sample);
    if (sample->workload == WL_WORKLOAD_IDLE) {
        counts->idle++;
        return;
    }
    counts->sent++;
    counts->status[sample->outcome]++;
    counts->received += fault == WL_FAULT_HOST || (sample->outcome != WL_OUTCOME_LOST &&
                                                   sample->outcome != WL_OUTCOME_UNKNOWN);
    counts->host_delayed += fault == WL_FAULT_HOST;
    counts->order_errors += fault == WL_FAULT_ORDER;
    counts->payload_errors += fault == WL_FAULT_PAYLOAD;
    counts->slow += wl_sample_is_slow(sample, budget_ns);
    counts->outliers +=
        budget_ns != WL_NO_TIME && wl_series_value(sample, WL_SERIES_RTT) > budget_ns;
}

uint64_t wl_counts_left_out(const struct wl_counts *counts)
{
    return counts->status[WL_OUTCOME_WRONG] + counts->status[WL_OUTCOME_OVERLAPPED] +
           counts->status[WL_OUTCOME_UNKNOWN];
}

bool wl_counts_wire_percent(const struct wl_counts *counts, double *percent)
{
    if (counts->wire_span_ns <= 0)
        return false;
    *percent = 100 * counts->wire_busy_ns / counts->wire_span_ns;
    return true;
}
