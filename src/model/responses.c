/* What the model holds of a sample besides its record: its stages, and perhaps its response. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "group.h"

struct response {
    uint64_t seq;
    int64_t time_ns; /* tells apart the keys of two sessions in one file */
    bool kept;       /* or else it is the latest, and the next one takes its place */
    size_t len;
    char *text;
};

static struct response *response_at(const struct wl_shared *shared, size_t index)
{
    return wl_chunks_at(&shared->responses, sizeof(struct response), index);
}

bool wl_shared_add_response(struct wl_shared *shared, const struct wl_event *event)
{
    const uint64_t seq = strtoull(event->name, NULL, 10);
    const size_t count = shared->responses.count;
    struct response *last = count > 0 ? response_at(shared, count - 1) : NULL;
    /* Rows that follow each other with one number are pieces of one response. */
    if (last == NULL || last->seq != seq || last->time_ns != event->time_ns) {
        const bool reuses = last != NULL && !last->kept;
        if (!reuses && (last = wl_chunks_append(&shared->responses, sizeof *last)) == NULL)
            return false;
        *last = (struct response){seq, event->time_ns, event->kind == WL_EVENT_RESPONSE, 0,
                                  reuses ? last->text : NULL};
    }
    char *text = realloc(last->text, last->len + event->value_len + 1);
    if (text == NULL)
        return false;
    memcpy(text + last->len, event->value, event->value_len + 1);
    last->len += event->value_len;
    last->text = text;
    return true;
}

bool wl_shared_add_stages(struct wl_shared *shared, const struct wl_event *event)
{
    const char *text = event->sample.outcome == WL_OUTCOME_OK ? event->name : "";
    const struct wl_stages stages = wl_stages_parse(text);
    struct wl_stored *stored = wl_stored_at(&shared->store, shared->store.count - 1);
    stored->stages_damaged = *text != '\0' && stages.count == 0;
    for (size_t i = 0; i < stages.count; i++) {
        struct wl_stage *stage = wl_chunks_append(&shared->stages, sizeof *stage);
        if (stage == NULL || shared->stages.count > UINT32_MAX)
            return false;
        *stage = stages.items[i];
    }
    stored->stage_count = stages.count & 0x7f;
    stored->stages_end = (uint32_t)shared->stages.count;
    return true;
}

struct wl_stages wl_model_stages(const struct wl_model *model, size_t index)
{
    const struct wl_shared *shared = wl_model_shared(model);
    const struct wl_stored *stored = wl_stored_at(&shared->store, index);
    struct wl_stages stages = {.count = stored->stage_count};
    for (size_t i = 0; i < stages.count; i++)
        stages.items[i] = *(struct wl_stage *)wl_chunks_at(&shared->stages, sizeof(struct wl_stage),
                                                           stored->stages_end - stages.count + i);
    return stages;
}

void wl_shared_forget_samples(struct wl_shared *shared)
{
    for (size_t i = 0; i < shared->responses.count; i++)
        free(response_at(shared, i)->text);
    wl_chunks_free(&shared->responses);
    wl_chunks_free(&shared->stages);
    wl_chunks_free(&shared->store);
}

/* Numbers rise, but where two sessions were joined. */
size_t wl_model_find_sample(const struct wl_model *model, uint64_t seq)
{
    const struct wl_chunks *store = &wl_model_shared(model)->store;
    size_t index = 0;
    for (size_t left = store->count; left > 1; left -= left / 2)
        index += wl_stored_at(store, index + left / 2)->seq <= seq ? left / 2 : 0;
    for (size_t i = 0; i < store->count; i++)
        if (wl_stored_at(store, (index + i) % store->count)->seq == seq)
            return (index + i) % store->count;
    return SIZE_MAX;
}

static bool belongs(const struct response *response, const struct wl_stored *key)
{
    if (response->seq != key->seq || response->text == NULL ||
        fabs((double)response->time_ns - (double)key->time_ns) > (double)WL_MS)
        return false;
    size_t bytes = 0;
    struct wl_item item;
    for (const char *at = response->text; wl_next_item(&at, &item);)
        bytes += item.is_step && item.use != WL_USE_NONE ? item.len : 0;
    return bytes == key->bytes;
}

const char *wl_model_response(const struct wl_model *model, size_t index)
{
    const struct wl_shared *shared = wl_model_shared(model);
    for (size_t i = shared->responses.count; i-- > 0;)
        if (belongs(response_at(shared, i), wl_stored_at(&shared->store, index)))
            return response_at(shared, i)->text;
    return "";
}

/* The group's samples and the responses are both in order, so one pass pairs them. */
void wl_group_each_kept(const struct wl_group *group, void (*take)(void *context, size_t index),
                        void *context)
{
    for (size_t nth = 0, at = 0; nth < wl_group_sample_count(group); nth++) {
        const struct wl_shared *shared = group->shared;
        const size_t index = wl_group_model_index(group, nth);
        const struct wl_stored *key = wl_stored_at(&shared->store, index);
        while (at < shared->responses.count && response_at(shared, at)->seq < key->seq)
            at++;
        if (at == shared->responses.count || !response_at(shared, at)->kept)
            break;
        if (belongs(response_at(shared, at), key))
            take(context, index);
    }
}

bool wl_next_item(const char **response, struct wl_item *item)
{
    static const char letters[] = WL_USE_LETTERS WL_CELL_LETTERS;
    const char *at = *response;
    const char *letter =
        at[0] == WL_ITEM_SEPARATOR && at[1] != '\0' ? strchr(letters, at[1]) : NULL;
    if (letter == NULL)
        return false;
    char *text = NULL;
    const bool is_step = letter - letters <= WL_USE_NONE;
    const long long us = is_step ? strtoll(at + 2, &text, 10) : 0;
    if (is_step && (*text != ' ' || fabs((double)us) > (double)WL_DURATION_MAX_NS / WL_US))
        return false;
    at = is_step ? text + 1 : at + 2;
    *response = strchrnul(at, WL_ITEM_SEPARATOR);
    *item = (struct wl_item){is_step, (enum wl_use)((letter - letters) % (WL_USE_NONE + 1)),
                             us * WL_US, at, (size_t)(*response - at)};
    return true;
}

const char *wl_use_name(enum wl_use use)
{
    static const char *const names[] = {"new",   "shifted", "same",   "movement",
                                        "style", "other",   "unasked"};
    return names[use];
}
