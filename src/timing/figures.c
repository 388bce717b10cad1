#include "figures.h"

#include <assert.h>

#include "effect.h"
#include "held_arrow.h"
#include "rehearsed.h"
#include "rests.h"

/* Of the entries from the first on, with no listening between them. */
struct run {
    size_t count;
    bool is_closed;   /* no more keys can join it */
    int64_t end_ns;   /* when the probe stopped waiting for it */
    int64_t limit_ns; /* when something else was sent, or WL_NEVER */
    uint64_t limit;   /* the first byte after that */
};

static struct run first_run(const struct wl_hindsight *hindsight, const struct wl_key_queue *queue,
                            bool last_call)
{
    struct run run = {0, last_call, hindsight->now_ns, WL_NEVER, hindsight->transcript.to};
    while (run.count < queue->count && queue->entries[run.count].kind == WL_ENTRY_KEY)
        run.count++;
    if (run.count < queue->count) {
        run.is_closed = true;
        run.end_ns = queue->entries[run.count].time_ns;
    }
    size_t next = run.count;
    while (next < queue->count && queue->entries[next].kind == WL_ENTRY_LISTENING)
        next++;
    if (next < queue->count) {
        run.limit_ns = queue->entries[next].time_ns;
        run.limit = wl_first_byte_after(&hindsight->transcript, &queue->entries[next]);
    }
    return run;
}

static uint64_t later_of(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* Whether only the response as a whole shows the key, so that no single byte can be looked for. */
static bool shows_as_a_whole(const struct wl_effect *effect)
{
    return effect->kind == WL_EFFECT_CHANGE || effect->kind == WL_EFFECT_ANSWER;
}

static struct wl_position cursor_when_sent(const struct wl_transcript *transcript,
                                           const struct wl_entry *key)
{
    const uint64_t first = wl_first_byte_after(transcript, key);
    const size_t piece = wl_piece_of_byte(transcript, first);
    return piece > 0 ? transcript->pieces[piece - 1].cursor : transcript->cursor_at_start;
}

static enum wl_parting part(struct wl_hindsight *hindsight, const struct wl_entry *key,
                            const struct run *run, uint64_t from, struct wl_shared_response *found)
{
    struct wl_transcript *transcript = &hindsight->transcript;
    const bool is_tallied = found->is_solitary && key->note.role != WL_KEY_SETUP;
    const size_t end = wl_piece_of_byte(transcript, found->limit);
    const struct wl_window window = {
        .from = wl_burst_start(transcript, wl_piece_of_byte(transcript, from)),
        .to = end < transcript->piece_count ? end + 1 : end,
        .first_byte = from,
        .effects = found->effects,
        .effect_count = found->entry_count,
        .caret_row = key->note.effect.row,
        .workload = key->sample.workload,
        .waited_ns = is_tallied ? wl_max_ns(run->end_ns - key->time_ns, 1) : 0,
    };
    return wl_background_part(&hindsight->background, transcript, &window);
}

/* A later key may wipe out the effect of these before it was ever drawn. */
static bool may_be_overtaken(const struct wl_effect *effect)
{
    return effect->kind == WL_EFFECT_ERASE || effect->kind == WL_EFFECT_STATE;
}

static bool knows_later_fates(const struct wl_key_queue *queue, const struct run *run)
{
    for (size_t i = 0; i < run->count; i++)
        if (!queue->entries[i].has_fate)
            return false;
    return run->is_closed;
}

/* The first byte that shows the key's effect, or that of a later key which has overtaken it. */
static uint64_t effect_byte(const struct wl_transcript *transcript,
                            const struct wl_key_queue *queue, const struct run *run, size_t index,
                            uint64_t from, uint64_t to)
{
    const struct wl_entry *keys = queue->entries;
    uint64_t first =
        wl_rehearsed_first_byte(transcript, keys + index, run->count - index, from, to);
    for (size_t i = index; i < run->count && keys[i].has_fate; i++) {
        const uint64_t sent = later_of(from, wl_first_byte_after(transcript, &keys[i]));
        const uint64_t own =
            wl_entry_has_effect(&keys[i]) && !shows_as_a_whole(&keys[i].note.effect)
                ? wl_effect_first_byte(transcript, &keys[i].note.effect, sent,
                                       first < to ? first : to)
                : WL_NO_BYTE;
        first = own < first ? own : first;
        if (!may_be_overtaken(&keys[i].note.effect))
            break;
    }
    return first;
}

/* Takes in the later keys that show in the same frame as the first. Returns false if the fate of
 * one is needed to tell. */
static bool gather_sharers(const struct wl_hindsight *hindsight, const struct wl_key_queue *queue,
                           const struct run *run, struct wl_shared_response *found)
{
    const struct wl_transcript *transcript = &hindsight->transcript;
    uint64_t last_effect = found->effects[0];
    for (size_t i = 1; i < run->count && i < WL_SHARING_MAX; i++) {
        const struct wl_entry *key = &queue->entries[i];
        if (!key->has_fate)
            return false;
        const uint64_t sent = wl_first_byte_after(transcript, key);
        found->effects[i] = WL_NO_BYTE;
        if (!wl_entry_has_effect(key))
            continue;
        if (shows_as_a_whole(&key->note.effect)) {
            found->has_end = false;
            return true;
        }
        found->effects[i] =
            effect_byte(transcript, queue, run, i, later_of(sent, last_effect), found->limit);
        if (found->effects[i] == WL_NO_BYTE)
            continue;
        struct wl_boundary boundary =
            wl_frame_boundary(&hindsight->habit, transcript, last_effect, found->effects[i]);
        /* A screen comes to rest only at the end of a frame. */
        if (key[-1].note.effect.kind == WL_EFFECT_STATE && found->effects[i] > last_effect)
            boundary = (struct wl_boundary){wl_end_of_rest(transcript, last_effect), true};
        if (boundary.byte != WL_NO_BYTE) {
            found->limit = boundary.byte;
            found->has_end = boundary.is_exact;
            return true;
        }
        last_effect = found->effects[i];
        found->entry_count = i + 1;
    }
    return run->is_closed || run->count > WL_SHARING_MAX;
}

static uint64_t last_effect_of(const struct wl_shared_response *found)
{
    return found->effects[found->entry_count - 1];
}

/* Whether output that nothing is known about was already arriving when the key was sent, and runs
 * into what is taken for its response. */
static bool began_before_key(const struct wl_transcript *transcript, uint64_t first)
{
    const size_t piece = wl_piece_of_byte(transcript, first);
    if (piece == transcript->piece_count || transcript->pieces[piece].from < first)
        return true;
    return !transcript->pieces[piece].starts_burst && piece > 0 &&
           !transcript->pieces[piece - 1].unasked;
}

static void find_shown_bytes(const struct wl_transcript *transcript, const struct wl_entry *first,
                             struct wl_shared_response *found)
{
    const uint64_t end = found->response.last + 1;
    const bool is_users_alone = first->sample.workload == WL_WORKLOAD_KEYS &&
                                transcript->has_screen && found->entry_count == 1 &&
                                found->has_start && found->has_end;
    if (first->note.effect.kind == WL_EFFECT_CHANGE || is_users_alone)
        found->effects[0] = wl_effect_last_byte(transcript, cursor_when_sent(transcript, first),
                                                found->response.first, end);
    /* A synchronized frame may end in the bytes of a later key. */
    for (size_t i = 0; i < found->entry_count; i++)
        found->shown[i] = found->effects[i] == WL_NO_BYTE || !transcript->has_screen
                              ? WL_NO_BYTE
                              : wl_effect_shown_byte(transcript, found->effects[i], transcript->to);
}

static void leave_out(struct wl_shared_response *found, enum wl_reason reason)
{
    found->finding = WL_KEY_LEFT_OUT;
    found->reason = reason;
}

/* Why a key that the probe has seen, or has not looked for, is nowhere in its bytes. */
static enum wl_reason why_not_found(const struct wl_entry *key, bool is_solitary)
{
    if (key->sample.workload == WL_WORKLOAD_KEYS)
        return is_solitary ? WL_REASON_NO_EFFECT : WL_REASON_OVERLAP;
    return shows_as_a_whole(&key->note.effect) ? WL_REASON_BACKGROUND : WL_REASON_GARBLED;
}

static void measure(struct wl_hindsight *hindsight, const struct wl_entry *key,
                    const struct run *run, uint64_t from, struct wl_shared_response *found)
{
    const struct wl_transcript *transcript = &hindsight->transcript;
    const enum wl_parting parting = part(hindsight, key, run, from, found);
    if (shows_as_a_whole(&key->note.effect))
        found->effects[0] = wl_effect_first_byte(transcript, &key->note.effect, from, found->limit);
    if (found->effects[0] == WL_NO_BYTE) {
        leave_out(found, why_not_found(key, found->is_solitary));
        return;
    }
    found->response = wl_response_around(transcript, from, last_effect_of(found), found->limit,
                                         hindsight->quiet_ns);
    find_shown_bytes(transcript, key, found);
    const int64_t heard_until_ns = wl_min_ns(run->limit_ns, hindsight->now_ns);
    const bool ends_at_boundary = found->limit < run->limit;
    const bool went_quiet =
        wl_byte_time_ns(transcript, found->response.last) + key->note.quiet_ns <= heard_until_ns;
    found->is_settled = parting != WL_PARTED_ROUGHLY && (ends_at_boundary || went_quiet);
    const size_t first_piece = wl_piece_of_byte(transcript, from);
    const bool follows_stream =
        first_piece > 0 && wl_byte_time_ns(transcript, transcript->pieces[first_piece - 1].to - 1) +
                                   hindsight->quiet_ns >
                               key->time_ns;
    const bool start_in_doubt =
        !hindsight->follows_closely && began_before_key(transcript, found->response.first);
    found->has_start &=
        !start_in_doubt && parting == WL_PARTED && !(follows_stream && !found->is_settled);
    /* What goes on after the probe has stopped waiting is unasked, and has to be learnt from. */
    const uint64_t waited_to = wl_byte_at_time(transcript, run->end_ns);
    if (!found->is_settled && waited_to > last_effect_of(found) &&
        last_effect_of(found) != WL_NO_BYTE && waited_to <= found->response.last)
        found->response.last = waited_to - 1;
    found->finding = WL_KEY_TIMED;
    if (found->effects[0] == WL_NO_BYTE && found->is_settled)
        leave_out(found, why_not_found(key, found->is_solitary));
    else if (found->is_solitary && found->is_settled && (start_in_doubt || parting != WL_PARTED))
        leave_out(found, WL_REASON_BACKGROUND);
}

/* Where a key of the user's will land is only a guess, and is needed only among several. */
static void drop_needless_guess(const struct wl_hindsight *hindsight, struct wl_entry *key,
                                const struct run *run, const struct wl_shared_response *found)
{
    struct wl_effect *effect = &key->note.effect;
    if (key->sample.workload != WL_WORKLOAD_KEYS || effect->kind != WL_EFFECT_LETTER ||
        run->count > 1)
        return;
    const uint64_t from = wl_first_byte_after(&hindsight->transcript, key);
    if (found->is_solitary ||
        wl_effect_first_byte(&hindsight->transcript, effect, from, found->limit) == WL_NO_BYTE)
        effect->kind = WL_EFFECT_CHANGE;
}

void wl_find_response(struct wl_hindsight *hindsight, struct wl_key_queue *queue, bool last_call,
                      struct wl_shared_response *found)
{
    const struct wl_transcript *transcript = &hindsight->transcript;
    struct wl_entry *key = &queue->entries[0];
    const struct run run = first_run(hindsight, queue, last_call);
    assert(key->has_fate && wl_entry_has_effect(key));
    found->finding = WL_KEY_NOT_YET;
    found->entry_count = 1;
    found->effects[0] = WL_NO_BYTE;
    found->limit = run.limit;
    found->is_solitary = run.count == 1 && !hindsight->follows_closely;
    found->has_start = !hindsight->follows_closely || hindsight->start_is_exact;
    found->has_end = true;
    if (run.count == 1 && !run.is_closed)
        return;
    drop_needless_guess(hindsight, key, &run, found);

    const uint64_t from = later_of(wl_first_byte_after(transcript, key), hindsight->given_to);
    const bool starts_users_run = key->sample.workload == WL_WORKLOAD_KEYS &&
                                  transcript->has_screen && run.count > 1 &&
                                  run.count <= WL_SHARING_MAX && !hindsight->follows_closely;
    if (starts_users_run && key->note.effect.kind == WL_EFFECT_CHANGE) {
        if (!knows_later_fates(queue, &run) && !last_call)
            return;
        wl_rehearse_in_hindsight(transcript, key, run.count, from, run.limit);
    }
    if (shows_as_a_whole(&key->note.effect)) {
        /* Only the last of several such keys can be timed, by when the screen has caught up. */
        if (run.count > 1) {
            leave_out(found, WL_REASON_OVERLAP);
            return;
        }
        found->has_start = found->is_solitary;
    } else {
        /* A late key may show only after more have been sent to find out. */
        const bool is_late = key->reason == WL_REASON_LATE;
        found->limit = is_late ? transcript->to : found->limit;
        if (may_be_overtaken(&key->note.effect) && !knows_later_fates(queue, &run) && !last_call &&
            key->sample.key_number > 0)
            return;
        found->effects[0] = effect_byte(transcript, queue, &run, 0, from, found->limit);
        if (found->effects[0] == WL_NO_BYTE) {
            leave_out(found, why_not_found(key, found->is_solitary));
            return;
        }
        if (!gather_sharers(hindsight, queue, &run, found) && !last_call)
            return;
    }
    /* A frame that was under way when the key was sent may have taken it in all the same. */
    if (hindsight->follows_closely && hindsight->given_to < from &&
        began_before_key(transcript, from))
        found->has_start = false;
    measure(hindsight, key, &run, from, found);
    /* The probe does not wait for silence on a board that has none. */
    const bool may_yet_settle =
        found->finding == WL_KEY_TIMED && !found->is_settled && run.limit_ns == WL_NEVER;
    if (may_yet_settle && !last_call)
        found->finding = WL_KEY_NOT_YET;
    /* It was still waiting when the link went down, say. The key is not slow for that. */
    if (may_yet_settle && last_call && run.count == queue->count)
        leave_out(found, WL_REASON_INTERRUPTED);
}
