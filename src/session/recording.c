/* A session in memory. Each event is packed into a few dozen bytes, and an index finds it. */
#include "rows.h"

#include <stdlib.h>
#include <string.h>

#define UNTIMED_STEP_NS (100 * WL_MS)

enum { NUMBERS_BYTES_MAX = 10 * COLUMN_COUNT /* of one event, packed */, FIRST_CAPACITY = 4096 };

struct entry {
    int64_t key;   /* its place's major part while loading, and then when it is played */
    size_t offset; /* of its packed form; also its order in the file */
};

struct wl_recording {
    uint8_t *bytes;
    size_t used;
    size_t capacity;
    struct entry *entries;
    size_t count;
    size_t entry_capacity;
    size_t *samples; /* their indexes */
    size_t kind_counts[WL_EVENT_KIND_COUNT];
    size_t last_segment; /* the offset of a label that the next event can share, or 0 */
    struct place last_place;
    bool disordered;
};

struct wl_recording *wl_recording_new(void)
{
    return calloc(1, sizeof(struct wl_recording));
}

void wl_recording_free(struct wl_recording *recording)
{
    if (recording == NULL)
        return;
    free(recording->bytes);
    free(recording->entries);
    free(recording->samples);
    free(recording);
}

/* Seven bits a byte, lowest first. */
static uint8_t *pack(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

static uint64_t unpack(const uint8_t **at)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        const uint8_t byte = *(*at)++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
}

/* Zigzag, so the lowest bit is the sign; and then one more, which wraps WL_NO_TIME round to 0. */
static uint8_t *pack_signed(uint8_t *at, int64_t value)
{
    return pack(at, (value < 0 ? ~((uint64_t)value * 2) : (uint64_t)value * 2) + 1);
}

static int64_t unpack_signed(const uint8_t **at)
{
    const uint64_t value = unpack(at) - 1;
    return value % 2 == 0 ? (int64_t)(value / 2) : -(int64_t)(value / 2) - 1;
}

static uint8_t *pack_text(uint8_t *at, const char *text, size_t len)
{
    at = pack(at, len);
    memcpy(at, text, len);
    at[len] = 0;
    return at + len + 1;
}

static const char *unpack_text(const uint8_t **at, size_t *len)
{
    *len = (size_t)unpack(at);
    const char *text = (const char *)*at;
    *at += *len + 1;
    return text;
}

#define PACK(id, type, member, ...) at = pack_signed(at, (int64_t)event->sample.member);
#define UNPACK(id, type, member, ...) event->sample.member = (type)unpack_signed(&at);

/* The array with room for `needed` items. Without memory, it and `*capacity` stay as they were. */
static void *grow(void *items, size_t *capacity, size_t needed, size_t item_bytes)
{
    if (needed <= *capacity)
        return items;
    void *grown = reallocarray(items, 2 * needed + FIRST_CAPACITY, item_bytes);
    *capacity = grown != NULL ? 2 * needed + FIRST_CAPACITY : *capacity;
    return grown != NULL ? grown : items;
}

/* How far before `at` the label is kept, or 0 if it is written out at `at`. */
static uint8_t *pack_segment(struct wl_recording *recording, uint8_t *at, const char *segment)
{
    const size_t here = (size_t)(at - recording->bytes);
    const size_t last = recording->last_segment;
    if (last != 0 && strcmp((const char *)recording->bytes + last, segment) == 0)
        return pack(at, here - last);
    const size_t len = strlen(segment);
    at = pack_text(pack(at, 0), segment, len);
    if (len > 0)
        recording->last_segment = (size_t)(at - recording->bytes) - len - 1;
    return at;
}

bool wl_recording_add(struct wl_recording *recording, const struct wl_event *event,
                      struct place place)
{
    const size_t name_len = strlen(event->name);
    const size_t end =
        recording->used + NUMBERS_BYTES_MAX + strlen(event->segment) + name_len + event->value_len;
    recording->bytes = grow(recording->bytes, &recording->capacity, end, 1);
    recording->entries = grow(recording->entries, &recording->entry_capacity, recording->count + 1,
                              sizeof(struct entry));
    if (end > recording->capacity || recording->count == recording->entry_capacity)
        return false;
    recording->disordered |= recording->count > 0 && place_before(place, recording->last_place);
    recording->last_place = place;
    recording->entries[recording->count++] = (struct entry){place.major, recording->used};
    recording->kind_counts[event->kind]++;

    uint8_t *at = pack(recording->bytes + recording->used, event->kind);
    at = pack_signed(pack(at, place.part), place.minor);
    at = pack_signed(at, event->time_ns);
    at = pack_segment(recording, at, event->segment);
    at = pack_text(at, event->name, name_len);
    at = pack_text(at, event->value, event->value_len);
    if (event->kind == WL_EVENT_SAMPLE) {
        WL_SAMPLE_FIELDS(PACK)
    }
    recording->used = (size_t)(at - recording->bytes);
    return true;
}

/* Also moves past the part of the packed form that holds it. */
static struct place place_of(const struct wl_recording *recording, const struct entry *entry,
                             const uint8_t **at)
{
    *at = recording->bytes + entry->offset + 1;
    const uint32_t part = (uint32_t)unpack(at);
    return (struct place){part, entry->key, unpack_signed(at)};
}

void wl_recording_event(const struct wl_recording *recording, size_t index, struct wl_event *event)
{
    const uint8_t *at = NULL;
    size_t len = 0;
    place_of(recording, &recording->entries[index], &at);
    *event = (struct wl_event){.kind = wl_recording_kind(recording, index)};
    event->time_ns = unpack_signed(&at);
    const char *here = (const char *)at;
    const uint64_t back = unpack(&at);
    event->segment = back > 0 ? here - back : unpack_text(&at, &len);
    event->name = unpack_text(&at, &len);
    event->value = unpack_text(&at, &event->value_len);
    if (event->kind == WL_EVENT_SAMPLE) {
        WL_SAMPLE_FIELDS(UNPACK)
    }
}

static int compare_entries(const void *first, const void *second, void *context)
{
    const struct wl_recording *recording = context;
    const struct entry *a = first;
    const struct entry *b = second;
    if (a->key != b->key && recording->last_place.part == 0)
        return a->key < b->key ? -1 : 1;
    const uint8_t *at = NULL;
    const struct place a_place = place_of(recording, a, &at);
    const struct place b_place = place_of(recording, b, &at);
    if (place_before(a_place, b_place) || place_before(b_place, a_place))
        return place_before(a_place, b_place) ? -1 : 1;
    return a->offset < b->offset ? -1 : 1;
}

static void sort(struct wl_recording *recording)
{
    if (recording->disordered)
        qsort_r(recording->entries, recording->count, sizeof *recording->entries, compare_entries,
                recording);
}

/* The entries are reversed, so that their memory can be given back as the sink's grows. */
void wl_recording_drain(struct wl_recording *recording, struct wl_sink sink)
{
    sort(recording);
    for (size_t i = 0, k = recording->count; i + 1 < k; i++, k--) {
        const struct entry first = recording->entries[i];
        recording->entries[i] = recording->entries[k - 1];
        recording->entries[k - 1] = first;
    }
    while (recording->count > 0) {
        struct wl_event event;
        wl_recording_event(recording, --recording->count, &event);
        sink.emit(sink.context, &event);
        if (recording->count % FIRST_CAPACITY == 1) {
            struct entry *rest = realloc(recording->entries, recording->count * sizeof *rest);
            recording->entries = rest != NULL ? rest : recording->entries;
        }
    }
}

static int64_t response_ns(const struct wl_sample *sample)
{
    if (sample->workload == WL_WORKLOAD_IDLE)
        return wl_max_ns(sample->span_ns, 0);
    const int64_t last_ns =
        wl_max_ns(wl_max_ns(sample->rtt_ns, sample->visible_ns), wl_max_ns(sample->settle_ns, 0));
    const bool late = sample->from_due && sample->lag_ns > 0;
    return wl_max_ns(last_ns - (late ? sample->lag_ns : 0), 0);
}

bool wl_recording_index(struct wl_recording *recording, bool has_times)
{
    sort(recording);
    recording->samples = calloc(recording->kind_counts[WL_EVENT_SAMPLE] + 1, sizeof(size_t));
    if (recording->samples == NULL)
        return false;
    size_t samples = 0;
    int64_t play_ns = 0;
    int64_t part_start_ns = 0;
    uint32_t part = 0;
    for (size_t i = 0; i < recording->count; i++) {
        struct wl_event event;
        const uint8_t *at = NULL;
        wl_recording_event(recording, i, &event);
        const uint32_t event_part = place_of(recording, &recording->entries[i], &at).part;
        if (event_part != part)
            part_start_ns = wl_min_ns(play_ns, WL_DURATION_MAX_NS);
        part = event_part;
        int64_t due_ns = part_start_ns + event.time_ns;
        if (event.kind == WL_EVENT_SAMPLE) {
            recording->samples[samples++] = i;
            due_ns = has_times ? due_ns + response_ns(&event.sample) : play_ns + UNTIMED_STEP_NS;
        }
        recording->entries[i].key = play_ns = wl_max_ns(play_ns, due_ns);
    }
    return true;
}

size_t wl_recording_count(const struct wl_recording *recording)
{
    return recording->count;
}

enum wl_event_kind wl_recording_kind(const struct wl_recording *recording, size_t index)
{
    return (enum wl_event_kind)recording->bytes[recording->entries[index].offset];
}

size_t wl_recording_kind_count(const struct wl_recording *recording, enum wl_event_kind kind)
{
    return recording->kind_counts[kind];
}

int64_t wl_recording_time_ns(const struct wl_recording *recording, size_t index)
{
    return recording->entries[index].key;
}

int64_t wl_recording_duration_ns(const struct wl_recording *recording)
{
    return recording->count > 0 ? recording->entries[recording->count - 1].key : 0;
}

size_t wl_recording_count_at(const struct wl_recording *recording, int64_t time_ns)
{
    size_t low = 0;
    for (size_t high = recording->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (recording->entries[middle].key <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t wl_recording_sample_index(const struct wl_recording *recording, size_t nth)
{
    return recording->samples[nth];
}

size_t wl_recording_samples_before(const struct wl_recording *recording, size_t index)
{
    size_t low = 0;
    for (size_t high = recording->kind_counts[WL_EVENT_SAMPLE]; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (recording->samples[middle] < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
