#include "strip.h"

static struct wl_piece *last_piece(struct wl_strip *strip)
{
    return &strip->pieces[strip->count - 1];
}

void wl_strip_clear(struct wl_strip *strip)
{
    strip->count = 0;
    strip->frame_ns = 0;
}

void wl_strip_span(struct wl_strip *strip, const struct wl_span *span, bool mid_sequence)
{
    const bool same_source = strip->count > 0 && last_piece(strip)->source == span->source;
    const bool continues = !span->starts_burst || (mid_sequence && span->source == WL_FROM_EDITOR);
    if ((same_source && continues) || strip->count == WL_STRIP_PIECES)
        return;
    strip->pieces[strip->count++] = (struct wl_piece){
        .first_ns = span->time_ns,
        .source = (uint8_t)span->source,
        .queued = !span->starts_burst,
    };
    strip->before_token = *last_piece(strip);
    strip->frame_ns = 0;
}

void wl_strip_bytes(struct wl_strip *strip, size_t len, int64_t time_ns, bool starts_token)
{
    struct wl_piece *piece = last_piece(strip);
    if (starts_token) {
        strip->before_token = *piece;
        strip->token_ns = time_ns;
    }
    piece->bytes += (uint32_t)len;
    piece->last_ns = time_ns;
}

void wl_strip_token(struct wl_strip *strip, uint32_t token)
{
    struct wl_piece *piece = last_piece(strip);
    if (strip->before_token.bytes == 0)
        piece->opening = token;
    if (token == piece->opening && !piece->draws_key && piece->opening_count < UINT8_MAX)
        piece->opening_count++;
    if (token != 0 && token == strip->frame_opening) {
        strip->before_frame = strip->before_token;
        strip->frame_ns = strip->token_ns;
    }
    piece->shape += token;
    piece->has_text |= token == 0;
}

static void split_last(struct wl_strip *strip, const struct wl_piece *head, int64_t rest_ns)
{
    if (head->bytes == 0 || strip->count == WL_STRIP_PIECES)
        return;
    struct wl_piece rest = *last_piece(strip);
    rest.first_ns = rest_ns;
    rest.bytes -= head->bytes;
    rest.shape -= head->shape;
    rest.queued = false;
    *last_piece(strip) = *head;
    strip->pieces[strip->count++] = rest;
}

size_t wl_strip_key_drawn(struct wl_strip *strip, bool split, bool bare_echo)
{
    if (split && strip->frame_ns != 0)
        split_last(strip, &strip->before_frame, strip->frame_ns);
    else if (split && bare_echo && strip->before_token.last_ns < strip->token_ns)
        split_last(strip, &strip->before_token, strip->token_ns);
    strip->frame_ns = 0;
    last_piece(strip)->draws_key = true;
    return strip->count - 1;
}
