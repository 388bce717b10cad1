#include "background.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "wirelag/base/error.h"

/* A clock that shows minutes is still known at its next tick. */
#define CELL_MEMORY_NS (90 * WL_S)
/* A drawing that writes nothing is easily mistaken for part of a response, so one that has come
 * only once is soon forgotten. */
#define BLANK_MEMORY_NS (10 * WL_S)
/* Rates follow about this much listening. */
#define RATE_MEMORY_NS (4 * WL_S)

enum {
    KEYS_TO_TELL = 3,           /* with fewer, a drawing may have come with each by chance */
    KEYS_FOR_AN_EXCEPTION = 12, /* a held-up response has lacked its end, say */
    NEARBY_COLUMNS = 8,         /* a clock that draws only its changed digits starts within these */
    FINDS_MAX = 512,
};

/* A drawing among a key's bytes. */
struct find {
    struct wl_drawing *drawing;
    size_t from;
    size_t to;
    bool alone;
};

struct finds {
    struct find items[FINDS_MAX];
    size_t count;
};

bool wl_background_init(struct wl_background *background, size_t cell_count)
{
    *background = (struct wl_background){.shapeless.writes = true};
    background->cells = calloc(cell_count, sizeof background->cells[0]);
    return background->cells != NULL;
}

void wl_background_free(struct wl_background *background)
{
    free(background->cells);
}

/* Until keys have told, a drawing that writes is taken to be unasked, and one that does not may
 * also be the end of every frame. */
static void forget_tallies(struct wl_drawing *drawing)
{
    drawing->tally_count = 0;
    drawing->own_count = drawing->writes ? 0 : 1;
    drawing->own_alone = 0;
}

void wl_background_forget_responses(struct wl_background *background)
{
    for (size_t i = 0; i < WL_DRAWINGS; i++)
        forget_tallies(&background->drawings[i]);
    forget_tallies(&background->shapeless);
}

void wl_background_listened(struct wl_background *background, int64_t duration_ns)
{
    background->listened_ns += duration_ns;
    if (background->listened_ns <= RATE_MEMORY_NS)
        return;
    const double share = (double)RATE_MEMORY_NS / (double)background->listened_ns;
    background->listened_ns = RATE_MEMORY_NS;
    background->shapeless.sightings *= share;
    for (size_t i = 0; i < WL_DRAWINGS; i++)
        background->drawings[i].sightings *= share;
}

static const struct wl_mark *marks_from(const struct wl_transcript *transcript, size_t piece)
{
    return transcript->marks + transcript->pieces[piece].first_mark;
}

static const struct wl_mark *marks_end(const struct wl_transcript *transcript, size_t to)
{
    return marks_from(transcript, to - 1) + transcript->pieces[to - 1].mark_count;
}

static int64_t piece_time_ns(const struct wl_transcript *transcript, size_t piece)
{
    return wl_byte_time_ns(transcript, transcript->pieces[piece].from);
}

static uint32_t row_of(const struct wl_transcript *transcript, uint32_t cell)
{
    return cell / wl_screen_columns(transcript->screen);
}

/* A number that counts up carries into the digits beside it, so the whole word is noted. */
static void note_changed_word(struct wl_background *background,
                              const struct wl_transcript *transcript, uint32_t cell, int64_t now_ns)
{
    const uint32_t columns = wl_screen_columns(transcript->screen);
    uint32_t first = cell;
    uint32_t last = cell;
    if (background->cells[cell].changed_ns == now_ns &&
        background->cells[cell + (cell % columns + 1 < columns)].changed_ns == now_ns)
        return;
    while (first % columns > 0 && transcript->looks[first].code != ' ')
        first--;
    while (last % columns + 1 < columns && transcript->looks[last].code != ' ')
        last++;
    for (uint32_t i = first; i <= last; i++) {
        struct wl_unasked_cell *unasked = &background->cells[i];
        if (now_ns - unasked->changed_ns > CELL_MEMORY_NS)
            unasked->changes = 0;
        if (unasked->changed_ns != now_ns && unasked->changes < UINT8_MAX)
            unasked->changes++;
        unasked->changed_ns = now_ns;
    }
}

/* Whether every cell that these pieces change has changed unasked, at least so many times. */
static bool changes_only_background(const struct wl_background *background,
                                    const struct wl_transcript *transcript, size_t from, size_t to,
                                    unsigned times)
{
    const int64_t now_ns = piece_time_ns(transcript, from);
    for (const struct wl_mark *mark = marks_from(transcript, from);
         mark < marks_end(transcript, to); mark++) {
        const struct wl_unasked_cell *cell = &background->cells[mark->cell];
        const bool is_background =
            cell->changes >= times && now_ns - cell->changed_ns <= CELL_MEMORY_NS;
        if (wl_mark_changes(mark) && !is_background)
            return false;
    }
    return true;
}

static struct wl_drawing describe(const struct wl_transcript *transcript, size_t from, size_t to)
{
    const struct wl_mark *first = marks_from(transcript, from);
    const struct wl_mark *end = marks_end(transcript, to);
    struct wl_drawing drawing = {.writes = first < end || !transcript->has_screen};
    if (first < end) {
        drawing.first_cell = first->cell;
        drawing.at_cursor =
            row_of(transcript, end[-1].cell) == transcript->pieces[to - 1].cursor.row;
    }
    return drawing;
}

static bool is_in_same_place(const struct wl_drawing *known, const struct wl_drawing *seen)
{
    if (known->writes != seen->writes || known->at_cursor != seen->at_cursor)
        return false;
    return known->at_cursor ||
           labs((long)known->first_cell - (long)seen->first_cell) <= NEARBY_COLUMNS;
}

static bool is_remembered(const struct wl_drawing *drawing, int64_t now_ns)
{
    const bool may_be_one_off = !drawing->writes && drawing->times_heard == 1;
    return drawing->shape.len > 0 &&
           now_ns - drawing->seen_ns <= (may_be_one_off ? BLANK_MEMORY_NS : CELL_MEMORY_NS);
}

/* The known drawing that starts at this piece and ends by `limit`; the longest, if several do. */
static struct find find_shape(struct wl_background *background,
                              const struct wl_transcript *transcript, size_t from, size_t limit)
{
    struct find best = {NULL, from, from, false};
    for (size_t i = 0; i < WL_DRAWINGS; i++) {
        struct wl_drawing *drawing = &background->drawings[i];
        if (drawing->shape.codes[0] != transcript->pieces[from].code ||
            !is_remembered(drawing, piece_time_ns(transcript, from)))
            continue;
        /* One that has only just begun is known by its start, if it began after a pause. */
        const size_t to = from + wl_shape_match(transcript, from, &drawing->shape,
                                                transcript->pieces[from].starts_burst);
        if (to <= best.to || to > limit)
            continue;
        const struct wl_drawing seen = describe(transcript, from, to);
        const bool is_cut = to - from < drawing->shape.len;
        if (is_in_same_place(drawing, &seen) || (is_cut && !seen.writes))
            best = (struct find){drawing, from, to, false};
    }
    return best;
}

static struct wl_drawing *add_drawing(struct wl_background *background,
                                      const struct wl_transcript *transcript, size_t from,
                                      size_t to)
{
    struct wl_drawing drawing = describe(transcript, from, to);
    if (!wl_shape_take(transcript, from, to, &drawing.shape))
        return NULL;
    /* It takes the place of the one that has not been seen for longest. */
    struct wl_drawing *slot = &background->drawings[0];
    for (size_t i = 1; i < WL_DRAWINGS; i++)
        if (background->drawings[i].seen_ns < slot->seen_ns)
            slot = &background->drawings[i];
    *slot = drawing;
    forget_tallies(slot);
    return slot;
}

void wl_background_learn(struct wl_background *background, struct wl_transcript *transcript,
                         size_t from, size_t to)
{
    const int64_t now_ns = piece_time_ns(transcript, from);
    const bool is_whole =
        transcript->pieces[from].starts_burst && wl_burst_end(transcript, from) == to;
    for (size_t i = from; i < to; i++)
        transcript->pieces[i].unasked = true;
    for (const struct wl_mark *mark = marks_from(transcript, from);
         mark < marks_end(transcript, to); mark++)
        if (wl_mark_changes(mark))
            note_changed_word(background, transcript, mark->cell, now_ns);

    /* A busy host reads several drawings at once. */
    size_t at = from;
    for (struct find find; at < to && (find = find_shape(background, transcript, at, to)).to > at;
         at = find.to) {
        find.drawing->seen_ns = now_ns;
        find.drawing->sightings++;
        find.drawing->times_heard++;
    }
    if (at == to)
        return;
    background->shapeless.seen_ns = now_ns;
    background->shapeless.sightings += describe(transcript, at, to).writes ? 1 : 0;
    struct wl_drawing *drawing = is_whole ? add_drawing(background, transcript, from, to) : NULL;
    if (drawing != NULL) {
        drawing->seen_ns = now_ns;
        drawing->sightings = drawing->times_heard = 1;
    }
}

static bool holds_effect(const struct wl_transcript *transcript, const struct wl_window *window,
                         size_t from, size_t to)
{
    for (const uint64_t *byte = window->effects; byte < window->effects + window->effect_count;
         byte++)
        if (transcript->pieces[from].from <= *byte && *byte < transcript->pieces[to - 1].to)
            return true;
    return false;
}

/* Whether the piece changes cells, and only such as keep changing unasked. The caret's row is left
 * to the key, whatever else draws there. */
static bool is_stroke_in_background(const struct wl_background *background,
                                    const struct wl_transcript *transcript,
                                    const struct wl_window *window, size_t piece)
{
    return transcript->pieces[piece].changes_cells &&
           row_of(transcript, marks_from(transcript, piece)->cell) != window->caret_row &&
           !holds_effect(transcript, window, piece, piece + 1) &&
           changes_only_background(background, transcript, piece, piece + 1, 2);
}

/* Strokes in the background, with the move that leads to the first and whatever lies between them.
 * A burst that changes nothing else is taken whole. */
static struct find find_strokes(struct wl_background *background,
                                const struct wl_transcript *transcript,
                                const struct wl_window *window, size_t first, size_t floor)
{
    const struct wl_piece *pieces = transcript->pieces;
    const size_t burst_end = wl_burst_end(transcript, first);
    struct find find = {&background->shapeless, first, first + 1, false};
    size_t next = first + 1;
    for (; next < burst_end; next++) {
        if (is_stroke_in_background(background, transcript, window, next))
            find.to = next + 1;
        else if (pieces[next].mark_count > 0)
            break;
    }
    size_t lead = first;
    while (lead > floor && !pieces[lead].starts_burst && pieces[lead - 1].mark_count == 0)
        lead--;
    if (pieces[lead].starts_burst && next == burst_end)
        return (struct find){&background->shapeless, lead, burst_end, false};
    for (size_t i = lead; i < first; i++)
        find.from = pieces[i].kind == WL_PIECE_MOVE ? i : find.from;
    return find;
}

static void find_all(struct wl_background *background, struct wl_transcript *transcript,
                     const struct wl_window *window, struct finds *finds)
{
    size_t floor = window->from;
    finds->count = 0;
    for (size_t at = window->from; at < window->to; at++)
        transcript->pieces[at].unasked &= transcript->pieces[at].from < window->first_byte;
    for (size_t at = window->from; at < window->to && finds->count < FINDS_MAX;) {
        struct find find = find_shape(background, transcript, at, transcript->piece_count);
        const bool is_drawing = find.to > at && !holds_effect(transcript, window, at, find.to) &&
                                (find.drawing->at_cursor ||
                                 changes_only_background(background, transcript, at, find.to, 1));
        if (!is_drawing && !is_stroke_in_background(background, transcript, window, at)) {
            at++;
            continue;
        }
        if (!is_drawing)
            find = find_strokes(background, transcript, window, at, floor);
        finds->items[finds->count++] = find;
        at = floor = find.to;
    }
}

/* A find is alone if its burst holds nothing but finds. */
static void note_which_are_alone(const struct wl_transcript *transcript, struct finds *finds)
{
    for (size_t first = 0, end = 0; first < finds->count; first = end) {
        end = first + 1;
        while (end < finds->count && finds->items[end].from == finds->items[end - 1].to &&
               !transcript->pieces[finds->items[end].from].starts_burst)
            end++;
        const size_t to = finds->items[end - 1].to;
        const bool alone = transcript->pieces[finds->items[first].from].starts_burst &&
                           (to == transcript->piece_count || transcript->pieces[to].starts_burst);
        for (size_t i = first; i < end; i++)
            finds->items[i].alone = alone;
    }
}

static unsigned whole_count(double mean)
{
    return mean > 0 ? (unsigned)lround(mean) : 0;
}

/* The count that nearly every key of the workload has reached. */
static unsigned usual_count(const struct wl_drawing *drawing, size_t tallied,
                            struct wl_tally latest, bool only_joined)
{
    for (unsigned count = 0;; count++) {
        size_t keys = 0;
        size_t exceptions = 0;
        for (const struct wl_tally *key = drawing->tallies; key < drawing->tallies + tallied;
             key++) {
            if (key->workload != latest.workload)
                continue;
            keys++;
            exceptions += key->joined + (only_joined ? 0 : key->alone) <= count ? 1 : 0;
        }
        if (exceptions > keys / KEYS_FOR_AN_EXCEPTION)
            return count;
    }
}

static unsigned least_of(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

/* A response's own count of a drawing is what nearly every key has brought, as far as that is more
 * than comes in the same time anyway. */
static void add_tally(const struct wl_background *background, struct wl_drawing *drawing,
                      struct wl_tally tally)
{
    drawing->tallies[drawing->tally_count++ % WL_TALLIED_KEYS] = tally;
    const size_t count =
        drawing->tally_count < WL_TALLIED_KEYS ? drawing->tally_count : WL_TALLIED_KEYS;
    const double rate_per_ns = drawing->sightings / (double)(background->listened_ns + 1);
    double extra_alone = 0;
    double joined = 0;
    for (const struct wl_tally *key = drawing->tallies; key < drawing->tallies + count; key++) {
        extra_alone += (key->alone - rate_per_ns * (double)key->waited_ns) / (double)count;
        joined += key->joined / (double)count;
    }
    drawing->own_count = 0;
    if (count >= KEYS_TO_TELL)
        drawing->own_count =
            least_of(usual_count(drawing, count, tally, false), whole_count(extra_alone + joined));
    drawing->own_alone = least_of(drawing->own_count, whole_count(extra_alone));
    /* A board that draws every frame sends the key's frame in place of an empty one. */
    const unsigned usual_joined = usual_count(drawing, count, tally, true);
    if (!drawing->writes && drawing->own_count < usual_joined)
        drawing->own_count = usual_joined;
}

/* Whether too few keys have been tallied to say whose these are. */
static bool is_too_early(const struct wl_drawing *drawing, struct wl_tally tally)
{
    /* What has come unasked just once may be the end of a response that was held up. */
    const bool is_established = drawing->writes && drawing->times_heard >= KEYS_TO_TELL;
    const unsigned in_doubt =
        (drawing->writes ? tally.joined : 0) + (is_established ? 0 : tally.alone);
    return drawing->tally_count < KEYS_TO_TELL && in_doubt > 0;
}

static void mark_unasked(struct wl_transcript *transcript, const struct find *find)
{
    for (size_t i = find->from; i < find->to; i++)
        transcript->pieces[i].unasked = true;
}

static bool began_before_key(const struct wl_transcript *transcript, const struct wl_window *window,
                             const struct find *find)
{
    return transcript->pieces[find->from].from < window->first_byte;
}

/* Where every frame ends as an empty one looks, the first such end behind the key's effect is the
 * key's own, and the others are unasked. Returns whether there is one. */
static bool keep_end_of_frame(struct wl_transcript *transcript, const struct wl_window *window,
                              const struct finds *finds, const struct wl_drawing *drawing)
{
    const struct find *const end = finds->items + finds->count;
    const struct find *own = finds->items;
    while (own < end &&
           (own->drawing != drawing || transcript->pieces[own->to - 1].to <= window->effects[0]))
        own++;
    if (own == end || own->alone)
        return false;
    for (const struct find *find = finds->items; find < end; find++)
        if (find->drawing == drawing && find != own)
            mark_unasked(transcript, find);
    return true;
}

/* Marks the finds of one drawing that the response does not need. Returns whether that is sure. */
static bool part_drawing(struct wl_background *background, struct wl_transcript *transcript,
                         const struct wl_window *window, const struct finds *finds,
                         struct wl_drawing *drawing)
{
    const struct find *const end = finds->items + finds->count;
    struct wl_tally tally = {window->workload, window->waited_ns, 0, 0};
    for (const struct find *find = finds->items; find < end; find++)
        if (find->drawing == drawing && !began_before_key(transcript, window, find))
            ++*(find->alone ? &tally.alone : &tally.joined);
    const bool is_solitary = window->waited_ns > 0;
    if (is_solitary)
        add_tally(background, drawing, tally);

    const bool has_spare = tally.alone + tally.joined > drawing->own_count;
    const bool cuts_alone = has_spare && drawing->own_alone == 0;
    const bool cuts_joined = has_spare && drawing->own_count == 0;
    for (const struct find *find = finds->items; find < end; find++) {
        if (find->drawing != drawing)
            continue;
        const bool is_earlier = is_solitary && began_before_key(transcript, window, find);
        if (is_earlier || (find->alone ? cuts_alone : cuts_joined))
            mark_unasked(transcript, find);
    }
    const unsigned kept = (cuts_alone ? 0 : tally.alone) + (cuts_joined ? 0 : tally.joined);
    /* Strokes within the key's own frame move neither its start nor its end. */
    if (!is_solitary || drawing == &background->shapeless)
        return true;
    if (is_too_early(drawing, tally))
        return false;
    /* A lone sequence, such as a cursor's blink, may stand anywhere in a frame. */
    const bool ends_frames = !drawing->writes && drawing->shape.len > 1 &&
                             drawing->own_count == 1 && drawing->own_alone == 0;
    return kept <= drawing->own_count ||
           (ends_frames && keep_end_of_frame(transcript, window, finds, drawing));
}

/* Whether unasked strokes have run from before the key into its response, with no pause to show
 * what else belongs to them. */
static bool is_in_stream(const struct wl_background *background,
                         const struct wl_transcript *transcript, const struct wl_window *window,
                         const struct finds *finds)
{
    for (const struct find *find = finds->items; find < finds->items + finds->count; find++)
        if (find->drawing == &background->shapeless && !find->alone &&
            transcript->pieces[wl_burst_start(transcript, find->from)].from < window->first_byte)
            return true;
    return false;
}

enum wl_parting wl_background_part(struct wl_background *background,
                                   struct wl_transcript *transcript, const struct wl_window *window)
{
    if (background->shapeless.seen_ns == 0 || window->from >= window->to)
        return WL_PARTED;
    struct finds finds;
    find_all(background, transcript, window, &finds);
    note_which_are_alone(transcript, &finds);
    bool is_sure = part_drawing(background, transcript, window, &finds, &background->shapeless);
    for (size_t i = 0; i < WL_DRAWINGS; i++)
        if (background->drawings[i].shape.len > 0)
            is_sure &=
                part_drawing(background, transcript, window, &finds, &background->drawings[i]);
    if (window->waited_ns > 0 && is_in_stream(background, transcript, window, &finds))
        return WL_PARTED_ROUGHLY;
    return is_sure ? WL_PARTED : WL_PARTED_IN_DOUBT;
}
