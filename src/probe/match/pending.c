#include "match/pending.h"

#include <string.h>

void wl_pending_sync_demux(struct wl_pending *pending)
{
    struct wl_demux *demux = &pending->receiver->demux;
    memset(demux->awaited, 0, sizeof demux->awaited);
    for (const struct wl_key *key = pending->keys; key < pending->keys + pending->count; key++)
        demux->awaited[key->letter] |= key->letter != 0 && !key->seen;
    demux->text_awaited = pending->count > 0 && pending->keys[0].expects->visible_ns != NULL;
}

void wl_pending_learn_suggestion(struct wl_pending *pending, size_t offset)
{
    const struct wl_typed_text *typed = &pending->typed;
    if (!wl_typed_suggests_at(typed, offset) || wl_typed_cell(typed, offset) == typed->tail[0])
        return;
    pending->suggests = true;
    pending->suggestion_style = wl_typed_style(typed, offset);
    for (size_t x = typed->at.column + offset; x < wl_screen_columns(typed->screen); x++)
        pending->prints[x].code = 0;
}

void wl_pending_add(struct wl_pending *pending, struct wl_key key)
{
    struct wl_receiver *receiver = pending->receiver;
    if (!pending->open) {
        pending->open = true;
        pending->spoiled = false;
        pending->opened = wl_timer_start(receiver->channel);
        receiver->demux.may_have_eaten_letter = false;
        wl_changes_start(&pending->changes);
        if (pending->typed.len > 0)
            wl_pending_learn_suggestion(pending, pending->typed.len);
    }
    key.caret = pending->changes.before.caret;
    key.sent_ns = receiver->channel->now_ns;
    pending->keys[pending->count++] = key;
    receiver->list.several_keys = pending->count - pending->overdue_count > 1;
    wl_pending_sync_demux(pending);
}

void wl_pending_stamp(struct wl_pending *pending)
{
    const int64_t flushed_ns = pending->receiver->channel->flushed_ns;
    for (size_t i = pending->count; i > 0 && !pending->keys[i - 1].stamped; i--) {
        struct wl_key *key = &pending->keys[i - 1];
        key->sent_ns = wl_max_ns(key->sent_ns, flushed_ns);
        key->stamped = flushed_ns == key->sent_ns;
        if (key->role != WL_KEY_SETUP)
            pending->last_sent_ns = key->sent_ns;
    }
}

void wl_pending_mark_seen(struct wl_pending *pending, struct wl_key *key, size_t chunk,
                          int64_t time_ns)
{
    struct wl_chunk_list *list = &pending->receiver->list;
    key->seen = true;
    key->held = time_ns != WL_NO_TIME && wl_screen_held(pending->receiver->screen);
    key->chunk = chunk;
    key->visible_ns = time_ns;
    if (chunk < list->count)
        list->chunks[chunk].draws_key = true;
    /* A late answer cannot be kept apart from those to the keys sent since. */
    for (size_t i = pending->overdue_count; key->overdue && i < pending->count; i++)
        pending->keys[i].ambiguous = true;
}

void wl_pending_saw(void *context, struct wl_token token, int64_t time_ns)
{
    struct wl_pending *pending = context;
    if (pending->count > 0 && wl_last_key(pending)->expects->token != NULL)
        wl_last_key(pending)->expects->token(pending, token, time_ns);
    const bool was_held = pending->held;
    pending->held = wl_screen_held(pending->receiver->screen);
    if (!was_held || pending->held)
        return;
    for (struct wl_key *key = pending->keys; key < pending->keys + pending->count; key++) {
        key->visible_ns = key->held ? time_ns : key->visible_ns;
        key->held = false;
    }
    for (size_t i = 0; i < WL_COUNT(pending->prints); i++) {
        pending->prints[i].time_ns = pending->prints[i].held ? time_ns : pending->prints[i].time_ns;
        pending->prints[i].held = false;
    }
}

bool wl_pending_has_letter(const struct wl_pending *pending, uint32_t code)
{
    for (size_t i = 0; i < pending->count; i++)
        if (pending->keys[i].letter == code)
            return code != 0;
    return false;
}

void wl_pending_accept_fresh(struct wl_pending *pending, size_t len)
{
    len = len < pending->fresh_len ? len : pending->fresh_len;
    memcpy(pending->typed.text + pending->typed.len, pending->fresh, len * sizeof(uint32_t));
    pending->typed.len += len;
    pending->fresh_len -= len;
}

void wl_pending_drop(struct wl_pending *pending, size_t count)
{
    pending->count -= count;
    memmove(pending->keys, pending->keys + count, pending->count * sizeof pending->keys[0]);
    for (size_t i = 0; i < pending->count; i++)
        pending->keys[i].overdue = true;
    pending->overdue_count = pending->count;
    pending->open = false;
    pending->abandoned &= pending->count > 0;
    memset(pending->prints, 0,
           wl_screen_columns(pending->receiver->screen) * sizeof pending->prints[0]);
    wl_chunk_list_clear(&pending->receiver->list);
    wl_pending_sync_demux(pending);
}
