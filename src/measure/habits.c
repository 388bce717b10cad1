#include "habits.h"

#include <math.h>

#include "wirelag/clock.h"

#define LATELY_NS (30 * WL_S)
#define ONE_OCCASION_NS (40 * WL_MS) /* strays closer together than this are one drawing */
#define OUTSIDE_MEMORY_NS (120 * WL_S)
#define UNLIKELY 1e-4

enum { RESPONSE_MEMORY = 128, EVIDENCE_RESPONSES = 3, PLAIN_ONE_IN = 16 };

/* Never 0. All printed text is alike. */
static uint32_t id_of(const struct wl_piece *piece)
{
    if (piece->source != WL_FROM_EDITOR)
        return 2U * piece->source;
    return piece->shape << 2 | (piece->glyphs > 0 ? 3U : 1U);
}

static const struct wl_pattern *find(const struct wl_habits *habits, const struct wl_piece *piece)
{
    const uint32_t id = id_of(piece);
    for (size_t i = 0; i < WL_PATTERNS; i++)
        if (habits->patterns[i].id == id)
            return &habits->patterns[i];
    return NULL;
}

/* A new pattern takes the place of the one not seen for longest. */
static struct wl_pattern *sight(struct wl_habits *habits, const struct wl_piece *piece)
{
    const uint32_t id = id_of(piece);
    struct wl_pattern *pattern = &habits->patterns[0];
    for (size_t i = 1; i < WL_PATTERNS && pattern->id != id; i++)
        if (habits->patterns[i].id == id || habits->patterns[i].seen_ns < pattern->seen_ns)
            pattern = &habits->patterns[i];
    if (pattern->id != id)
        *pattern = (struct wl_pattern){.id = id, .shape = piece->shape};
    pattern->seen_ns = piece->last_ns;
    return pattern;
}

void wl_habits_forget_responses(struct wl_habits *habits)
{
    for (size_t i = 0; i < WL_PATTERNS; i++)
        habits->patterns[i].inside = 0;
    habits->responses = 0;
    habits->inside_ns = 0;
    habits->shape_count = 0;
    habits->places_count = 0;
}

void wl_habits_listened(struct wl_habits *habits, int64_t duration_ns)
{
    habits->outside_ns += duration_ns;
    if (habits->outside_ns < OUTSIDE_MEMORY_NS)
        return;
    habits->outside_ns /= 2;
    for (size_t i = 0; i < WL_PATTERNS; i++)
        habits->patterns[i].outside = (habits->patterns[i].outside + 1) / 2;
}

const struct wl_pattern *wl_habits_saw_outside(struct wl_habits *habits,
                                               const struct wl_piece *piece, bool unprompted)
{
    struct wl_pattern *pattern = sight(habits, piece);
    pattern->outside++;
    pattern->outside_ns = piece->last_ns;
    pattern->unprompted |= unprompted;
    pattern->places |= piece->places;

    if (piece->last_ns > habits->stray_ns[0] + ONE_OCCASION_NS) {
        habits->stray_ns[1] = habits->stray_ns[0];
        habits->stray_ns[0] = piece->last_ns;
    }
    return pattern;
}

void wl_habits_saw_inside(struct wl_habits *habits, const struct wl_piece *piece)
{
    sight(habits, piece)->inside++;
}

void wl_habits_saw_response(struct wl_habits *habits, int64_t duration_ns, uint64_t places)
{
    habits->places[habits->places_count++ % WL_SHAPES] = places;
    habits->inside_ns += duration_ns;
    if (++habits->responses < RESPONSE_MEMORY)
        return;
    habits->responses /= 2;
    habits->inside_ns /= 2;
    for (size_t i = 0; i < WL_PATTERNS; i++)
        habits->patterns[i].inside /= 2;
}

void wl_habits_saw_shape(struct wl_habits *habits, uint32_t shape, bool whole)
{
    habits->whole[habits->shape_count % WL_SHAPES] = whole;
    habits->shapes[habits->shape_count++ % WL_SHAPES] = shape;
}

/* A pattern belongs to the response if it comes with nearly every key and far more often than its
 * rate between keys explains, or if it keeps coming with keys and never between them. */
enum wl_piece_role wl_habits_role(const struct wl_habits *habits, const struct wl_piece *piece)
{
    if (piece->source == WL_FROM_PROFILER)
        return WL_PIECE_BACKGROUND;
    const struct wl_pattern *found = find(habits, piece);
    const struct wl_pattern pattern = found != NULL ? *found : (struct wl_pattern){0};
    const double exposure = (double)(habits->inside_ns + 1) / (double)(habits->outside_ns + 1);
    if (habits->responses >= EVIDENCE_RESPONSES && pattern.inside * 10 >= habits->responses * 9 &&
        pattern.inside > 2 * pattern.outside * exposure)
        return WL_PIECE_RESPONSE;
    if (pattern.outside > 0 || piece->source == WL_FROM_LOG)
        return WL_PIECE_BACKGROUND;
    const double chance_of_never_between = pow(exposure / (1 + exposure), pattern.inside);
    return pattern.inside >= EVIDENCE_RESPONSES && chance_of_never_between < UNLIKELY
               ? WL_PIECE_RESPONSE
               : WL_PIECE_UNKNOWN;
}

bool wl_habits_know_roles(const struct wl_habits *habits)
{
    return habits->responses >= EVIDENCE_RESPONSES;
}

static bool lately(int64_t then_ns, int64_t now_ns)
{
    return then_ns != 0 && now_ns - then_ns < LATELY_NS;
}

bool wl_habits_comes_unasked(const struct wl_habits *habits, const struct wl_piece *piece)
{
    const struct wl_pattern *pattern = find(habits, piece);
    return pattern != NULL && lately(pattern->outside_ns, piece->last_ns);
}

double wl_habits_strays_in(const struct wl_habits *habits, int64_t duration_ns)
{
    uint32_t sightings = 0;
    for (size_t i = 0; i < WL_PATTERNS; i++)
        sightings += habits->patterns[i].unprompted && habits->patterns[i].shape != 0
                         ? habits->patterns[i].outside
                         : 0;
    return sightings * (double)duration_ns / (double)(habits->outside_ns + 1);
}

bool wl_habits_chatty(const struct wl_habits *habits, int64_t now_ns)
{
    return lately(habits->stray_ns[1], now_ns);
}

bool wl_habits_disturbed(const struct wl_habits *habits, int64_t now_ns)
{
    return lately(habits->stray_ns[0], now_ns);
}

static size_t shapes_kept(const struct wl_habits *habits)
{
    return habits->shape_count < WL_SHAPES ? habits->shape_count : WL_SHAPES;
}

static size_t times_seen(const struct wl_habits *habits, uint32_t shape, bool only_whole)
{
    size_t count = 0;
    for (size_t i = 0; i < shapes_kept(habits); i++)
        count += habits->shapes[i] == shape && (habits->whole[i] || !only_whole) ? 1 : 0;
    return count;
}

bool wl_habits_usual(const struct wl_habits *habits, uint32_t shape)
{
    const size_t count = times_seen(habits, shape, false);
    return count > 0 && count * 5 >= shapes_kept(habits) * 2;
}

bool wl_habits_regular(const struct wl_habits *habits)
{
    for (size_t i = 0; i < shapes_kept(habits); i++)
        if (times_seen(habits, habits->shapes[i], false) * 4 >= shapes_kept(habits))
            return true;
    return false;
}

bool wl_habits_carries_background(const struct wl_habits *habits, uint32_t shape)
{
    for (size_t i = 0; i < WL_PATTERNS; i++) {
        const struct wl_pattern *pattern = &habits->patterns[i];
        if (pattern->outside > 0 && pattern->shape != 0 &&
            times_seen(habits, shape - pattern->shape, true) > 0)
            return true;
    }
    return false;
}

static bool some_responses_avoid(const struct wl_habits *habits, uint64_t places)
{
    const size_t kept = habits->places_count < WL_SHAPES ? habits->places_count : WL_SHAPES;
    size_t plain = 0;
    for (size_t i = 0; i < kept; i++)
        plain += (habits->places[i] & places) == 0 ? 1 : 0;
    return plain > 0 && plain * PLAIN_ONE_IN >= kept;
}

bool wl_habits_shares_frame(const struct wl_habits *habits, uint64_t places)
{
    for (size_t i = 0; i < WL_PATTERNS; i++) {
        const struct wl_pattern *pattern = &habits->patterns[i];
        if (pattern->unprompted && (pattern->places & places) != 0 &&
            some_responses_avoid(habits, pattern->places))
            return true;
    }
    return false;
}
