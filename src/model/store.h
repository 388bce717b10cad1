/* Samples as they are kept: a wl_record without padding, and with nothing rounded. */
#pragma once

#include "chunks.h"
#include "wirelag/model/model.h"

#define STORED_TIME(type) type
#define STORED_OFFSET(type) type
#define STORED_COUNT(type) type
#define STORED_OPTIONAL(type) type
#define STORED_WORD(type) uint8_t
#define STORED(id, type, member, column, form, none) STORED_##form(type)(member);
#define STORE(id, type, member, column, form, none) .member = (STORED_##form(type))sample->member,
#define LOAD(id, type, member, ...) .member = (type)stored->member,

struct __attribute__((packed)) wl_stored {
    int64_t time_ns;
    unsigned segment : 12;
    unsigned reason : 4;
    uint32_t stages_end; /* among the model's */
    unsigned stage_count : 7;
    unsigned stages_damaged : 1;
    bool scrolls_up;
    WL_SAMPLE_FIELDS(STORED)
};

_Static_assert(WL_WORKLOAD_COUNT <= UINT8_MAX, "a word is stored in a byte");
_Static_assert(WL_SEGMENTS_MAX <= 1 << 12, "`segment` has twelve bits");
_Static_assert(WL_REASON_COUNT <= 1 << 4, "`reason` has four bits");

static inline bool wl_store_append(struct wl_chunks *store, const struct wl_record *record)
{
    struct wl_stored *stored = wl_chunks_append(store, sizeof *stored);
    const struct wl_sample *sample = &record->sample;
    if (stored != NULL)
        *stored = (struct wl_stored){.time_ns = record->time_ns,
                                     .segment = record->segment & 0xfff,
                                     .reason = record->reason & 0xf,
                                     .scrolls_up = record->scrolls_up,
                                     WL_SAMPLE_FIELDS(STORE)};
    return stored != NULL;
}

static inline struct wl_stored *wl_stored_at(const struct wl_chunks *store, size_t index)
{
    return wl_chunks_at(store, sizeof(struct wl_stored), index);
}

static inline struct wl_record wl_store_at(const struct wl_chunks *store, size_t index)
{
    const struct wl_stored *stored = wl_stored_at(store, index);
    return (struct wl_record){.sample = {WL_SAMPLE_FIELDS(LOAD)},
                              .time_ns = stored->time_ns,
                              .segment = stored->segment,
                              .scrolls_up = stored->scrolls_up,
                              .reason = (enum wl_reason)stored->reason};
}
