/* Samples as they are kept: a wl_record in 72 bytes, with nothing rounded. */
#ifndef WIRELAG_MODEL_STORE_H
#define WIRELAG_MODEL_STORE_H

#include "chunks.h"
#include "wirelag/model.h"

struct wl_stored {
    int64_t rtt_ns;
    int64_t visible_ns;
    int64_t settle_ns;
    uint32_t bytes;
    uint16_t segment;
    uint8_t frame_bits;
    uint8_t states; /* the outcome, the workload and the fault */
    uint64_t seq;
    int64_t time_ns;
    int64_t lag_ns;
    int64_t span_ns;
    uint32_t sent_bytes;
    unsigned baud : 31;
    unsigned from_due : 1;
};

_Static_assert(WL_OUTCOME_COUNT <= 8 && WL_WORKLOAD_COUNT <= 8, "each has three bits of `states`");
_Static_assert(WL_SEGMENTS_MAX <= UINT16_MAX, "`segment` has sixteen bits");

static inline bool wl_store_append(struct wl_chunks *store, const struct wl_record *record)
{
    struct wl_stored *stored = wl_chunks_append(store, sizeof *stored);
    const struct wl_sample *sample = &record->sample;
    if (stored == NULL)
        return false;
    *stored = (struct wl_stored){
        .rtt_ns = sample->rtt_ns,
        .visible_ns = sample->visible_ns,
        .settle_ns = sample->settle_ns,
        .bytes = sample->bytes,
        .segment = (uint16_t)record->segment,
        .frame_bits = sample->frame_bits,
        .states = (uint8_t)(sample->outcome | sample->workload << 3 | record->fault << 6),
        .seq = sample->seq,
        .time_ns = record->time_ns,
        .lag_ns = sample->lag_ns,
        .span_ns = sample->span_ns,
        .sent_bytes = sample->sent_bytes,
        .baud = sample->baud & INT32_MAX,
        .from_due = sample->from_due,
    };
    return true;
}

static inline struct wl_record wl_store_at(const struct wl_chunks *store, size_t index)
{
    const struct wl_stored *stored = wl_chunks_at(store, sizeof *stored, index);
    return (struct wl_record){
        .sample = {.seq = stored->seq,
                   .rtt_ns = stored->rtt_ns,
                   .visible_ns = stored->visible_ns,
                   .settle_ns = stored->settle_ns,
                   .lag_ns = stored->lag_ns,
                   .span_ns = stored->span_ns,
                   .bytes = stored->bytes,
                   .sent_bytes = stored->sent_bytes,
                   .baud = stored->baud,
                   .frame_bits = stored->frame_bits,
                   .from_due = stored->from_due,
                   .outcome = (enum wl_outcome)(stored->states & 7),
                   .workload = (enum wl_workload)(stored->states >> 3 & 7)},
        .time_ns = stored->time_ns,
        .segment = stored->segment,
        .fault = (enum wl_fault)(stored->states >> 6),
    };
}

#endif
