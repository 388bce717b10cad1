#include "receive/intake.h"

#include <string.h>

#include "wirelag/base/clock.h"

#define BURST_GAP_MIN_NS (1500 * WL_US) /* above the 1 ms of a USB frame */
#define STREAM_LOOK_NS (25 * WL_MS)     /* how often a stream with no pauses is looked at */
#define HOLD_NS (30 * WL_MS)            /* how long the rest of a line is waited for */

void wl_intake_set_line(struct wl_intake *intake, const struct wl_line *line, int latency_timer_ms)
{
    intake->byte_ns = wl_line_time_ns(line, 1);
    intake->burst_gap_ns = wl_max_ns(BURST_GAP_MIN_NS, 4 * intake->byte_ns);
    if (latency_timer_ms > 1)
        intake->burst_gap_ns += latency_timer_ms * WL_MS;
}

static size_t held_len(const struct wl_intake *intake)
{
    return intake->read_count > 0 ? intake->reads[intake->read_count - 1].end : 0;
}

static bool is_full(const struct wl_intake *intake)
{
    return held_len(intake) > WL_READ_MAX_BYTES || intake->read_count == WL_INTAKE_READS;
}

void wl_intake_add(struct wl_intake *intake, const uint8_t *bytes, size_t len, int64_t time_ns)
{
    const size_t at = held_len(intake);
    const int64_t gap_ns = time_ns - intake->last_ns;
    const int64_t silence_ns = gap_ns - (int64_t)(len - 1) * intake->byte_ns;
    /* More than the line could have carried in a long gap did not spend the gap on the line. */
    const bool unpaced = gap_ns > HOLD_NS && silence_ns <= -intake->burst_gap_ns;
    if (intake->read_count == 0)
        intake->looked_ns = time_ns - 1;
    memcpy(intake->bytes + at, bytes, len);
    const bool starts_burst = silence_ns >= intake->burst_gap_ns || unpaced;
    intake->reads[intake->read_count++] =
        (struct wl_read){time_ns, (uint16_t)(at + len), starts_burst};
    if (starts_burst)
        intake->burst_ns = time_ns;
    intake->last_ns = time_ns;
    intake->total_bytes += len;
}

static int64_t hold_until_ns(const struct wl_intake *intake)
{
    return intake->last_ns + intake->burst_gap_ns + HOLD_NS;
}

int64_t wl_intake_due_ns(const struct wl_intake *intake)
{
    if (intake->read_count == 0)
        return WL_NEVER;
    if (is_full(intake) || intake->last_ns > intake->looked_ns + STREAM_LOOK_NS)
        return 0;
    const int64_t burst_end_ns = intake->last_ns + intake->burst_gap_ns;
    return intake->looked_ns < burst_end_ns ? burst_end_ns : hold_until_ns(intake);
}

/* Returns how many bytes have their source. A line that is held joins the burst after it. */
static size_t sort_bursts(struct wl_intake *intake, struct wl_demux *demux, int64_t now_ns,
                          bool all)
{
    size_t sorted = 0;
    bool starts = intake->reads[0].starts_burst;
    for (size_t i = 0; i < intake->read_count; i++) {
        const bool last = i + 1 == intake->read_count;
        if (!last && !intake->reads[i + 1].starts_burst)
            continue;
        const struct wl_burst burst = {
            .bytes = intake->bytes + sorted,
            .len = intake->reads[i].end - sorted,
            .starts = starts,
            .ends = !last || now_ns >= intake->last_ns + intake->burst_gap_ns,
            .next = last ? NULL : &intake->bytes[intake->reads[i].end],
            .may_hold = !last || !(all || now_ns >= hold_until_ns(intake)),
        };
        const size_t len = wl_demux_sort(demux, burst, intake->sources + sorted);
        starts = len == burst.len || (len == 0 && starts);
        sorted += len;
    }
    return sorted;
}

static void forget(struct wl_intake *intake, size_t len)
{
    memmove(intake->bytes, intake->bytes + len, held_len(intake) - len);
    size_t kept = 0;
    size_t start = 0;
    for (size_t i = 0; i < intake->read_count; i++) {
        const struct wl_read read = intake->reads[i];
        if (read.end > len)
            intake->reads[kept++] = (struct wl_read){read.time_ns, (uint16_t)(read.end - len),
                                                     read.starts_burst && start >= len};
        start = read.end;
    }
    intake->read_count = kept;
}

static void drain_once(struct wl_intake *intake, struct wl_demux *demux, int64_t now_ns, bool all,
                       wl_span_fn *deliver, void *context)
{
    const size_t sorted = sort_bursts(intake, demux, now_ns, all);
    size_t at = 0;
    for (const struct wl_read *read = intake->reads; at < sorted; read++) {
        const size_t end = read->end < sorted ? read->end : sorted;
        for (bool first = true; at < end; first = false) {
            struct wl_span span = {intake->bytes + at, 1, intake->sources[at], read->time_ns,
                                   first && read->starts_burst};
            while (at + span.len < end && intake->sources[at + span.len] == span.source)
                span.len++;
            deliver(context, &span);
            at += span.len;
        }
    }
    forget(intake, sorted);
    intake->looked_ns = now_ns;
}

void wl_intake_drain(struct wl_intake *intake, struct wl_demux *demux, int64_t now_ns,
                     wl_span_fn *deliver, void *context)
{
    if (intake->read_count > 0)
        drain_once(intake, demux, now_ns, false, deliver, context);
    if (is_full(intake))
        drain_once(intake, demux, now_ns, true, deliver, context);
}
