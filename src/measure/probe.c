/* The probe's face: input, orders and the tick that runs its stages. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "state.h"

#define OUTBOX_RETRY_NS (5 * WL_MS)
#define PATIENCE_MIN_NS (500 * WL_MS)

struct wl_probe *wl_probe_new(const struct wl_measure_config *config, struct wl_probe_io io)
{
    struct wl_probe *probe = calloc(1, sizeof *probe);
    if (probe == NULL)
        return NULL;
    probe->screen = wl_screen_new(config->columns, config->rows);
    probe->before = calloc((size_t)config->columns * config->rows, sizeof *probe->before);
    if (probe->screen == NULL || probe->before == NULL) {
        wl_probe_free(probe);
        return NULL;
    }
    probe->config = config;
    probe->profile = config->profile;
    probe->io = io;
    probe->stage = wl_plan;
    probe->row.screen = probe->screen;
    wl_tempo_init(&probe->tempo, config);
    return probe;
}

void wl_probe_free(struct wl_probe *probe)
{
    if (probe == NULL)
        return;
    wl_screen_free(probe->screen);
    free(probe->before);
    free(probe);
}

size_t wl_probe_size_bytes(void)
{
    return sizeof(struct wl_probe);
}

int64_t wl_go(struct wl_probe *probe, wl_stage_fn *stage, int64_t now_ns)
{
    probe->stage = stage;
    probe->stage_ns = now_ns;
    probe->listening = false;
    return WL_AGAIN;
}

void wl_emit(struct wl_probe *probe, struct wl_event event)
{
    event.time_ns -= probe->config->start_ns;
    probe->io.emit(probe->io.context, &event);
}

void wl_say(struct wl_probe *probe, enum wl_event_kind kind, const char *name, const char *format,
            ...)
{
    char text[400];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    wl_emit(probe, wl_event_text(kind, probe->tick_ns, name, text));
}

static void report_bytes(struct wl_probe *probe, enum wl_event_kind kind, const uint8_t *bytes,
                         size_t len, int64_t time_ns)
{
    if (!probe->config->report_bytes || len == 0)
        return;
    struct wl_event event = wl_event_text(kind, time_ns, "", "");
    event.value = (const char *)bytes;
    event.value_len = len;
    wl_emit(probe, event);
}

void wl_send(struct wl_probe *probe, const uint8_t *bytes, size_t len)
{
    /* A board that has left this much unread will not miss more. */
    if (len <= sizeof probe->outbox - probe->outbox_len) {
        memcpy(probe->outbox + probe->outbox_len, bytes, len);
        probe->outbox_len += len;
    }
    probe->written_ns = probe->tick_ns;
}

void wl_probe_flush(struct wl_probe *probe)
{
    if (probe->outbox_len > 0 && probe->taken_len == 0)
        probe->taken_len = probe->io.write(probe->io.context, probe->outbox, probe->outbox_len,
                                           &probe->flushed_ns);
}

/* What a write leaves to be done waits until now, out of the way of a quick answer. */
static void finish_flush(struct wl_probe *probe)
{
    struct wl_window *window = &probe->window;
    for (size_t i = window->count; i > 0 && !window->keys[i - 1].stamped; i--) {
        struct wl_key *key = &window->keys[i - 1];
        key->sent_ns = wl_max_ns(key->sent_ns, probe->flushed_ns);
        key->stamped = probe->flushed_ns == key->sent_ns;
        probe->typist.last_sent_ns =
            key->role == WL_KEY_CHORE ? probe->typist.last_sent_ns : key->sent_ns;
    }
    if (probe->taken_len == 0)
        return;
    report_bytes(probe, WL_EVENT_TX, probe->outbox, probe->taken_len, probe->flushed_ns);
    probe->outbox_len -= probe->taken_len;
    memmove(probe->outbox, probe->outbox + probe->taken_len, probe->outbox_len);
    probe->taken_len = 0;
}

int64_t wl_quiet_at_ns(const struct wl_probe *probe, int64_t since_ns, int64_t quiet_ns)
{
    const int64_t quiet_at_ns = wl_max_ns(since_ns, probe->intake.last_ns) + quiet_ns;
    const int64_t look_ns = wl_intake_due_ns(&probe->intake);
    return look_ns == WL_NEVER ? quiet_at_ns : wl_max_ns(quiet_at_ns, look_ns);
}

int64_t wl_patience_ns(const struct wl_probe *probe)
{
    if (probe->goal == WL_GOAL_STOP)
        return PATIENCE_MIN_NS + 2 * wl_tempo_typical_ns(&probe->tempo);
    return wl_max_ns(probe->config->timeout_ns, PATIENCE_MIN_NS);
}

static void start_over(struct wl_probe *probe, int64_t now_ns)
{
    finish_flush(probe);
    probe->tick_ns = now_ns;
    wl_hear(probe, now_ns, true);
    wl_judge_all(probe, WL_OUTCOME_UNKNOWN);
    probe->inserted = false;
    probe->entered = false;
    probe->no_editor = false;
    probe->outbox_len = 0;
    if (probe->gauges.phase != WL_PHASE_STOPPED)
        wl_go(probe, wl_plan, now_ns);
}

void wl_probe_link_up(struct wl_probe *probe, const struct wl_link_info *info, int64_t now_ns)
{
    start_over(probe, now_ns);
    probe->link_up = true;
    probe->line = info->line;
    probe->latency_timer_ms = info->latency_timer_ms;
    wl_intake_set_line(&probe->intake, &info->line, info->latency_timer_ms);
}

void wl_probe_link_down(struct wl_probe *probe, int64_t now_ns)
{
    start_over(probe, now_ns);
    probe->link_up = false;
}

void wl_probe_stalled(struct wl_probe *probe, int64_t duration_ns, int64_t now_ns)
{
    probe->tick_ns = now_ns;
    probe->stage_ns += duration_ns;
    probe->eraser.progress_ns += duration_ns;
    probe->typist.span_start_ns += duration_ns;
    probe->typist.on_schedule = false;
    if (!probe->window.open)
        return;
    probe->window.spoiled = true;
    wl_say(probe, WL_EVENT_WARNING, "host",
           "wirelag was kept from running for %lld ms; keys in flight then count as unknown",
           (long long)(duration_ns / WL_MS));
}

static bool take_order(struct wl_probe *probe, const struct wl_order *order)
{
    switch (order->kind) {
    case WL_ORDER_MEASURE:
        probe->next_block = *order;
        probe->has_next_block = true;
        probe->goal = WL_GOAL_MEASURE;
        return true;
    case WL_ORDER_RESUME:
        probe->goal = WL_GOAL_MEASURE;
        return true;
    case WL_ORDER_PAUSE:
        probe->goal = WL_GOAL_PAUSE;
        return true;
    case WL_ORDER_KNOB:
        probe->knob = (struct wl_knob_turn){.order = *order};
        probe->goal = WL_GOAL_KNOB;
        return true;
    case WL_ORDER_PASSTHROUGH:
        probe->goal = WL_GOAL_PASSTHROUGH;
        return true;
    case WL_ORDER_RELEASE:
        probe->release_id = order->id;
        probe->goal = WL_GOAL_RELEASE;
        return true;
    default:
        return false;
    }
}

bool wl_probe_order(struct wl_probe *probe, const struct wl_order *order, int64_t now_ns)
{
    probe->tick_ns = now_ns;
    if (probe->goal == WL_GOAL_STOP)
        return true;
    if (order->kind == WL_ORDER_STOP) {
        probe->goal = WL_GOAL_STOP;
        probe->gauges.phase = WL_PHASE_STOPPING;
        probe->stop_ns = now_ns;
        return true;
    }
    if (order->kind == WL_ORDER_TYPE) {
        const bool passing = probe->gauges.phase == WL_PHASE_PASSTHROUGH;
        if (passing)
            wl_send(probe, order->keys.bytes, order->keys.len);
        return passing || probe->goal != WL_GOAL_PASSTHROUGH || !probe->link_up;
    }
    if (probe->goal == WL_GOAL_KNOB && probe->link_up)
        return false;
    if (probe->goal == WL_GOAL_KNOB)
        wl_knob_fail(probe, "the board did not come back", now_ns);
    if (take_order(probe, order)) {
        probe->no_editor = false;
        probe->handshake.fruitless = 0;
    }
    return true;
}

void wl_probe_input(struct wl_probe *probe, const uint8_t *bytes, size_t len, int64_t now_ns)
{
    finish_flush(probe);
    wl_intake_add(&probe->intake, bytes, len, now_ns);
    report_bytes(probe, WL_EVENT_RX, bytes, len, now_ns);
}

int64_t wl_probe_tick(struct wl_probe *probe, int64_t now_ns)
{
    if (probe->listening)
        wl_habits_listened(&probe->habits, now_ns - probe->tick_ns);
    probe->tick_ns = now_ns;
    finish_flush(probe);
    const bool backed_up = probe->outbox_len > 0;
    if (now_ns >= wl_intake_due_ns(&probe->intake))
        wl_hear(probe, now_ns, false);

    int64_t wake_ns = WL_AGAIN;
    while (wake_ns == WL_AGAIN)
        wake_ns = probe->stage(probe, now_ns);
    /* After a key, the next tick is never far off; after other bytes it may be. */
    if (backed_up || (probe->outbox_len > 0 && !probe->window.open))
        wake_ns = wl_min_ns(wake_ns, now_ns + OUTBOX_RETRY_NS);
    return wl_min_ns(wake_ns, wl_intake_due_ns(&probe->intake));
}

struct wl_gauges wl_probe_gauges(const struct wl_probe *probe)
{
    return probe->gauges;
}

bool wl_probe_timing(const struct wl_probe *probe)
{
    const struct wl_window *window = &probe->window;
    return window->open && window->keys[window->count - 1].role != WL_KEY_CHORE;
}
