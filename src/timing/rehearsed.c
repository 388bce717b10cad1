#include "rehearsed.h"

#include "rests.h"
#include "row_sums.h"

uint64_t wl_rehearsed_first_byte(const struct wl_transcript *transcript,
                                 const struct wl_entry *keys, size_t count, uint64_t from,
                                 uint64_t to)
{
    if (keys[0].note.effect.kind != WL_EFFECT_STATE)
        return WL_NO_BYTE;
    const size_t first = wl_piece_of_byte(transcript, from);
    struct wl_row_sums sums = wl_sums_before(transcript, first, &keys[0].note.effect.state);
    size_t sent = 1;
    for (size_t i = first; i < transcript->piece_count && transcript->pieces[i].to <= to; i++) {
        const struct wl_piece *piece = &transcript->pieces[i];
        wl_sums_add_piece(&sums, transcript, i);
        while (sent < count && keys[sent].has_fate &&
               keys[sent].note.effect.kind == WL_EFFECT_STATE &&
               wl_first_byte_after(transcript, &keys[sent]) < piece->to)
            sent++;
        if (!wl_piece_acts(piece) ||
            !(sums.like->paints_caret || wl_cursor_rests(transcript, i, sums.like->shows_cursor)))
            continue;
        for (size_t k = 0; k < sent; k++)
            if (wl_sums_match(&sums, piece->cursor, &keys[k].note.effect.state))
                return piece->to - 1;
    }
    return WL_NO_BYTE;
}
