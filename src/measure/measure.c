/* The measuring thread joins the probe to a real link and clock, and brings a lost link back. The
 * calls that the main thread makes on it are at the end. */
#include "wirelag/measure/measure.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "evidence.h"
#include "priority.h"
#include "relay.h"
#include "wakeup.h"
#include "wirelag/base/phrase.h"
#include "wirelag/base/worker.h"

#define REOPEN_EVERY_NS (200 * WL_MS)
#define STALL_CHECK_NS (2 * WL_MS)
#define LATE_NS (2 * WL_MS)
#define STOP_PATIENCE_NS (60 * WL_S) /* a long row takes that to erase on a slow board */
#define COUNTERS_EVERY_NS (2 * WL_S)

enum { COMMAND_RING_BYTES = 64 * 1024 };

enum wl_stop { WL_STOP_NOT, WL_STOP_TIDILY, WL_STOP_AT_ONCE };

struct wl_measure {
    struct wl_probe_config config;
    struct wl_link *link;
    struct wl_probe *probe;
    pthread_t thread;
    bool started;
    int wake_pipe[2];

    struct wl_relay relay;
    struct wl_timing *timing; /* the main thread's */
    struct wl_ring *commands;
    atomic_bool woken;
    atomic_int stop;
    atomic_uint_least64_t status;

    /* The thread's own. */
    bool link_open;
    bool write_failed;
    bool gave_up;
    int64_t give_up_ns; /* on a link that is down; 0 before the first try */
    int64_t stop_by_ns; /* 0 until it is asked to stop */
    int64_t looked_ns;  /* just before the latest read */
    int64_t behind_ns;  /* the start of a stall whose bytes have not all been read yet, or 0 */
    bool wrote_late;
    uint64_t waits; /* that ran to their deadline */
    uint64_t late_waits;
    int64_t latest_ns;
    int64_t counters_ns;
    struct wl_link_counters counters;
    struct wl_wakeup wakeup;
    struct wl_evidence evidence;
    uint8_t bytes[WL_READ_MAX_BYTES];
};

static void emit_message(struct wl_measure *measure, enum wl_event_kind kind, const char *name,
                         const char *text)
{
    const struct wl_event event =
        wl_event_text(kind, wl_now_ns() - measure->config.start_ns, name, text);
    wl_relay_put(&measure->relay, &event);
}

static void emit_link(struct wl_measure *measure, enum wl_link_event what, const char *text)
{
    emit_message(measure, WL_EVENT_LINK, wl_link_event_name(what), text);
}

static size_t write_link(void *context, const uint8_t *bytes, size_t len, int64_t *sent_ns)
{
    struct wl_measure *measure = context;
    *sent_ns = wl_now_ns();
    const ssize_t taken = measure->link_open ? wl_link_write(measure->link, bytes, len) : 0;
    measure->wrote_late |= wl_now_ns() - *sent_ns >= WL_HOST_STALL_MIN_NS;
    if (wl_probe_timing(measure->probe))
        wl_wakeup_sent(&measure->wakeup, *sent_ns);
    measure->write_failed |= taken == WL_LINK_DOWN;
    return taken > 0 ? (size_t)taken : 0;
}

static void emit_event(void *context, const struct wl_event *event)
{
    wl_relay_put(&((struct wl_measure *)context)->relay, event);
}

static void emit_stamped(void *context, const struct wl_event *event)
{
    emit_message(context, event->kind, event->name, event->value);
}

static enum wl_status set_link_baud(void *context, uint32_t baud, struct wl_error *err)
{
    return wl_link_set_baud(((struct wl_measure *)context)->link, baud, err);
}

static void publish(struct wl_measure *measure, struct wl_probe_status status)
{
    const uint64_t packed = (uint64_t)status.done_id << 32 | (uint64_t)status.phase << 2 |
                            (status.done_badly ? 2U : 0U) |
                            (status.gave_up || measure->gave_up ? 1U : 0U);
    atomic_store_explicit(&measure->status, packed, memory_order_release);
}

static void report_counters(struct wl_measure *measure, int64_t now_ns)
{
    struct wl_link_counters now;
    const bool first = measure->counters_ns == 0;
    measure->counters_ns = now_ns;
    if (!wl_link_counters(measure->link, &now) ||
        (!first && memcmp(&now, &measure->counters, sizeof now) == 0))
        return;
    measure->counters = now;
    char text[256];
    snprintf(text, sizeof text,
             "the host's driver counted %" PRIu64 " overruns, %" PRIu64 " buffer overruns, %" PRIu64
             " framing and %" PRIu64 " parity errors",
             now.overrun, now.buffer_overrun, now.framing, now.parity);
    emit_link(measure, WL_LINK_EVENT_COUNTERS, text);
    if (now.overrun + now.buffer_overrun > 0)
        emit_message(
            measure, WL_EVENT_WARNING, "overrun",
            "the host's driver lost bytes, so a lost or wrong key may not be the board's fault");
}

static void link_is_up(struct wl_measure *measure)
{
    measure->link_open = true;
    measure->write_failed = false;
    measure->give_up_ns = 0;
    measure->looked_ns = wl_now_ns();
    if (measure->link->info.warning[0] != '\0')
        emit_message(measure, WL_EVENT_WARNING, "link", measure->link->info.warning);
    wl_probe_link_up(measure->probe, &measure->link->info, wl_now_ns());
}

static void let_go(struct wl_measure *measure, enum wl_link_event what, const char *why)
{
    measure->link_open = false;
    wl_probe_link_down(measure->probe, wl_now_ns());
    emit_link(measure, what, why);
    wl_link_release(measure->link);
}

static void reopen(struct wl_measure *measure, int64_t now_ns)
{
    const int64_t patience_ns = measure->config.reconnect_ns;
    if (measure->give_up_ns == 0)
        measure->give_up_ns = patience_ns == WL_NEVER ? WL_NEVER : now_ns + patience_ns;
    const struct wl_link_info *info = &measure->link->info;
    struct wl_error err;
    if (wl_link_reopen(measure->link, &err) == WL_OK) {
        emit_link(measure, WL_LINK_EVENT_UP, wl_phrase("back on %s", info->device).text);
        if (info->latency_timer_ms >= 0)
            emit_message(measure, WL_EVENT_META, "latency_timer_ms",
                         wl_phrase("%d", info->latency_timer_ms).text);
        link_is_up(measure);
        return;
    }
    char patience[WL_DURATION_TEXT_SIZE];
    measure->gave_up = !info->can_reopen || now_ns >= measure->give_up_ns;
    if (measure->gave_up && info->can_reopen)
        emit_link(measure, WL_LINK_EVENT_GONE,
                  wl_phrase("the board did not come back within %s: %s",
                            wl_duration_format(patience_ns, patience), err.text)
                      .text);
}

static void reset_board(struct wl_measure *measure)
{
    struct wl_error err = {"the port is not open"};
    if (measure->link_open && wl_link_reset_board(measure->link, &err) == WL_OK) {
        wl_probe_link_up(measure->probe, &measure->link->info, wl_now_ns());
        emit_link(measure, WL_LINK_EVENT_RESET, "the board was reset on request");
    } else {
        emit_link(measure, WL_LINK_EVENT_REFUSED, err.text);
    }
}

/* Returns whether it took any. */
static bool take_commands(struct wl_measure *measure, int64_t now_ns)
{
    bool took = false;
    if (atomic_load(&measure->woken) && read(measure->wake_pipe[0], measure->bytes, 1) == 1)
        atomic_store(&measure->woken, false);
    for (const struct wl_probe_command *command;
         (command = wl_ring_peek(measure->commands)) != NULL;) {
        if (command->kind == WL_COMMAND_TYPE)
            measure->link->edits_are_disposable = false;
        if (command->kind == WL_COMMAND_RESET)
            reset_board(measure);
        else if (!wl_probe_take(measure->probe, command, now_ns))
            break;
        wl_ring_release(measure->commands);
        took = true;
    }
    if (measure->stop_by_ns == 0 && atomic_load(&measure->stop) != WL_STOP_NOT) {
        measure->stop_by_ns = now_ns + STOP_PATIENCE_NS;
        took = wl_probe_take(measure->probe, &(struct wl_probe_command){.kind = WL_COMMAND_STOP},
                             now_ns);
    }
    return took;
}

/* Warns when waits often end late, even if no delay is long enough to leave a key out. */
static void note_lateness(struct wl_measure *measure, int64_t late_ns)
{
    measure->waits++;
    if (late_ns < LATE_NS)
        return;
    measure->latest_ns = wl_max_ns(measure->latest_ns, late_ns);
    measure->late_waits++;
    const bool power_of_two = (measure->late_waits & (measure->late_waits - 1)) == 0;
    if (measure->late_waits < 4 || !power_of_two || measure->late_waits * 100 < measure->waits)
        return;
    char text[256];
    snprintf(text, sizeof text,
             "this machine was busy: %" PRIu64 " of %" PRIu64
             " waits ended late, by up to %.0f ms, so "
             "the slowest keys may be the host's doing%s",
             measure->late_waits, measure->waits, (double)measure->latest_ns / (double)WL_MS,
             measure->config.realtime ? "" : "; try --realtime");
    emit_message(measure, WL_EVENT_WARNING, "busy", text);
}

/* A pinned or real-time thread that spins could keep the kernel from delivering the byte. */
static int64_t next_wakeup_ns(struct wl_measure *measure)
{
    const bool may_spin = !measure->config.realtime && measure->config.cpu < 0;
    const int64_t now_ns = wl_now_ns();
    const int64_t wake_ns = wl_wakeup_wake_ns(&measure->wakeup, now_ns, may_spin);
    if (wake_ns == now_ns) {
        sched_yield();
        wl_wakeup_yielded(&measure->wakeup, wl_now_ns() - now_ns);
    }
    return wake_ns;
}

/* `away_ns` is the time between the last two reads, less the sleep that the thread asked for. */
static void note_stall(struct wl_measure *measure, int64_t away_ns, ssize_t len, int64_t read_ns)
{
    const struct wl_host_stall stall = {
        .from_ns = measure->behind_ns != 0 ? measure->behind_ns : read_ns - away_ns,
        .to_ns = read_ns,
        .read_late = len > 0,
        .held_line = measure->wrote_late || measure->link->relayed,
    };
    const bool stalled = read_ns - stall.from_ns >= WL_HOST_STALL_MIN_NS;
    if (stalled)
        wl_probe_stalled(measure->probe, stall);
    measure->behind_ns = stalled && len > WL_READ_MAX_BYTES / 2 ? stall.from_ns : 0;
    measure->wrote_late = measure->link->relayed = false;
}

/* Waits for bytes or the deadline and gives the probe what came. Returns a time up to which the
 * probe has had every byte. */
static int64_t wait_on_link(struct wl_measure *measure, int64_t deadline_ns)
{
    const bool timing = wl_probe_timing(measure->probe);
    wl_probe_flush(measure->probe);
    /* A read does not tell how long its bytes had waited, but a short sleep that ends late shows
     * that this thread did not run. Commands wait for the end of such a sleep. */
    if (timing)
        deadline_ns = wl_min_ns(wl_min_ns(deadline_ns, next_wakeup_ns(measure)),
                                measure->looked_ns + STALL_CHECK_NS);
    const int64_t asleep_ns = wl_now_ns();
    wl_link_wait(measure->link, timing ? -1 : measure->wake_pipe[0], deadline_ns);
    const int64_t before_ns = wl_now_ns();
    const ssize_t len = wl_link_read(measure->link, measure->bytes, sizeof measure->bytes);
    const int64_t read_ns = wl_now_ns();

    const int64_t slept_ns = wl_max_ns(wl_min_ns(before_ns, deadline_ns) - asleep_ns, 0);
    note_stall(measure, read_ns - measure->looked_ns - slept_ns, len, read_ns);
    measure->looked_ns = before_ns;
    if (before_ns >= deadline_ns && deadline_ns > asleep_ns)
        note_lateness(measure, before_ns - deadline_ns);
    if (len > 0 && timing)
        wl_wakeup_heard(&measure->wakeup, read_ns);
    if (len > 0) {
        wl_probe_input(measure->probe, measure->bytes, (size_t)len, read_ns);
        wl_evidence_add(&measure->evidence, measure->bytes, (size_t)len);
    } else if (len == WL_LINK_DOWN || measure->write_failed) {
        let_go(measure, WL_LINK_EVENT_DOWN, measure->link->down_reason);
    }
    return len > 0 ? read_ns : before_ns;
}

static int64_t wait_without_link(struct wl_measure *measure, enum wl_phase phase, int64_t now_ns)
{
    if (phase == WL_PHASE_LINK_DOWN)
        reopen(measure, now_ns);
    else
        measure->give_up_ns = 0;
    if (!measure->link_open && !measure->gave_up)
        wl_poll_until(&(struct pollfd){measure->wake_pipe[0], POLLIN, 0}, 1,
                      phase == WL_PHASE_LINK_DOWN ? now_ns + REOPEN_EVERY_NS : WL_NEVER);
    return wl_now_ns();
}

static bool out_of_time(const struct wl_measure *measure, int64_t now_ns)
{
    return measure->gave_up || atomic_load(&measure->stop) == WL_STOP_AT_ONCE ||
           (measure->stop_by_ns != 0 && now_ns >= measure->stop_by_ns);
}

static void *run(void *context)
{
    struct wl_measure *measure = context;
    const struct wl_sink messages = {emit_stamped, measure};
    wl_priority_ask(measure->config.cpu, measure->config.realtime, messages);
    link_is_up(measure);
    for (int64_t now_ns = wl_now_ns(); !out_of_time(measure, now_ns);) {
        int64_t deadline_ns = wl_probe_tick(measure->probe, now_ns);
        const struct wl_probe_status status = wl_probe_status(measure->probe);
        if (status.phase == WL_PHASE_STOPPED)
            break;
        if (status.phase == WL_PHASE_RELEASED && measure->link_open)
            let_go(measure, WL_LINK_EVENT_RELEASED, "the port has been released");
        publish(measure, status);
        if (take_commands(measure, now_ns)) {
            deadline_ns = now_ns;
            if (!measure->link_open)
                continue;
        }
        if (measure->stop_by_ns != 0)
            deadline_ns = wl_min_ns(deadline_ns, measure->stop_by_ns);
        if (!measure->link_open) {
            now_ns = wait_without_link(measure, status.phase, now_ns);
            continue;
        }
        if (now_ns > measure->counters_ns + COUNTERS_EVERY_NS && !wl_probe_timing(measure->probe))
            report_counters(measure, now_ns);
        now_ns = wait_on_link(measure, deadline_ns);
    }
    struct wl_probe_status status = wl_probe_status(measure->probe);
    if (status.phase != WL_PHASE_STOPPED && measure->link_open && !measure->gave_up)
        emit_message(
            measure, WL_EVENT_WARNING, "leftover",
            "stopped before tidying was done, so typed letters may remain in the editor's buffer");
    if (measure->link_open)
        report_counters(measure, wl_now_ns());
    else if (measure->give_up_ns != 0 && !measure->gave_up)
        emit_link(measure, WL_LINK_EVENT_GONE, "the board had not come back when the run ended");
    wl_probe_link_down(measure->probe, wl_now_ns());
    if (status.gave_up || measure->gave_up)
        wl_evidence_emit(&measure->evidence, wl_probe_screen(measure->probe),
                         measure->config.speaks_first, messages);
    status.phase = WL_PHASE_STOPPED;
    publish(measure, status);
    return NULL;
}

enum wl_status wl_measure_start(const struct wl_probe_config *config, struct wl_link *link,
                                struct wl_measure **started, struct wl_error *err)
{
    struct wl_measure *measure = calloc(1, sizeof *measure);
    if (measure == NULL)
        return wl_fail(err, WL_ERR_LINK, "out of memory");
    measure->config = *config;
    measure->link = link;
    link->edits_are_disposable = true;
    measure->wake_pipe[0] = measure->wake_pipe[1] = -1;
    measure->relay.ring = wl_ring_new(WL_RELAY_BYTES);
    measure->commands = wl_ring_new(COMMAND_RING_BYTES);
    measure->probe = wl_probe_new(
        &measure->config, (struct wl_probe_io){measure, write_link, emit_event, set_link_baud});
    measure->timing = wl_timing_new(wl_probe_timing_config(config));
    int error = ENOMEM;
    if (measure->timing != NULL && measure->relay.ring != NULL && measure->commands != NULL &&
        measure->probe != NULL)
        error = pipe2(measure->wake_pipe, O_CLOEXEC | O_NONBLOCK) == 0
                    ? wl_worker_start(&measure->thread, run, measure)
                    : errno;
    measure->started = error == 0;
    if (!measure->started) {
        wl_measure_free(measure);
        return wl_fail(err, WL_ERR_LINK, "cannot start measuring: %s", strerror(error));
    }
    *started = measure;
    return WL_OK;
}

/* One byte is in the pipe, or about to be, exactly while `woken` is set. */
static void wake(struct wl_measure *measure)
{
    if (!atomic_exchange(&measure->woken, true) && write(measure->wake_pipe[1], "", 1) != 1)
        atomic_store(&measure->woken, false);
}

bool wl_measure_command(struct wl_measure *measure, const struct wl_probe_command *command)
{
    struct wl_probe_command *slot = wl_ring_reserve(measure->commands, sizeof *command);
    if (slot == NULL)
        return false;
    *slot = *command;
    wl_ring_publish(measure->commands);
    wake(measure);
    return true;
}

struct drain {
    struct wl_timing *timing;
    struct wl_sink sink;
};

static void time_event(void *context, const struct wl_event *event)
{
    const struct drain *drain = context;
    wl_timing_add(drain->timing, event, drain->sink);
}

struct wl_probe_status wl_measure_drain(struct wl_measure *measure, struct wl_sink sink)
{
    const uint64_t packed = atomic_load_explicit(&measure->status, memory_order_acquire);
    wl_relay_drain(&measure->relay,
                   (struct wl_sink){time_event, &(struct drain){measure->timing, sink}});
    return (struct wl_probe_status){
        .phase = (enum wl_phase)(packed >> 2 & 0xff),
        .done_id = (uint32_t)(packed >> 32),
        .done_badly = (packed & 2) != 0,
        .gave_up = (packed & 1) != 0,
    };
}

uint64_t wl_measure_dropped(const struct wl_measure *measure)
{
    return atomic_load_explicit(&measure->relay.dropped, memory_order_relaxed);
}

void wl_measure_stop(struct wl_measure *measure, bool at_once)
{
    atomic_store(&measure->stop, at_once ? WL_STOP_AT_ONCE : WL_STOP_TIDILY);
    wake(measure);
}

void wl_measure_free(struct wl_measure *measure)
{
    if (measure == NULL)
        return;
    if (measure->started) {
        wl_measure_stop(measure, true);
        pthread_join(measure->thread, NULL);
    }
    for (size_t i = 0; i < WL_COUNT(measure->wake_pipe); i++)
        if (measure->wake_pipe[i] >= 0)
            close(measure->wake_pipe[i]);
    wl_probe_free(measure->probe);
    wl_timing_free(measure->timing);
    wl_ring_free(measure->commands);
    wl_ring_free(measure->relay.ring);
    free(measure);
}
