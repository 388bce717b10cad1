/* Gives the keys of a window their status and figures. A key that has not appeared stays behind,
 * overdue, until a later one shows whether the editor was still taking text. */
#include <string.h>

#include "response.h"
#include "state.h"

struct verdict {
    struct wl_sample sample;
    const char *fault; /* of a wrong key */
};

struct wl_sample wl_judge_blank(struct wl_probe *probe)
{
    return (struct wl_sample){
        .rtt_ns = WL_NO_TIME,
        .visible_ns = WL_NO_TIME,
        .settle_ns = WL_NO_TIME,
        .baud = probe->line.baud,
        .frame_bits = probe->line.baud != 0 ? wl_line_frame_bits(&probe->line) : 0,
        .workload = probe->typist.block.workload,
    };
}

void wl_judge_emit(struct wl_probe *probe, const struct wl_sample *sample, int64_t time_ns,
                   const char *stimulus, const char *fault)
{
    struct wl_event event = wl_event_text(WL_EVENT_SAMPLE, time_ns, fault, stimulus);
    event.segment = probe->typist.block.label;
    event.sample = *sample;
    event.sample.seq = ++probe->seq;
    wl_emit(probe, event);
}

static void emit_key(struct wl_probe *probe, const struct wl_key *key, struct verdict verdict)
{
    if (key->role == WL_KEY_CHORE)
        return;
    struct wl_sample *sample = &verdict.sample;
    if (key->role == WL_KEY_WARMUP)
        sample->outcome = WL_OUTCOME_WARMUP;
    sample->lag_ns = wl_max_ns(key->sent_ns - key->due_ns, 0);
    sample->span_ns = key->span_ns;
    sample->sent_bytes = key->sent_bytes;
    sample->from_due = key->scheduled;

    const struct wl_keys *keys =
        probe->profile->screen ? &probe->profile->erase : &probe->config->stimulus;
    char stimulus[WL_KEYS_TEXT_SIZE];
    wl_keys_format(key->letter != 0 ? &key->letter : keys->bytes, key->letter != 0 ? 1 : keys->len,
                   stimulus, sizeof stimulus);
    const bool wrong = sample->outcome == WL_OUTCOME_WRONG;
    wl_judge_emit(probe, sample, key->sent_ns, stimulus, wrong ? verdict.fault : "");
}

static struct verdict untimed(struct wl_probe *probe, enum wl_outcome outcome, const char *fault)
{
    struct verdict verdict = {wl_judge_blank(probe), fault};
    verdict.sample.outcome = outcome;
    return verdict;
}

static void drop_keys(struct wl_probe *probe, size_t count)
{
    struct wl_window *window = &probe->window;
    window->count -= count;
    memmove(window->keys, window->keys + count, window->count * sizeof window->keys[0]);
    window->overdue_count = window->count;
    window->open = false;
    window->silent_streak = window->count == 0 ? 0 : window->silent_streak;
    memset(window->prints, 0, wl_screen_columns(probe->screen) * sizeof window->prints[0]);
    wl_strip_clear(&probe->strip);
    wl_window_sync_sieve(probe);
}

void wl_judge_all(struct wl_probe *probe, enum wl_outcome outcome)
{
    struct wl_window *window = &probe->window;
    for (size_t i = 0; i < window->count; i++)
        emit_key(probe, &window->keys[i], untimed(probe, outcome, "payload"));
    window->fresh_len = 0;
    drop_keys(probe, window->count);
}

/* The state of one pass over a closing window. */
struct hearing {
    bool settled;
    bool row_shown;
    bool has_response;
    struct wl_response response; /* the latest */
};

static void learn(struct wl_probe *probe, const struct wl_key *key, const struct hearing *hearing)
{
    const struct wl_window *window = &probe->window;
    const struct wl_response *response = &hearing->response;
    const bool alone = window->count - window->overdue_count == 1 && hearing->settled;
    const int64_t watched_ns = response->last_ns + window->quiet_ns - key->sent_ns;
    if (key->blurred || !hearing->row_shown)
        return;
    wl_response_learn(response, &probe->strip, &probe->habits, watched_ns, alone);
    if (response->doubtful || !hearing->settled)
        return;
    wl_advise_on_response(probe, response->last_ns, alone ? response->longest_pause_ns : 0);
    if (key != &window->keys[window->count - 1] || (key->scheduled && !alone))
        return;
    if (wl_tempo_saw_response(&probe->tempo, response->last_ns - key->sent_ns,
                              response->longest_pause_ns))
        wl_say(probe, WL_EVENT_WARNING, "fast",
               "the board answers later when keys come quickly, so --fast has gone back to the "
               "ordinary pace; a few samples before that are too slow");
}

static struct verdict timed(struct wl_probe *probe, const struct wl_key *key,
                            struct hearing *hearing)
{
    const struct wl_window *window = &probe->window;
    const bool merged = hearing->has_response && hearing->response.key_piece == key->piece;
    if (!merged)
        hearing->response = wl_response_around(&probe->strip, &probe->habits, key->piece,
                                               key->sent_ns, window->quiet_ns);
    hearing->has_response = true;
    const struct wl_response *response = &hearing->response;
    const bool last_response = response->key_piece == window->keys[window->count - 1].piece;
    const bool unsettled = !hearing->settled && last_response;
    const bool joined = !key->scheduled && response->first_ns < key->sent_ns;
    const bool doubtful =
        response->doubtful || key->blurred || joined || (!hearing->row_shown && !unsettled);
    if (!merged || key == &window->keys[window->count - 1])
        learn(probe, key, hearing);
    if (doubtful && !unsettled)
        return untimed(probe, WL_OUTCOME_OVERLAPPED, "");

    struct verdict verdict = untimed(probe, merged ? WL_OUTCOME_MERGED : WL_OUTCOME_OK, "");
    struct wl_sample *sample = &verdict.sample;
    const int64_t origin_ns = key->scheduled ? key->due_ns : key->sent_ns;
    /* Frames that cannot be parted may have begun before the key was sent. */
    if (!doubtful && response->first_ns >= key->sent_ns &&
        !wl_response_lacks_start(response, &probe->strip, &probe->habits))
        sample->rtt_ns = response->first_ns - origin_ns;
    if (key->visible_ns != WL_NO_TIME)
        sample->visible_ns = key->visible_ns - origin_ns;
    if (unsettled)
        sample->outcome = WL_OUTCOME_UNSETTLED;
    else if (last_response || !wl_response_lacks_end(response, &probe->strip, &probe->habits))
        sample->settle_ns = response->last_ns - origin_ns;
    sample->bytes = merged || doubtful ? 0 : response->bytes;
    return verdict;
}

static bool key_seen_at(const struct wl_window *window, size_t offset)
{
    for (size_t i = 0; i < window->count; i++)
        if (window->keys[i].seen && window->keys[i].letter != 0 && window->keys[i].offset == offset)
            return true;
    return false;
}

/* What stands between the letters so far and this key: NULL for nothing, or the kind of fault. */
static const char *fault_before(const struct wl_window *window, const struct wl_key *key,
                                size_t expected_offset)
{
    if (key->letter == 0 || key->offset == expected_offset)
        return NULL;
    for (size_t offset = expected_offset; offset < key->offset; offset++)
        if (key_seen_at(window, offset))
            return "order";
    return key->offset < expected_offset ? "order" : "payload";
}

/* Judges the unseen keys from `from` and the seen one at `at` that follows them. */
static void judge_stretch(struct wl_probe *probe, size_t from, size_t at, const char *fault,
                          struct hearing *hearing)
{
    const struct wl_window *window = &probe->window;
    const bool strangers = fault != NULL && strcmp(fault, "payload") == 0;
    for (size_t i = from; i < at; i++) {
        const enum wl_outcome outcome = window->keys[i].blurred ? WL_OUTCOME_OVERLAPPED
                                        : strangers             ? WL_OUTCOME_WRONG
                                                                : WL_OUTCOME_LOST;
        emit_key(probe, &window->keys[i], untimed(probe, outcome, "payload"));
    }
    const struct wl_key *key = &window->keys[at];
    if (key->overdue)
        emit_key(probe, key, untimed(probe, WL_OUTCOME_LOST, ""));
    else if (fault != NULL && !(strangers && from < at))
        emit_key(probe, key, untimed(probe, WL_OUTCOME_WRONG, fault));
    else if (window->spoiled || key->role == WL_KEY_CHORE)
        emit_key(probe, key, untimed(probe, WL_OUTCOME_UNKNOWN, ""));
    else
        emit_key(probe, key, timed(probe, key, hearing));
    probe->row.has_strangers |= strangers;
}

/* Shares the time out among the keys, and leaves only their own pieces marked as drawing one. */
static void take_stock(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_window *window = &probe->window;
    const size_t count = window->count - window->overdue_count;
    /* Where a response is more than the letter, the rest of it would have been left over. */
    bool answered = probe->habits.bare_echo;
    for (size_t i = 0; i < probe->strip.count; i++) {
        probe->strip.pieces[i].draws_key = false;
        answered |= wl_habits_role(&probe->habits, &probe->strip.pieces[i]) != WL_PIECE_BACKGROUND;
    }
    const bool eaten = answered && probe->sieve.may_have_eaten_letter;
    for (size_t i = window->overdue_count; i < window->count; i++) {
        struct wl_key *key = &window->keys[i];
        key->span_ns = wl_max_ns(now_ns - probe->typist.span_start_ns, 0) / (int64_t)count;
        key->blurred |= !key->seen && eaten;
        if (key->seen)
            probe->strip.pieces[key->piece].draws_key = true;
    }
    probe->typist.span_start_ns = now_ns;
}

static void extend_row(struct wl_probe *probe, size_t len)
{
    struct wl_window *window = &probe->window;
    struct wl_row *row = &probe->row;
    len = len < window->fresh_len ? len : window->fresh_len;
    memcpy(row->text + row->len, window->fresh, len * sizeof row->text[0]);
    row->len += len;
    window->fresh_len -= len;
}

void wl_judge_close(struct wl_probe *probe, bool settled, int64_t now_ns)
{
    struct wl_window *window = &probe->window;
    const struct wl_key *last = &window->keys[window->count - 1];
    if (window->open)
        take_stock(probe, now_ns);
    if (!probe->profile->screen && !last->seen) {
        const bool cut_short = now_ns < last->sent_ns + probe->config->timeout_ns;
        wl_judge_all(probe, cut_short       ? WL_OUTCOME_UNKNOWN
                            : last->blurred ? WL_OUTCOME_OVERLAPPED
                                            : WL_OUTCOME_LOST);
        return;
    }
    if (probe->profile->screen && last->letter == 0 && last->seen && !last->overdue)
        probe->row.len--;

    struct hearing hearing = {
        .settled = settled,
        .row_shown = !probe->profile->screen || wl_row_find(&probe->row),
    };
    size_t decided = 0;
    size_t typed_len = 0;
    for (size_t i = 0; i < window->count; i++) {
        const struct wl_key *key = &window->keys[i];
        if (!key->seen)
            continue;
        judge_stretch(probe, decided, i, fault_before(window, key, typed_len), &hearing);
        decided = i + 1;
        if (key->letter != 0 && key->offset >= typed_len)
            typed_len = key->offset + 1;
    }
    extend_row(probe, typed_len);
    if (decided > 0) {
        probe->handshake.fruitless = 0;
        window->noise_is_usual = window->noise_bytes > 0;
        window->noise_bytes = 0;
    }
    window->silent_streak = decided > 0 ? 1 : window->silent_streak + 1;
    for (size_t i = decided; i < window->count; i++)
        window->keys[i].overdue = true;
    drop_keys(probe, decided);
}
