/* Where the time goes: the median settle time as wire out, board and wire back. */
#include <math.h>
#include <stdio.h>

#include "diagnosis.h"

#define CLOCK_TOLERANCE 0.03 /* how far a UART may be off its stated rate and still work */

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

struct wl_split wl_split_of(const struct wl_tally *tally, enum wl_workload workload,
                            const struct wl_summary *summary)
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
    if (wire_ns > total_ns * (1 + CLOCK_TOLERANCE))
        return none;
    const double scale = fmin(1, total_ns / wire_ns);
    return (struct wl_split){
        .found = true,
        .link_is_limit = wire_ns > total_ns / 2,
        .wire_out_ns = out_ns * scale,
        .board_ns = fmax(0, total_ns - wire_ns),
        .wire_back_ns = (wire_ns - out_ns) * scale,
    };
}

const char *wl_split_text(const struct wl_split *split, char out[WL_SENTENCE_SIZE])
{
    out[0] = '\0';
    if (!split->found)
        return out;
    const double wire_ns = split->wire_out_ns + split->wire_back_ns;
    const double wire_percent = 100 * wire_ns / (wire_ns + split->board_ns);
    snprintf(out, WL_SENTENCE_SIZE,
             split->link_is_limit
                 ? "The link is the limit (%.0f%% of the time): try fewer bytes or a faster line."
                 : "The firmware is the limit (%.0f%% of the time), not the link.",
             split->link_is_limit ? wire_percent : 100 - wire_percent);
    return out;
}
