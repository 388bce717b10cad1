/* The top of the probe. It owns the parts, joins them, and gives them the bytes and the time. */
#include <stdlib.h>

#include "planner.h"
#include "steps/hold.h"

#define OUTBOX_RETRY_NS (5 * WL_MS)

struct wl_probe {
    struct wl_channel channel;
    struct wl_receiver receiver;
    struct wl_view view;
    struct wl_page page;
    struct wl_scratch scratch;
    struct wl_scratch scratch_above;
    struct wl_key_log log;
    struct wl_keyboard keyboard;
    struct wl_flight flight;
    struct wl_response_times times;
    struct wl_editor editor;
    struct wl_rehearsal rehearsal;
    struct wl_block_progress progress;
    struct wl_planner planner;
};

struct wl_probe *wl_probe_new(const struct wl_probe_config *config, struct wl_probe_io io)
{
    const size_t cells = (size_t)config->columns * config->rows;
    struct wl_probe *probe = calloc(1, sizeof *probe);
    if (probe == NULL)
        return NULL;
    struct wl_screen *screen = wl_screen_new(config->columns, config->rows);
    struct wl_activity *activity = &probe->receiver.activity;
    probe->channel = (struct wl_channel){.config = config, .io = io};
    probe->receiver = (struct wl_receiver){&probe->channel, screen,
                                           .activity = {screen, .quiet_ns = config->quiet_ns}};
    probe->view = (struct wl_view){screen, .activity = activity};
    probe->page = (struct wl_page){&probe->view, .codes = calloc(cells, sizeof(uint32_t))};
    probe->scratch = (struct wl_scratch){&probe->view, .above = &probe->scratch_above};
    probe->log =
        (struct wl_key_log){&probe->channel, &probe->receiver, .quiet_ns = config->quiet_ns};
    probe->keyboard = (struct wl_keyboard){&probe->log, config->profile, &probe->page,
                                           &probe->scratch, .erase = config->profile->erase};
    probe->flight = (struct wl_flight){&probe->keyboard, .scratch = &probe->scratch};
    probe->times = (struct wl_response_times){config, .rng = {config->seed}};
    probe->planner.cx = (struct wl_context){
        .config = config,
        .profile = config->profile,
        .channel = &probe->channel,
        .receiver = &probe->receiver,
        .activity = activity,
        .screen = screen,
        .view = &probe->view,
        .page = &probe->page,
        .scratch = &probe->scratch,
        .log = &probe->log,
        .keyboard = &probe->keyboard,
        .flight = &probe->flight,
        .times = &probe->times,
        .editor = &probe->editor,
        .rehearsal = &probe->rehearsal,
        .progress = &probe->progress,
        .spare_cells = calloc(cells, sizeof(struct wl_cell)),
        .goal = WL_COMMAND_NONE,
    };
    probe->planner.workload_state = calloc(1, wl_workload_state_size_max());
    if (screen != NULL && probe->page.codes != NULL && probe->planner.cx.spare_cells != NULL &&
        probe->planner.workload_state != NULL)
        return probe;
    wl_probe_free(probe);
    return NULL;
}

void wl_probe_free(struct wl_probe *probe)
{
    if (probe == NULL)
        return;
    wl_screen_free(probe->receiver.screen);
    free(probe->page.codes);
    free(probe->planner.cx.spare_cells);
    free(probe->planner.workload_state);
    free(probe);
}

struct wl_timing_config wl_probe_timing_config(const struct wl_probe_config *config)
{
    return (struct wl_timing_config){config->columns, config->rows, config->profile->screen,
                                     config->quiet_ns, config->budget_ns};
}

size_t wl_probe_size_bytes(void)
{
    return sizeof(struct wl_probe) + wl_workload_state_size_max();
}

bool wl_probe_take(struct wl_probe *probe, const struct wl_probe_command *command, int64_t now_ns)
{
    probe->channel.now_ns = now_ns;
    return wl_planner_take(&probe->planner, command);
}

void wl_probe_flush(struct wl_probe *probe)
{
    wl_channel_flush(&probe->channel);
}

static void finish_flush(struct wl_probe *probe)
{
    if (probe->channel.taken_len > 0)
        wl_key_log_stamp(&probe->log);
    wl_channel_finish_flush(&probe->channel);
}

static void change_link(struct wl_probe *probe, bool is_up, int64_t now_ns)
{
    const bool was_up = probe->channel.up;
    finish_flush(probe);
    probe->channel.now_ns = now_ns;
    wl_receive(&probe->receiver);
    probe->channel.outbox_len = 0;
    probe->channel.up = is_up;
    wl_planner_link_changed(&probe->planner, was_up, is_up);
}

void wl_probe_link_up(struct wl_probe *probe, const struct wl_link_info *info, int64_t now_ns)
{
    change_link(probe, true, now_ns);
    probe->channel.link = *info;
    wl_receiver_follow_line(&probe->receiver);
}

void wl_probe_link_down(struct wl_probe *probe, int64_t now_ns)
{
    change_link(probe, false, now_ns);
}

void wl_probe_stalled(struct wl_probe *probe, struct wl_host_stall stall)
{
    wl_channel_stalled(&probe->channel, stall);
}

void wl_probe_input(struct wl_probe *probe, const uint8_t *bytes, size_t len, int64_t now_ns)
{
    finish_flush(probe);
    wl_receiver_add(&probe->receiver, bytes, len, now_ns);
    wl_emit_bytes(&probe->channel, WL_EVENT_RX, bytes, len, now_ns);
}

int64_t wl_probe_tick(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_channel *channel = &probe->channel;
    channel->now_ns = now_ns;
    finish_flush(probe);
    const bool is_backed_up = channel->outbox_len > 0;
    if (now_ns >= wl_intake_due_ns(&probe->receiver.intake))
        wl_receive(&probe->receiver);

    int64_t wake_ns = wl_planner_run(&probe->planner);
    /* Unwritten bytes are retried soon. An awaited key needs no such timer, as it has its own. */
    if (is_backed_up || (channel->outbox_len > 0 && probe->log.open_count == 0))
        wake_ns = wl_min_ns(wake_ns, now_ns + OUTBOX_RETRY_NS);
    return wl_min_ns(wake_ns, wl_intake_due_ns(&probe->receiver.intake));
}

struct wl_probe_status wl_probe_status(const struct wl_probe *probe)
{
    return probe->planner.status;
}

struct wl_screen *wl_probe_screen(struct wl_probe *probe)
{
    return probe->receiver.screen;
}

bool wl_probe_timing(const struct wl_probe *probe)
{
    const struct wl_key_log *log = &probe->log;
    return !log->listening && log->awaits_sample;
}
