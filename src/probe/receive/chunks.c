#include "receive/chunks.h"

void wl_chunk_list_clear(struct wl_chunk_list *list)
{
    list->count = 0;
    list->several_keys = false;
    list->first_token_count = 0;
}

bool wl_chunk_list_add_cutout(struct wl_chunk_list *list, const struct wl_chunk *chunk)
{
    /* One that follows other output may be only the end of a drawing. None is ever replaced, since
     * each new one makes the background forget its responses. */
    if (chunk->queued || chunk->tokens < 2 || chunk->tokens > WL_CUTOUT_TOKENS ||
        chunk->opening == 0 || chunk->closing == 0 || list->cutout_count == WL_CUTOUTS)
        return false;
    for (size_t i = 0; i < WL_CUTOUTS; i++)
        if (list->cutouts[i].signature == chunk->signature)
            return false;
    list->cutouts[list->cutout_count++] = *chunk;
    return true;
}

static void start_chunk(struct wl_chunk_list *list, struct wl_chunk chunk)
{
    list->sealed = false;
    if (list->count == WL_CHUNKS_MAX)
        return;
    list->chunks[list->count++] = chunk;
    list->before_token = (struct wl_cut){0};
    list->before_frame.rest_ns = 0;
    list->uncut_tokens = 0;
}

void wl_chunk_list_span(struct wl_chunk_list *list, const struct wl_span *span, bool mid_sequence)
{
    const bool same_source = list->count > 0 && wl_last_chunk(list)->source == span->source;
    const bool continues = !span->starts_burst || (mid_sequence && span->source == WL_FROM_EDITOR);
    if (!same_source || !continues)
        start_chunk(list, (struct wl_chunk){.first_ns = span->time_ns,
                                            .source = (uint8_t)span->source,
                                            .queued = !span->starts_burst});
}

void wl_chunk_list_bytes(struct wl_chunk_list *list, size_t len, int64_t time_ns, bool starts_token)
{
    if (list->sealed)
        start_chunk(list, (struct wl_chunk){.first_ns = time_ns, .queued = true});
    struct wl_chunk *chunk = wl_last_chunk(list);
    if (starts_token)
        list->before_token = (struct wl_cut){*chunk, time_ns};
    chunk->bytes += (uint32_t)len;
    chunk->last_ns = time_ns;
}

static void cut_last(struct wl_chunk_list *list, struct wl_cut cut, bool queued)
{
    if (cut.head.bytes == 0 || list->count == WL_CHUNKS_MAX)
        return;
    struct wl_chunk rest = *wl_last_chunk(list);
    rest.first_ns = cut.rest_ns;
    rest.bytes -= cut.head.bytes;
    rest.signature -= cut.head.signature;
    rest.tokens -= cut.head.tokens;
    rest.glyphs -= cut.head.glyphs;
    rest.frames -= cut.head.frames;
    rest.places &= ~cut.head.places;
    rest.queued = queued;
    rest.draws_key = false;
    *wl_last_chunk(list) = cut.head;
    start_chunk(list, rest);
}

static void cut_out_background(struct wl_chunk_list *list)
{
    const struct wl_chunk *chunk = wl_last_chunk(list);
    for (size_t i = 0; i < list->cutout_count; i++) {
        const struct wl_chunk *cutout = &list->cutouts[i];
        if (cutout->closing != chunk->closing || cutout->tokens > list->uncut_tokens)
            continue;
        const struct wl_cut *cut =
            &list->before[(chunk->tokens - cutout->tokens) % WL_CUTOUT_TOKENS];
        if (chunk->signature - cut->head.signature != cutout->signature ||
            (chunk->glyphs > cut->head.glyphs) != (cutout->glyphs > 0))
            continue;
        cut_last(list, *cut, true);
        list->sealed = true;
        return;
    }
}

void wl_chunk_list_token(struct wl_chunk_list *list, uint32_t token, uint64_t place)
{
    if (list->several_keys && token != 0 && token == list->lead_opening)
        cut_last(list, list->before_token, false);
    struct wl_chunk *chunk = wl_last_chunk(list);
    if (list->before_token.head.bytes == 0)
        chunk->opening = token;
    if (token == chunk->opening && !chunk->draws_key && chunk->opening_count < UINT8_MAX)
        chunk->opening_count++;
    list->first_token_count += token == list->chunks[0].opening ? 1 : 0;
    chunk->closing = token;
    if (token == 0) {
        chunk->glyphs++;
        chunk->places |= place;
        return;
    }
    if (token == list->frame_opening)
        list->before_frame = list->before_token;
    list->before[chunk->tokens++ % WL_CUTOUT_TOKENS] = list->before_token;
    list->uncut_tokens++;
    chunk->frames += token == list->frame_closing ? 1 : 0;
    chunk->signature += token;
    cut_out_background(list);
}

size_t wl_chunk_list_key_drawn(struct wl_chunk_list *list, bool bare_echo)
{
    const bool split = list->several_keys;
    if (split && list->before_frame.rest_ns != 0)
        cut_last(list, list->before_frame, false);
    else if (split && bare_echo && list->before_token.head.last_ns < list->before_token.rest_ns)
        cut_last(list, list->before_token, false);
    list->before_frame.rest_ns = 0;
    list->uncut_tokens = 0;
    wl_last_chunk(list)->draws_key = true;
    return list->count - 1;
}
