/* wirelag sweep: measures a grid of knob settings and ranks them. */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "wirelag/check/check.h"
#include "wirelag/run/headless.h"

static const struct wl_option options[] = {
    {"json", 0, WL_OPTION_FLAG, .help = "print the summary as JSON"},
    {0},
};

static const struct wl_option_group group = {"Sweep", options};

struct sweep {
    struct wl_headless headless;
    struct wl_grid grid;
    bool failed[WL_SWEEP_SETTINGS_MAX];
    size_t failures;
    uint64_t planned[WL_SWEEP_SETTINGS_MAX]; /* samples, by the visits so far */
    uint64_t taken[WL_SWEEP_SETTINGS_MAX];
    char first_baud[WL_KNOB_VALUE_SIZE]; /* of a baud knob that is typed into the board */
    const struct wl_knob *baud_knob;
};

static enum wl_status read_grid(struct sweep *sweep, struct wl_error *err)
{
    const struct wl_args *args = sweep->headless.args;
    struct wl_grid *grid = &sweep->grid;
    for (size_t i = 0; wl_arg_nth(args, "knob", i) != NULL; i++) {
        if (wl_grid_add(grid, wl_run_profile(sweep->headless.run), wl_arg_nth(args, "knob", i),
                        err) != WL_OK)
            return WL_ERR_USAGE;
        const struct wl_knob *knob = grid->axes[i].knob;
        const char *value = wl_run_knob_value(sweep->headless.run, knob);
        if (knob->baud && knob->send[0] != '\0' && value != NULL) {
            sweep->baud_knob = knob;
            wl_text_copy(sweep->first_baud, sizeof sweep->first_baud, value);
        }
    }
    if (wl_arg_typed(args, "flash") && wl_run_flash_knob(sweep->headless.run) == NULL)
        return wl_fail(err, WL_ERR_USAGE,
                       "--flash sets no --knob here: give it the value as \"$WIRELAG_VALUE\"");
    char label[WL_LABEL_SIZE];
    for (size_t setting = 0; setting < grid->settings; setting++)
        if (!wl_grid_label(grid, setting, wl_arg_text(args, "label"), label))
            return wl_fail(err, WL_ERR_USAGE, "the label '%s...' would be longer than %d bytes",
                           label, WL_LABEL_SIZE - 1);
    return WL_OK;
}

/* Commands first, since new firmware forgets what was typed into the old. */
static bool set_knobs(struct sweep *sweep, size_t setting)
{
    const struct wl_grid *grid = &sweep->grid;
    struct wl_error err;
    for (size_t step = 0; step < 2 * grid->axis_count && wl_headless_going(&sweep->headless);
         step++) {
        const size_t axis = step < grid->axis_count ? step : step - grid->axis_count;
        const struct wl_knob *knob = grid->axes[axis].knob;
        const char *value = wl_grid_value(grid, setting, axis);
        if ((knob->run[0] != '\0') != (step < grid->axis_count) ||
            wl_headless_turn(&sweep->headless, knob, value, &err) == WL_OK)
            continue;
        wl_say("%s", err.text);
        for (size_t other = 0; other < grid->settings; other++) {
            if (wl_grid_value(grid, other, axis) == value && !sweep->failed[other]) {
                sweep->failed[other] = true;
                sweep->failures++;
            }
        }
        return false;
    }
    return wl_headless_going(&sweep->headless);
}

/* Letters alone favour the highest cap, so real use is the default wherever it can be typed. */
static struct wl_block first_block(struct wl_headless *headless)
{
    const struct wl_args *args = headless->args;
    struct wl_block block = wl_run_first_block(headless->run);
    const bool told_otherwise = wl_arg_given(args, "workload") || wl_arg_given(args, "rate") ||
                                wl_arg_given(args, "stimulus");
    if (!told_otherwise && wl_run_profile(headless->run)->screen) {
        block.workload = WL_WORKLOAD_MIXED;
        wl_run_say(headless->run, WL_EVENT_META, "workload", "%s",
                   wl_workload_name(block.workload));
    }
    block.samples = wl_block_samples(&block);
    return block;
}

/* Rounds are whole, so an earlier visit may have taken some of this one's samples, or all. */
static uint64_t samples_left(const struct sweep *sweep, const struct wl_visit *visit)
{
    const uint64_t planned = sweep->planned[visit->setting];
    const uint64_t taken = sweep->taken[visit->setting];
    if (sweep->grid.round_keys == 0)
        return visit->samples;
    return planned > taken ? planned - taken : 0;
}

static enum wl_status visit_all(struct sweep *sweep, struct wl_error *err)
{
    struct wl_headless *headless = &sweep->headless;
    struct wl_block block = first_block(headless);
    sweep->grid.round_keys = wl_round_keys(block.workload);
    uint64_t seed = 0;
    wl_parse_u64(wl_model_meta(wl_run_model(headless->run), "seed"), &seed);
    size_t count = 0;
    struct wl_visit *visits = wl_grid_visits(&sweep->grid, block.samples, seed, &count);
    if (visits == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory");

    headless->expected_samples = wl_block_total(&block) * sweep->grid.settings;
    enum wl_status status = WL_OK;
    for (size_t i = 0; i < count && status == WL_OK && wl_headless_going(headless); i++) {
        const size_t setting = visits[i].setting;
        sweep->planned[setting] += visits[i].samples;
        block.samples = visits[i].samples;
        const uint64_t expected = wl_block_total(&block);
        block.samples = samples_left(sweep, &visits[i]);
        if (block.samples == 0 || sweep->failed[setting] || !set_knobs(sweep, setting)) {
            headless->expected_samples -= wl_headless_going(headless) ? expected : 0;
            continue;
        }
        headless->expected_samples = headless->expected_samples - expected + wl_block_total(&block);
        wl_grid_label(&sweep->grid, setting, wl_arg_text(headless->args, "label"), block.label);
        const uint64_t before = headless->samples;
        status = wl_headless_measure(headless, &block, err);
        sweep->taken[setting] += headless->samples - before;
    }
    free(visits);
    return status;
}

/* A board left at another rate would look dead to whatever opens it next. */
static void restore_baud(struct sweep *sweep)
{
    struct wl_error err;
    if (sweep->baud_knob == NULL)
        return;
    if (wl_headless_going(&sweep->headless) &&
        wl_headless_turn(&sweep->headless, sweep->baud_knob, sweep->first_baud, &err) != WL_OK)
        wl_say("%s", err.text);
    const char *baud = wl_run_knob_value(sweep->headless.run, sweep->baud_knob);
    if (baud != NULL && strcmp(baud, sweep->first_baud) != 0)
        wl_say("warning: the board is left at %s baud", baud);
}

static enum wl_status run_command(struct wl_args *args, struct wl_error *err)
{
    if (wl_arg_nth(args, "knob", 0) == NULL)
        return wl_fail(err, WL_ERR_USAGE, "sweep needs a --knob, such as --knob fps=15,30,60");
    struct sweep *sweep = calloc(1, sizeof *sweep);
    if (sweep == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory");
    enum wl_status status = wl_headless_open(&sweep->headless, args, err);
    if (status == WL_OK) {
        sweep->headless.ranks_in_json = true;
        status = read_grid(sweep, err);
        if (status == WL_OK)
            status = visit_all(sweep, err);
        restore_baud(sweep);
        if (status == WL_OK && sweep->failures > 0)
            status = wl_fail(err, WL_ERR_LINK, "%zu of %zu settings were not measured in full",
                             sweep->failures, sweep->grid.settings);
        status = wl_headless_finish(&sweep->headless, status, true, err);
    }
    free(sweep);
    return status;
}

const struct wl_command wl_cmd_sweep = {
    .name = "sweep",
    .summary = "measure a grid of knob settings, and rank them",
    .description =
        "Types the same round of real use (the mixed workload, unless --workload names another) "
        "under each setting of the knobs, of which several give a grid. It prints a ranked table, "
        "and names the setting to ship. "
        "More --samples are shuffled and interleaved, so that drift favours none. A knob "
        "that runs a command is set once for each value. Ctrl-C keeps and reports what "
        "was measured.",
    .example = "wirelag sweep --sim --sim-set buffer=4096 --knob fps=3,6,15,60\n"
               "wirelag sweep --port /dev/ttyUSB0 -k fps=15,30 --flash 'make FPS=$WIRELAG_VALUE'\n"
               "wirelag sweep --port /dev/ttyUSB0 -p board.ini -k fps -k drain -o grid.csv",
    .groups = {&wl_target_options, &wl_tuning_options, &group, &wl_measure_options,
               &wl_line_options, &wl_record_options, &wl_check_options, &wl_telemetry_options},
    .run = run_command,
};
