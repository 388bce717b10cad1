#include "response.h"

#include "wirelag/clock.h"

enum { SHAPES_TO_JUDGE_BY = 3, SHAPES_IN_A_CROWD = 12 };

#define CROWDED 0.25 /* strays expected during a response */

static bool is_part(const struct wl_habits *habits, const struct wl_piece *piece)
{
    return piece->draws_key || wl_habits_role(habits, piece) != WL_PIECE_BACKGROUND;
}

/* After another key's piece, only as many pieces lead up to this one as usually do. Before the
 * first key's, everything since it was sent does. */
static size_t first_piece(const struct wl_strip *strip, const struct wl_habits *habits,
                          size_t key_piece, int64_t sent_ns)
{
    size_t floor = key_piece;
    while (floor > 0 && !strip->pieces[floor - 1].draws_key)
        floor--;
    size_t from = key_piece;
    size_t lead = 0;
    while (from > floor && strip->pieces[from - 1].first_ns >= sent_ns &&
           (floor == 0 || lead < habits->layout.lead_pieces)) {
        from--;
        lead += is_part(habits, &strip->pieces[from]) ? 1 : 0;
    }
    return from;
}

static size_t end_piece(const struct wl_strip *strip, const struct wl_habits *habits,
                        size_t key_piece, int64_t quiet_ns)
{
    size_t limit = key_piece + 1;
    while (limit < strip->count && !strip->pieces[limit].draws_key)
        limit++;
    if (limit < strip->count)
        limit = first_piece(strip, habits, limit, 0);
    int64_t last_ns = strip->pieces[key_piece].last_ns;
    size_t to = key_piece + 1;
    for (; to < limit && strip->pieces[to].first_ns <= last_ns + quiet_ns; to++)
        if (is_part(habits, &strip->pieces[to]))
            last_ns = strip->pieces[to].last_ns;
    return to;
}

/* The parts, other than the one that draws the key, that may not belong. */
struct strangers {
    size_t count; /* that nothing is known about */
    uint32_t shape;
    bool lookalike; /* one is a usual part, but its like also comes unasked or twice */
};

static bool repeats_earlier(const struct wl_strip *strip, size_t from, size_t at)
{
    const uint32_t shape = strip->pieces[at].shape;
    while (from < at && (shape == 0 || strip->pieces[from].shape != shape))
        from++;
    return from < at;
}

static bool is_suspect(const struct wl_response *response, const struct wl_habits *habits,
                       struct strangers strangers)
{
    const bool chatty = wl_habits_chatty(habits, response->last_ns);
    const bool among_chatter = strangers.count > 0 && chatty;
    const bool doubled = strangers.lookalike && wl_habits_disturbed(habits, response->last_ns);
    if (wl_habits_carries_background(habits, response->shape) ||
        wl_habits_shares_frame(habits, response->places))
        return true;
    /* Where many responses carry background, it takes longer to see one that does not. */
    if (habits->shape_count < SHAPES_IN_A_CROWD && habits->responses < 2 * SHAPES_IN_A_CROWD &&
        wl_habits_strays_in(habits, response->last_ns - response->first_ns) > CROWDED)
        return true;
    if (habits->shape_count < SHAPES_TO_JUDGE_BY)
        return among_chatter || doubled;
    /* Bare text has no shape to give it away. */
    if (wl_habits_usual(habits, response->shape))
        return among_chatter && strangers.shape == 0;

    /* An editor's responses vary, so an unusual one is suspect only with a second reason. */
    const bool usual_but_for_strangers = wl_habits_usual(habits, response->shape - strangers.shape);
    return among_chatter || doubled || usual_but_for_strangers ||
           (chatty && wl_habits_regular(habits));
}

struct wl_response wl_response_around(const struct wl_strip *strip, const struct wl_habits *habits,
                                      size_t key_piece, int64_t sent_ns, int64_t quiet_ns)
{
    struct wl_response response = {
        .from = first_piece(strip, habits, key_piece, sent_ns),
        .to = end_piece(strip, habits, key_piece, quiet_ns),
        .key_piece = key_piece,
    };
    struct strangers strangers = {0};
    bool after_part = false;
    for (size_t i = response.from; i < response.to; i++) {
        const struct wl_piece *piece = &strip->pieces[i];
        const bool held_up = piece->queued && !after_part;
        after_part = is_part(habits, piece);
        if (!after_part) {
            response.trimmed |= piece->source == WL_FROM_EDITOR;
            continue;
        }
        if (response.bytes == 0)
            response.first_ns = piece->first_ns;
        else
            response.longest_pause_ns =
                wl_max_ns(response.longest_pause_ns, piece->first_ns - response.last_ns);
        response.last_ns = piece->last_ns;
        response.bytes += piece->bytes;
        response.shape += piece->shape;
        response.places |= piece->places;
        response.layout.lead_pieces += i < key_piece ? 1 : 0;
        response.layout.tail_pieces += i > key_piece ? 1 : 0;
        response.doubtful |= held_up;
        strangers.lookalike |= i != key_piece && (wl_habits_comes_unasked(habits, piece) ||
                                                  repeats_earlier(strip, response.from, i));
        if (i != key_piece && wl_habits_role(habits, piece) == WL_PIECE_UNKNOWN) {
            strangers.count++;
            strangers.shape += piece->shape;
        }
    }
    response.doubtful |=
        response.to == WL_STRIP_PIECES && wl_habits_chatty(habits, response.last_ns);
    response.doubtful |= (response.trimmed && !wl_habits_know_roles(habits)) ||
                         is_suspect(&response, habits, strangers);
    return response;
}

static bool cannot_part(const struct wl_strip *strip, const struct wl_habits *habits)
{
    const uint32_t opening =
        habits->layout.lead_pieces > 0 ? strip->lead_opening : strip->frame_opening;
    return strip->several_keys && opening == 0;
}

bool wl_response_lacks_start(const struct wl_response *response, const struct wl_strip *strip,
                             const struct wl_habits *habits)
{
    return cannot_part(strip, habits) && response->layout.lead_pieces < habits->layout.lead_pieces;
}

bool wl_response_lacks_end(const struct wl_response *response, const struct wl_strip *strip,
                           const struct wl_habits *habits)
{
    return cannot_part(strip, habits) && response->layout.tail_pieces < habits->layout.tail_pieces;
}

void wl_response_learn(const struct wl_response *response, struct wl_strip *strip,
                       struct wl_habits *habits, int64_t watched_ns, bool alone)
{
    const bool maybe_cut = response->trimmed && !wl_habits_know_roles(habits);
    for (size_t i = response->from; i < response->to; i++)
        if (i != response->key_piece)
            wl_habits_saw_inside(habits, &strip->pieces[i]);
    wl_habits_saw_response(habits, watched_ns, response->places);
    if (!alone || maybe_cut || wl_habits_shares_frame(habits, response->places))
        return;
    wl_habits_saw_shape(habits, response->shape, !response->trimmed);
    if (!wl_habits_usual(habits, response->shape))
        return;
    const struct wl_piece *key_piece = &strip->pieces[response->key_piece];
    habits->bare_echo = response->bytes == 1;
    /* A busy host can cut a response anywhere, so its layout has to be seen twice running. */
    const struct wl_layout layout = response->layout;
    if (layout.lead_pieces == habits->last_layout.lead_pieces &&
        layout.tail_pieces == habits->last_layout.tail_pieces) {
        const bool unique_lead =
            layout.lead_pieces > 0 && response->from == 0 && strip->first_token_count == 1;
        habits->layout = layout;
        strip->frame_opening = key_piece->opening_count == 1 ? key_piece->opening : 0;
        if (!response->trimmed)
            strip->lead_opening = unique_lead ? strip->pieces[0].opening : 0;
    }
    habits->last_layout = layout;
}
