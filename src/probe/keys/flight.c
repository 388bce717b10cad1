#include "keys/flight.h"

#include <assert.h>
#include <string.h>

enum { NOWHERE = -1 };

/* What the screen shows, set against what was typed. */
struct alignment {
    bool is_legible;
    uint32_t text[WL_SCRATCH_MAX]; /* as it is now */
    size_t len;
    int places[WL_FLIGHT_MAX]; /* of each awaited letter in it */
    size_t missing;            /* characters that had shown before */
    size_t unexpected;
    bool is_in_order;
};

static struct wl_key_log *log_of(const struct wl_flight *flight)
{
    return flight->keyboard->log;
}

/* Printed text is kept off the screen, and a letter's echo must not go with it. */
static void tell_demux(const struct wl_flight *flight)
{
    struct wl_demux *demux = &log_of(flight)->receiver->demux;
    memset(demux->awaited, 0, sizeof demux->awaited);
    for (size_t i = 0; i < flight->count; i++)
        demux->awaited[flight->letters[i].letter] = true;
    demux->awaited[' '] |= flight->erase != NULL;
}

static struct wl_effect effect_at(const struct wl_scratch *scratch, struct wl_effect effect,
                                  size_t offset)
{
    effect.column = (uint16_t)(scratch->at.column + offset);
    effect.last_row = (uint8_t)scratch->at.row;
    if (scratch->break_offset > 0 && offset >= scratch->break_offset) {
        effect.column = (uint16_t)(scratch->break_column + offset - scratch->break_offset);
        effect.row = ++effect.last_row;
    }
    effect.has_suggestions = scratch->has_suggestions;
    effect.suggestion_style = scratch->suggestion_style;
    return effect;
}

bool wl_flight_send(struct wl_flight *flight, struct wl_key key, const struct wl_keys *lead,
                    uint8_t letter)
{
    struct wl_scratch *scratch = flight->scratch;
    if (flight->count == WL_FLIGHT_MAX || scratch->len + flight->count == WL_SCRATCH_MAX)
        return false;
    wl_scratch_learn_suggestion(scratch);
    if (key.effect.kind == WL_EFFECT_NONE)
        key.effect.kind = WL_EFFECT_LETTER;
    key.effect.letter = letter;
    key.effect.row = (uint8_t)scratch->at.row;
    if (key.effect.kind == WL_EFFECT_APPEND) {
        key.effect.row = (uint8_t)flight->shown_row;
        key.effect.left = flight->count > 0 ? flight->letters[flight->count - 1].letter
                                            : scratch->text[scratch->len - 1];
    }
    struct wl_key *sent = wl_press_letter(flight->keyboard, &key, lead, letter);
    if (sent == NULL)
        return false;
    flight->letters[flight->count++] = (struct wl_awaited){sent, letter, false, false};
    flight->progress = wl_timer_start(log_of(flight)->channel);
    tell_demux(flight);
    return true;
}

struct wl_effect wl_erase_effect(const struct wl_scratch *scratch, size_t offset)
{
    const struct wl_effect effect = {WL_EFFECT_ERASE, .row = (uint8_t)scratch->at.row,
                                     .letter = scratch->text[offset],
                                     .left = offset > 0 ? scratch->text[offset - 1] : 0};
    return effect_at(scratch, effect, offset);
}

bool wl_flight_send_erase(struct wl_flight *flight, struct wl_key key)
{
    const struct wl_scratch *scratch = flight->scratch;
    const enum wl_effect_kind kind = key.effect.kind;
    assert(flight->erase == NULL && flight->count == 0 && scratch->len > 0);
    key.effect = wl_erase_effect(scratch, scratch->len - 1);
    key.effect.kind = kind != WL_EFFECT_NONE ? kind : WL_EFFECT_ERASE;
    flight->erase = wl_press_erase(flight->keyboard, &key);
    flight->progress = wl_timer_start(log_of(flight)->channel);
    tell_demux(flight);
    return flight->erase != NULL;
}

bool wl_flight_has_letter(const struct wl_flight *flight, uint32_t code)
{
    for (size_t i = 0; i < flight->count; i++)
        if (flight->letters[i].letter == code)
            return true;
    return false;
}

static void note_progress(struct wl_flight *flight, const struct wl_key *key)
{
    const struct wl_intake *intake = &log_of(flight)->receiver->intake;
    flight->progress = wl_timer_start(log_of(flight)->channel);
    flight->shown_ns = intake->last_ns;
    flight->frame_ns = intake->burst_ns;
    flight->sent_ns = key->sent_ns;
    flight->wait_ns = intake->last_ns - key->sent_ns;
    flight->shown_count++;
    flight->shown_row = wl_caret(flight->scratch->view).row;
    /* A message that has come behind the answer may be the start of a reset. */
    flight->keyboard->trusted_ns = flight->scratch->view->activity->drawn_ns;
}

static void resolve_shown(struct wl_flight *flight, const struct wl_awaited *awaited, size_t offset)
{
    struct wl_key *key = awaited->key;
    note_progress(flight, key);
    key->effect = effect_at(flight->scratch, key->effect, offset);
    if (!awaited->is_overdue) {
        const bool is_mixed_up = awaited->follows_late && key->role != WL_KEY_SETUP;
        wl_key_resolve(log_of(flight), key, is_mixed_up ? WL_OUTCOME_OVERLAPPED : WL_OUTCOME_OK,
                       is_mixed_up ? WL_REASON_OVERLAP : WL_REASON_NONE);
        return;
    }
    for (size_t i = 0; i < flight->count; i++)
        flight->letters[i].follows_late = !flight->letters[i].key->scheduled;
    key->effect.kind = key->effect.kind == WL_EFFECT_APPEND ? WL_EFFECT_APPEND : WL_EFFECT_LETTER;
    wl_key_resolve(log_of(flight), key, WL_OUTCOME_LOST, WL_REASON_LATE);
}

/* Noise is how a board's reset looks on the line, and a key that falls into one is not lost. */
static void resolve_missing(struct wl_flight *flight, struct wl_key *key)
{
    const bool amid_noise =
        flight->scratch->view->activity->noise_ns > key->sent_ns - WL_S &&
        flight->scratch->view->activity->noise_ns > flight->keyboard->trusted_ns;
    flight->lost_count++;
    wl_key_resolve(log_of(flight), key, amid_noise ? WL_OUTCOME_UNKNOWN : WL_OUTCOME_LOST,
                   amid_noise ? WL_REASON_EDITOR : WL_REASON_NONE);
}

static void drop_letters(struct wl_flight *flight, size_t count)
{
    flight->count -= count;
    memmove(flight->letters, flight->letters + count, flight->count * sizeof flight->letters[0]);
    tell_demux(flight);
}

static void take_first_letter(struct wl_flight *flight)
{
    struct wl_scratch *scratch = flight->scratch;
    scratch->text[scratch->len++] = flight->letters[0].letter;
    wl_keyboard_count_shown(flight->keyboard, 1);
    drop_letters(flight, 1);
}

/* Beyond the edge or a line break, the first letter has shown if it stands behind the last two of
 * the text, with only later letters between it and the caret. */
static bool first_letter_is_before_caret(const struct wl_flight *flight)
{
    const struct wl_scratch *scratch = flight->scratch;
    uint32_t seen[WL_FLIGHT_MAX + 1];
    const size_t count =
        wl_letters_before_caret(scratch->view, scratch->at.row, seen, flight->count + 1);
    size_t last = scratch->len;
    while (last > 0 && scratch->text[last - 1] == ' ')
        last--;
    for (size_t i = 0; i < count && i < flight->count; i++)
        if (seen[i] == flight->letters[0].letter && flight->letters[i].letter == seen[0] &&
            (i + 1 == count || last == 0 || seen[i + 1] == scratch->text[last - 1]))
            return true;
    return false;
}

static bool first_letter_has_shown(struct wl_flight *flight)
{
    struct wl_scratch *scratch = flight->scratch;
    if (!wl_scratch_is_broken(scratch) && wl_scratch_follow(scratch, scratch->len) &&
        wl_scratch_has_typed(scratch, scratch->len, flight->letters[0].letter))
        return true;
    return scratch->sprawls && first_letter_is_before_caret(flight);
}

void wl_flight_look(struct wl_flight *flight)
{
    while (flight->count > 0 && flight->erase == NULL && first_letter_has_shown(flight)) {
        resolve_shown(flight, &flight->letters[0], flight->scratch->len);
        take_first_letter(flight);
    }
}

void wl_flight_take_unseen(struct wl_flight *flight)
{
    wl_key_resolve(log_of(flight), flight->letters[0].key, WL_OUTCOME_UNKNOWN, WL_REASON_NO_EFFECT);
    take_first_letter(flight);
}

void wl_flight_shorten(struct wl_flight *flight, size_t len)
{
    struct wl_scratch *scratch = flight->scratch;
    scratch->len = len;
    scratch->marker_len = len < scratch->marker_len ? len : scratch->marker_len;
    wl_keyboard_limit_shown(flight->keyboard, len);
}

void wl_flight_erased(struct wl_flight *flight, size_t len)
{
    struct wl_key *key = flight->erase;
    assert(key != NULL && len <= flight->scratch->len);
    wl_scratch_learn_suggestion(flight->scratch);
    wl_flight_shorten(flight, len);
    wl_scratch_learn_suggestion(flight->scratch);
    note_progress(flight, key);
    key->effect =
        effect_at(flight->scratch, key->effect, key->effect.column - flight->scratch->at.column);
    wl_key_resolve(log_of(flight), key, WL_OUTCOME_OK, WL_REASON_NONE);
    flight->erase = NULL;
    tell_demux(flight);
}

static int find_unclaimed(const struct alignment *now, bool *claimed, uint32_t code)
{
    for (size_t i = 0; i < now->len; i++) {
        if (!claimed[i] && now->text[i] == code) {
            claimed[i] = true;
            return (int)i;
        }
    }
    return NOWHERE;
}

/* Reads the row from the marker to the tail. */
static void align_by_marker(const struct wl_flight *flight, size_t extent, struct alignment *now)
{
    const struct wl_scratch *scratch = flight->scratch;
    bool claimed[WL_SCRATCH_MAX] = {false};
    size_t kept = 0;
    now->len = extent;
    for (size_t i = 0; i < extent; i++)
        now->text[i] = wl_scratch_cell(scratch, i);
    for (; kept < extent && kept < scratch->len && now->text[kept] == scratch->text[kept]; kept++)
        claimed[kept] = true;
    int last_place = (int)kept - 1;
    for (size_t i = kept; i < scratch->len; i++) {
        const int place = find_unclaimed(now, claimed, scratch->text[i]);
        now->missing += place == NOWHERE ? 1 : 0;
        last_place = place > last_place ? place : last_place;
    }
    /* A letter in its own place is itself. A copy of it elsewhere is another key, corrupted. */
    const bool has_all_places = extent == scratch->len + flight->count;
    for (size_t i = 0; i < flight->count; i++) {
        const size_t own = scratch->len + i;
        const bool is_there =
            has_all_places && !claimed[own] && now->text[own] == flight->letters[i].letter;
        now->places[i] = is_there ? (int)own : NOWHERE;
        claimed[own] |= is_there;
    }
    for (size_t i = 0; i < flight->count; i++) {
        if (now->places[i] == NOWHERE)
            now->places[i] = find_unclaimed(now, claimed, flight->letters[i].letter);
        now->is_in_order &= now->places[i] == NOWHERE || now->places[i] > last_place;
        last_place = now->places[i] > last_place ? now->places[i] : last_place;
    }
    for (size_t i = 0; i < extent; i++)
        now->unexpected += claimed[i] ? 0 : 1;
}

static size_t without_last_letter(const uint32_t *text, size_t len)
{
    while (len > 0 && text[len - 1] == ' ')
        len--;
    return len > 0 ? len - 1 : 0;
}

/* Reads back from the caret, where the marker is out of sight or rows away. In doubt an erase
 * counts as done: that may leave a letter behind, but never takes one of the user's. */
static void align_by_caret(const struct wl_flight *flight, bool is_fresh, struct alignment *now)
{
    const struct wl_scratch *scratch = flight->scratch;
    uint32_t seen[WL_FLIGHT_MAX + 1];
    const size_t count =
        wl_letters_before_caret(scratch->view, scratch->at.row, seen, flight->count + 1);
    bool has_shown[WL_FLIGHT_MAX];
    size_t used = 0;
    for (size_t i = flight->count; i-- > 0;) {
        has_shown[i] = used < count && seen[used] == flight->letters[i].letter;
        used += has_shown[i] ? 1 : 0;
    }
    const size_t last = without_last_letter(scratch->text, scratch->len);
    const size_t before_last = without_last_letter(scratch->text, last);
    const bool has_last = used < count && seen[used] == scratch->text[last];
    const bool may_lack_last =
        flight->erase != NULL && used < count && seen[used] == scratch->text[before_last];
    /* The text may be out of sight to the left. On a new screen it may as well have gone with a
     * restart, and then erases would take the user's. */
    const bool is_new_screen = is_fresh || scratch->view->activity->wiped_ns > flight->shown_ns;
    now->is_legible = has_last || may_lack_last || (used == count && !is_new_screen);
    now->missing = flight->erase != NULL && !has_last ? 1 : 0;
    now->len = scratch->len - now->missing;
    memcpy(now->text, scratch->text, now->len * sizeof now->text[0]);
    for (size_t i = 0; i < flight->count; i++) {
        now->places[i] = has_shown[i] ? (int)now->len : NOWHERE;
        if (has_shown[i])
            now->text[now->len++] = flight->letters[i].letter;
    }
}

static void align(struct wl_flight *flight, bool is_fresh, struct alignment *now)
{
    struct wl_scratch *scratch = flight->scratch;
    /* Once the row has scrolled sideways, what stands in the marker's place is not the text's
     * start. */
    const bool has_scrolled = scratch->sprawls &&
                              scratch->at.column + scratch->len + WL_EDGE_COLUMNS >=
                                  wl_screen_columns(scratch->view->screen) &&
                              !wl_scratch_follow(scratch, WL_MARKER_LEN);
    const int extent = has_scrolled ? -1 : wl_scratch_extent(scratch, is_fresh);
    now->is_legible = extent >= 0;
    now->is_in_order = true;
    now->len = now->missing = now->unexpected = 0;
    for (size_t i = 0; i < flight->count; i++)
        now->places[i] = NOWHERE;
    if (extent >= 0)
        align_by_marker(flight, (size_t)extent, now);
    else if (scratch->sprawls && scratch->len > 0)
        align_by_caret(flight, is_fresh, now);
}

void wl_flight_mark_overdue(struct wl_flight *flight)
{
    struct alignment now;
    align(flight, false, &now);
    for (size_t i = 0; i < flight->count; i++)
        flight->letters[i].is_overdue |= now.places[i] == NOWHERE;
}

struct wl_reading wl_flight_read(struct wl_flight *flight, bool is_fresh)
{
    struct alignment now;
    align(flight, is_fresh, &now);
    const bool is_whole = now.missing <= (flight->erase != NULL ? 1U : 0U);
    return (struct wl_reading){
        .is_legible = now.is_legible,
        .is_expected = now.is_legible && is_whole && now.unexpected == 0 && now.is_in_order,
        .has_last_letter = now.is_legible && flight->count > 0 &&
                           now.places[flight->count - 1] == (int)now.len - 1 && now.len > 0,
        .erase_is_undone = now.is_legible && flight->erase != NULL && now.missing == 0,
    };
}

static void settle_erase(struct wl_flight *flight, const struct alignment *now,
                         enum wl_erase_evidence evidence)
{
    struct wl_key *key = flight->erase;
    const struct wl_row_activity *row =
        &flight->scratch->view->activity->rows[flight->scratch->at.row];
    flight->erase = NULL;
    if (key == NULL)
        return;
    if (now->missing == 0) {
        if (evidence == WL_ERASE_DISPROVED)
            wl_keyboard_refund_erase(flight->keyboard);
        else if (evidence == WL_ERASE_UNANSWERED)
            wl_keyboard_count_shown(flight->keyboard, 1);
        if (evidence != WL_ERASE_IN_DOUBT)
            resolve_missing(flight, key);
    } else if (row->written_ns > key->sent_ns) {
        key->effect.kind = WL_EFFECT_ERASE;
        wl_key_resolve(log_of(flight), key, WL_OUTCOME_LOST, WL_REASON_LATE);
    }
    wl_key_resolve(log_of(flight), key, WL_OUTCOME_UNKNOWN, WL_REASON_GARBLED);
}

/* Returns how many of them are in the text, as themselves or as something else. */
static size_t settle_letters(struct wl_flight *flight, const struct alignment *now, size_t count)
{
    size_t unexpected = now->unexpected;
    size_t present = 0;
    int last_place = (int)(flight->scratch->len - now->missing) - 1;
    for (size_t i = 0; i < count; i++) {
        const struct wl_awaited *awaited = &flight->letters[i];
        const int place = now->places[i];
        present += place != NOWHERE || unexpected > 0 ? 1 : 0;
        if (place > last_place) {
            resolve_shown(flight, awaited, (size_t)place);
            last_place = place;
        } else if (place != NOWHERE) {
            wl_key_resolve(log_of(flight), awaited->key, WL_OUTCOME_WRONG, WL_REASON_ORDER);
        } else if (unexpected > 0) {
            unexpected--;
            wl_key_resolve(log_of(flight), awaited->key, WL_OUTCOME_WRONG, WL_REASON_PAYLOAD);
        } else {
            resolve_missing(flight, awaited->key);
        }
    }
    return present;
}

void wl_flight_settle(struct wl_flight *flight, bool is_fresh, enum wl_erase_evidence evidence)
{
    struct wl_scratch *scratch = flight->scratch;
    struct alignment now;
    align(flight, is_fresh, &now);
    assert(now.is_legible);
    size_t decided = flight->count;
    while (decided > 0 && now.places[decided - 1] == NOWHERE)
        decided--;
    settle_erase(flight, &now, evidence);
    const size_t present = settle_letters(flight, &now, decided);
    drop_letters(flight, decided);

    /* What a redraw shows is there, even if the line has doubled a key to make it. */
    wl_keyboard_count_shown(flight->keyboard, is_fresh ? now.len : present);
    memcpy(scratch->text, now.text, now.len * sizeof now.text[0]);
    wl_flight_shorten(flight, now.len);
    scratch->has_unexpected |= now.unexpected > 0;
    if (is_fresh && wl_scratch_caret(scratch) == (int)scratch->len && scratch->len > 0)
        wl_scratch_settle_in(scratch);
}

void wl_flight_clear(struct wl_flight *flight)
{
    flight->erase = NULL;
    drop_letters(flight, flight->count);
}
