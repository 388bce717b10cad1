/* Takes the board's bytes where they belong: an editor's to the screen and the window, printed text
 * to events, and all of them to the strip. */
#include "state.h"
#include "wirelag/text.h"

#define PROFILER_TABLE_NS (100 * WL_MS) /* text this close to a profiler line is a damaged one */

#define STREAM_NS (250 * WL_MS) /* output that has gone on for longer may never end */

enum { COLUMNS_ALIKE = 8, PLACES_A_ROW = 11 };

static uint32_t scramble(uint32_t value)
{
    struct wl_rng rng = {value};
    return (uint32_t)wl_rng_next(&rng) | 1U;
}

/* What a token adds to a shape. Places on the row being typed on are all alike. Without a screen
 * the words are all that tells one message from another, so there they count, but not numbers. */
static uint32_t shape_of(const struct wl_probe *probe, struct wl_token token)
{
    if (token.kind == WL_TOKEN_GLYPH) {
        const bool counts = !probe->profile->screen && (token.code < '0' || token.code > '9');
        return counts && token.code != ' ' ? scramble(token.code) : 0;
    }
    if (token.kind != WL_TOKEN_MOVE)
        return scramble(token.code);
    if (token.at.row == probe->row.at.row &&
        token.at.column <= probe->row.at.column + probe->row.len + probe->window.count + 1)
        return scramble(UINT32_MAX);
    return scramble(UINT32_C(1) << 24 | (uint32_t)token.at.row << 8 |
                    token.at.column / COLUMNS_ALIKE);
}

static uint64_t place_of(const struct wl_probe *probe, struct wl_token token)
{
    if (token.kind != WL_TOKEN_GLYPH || !probe->profile->screen ||
        token.at.row == probe->row.at.row)
        return 0;
    return UINT64_C(1) << (token.at.row * PLACES_A_ROW + token.at.column / COLUMNS_ALIKE) % 64;
}

static void hear_editor(struct wl_probe *probe, const struct wl_span *span)
{
    probe->handshake.editor_bytes += span->len;
    for (size_t i = 0; i < span->len; i++) {
        wl_strip_bytes(&probe->strip, 1, span->time_ns, !wl_screen_mid_sequence(probe->screen));
        const struct wl_token token = wl_screen_step(probe->screen, span->bytes[i]);
        if (token.kind == WL_TOKEN_NONE)
            continue;
        if (token.kind == WL_TOKEN_NOISE) {
            probe->handshake.noise_bytes++;
            probe->window.noise_bytes++;
        }
        wl_strip_token(&probe->strip, shape_of(probe, token), place_of(probe, token));
        if (probe->window.count > 0)
            wl_window_token(probe, token, span->time_ns);
    }
}

static void hear_line(void *context, const char *line, size_t len)
{
    struct wl_probe *probe = context;
    char plain[WL_SPARK_LINE_MAX + 1];
    const size_t plain_len = wl_text_plain(plain, line, len);
    const bool profiler = probe->text_source == WL_FROM_PROFILER ||
                          wl_spark_resembles(plain, plain_len) ||
                          probe->text_ns < probe->profiler_ns + PROFILER_TABLE_NS;
    struct wl_event event =
        wl_event_text(profiler ? WL_EVENT_PROFILER : WL_EVENT_LOG, probe->text_ns, "", plain);
    event.value_len = plain_len;
    if (plain_len > 0)
        wl_emit(probe, event);
}

static void hear_span(void *context, const struct wl_span *span)
{
    struct wl_probe *probe = context;
    wl_strip_span(&probe->strip, span, wl_screen_mid_sequence(probe->screen));
    if (span->source != probe->text_source)
        wl_spark_split_flush(&probe->splitter, hear_line, probe);
    probe->text_source = span->source;
    if (span->source == WL_FROM_EDITOR) {
        hear_editor(probe, span);
        return;
    }
    probe->text_ns = span->time_ns;
    if (span->source == WL_FROM_PROFILER)
        probe->profiler_ns = span->time_ns;
    wl_strip_bytes(&probe->strip, span->len, span->time_ns, true);
    wl_spark_split(&probe->splitter, span->bytes, span->len, hear_line, probe);
}

static void answer_queries(struct wl_probe *probe)
{
    uint8_t answers[256];
    const size_t len = wl_screen_take_answers(probe->screen, answers, sizeof answers);
    if (len > 0 && probe->link_up && probe->profile->screen)
        wl_send(probe, answers, len);
}

void wl_hear(struct wl_probe *probe, int64_t now_ns, bool afresh)
{
    probe->sieve.finds_logs = probe->profile->screen;
    wl_intake_drain(&probe->intake, &probe->sieve, now_ns, hear_span, probe);
    const bool paused = now_ns >= probe->intake.last_ns + probe->intake.burst_gap_ns;
    if (paused)
        wl_spark_split_flush(&probe->splitter, hear_line, probe);
    answer_queries(probe);
    if (probe->window.count > 0)
        wl_window_look(probe);
    if (probe->window.open || !(paused || afresh || probe->strip.count > WL_STRIP_PIECES / 2))
        return;
    /* A late answer is no habit of the board's. */
    for (size_t i = 0; probe->listening && i < probe->strip.count; i++)
        if (!probe->strip.pieces[i].draws_key)
            wl_advise_on_stray(probe, &probe->strip.pieces[i]);
    wl_strip_clear(&probe->strip);
}

void wl_hear_before_key(struct wl_probe *probe, int64_t now_ns)
{
    wl_hear(probe, now_ns, false);
    if (probe->strip.count > 0 && now_ns - probe->strip.pieces[0].first_ns > STREAM_NS)
        wl_hear(probe, now_ns, true);
}
