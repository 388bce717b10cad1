#include "receive/background.h"

#include <math.h>

#include "wirelag/base/clock.h"

#define LATELY_NS (30 * WL_S)
#define ONE_OCCASION_NS (40 * WL_MS) /* unsolicited drawings this close together count as one */
#define OUTSIDE_MEMORY_NS (120 * WL_S)
#define UNLIKELY 1e-4
#define CROWDED 0.25 /* unsolicited drawings expected during a response */

enum { RESPONSE_MEMORY = 128, EVIDENCE_RESPONSES = 3, PLAIN_ONE_IN = 16 };
enum { SIGNATURES_TO_JUDGE_BY = 3, SIGNATURES_IN_A_CROWD = 12 };

/* Never 0. All log lines share one id, and so do all profiler lines. */
static uint32_t id_of(const struct wl_chunk *chunk)
{
    if (chunk->source != WL_FROM_EDITOR)
        return 2U * chunk->source;
    return chunk->signature << 2 | (chunk->glyphs > 0 ? 3U : 1U);
}

static const struct wl_pattern *find(const struct wl_background *background,
                                     const struct wl_chunk *chunk)
{
    const uint32_t id = id_of(chunk);
    for (size_t i = 0; i < WL_PATTERNS; i++)
        if (background->patterns[i].id == id)
            return &background->patterns[i];
    return NULL;
}

/* A new pattern takes the place of the one not seen for longest. */
static struct wl_pattern *sight(struct wl_background *background, const struct wl_chunk *chunk)
{
    const uint32_t id = id_of(chunk);
    struct wl_pattern *pattern = &background->patterns[0];
    for (size_t i = 1; i < WL_PATTERNS && pattern->id != id; i++)
        if (background->patterns[i].id == id || background->patterns[i].seen_ns < pattern->seen_ns)
            pattern = &background->patterns[i];
    const uint32_t closing = chunk->glyphs == 0 ? chunk->closing : 0;
    if (pattern->id != id)
        *pattern = (struct wl_pattern){.id = id, .signature = chunk->signature, .closing = closing};
    pattern->seen_ns = chunk->last_ns;
    return pattern;
}

void wl_background_forget_responses(struct wl_background *background)
{
    for (size_t i = 0; i < WL_PATTERNS; i++)
        background->patterns[i].inside = 0;
    background->responses = 0;
    background->inside_ns = 0;
    background->signature_count = background->places_count = 0;
    background->fewest_frames = UINT32_MAX;
}

void wl_background_listened(struct wl_background *background, int64_t duration_ns)
{
    background->outside_ns += duration_ns;
    if (background->outside_ns < OUTSIDE_MEMORY_NS)
        return;
    background->outside_ns /= 2;
    for (size_t i = 0; i < WL_PATTERNS; i++)
        background->patterns[i].outside = (background->patterns[i].outside + 1) / 2;
}

const struct wl_pattern *wl_background_saw_outside(struct wl_background *background,
                                                   struct wl_chunk_list *list,
                                                   const struct wl_chunk *chunk, bool unprompted)
{
    struct wl_pattern *pattern = sight(background, chunk);
    pattern->outside++;
    pattern->outside_ns = chunk->last_ns;
    pattern->unprompted |= unprompted;
    pattern->places |= chunk->places;
    for (struct wl_pattern *p = background->patterns; p < background->patterns + WL_PATTERNS; p++)
        if (p->closing != 0 && p->signature + chunk->closing == chunk->signature)
            p->closing = chunk->closing; /* that one was this drawing, cut short by a pause */

    if (chunk->last_ns > background->unsolicited_ns[0] + ONE_OCCASION_NS) {
        background->unsolicited_ns[1] = background->unsolicited_ns[0];
        background->unsolicited_ns[0] = chunk->last_ns;
    }
    /* Responses may have held it, so count afresh. Cutting an empty frame would cut their ends. */
    if (chunk->source == WL_FROM_EDITOR && pattern->unprompted && pattern->outside >= 2 &&
        (chunk->glyphs > 0 ||
         (background->responses > 0 && pattern->closing != list->frame_closing)) &&
        wl_chunk_list_add_cutout(list, chunk))
        wl_background_forget_responses(background);
    return pattern;
}

static void count_response(struct wl_background *background, int64_t duration_ns, uint64_t places)
{
    background->places[background->places_count++ % WL_SIGNATURES] = places;
    background->inside_ns += duration_ns;
    if (++background->responses < RESPONSE_MEMORY)
        return;
    background->responses /= 2;
    background->inside_ns /= 2;
    for (size_t i = 0; i < WL_PATTERNS; i++)
        background->patterns[i].inside /= 2;
}

/* A pattern belongs to the response if it comes with nearly every key and far more often than its
 * rate between keys explains, or if it keeps coming with keys and never between them. */
enum wl_chunk_role wl_background_role(const struct wl_background *background,
                                      const struct wl_chunk *chunk)
{
    if (chunk->source == WL_FROM_PROFILER)
        return WL_CHUNK_BACKGROUND;
    const struct wl_pattern *found = find(background, chunk);
    const struct wl_pattern pattern = found != NULL ? *found : (struct wl_pattern){0};
    const double exposure =
        (double)(background->inside_ns + 1) / (double)(background->outside_ns + 1);
    if (background->responses >= EVIDENCE_RESPONSES &&
        pattern.inside * 10 >= background->responses * 9 &&
        pattern.inside > 2 * pattern.outside * exposure)
        return WL_CHUNK_RESPONSE;
    if (pattern.outside > 0 || chunk->source == WL_FROM_LOG)
        return WL_CHUNK_BACKGROUND;
    const double chance_of_never_between = pow(exposure / (1 + exposure), pattern.inside);
    return pattern.inside >= EVIDENCE_RESPONSES && chance_of_never_between < UNLIKELY
               ? WL_CHUNK_RESPONSE
               : WL_CHUNK_UNKNOWN;
}

/* False for the first few responses, when a part of them may still pass for background. */
static bool knows_roles(const struct wl_background *background)
{
    return background->responses >= EVIDENCE_RESPONSES;
}

static bool lately(int64_t then_ns, int64_t now_ns)
{
    return then_ns != 0 && now_ns - then_ns < LATELY_NS;
}

bool wl_background_comes_unasked(const struct wl_background *background,
                                 const struct wl_chunk *chunk)
{
    const struct wl_pattern *pattern = find(background, chunk);
    return pattern != NULL && lately(pattern->outside_ns, chunk->last_ns);
}

/* How many unsolicited drawings to expect in that time. */
static double unsolicited_in(const struct wl_background *background, int64_t duration_ns)
{
    uint32_t sightings = 0;
    for (size_t i = 0; i < WL_PATTERNS; i++)
        if (background->patterns[i].unprompted && background->patterns[i].signature != 0)
            sightings += background->patterns[i].outside;
    return sightings * (double)duration_ns / (double)(background->outside_ns + 1);
}

bool wl_background_chatty(const struct wl_background *background, int64_t now_ns)
{
    return lately(background->unsolicited_ns[1], now_ns);
}

bool wl_background_disturbed(const struct wl_background *background, int64_t now_ns)
{
    return lately(background->unsolicited_ns[0], now_ns);
}

/* How many of the latest `count` are still remembered. */
static size_t kept(size_t count)
{
    return count < WL_SIGNATURES ? count : WL_SIGNATURES;
}

static size_t times_seen(const struct wl_background *background, uint32_t signature,
                         bool only_whole)
{
    size_t count = 0;
    for (size_t i = 0; i < kept(background->signature_count); i++)
        count += background->signatures[i] == signature && (background->whole[i] || !only_whole);
    return count;
}

bool wl_background_usual(const struct wl_background *background, uint32_t signature)
{
    const size_t count = times_seen(background, signature, false);
    return count > 0 && count * 5 >= kept(background->signature_count) * 2;
}

/* False where responses are so varied that an unusual signature says nothing. */
static bool is_regular(const struct wl_background *background)
{
    for (size_t i = 0; i < kept(background->signature_count); i++)
        if (times_seen(background, background->signatures[i], false) * 4 >=
            kept(background->signature_count))
            return true;
    return false;
}

/* Whether recent background could be inside a response. An empty frame would be one too many. */
static bool could_hide_in(const struct wl_response *response, const struct wl_chunk_list *list,
                          const struct wl_background *background)
{
    for (const struct wl_pattern *pattern = background->patterns;
         pattern < background->patterns + WL_PATTERNS; pattern++)
        if (lately(pattern->outside_ns, response->last_ns) &&
            (pattern->closing != 0 && pattern->closing == list->frame_closing
                 ? response->frames > background->fewest_frames || response->trimmed
                 : (pattern->places == 0 || (pattern->places & response->places) != 0) &&
                       is_regular(background)))
            return true;
    return false;
}

/* True if the signature is that of an earlier response plus that of some known background. */
static bool has_background_stuck_on(const struct wl_background *background, uint32_t signature)
{
    for (size_t i = 0; i < WL_PATTERNS; i++) {
        const struct wl_pattern *pattern = &background->patterns[i];
        if (pattern->outside > 0 && pattern->signature != 0 &&
            times_seen(background, signature - pattern->signature, true) > 0)
            return true;
    }
    return false;
}

static bool some_responses_avoid(const struct wl_background *background, uint64_t places)
{
    size_t plain = 0;
    for (size_t i = 0; i < kept(background->places_count); i++)
        plain += (background->places[i] & places) == 0;
    return plain > 0 && plain * PLAIN_ONE_IN >= kept(background->places_count);
}

/* Whether a response that wrote in these places has a clock or the like in its own frame: it wrote
 * where unprompted output does, and other responses do without that. */
static bool shares_frame(const struct wl_background *background, uint64_t places)
{
    for (size_t i = 0; i < WL_PATTERNS; i++) {
        const struct wl_pattern *pattern = &background->patterns[i];
        if (pattern->unprompted && (pattern->places & places) != 0 &&
            some_responses_avoid(background, pattern->places))
            return true;
    }
    return false;
}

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

static bool repeats_earlier(const struct wl_chunk_list *list, size_t from, size_t at)
{
    const uint32_t signature = list->chunks[at].signature;
    while (from < at && (signature == 0 || list->chunks[from].signature != signature))
        from++;
    return from < at;
}

static bool is_suspect(const struct wl_response *response, const struct wl_chunk_list *list,
                       const struct wl_background *background)
{
    const bool chatty = wl_background_chatty(background, response->last_ns);
    const bool among_chatter = response->has_extras && chatty;
    const bool doubled =
        response->has_lookalike && wl_background_disturbed(background, response->last_ns);
    if (has_background_stuck_on(background, response->signature) ||
        shares_frame(background, response->places))
        return true;
    /* Where many responses carry background, it takes longer to see one that does not. */
    if (background->signature_count < SIGNATURES_IN_A_CROWD &&
        background->responses < 2 * SIGNATURES_IN_A_CROWD &&
        unsolicited_in(background, response->last_ns - response->first_ns) > CROWDED)
        return true;
    if (background->signature_count < SIGNATURES_TO_JUDGE_BY)
        return among_chatter || doubled;
    /* Bare text has no signature to give it away. */
    if (wl_background_usual(background, response->signature))
        return among_chatter && response->extras_signature == 0;

    /* An editor's responses vary, so an unusual one is suspect only with a second reason. */
    return among_chatter || doubled ||
           wl_background_usual(background, response->signature - response->extras_signature) ||
           (chatty && could_hide_in(response, list, background));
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
    bool after_part = false;
    for (size_t i = response.from; i < response.to; i++) {
        const struct wl_chunk *chunk = &list->chunks[i];
        response.doubtful |= chunk->queued && !after_part && wl_response_has(background, chunk);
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
        response.frames += chunk->frames;
        response.signature += chunk->signature;
        response.places |= chunk->places;
        response.layout.lead_chunks += i < key_chunk ? 1 : 0;
        response.layout.tail_chunks += i > key_chunk ? 1 : 0;
        response.has_lookalike |=
            i != key_chunk && (wl_background_comes_unasked(background, chunk) ||
                               repeats_earlier(list, response.from, i));
        if (i != key_chunk && wl_background_role(background, chunk) == WL_CHUNK_UNKNOWN) {
            response.has_extras = true;
            response.extras_signature += chunk->signature;
        }
    }
    response.doubtful |=
        (response.to == WL_CHUNKS_MAX && wl_background_chatty(background, response.last_ns)) ||
        (response.trimmed && !knows_roles(background)) || is_suspect(&response, list, background);
    const struct wl_layout usual = background->layout;
    const bool unparted = list->several_keys &&
                          (usual.lead_chunks > 0 ? list->lead_opening : list->frame_opening) == 0;
    response.lacks_start = unparted && response.layout.lead_chunks < usual.lead_chunks;
    response.lacks_end = unparted && response.layout.tail_chunks < usual.tail_chunks;
    return response;
}

void wl_response_learn(const struct wl_response *response, struct wl_chunk_list *list,
                       struct wl_background *background, int64_t watched_ns, bool alone)
{
    const bool maybe_cut = response->trimmed && !knows_roles(background);
    for (size_t i = response->from; i < response->to; i++)
        if (i != response->key_chunk)
            sight(background, &list->chunks[i])->inside++;
    if (background->responses == 0)
        list->frame_closing = list->chunks[response->to - 1].closing;
    else if (!response->trimmed && response->frames < background->fewest_frames)
        background->fewest_frames = response->frames;
    count_response(background, watched_ns, response->places);
    if (!alone || maybe_cut || shares_frame(background, response->places))
        return;
    background->whole[background->signature_count % WL_SIGNATURES] = !response->trimmed;
    background->signatures[background->signature_count++ % WL_SIGNATURES] = response->signature;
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
