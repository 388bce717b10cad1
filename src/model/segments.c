/* The table of segments. */
#include "segments.h"
#include "wirelag/base/text.h"

#include <stdlib.h>
#include <string.h>

/* Where the label is, or where it would go. The table is never more than half full. */
static size_t slot_of(const struct wl_segments *segments, const char *label)
{
    size_t slot = wl_text_hash(label, strlen(label)) % WL_COUNT(segments->slots);
    while (segments->slots[slot] != 0 &&
           strcmp(segments->items[segments->slots[slot] - 1].label, label) != 0)
        slot = (slot + 1) % WL_COUNT(segments->slots);
    return slot;
}

size_t wl_segments_find(const struct wl_segments *segments, const char *label)
{
    const size_t entry = segments->slots[slot_of(segments, label)];
    return entry == 0 ? WL_NO_SEGMENT : entry - 1;
}

static size_t adopt(struct wl_segments *segments, char *label)
{
    const size_t slot = slot_of(segments, label);
    segments->items[segments->count++] = (struct wl_segment){.label = label};
    segments->slots[slot] = (uint16_t)segments->count;
    return segments->count - 1;
}

size_t wl_segments_enter(struct wl_segments *segments, const char *label)
{
    const size_t found = wl_segments_find(segments, label);
    if (found != WL_NO_SEGMENT || segments->count == WL_SEGMENTS_MAX)
        return found;
    char *copy = strdup(label);
    return copy == NULL ? WL_NO_SEGMENT : adopt(segments, copy);
}

struct wl_group *wl_segments_group(struct wl_segments *segments, size_t index,
                                   enum wl_workload workload, struct wl_shared *shared)
{
    struct wl_segment *segment = &segments->items[index];
    if (segment->groups == NULL)
        segment->groups = calloc(WL_WORKLOAD_COUNT, sizeof(struct wl_group *));
    if (segment->groups == NULL)
        return NULL;
    struct wl_group **group = &segment->groups[workload];
    if (*group == NULL && (*group = calloc(1, sizeof **group)) != NULL) {
        **group = (struct wl_group){.older = segments->groups,
                                    .shared = shared,
                                    .label = segment->label,
                                    .segment = index,
                                    .workload = workload,
                                    .memos = (*group)->memo_room};
        segments->groups = *group;
    }
    return *group;
}

void wl_segments_keep_only(struct wl_segments *segments, size_t kept)
{
    char *label = NULL;
    segments->groups = NULL;
    for (size_t i = 0; i < segments->count; i++) {
        struct wl_group **groups = segments->items[i].groups;
        for (size_t workload = 0; groups != NULL && workload < WL_WORKLOAD_COUNT; workload++)
            wl_group_free(groups[workload]);
        free(groups);
        if (i == kept)
            label = segments->items[i].label;
        else
            free(segments->items[i].label);
    }
    segments->count = 0;
    memset(segments->slots, 0, sizeof segments->slots);
    if (label != NULL)
        adopt(segments, label);
}
