#include "match/judge.h"

#include <string.h>

#include "wirelag/base/phrase.h"
#include "wirelag/base/text.h"

#define STREAM_NS (250 * WL_MS) /* output that has gone on for longer may never end */

enum { FOLLOWER_QUIETS = 4, FOLLOWER_EVIDENCE = 6, LONG_PAUSE_PERCENT = 70, BOOT_NOISE_BYTES = 3 };

/* The state of one pass over the closing keys. */
struct pass {
    bool settled;
    bool screen_agrees;
    struct wl_response response; /* the latest; it spans no chunks until there is one */
};

void wl_judge_begin(struct wl_judge *judge, const char *label, enum wl_workload workload)
{
    wl_text_copy(judge->label, sizeof judge->label, label);
    judge->workload = workload;
    judge->advice = (struct wl_advice){0};
    wl_judge_forget_responses(judge);
}

void wl_judge_forget_responses(struct wl_judge *judge)
{
    wl_background_forget_responses(&judge->receiver->background);
    wl_response_times_forget(&judge->times);
}

void wl_judge_start_span(struct wl_judge *judge, int64_t delay_ns)
{
    judge->span = wl_timer_start(judge->channel);
    judge->span.running_ns += delay_ns;
}

static long long better_quiet_ms(int64_t pause_ns)
{
    return (2 * pause_ns / (10 * WL_MS) + 1) * 10;
}

static void advise_on_response(struct wl_judge *judge, int64_t end_ns, int64_t longest_pause_ns)
{
    struct wl_advice *advice = &judge->advice;
    advice->response_end_ns = end_ns;
    advice->followed = false;
    advice->responses++;
    if (longest_pause_ns * 100 < judge->channel->config->quiet_ns * LONG_PAUSE_PERCENT)
        return;
    const bool longer =
        better_quiet_ms(longest_pause_ns) > better_quiet_ms(advice->longest_pause_ns);
    advice->longest_pause_ns = wl_max_ns(advice->longest_pause_ns, longest_pause_ns);
    /* Once may be the host's doing. */
    if (++advice->long_pauses == 2 || (advice->long_pauses > 2 && longer))
        wl_emit_warning(
            judge->channel, "quiet",
            "responses pause for up to %.0f ms, and %g ms of silence ends one, so settle times "
            "may be cut short; use --quiet %lldms",
            (double)advice->longest_pause_ns / (double)WL_MS,
            (double)judge->channel->config->quiet_ns / (double)WL_MS,
            better_quiet_ms(advice->longest_pause_ns));
}

/* More output came this long after the last response. */
static void advise_on_follower(struct wl_judge *judge, int64_t delay_ns)
{
    struct wl_advice *advice = &judge->advice;
    advice->followers += advice->followed ? 0 : 1;
    advice->followed = true;
    if (advice->told_follower || advice->followers < FOLLOWER_EVIDENCE ||
        advice->followers * 4 < advice->responses)
        return;
    advice->told_follower = true;
    wl_emit_warning(
        judge->channel, "follower",
        "more output comes about %.0f ms after responses, too late to count in settle; if it is "
        "part of them and no pop-up, use --quiet %lldms",
        (double)delay_ns / (double)WL_MS, better_quiet_ms(delay_ns));
}

static void learn_unsolicited(struct wl_judge *judge, const struct wl_chunk *chunk)
{
    struct wl_receiver *receiver = judge->receiver;
    const int64_t quiet_ns = judge->channel->config->quiet_ns;
    const int64_t delay_ns = chunk->first_ns - judge->advice.response_end_ns;
    const bool follows = delay_ns < FOLLOWER_QUIETS * quiet_ns;
    const int64_t answered_ns = judge->channel->queued_ns + wl_typical_settle_ns(&judge->times);
    const bool unprompted = !follows && chunk->first_ns > answered_ns + FOLLOWER_QUIETS * quiet_ns;
    const struct wl_pattern *pattern =
        wl_background_saw_outside(&receiver->background, &receiver->list, chunk, unprompted);
    if (chunk->source != WL_FROM_EDITOR)
        return;
    if (follows && !pattern->unprompted) {
        if (delay_ns < quiet_ns && wl_response_times_add_pause(&judge->times, delay_ns))
            wl_emit_warning(
                judge->channel, "fast",
                "--fast ended a response that went on after %.1f ms, so a settle time was cut "
                "short; it now waits longer",
                (double)delay_ns / (double)WL_MS);
        advise_on_follower(judge, delay_ns);
    }
    if (judge->told_chatty || pattern->outside <= 2 ||
        !wl_background_chatty(&receiver->background, chunk->last_ns))
        return;
    judge->told_chatty = true;
    wl_emit_warning(judge->channel, "unprompted",
                    "the board also draws when no key asks it to; that output is kept out of the "
                    "figures, and keys that collide with it count as overlapped");
}

void wl_judge_receive(struct wl_judge *judge, bool listening, bool afresh)
{
    struct wl_pending *pending = judge->pending;
    struct wl_chunk_list *list = &pending->receiver->list;
    struct wl_position typed_end = pending->typed.at;
    typed_end.column = (uint16_t)(typed_end.column + pending->typed.len + pending->count + 1);
    if (pending->receiver->demux.text_awaited)
        typed_end = (struct wl_position){UINT16_MAX, pending->keys[0].caret.row};
    wl_receive(pending->receiver, typed_end);
    if (pending->count > 0 && !pending->abandoned)
        pending->keys[0].expects->look(pending);
    if (pending->open ||
        !(afresh || wl_receiver_paused(pending->receiver) || list->count > WL_CHUNKS_MAX / 2))
        return;
    /* A chunk that draws a key is a late answer, and not background. */
    for (size_t i = 0; listening && i < list->count; i++)
        if (!list->chunks[i].draws_key)
            learn_unsolicited(judge, &list->chunks[i]);
    wl_chunk_list_clear(list);
}

void wl_judge_receive_before_key(struct wl_judge *judge, bool listening)
{
    const struct wl_chunk_list *list = &judge->receiver->list;
    wl_judge_receive(judge, listening, false);
    if (list->count > 0 && judge->channel->now_ns - list->chunks[0].first_ns > STREAM_NS)
        wl_judge_receive(judge, listening, true);
}

void wl_judge_went_quiet(struct wl_judge *judge)
{
    wl_judge_receive(judge, false, true);
    judge->needs_quiet = false;
}

int64_t wl_judge_quiet_window_ns(const struct wl_judge *judge)
{
    return wl_quiet_window_ns(&judge->times, 2 * judge->receiver->intake.burst_gap_ns);
}

void wl_judge_expect(struct wl_judge *judge, struct wl_key key)
{
    if (!judge->pending->open && key.role != WL_KEY_SETUP)
        judge->quiet_ns = wl_judge_quiet_window_ns(judge);
    key.workload = judge->workload;
    wl_pending_add(judge->pending, key);
}

static struct wl_sample untimed(const struct wl_judge *judge, enum wl_outcome outcome)
{
    const struct wl_line *line = &judge->channel->link.line;
    const uint32_t baud = judge->receiver->unpaced ? 0 : line->baud;
    return (struct wl_sample){
        .rtt_ns = WL_NO_TIME,
        .visible_ns = WL_NO_TIME,
        .settle_ns = WL_NO_TIME,
        .baud = baud,
        .frame_bits = baud != 0 ? wl_line_frame_bits(line) : 0,
        .outcome = outcome,
        .workload = judge->workload,
        .cells_changed = UINT16_MAX,
        .background_bytes = UINT32_MAX,
    };
}

static void emit_sample(struct wl_judge *judge, struct wl_sample sample, int64_t time_ns,
                        const char *fault, const char *stimulus)
{
    struct wl_event event = wl_event_text(WL_EVENT_SAMPLE, time_ns, fault, stimulus);
    event.segment = judge->label;
    event.sample = sample;
    event.sample.seq = ++judge->seq;
    wl_emit(judge->channel, event);
}

void wl_judge_idle(struct wl_judge *judge, int64_t start_ns, uint32_t bytes)
{
    struct wl_sample sample = untimed(judge, WL_OUTCOME_OK);
    sample.bytes = bytes;
    sample.span_ns = judge->channel->now_ns - start_ns;
    emit_sample(judge, sample, start_ns, "", "");
}

/* `fault` says what is wrong with a wrong key, or why a key is unknown; it may be empty. */
static void emit_key(struct wl_judge *judge, const struct wl_key *key, struct wl_sample sample,
                     const char *fault)
{
    if (key->role == WL_KEY_SETUP)
        return;
    if (key->role == WL_KEY_WARMUP)
        sample.outcome = WL_OUTCOME_WARMUP;
    sample.lag_ns = wl_max_ns(key->sent_ns - key->due_ns, 0);
    sample.span_ns = key->span_ns;
    sample.sent_bytes = key->sent_bytes;
    sample.from_due = key->scheduled;
    sample.workload = key->workload;
    wl_response_times_tell(&judge->times, &sample);
    if (judge->channel->config->profile->screen) {
        sample.cursor_row = (uint8_t)(key->caret.row + 1);
        sample.cursor_column = (uint16_t)(key->caret.column + 1);
    }

    char stimulus[WL_KEYS_TEXT_SIZE];
    if (key->letter != 0)
        wl_keys_format(&key->letter, 1, stimulus, sizeof stimulus);
    else
        wl_keys_format(key->keys->bytes, key->keys->len, stimulus, sizeof stimulus);
    emit_sample(judge, sample, key->sent_ns, key->role == WL_KEY_WARMUP ? "" : fault, stimulus);
}

void wl_judge_untimed(struct wl_judge *judge, const struct wl_key *key, enum wl_outcome outcome)
{
    emit_key(judge, key, untimed(judge, outcome), outcome == WL_OUTCOME_WRONG ? "payload" : "");
}

void wl_judge_all(struct wl_judge *judge, enum wl_outcome outcome)
{
    struct wl_pending *pending = judge->pending;
    for (size_t i = 0; i < pending->count; i++)
        wl_judge_untimed(judge, &pending->keys[i], outcome);
    pending->fresh_len = 0;
    wl_pending_drop(pending, pending->count);
    judge->silent_streak = 0;
}

static void learn_response(struct wl_judge *judge, const struct wl_key *key,
                           const struct pass *pass)
{
    struct wl_pending *pending = judge->pending;
    const struct wl_response *response = &pass->response;
    const bool alone = pending->count - pending->overdue_count == 1 && pass->settled;
    const int64_t watched_ns = response->last_ns + judge->quiet_ns - key->sent_ns;
    if (key->ambiguous || !pass->screen_agrees)
        return;
    wl_response_learn(response, &pending->receiver->list, &pending->receiver->background,
                      watched_ns, alone);
    if (response->doubtful || !pass->settled)
        return;
    if (response->first_ns >= key->sent_ns)
        wl_receiver_check_pace(pending->receiver, response->bytes,
                               response->last_ns - key->sent_ns);
    advise_on_response(judge, response->last_ns, alone ? response->longest_pause_ns : 0);
    if (key != wl_last_key(pending) || (key->scheduled && !alone))
        return;
    wl_frame_lock_add(&judge->times.frames, key, response->first_ns);
    if (wl_response_times_add(&judge->times, response->last_ns - key->sent_ns,
                              response->longest_pause_ns))
        wl_emit_warning(
            judge->channel, "fast",
            "the board answers later when keys come quickly, so --fast has gone back to the "
            "ordinary pace; a few samples before that are too slow");
}

/* The sample is unknown only if this process stalled at a moment that matters. */
static struct wl_sample timed(struct wl_judge *judge, const struct wl_key *key, struct pass *pass)
{
    const struct wl_key *last = wl_last_key(judge->pending);
    const bool merged = pass->response.to > 0 && pass->response.key_chunk == key->chunk;
    if (!merged)
        pass->response = wl_response_around(&judge->receiver->list, &judge->receiver->background,
                                            key->chunk, key->sent_ns, judge->quiet_ns);
    const struct wl_response *response = &pass->response;
    const int64_t origin_ns = key->scheduled ? key->due_ns : key->sent_ns;
    int64_t visible_ns = key->held ? WL_NO_TIME : key->visible_ns;
    if (key->expects->visible_ns != NULL)
        visible_ns = key->expects->visible_ns(judge->pending, response);
    if (wl_stalls_touch(&judge->channel->stalls,
                        &(struct wl_stamps){origin_ns, key->sent_ns, response->first_ns, visible_ns,
                                            response->last_ns, judge->quiet_ns}))
        return untimed(judge, WL_OUTCOME_UNKNOWN);
    const bool last_response = response->key_chunk == last->chunk;
    const bool unsettled = !pass->settled && last_response;
    const bool joined = !key->scheduled && response->first_ns < key->sent_ns;
    const bool doubtful =
        response->doubtful || key->ambiguous || joined || (!pass->screen_agrees && !unsettled);
    if (!merged || key == last)
        learn_response(judge, key, pass);
    if (doubtful && !unsettled)
        return untimed(judge, WL_OUTCOME_OVERLAPPED);

    struct wl_sample sample = untimed(judge, merged ? WL_OUTCOME_MERGED : WL_OUTCOME_OK);
    /* Frames that cannot be parted may have begun before the key was sent. */
    if (!doubtful && response->first_ns >= key->sent_ns && !response->lacks_start)
        sample.rtt_ns = response->first_ns - origin_ns;
    if (visible_ns != WL_NO_TIME && !(unsettled && key->expects->visible_ns != NULL))
        sample.visible_ns = visible_ns - origin_ns;
    if (unsettled)
        sample.outcome = WL_OUTCOME_UNSETTLED;
    else if (last_response || !response->lacks_end)
        sample.settle_ns = response->last_ns - origin_ns;
    sample.bytes = merged || doubtful ? 0 : response->bytes;
    wl_receiver_tell_parts(judge->receiver, response->from, response->to);
    if (judge->pending->count == 1 && !response->trimmed && !unsettled &&
        key->expects != &wl_expect_answer) {
        struct wl_changes *changes = &judge->pending->changes;
        wl_changes_compare(changes);
        sample.cells_changed = (uint16_t)wl_changed_cells(changes, 0, changes->before.rows);
    }
    return sample;
}

static void emit_timed(struct wl_judge *judge, const struct wl_key *key, struct pass *pass)
{
    const struct wl_sample sample = timed(judge, key, pass);
    const bool by_host = sample.outcome == WL_OUTCOME_UNKNOWN && key->role == WL_KEY_SAMPLE;
    emit_key(judge, key, sample, by_host ? "host" : "");
    judge->host_delays += by_host;
    if (by_host)
        wl_emit_warning(judge->channel, "host",
                        "this machine delayed %s, counted as unknown: wirelag was kept from "
                        "running for %lld ms or more",
                        wl_count_words(judge->host_delays, "key").text,
                        (long long)(WL_STALL_MIN_NS / WL_MS));
}

/* What stands between the letters so far and this key: NULL for nothing, or the kind of fault. */
static const char *fault_before(const struct wl_pending *pending, const struct wl_key *key,
                                size_t expected_offset)
{
    if (key->letter == 0 || key->offset == expected_offset)
        return NULL;
    for (const struct wl_key *other = pending->keys; other < pending->keys + pending->count;
         other++)
        if (other->seen && other->letter != 0 && other->offset >= expected_offset &&
            other->offset < key->offset)
            return "order";
    return key->offset < expected_offset ? "order" : "payload";
}

/* Judges the unseen keys from `from` and the seen one at `at` that follows them. */
static void judge_stretch(struct wl_judge *judge, size_t from, size_t at, const char *fault,
                          struct pass *pass)
{
    struct wl_pending *pending = judge->pending;
    const bool unexpected = fault != NULL && strcmp(fault, "payload") == 0;
    for (size_t i = from; i < at; i++) {
        const enum wl_outcome outcome = pending->keys[i].ambiguous ? WL_OUTCOME_OVERLAPPED
                                        : unexpected               ? WL_OUTCOME_WRONG
                                                                   : WL_OUTCOME_LOST;
        wl_judge_untimed(judge, &pending->keys[i], outcome);
    }
    const struct wl_key *key = &pending->keys[at];
    if (key->overdue)
        wl_judge_untimed(judge, key, WL_OUTCOME_LOST);
    else if (fault != NULL && !(unexpected && from < at))
        emit_key(judge, key, untimed(judge, WL_OUTCOME_WRONG), fault);
    else if (key->untold || key->role == WL_KEY_SETUP)
        wl_judge_untimed(judge, key, WL_OUTCOME_UNKNOWN);
    else
        emit_timed(judge, key, pass);
    pending->typed.has_unexpected |= unexpected;
}

/* Shares the time out among the keys, and leaves only their own chunks marked as drawing one. */
static void take_stock(struct wl_judge *judge)
{
    struct wl_pending *pending = judge->pending;
    struct wl_receiver *receiver = pending->receiver;
    struct wl_chunk *chunks = receiver->list.chunks;
    const int64_t span_ns = judge->channel->now_ns - wl_started_ns(judge->channel, judge->span);
    bool answered = false;
    for (size_t i = 0; i < receiver->list.count; i++) {
        chunks[i].draws_key = false;
        answered |= wl_background_role(&receiver->background, &chunks[i]) != WL_CHUNK_BACKGROUND;
    }
    judge->silence_answered = answered || (judge->silence_answered && judge->silent_streak > 0);
    /* A log line cannot have swallowed more than the letter, so the rest of the response shows. */
    const bool eaten =
        receiver->demux.may_have_eaten_letter && (answered || receiver->background.bare_echo);
    for (size_t i = pending->overdue_count; i < pending->count; i++) {
        struct wl_key *key = &pending->keys[i];
        key->span_ns = wl_max_ns(span_ns, 0) / (int64_t)(pending->count - pending->overdue_count);
        key->ambiguous |= !key->seen && eaten;
        if (key->seen)
            chunks[key->chunk].draws_key = true;
    }
    wl_judge_start_span(judge, 0);
}

void wl_judge_close(struct wl_judge *judge, bool settled)
{
    struct wl_pending *pending = judge->pending;
    const struct wl_key *last = wl_last_key(pending);
    judge->needs_quiet = last->role == WL_KEY_SETUP;
    if (last->role != WL_KEY_SETUP)
        judge->never_quiet = !settled;
    if (pending->open)
        take_stock(judge);
    if (!last->expects->can_be_overdue && !last->seen) {
        const bool cut_short =
            judge->channel->now_ns < last->sent_ns + judge->channel->config->timeout_ns;
        wl_judge_all(judge, cut_short || last->may_do_nothing ? WL_OUTCOME_UNKNOWN
                            : last->ambiguous                 ? WL_OUTCOME_OVERLAPPED
                                                              : WL_OUTCOME_LOST);
        return;
    }

    struct pass pass = {
        .settled = settled,
        .screen_agrees = last->expects->close == NULL || last->expects->close(pending),
    };
    size_t decided = 0;
    size_t typed_len = 0;
    for (size_t i = 0; i < pending->count; i++) {
        const struct wl_key *key = &pending->keys[i];
        if (!key->seen)
            continue;
        judge_stretch(judge, decided, i, fault_before(pending, key, typed_len), &pass);
        decided = i + 1;
        if (key->letter != 0 && key->offset >= typed_len)
            typed_len = key->offset + 1;
    }
    wl_pending_accept_fresh(pending, typed_len);
    if (decided > 0) {
        judge->ever_seen = true;
        judge->fruitless = 0;
        judge->noise_is_usual = pending->receiver->counts.noise > judge->noise_bytes;
        judge->noise_bytes = judge->receiver->counts.noise;
    }
    judge->silent_streak = decided == pending->count ? 0
                           : decided > 0             ? 1
                                                     : judge->silent_streak + 1;
    wl_pending_drop(pending, decided);
}

bool wl_judge_heard_boot_noise(const struct wl_judge *judge)
{
    return judge->receiver->counts.noise >= judge->noise_bytes + BOOT_NOISE_BYTES &&
           !judge->noise_is_usual;
}
