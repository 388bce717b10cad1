#include "receive/receive.h"

#include <string.h>

#include "wirelag/base/text.h"

#define PROFILER_TABLE_NS (100 * WL_MS) /* text this close to a profiler line is a damaged one */
#define HOLD_NS WL_S /* the silence after which a terminal gives up on a synchronized frame */

static void tell(struct wl_receiver *receiver, struct wl_drawn drawn, const char *text, size_t len,
                 int64_t time_ns)
{
    drawn.from = receiver->counts.editor;
    wl_emit(receiver->channel,
            (struct wl_event){WL_EVENT_DRAWN, time_ns, "", "", text, len, .drawn = drawn});
}

static void end_words(struct wl_receiver *receiver)
{
    const uint32_t words = receiver->words;
    bool is_known = false;
    receiver->words = 0;
    for (size_t i = 0; i < WL_UNASKED_WORDS; i++)
        is_known |= receiver->unasked_words[i] == words;
    if (words == 0 || is_known)
        return;
    if (receiver->activity.listening)
        receiver->unasked_words[receiver->unasked_word_count++ % WL_UNASKED_WORDS] = words;
    else
        receiver->asked_words_ns = receiver->activity.drawn_ns;
}

static void follow_words(struct wl_receiver *receiver, uint8_t byte)
{
    receiver->words = (byte >= 'A' ? receiver->words * 31 + byte : receiver->words) | 1U << 31;
    if (byte == '\n')
        end_words(receiver);
}

static void draw(struct wl_receiver *receiver, const struct wl_span *span)
{
    tell(receiver, (struct wl_drawn){WL_DRAWN_BYTES, .starts_burst = span->starts_burst},
         (const char *)span->bytes, span->len, span->time_ns);
    receiver->counts.editor += span->len;
    for (size_t i = 0; i < span->len; i++) {
        if (span->bytes[i] == '\a' && !wl_screen_mid_sequence(receiver->screen))
            receiver->activity.bell_ns = span->time_ns;
        const struct wl_token token = wl_screen_step(receiver->screen, span->bytes[i]);
        receiver->counts.noise += token.kind == WL_TOKEN_NOISE ? 1 : 0;
        wl_activity_byte(&receiver->activity, span->bytes[i], token, span->time_ns);
        if (!receiver->demux.finds_logs)
            follow_words(receiver, span->bytes[i]);
    }
}

bool wl_ends_in_prompt(const struct wl_receiver *receiver, const char *text, size_t len)
{
    const char *prompt = receiver->channel->config->profile->start_at;
    const size_t prompt_len = strlen(prompt);
    while (len > 0 && text[len - 1] == ' ')
        len--;
    return prompt_len > 0 && len >= prompt_len &&
           memcmp(text + len - prompt_len, prompt, prompt_len) == 0;
}

static void emit_line(void *context, const char *line, size_t len)
{
    struct wl_receiver *receiver = context;
    char plain[WL_SPARK_LINE_MAX + 1];
    const size_t plain_len = wl_text_plain(plain, line, len);
    const bool profiler = receiver->text_source == WL_FROM_PROFILER ||
                          wl_spark_resembles(plain, plain_len) ||
                          receiver->text_ns < receiver->profiler_ns + PROFILER_TABLE_NS;
    struct wl_event event =
        wl_event_text(profiler ? WL_EVENT_PROFILER : WL_EVENT_LOG, receiver->text_ns, "", plain);
    event.value_len = plain_len;
    if (wl_ends_in_prompt(receiver, plain, plain_len))
        receiver->prompt_ns = receiver->text_ns;
    if (plain_len > 0)
        wl_emit(receiver->channel, event);
}

static void count_bytes(struct wl_byte_counts *counts, const struct wl_span *span)
{
    counts->total += span->len;
    for (size_t i = 0; i < span->len; i++) {
        const uint8_t low = span->bytes[i] & 0x7f;
        counts->high += span->bytes[i] >> 7;
        counts->odd += (unsigned)__builtin_parity(span->bytes[i]);
        counts->text += (low >= ' ' && low < 0x7f) || (low >= '\a' && low <= '\r') || low == '\033';
    }
}

static void take_span(void *context, const struct wl_span *span)
{
    struct wl_receiver *receiver = context;
    const bool follows_text = receiver->text_source != WL_FROM_EDITOR;
    count_bytes(&receiver->counts, span);
    if (wl_screen_held(receiver->screen) && span->time_ns >= receiver->activity.drawn_ns + HOLD_NS)
        wl_receiver_mend(receiver, WL_DRAWN_RECOVER);
    if (span->source != receiver->text_source)
        wl_spark_split_flush(&receiver->splitter, emit_line, receiver);
    receiver->text_source = span->source;
    if (span->source == WL_FROM_EDITOR) {
        /* Printed text parts two drawings as a pause does. */
        struct wl_span drawing = *span;
        drawing.starts_burst |= follows_text;
        draw(receiver, &drawing);
        return;
    }
    receiver->text_ns = span->time_ns;
    if (span->source == WL_FROM_PROFILER)
        receiver->profiler_ns = span->time_ns;
    tell(receiver, (struct wl_drawn){WL_DRAWN_PRINTED, .to = span->len}, "", 0, span->time_ns);
    wl_spark_split(&receiver->splitter, span->bytes, span->len, emit_line, receiver);
}

static void take_stages(void *context, const char *text)
{
    struct wl_receiver *receiver = context;
    tell(receiver, (struct wl_drawn){.kind = WL_DRAWN_STAGES}, text, strlen(text),
         receiver->activity.drawn_ns);
}

void wl_receiver_add(struct wl_receiver *receiver, const uint8_t *bytes, size_t len, int64_t now_ns)
{
    const int64_t before_ns = receiver->intake.last_ns;
    if (before_ns > receiver->channel->queued_ns && !receiver->activity.listening)
        receiver->longest_pause_ns = wl_max_ns(receiver->longest_pause_ns, now_ns - before_ns);
    wl_activity_read(&receiver->activity, before_ns, now_ns);
    wl_intake_add(&receiver->intake, bytes, len, now_ns);
}

void wl_receive(struct wl_receiver *receiver)
{
    struct wl_channel *channel = receiver->channel;
    const uint64_t editor_bytes = receiver->counts.editor;
    const uint64_t unfamiliar_lines = receiver->demux.unfamiliar_lines;
    receiver->demux.finds_logs = channel->config->profile->screen;
    receiver->stages.sink = (struct wl_stage_sink){take_span, take_stages, receiver};
    wl_intake_drain(&receiver->intake, &receiver->demux, channel->now_ns, wl_cut_stages,
                    &receiver->stages);
    if (channel->now_ns >= receiver->intake.last_ns + receiver->intake.burst_gap_ns) {
        wl_cut_stages(&receiver->stages, NULL);
        end_words(receiver);
        wl_spark_split_flush(&receiver->splitter, emit_line, receiver);
    }
    if (receiver->demux.unfamiliar_lines != unfamiliar_lines)
        receiver->unfamiliar_ns = receiver->text_ns;
    if (receiver->activity.listening && receiver->counts.editor != editor_bytes)
        wl_activity_compare_rows(&receiver->activity, true);

    channel->application_keys = wl_screen_application_keys(receiver->screen);
    uint8_t answers[256];
    const size_t len = wl_screen_take_answers(receiver->screen, answers, sizeof answers);
    if (len > 0 && channel->up)
        wl_send(channel, answers, len);
}

void wl_receiver_listen(struct wl_receiver *receiver, bool listening)
{
    if (listening == receiver->activity.listening)
        return;
    wl_receive(receiver);
    if (listening)
        wl_activity_compare_rows(&receiver->activity, false);
    else
        receiver->longest_pause_ns = 0;
    receiver->activity.listening = listening;
}

void wl_receiver_mend(struct wl_receiver *receiver, enum wl_drawn_kind how)
{
    tell(receiver, (struct wl_drawn){.kind = how}, "", 0, receiver->channel->now_ns);
    if (how == WL_DRAWN_CLEAR)
        wl_screen_clear(receiver->screen);
    else
        wl_screen_recover(receiver->screen, how == WL_DRAWN_RECOVER_ALL);
}

void wl_receiver_amend(struct wl_receiver *receiver, const char *drawing)
{
    tell(receiver, (struct wl_drawn){.kind = WL_DRAWN_AMENDED}, drawing, strlen(drawing),
         receiver->channel->now_ns);
    wl_screen_feed(receiver->screen, (const uint8_t *)drawing, strlen(drawing));
}

void wl_receiver_follow_line(struct wl_receiver *receiver)
{
    const struct wl_link_info *link = &receiver->channel->link;
    wl_intake_set_line(&receiver->intake, &link->line, link->latency_timer_ms);
}

bool wl_receiver_just_looked(const struct wl_receiver *receiver)
{
    return receiver->intake.looked_ns == receiver->channel->now_ns;
}

int64_t wl_last_output_ns(const struct wl_receiver *receiver)
{
    const struct wl_activity *activity = &receiver->activity;
    return activity->is_restless ? activity->foreground_ns : receiver->intake.last_ns;
}

int64_t wl_quiet_at_ns(const struct wl_receiver *receiver, int64_t since_ns, int64_t quiet_ns)
{
    const int64_t quiet_at_ns = wl_max_ns(since_ns, wl_last_output_ns(receiver)) + quiet_ns;
    if (receiver->activity.is_restless)
        return quiet_at_ns;
    if (wl_screen_held(receiver->screen))
        return wl_max_ns(quiet_at_ns, receiver->activity.drawn_ns + HOLD_NS);
    const int64_t look_ns = wl_intake_due_ns(&receiver->intake);
    return look_ns == WL_NEVER ? quiet_at_ns : wl_max_ns(quiet_at_ns, look_ns);
}
