/* A run without a console, as run and sweep use it: progress on stderr, the result on stdout. */
#pragma once

#include "wirelag/model/event.h"
#include "wirelag/profile/profile.h"
#include "wirelag/run/run.h"
#include "wirelag/telemetry/telemetry.h"

#define WL_DEFAULT_SAMPLES 100
#define WL_DEFAULT_EDIT_SAMPLES 20 /* of each kind */

/* --samples, or the workload's default. */
uint64_t wl_block_samples(const struct wl_block *block);

/* Of all its kinds together. For keys in phrases it is an estimate. */
uint64_t wl_block_total(const struct wl_block *block);

/* About how many keys a round has; 0 for a workload that has no rounds. */
uint64_t wl_round_keys(enum wl_workload workload);

/* A meta row before each segment of a search for the limit: its keys a second. */
#define WL_META_SEGMENT_RATE "segment_rate"

struct wl_headless {
    const struct wl_args *args;
    struct wl_run *run;
    uint64_t expected_samples; /* in all; 0 if that is not known */
    uint64_t block_due;        /* what `samples` should be when this block ends */
    uint64_t round_keys;       /* of this block; unless it is 0, those two are estimates */
    int64_t end_ns;            /* on the session's clock, or WL_NEVER */
    uint64_t samples;
    int64_t first_sample_ns;
    int64_t shown_ns;
    bool on_terminal;
    bool ranks_in_json; /* a sweep sets it */

    char told_topics[256];
    bool told_disk;
    bool told_sinks[WL_TELEMETRY_SINK_COUNT];
};

/* Checks --check too, and catches signals. */
enum wl_status wl_headless_open(struct wl_headless *headless, const struct wl_args *args,
                                struct wl_error *err);

/* False once it is time to end: a signal, --duration, or a board that was given up on. */
bool wl_headless_going(const struct wl_headless *headless);

/* Each waits until it is done or it is time to end. A knob that fails gives WL_ERR_LINK. */
enum wl_status wl_headless_measure(struct wl_headless *headless, const struct wl_block *block,
                                   struct wl_error *err);
enum wl_status wl_headless_turn(struct wl_headless *headless, const struct wl_knob *knob,
                                const char *value, struct wl_error *err);

/* Stops, prints the summary of whatever was measured, applies the checks and frees the run.
 * `status` is how the command itself fared, with the cause in `err`. If `ranked`, a ranking takes
 * the place of the histograms. */
enum wl_status wl_headless_finish(struct wl_headless *headless, enum wl_status status, bool ranked,
                                  struct wl_error *err);

/* run --like: a saved session's settings, keys and timing, to be sent to a board again. */
struct wl_rerun;

/* Gives `args` the file's settings wherever the command line is silent. The file never picks the
 * target, a profile file or a command to run. Fails with WL_ERR_FILE or WL_ERR_USAGE. */
enum wl_status wl_rerun_load(const char *path, struct wl_args *args, struct wl_rerun **loaded,
                             struct wl_error *err);

/* Sends its blocks in turn, with the knobs as they stood for each. */
enum wl_status wl_rerun_play(const struct wl_rerun *rerun, struct wl_headless *headless,
                             struct wl_error *err);

/* The blocks point into it, so free it after the run has stopped. Accepts NULL. */
void wl_rerun_free(struct wl_rerun *rerun);

/* run --keys: what someone typed, from a session or an asciicast. */
struct wl_key_file;

/* Gives `args` the recording's screen size unless the command line has one. Fails with
 * WL_ERR_FILE; free it either way. */
enum wl_status wl_key_file_load(const char *path, struct wl_args *args, struct wl_key_file **loaded,
                                struct wl_error *err);

/* Moves a block, which starts without cues, on to the next spell of typing. False past the last. */
bool wl_key_file_next(const struct wl_key_file *file, struct wl_block *block);
enum wl_status wl_key_file_play(const struct wl_key_file *file, struct wl_headless *headless,
                                struct wl_error *err);

/* After the run has stopped. Accepts NULL. */
void wl_key_file_free(struct wl_key_file *file);

/* run --find-limit: the fastest typing that loses nothing and stays within the budget. Starts
 * zeroed; a rate of 0 means none yet. */
struct wl_limit_search {
    double passed_hz;
    double failed_hz;
};

/* Doubles until a rate fails, then halves the range to within 10%. 0 when it is done. */
double wl_limit_next_hz(const struct wl_limit_search *search);

/* Measures a segment for each rate tried, and finishes the run. */
enum wl_status wl_find_limit(struct wl_headless *headless, struct wl_block block,
                             struct wl_error *err);

/* The grid of a sweep, and the order in which its settings are visited. */
enum { WL_SWEEP_SETTINGS_MAX = 1024 };

struct wl_grid_axis {
    const struct wl_knob *knob;
    char values[WL_KNOB_MAX_VALUES][WL_KNOB_VALUE_SIZE];
    size_t count;
};

/* Starts zeroed. A setting is a number below `settings` that picks one value on each axis. */
struct wl_grid {
    struct wl_grid_axis axes[WL_PROFILE_MAX_KNOBS];
    size_t axis_count;
    size_t settings;
    uint64_t round_keys; /* wl_round_keys; no visit is planned with fewer */
};

/* Adds "fps=15,30,60", or "fps" for the profile's values. Fails with WL_ERR_USAGE. */
enum wl_status wl_grid_add(struct wl_grid *grid, const struct wl_profile *profile, const char *text,
                           struct wl_error *err);

const char *wl_grid_value(const struct wl_grid *grid, size_t setting, size_t axis);

/* "fps=30 drain=on", after the prefix if there is one. False if that is too long for a label. */
bool wl_grid_label(const struct wl_grid *grid, size_t setting, const char *prefix,
                   char label[WL_LABEL_SIZE]);

struct wl_visit {
    size_t setting;
    uint64_t samples;
};

/* Splits each setting's samples over rounds, and visits every setting once a round in shuffled
 * order, so that drift favours none. Knobs that run a command change only between all the rounds
 * of the others. Returns the visits, to be freed, or NULL when out of memory. */
struct wl_visit *wl_grid_visits(const struct wl_grid *grid, uint64_t samples, uint64_t seed,
                                size_t *count);
