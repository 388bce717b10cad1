/* A live session from opening to its summary: keeps the run moving while the console runs. */
#include "wirelag/console.h"

#include <string.h>
#include <time.h>

#include "board_screen.h"
#include "live_state.h"
#include "wirelag/session.h"
#include "wirelag/signals.h"
#include "wirelag/text.h"

#define PUMP_NS (20 * WL_MS)
#define HOLD_WAIT_NS (3 * WL_S)

static void tap(void *context, const struct wl_event *event)
{
    struct live *live = context;
    const bool bytes = event->kind == WL_EVENT_RX || event->kind == WL_EVENT_TX;
    wl_board_screen_add(live->screen, event);
    if (!bytes && (live->cleared || event->kind != WL_EVENT_SAMPLE))
        wl_model_add(live->since_clear, event);
    live->answered |= wl_link_event_of(event) == WL_LINK_EVENT_HANDSHAKE;
    live->changed |= !bytes || (live->ui != NULL && wl_ui_shows_board(live->ui));
}

static void follow_status(struct live *live)
{
    const struct wl_run_status *status = wl_run_status(live->run);
    const enum wl_phase phase = status->phase;
    const bool active =
        phase == WL_PHASE_MEASURING || phase == WL_PHASE_HANDSHAKE || phase == WL_PHASE_KNOB;
    struct wl_error unused; /* without the memory for it, percentiles stay within 0.1% */
    if (phase == WL_PHASE_READY && live->phase != phase)
        wl_model_refine(wl_run_model(live->run), &unused);
    live->changed |= phase != live->phase;
    live->phase = phase;
    if (active && status->elapsed_ns / WL_S != live->clock_ns / WL_S) {
        live->clock_ns = status->elapsed_ns;
        live->changed = true;
    }
    if (phase == WL_PHASE_NO_EDITOR || phase == WL_PHASE_LINK_DOWN)
        wl_text_copy(live->failure.text, sizeof live->failure.text, status->problem);
    if (status->notice_count != live->notice_count && live->ui != NULL) {
        live->notice_count = status->notice_count;
        wl_ui_say(live->ui, WL_ROLE_BAD, "%s", status->notice);
        live->changed = true;
    }
}

static enum wl_progress advance(void *context, int64_t now_ns)
{
    (void)now_ns;
    struct live *live = context;
    wl_live_send_typed(live);
    wl_run_pump(live->run);
    wl_live_turn_wanted_knob(live);
    follow_status(live);
    const struct wl_recorder_status *file = wl_recorder_status(wl_run_recorder(live->run));
    if (live->quit_when_saved && !file->saving) {
        live->quit_when_saved = false;
        if (file->problem[0] == '\0')
            return WL_FINISHED;
    }
    const bool changed = live->changed;
    live->changed = false;
    return changed ? WL_CHANGED : WL_STILL;
}

static void pump_once(struct live *live)
{
    wl_poll_until(NULL, 0, wl_now_ns() + PUMP_NS);
    wl_run_pump(live->run);
    follow_status(live);
}

/* A key that was in flight when the program stopped would be charged with the whole stop. */
static void hold(void *context, bool held)
{
    struct live *live = context;
    const struct wl_run_status *status = wl_run_status(live->run);
    if (!held) {
        if (live->paused_to_suspend)
            wl_run_pause(live->run, false);
        return;
    }
    const int64_t deadline_ns = wl_now_ns() + HOLD_WAIT_NS;
    live->paused_to_suspend =
        status->phase == WL_PHASE_MEASURING || status->phase == WL_PHASE_HANDSHAKE;
    if (live->paused_to_suspend)
        wl_run_pause(live->run, true);
    while (live->paused_to_suspend && status->phase != WL_PHASE_PAUSED &&
           wl_now_ns() < deadline_ns && wl_signals_count() == 0)
        pump_once(live);
}

static enum wl_status watch(struct live *live, struct wl_console *console, struct wl_error *err)
{
    const struct wl_block block = wl_run_first_block(live->run);
    const enum wl_status status = wl_run_measure(live->run, &block, err);
    if (status != WL_OK)
        return status;
    if (console != NULL) {
        const struct wl_console_source source = {live, advance, wl_live_describe, wl_live_act,
                                                 hold};
        return wl_console_run(console, &source, err);
    }
    const struct wl_run_status *run = wl_run_status(live->run);
    do
        pump_once(live);
    while (run->busy && run->phase != WL_PHASE_STOPPED && wl_signals_count() == 0);
    return WL_OK;
}

static enum wl_status finish(struct live *live, const struct wl_args *args, struct wl_error *err)
{
    const enum wl_status stopped = wl_run_stop(live->run, err);
    const struct wl_model *model = wl_run_model(live->run);
    const bool has_results =
        wl_model_sample_count(model) > 0 || wl_spark_run_count(wl_model_spark(model)) > 0;
    const bool unanswered = !has_results && !live->answered && stopped == WL_OK;
    if (unanswered && live->failure.text[0] != '\0')
        return wl_fail(err, WL_ERR_LINK, "%s", live->failure.text);
    if (unanswered && !wl_run_status(live->run)->simulated && wl_run_profile(live->run)->screen)
        return wl_fail(err, WL_ERR_LINK, "no editor had answered on %s yet",
                       wl_run_status(live->run)->target);
    if (!has_results && stopped != WL_OK)
        return stopped;
    struct wl_error second;
    const enum wl_status printed =
        wl_console_print_summary(args, model, stopped == WL_OK ? err : &second);
    return stopped != WL_OK ? stopped : printed;
}

enum wl_status wl_live_run(struct wl_console *console, const struct wl_args *args,
                           struct wl_error *err)
{
    struct live live = {.ui = console != NULL ? wl_console_ui(console) : NULL,
                        .screen = wl_board_screen_new(wl_arg_text(args, "size")),
                        .since_clear = wl_model_new()};
    const time_t now = time(NULL);
    struct tm local;
    strftime(live.suggested_file, sizeof live.suggested_file, "wirelag-%Y%m%d-%H%M%S.csv",
             localtime_r(&now, &local));
    const struct wl_run_setup setup = {args, console != NULL, {tap, &live}};
    wl_signals_catch();
    enum wl_status status = WL_ERR_FILE;
    if (live.screen != NULL && live.since_clear != NULL)
        status = wl_run_open(&setup, &live.run, err);
    else
        wl_error_set(err, "out of memory");
    if (status == WL_OK) {
        status = watch(&live, console, err);
        if (status == WL_OK)
            status = finish(&live, args, err);
        wl_run_free(live.run);
    }
    wl_model_free(live.since_clear);
    wl_screen_free(live.screen);
    return status;
}
