/* Takes the probe's events in, and goes through the queue of keys as far as their fates allow. */
#include "wirelag/timing/timing.h"

#include <stdlib.h>

#include "advice.h"
#include "effect.h"
#include "figures.h"
#include "host_stalls.h"
#include "waits.h"

/* While nobody types, what a board sends is learnt and forgotten in portions of this size. */
enum { IDLE_BYTES_KEPT = 16384 };

struct wl_timing {
    struct wl_timing_config config;
    struct wl_sink sink; /* for the length of a call */
    struct wl_key_queue queue;
    struct wl_hindsight hindsight;
    struct wl_shared_response found;
    struct wl_host_stalls host_stalls;
    struct wl_waits waits;
    struct wl_advice advice;

    uint64_t seq;
    uint64_t host_delays;
    int64_t answered_ns;      /* the end of the latest response */
    uint64_t unasked_bytes;   /* since `unasked_since_ns` */
    int64_t unasked_since_ns; /* the fate of the latest sample */
};

struct wl_timing *wl_timing_new(struct wl_timing_config config)
{
    struct wl_timing *timing = calloc(1, sizeof *timing);
    if (timing == NULL)
        return NULL;
    struct wl_hindsight *hindsight = &timing->hindsight;
    timing->config = config;
    timing->advice.quiet_ns = hindsight->quiet_ns = config.quiet_ns;
    if (wl_transcript_init(&hindsight->transcript, config.columns, config.rows,
                           config.has_screen) &&
        wl_background_init(&hindsight->background, (size_t)config.columns * config.rows))
        return timing;
    wl_timing_free(timing);
    return NULL;
}

void wl_timing_free(struct wl_timing *timing)
{
    if (timing == NULL)
        return;
    wl_transcript_free(&timing->hindsight.transcript);
    wl_background_free(&timing->hindsight.background);
    free(timing->queue.entries);
    free(timing);
}

static void emit(struct wl_timing *timing, struct wl_event event)
{
    timing->sink.emit(timing->sink.context, &event);
}

static void warn(struct wl_timing *timing, const char *topic, struct wl_phrase sentence)
{
    if (sentence.text[0] != '\0')
        emit(timing,
             wl_event_text(WL_EVENT_WARNING, timing->hindsight.now_ns, topic, sentence.text));
}

static void emit_sample(struct wl_timing *timing, struct wl_event event)
{
    event.sample.seq = ++timing->seq;
    if (timing->advice.baud_is_emulated) {
        event.sample.baud = 0;
        event.sample.frame_bits = 0;
    }
    emit(timing, event);
}

/* The share of the unasked output since the last sample that falls into this one's span. */
static uint32_t take_background_bytes(struct wl_timing *timing, const struct wl_entry *key)
{
    const int64_t elapsed_ns = key->fate_ns - timing->unasked_since_ns;
    if (key->sample.span_ns <= 0 || elapsed_ns <= 0)
        return 0;
    const double share = (double)wl_min_ns(key->sample.span_ns, elapsed_ns) / (double)elapsed_ns;
    const uint32_t bytes = (uint32_t)((double)timing->unasked_bytes * share + 0.5);
    timing->unasked_bytes = 0;
    timing->unasked_since_ns = key->fate_ns;
    return bytes;
}

static void emit_key(struct wl_timing *timing, const struct wl_entry *key, struct wl_sample sample,
                     enum wl_reason reason)
{
    if (key->note.role == WL_KEY_SETUP)
        return;
    if (key->note.role == WL_KEY_WARMUP) {
        sample.outcome = WL_OUTCOME_WARMUP;
        reason = WL_REASON_NONE;
    }
    char stimulus[WL_KEYS_TEXT_SIZE];
    wl_keys_format(key->bytes, key->len, stimulus, sizeof stimulus);
    struct wl_event event =
        wl_event_text(WL_EVENT_SAMPLE, key->time_ns, wl_reason_name(reason), stimulus);
    event.segment = key->label;
    event.sample = sample;
    event.sample.background_bytes = take_background_bytes(timing, key);
    emit_sample(timing, event);
    if (reason == WL_REASON_HOST)
        warn(timing, "host",
             wl_phrase("this machine delayed %s, counted as unknown: wirelag was kept from running "
                       "for %lld ms or more",
                       wl_count_words(++timing->host_delays, "key").text,
                       (long long)(WL_HOST_STALL_MIN_NS / WL_MS)));
}

/* The probe's own word on a key that did not show in time stands. */
static void leave_out(struct wl_timing *timing, const struct wl_entry *key, enum wl_reason reason)
{
    struct wl_sample sample = key->sample;
    const bool is_mixed_up = reason == WL_REASON_BACKGROUND || reason == WL_REASON_OVERLAP;
    if (sample.outcome == WL_OUTCOME_OK)
        sample.outcome = is_mixed_up ? WL_OUTCOME_OVERLAPPED : WL_OUTCOME_UNKNOWN;
    else
        reason = key->reason;
    emit_key(timing, key, sample, reason);
}

/* Tells the explainer which bytes are the response of the sample that comes next. */
static void tell_parts(struct wl_timing *timing, const struct wl_shared_response *found)
{
    const struct wl_transcript *transcript = &timing->hindsight.transcript;
    const uint64_t end = found->response.last + 1;
    struct wl_event event = wl_event_text(WL_EVENT_DRAWN, timing->hindsight.now_ns, "", "");
    event.drawn = (struct wl_drawn){WL_DRAWN_PART, found->response.first, end, false};
    for (size_t i = wl_piece_of_byte(transcript, event.drawn.from);
         i < transcript->piece_count && transcript->pieces[i].from < end; i++) {
        if (!transcript->pieces[i].unasked)
            continue;
        event.drawn.to = transcript->pieces[i].from;
        if (event.drawn.to > event.drawn.from)
            emit(timing, event);
        event.drawn.from = transcript->pieces[i].to;
    }
    event.drawn.to = end;
    emit(timing, event);
    event.drawn.from = event.drawn.to = found->limit;
    emit(timing, event);
}

static void emit_timed(struct wl_timing *timing, const struct wl_entry *key, size_t index)
{
    const struct wl_transcript *transcript = &timing->hindsight.transcript;
    const struct wl_shared_response *found = &timing->found;
    const uint64_t shown = found->shown[index];
    struct wl_sample sample = key->sample;
    const struct wl_moments moments = {
        .origin_ns = key->time_ns - (sample.from_due ? sample.lag_ns : 0),
        .sent_ns = key->time_ns,
        .first_ns = wl_byte_time_ns(transcript, found->response.first),
        .visible_ns = shown != WL_NO_BYTE ? wl_byte_time_ns(transcript, shown) : WL_NO_TIME,
        .last_ns = wl_byte_time_ns(transcript, found->response.last),
        .quiet_ns = key->note.quiet_ns,
    };
    if (sample.outcome != WL_OUTCOME_OK || wl_host_stalls_touch(&timing->host_stalls, &moments)) {
        leave_out(timing, key, WL_REASON_HOST);
        return;
    }
    /* A key that shows only with its whole response has not shown while that goes on. */
    const bool is_still_drawing = !found->is_settled && key->note.effect.kind == WL_EFFECT_CHANGE;
    /* Among the user's keys, the bytes of one that nobody can follow may be in this response. */
    const bool is_shared =
        key->sample.workload == WL_WORKLOAD_KEYS && !(found->has_start && found->has_end);
    if (found->has_start && moments.first_ns >= key->time_ns)
        sample.rtt_ns = moments.first_ns - moments.origin_ns;
    if (shown != WL_NO_BYTE && !is_still_drawing)
        sample.visible_ns = moments.visible_ns - moments.origin_ns;
    if (found->has_end && found->is_settled)
        sample.settle_ns = wl_max_ns(moments.last_ns, moments.visible_ns) - moments.origin_ns;
    if (!found->is_settled)
        sample.outcome = WL_OUTCOME_UNSETTLED;
    else if (index > 0 || is_shared)
        sample.outcome = WL_OUTCOME_MERGED;
    if (sample.outcome == WL_OUTCOME_OK) {
        sample.bytes = found->response.bytes;
        if (transcript->has_screen && found->entry_count == 1)
            sample.cells_changed = (uint16_t)wl_cells_changed(
                transcript, WL_ALL_ROWS, found->response.first, found->response.last + 1);
        if (key->note.role != WL_KEY_SETUP)
            tell_parts(timing, found);
    }
    emit_key(timing, key, sample, WL_REASON_NONE);
}

/* Only the first key of a response has waited in silence; the others waited with it. */
static void watch_for_stall(struct wl_timing *timing, const struct wl_entry *key)
{
    const struct wl_hindsight *hindsight = &timing->hindsight;
    const int64_t since_ns = wl_max_ns(key->time_ns, timing->answered_ns);
    const struct wl_silence silence =
        wl_longest_silence(&hindsight->transcript, since_ns, timing->found.effects[0]);
    const struct wl_wait wait = {
        key->sample.workload, key->note.effect.kind,
        silence.to_ns - silence.from_ns -
            wl_host_away_ns(&timing->host_stalls, silence.from_ns, silence.to_ns)};
    if (wl_is_stall(&timing->waits, wait, timing->config.budget_ns) &&
        key->note.role != WL_KEY_WARMUP) {
        const struct wl_phrase length = wl_phrase("%lld", (long long)(wait.silence_ns / WL_US));
        struct wl_event event = wl_event_text(WL_EVENT_STALL, key->time_ns,
                                              wl_workload_name(wait.workload), length.text);
        event.segment = key->label;
        emit(timing, event);
    }
    if (key->time_ns >= timing->answered_ns)
        wl_waits_add(&timing->waits, wait);
}

static void learn_from_solitary(struct wl_timing *timing, const struct wl_entry *key)
{
    struct wl_hindsight *hindsight = &timing->hindsight;
    const struct wl_shared_response *found = &timing->found;
    const bool was_emulated = timing->advice.baud_is_emulated;
    struct wl_sample sample = key->sample;
    sample.bytes = found->response.bytes;
    if (key->note.effect.kind == WL_EFFECT_LETTER)
        wl_frame_habit_learn(&hindsight->habit, &hindsight->transcript, &found->response,
                             found->effects[0]);
    if (key->note.role == WL_KEY_SETUP)
        return;
    warn(timing, "quiet", wl_advise_on_pause(&timing->advice, found->response.longest_pause_ns));
    const int64_t last_ns = wl_byte_time_ns(&hindsight->transcript, found->response.last);
    warn(timing, "unpaced", wl_advise_on_pace(&timing->advice, &sample, last_ns - key->time_ns));
    if (timing->advice.baud_is_emulated && !was_emulated)
        emit(timing, wl_event_text(WL_EVENT_META, hindsight->now_ns, WL_META_PACED, "no"));
}

/* Forgets the bursts that lie wholly before the byte, and counts what was unasked in them. */
static void forget_before(struct wl_timing *timing, uint64_t byte)
{
    struct wl_transcript *transcript = &timing->hindsight.transcript;
    const size_t piece = wl_piece_of_byte(transcript, byte);
    size_t keep = wl_burst_start(transcript,
                                 piece < transcript->piece_count || piece == 0 ? piece : piece - 1);
    /* A burst that never ends cannot be kept whole. */
    keep = piece - keep > 2 * WL_SHAPE_PIECES ? piece - WL_SHAPE_PIECES : keep;
    for (size_t i = 0; i < keep; i++)
        if (transcript->pieces[i].unasked)
            timing->unasked_bytes += transcript->pieces[i].to - transcript->pieces[i].from;
    wl_transcript_trim(transcript, keep);
}

/* A response that never ends has run into a stream, and no sample has its bytes. */
static void count_stream(struct wl_timing *timing, uint64_t from, uint64_t to)
{
    const struct wl_transcript *transcript = &timing->hindsight.transcript;
    for (size_t i = wl_piece_of_byte(transcript, from);
         i < transcript->piece_count && transcript->pieces[i].to <= to; i++)
        if (!transcript->pieces[i].unasked)
            timing->unasked_bytes += transcript->pieces[i].to - transcript->pieces[i].from;
}

static void emit_shared(struct wl_timing *timing)
{
    struct wl_hindsight *hindsight = &timing->hindsight;
    const struct wl_shared_response *found = &timing->found;
    const struct wl_entry *keys = timing->queue.entries;
    const bool is_timed = found->finding == WL_KEY_TIMED;
    if (is_timed && found->is_solitary && found->is_settled)
        learn_from_solitary(timing, &keys[0]);
    for (size_t i = 0; i < found->entry_count; i++) {
        if (is_timed && (i == 0 || found->effects[i] != WL_NO_BYTE))
            emit_timed(timing, &keys[i], i);
        else
            leave_out(timing, &keys[i], is_timed ? WL_REASON_GARBLED : found->reason);
        if (i == 0 && found->effects[0] != WL_NO_BYTE)
            watch_for_stall(timing, &keys[0]);
    }
    if (is_timed && !found->is_settled)
        count_stream(timing, found->response.first, found->response.last + 1);
    hindsight->start_is_exact = is_timed && found->has_end;
    if (found->effects[0] == WL_NO_BYTE)
        return;
    timing->answered_ns = wl_byte_time_ns(&hindsight->transcript, found->response.last);
    hindsight->given_to = found->response.last + 1;
    forget_before(timing, hindsight->given_to);
}

/* Returns how many entries it has dealt with. */
static size_t decide_key(struct wl_timing *timing, bool last_call)
{
    const struct wl_entry *key = &timing->queue.entries[0];
    if (!key->has_fate)
        return 0;
    if (!wl_entry_has_effect(key)) {
        leave_out(timing, key, WL_REASON_NO_EFFECT);
        return 1;
    }
    wl_find_response(&timing->hindsight, &timing->queue, last_call, &timing->found);
    if (timing->found.finding == WL_KEY_NOT_YET)
        return 0;
    emit_shared(timing);
    timing->hindsight.follows_closely = true;
    return timing->found.entry_count;
}

/* Learns from what came unasked between the two times. A burst that is not over by then is left for
 * the next key, unless no pause ever comes. */
static void listen(struct wl_timing *timing, const struct wl_entry *spell, int64_t to_ns,
                   uint64_t to)
{
    struct wl_hindsight *hindsight = &timing->hindsight;
    struct wl_transcript *transcript = &hindsight->transcript;
    const uint64_t heard_from = wl_first_byte_after(transcript, spell);
    const uint64_t from = heard_from > hindsight->given_to ? heard_from : hindsight->given_to;
    const size_t end = wl_piece_of_byte(transcript, to);
    unsigned drawings = 0;
    int64_t delay_ns = 0;
    wl_background_listened(&hindsight->background, to_ns - spell->time_ns);
    for (size_t at = wl_piece_of_byte(transcript, from), next = 0; at < end; at = next) {
        const size_t burst_end = wl_burst_end(transcript, at);
        next = burst_end < end ? burst_end : end;
        const bool writes =
            transcript->pieces[next - 1].first_mark + transcript->pieces[next - 1].mark_count >
            transcript->pieces[at].first_mark;
        if (writes && drawings++ == 0)
            delay_ns =
                wl_byte_time_ns(transcript, transcript->pieces[at].from) - timing->answered_ns;
        wl_background_learn(&hindsight->background, transcript, at, next);
    }
    if (hindsight->follows_closely)
        warn(timing, "follower",
             wl_advise_on_sequel(&timing->advice, to_ns - timing->answered_ns, drawings, delay_ns));
    warn(timing, "unprompted", wl_advise_on_unasked(&timing->advice, drawings));
    hindsight->follows_closely = false;
    forget_before(timing, to);
}

/* Listening is learnt from once the next key has its fate: by then a drawing that was under way
 * when that key was sent is whole. */
static size_t decide_listening(struct wl_timing *timing)
{
    const struct wl_entry *entries = timing->queue.entries;
    if (timing->queue.count < 2 || (entries[1].kind == WL_ENTRY_KEY && !entries[1].has_fate))
        return 0;
    listen(timing, &entries[0], entries[1].time_ns,
           wl_first_byte_after(&timing->hindsight.transcript, &entries[1]));
    return 1;
}

static void decide(struct wl_timing *timing, bool last_call)
{
    struct wl_key_queue *queue = &timing->queue;
    wl_transcript_complete(&timing->hindsight.transcript);
    for (size_t done = 1; queue->count > 0 && done > 0; wl_key_queue_drop(queue, done)) {
        if (queue->entries[0].kind == WL_ENTRY_KEY) {
            done = decide_key(timing, last_call);
        } else if (queue->entries[0].kind == WL_ENTRY_LISTENING) {
            done = decide_listening(timing);
        } else {
            timing->hindsight.follows_closely = true;
            timing->hindsight.start_is_exact = false;
            done = 1;
        }
    }
}

/* Keeps the transcript short while no key needs it. */
static void digest_idle_output(struct wl_timing *timing)
{
    struct wl_transcript *transcript = &timing->hindsight.transcript;
    struct wl_entry *first = timing->queue.entries;
    const bool is_listening = timing->queue.count == 1 && first->kind == WL_ENTRY_LISTENING;
    if (transcript->to - transcript->from < IDLE_BYTES_KEPT || transcript->piece_count == 0 ||
        (timing->queue.count > 0 && !is_listening))
        return;
    wl_transcript_complete(transcript);
    if (!is_listening) {
        forget_before(timing, transcript->to);
        return;
    }
    const size_t last_burst = wl_burst_start(transcript, transcript->piece_count - 1);
    const uint64_t to =
        transcript->pieces[last_burst > 0 ? last_burst : transcript->piece_count - 1].from;
    const int64_t to_ns = wl_max_ns(wl_byte_time_ns(transcript, to), first->time_ns);
    listen(timing, first, to_ns, to);
    first->time_ns = to_ns;
    first->drawn_to = to;
}

static void take_drawn(struct wl_timing *timing, const struct wl_event *event)
{
    const enum wl_drawn_kind kind = event->drawn.kind;
    if (kind == WL_DRAWN_PRINTED)
        timing->unasked_bytes += event->drawn.to;
    if (!wl_transcript_add(&timing->hindsight.transcript, event))
        wl_host_stalls_add(&timing->host_stalls,
                           (struct wl_host_stall){.to_ns = event->time_ns, .held_line = true});
    digest_idle_output(timing);
    if (kind != WL_DRAWN_PRINTED && kind != WL_DRAWN_AMENDED)
        emit(timing, *event);
}

static void take_note(struct wl_timing *timing, const struct wl_event *event)
{
    const enum wl_key_note_kind kind = event->note.kind;
    if (kind == WL_NOTE_HOST_STALL) {
        wl_host_stalls_add(&timing->host_stalls, event->note.stall);
        return;
    }
    timing->hindsight.now_ns = wl_max_ns(timing->hindsight.now_ns, event->note.time_ns);
    if (kind != WL_NOTE_FLUSH &&
        !wl_key_queue_add(&timing->queue, event, timing->hindsight.transcript.to))
        warn(timing, "memory", wl_phrase("out of memory, so some keys are missing"));
    decide(timing, kind == WL_NOTE_FLUSH);
}

void wl_timing_add(struct wl_timing *timing, const struct wl_event *event, struct wl_sink sink)
{
    timing->sink = sink;
    if (event->kind == WL_EVENT_DRAWN) {
        take_drawn(timing, event);
    } else if (event->kind == WL_EVENT_KEY_NOTE) {
        take_note(timing, event);
    } else if (event->kind == WL_EVENT_SAMPLE) {
        emit_sample(timing, *event);
    } else {
        if (event->kind == WL_EVENT_MARK) {
            wl_background_forget_responses(&timing->hindsight.background);
            timing->waits.count = 0;
            timing->advice.long_pauses = 0;
        }
        emit(timing, *event);
    }
}
