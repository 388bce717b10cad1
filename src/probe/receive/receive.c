#include "receive/receive.h"

#include <string.h>

#include "wirelag/base/rng.h"
#include "wirelag/base/text.h"

#define PROFILER_TABLE_NS (100 * WL_MS) /* text this close to a profiler line is a damaged one */
#define HOLD_NS WL_S /* the silence after which a terminal gives up on a synchronized frame */

enum { COLUMNS_ALIKE = 8, PLACES_A_ROW = 11, EARLY_ANSWERS_MIN = 3 };

static uint32_t scramble(uint32_t value)
{
    struct wl_rng rng = {value};
    return (uint32_t)wl_rng_next(&rng) | 1U;
}

/* What a token adds to a signature. Without a screen only the words tell one message from another,
 * so there they count, but numbers do not. */
static uint32_t signature_of(const struct wl_receiver *receiver, struct wl_token token)
{
    if (token.kind == WL_TOKEN_GLYPH) {
        const bool counts = !receiver->has_screen && (token.code < '0' || token.code > '9');
        return counts && token.code != ' ' ? scramble(token.code) : 0;
    }
    if (token.kind != WL_TOKEN_MOVE)
        return scramble(token.code);
    if (token.at.row == receiver->typed_end.row && token.at.column <= receiver->typed_end.column)
        return scramble(UINT32_MAX);
    return scramble(UINT32_C(1) << 24 | (uint32_t)token.at.row << 8 |
                    token.at.column / COLUMNS_ALIKE);
}

static uint64_t place_of(const struct wl_receiver *receiver, struct wl_token token)
{
    if (token.kind != WL_TOKEN_GLYPH || !receiver->has_screen ||
        token.at.row == receiver->typed_end.row)
        return 0;
    return UINT64_C(1) << (token.at.row * PLACES_A_ROW + token.at.column / COLUMNS_ALIKE) % 64;
}

static void tell(struct wl_receiver *receiver, struct wl_drawn drawn, const char *text, size_t len)
{
    if (receiver->channel->config->report_drawn)
        wl_emit(receiver->channel, (struct wl_event){WL_EVENT_DRAWN, receiver->drawn_ns, "", "",
                                                     text, len, .drawn = drawn});
}

static void draw(struct wl_receiver *receiver, const struct wl_span *span)
{
    struct wl_chunk_list *list = &receiver->list;
    receiver->drawn_ns = span->time_ns;
    tell(receiver, (struct wl_drawn){WL_DRAWN_BYTES, receiver->counts.editor, 0, false},
         (const char *)span->bytes, span->len);
    receiver->counts.editor += span->len;
    for (size_t i = 0; i < span->len; i++) {
        wl_chunk_list_bytes(list, 1, span->time_ns, !wl_screen_mid_sequence(receiver->screen));
        const struct wl_token token = wl_screen_step(receiver->screen, span->bytes[i]);
        if (token.kind == WL_TOKEN_NONE)
            continue;
        receiver->counts.noise += token.kind == WL_TOKEN_NOISE ? 1 : 0;
        receiver->full_screen |= token.kind == WL_TOKEN_MOVE &&
                                 token.at.row + token.at.column > 0 &&
                                 strchr("Hd", span->bytes[i]) != NULL;
        wl_chunk_list_token(list, signature_of(receiver, token), place_of(receiver, token));
        receiver->saw(receiver->watcher, token, span->time_ns);
    }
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
    struct wl_screen *screen = receiver->screen;
    count_bytes(&receiver->counts, span);
    if (wl_screen_held(screen) && span->time_ns >= receiver->drawn_ns + HOLD_NS)
        wl_receiver_mend(receiver, WL_DRAWN_RECOVER);
    wl_chunk_list_span(&receiver->list, span,
                       wl_screen_mid_sequence(screen) || wl_screen_held(screen));
    if (span->source != receiver->text_source)
        wl_spark_split_flush(&receiver->splitter, emit_line, receiver);
    receiver->text_source = span->source;
    if (span->source == WL_FROM_EDITOR) {
        draw(receiver, span);
        return;
    }
    receiver->text_ns = span->time_ns;
    if (span->source == WL_FROM_PROFILER)
        receiver->profiler_ns = span->time_ns;
    wl_chunk_list_bytes(&receiver->list, span->len, span->time_ns, true);
    wl_spark_split(&receiver->splitter, span->bytes, span->len, emit_line, receiver);
}

static void take_stages(void *context, const char *text)
{
    struct wl_receiver *receiver = context;
    tell(receiver, (struct wl_drawn){WL_DRAWN_STAGES, receiver->counts.editor, 0, false}, text,
         strlen(text));
}

void wl_receive(struct wl_receiver *receiver, struct wl_position typed_end)
{
    struct wl_channel *channel = receiver->channel;
    receiver->typed_end = typed_end;
    receiver->demux.finds_logs = receiver->has_screen = channel->config->profile->screen;
    receiver->stages.sink = (struct wl_stage_sink){take_span, take_stages, receiver};
    wl_intake_drain(&receiver->intake, &receiver->demux, channel->now_ns, wl_cut_stages,
                    &receiver->stages);
    if (wl_receiver_paused(receiver)) {
        wl_cut_stages(&receiver->stages, NULL);
        wl_spark_split_flush(&receiver->splitter, emit_line, receiver);
    }

    channel->application_keys = wl_screen_application_keys(receiver->screen);
    uint8_t answers[256];
    const size_t len = wl_screen_take_answers(receiver->screen, answers, sizeof answers);
    if (len > 0 && channel->up)
        wl_send(channel, answers, len);
}

void wl_receiver_mend(struct wl_receiver *receiver, enum wl_drawn_kind how)
{
    tell(receiver, (struct wl_drawn){how, receiver->counts.editor, 0, false}, "", 0);
    if (how == WL_DRAWN_CLEAR)
        wl_screen_clear(receiver->screen);
    else
        wl_screen_recover(receiver->screen, how == WL_DRAWN_RECOVER_ALL);
}

void wl_receiver_tell_parts(struct wl_receiver *receiver, size_t from, size_t to)
{
    const struct wl_chunk *chunks = receiver->list.chunks;
    uint64_t at = receiver->counts.editor;
    for (size_t i = from; i < receiver->list.count; i++)
        at -= chunks[i].source == WL_FROM_EDITOR ? chunks[i].bytes : 0;
    for (size_t i = from; i < to; i++) {
        const uint32_t len = chunks[i].source == WL_FROM_EDITOR ? chunks[i].bytes : 0;
        if (len > 0 && wl_response_has(&receiver->background, &chunks[i]))
            tell(receiver, (struct wl_drawn){WL_DRAWN_PART, at, at + len, false}, "", 0);
        at += len;
    }
    tell(receiver, (struct wl_drawn){WL_DRAWN_PART, at, at, false}, "", 0);
}

void wl_receiver_follow_line(struct wl_receiver *receiver)
{
    struct wl_line line = receiver->channel->link.line;
    line.baud = receiver->unpaced ? 0 : line.baud;
    wl_intake_set_line(&receiver->intake, &line, receiver->channel->link.latency_timer_ms);
}

/* No adapter, network or stall can make an answer early. Only other output that is taken for part
 * of it can, so a few such answers among many prove nothing. */
void wl_receiver_check_pace(struct wl_receiver *receiver, uint32_t bytes, int64_t took_ns)
{
    struct wl_channel *channel = receiver->channel;
    const int64_t wire_ns = bytes * receiver->intake.byte_ns;
    const bool chatty = wl_background_chatty(&receiver->background, channel->now_ns);
    receiver->answers++;
    if (wire_ns - wire_ns / 10 <= took_ns + (chatty ? receiver->intake.burst_gap_ns : 0) ||
        ++receiver->early_answers < EARLY_ANSWERS_MIN + receiver->answers / 50)
        return;
    receiver->unpaced = true;
    wl_receiver_follow_line(receiver);
    wl_emit_message(channel, WL_EVENT_META, WL_META_PACED, "no");
    wl_emit_warning(channel, "unpaced",
                    "answers come faster than %u baud allows (%u bytes in %.1f ms), as over native "
                    "USB or from an emulator, so the rate means nothing here and there are no wire "
                    "figures",
                    channel->link.line.baud, bytes, (double)took_ns / (double)WL_MS);
}

bool wl_receiver_paused(const struct wl_receiver *receiver)
{
    return receiver->channel->now_ns >= receiver->intake.last_ns + receiver->intake.burst_gap_ns;
}

bool wl_receiver_just_looked(const struct wl_receiver *receiver)
{
    return receiver->intake.looked_ns == receiver->channel->now_ns;
}

int64_t wl_quiet_at_ns(const struct wl_receiver *receiver, int64_t since_ns, int64_t quiet_ns)
{
    int64_t quiet_at_ns = wl_max_ns(since_ns, receiver->intake.last_ns) + quiet_ns;
    if (wl_screen_held(receiver->screen))
        quiet_at_ns = wl_max_ns(quiet_at_ns, receiver->drawn_ns + HOLD_NS);
    const int64_t look_ns = wl_intake_due_ns(&receiver->intake);
    return look_ns == WL_NEVER ? quiet_at_ns : wl_max_ns(quiet_at_ns, look_ns);
}
