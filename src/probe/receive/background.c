#include "receive/background.h"

#include <math.h>

#include "wirelag/clock.h"

#define LATELY_NS (30 * WL_S)
#define ONE_OCCASION_NS \
    (40 * WL_MS) /* unsolicited drawings closer together than this are one drawing */
#define OUTSIDE_MEMORY_NS (120 * WL_S)
#define UNLIKELY 1e-4

enum { RESPONSE_MEMORY = 128, EVIDENCE_RESPONSES = 3, PLAIN_ONE_IN = 16 };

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
    if (pattern->id != id)
        *pattern = (struct wl_pattern){.id = id, .signature = chunk->signature};
    pattern->seen_ns = chunk->last_ns;
    return pattern;
}

void wl_background_forget_responses(struct wl_background *background)
{
    for (size_t i = 0; i < WL_PATTERNS; i++)
        background->patterns[i].inside = 0;
    background->responses = 0;
    background->inside_ns = 0;
    background->signature_count = 0;
    background->places_count = 0;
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

    if (chunk->last_ns > background->unsolicited_ns[0] + ONE_OCCASION_NS) {
        background->unsolicited_ns[1] = background->unsolicited_ns[0];
        background->unsolicited_ns[0] = chunk->last_ns;
    }
    /* Responses may have held it all along, which only counting afresh can show. */
    if (chunk->source == WL_FROM_EDITOR && pattern->unprompted && pattern->outside >= 2 &&
        wl_chunk_list_add_cutout(list, chunk)) {
        pattern->always_cut = chunk->glyphs == 0;
        wl_background_forget_responses(background);
    }
    return pattern;
}

void wl_background_saw_inside(struct wl_background *background, const struct wl_chunk *chunk)
{
    sight(background, chunk)->inside++;
}

void wl_background_saw_response(struct wl_background *background, int64_t duration_ns,
                                uint64_t places)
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

void wl_background_saw_signature(struct wl_background *background, uint32_t signature, bool whole)
{
    background->whole[background->signature_count % WL_SIGNATURES] = whole;
    background->signatures[background->signature_count++ % WL_SIGNATURES] = signature;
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

bool wl_background_know_roles(const struct wl_background *background)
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

double wl_background_unsolicited_in(const struct wl_background *background, int64_t duration_ns)
{
    uint32_t sightings = 0;
    for (size_t i = 0; i < WL_PATTERNS; i++)
        sightings += background->patterns[i].unprompted && background->patterns[i].signature != 0
                         ? background->patterns[i].outside
                         : 0;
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

static size_t signatures_kept(const struct wl_background *background)
{
    return background->signature_count < WL_SIGNATURES ? background->signature_count
                                                       : WL_SIGNATURES;
}

static size_t times_seen(const struct wl_background *background, uint32_t signature,
                         bool only_whole)
{
    size_t count = 0;
    for (size_t i = 0; i < signatures_kept(background); i++)
        count +=
            background->signatures[i] == signature && (background->whole[i] || !only_whole) ? 1 : 0;
    return count;
}

bool wl_background_usual(const struct wl_background *background, uint32_t signature)
{
    const size_t count = times_seen(background, signature, false);
    return count > 0 && count * 5 >= signatures_kept(background) * 2;
}

bool wl_background_regular(const struct wl_background *background)
{
    for (size_t i = 0; i < signatures_kept(background); i++)
        if (times_seen(background, background->signatures[i], false) * 4 >=
            signatures_kept(background))
            return true;
    return false;
}

bool wl_background_fits_in(const struct wl_background *background, uint64_t places, int64_t now_ns)
{
    for (const struct wl_pattern *pattern = background->patterns;
         pattern < background->patterns + WL_PATTERNS; pattern++)
        if (lately(pattern->outside_ns, now_ns) && !pattern->always_cut &&
            (pattern->places == 0 || (pattern->places & places) != 0))
            return true;
    return false;
}

bool wl_background_stuck_to(const struct wl_background *background, uint32_t signature)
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
    const size_t kept =
        background->places_count < WL_SIGNATURES ? background->places_count : WL_SIGNATURES;
    size_t plain = 0;
    for (size_t i = 0; i < kept; i++)
        plain += (background->places[i] & places) == 0 ? 1 : 0;
    return plain > 0 && plain * PLAIN_ONE_IN >= kept;
}

bool wl_background_shares_frame(const struct wl_background *background, uint64_t places)
{
    for (size_t i = 0; i < WL_PATTERNS; i++) {
        const struct wl_pattern *pattern = &background->patterns[i];
        if (pattern->unprompted && (pattern->places & places) != 0 &&
            some_responses_avoid(background, pattern->places))
            return true;
    }
    return false;
}
