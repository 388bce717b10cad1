/* Joins the probe's parts, and gives them the bytes and the time. */
#include <stdlib.h>

#include "plan.h"

#define OUTBOX_RETRY_NS (5 * WL_MS)
#define LONG_STALL_NS (50 * WL_MS) /* timeouts and schedules stand still for one this long */

struct wl_probe {
    struct wl_channel channel;
    struct wl_receiver receiver;
    struct wl_pending pending;
    struct wl_judge judge;
    struct wl_send_times send_times;
    struct wl_erase_record erasing;
    struct wl_plan plan;
    bool listening; /* as the waiting step said */
};

struct wl_probe *wl_probe_new(const struct wl_probe_config *config, struct wl_probe_io io)
{
    struct wl_probe *probe = calloc(1, sizeof *probe);
    if (probe == NULL)
        return NULL;
    struct wl_channel *channel = &probe->channel;
    struct wl_plan *plan = &probe->plan;
    struct wl_screen *screen = wl_screen_new(config->columns, config->rows);
    *channel = (struct wl_channel){.config = config, .io = io};
    probe->receiver = (struct wl_receiver){.channel = channel, .screen = screen};
    probe->pending = (struct wl_pending){.receiver = &probe->receiver, .typed.screen = screen};
    probe->judge = (struct wl_judge){channel, &probe->pending, .times.config = config,
                                     .advice.channel = channel};
    probe->send_times = (struct wl_send_times){&probe->judge.times, {config->seed}};
    plan->cx =
        (struct wl_context){config,           config->profile,         channel,
                            &probe->receiver, &probe->receiver.intake, screen,
                            &probe->pending,  &probe->pending.typed,   &probe->pending.changes,
                            &probe->judge,    &probe->send_times,      &probe->erasing,
                            &plan->progress,  .goal = WL_COMMAND_NONE};
    plan->workload_state = calloc(1, wl_workload_state_size_max());
    probe->pending.changes = (struct wl_changes){
        .screen = screen,
        .cells = calloc((size_t)config->columns * config->rows, sizeof(struct wl_cell_history))};
    if (screen != NULL && probe->pending.changes.cells != NULL && plan->workload_state != NULL)
        return probe;
    wl_probe_free(probe);
    return NULL;
}

void wl_probe_free(struct wl_probe *probe)
{
    if (probe == NULL)
        return;
    wl_screen_free(probe->receiver.screen);
    free(probe->pending.changes.cells);
    free(probe->plan.workload_state);
    free(probe);
}

size_t wl_probe_size_bytes(void)
{
    return sizeof(struct wl_probe) + wl_workload_state_size_max();
}

void wl_probe_flush(struct wl_probe *probe)
{
    wl_channel_flush(&probe->channel);
}

static void finish_flush(struct wl_probe *probe)
{
    wl_pending_stamp(&probe->pending);
    wl_channel_finish_flush(&probe->channel);
}

static void start_over(struct wl_probe *probe, int64_t now_ns)
{
    finish_flush(probe);
    probe->channel.now_ns = now_ns;
    wl_judge_receive(&probe->judge, probe->listening, true);
    probe->listening = false;
    wl_plan_start_over(&probe->plan);
    wl_channel_discard(&probe->channel);
}

void wl_probe_link_up(struct wl_probe *probe, const struct wl_link_info *info, int64_t now_ns)
{
    start_over(probe, now_ns);
    wl_channel_connect(&probe->channel, info);
    wl_receiver_follow_line(&probe->receiver);
}

void wl_probe_link_down(struct wl_probe *probe, int64_t now_ns)
{
    start_over(probe, now_ns);
    wl_channel_let_go(&probe->channel);
}

void wl_probe_stalled(struct wl_probe *probe, struct wl_stall stall)
{
    const int64_t duration_ns = wl_stalls_add(&probe->channel.stalls, stall);
    probe->pending.spoiled |= probe->pending.open;
    if (duration_ns > wl_min_ns(LONG_STALL_NS, probe->channel.config->timeout_ns / 8))
        probe->channel.stalled_ns += duration_ns;
}

bool wl_probe_take(struct wl_probe *probe, const struct wl_probe_command *command, int64_t now_ns)
{
    probe->channel.now_ns = now_ns;
    return wl_plan_take(&probe->plan, command);
}

void wl_probe_input(struct wl_probe *probe, const uint8_t *bytes, size_t len, int64_t now_ns)
{
    finish_flush(probe);
    wl_intake_add(&probe->receiver.intake, bytes, len, now_ns);
    wl_emit_bytes(&probe->channel, WL_EVENT_RX, bytes, len, now_ns);
}

int64_t wl_probe_tick(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_channel *channel = &probe->channel;
    if (probe->listening)
        wl_background_listened(&probe->receiver.background, now_ns - channel->now_ns);
    channel->now_ns = now_ns;
    finish_flush(probe);
    const bool backed_up = channel->outbox_len > 0;
    if (now_ns >= wl_intake_due_ns(&probe->receiver.intake))
        wl_judge_receive(&probe->judge, probe->listening, false);

    struct wl_step wait = wl_plan_run(&probe->plan);
    probe->listening = wait.listening;
    /* After a key, the next tick is never far off; after other bytes it may be. */
    if (backed_up || (channel->outbox_len > 0 && !probe->pending.open))
        wait.until_ns = wl_min_ns(wait.until_ns, now_ns + OUTBOX_RETRY_NS);
    return wl_min_ns(wait.until_ns, wl_intake_due_ns(&probe->receiver.intake));
}

struct wl_probe_status wl_probe_status(const struct wl_probe *probe)
{
    return probe->plan.status;
}

struct wl_screen *wl_probe_screen(struct wl_probe *probe)
{
    return probe->receiver.screen;
}

bool wl_probe_timing(const struct wl_probe *probe)
{
    const struct wl_pending *pending = &probe->pending;
    return pending->open && pending->keys[pending->count - 1].role != WL_KEY_SETUP;
}
