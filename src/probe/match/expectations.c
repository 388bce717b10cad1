/* How each kind of key is followed: where each shows, and with which byte. */
#include "match/pending.h"

enum { UNEXPECTED_PER_KEY = 8 }; /* cells that a corrupted key may fill, as <0x9b> does */

static void note_print(struct wl_pending *pending, struct wl_token token, int64_t time_ns)
{
    struct wl_receiver *receiver = pending->receiver;
    const struct wl_typed_text *typed = &pending->typed;
    if (token.kind != WL_TOKEN_GLYPH || token.at.row != typed->at.row ||
        token.at.column < typed->at.column + typed->len)
        return;
    struct wl_print *print = &pending->prints[token.at.column];
    if (print->code == token.code ||
        (pending->suggests && wl_pending_has_letter(pending, token.code) &&
         wl_typed_style(typed, token.at.column - typed->at.column) == pending->suggestion_style))
        return;
    *print = (struct wl_print){time_ns, token.code, (uint16_t)(receiver->list.count - 1),
                               wl_screen_held(receiver->screen)};
    /* This may be the same letter of the tail, so it only cuts the chunk and marks no key seen. */
    if (token.code < WL_COUNT(receiver->demux.awaited) && receiver->demux.awaited[token.code])
        print->chunk =
            (uint16_t)wl_chunk_list_key_drawn(&receiver->list, receiver->background.bare_echo);
}

/* The cells up to the tail; or, where the tail has changed, as far as the pending letters go. */
static size_t fresh_len(const struct wl_pending *pending)
{
    const struct wl_typed_text *typed = &pending->typed;
    const size_t room = wl_screen_columns(typed->screen) - typed->at.column - typed->len;
    size_t len = 0;
    while (len < room && wl_pending_has_letter(pending, wl_typed_cell(typed, typed->len + len)) &&
           !wl_typed_suggests_at(typed, typed->len + len))
        len++;
    const size_t most = len + UNEXPECTED_PER_KEY * (pending->count + 1);
    for (size_t longer = len; longer < room && longer <= most; longer++)
        if (wl_typed_tail_at(typed, typed->len + longer))
            return longer;
    /* Text that typing does not push along may hold such letters too. */
    const struct wl_print *prints = pending->prints + typed->at.column + typed->len;
    size_t printed = 0;
    while (printed < len && prints[printed].code == wl_typed_cell(typed, typed->len + printed))
        printed++;
    return printed;
}

/* `place` is where it belongs. A copy of it elsewhere is another key that has been corrupted. */
static void find_letter(struct wl_pending *pending, struct wl_key *key, size_t place)
{
    struct wl_chunk_list *list = &pending->receiver->list;
    size_t offset = place < pending->fresh_len && pending->fresh[place] == key->letter ? place : 0;
    while (offset < pending->fresh_len && pending->fresh[offset] != key->letter)
        offset++;
    if (offset == pending->fresh_len)
        return;
    const bool was_copy = key->offset < offset && pending->fresh[key->offset] == key->letter;
    key->offset = offset;
    if (key->seen && !was_copy)
        return;
    /* A letter that was not printed there came by a scroll or a shift, and gets the latest time. */
    const struct wl_print *print =
        &pending->prints[pending->typed.at.column + pending->typed.len + offset];
    if (print->code == key->letter && print->time_ns >= key->sent_ns) {
        wl_pending_mark_seen(pending, key, print->chunk, print->time_ns);
        key->held = print->held;
    } else if (list->count > 0) {
        wl_pending_mark_seen(pending, key, list->count - 1, wl_last_chunk(list)->last_ns);
    }
}

/* The typed text has been found on the screen; `was` is where it stood before. */
static void find_letters(struct wl_pending *pending, struct wl_position was)
{
    const struct wl_typed_text *typed = &pending->typed;
    const bool moved = typed->at.row != was.row || typed->at.column != was.column;
    size_t seen_len = 0;
    for (size_t i = 0; i < pending->count; i++) {
        struct wl_key *key = &pending->keys[i];
        /* A key that is first seen on a row that has moved came with whatever moved it. */
        for (size_t k = 0; moved && !key->seen && k < pending->count; k++)
            key->ambiguous |= wl_typed_cell(typed, typed->len + k) == key->letter;
        seen_len += key->seen && key->letter != 0 ? 1 : 0;
    }
    const size_t len = fresh_len(pending);
    /* Fewer letters than were seen before means that a repaint is in progress. */
    if (len < seen_len)
        return;
    pending->fresh_len = len;
    for (size_t i = 0; i < len; i++)
        pending->fresh[i] = wl_typed_cell(typed, typed->len + i);
    for (size_t i = 0, place = 0; i < pending->count; i++)
        if (pending->keys[i].letter != 0)
            find_letter(pending, &pending->keys[i], place++);
    wl_pending_learn_suggestion(pending, typed->len + len);
    wl_pending_sync_demux(pending);
}

static void look_for_letters(struct wl_pending *pending)
{
    const struct wl_position was = pending->typed.at;
    if (wl_typed_find(&pending->typed))
        find_letters(pending, was);
}

static bool close_letters(struct wl_pending *pending)
{
    return wl_typed_find(&pending->typed);
}

static void watch_for_erase(struct wl_pending *pending, struct wl_token token, int64_t time_ns)
{
    const struct wl_typed_text *typed = &pending->typed;
    struct wl_key *key = wl_last_key(pending);
    if (key->seen || key->overdue || token.kind == WL_TOKEN_MOVE ||
        wl_screen_cursor(typed->screen).row != typed->at.row ||
        (token.kind == WL_TOKEN_GLYPH && token.at.column + 2U < typed->at.column + typed->len))
        return;
    if (token.kind == WL_TOKEN_GLYPH && token.at.column + 1U == typed->at.column + typed->len)
        pending->prints[token.at.column] = (struct wl_print){
            time_ns, token.code, (uint16_t)(pending->receiver->list.count - 1), false};
    if (wl_screen_shows(typed->screen, typed->at, typed->text, typed->len - 1) &&
        wl_typed_cell(typed, typed->len - 1) != typed->text[typed->len - 1])
        wl_pending_mark_seen(pending, key, wl_chunk_list_key_drawn(&pending->receiver->list, false),
                             time_ns);
}

/* An overdue erase may still happen, in front of the letters that were typed to decide it. */
static void look_for_late_erase(struct wl_pending *pending)
{
    struct wl_typed_text *typed = &pending->typed;
    struct wl_key *key = &pending->keys[0];
    const struct wl_position was = typed->at;
    /* The erased letter may have come back as a suggestion. */
    const struct wl_print *print = &pending->prints[typed->at.column + typed->len - 1];
    if (!key->seen && !key->overdue && print->code != 0 &&
        wl_typed_suggests_at(typed, typed->len - 1))
        wl_pending_mark_seen(pending, key, print->chunk, print->time_ns);
    if (!wl_typed_find(typed)) {
        if (!key->overdue || key->seen || !wl_receiver_paused(pending->receiver) ||
            !wl_typed_follow(typed, typed->len - 1))
            return;
        key->seen = true;
        typed->len--;
    }
    find_letters(pending, was);
}

static bool close_erase(struct wl_pending *pending)
{
    if (wl_last_key(pending)->seen && !wl_last_key(pending)->overdue)
        pending->typed.len--;
    return wl_typed_find(&pending->typed);
}

/* Without a screen, the answer is the first chunk that the board would not have sent anyway. */
static void look_for_answer(struct wl_pending *pending)
{
    const struct wl_chunk_list *list = &pending->receiver->list;
    const struct wl_background *background = &pending->receiver->background;
    struct wl_key *key = &pending->keys[0];
    for (size_t i = 0; i < list->count && !key->seen; i++) {
        const struct wl_chunk *chunk = &list->chunks[i];
        const bool unsolicited = wl_background_role(background, chunk) == WL_CHUNK_BACKGROUND;
        const bool like_answers =
            chunk->source == WL_FROM_EDITOR && wl_background_usual(background, chunk->signature);
        /* The answer may have run into output that was on its way. */
        if (chunk->first_ns < key->sent_ns && chunk->last_ns > key->sent_ns)
            key->ambiguous = !unsolicited;
        if ((unsolicited && !like_answers) || chunk->first_ns < key->sent_ns)
            continue;
        key->ambiguous = wl_background_comes_unasked(background, chunk);
        wl_pending_mark_seen(pending, key, i, WL_NO_TIME);
    }
}

static void note_change(struct wl_pending *pending, struct wl_token token, int64_t time_ns)
{
    if (wl_changes_token(&pending->changes, token, time_ns))
        wl_last_chunk(&pending->receiver->list)->moved_ns = time_ns;
}

static bool caret_moved(const struct wl_pending *pending)
{
    const struct wl_position was = pending->changes.before.caret;
    const struct wl_position caret = wl_caret(&pending->changes);
    return caret.row != was.row || caret.column != was.column;
}

static bool screen_changed(struct wl_pending *pending)
{
    return caret_moved(pending) ||
           wl_changed_cells(&pending->changes, 0, pending->changes.before.rows) > 0;
}

static bool text_differs(const struct wl_pending *pending)
{
    const struct wl_picture now = wl_picture_now(&pending->changes);
    uint16_t first = 0;
    return wl_picture_differences(&pending->changes.before, &now, 0, &first) > 0;
}

static bool text_changed(struct wl_pending *pending)
{
    return caret_moved(pending) || text_differs(pending);
}

static bool letter_arrived(struct wl_pending *pending)
{
    const struct wl_keys *keys = wl_last_key(pending)->keys;
    const uint8_t letter = keys->bytes[keys->len - 1];
    const struct wl_position caret = wl_caret(&pending->changes);
    /* Where the letter has filled the last column, an editor may leave the cursor on it. */
    const bool under_caret =
        caret.column + 1 == wl_screen_columns(pending->changes.screen) &&
        wl_screen_shows(pending->changes.screen, caret, &(uint32_t){letter}, 1);
    /* A letter that was suggested changes only its style. */
    const bool restyled = !pending->changes.paints_caret && caret_moved(pending) &&
                          wl_changed_cells(&pending->changes, caret.row, 1) > 0;
    return (text_differs(pending) || restyled) &&
           (under_caret || wl_before_caret(&pending->changes, 1) == letter);
}

/* The expectation's `close` says whether the key has had its effect. It came with the last chunk
 * that the board would not have sent anyway. */
static void look_for_change(struct wl_pending *pending)
{
    const struct wl_chunk_list *list = &pending->receiver->list;
    const struct wl_background *background = &pending->receiver->background;
    struct wl_key *key = wl_last_key(pending);
    if (list->count == 0 || !wl_receiver_just_looked(pending->receiver))
        return;
    wl_changes_compare(&pending->changes);
    if (key->seen || !key->expects->close(pending))
        return;
    size_t end = list->count;
    while (end > 0 && (list->chunks[end - 1].source != WL_FROM_EDITOR ||
                       list->chunks[end - 1].last_ns < key->sent_ns ||
                       !wl_response_has(background, &list->chunks[end - 1])))
        end--;
    /* A clock changes the screen too, but not the text. */
    if (end == 0 && key->expects == &wl_expect_change)
        return;
    const size_t chunk = (end > 0 ? end : list->count) - 1;
    key->ambiguous |= end == 0 || (key->expects == &wl_expect_change &&
                                   wl_background_comes_unasked(background, &list->chunks[chunk]));
    wl_pending_mark_seen(pending, key, chunk, list->chunks[chunk].last_ns);
}

/* The last change to a cell. Where the rows that the caret left and reached are as they were, its
 * arrival is what shows the key, and counts too. */
static int64_t last_change_ns(const struct wl_pending *pending, const struct wl_response *response)
{
    const struct wl_changes *changes = &pending->changes;
    const bool only_moved = caret_moved(pending) &&
                            wl_changed_cells(changes, changes->before.caret.row, 1) == 0 &&
                            wl_changed_cells(changes, wl_caret(changes).row, 1) == 0;
    int64_t last_ns = 0;
    for (size_t i = response->from; i < response->to; i++) {
        const struct wl_chunk *chunk = &pending->receiver->list.chunks[i];
        if (wl_response_has(&pending->receiver->background, chunk))
            last_ns = wl_max_ns(wl_max_ns(last_ns, only_moved ? chunk->moved_ns : 0),
                                wl_last_change_ns(changes, chunk->first_ns, chunk->last_ns));
    }
    return last_ns > 0 && !wl_screen_held(changes->screen) ? last_ns : WL_NO_TIME;
}

#define CHANGE(effect) note_change, look_for_change, effect, .visible_ns = last_change_ns

const struct wl_expectation wl_expect_change = {CHANGE(screen_changed)};
const struct wl_expectation wl_expect_text_change = {CHANGE(text_changed)};
const struct wl_expectation wl_expect_letter_at_caret = {CHANGE(letter_arrived)};
const struct wl_expectation wl_expect_letter = {note_print, look_for_letters, close_letters,
                                                .can_be_overdue = true};
const struct wl_expectation wl_expect_erase = {watch_for_erase, look_for_late_erase, close_erase,
                                               .can_be_overdue = true};
const struct wl_expectation wl_expect_answer = {.look = look_for_answer};
