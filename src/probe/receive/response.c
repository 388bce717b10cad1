#include "receive/response.h"

#include "wirelag/clock.h"

enum { SIGNATURES_TO_JUDGE_BY = 3, SIGNATURES_IN_A_CROWD = 12 };

#define CROWDED 0.25 /* unsolicited drawings expected during a response */

bool wl_response_has(const struct wl_background *background, const struct wl_chunk *chunk)
{
    return chunk->draws_key || wl_background_role(background, chunk) != WL_CHUNK_BACKGROUND;
}

/* After another key's chunk, only as many chunks lead up to this one as usually do. Before the
 * first key's, everything since it was sent does. */
static size_t first_chunk(const struct wl_chunk_list *list, const struct wl_background *background,
                          size_t key_chunk, int64_t sent_ns)
{
    size_t floor = key_chunk;
    while (floor > 0 && !list->chunks[floor - 1].draws_key)
        floor--;
    size_t from = key_chunk;
    size_t lead = 0;
    while (from > floor && list->chunks[from - 1].first_ns >= sent_ns &&
           (floor == 0 || lead < background->layout.lead_chunks)) {
        from--;
        lead += wl_response_has(background, &list->chunks[from]) ? 1 : 0;
    }
    return from;
}

static size_t end_chunk(const struct wl_chunk_list *list, const struct wl_background *background,
                        size_t key_chunk, int64_t quiet_ns)
{
    size_t limit = key_chunk + 1;
    while (limit < list->count && !list->chunks[limit].draws_key)
        limit++;
    if (limit < list->count)
        limit = first_chunk(list, background, limit, 0);
    int64_t last_ns = list->chunks[key_chunk].last_ns;
    size_t to = key_chunk + 1;
    for (; to < limit && list->chunks[to].first_ns <= last_ns + quiet_ns; to++)
        if (wl_response_has(background, &list->chunks[to]))
            last_ns = list->chunks[to].last_ns;
    return to;
}

/* The parts, other than the one that draws the key, that may not belong. */
struct extras {
    size_t count; /* that nothing is known about */
    uint32_t signature;
    bool lookalike; /* one has a usual signature, which also comes unsolicited or twice */
};

static bool repeats_earlier(const struct wl_chunk_list *list, size_t from, size_t at)
{
    const uint32_t signature = list->chunks[at].signature;
    while (from < at && (signature == 0 || list->chunks[from].signature != signature))
        from++;
    return from < at;
}

static bool is_suspect(const struct wl_response *response, const struct wl_background *background,
                       struct extras extras)
{
    const bool chatty = wl_background_chatty(background, response->last_ns);
    const bool among_chatter = extras.count > 0 && chatty;
    const bool doubled = extras.lookalike && wl_background_disturbed(background, response->last_ns);
    if (wl_background_stuck_to(background, response->signature) ||
        wl_background_shares_frame(background, response->places))
        return true;
    /* Where many responses carry background, it takes longer to see one that does not. */
    if (background->signature_count < SIGNATURES_IN_A_CROWD &&
        background->responses < 2 * SIGNATURES_IN_A_CROWD &&
        wl_background_unsolicited_in(background, response->last_ns - response->first_ns) > CROWDED)
        return true;
    if (background->signature_count < SIGNATURES_TO_JUDGE_BY)
        return among_chatter || doubled;
    /* Bare text has no signature to give it away. */
    if (wl_background_usual(background, response->signature))
        return among_chatter && extras.signature == 0;

    /* An editor's responses vary, so an unusual one is suspect only with a second reason. */
    const bool usual_without_extras =
        wl_background_usual(background, response->signature - extras.signature);
    return among_chatter || doubled || usual_without_extras ||
           (chatty && wl_background_regular(background) &&
            wl_background_fits_in(background, response->places, response->last_ns));
}

struct wl_response wl_response_around(const struct wl_chunk_list *list,
                                      const struct wl_background *background, size_t key_chunk,
                                      int64_t sent_ns, int64_t quiet_ns)
{
    struct wl_response response = {
        .from = first_chunk(list, background, key_chunk, sent_ns),
        .to = end_chunk(list, background, key_chunk, quiet_ns),
        .key_chunk = key_chunk,
    };
    struct extras extras = {0};
    bool after_part = false;
    for (size_t i = response.from; i < response.to; i++) {
        const struct wl_chunk *chunk = &list->chunks[i];
        const bool held_up = chunk->queued && !after_part;
        after_part = wl_response_has(background, chunk);
        if (!after_part) {
            response.trimmed |= chunk->source == WL_FROM_EDITOR;
            continue;
        }
        if (response.bytes == 0)
            response.first_ns = chunk->first_ns;
        else
            response.longest_pause_ns =
                wl_max_ns(response.longest_pause_ns, chunk->first_ns - response.last_ns);
        response.last_ns = chunk->last_ns;
        response.bytes += chunk->bytes;
        response.signature += chunk->signature;
        response.places |= chunk->places;
        response.layout.lead_chunks += i < key_chunk ? 1 : 0;
        response.layout.tail_chunks += i > key_chunk ? 1 : 0;
        response.doubtful |= held_up;
        /* An empty frame that comes unasked, as helix's does, looks like the end of every frame. */
        const bool ends_frame = chunk->queued && !held_up && chunk->glyphs == 0 &&
                                wl_background_role(background, chunk) == WL_CHUNK_RESPONSE;
        extras.lookalike |=
            i != key_chunk && ((wl_background_comes_unasked(background, chunk) && !ends_frame) ||
                               repeats_earlier(list, response.from, i));
        if (i != key_chunk && wl_background_role(background, chunk) == WL_CHUNK_UNKNOWN) {
            extras.count++;
            extras.signature += chunk->signature;
        }
    }
    response.doubtful |=
        response.to == WL_CHUNKS_MAX && wl_background_chatty(background, response.last_ns);
    response.doubtful |= (response.trimmed && !wl_background_know_roles(background)) ||
                         is_suspect(&response, background, extras);
    return response;
}

static bool cannot_part(const struct wl_chunk_list *list, const struct wl_background *background)
{
    const uint32_t opening =
        background->layout.lead_chunks > 0 ? list->lead_opening : list->frame_opening;
    return list->several_keys && opening == 0;
}

bool wl_response_lacks_start(const struct wl_response *response, const struct wl_chunk_list *list,
                             const struct wl_background *background)
{
    return cannot_part(list, background) &&
           response->layout.lead_chunks < background->layout.lead_chunks;
}

bool wl_response_lacks_end(const struct wl_response *response, const struct wl_chunk_list *list,
                           const struct wl_background *background)
{
    return cannot_part(list, background) &&
           response->layout.tail_chunks < background->layout.tail_chunks;
}

void wl_response_learn(const struct wl_response *response, struct wl_chunk_list *list,
                       struct wl_background *background, int64_t watched_ns, bool alone)
{
    const bool maybe_cut = response->trimmed && !wl_background_know_roles(background);
    for (size_t i = response->from; i < response->to; i++)
        if (i != response->key_chunk)
            wl_background_saw_inside(background, &list->chunks[i]);
    wl_background_saw_response(background, watched_ns, response->places);
    if (!alone || maybe_cut || wl_background_shares_frame(background, response->places))
        return;
    wl_background_saw_signature(background, response->signature, !response->trimmed);
    if (!wl_background_usual(background, response->signature))
        return;
    const struct wl_chunk *key_chunk = &list->chunks[response->key_chunk];
    background->bare_echo = response->bytes == 1;
    /* A busy host can cut a response anywhere, so its layout has to be seen twice running. */
    const struct wl_layout layout = response->layout;
    if (layout.lead_chunks == background->last_layout.lead_chunks &&
        layout.tail_chunks == background->last_layout.tail_chunks) {
        const bool unique_lead =
            layout.lead_chunks > 0 && response->from == 0 && list->first_token_count == 1;
        background->layout = layout;
        list->frame_opening = key_chunk->opening_count == 1 ? key_chunk->opening : 0;
        if (!response->trimmed)
            list->lead_opening = unique_lead ? list->chunks[0].opening : 0;
    }
    background->last_layout = layout;
}
