/* Follows the keys in flight onto the screen: where each appears, and with which byte. */
#include <string.h>

#include "state.h"

enum { STRANGERS_PER_KEY = 8 };

void wl_window_sync_sieve(struct wl_probe *probe)
{
    const struct wl_window *window = &probe->window;
    memset(probe->sieve.awaited, 0, sizeof probe->sieve.awaited);
    for (size_t i = 0; i < window->count; i++)
        if (window->keys[i].letter != 0 && !window->keys[i].seen)
            probe->sieve.awaited[window->keys[i].letter] = true;
}

void wl_window_admit(struct wl_probe *probe, struct wl_key key)
{
    struct wl_window *window = &probe->window;
    if (!window->open) {
        window->open = true;
        window->spoiled = false;
        probe->sieve.may_have_eaten_letter = false;
    }
    key.sent_ns = probe->tick_ns;
    window->keys[window->count++] = key;
    probe->strip.several_keys = window->count - window->overdue_count > 1;
    probe->sieve.awaited[key.letter] = key.letter != 0;
}

static bool is_erase(const struct wl_probe *probe, const struct wl_key *key)
{
    return key->letter == 0 && probe->profile->screen;
}

static void mark_seen(struct wl_probe *probe, struct wl_key *key, size_t piece, int64_t time_ns)
{
    key->seen = true;
    key->piece = piece;
    key->visible_ns = time_ns;
    if (piece < probe->strip.count)
        probe->strip.pieces[piece].draws_key = true;
    if (!key->overdue)
        return;
    /* A late answer cannot be kept apart from those to the keys sent since. */
    for (size_t i = probe->window.overdue_count; i < probe->window.count; i++)
        probe->window.keys[i].blurred = true;
}

static void watch_for_erase(struct wl_probe *probe, struct wl_key *key, struct wl_token token,
                            int64_t time_ns)
{
    const struct wl_row *row = &probe->row;
    if (token.kind == WL_TOKEN_MOVE || wl_screen_cursor(probe->screen).row != row->at.row ||
        (token.kind == WL_TOKEN_GLYPH && token.at.column + 2U < row->at.column + row->len))
        return;
    if (wl_screen_shows(probe->screen, row->at, row->text, row->len - 1) &&
        wl_row_cell(row, row->len - 1) != row->text[row->len - 1])
        mark_seen(probe, key, wl_strip_key_drawn(&probe->strip, false), time_ns);
}

void wl_window_token(struct wl_probe *probe, struct wl_token token, int64_t time_ns)
{
    struct wl_window *window = &probe->window;
    struct wl_key *last = &window->keys[window->count - 1];
    if (is_erase(probe, last) && !last->seen && !last->overdue) {
        watch_for_erase(probe, last, token, time_ns);
        return;
    }
    if (token.kind != WL_TOKEN_GLYPH || token.at.row != probe->row.at.row ||
        token.at.column < probe->row.at.column + probe->row.len)
        return;
    struct wl_print *print = &window->prints[token.at.column];
    if (print->code == token.code)
        return;
    *print = (struct wl_print){time_ns, token.code, (uint16_t)(probe->strip.count - 1)};
    /* The tail may hold the same letter, so this only parts frames; the screen decides. */
    if (token.code < WL_COUNT(probe->sieve.awaited) && probe->sieve.awaited[token.code])
        print->piece = (uint16_t)wl_strip_key_drawn(&probe->strip, probe->habits.bare_echo);
}

static bool in_flight(const struct wl_window *window, uint32_t code)
{
    for (size_t i = 0; i < window->count; i++)
        if (window->keys[i].letter == code)
            return code != 0;
    return false;
}

/* Up to the tail; or, where the tail has changed, as far as the letters in flight go. */
static size_t fresh_len(const struct wl_probe *probe)
{
    const struct wl_row *row = &probe->row;
    const size_t room = wl_screen_columns(probe->screen) - row->at.column - row->len;
    size_t len = 0;
    while (len < room && in_flight(&probe->window, wl_row_cell(row, row->len + len)))
        len++;
    const size_t most = len + STRANGERS_PER_KEY * (probe->window.count + 1);
    for (size_t longer = len; longer < room && longer <= most; longer++)
        if (wl_row_tail_at(row, row->len + longer))
            return longer;
    /* Text that typing does not push along may hold such letters too. */
    const struct wl_print *prints = probe->window.prints + row->at.column + row->len;
    size_t printed = 0;
    while (printed < len && prints[printed].code == wl_row_cell(row, row->len + printed))
        printed++;
    return printed;
}

static void look_for_letter(struct wl_probe *probe, struct wl_key *key)
{
    const struct wl_window *window = &probe->window;
    size_t offset = 0;
    while (offset < window->fresh_len && window->fresh[offset] != key->letter)
        offset++;
    if (offset == window->fresh_len)
        return;
    key->offset = offset;
    if (key->seen)
        return;
    /* Without a print, the letter got there by a scroll or a shift: by the latest byte, at most. */
    const struct wl_print *print = &window->prints[probe->row.at.column + probe->row.len + offset];
    if (print->code == key->letter && print->time_ns >= key->sent_ns)
        mark_seen(probe, key, print->piece, print->time_ns);
    else if (probe->strip.count > 0)
        mark_seen(probe, key, probe->strip.count - 1,
                  probe->strip.pieces[probe->strip.count - 1].last_ns);
}

/* Without a screen, the answer is the first piece that the board would not have sent anyway. */
static void look_for_answer(struct wl_probe *probe, struct wl_key *key)
{
    for (size_t i = 0; i < probe->strip.count && !key->seen; i++) {
        const struct wl_piece *piece = &probe->strip.pieces[i];
        const bool background = wl_habits_role(&probe->habits, piece) == WL_PIECE_BACKGROUND;
        const bool like_answers =
            piece->source == WL_FROM_EDITOR && wl_habits_usual(&probe->habits, piece->shape);
        /* The answer may have run into output that was on its way. */
        if (piece->first_ns < key->sent_ns && piece->last_ns > key->sent_ns)
            key->blurred = !background;
        if ((background && !like_answers) || piece->first_ns < key->sent_ns)
            continue;
        key->blurred = wl_habits_comes_unasked(&probe->habits, piece);
        mark_seen(probe, key, i, WL_NO_TIME);
    }
}

static bool take_late_erase(struct wl_probe *probe)
{
    struct wl_key *key = &probe->window.keys[0];
    const bool paused = probe->tick_ns >= probe->intake.last_ns + probe->intake.burst_gap_ns;
    if (!is_erase(probe, key) || !key->overdue || key->seen || !paused ||
        !wl_row_follow(&probe->row, probe->row.len - 1))
        return false;
    key->seen = true;
    probe->row.len--;
    return true;
}

static bool shows_letter(const struct wl_probe *probe, uint8_t letter)
{
    for (size_t i = 0; i < probe->window.count; i++)
        if (wl_row_cell(&probe->row, probe->row.len + i) == letter)
            return true;
    return false;
}

void wl_window_look(struct wl_probe *probe)
{
    struct wl_window *window = &probe->window;
    if (!probe->profile->screen) {
        look_for_answer(probe, &window->keys[0]);
        return;
    }
    const struct wl_position was = probe->row.at;
    if (!probe->inserted || !(wl_row_find(&probe->row) || take_late_erase(probe)))
        return;
    /* A key that is first seen on a row that has moved came with whatever moved it. */
    if (probe->row.at.row != was.row || probe->row.at.column != was.column)
        for (size_t i = 0; i < window->count; i++)
            window->keys[i].blurred |=
                !window->keys[i].seen && shows_letter(probe, window->keys[i].letter);
    const size_t len = fresh_len(probe);
    size_t seen_len = 0;
    for (size_t i = 0; i < window->count; i++)
        if (window->keys[i].seen && window->keys[i].letter != 0)
            seen_len++;
    /* Less than before is a repaint in progress. */
    if (len < seen_len)
        return;
    window->fresh_len = len;
    for (size_t i = 0; i < len; i++)
        window->fresh[i] = wl_row_cell(&probe->row, probe->row.len + i);
    for (size_t i = 0; i < window->count; i++)
        if (window->keys[i].letter != 0)
            look_for_letter(probe, &window->keys[i]);
    wl_window_sync_sieve(probe);
}

int64_t wl_window_end_ns(const struct wl_probe *probe, bool *settled)
{
    const struct wl_window *window = &probe->window;
    const struct wl_key *last = &window->keys[window->count - 1];
    *settled = true;
    if (last->seen && last->role == WL_KEY_CHORE)
        return WL_AGAIN;

    /* Among several keys, one that is waiting its turn behind the others is not late. */
    int64_t since_ns = window->spoiled ? wl_max_ns(last->sent_ns, probe->stage_ns) : last->sent_ns;
    for (size_t i = window->overdue_count; i + 1 < window->count; i++)
        if (window->keys[i].seen)
            since_ns = wl_max_ns(since_ns, window->keys[i].visible_ns);
    int64_t timeout_ns =
        since_ns + (last->role == WL_KEY_CHORE ? wl_patience_ns(probe) : probe->config->timeout_ns);
    if (probe->goal == WL_GOAL_STOP)
        timeout_ns = wl_min_ns(timeout_ns, probe->stop_ns + wl_patience_ns(probe));

    *settled = probe->intake.last_ns <= timeout_ns;
    if (!*settled)
        return timeout_ns;
    return last->seen ? wl_quiet_at_ns(probe, 0, window->quiet_ns) : timeout_ns;
}
