/* A measurement in progress, as live, demo, run and sweep share it: the link, the measuring thread,
 * knobs, a second profiler port, and everything that events flow into (the model, the session file
 * and telemetry). All calls belong to the main thread, and only opening and stopping wait. */
#pragma once

#include <limits.h>

#include "wirelag/cli/cli.h"
#include "wirelag/measure/measure.h"
#include "wirelag/session/session.h"
#include "wirelag/spark/spark.h"
#include "wirelag/telemetry/telemetry.h"

struct wl_model;
struct wl_recorder;
struct wl_telemetry;
struct wl_run;

struct wl_run_setup {
    const struct wl_args *args; /* must outlive the run */
    bool console;       /* waits for a lost board for ever, outlives a failed handshake, reports the
                           board's bytes, starts a segment when the board may have changed, and
                           keeps the session, in the store if the board is real */
    struct wl_sink tap; /* if set, gets every event after the model has */
    /* If set, it is told with the tap's context once past keys have other labels. */
    void (*relabelled)(void *context, const struct wl_relabel *edit);
};

struct wl_run_status {
    enum wl_phase phase;
    char target[320]; /* printable, such as "/dev/ttyUSB0 115200 8N1" */
    bool simulated;
    struct wl_block block; /* the one last asked for */
    int64_t elapsed_ns;
    uint64_t dropped_events; /* that the main thread was too slow to take */
    char problem[512];       /* why the phase is NO_EDITOR, LINK_DOWN or STOPPED, or empty */
    char notice[512];        /* the last failure of a knob or a reset */
    bool command_failed;     /* that notice is of a command, whose output is in the log */
    bool flashing;           /* a turn is under way that runs a command */
    uint32_t notice_count;   /* goes up with each notice */
    bool busy;               /* a knob, or a block with a number of samples, is not done yet */
    bool keeps_keys;         /* every file of the session has the text of typed keys */
};
#define WL_LOG_SEGMENT "segment" /* names a log line on why a segment began or was joined */
#define WL_TYPED_KEYS "every key that was typed, passwords too"
#define WL_NO_KEY_TEXT                                                                     \
    "was saved without the text of its typed keys; to play them with --keys, record with " \
    "--keep-keys"

/* Checks the options, then opens the profile, link, output file and telemetry. Sends no key, and
 * leaves no file behind if it fails. */
enum wl_status wl_run_open(const struct wl_run_setup *setup, struct wl_run **opened,
                           struct wl_error *err);

/* The block that the options describe: --label, --workload, --samples and --rate. On the simulated
 * board the label defaults to its frame-rate cap, such as "fps=30". */
struct wl_block wl_run_first_block(const struct wl_run *run);

/* Starts a block, after a handshake if one is needed. It ends the one before and any pause. Fails
 * with WL_ERR_USAGE if the profile cannot do the workload. */
enum wl_status wl_run_measure(struct wl_run *run, const struct wl_block *block,
                              struct wl_error *err);

/* Sets a knob. Measuring stops meanwhile. If `go_on`, it then continues with the same block under a
 * label made of the knobs set so far, such as "fps=60", or under the old label if the knob failed;
 * a failure is a notice. Fails at once for a bad value or while another knob is being set. */
enum wl_status wl_run_turn(struct wl_run *run, const struct wl_knob *knob, const char *value,
                           bool go_on, struct wl_error *err);

/* The command of --flash, or NULL; and a new one, which fails with WL_ERR_USAGE. */
const char *wl_run_flash_command(const struct wl_run *run);
enum wl_status wl_run_set_flash_command(struct wl_run *run, const char *command,
                                        struct wl_error *err);

/* The knob that the command sets, or NULL. */
const struct wl_knob *wl_run_flash_knob(const struct wl_run *run);

/* Runs it as a knob's is run, with that knob's present value, and measures on in a new segment. */
enum wl_status wl_run_flash(struct wl_run *run, struct wl_error *err);

/* Adds a knob to the profile. Fails with WL_ERR_USAGE. */
enum wl_status wl_run_add_knob(struct wl_run *run, const struct wl_knob *knob,
                               struct wl_error *err);

/* In the console's session and its files. A label that exists is joined, and NULL drops the keys.
 * Fails with WL_ERR_FILE. */
enum wl_status wl_run_rename(struct wl_run *run, const char *from, const char *to,
                             struct wl_error *err);

/* The value that a knob was last set to, or NULL if that is not known. */
const char *wl_run_knob_value(const struct wl_run *run, const struct wl_knob *knob);

/* Sends a command that has no arguments: pause, pass through, release, reset, or resume, which also
 * tries a failed handshake again. While a knob is being set it gives a notice instead. */
void wl_run_request(struct wl_run *run, enum wl_probe_command_kind kind);

/* While passing through, each wl_run_type is one key to send and to time. */
void wl_run_type(struct wl_run *run, const uint8_t *bytes, size_t len);

/* Once so many keys of the `keys` workload have been sent, a command that exits with status 0 has
 * done as they asked, and the board is not lost. */
void wl_run_allow_exit_after(struct wl_run *run, uint64_t keys);

/* Adds an event of the caller's own to the session. Call it before wl_run_stop. */
void wl_run_say(struct wl_run *run, enum wl_event_kind kind, const char *name, const char *format,
                ...) WL_PRINTF(4, 5);

/* Moves waiting events on and advances knobs. Call it at least ten times a second. */
void wl_run_pump(struct wl_run *run);

const struct wl_run_status *wl_run_status(const struct wl_run *run);
const struct wl_profile *wl_run_profile(const struct wl_run *run);
struct wl_model *wl_run_model(struct wl_run *run);
struct wl_recorder *wl_run_recorder(struct wl_run *run);   /* NULL without a console or --output */
struct wl_telemetry *wl_run_telemetry(struct wl_run *run); /* NULL unless a sink was asked for */

/* Erases what was typed, leaves insert mode, ends the thread and delivers the last events, in a
 * bounded time. `finished` marks the session as complete. Call it once. Returns WL_ERR_LINK if the
 * board was given up on, or WL_ERR_FILE if the output file is incomplete. The model and the
 * recorder stay usable until wl_run_free. */
enum wl_status wl_run_stop(struct wl_run *run, bool finished, struct wl_error *err);

/* After stopping, says on stderr what the user may not know: the name of the file in the store,
 * that a file holds typed keys, or that no file took the session. */
void wl_run_tell_where_saved(const struct wl_run *run);

void wl_run_free(struct wl_run *run);

/* The option groups that several commands share. */
extern const struct wl_option_group wl_target_options;
extern const struct wl_option_group wl_demo_target_options; /* without --port, --exec and --tcp */
extern const struct wl_option_group wl_line_options;
extern const struct wl_option_group wl_measure_options;
extern const struct wl_option_group wl_record_options;
extern const struct wl_option_group wl_console_record_options; /* with --keep-keys */
extern const struct wl_option_group wl_priority_options;       /* --realtime and --cpu alone */
extern const struct wl_option_group wl_tuning_options;
extern const struct wl_option_group wl_console_tuning_options; /* with --baseline */
extern const struct wl_option_group wl_telemetry_options;
extern const struct wl_option_group wl_spark_budget_options;

void wl_settings_read_priority(const struct wl_args *args, struct wl_probe_config *config);

/* Also reads --budget. Gives WL_OK and NULL when no sink was asked for. Fails with WL_ERR_USAGE or
 * WL_ERR_FILE, and then leaves no file behind. No option holds a password. */
enum wl_status wl_telemetry_from_args(const struct wl_args *args, struct wl_telemetry **telemetry,
                                      struct wl_error *err);

/* Fails with WL_ERR_USAGE if the options contradict each other. */
enum wl_status wl_spark_budget_from_args(const struct wl_args *args, struct wl_spark_budget *budget,
                                         struct wl_error *err);

/* Reads a saved session for a command, with its warnings on stderr, and progress there too when
 * that is a terminal and the file is long. A path of "-" is standard input. All fail with
 * WL_ERR_FILE. */

/* Leaves a path that the user gave as it is. For NULL, puts that of the console's newest session
 * in `newest`, points `path` there, and says so on stderr. */
enum wl_status wl_load_default_path(const char **path, char newest[static PATH_MAX],
                                    struct wl_error *err);

/* A reader with those warnings and that progress. */
struct wl_session_reader wl_load_reader(struct wl_sink sink, void (*restart)(void *context));

enum wl_status wl_load_stream(const char *path, struct wl_sink sink, void (*restart)(void *context),
                              struct wl_error *err);

enum wl_status wl_load_recording(const char *path, struct wl_recording **recording,
                                 struct wl_error *err);
