/* The firmware's one loop, as timed events: take a key, think, wait for a frame, send it. */
#include "board.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define GREETING_DELAY_NS (100 * WL_MS)
#define BAUD_CHANGE_DELAY_NS (500 * WL_MS)
#define PROFILER_DELAY_NS WL_S
#define PROFILER_STEP_NS (650 * WL_MS)

enum activity { BOOTING, IDLE, SLEEPING, THINKING, SENDING };

/* What became of a key on the board. */
struct stamps {
    int64_t arrived_ns;
    int64_t taken_ns;
    int64_t handled_ns;
};

struct wl_sim {
    struct wl_sim_config config;
    struct wl_sim_counters counters;
    int64_t now_ns; /* everything up to here has happened */
    int64_t started_ns;

    enum activity activity;
    int64_t busy_until_ns; /* WL_NEVER while idle, as is each time below while nothing is due */
    int64_t frame_due_ns;
    int64_t redraw_due_ns; /* or at the next key */
    int64_t clock_due_ns;
    int64_t frame_began_ns;
    int64_t rested_ns; /* when it last ran out of work or ended a frame */
    bool awake;        /* its sleep is over, and it has not rested since */

    struct wl_uart_flight key; /* the one being thought about */
    int64_t thought_ns;        /* in all; it is no pause between the bytes of a key */
    size_t undrawn_keys;
    int64_t taken_ns;       /* of that key */
    struct stamps answered; /* of the first key that the next frame shows */
    bool answered_is_whole; /* it was no first part of an escape sequence */
    uint64_t characters;    /* counted towards `drop` */
    int64_t profiler_started_ns;
    size_t profiler_message; /* the next one */

    struct wl_editor editor;
    struct wl_picture shown;
    struct wl_uart uart;
};

static bool is_paced_by(const struct wl_sim *sim, enum wl_sim_pacing pacing)
{
    return sim->config.fps > 0 && sim->config.pacing == pacing;
}

static int64_t next_frame_ns(const struct wl_sim *sim)
{
    int64_t fps = sim->config.fps;
    if (is_paced_by(sim, WL_SIM_THROTTLE))
        return wl_max_ns(sim->now_ns, sim->frame_began_ns + WL_S / fps);
    if (!is_paced_by(sim, WL_SIM_TICK))
        return sim->now_ns;
    /* The tick runs from the board's start, whatever is or is not drawn. */
    int64_t into_second_ns = (sim->now_ns - sim->started_ns) % WL_S;
    int64_t tick = into_second_ns * fps / WL_S;
    while (tick * WL_S / fps <= into_second_ns)
        tick++;
    return sim->now_ns - into_second_ns + tick * WL_S / fps;
}

static void want_frame(struct wl_sim *sim)
{
    sim->frame_due_ns = wl_min_ns(sim->frame_due_ns, next_frame_ns(sim));
}

static void want_redraw(struct wl_sim *sim)
{
    sim->shown.valid = false;
    sim->redraw_due_ns = WL_NEVER;
    want_frame(sim);
}

static void wind_clock(struct wl_sim *sim)
{
    int64_t period_ns = sim->config.clock_ns;
    sim->clock_due_ns = period_ns == 0
                            ? WL_NEVER
                            : sim->now_ns + period_ns - (sim->now_ns - sim->started_ns) % period_ns;
}

static void start_profiler(struct wl_sim *sim)
{
    sim->profiler_started_ns = wl_max_ns(sim->now_ns, sim->started_ns) + PROFILER_DELAY_NS;
    sim->profiler_message = 0;
}

static int64_t profiler_due_ns(const struct wl_sim *sim)
{
    if (sim->profiler_message == WL_SIM_PROFILER_MESSAGES || !sim->config.profiler)
        return WL_NEVER;
    return sim->profiler_started_ns + (int64_t)sim->profiler_message * PROFILER_STEP_NS;
}

static void run_command(struct wl_sim *sim)
{
    bool had_profiler = sim->config.profiler;
    wl_sim_command(&sim->config, sim->editor.command, sim->editor.message,
                   sizeof sim->editor.message);
    wind_clock(sim);
    if (sim->config.profiler && !had_profiler)
        start_profiler(sim);
    sim->frame_due_ns = WL_NEVER; /* the tick may have changed */
    if (sim->config.line.baud == sim->uart.line.baud) {
        want_frame(sim);
        return;
    }
    /* Keep quiet until the host has had time to follow, or shows by a key that it has. */
    wl_uart_set_line(&sim->uart, sim->config.line);
    sim->redraw_due_ns = sim->now_ns + BAUD_CHANGE_DELAY_NS;
}

static void handle_key(struct wl_sim *sim)
{
    if (sim->config.drop > 0 && wl_editor_would_insert(&sim->editor, sim->key.byte) &&
        ++sim->characters % sim->config.drop == 0) {
        sim->counters.dropped++;
        return;
    }
    sim->counters.keys++;
    enum wl_editor_effect effect =
        wl_editor_key(&sim->editor, sim->now_ns - sim->thought_ns, sim->key.byte);
    sim->undrawn_keys += effect != WL_EDITOR_NOTHING;
    if (!sim->answered_is_whole) {
        sim->answered = (struct stamps){sim->key.arrival_ns, sim->taken_ns, sim->now_ns};
        sim->answered_is_whole = sim->undrawn_keys > 0 && sim->editor.escape == WL_ESCAPE_NONE;
    }
    if (effect == WL_EDITOR_REDRAW || sim->redraw_due_ns != WL_NEVER)
        want_redraw(sim);
    if (effect == WL_EDITOR_CHANGED)
        want_frame(sim);
    else if (effect == WL_EDITOR_RUN)
        run_command(sim);
}

static void send(struct wl_sim *sim, size_t len)
{
    sim->activity = SENDING;
    sim->busy_until_ns = wl_uart_send(&sim->uart, sim->now_ns, len, sim->config.buffer_bytes);
}

static void send_frame(struct wl_sim *sim)
{
    const int64_t clock_ns =
        sim->config.clock_ns == 0 ? 0 : sim->clock_due_ns - sim->config.clock_ns - sim->started_ns;
    size_t len = wl_paint_frame(&sim->shown, &sim->editor, &sim->config, clock_ns, sim->uart.tx);
    sim->counters.frames += len > 0;
    if (len > 0)
        sim->frame_began_ns = sim->now_ns;
    const struct stamps *key = &sim->answered;
    if (len > 0 && sim->config.stages && sim->undrawn_keys > 0)
        len += (size_t)snprintf(
            sim->uart.tx + len, sizeof sim->uart.tx - len,
            "\033_wirelag;queue=%" PRId64 ";edit=%" PRId64 ";wait=%" PRId64 "\033\\",
            (key->taken_ns - key->arrived_ns) / WL_US, (key->handled_ns - key->taken_ns) / WL_US,
            (sim->now_ns - key->handled_ns) / WL_US);
    sim->answered_is_whole = false;
    sim->frame_due_ns = WL_NEVER;
    sim->undrawn_keys = 0;
    send(sim, len);
}

static void send_profiler_message(struct wl_sim *sim)
{
    send(sim, wl_sim_profiler_message(sim->config.seed, sim->profiler_message++, sim->uart.tx,
                                      sizeof sim->uart.tx));
    if (sim->profiler_message == WL_SIM_PROFILER_MESSAGES)
        sim->redraw_due_ns = sim->busy_until_ns;
}

/* With no tick to wait for, coalescing means to use up the input first; but not for ever. */
static bool frame_yields_to_input(const struct wl_sim *sim)
{
    return sim->config.coalesce && !is_paced_by(sim, WL_SIM_TICK) && sim->uart.rx_fetched > 0 &&
           sim->undrawn_keys < WL_UART_INPUT_BYTES;
}

/* After Escape it waits for long enough to see whether the rest of a sequence follows. */
static void take_key(struct wl_sim *sim)
{
    sim->key = wl_uart_take(&sim->uart);
    sim->taken_ns = sim->now_ns;
    const int64_t wait_ns = sim->key.byte == '\033' ? wl_line_time_ns(&sim->uart.line, 2) : 0;
    sim->activity = THINKING;
    sim->busy_until_ns = sim->now_ns + wl_max_ns(sim->config.think_ns, wait_ns);
    sim->thought_ns += sim->busy_until_ns - sim->now_ns;
}

static void choose_work(struct wl_sim *sim)
{
    if (is_paced_by(sim, WL_SIM_SLEEP) && !sim->awake) {
        if (sim->uart.rx_len > 0 ||
            wl_min_ns(sim->frame_due_ns, profiler_due_ns(sim)) <= sim->now_ns) {
            /* It has been looking once a frame since it last had work, and found none until now. */
            const int64_t sleep_ns = WL_S / sim->config.fps;
            sim->activity = SLEEPING;
            sim->busy_until_ns = sim->now_ns + sleep_ns - (sim->now_ns - sim->rested_ns) % sleep_ns;
        }
        return;
    }
    wl_uart_fetch(&sim->uart);
    bool key_awaits_frame = sim->undrawn_keys > 0 && sim->frame_due_ns != WL_NEVER;
    bool mid_key = sim->uart.rx_fetched > 0 && sim->editor.escape != WL_ESCAPE_NONE;
    if (!mid_key && sim->frame_due_ns <= sim->now_ns && !frame_yields_to_input(sim))
        send_frame(sim);
    else if (!mid_key && profiler_due_ns(sim) <= sim->now_ns)
        send_profiler_message(sim);
    else if (mid_key || (sim->uart.rx_fetched > 0 && (sim->config.coalesce || !key_awaits_frame)))
        take_key(sim);
    if (sim->activity == IDLE || sim->activity == SENDING) {
        sim->awake = false;
        sim->rested_ns = sim->activity == IDLE ? sim->now_ns : sim->busy_until_ns;
    }
}

static void finish_work(struct wl_sim *sim)
{
    if (sim->activity == THINKING) {
        handle_key(sim);
    } else if (sim->activity == BOOTING) {
        wl_uart_reset(&sim->uart);
        wind_clock(sim);
        sim->frame_due_ns = sim->now_ns;
    }
    sim->awake = sim->activity != SENDING;
    sim->activity = IDLE;
    sim->busy_until_ns = WL_NEVER;
}

static int64_t next_event_ns(const struct wl_sim *sim)
{
    int64_t next_ns = wl_min_ns(wl_uart_next_rx_ns(&sim->uart), sim->busy_until_ns);
    next_ns = wl_min_ns(next_ns, sim->clock_due_ns);
    if (sim->activity == IDLE) {
        next_ns = wl_min_ns(next_ns, wl_min_ns(sim->frame_due_ns, sim->redraw_due_ns));
        next_ns = wl_min_ns(next_ns, profiler_due_ns(sim));
    }
    return next_ns;
}

/* Each event happens at its own time, not the caller's, so polling changes nothing. */
static void advance(struct wl_sim *sim, int64_t now_ns)
{
    for (int64_t next_ns; (next_ns = next_event_ns(sim)) <= now_ns;) {
        sim->now_ns = wl_max_ns(sim->now_ns, next_ns);
        wl_uart_deliver(&sim->uart, sim->now_ns);
        if (wl_uart_next_rx_ns(&sim->uart) <= sim->now_ns) {
            if (!wl_uart_receive(&sim->uart, sim->config.fifo_bytes) && sim->activity != BOOTING)
                sim->counters.overrun++;
            if ((sim->activity == SENDING || sim->activity == SLEEPING) && sim->config.drain)
                wl_uart_fetch(&sim->uart);
        }
        if (sim->clock_due_ns <= sim->now_ns) {
            wind_clock(sim);
            want_frame(sim);
        }
        if (sim->busy_until_ns <= sim->now_ns)
            finish_work(sim);
        if (sim->activity != IDLE)
            continue;
        if (sim->redraw_due_ns <= sim->now_ns)
            want_redraw(sim);
        choose_work(sim);
    }
    sim->now_ns = wl_max_ns(sim->now_ns, now_ns);
    wl_uart_deliver(&sim->uart, sim->now_ns);
}

static void boot(struct wl_sim *sim)
{
    sim->activity = BOOTING;
    sim->started_ns = sim->busy_until_ns = sim->now_ns + sim->config.boot_ns;
    sim->frame_due_ns = sim->redraw_due_ns = sim->clock_due_ns = WL_NEVER;
    sim->undrawn_keys = 0;
    sim->answered_is_whole = false;
    sim->shown.valid = false;
    wl_editor_start(&sim->editor);
    wl_uart_reset(&sim->uart);
    start_profiler(sim);
}

struct wl_sim *wl_sim_new(const struct wl_sim_config *config, int64_t now_ns)
{
    struct wl_sim *sim = calloc(1, sizeof *sim);
    if (sim == NULL)
        return NULL;
    sim->config = *config;
    sim->uart.line = config->line;
    sim->now_ns = now_ns;
    boot(sim);
    return sim;
}

void wl_sim_free(struct wl_sim *sim)
{
    free(sim);
}

size_t wl_sim_write(struct wl_sim *sim, int64_t now_ns, const uint8_t *bytes, size_t len)
{
    advance(sim, now_ns);
    return wl_uart_host_write(&sim->uart, sim->now_ns, bytes, len);
}

size_t wl_sim_read(struct wl_sim *sim, int64_t now_ns, uint8_t *bytes, size_t size)
{
    advance(sim, now_ns);
    return wl_uart_host_read(&sim->uart, bytes, size);
}

int64_t wl_sim_next_ns(const struct wl_sim *sim)
{
    if (sim->uart.inbound_len > 0)
        return sim->now_ns;
    return wl_min_ns(next_event_ns(sim), wl_uart_next_tx_ns(&sim->uart));
}

void wl_sim_set_host_baud(struct wl_sim *sim, int64_t now_ns, uint32_t baud)
{
    advance(sim, now_ns);
    sim->uart.host_baud = baud;
}

void wl_sim_reset(struct wl_sim *sim, int64_t now_ns)
{
    advance(sim, now_ns);
    boot(sim);
}

void wl_sim_greet(struct wl_sim *sim, int64_t now_ns)
{
    advance(sim, now_ns);
    sim->redraw_due_ns = sim->now_ns + GREETING_DELAY_NS;
    start_profiler(sim);
}

const struct wl_sim_counters *wl_sim_counters(const struct wl_sim *sim)
{
    return &sim->counters;
}

const struct wl_sim_config *wl_sim_config(const struct wl_sim *sim)
{
    return &sim->config;
}
