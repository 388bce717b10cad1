/* wirelag replay: a saved session through the console. */
#include <string.h>

#include "commands.h"
#include "wirelag/console/console.h"
#include "wirelag/run/run.h"

static const struct wl_option options[] = {
    {"speed", 0, WL_OPTION_NUMBER, "FACTOR", "1", "how many times as fast as it happened to play",
     .min = WL_SPEED_MIN, .max = WL_SPEED_MAX},
    {0},
};

static const struct wl_option_group replay_options = {"Replay", options};

struct replay {
    struct wl_player *player;
    struct wl_ui *ui;
    const char *name;
};

static enum wl_advance advance(void *context, int64_t elapsed_ns)
{
    struct replay *replay = context;
    bool changed = wl_player_advance(replay->player, elapsed_ns);
    if (wl_ui_shows_board(replay->ui))
        changed |= wl_player_update_screen(replay->player);
    return changed ? WL_CHANGED : WL_STILL;
}

static void describe(void *context, struct wl_ui_state *state)
{
    const struct replay *replay = context;
    wl_player_describe(replay->player, state);
    state->target = replay->name;
}

static void act(void *context, const struct wl_ui_action *action)
{
    struct replay *replay = context;
    const char *refusal = wl_player_act(replay->player, action);
    if (refusal != NULL)
        wl_ui_say(replay->ui, WL_ROLE_TEXT, "%s", refusal);
}

static enum wl_status play(struct wl_console *console, struct wl_args *args, struct wl_error *err)
{
    const char *path = wl_arg_operand(args, 0);
    char newest[PATH_MAX];
    if (wl_load_default_path(&path, newest, err) != WL_OK)
        return WL_ERR_FILE;
    const char *slash = strrchr(path, '/');
    struct replay replay = {NULL, wl_console_ui(console), slash != NULL ? slash + 1 : path};
    struct wl_recording *recording = NULL;
    enum wl_status status = wl_load_recording(path, &recording, err);
    if (status != WL_OK)
        return status;
    status = wl_player_new(recording, wl_arg_number(args, "speed"), &replay.player, err);
    const struct wl_console_source source = {&replay, advance, describe, act, NULL};
    if (status == WL_OK && wl_terminal_present())
        status = wl_console_run(console, &source, err);
    if (status == WL_OK)
        status = wl_console_print_summary(args, wl_player_finish(replay.player), err);
    wl_player_free(replay.player);
    wl_recording_free(recording);
    return status;
}

static enum wl_status run(struct wl_args *args, struct wl_error *err)
{
    return wl_with_console(args, play, err);
}

const struct wl_command wl_cmd_replay = {
    .name = "replay",
    .operands = "[FILE]",
    .max_operands = 1,
    .summary = "play a saved session in the console",
    .description =
        "Plays a session as it happened, with keys to pause, step, seek, and jump to a segment, a "
        "loss or a slow key; ? lists them. View 8 inspects the key. With --trace, view 4 shows the "
        "board's screen at that moment and the bytes of the chosen response. Quitting prints the "
        "summary of the whole session; with no terminal, that is all that it does. With no FILE, "
        "it plays the newest session that live saved.",
    .example = "wirelag replay\nwirelag replay run.csv --speed 4",
    .groups = {&replay_options, &wl_console_options, &wl_spark_budget_options},
    .run = run,
};
