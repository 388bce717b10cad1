#include "strip.h"

static struct wl_piece *last_piece(struct wl_strip *strip)
{
    return &strip->pieces[strip->count - 1];
}

void wl_strip_clear(struct wl_strip *strip)
{
    strip->count = 0;
    strip->several_keys = false;
    strip->first_token_count = 0;
}

bool wl_strip_add_motif(struct wl_strip *strip, const struct wl_piece *piece)
{
    /* One that follows other output may be only the end of a drawing. */
    if (piece->queued || piece->tokens < 2 || piece->tokens > WL_MOTIF_TOKENS ||
        piece->opening == 0 || piece->closing == 0)
        return false;
    for (size_t i = 0; i < WL_MOTIFS; i++)
        if (strip->motifs[i].shape == piece->shape)
            return false;
    /* The first few stay, so that an ever-changing drawing does not keep unsettling the habits. */
    if (strip->motif_count == WL_MOTIFS)
        return false;
    strip->motifs[strip->motif_count++] = *piece;
    return true;
}

static void start_piece(struct wl_strip *strip, struct wl_piece piece)
{
    strip->sealed = false;
    if (strip->count == WL_STRIP_PIECES)
        return;
    strip->pieces[strip->count++] = piece;
    strip->before_token = (struct wl_cut){0};
    strip->before_frame.rest_ns = 0;
    strip->uncut_tokens = 0;
}

void wl_strip_span(struct wl_strip *strip, const struct wl_span *span, bool mid_sequence)
{
    const bool same_source = strip->count > 0 && last_piece(strip)->source == span->source;
    const bool continues = !span->starts_burst || (mid_sequence && span->source == WL_FROM_EDITOR);
    if (!same_source || !continues)
        start_piece(strip, (struct wl_piece){.first_ns = span->time_ns,
                                             .source = (uint8_t)span->source,
                                             .queued = !span->starts_burst});
}

void wl_strip_bytes(struct wl_strip *strip, size_t len, int64_t time_ns, bool starts_token)
{
    if (strip->sealed)
        start_piece(strip, (struct wl_piece){.first_ns = time_ns, .queued = true});
    struct wl_piece *piece = last_piece(strip);
    if (starts_token)
        strip->before_token = (struct wl_cut){*piece, time_ns};
    piece->bytes += (uint32_t)len;
    piece->last_ns = time_ns;
}

static void cut_last(struct wl_strip *strip, struct wl_cut cut, bool queued)
{
    if (cut.head.bytes == 0 || strip->count == WL_STRIP_PIECES)
        return;
    struct wl_piece rest = *last_piece(strip);
    rest.first_ns = cut.rest_ns;
    rest.bytes -= cut.head.bytes;
    rest.shape -= cut.head.shape;
    rest.tokens -= cut.head.tokens;
    rest.glyphs -= cut.head.glyphs;
    rest.places &= ~cut.head.places;
    rest.queued = queued;
    rest.draws_key = false;
    *last_piece(strip) = cut.head;
    start_piece(strip, rest);
}

static void cut_out_motif(struct wl_strip *strip)
{
    const struct wl_piece *piece = last_piece(strip);
    for (size_t i = 0; i < strip->motif_count; i++) {
        const struct wl_piece *motif = &strip->motifs[i];
        if (motif->closing != piece->closing || motif->tokens > strip->uncut_tokens)
            continue;
        const struct wl_cut *cut =
            &strip->before[(piece->tokens - motif->tokens) % WL_MOTIF_TOKENS];
        if (piece->shape - cut->head.shape != motif->shape ||
            (piece->glyphs > cut->head.glyphs) != (motif->glyphs > 0))
            continue;
        cut_last(strip, *cut, true);
        strip->sealed = true;
        return;
    }
}

void wl_strip_token(struct wl_strip *strip, uint32_t token, uint64_t place)
{
    if (strip->several_keys && token != 0 && token == strip->lead_opening)
        cut_last(strip, strip->before_token, false);
    struct wl_piece *piece = last_piece(strip);
    if (strip->before_token.head.bytes == 0)
        piece->opening = token;
    if (token == piece->opening && !piece->draws_key && piece->opening_count < UINT8_MAX)
        piece->opening_count++;
    strip->first_token_count += token == strip->pieces[0].opening ? 1 : 0;
    piece->closing = token;
    if (token == 0) {
        piece->glyphs++;
        piece->places |= place;
        return;
    }
    if (token == strip->frame_opening)
        strip->before_frame = strip->before_token;
    strip->before[piece->tokens++ % WL_MOTIF_TOKENS] = strip->before_token;
    strip->uncut_tokens++;
    piece->shape += token;
    cut_out_motif(strip);
}

size_t wl_strip_key_drawn(struct wl_strip *strip, bool bare_echo)
{
    const bool split = strip->several_keys;
    if (split && strip->before_frame.rest_ns != 0)
        cut_last(strip, strip->before_frame, false);
    else if (split && bare_echo && strip->before_token.head.last_ns < strip->before_token.rest_ns)
        cut_last(strip, strip->before_token, false);
    strip->before_frame.rest_ns = 0;
    strip->uncut_tokens = 0;
    last_piece(strip)->draws_key = true;
    return strip->count - 1;
}
