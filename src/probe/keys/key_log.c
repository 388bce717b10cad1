#include "keys/key_log.h"

#include <assert.h>

struct wl_sample wl_blank_sample(const struct wl_channel *channel, enum wl_workload workload)
{
    const struct wl_line *line = &channel->link.line;
    return (struct wl_sample){
        .rtt_ns = WL_NO_TIME,
        .visible_ns = WL_NO_TIME,
        .settle_ns = WL_NO_TIME,
        .baud = line->baud,
        .frame_bits = line->baud != 0 ? wl_line_frame_bits(line) : 0,
        .outcome = WL_OUTCOME_OK,
        .workload = workload,
        .cells_changed = UINT16_MAX,
    };
}

static void note(struct wl_key_log *log, struct wl_key_note note, const uint8_t *bytes, size_t len)
{
    struct wl_event event = wl_event_text(WL_EVENT_KEY_NOTE, log->channel->now_ns, "", "");
    event.value = (const char *)bytes;
    event.value_len = len;
    wl_emit_note(log->channel, event, note);
}

struct wl_key *wl_key_log_add(struct wl_key_log *log, const struct wl_key *key,
                              const uint8_t *bytes, size_t len)
{
    wl_receiver_listen(log->receiver, false);
    log->listening = log->is_flushed = false;
    log->awaits_sample = key != NULL && key->role != WL_KEY_SETUP;
    if (key == NULL) {
        note(log, (struct wl_key_note){.kind = WL_NOTE_SENT}, bytes, 0);
        return NULL;
    }
    struct wl_key *added = &log->keys[++log->count % WL_OPEN_KEYS_MAX];
    wl_key_resolve(log, added, WL_OUTCOME_UNKNOWN, WL_REASON_OVERLAP);
    *added = *key;
    added->number = log->count;
    added->is_open = true;
    added->is_stamped = false;
    added->sent_ns = log->channel->now_ns;
    added->sent_bytes = (uint32_t)(log->channel->outbox_len + len);
    log->open_count++;
    note(log, (struct wl_key_note){WL_NOTE_SENT, .number = added->number}, bytes, len);
    return added;
}

void wl_key_log_add_lost(struct wl_key_log *log, enum wl_workload workload, uint8_t letter,
                         int64_t sent_ns, size_t sent_bytes)
{
    struct wl_key *key = wl_key_log_add(
        log, &(struct wl_key){WL_KEY_SAMPLE, workload, .due_ns = sent_ns}, &letter, 1);
    key->sent_ns = sent_ns;
    key->is_stamped = true;
    key->sent_bytes = (uint32_t)sent_bytes;
    wl_key_resolve(log, key, WL_OUTCOME_LOST, WL_REASON_NONE);
}

void wl_key_log_stamp(struct wl_key_log *log)
{
    const int64_t flushed_ns = log->channel->flushed_ns;
    for (uint64_t number = log->count; number > 0 && number + WL_OPEN_KEYS_MAX > log->count;
         number--) {
        struct wl_key *key = &log->keys[number % WL_OPEN_KEYS_MAX];
        if (key->is_stamped || flushed_ns < key->sent_ns)
            break;
        key->sent_ns = flushed_ns;
        key->is_stamped = true;
        if (key->role != WL_KEY_SETUP)
            log->sample_sent_ns = flushed_ns;
    }
}

void wl_key_log_count_span(struct wl_key_log *log, bool on, int64_t delay_ns)
{
    const struct wl_channel *channel = log->channel;
    if (log->span_runs)
        log->span_ns += wl_max_ns(channel->now_ns - wl_started_ns(channel, log->span_start), 0);
    log->span_runs = on;
    log->span_start = wl_timer_start(channel);
    log->span_start.running_ns += delay_ns;
}

static struct wl_sample sample_of(struct wl_key_log *log, const struct wl_key *key)
{
    struct wl_sample sample = wl_blank_sample(log->channel, key->workload);
    if (key->role == WL_KEY_SETUP)
        return sample;
    wl_key_log_count_span(log, log->span_runs, 0);
    sample.lag_ns = wl_max_ns(key->sent_ns - key->due_ns, 0);
    if (key->tag.number > 0)
        sample.workload = key->tag.workload;
    sample.key_kind = key->tag.kind;
    sample.key_number = key->tag.number;
    sample.ends_phrase = key->tag.ends_phrase;
    sample.from_due = key->scheduled;
    sample.span_ns = log->span_ns;
    sample.sent_bytes = key->sent_bytes;
    sample.redraw_us = log->redraw_us;
    sample.held_us = log->held_us;
    log->span_ns = log->redraw_us = log->held_us = 0;
    if (log->channel->config->profile->screen) {
        sample.cursor_row = (uint8_t)(key->caret.row + 1);
        sample.cursor_column = (uint16_t)(key->caret.column + 1);
    }
    return sample;
}

void wl_key_resolve(struct wl_key_log *log, struct wl_key *key, enum wl_outcome outcome,
                    enum wl_reason reason)
{
    if (key == NULL || !key->is_open)
        return;
    assert(log->open_count > 0);
    key->is_open = false;
    log->open_count--;
    log->shown_samples += key->role != WL_KEY_SETUP && outcome == WL_OUTCOME_OK;
    struct wl_event event =
        wl_event_text(WL_EVENT_KEY_NOTE, key->sent_ns, wl_reason_name(reason), "");
    event.segment = log->label;
    event.sample = sample_of(log, key);
    event.sample.outcome = outcome;
    wl_emit_note(log->channel, event,
                 (struct wl_key_note){WL_NOTE_FATE, .number = key->number, .role = key->role,
                                      .effect = key->effect, .quiet_ns = log->quiet_ns});
}

void wl_key_log_abandon(struct wl_key_log *log, enum wl_outcome outcome, enum wl_reason reason)
{
    for (uint64_t i = 1; i <= WL_OPEN_KEYS_MAX && log->open_count > 0; i++)
        wl_key_resolve(log, &log->keys[(log->count + i) % WL_OPEN_KEYS_MAX], outcome, reason);
}

void wl_key_log_listen(struct wl_key_log *log)
{
    if (log->listening || log->open_count > 0)
        return;
    wl_receive(log->receiver);
    wl_receiver_listen(log->receiver, true);
    log->listening = true;
    note(log, (struct wl_key_note){.kind = WL_NOTE_LISTENING}, (const uint8_t *)"", 0);
}

void wl_key_log_flush(struct wl_key_log *log)
{
    if (!log->is_flushed)
        note(log, (struct wl_key_note){.kind = WL_NOTE_FLUSH}, (const uint8_t *)"", 0);
    log->is_flushed = true;
    log->awaits_sample = false;
}
