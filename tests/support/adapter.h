/* A USB serial adapter on a made-up clock: it gathers the board's bytes and hands them to the host
 * in packets. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "wirelag/base/clock.h"

enum adapter_kind {
    ADAPTER_NONE,
    ADAPTER_1_MS,        /* any that is polled once a USB frame */
    ADAPTER_UNO,         /* flushes every 4.096 ms */
    ADAPTER_DEBUG_PROBE, /* polls every 16 byte times */
    ADAPTER_FTDI,        /* sends at 62 bytes, or when its timer of 16 ms ends */
    ADAPTER_KIND_COUNT,
};

enum { ADAPTER_BYTES = 1 << 17 };

struct adapter {
    enum adapter_kind kind;
    int64_t period_ns;
    int64_t started_ns; /* its timer */
    size_t put;
    size_t taken;
    int64_t times_ns[ADAPTER_BYTES];
    uint8_t bytes[ADAPTER_BYTES];
};

const char *adapter_name(enum adapter_kind kind);
void adapter_start(struct adapter *adapter, enum adapter_kind kind, int64_t byte_ns,
                   int64_t now_ns);

/* The byte comes off the wire at that time, which may lie ahead. */
void adapter_put(struct adapter *adapter, uint8_t byte, int64_t time_ns);

int64_t adapter_next_ns(const struct adapter *adapter); /* WL_NEVER if it holds nothing */
size_t adapter_read(struct adapter *adapter, int64_t now_ns, uint8_t *bytes, size_t size);
