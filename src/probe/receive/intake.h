/* Holds stamped reads until the line pauses. Looking at bytes takes time, and doing it in the
 * middle of a response would delay the stamps of the rest. */
#pragma once

#include "receive/demux.h"
#include "wirelag/probe/probe.h"

enum { WL_INTAKE_READS = 512 };

struct wl_read {
    int64_t time_ns;
    uint16_t end;      /* in the intake's bytes */
    bool starts_burst; /* the line was silent before it */
};

struct wl_intake {
    uint8_t bytes[2 * WL_READ_MAX_BYTES];
    uint8_t sources[2 * WL_READ_MAX_BYTES];
    struct wl_read reads[WL_INTAKE_READS];
    size_t read_count;
    int64_t byte_ns;
    int64_t burst_gap_ns; /* a silence this long ends a burst */
    int64_t last_ns;      /* of the latest read */
    int64_t burst_ns;     /* of the read that started the latest burst */
    int64_t looked_ns;    /* when the bytes were last looked at */
    uint64_t total_bytes;
};

/* Bytes of one source from one read. */
struct wl_span {
    const uint8_t *bytes;
    size_t len;
    enum wl_byte_source source;
    int64_t time_ns;
    bool starts_burst;
};

typedef void wl_span_fn(void *context, const struct wl_span *span);

void wl_intake_set_line(struct wl_intake *intake, const struct wl_line *line, int latency_timer_ms);

/* Takes up to WL_READ_MAX_BYTES, provided that it was drained whenever that was due. */
void wl_intake_add(struct wl_intake *intake, const uint8_t *bytes, size_t len, int64_t time_ns);

/* When to drain; WL_NEVER while empty. */
int64_t wl_intake_due_ns(const struct wl_intake *intake);

/* Sorts the bytes and hands them on. An unfinished line of text may stay behind. */
void wl_intake_drain(struct wl_intake *intake, struct wl_demux *demux, int64_t now_ns,
                     wl_span_fn *deliver, void *context);
