/* Puts the editor into insert mode and proves it: a marker is typed letter by letter, and each
 * letter has to show up on the screen beside the last. */
#include <stdio.h>
#include <string.h>

#include "state.h"

/* Editors go on starting up for 100 ms after they first paint. */
#define START_QUIET_NS (120 * WL_MS)
#define FIRST_WORD_NS WL_S
#define FIRST_PATIENCE_NS (3 * WL_S)
#define KNOB_PATIENCE_NS (10 * WL_S)

enum { ATTEMPTS_MIN = 3, RESENDS_MAX = 2, FRUITLESS_MAX = 5, ROOM_MIN = 9, NOISE_PERCENT = 15 };

static wl_stage_fn enter_stage, first_letter, letter_stage;

static void explain_failure(const struct wl_probe *probe, char *text, size_t size)
{
    const struct wl_handshake *shake = &probe->handshake;
    if (shake->noise_bytes * 100 > shake->editor_bytes * NOISE_PERCENT)
        snprintf(text, size,
                 "noise: what the board sends is not text, so the baud rate is probably wrong; try "
                 "another --baud");
    else if (probe->intake.total_bytes == shake->start_bytes)
        snprintf(text, size,
                 "silence: the board sent nothing back; check that it is running its editor, the "
                 "wiring and the flow control");
    else if (shake->letters_shown)
        snprintf(
            text, size,
            "typed keys show too late or out of place, and some may remain in the buffer; try a "
            "longer --timeout, or another --profile");
    else if (shake->editor_bytes == 0)
        snprintf(text, size,
                 "the board prints text but no editor answers, and keys never show; for a profiler "
                 "use 'wirelag spark --port', else try another --profile");
    else
        snprintf(
            text, size,
            "the board answers, but typed keys never show on its screen; try another --profile "
            "than '%.60s' (modal, vi, vim, kak, vis, nano, or raw for no editor)",
            probe->profile->name);
}

static int64_t attempt_failed(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_handshake *shake = &probe->handshake;
    /* One letter may have been found by chance. More are for the next attempt to erase. */
    shake->letters_shown |= probe->row.len > 0;
    if (probe->row.len > 1 && !shake->old_row_shown) {
        shake->old_row = probe->row;
        shake->old_row_shown = true;
    }
    probe->row = shake->old_row;
    if (probe->goal != WL_GOAL_MEASURE && probe->goal != WL_GOAL_KNOB)
        return wl_go(probe, wl_plan, now_ns);
    const bool mid_run = probe->ever_inserted && probe->goal != WL_GOAL_KNOB;
    if (now_ns < shake->give_up_ns || (shake->attempts < ATTEMPTS_MIN && !mid_run))
        return wl_go(probe, enter_stage, now_ns);
    char why[320];
    explain_failure(probe, why, sizeof why);
    if (probe->goal == WL_GOAL_KNOB)
        return wl_knob_fail(probe, why, now_ns);
    /* The board has not said a word since: those keys were never answered. */
    if (probe->intake.total_bytes == shake->start_bytes)
        wl_judge_all(probe, WL_OUTCOME_LOST);
    return wl_give_up(probe, why, now_ns);
}

static int64_t watch_stage(struct wl_probe *probe, int64_t now_ns)
{
    probe->listening = true;
    const int64_t end_ns = probe->stage_ns + probe->config->watch_ns;
    if (now_ns < end_ns && probe->goal != WL_GOAL_STOP)
        return end_ns;
    return wl_go(probe, wl_plan, now_ns);
}

static int64_t succeed(struct wl_probe *probe, int64_t now_ns)
{
    const struct wl_row *row = &probe->row;
    const bool first = !probe->ever_inserted;
    probe->inserted = true;
    probe->ever_inserted = true;
    probe->window.noise_bytes = 0;
    probe->typist.in_step = false;
    probe->typist.on_schedule = false;
    probe->typist.suspended_ns = 0;
    if (!probe->profile->screen)
        return wl_go(probe, first ? watch_stage : wl_plan, now_ns);
    if (wl_row_room(row) < ROOM_MIN)
        return wl_give_up(probe,
                          "the cursor is too near the right edge to type there; move it to a "
                          "shorter line, or give the board's real --size",
                          now_ns);

    wl_say(probe, WL_EVENT_LINK, "handshake", "in insert mode, typing at row %d, column %d",
           row->at.row + 1, row->at.column + 1);
    return wl_go(probe, first ? watch_stage : wl_plan, now_ns);
}

/* How much of the text from before the trouble stands right in front of the new marker. */
static size_t leftover_len(const struct wl_probe *probe)
{
    const struct wl_row *old = &probe->handshake.old_row;
    const struct wl_position at = probe->row.at;
    if (old->len == 0 || at.row != old->at.row || at.column <= old->at.column)
        return 0;
    const size_t len = (size_t)(at.column - old->at.column);
    return len <= old->len && wl_screen_shows(probe->screen, old->at, old->text, len) ? len : 0;
}

static int64_t marker_typed(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_handshake *shake = &probe->handshake;
    struct wl_row *row = &probe->row;
    wl_judge_all(probe, WL_OUTCOME_UNKNOWN);
    wl_row_find(row);
    wl_row_note_tail(row);
    row->marker_len = row->len;

    const size_t leftover = leftover_len(probe);
    if (shake->old_row_shown && leftover < shake->old_row.len)
        wl_say(probe, WL_EVENT_WARNING, "leftover",
               "some typed letters could not be erased and may remain in the editor's buffer");
    shake->old_row.len = 0;
    shake->old_row_shown = false;
    if (leftover == 0)
        return succeed(probe, now_ns);
    memmove(row->text + leftover, row->text, row->len * sizeof row->text[0]);
    memcpy(row->text, shake->old_row.text, leftover * sizeof row->text[0]);
    row->at = shake->old_row.at;
    row->len += leftover;
    return wl_erase_start(probe, 0, first_letter, now_ns);
}

static int64_t send_letter(struct wl_probe *probe, int64_t now_ns)
{
    static const char letters[WL_MARKER_LEN][2] = {{'w', 'w'}, {'h', 'l'}, {'l', 'h'}};
    const struct wl_row *row = &probe->row;
    wl_hear(probe, now_ns, true);
    const struct wl_cell *cells = wl_screen_cells(probe->screen);
    for (size_t i = 0; i < (size_t)probe->config->columns * probe->config->rows; i++)
        probe->before[i] = cells[i].code;
    /* A letter that is there already could not be seen to arrive. */
    const bool taken = wl_row_cell(row, row->len) == (uint8_t)letters[row->len][0];
    probe->handshake.letter = (uint8_t)letters[row->len][taken ? 1 : 0];
    memset(probe->sieve.awaited, 0, sizeof probe->sieve.awaited);
    probe->sieve.awaited[probe->handshake.letter] = true;
    memset(probe->sieve.marker, 0, sizeof probe->sieve.marker);
    for (size_t i = 0; row->len > 0 && i <= row->len; i++)
        probe->sieve.marker[i] = (char)(i < row->len ? row->text[i] : probe->handshake.letter);
    wl_send(probe, &probe->handshake.letter, 1);
    return wl_go(probe, letter_stage, now_ns);
}

/* Looks for the marker so far, ending in a cell that has changed. Of several, it takes the one
 * where the marker already was, or else the one at the cursor. */
static bool find_marker(struct wl_probe *probe)
{
    struct wl_row *row = &probe->row;
    const uint16_t columns = probe->config->columns;
    const struct wl_position cursor = wl_screen_cursor(probe->screen);
    const struct wl_position was = row->at;
    int best = 0;
    row->text[row->len] = probe->handshake.letter;
    for (uint16_t y = 0; y < probe->config->rows; y++) {
        for (uint16_t x = 0; x + row->len < columns; x++) {
            const struct wl_position at = {x, y};
            if (probe->before[(size_t)y * columns + x + row->len] == probe->handshake.letter ||
                !wl_screen_shows(probe->screen, at, row->text, row->len + 1))
                continue;
            const int score = 1 + (row->len > 0 && x == was.column && y == was.row ? 2 : 0) +
                              (y == cursor.row && x + row->len + 1 == cursor.column ? 1 : 0);
            if (score > best)
                row->at = at;
            best = score > best ? score : best;
        }
    }
    return best > 0;
}

static int64_t letter_stage(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_handshake *shake = &probe->handshake;
    const int64_t end_ns = probe->stage_ns + wl_patience_ns(probe);
    if (probe->intake.looked_ns == now_ns && now_ns > probe->stage_ns && find_marker(probe)) {
        shake->resends = 0;
        if (++probe->row.len < WL_MARKER_LEN)
            return send_letter(probe, now_ns);
        return wl_calm(probe, marker_typed, now_ns);
    }
    if (now_ns < end_ns)
        return end_ns;
    if (probe->row.len > 0 && shake->resends++ < RESENDS_MAX && probe->goal != WL_GOAL_STOP)
        return send_letter(probe, now_ns);
    return attempt_failed(probe, now_ns);
}

static int64_t first_letter(struct wl_probe *probe, int64_t now_ns)
{
    probe->row.len = 0;
    probe->row.has_strangers = false;
    probe->handshake.resends = 0;
    if (probe->goal == WL_GOAL_STOP)
        return attempt_failed(probe, now_ns);
    return send_letter(probe, now_ns);
}

static int64_t enter_stage(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_handshake *shake = &probe->handshake;
    struct wl_keys keys = probe->profile->enter;
    probe->outbox_len = 0;
    wl_screen_reset_parser(probe->screen);
    /* What is on the screen may no longer be the editor's: boot noise, or an old marker that an
     * editor which was reset draws over unseen. */
    if (shake->old_row.len > 0 && (!shake->old_row_shown || shake->attempts >= 2))
        wl_screen_feed(probe->screen, (const uint8_t *)"\033[2J", 4);
    /* Going back in at the same place lets the letters from before be erased. */
    if (shake->attempts == 0 && shake->old_row_shown && probe->profile->leave.len > 0)
        wl_keys_out_and_in(probe->profile, &keys);
    shake->attempts++;
    probe->entered = true;
    return wl_play(probe, &keys, first_letter, now_ns);
}

static int64_t settle_stage(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_handshake *shake = &probe->handshake;
    if (probe->goal != WL_GOAL_MEASURE && probe->goal != WL_GOAL_KNOB)
        return wl_go(probe, wl_plan, now_ns);
    const bool starting = probe->config->speaks_first && probe->profile->screen;
    const int64_t quiet_ns = starting && probe->intake.total_bytes == 0 ? FIRST_WORD_NS
                             : probe->ever_inserted                     ? 0
                                                                        : START_QUIET_NS;
    const int64_t end_ns = wl_min_ns(wl_quiet_at_ns(probe, probe->stage_ns, quiet_ns),
                                     probe->stage_ns + FIRST_WORD_NS + START_QUIET_NS);
    if (now_ns < end_ns)
        return end_ns;
    if (!probe->profile->screen)
        return succeed(probe, now_ns);
    shake->start_bytes = probe->intake.total_bytes;
    shake->old_row = probe->row;
    if (!wl_row_find(&shake->old_row) && wl_row_shown_len(&shake->old_row) > 0)
        shake->old_row.len = wl_row_shown_len(&shake->old_row);
    shake->old_row_shown = probe->row.len > 0 && wl_row_find(&shake->old_row);
    return wl_go(probe, enter_stage, now_ns);
}

static int64_t patience_ns(const struct wl_probe *probe)
{
    const int64_t reconnect_ns = probe->config->reconnect_ns;
    if (probe->goal == WL_GOAL_KNOB && probe->knob.order.keys.len == 0)
        return reconnect_ns == WL_NEVER ? KNOB_PATIENCE_NS : reconnect_ns;
    return probe->goal == WL_GOAL_KNOB || !probe->ever_inserted ? FIRST_PATIENCE_NS : reconnect_ns;
}

int64_t wl_handshake_start(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_handshake *shake = &probe->handshake;
    if (probe->goal == WL_GOAL_MEASURE && shake->fruitless++ >= FRUITLESS_MAX)
        return wl_give_up(probe,
                          "the editor keeps leaving insert mode before a key can be measured; try "
                          "another --profile or --workload",
                          now_ns);
    shake->attempts = 0;
    shake->letters_shown = false;
    shake->editor_bytes = probe->ever_inserted ? 0 : shake->editor_bytes;
    shake->noise_bytes = probe->ever_inserted ? 0 : shake->noise_bytes;
    shake->give_up_ns = patience_ns(probe) == WL_NEVER ? WL_NEVER : now_ns + patience_ns(probe);
    return wl_go(probe, settle_stage, now_ns);
}
