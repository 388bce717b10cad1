/* Reads the measuring options, and writes the meta rows that it takes to repeat the run. */
#include "settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "sim_link.h"
#include "wirelag/base/phrase.h"
#include "wirelag/base/rng.h"
#include "wirelag/screen/screen.h"

enum { SIM_SETTINGS_MAX = 64, TEXT_SIZE = 8192 };

/* Each is also the name of its option. */
static const char *const kinds[] = {
    [WL_LINK_PORT] = "port", [WL_LINK_EXEC] = "exec", [WL_LINK_TCP] = "tcp"};

static enum wl_status read_target(const struct wl_args *args, struct wl_settings *settings,
                                  struct wl_error *err)
{
    struct wl_link_config *link = &settings->link;
    settings->simulated = wl_arg_flag(args, "sim");
    size_t targets = settings->simulated ? 1 : 0;
    for (size_t i = 0; i < WL_COUNT(kinds); i++) {
        if (wl_arg_text(args, kinds[i]) == NULL)
            continue;
        link->kind = (enum wl_link_kind)i;
        link->address = wl_arg_text(args, kinds[i]);
        targets++;
    }
    if (targets != 1)
        return wl_fail(err, WL_ERR_USAGE,
                       "%s: give one of --port PATH, --exec COMMAND, --tcp HOST:PORT or --sim",
                       targets == 0 ? "no target" : "more than one target");
    if (!settings->simulated && wl_arg_typed(args, "sim-set"))
        return wl_fail(err, WL_ERR_USAGE, "--sim-set only goes with --sim");

    const bool unpaced = link->kind == WL_LINK_EXEC && !wl_arg_given(args, "baud");
    link->line.baud = unpaced ? 0 : (uint32_t)wl_arg_count(args, "baud");
    link->line.flow = (enum wl_flow)wl_arg_choice(args, "flow");
    link->dtr = (enum wl_pin)wl_arg_choice(args, "dtr");
    link->rts = (enum wl_pin)wl_arg_choice(args, "rts");
    link->low_latency = !wl_arg_flag(args, "no-low-latency");
    const char *size = wl_arg_text(args, "size");
    if (!wl_screen_parse_size(size, &link->columns, &link->rows))
        return wl_fail(err, WL_ERR_USAGE, "--size '%s' is not a size from %dx1 to %dx%d", size,
                       WL_SCREEN_MIN_COLUMNS, WL_SCREEN_MAX_COLUMNS, WL_SCREEN_MAX_ROWS);
    return wl_line_parse_framing(wl_arg_text(args, "framing"), &link->line, err);
}

/* The simulated board has its knobs under any profile. */
static enum wl_status add_sim_knobs(struct wl_profile *profile, struct wl_error *err)
{
    struct wl_profile *sim = malloc(sizeof *sim);
    if (sim == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory");
    const enum wl_status status = wl_profile_load("sim", sim, err);
    for (size_t i = 0; status == WL_OK && i < sim->knob_count; i++)
        if (wl_profile_knob(profile, sim->knobs[i].name) == NULL &&
            profile->knob_count < WL_PROFILE_MAX_KNOBS)
            profile->knobs[profile->knob_count++] = sim->knobs[i];
    free(sim);
    return status;
}

static enum wl_status read_profile(const struct wl_args *args, struct wl_settings *settings,
                                   struct wl_error *err)
{
    /* A config file's profile is meant for a real board. */
    const bool own = settings->simulated && !wl_arg_typed(args, "profile") &&
                     !(wl_arg_given(args, "like") && wl_arg_given(args, "profile"));
    const enum wl_status status =
        wl_profile_load(own ? "sim" : wl_arg_text(args, "profile"), &settings->profile, err);
    if (status != WL_OK || !settings->simulated || own)
        return status;
    return add_sim_knobs(&settings->profile, err);
}

/* --send sets the first knob. --flash sets the first other one that it names the value of, or that
 * nothing else sets. */
static enum wl_status read_knobs(const struct wl_args *args, struct wl_settings *settings,
                                 struct wl_error *err)
{
    const char *send = wl_arg_text(args, "send");
    const char *flash = wl_arg_text(args, "flash");
    settings->flash = (struct wl_knob){.name = "flash"};
    if (flash != NULL && wl_knob_set_run(&settings->flash, flash, err) != WL_OK)
        return wl_fail(err, WL_ERR_USAGE, "--flash: %s", err->text);
    if (send != NULL && wl_arg_nth(args, "knob", 0) == NULL)
        return wl_fail(err, WL_ERR_USAGE, "--send needs a --knob, such as --knob fps=15,30,60");
    for (size_t i = 0; wl_arg_nth(args, "knob", i) != NULL; i++) {
        struct wl_knob knob;
        if (wl_knob_parse(&settings->profile, wl_arg_nth(args, "knob", i), &knob, err) != WL_OK)
            return wl_fail(err, WL_ERR_USAGE, "--knob %s", err->text);
        const bool is_new = wl_profile_knob(&settings->profile, knob.name) == NULL;
        if (i == 0 && send != NULL) {
            if (wl_knob_set_send(&knob, send, err) != WL_OK)
                return wl_fail(err, WL_ERR_USAGE, "--send: %s", err->text);
        } else if (flash != NULL && (is_new || strstr(flash, "WIRELAG_VALUE") != NULL)) {
            if (wl_knob_set_run(&knob, flash, err) != WL_OK)
                return wl_fail(err, WL_ERR_USAGE, "--flash: %s", err->text);
            flash = NULL;
        }
        if (wl_profile_put_knob(&settings->profile, &knob, err) != WL_OK)
            return WL_ERR_USAGE;
    }
    return WL_OK;
}

void wl_settings_read_priority(const struct wl_args *args, struct wl_probe_config *config)
{
    config->realtime = wl_arg_flag(args, "realtime");
    config->cpu = wl_arg_given(args, "cpu") ? (int)wl_arg_count(args, "cpu") : -1;
}

static enum wl_status read_measure(const struct wl_args *args, struct wl_settings *settings,
                                   struct wl_error *err)
{
    /* Few enough digits that a spreadsheet keeps them all. */
    struct wl_rng entropy = {(uint64_t)wl_unix_ns() ^ (uint64_t)getpid()};
    struct wl_probe_config *config = &settings->measure;
    *config = (struct wl_probe_config){
        .profile = &settings->profile,
        .gap_ns = wl_arg_duration_ns(args, "gap"),
        .quiet_ns = wl_arg_duration_ns(args, "quiet"),
        .timeout_ns = wl_arg_duration_ns(args, "timeout"),
        .budget_ns = wl_arg_duration_ns(args, "budget"),
        .watch_ns = wl_arg_duration_ns(args, "watch"),
        .reconnect_ns = wl_arg_duration_ns(args, "reconnect"),
        .seed = wl_arg_given(args, "seed") ? wl_arg_count(args, "seed")
                                           : wl_rng_below(&entropy, 1000000000),
        .warmup = (uint32_t)wl_arg_count(args, "warmup"),
        .columns = settings->link.columns,
        .rows = settings->link.rows,
        .jitter = !wl_arg_flag(args, "no-jitter"),
        .fast = wl_arg_flag(args, "fast"),
        .speaks_first = !settings->simulated && settings->link.kind == WL_LINK_EXEC,
        .report_bytes = wl_arg_flag(args, "trace"),
    };
    wl_settings_read_priority(args, config);
    const char *stimulus = wl_arg_text(args, "stimulus");
    if (stimulus == NULL)
        stimulus = settings->profile.screen ? "" : "x";
    if (wl_keys_parse(stimulus, &config->stimulus, err) != WL_OK)
        return wl_fail(err, WL_ERR_USAGE, "--stimulus: %s", err->text);
    const struct wl_keys *keys = &config->stimulus;
    if (!settings->profile.screen &&
        (keys->len == 0 || keys->steps[keys->step_count - 1].wait_ns > 0))
        return wl_fail(err, WL_ERR_USAGE, "--stimulus has to end in a key to time");
    return WL_OK;
}

enum wl_status wl_settings_read(const struct wl_args *args, struct wl_settings *settings,
                                struct wl_error *err)
{
    enum wl_status status = read_target(args, settings, err);
    if (status == WL_OK)
        status = read_profile(args, settings, err);
    if (status == WL_OK)
        status = read_knobs(args, settings, err);
    if (status == WL_OK)
        status = read_measure(args, settings, err);
    if (status != WL_OK)
        return status;

    struct wl_block *block = &settings->block;
    const char *label = wl_arg_text(args, "label");
    /* Only now that the profile is read are its actions' names known. */
    uint64_t workload = 0;
    if (wl_choice_find(wl_workload_name_at, wl_arg_text(args, "workload"), &workload, err) != WL_OK)
        return wl_fail(err, WL_ERR_USAGE, "--workload: %s", err->text);
    block->workload = (enum wl_workload)workload;
    block->samples = wl_arg_count(args, "samples");
    block->rate_hz = wl_arg_number(args, "rate");
    if (!wl_text_copy(block->label, sizeof block->label, label != NULL ? label : ""))
        return wl_fail(err, WL_ERR_USAGE, "--label is longer than %d bytes", WL_LABEL_SIZE - 1);
    return wl_arg_given(args, "keys") ? WL_OK : wl_probe_check(&settings->measure, block, err);
}

enum wl_status wl_settings_open_link(const struct wl_args *args, const struct wl_settings *settings,
                                     struct wl_link **link, struct wl_error *err)
{
    if (!settings->simulated)
        return wl_link_open(&settings->link, link, err);
    const char *assignments[SIM_SETTINGS_MAX];
    size_t count = 0;
    for (; wl_arg_nth(args, "sim-set", count) != NULL; count++) {
        if (count == SIM_SETTINGS_MAX)
            return wl_fail(err, WL_ERR_USAGE, "more than %d uses of --sim-set", SIM_SETTINGS_MAX);
        assignments[count] = wl_arg_nth(args, "sim-set", count);
    }
    return wl_sim_link_open(&settings->link.line, assignments, count, link, err);
}

static void put(struct wl_sink sink, const char *name, const char *value)
{
    const struct wl_event event = wl_event_text(WL_EVENT_META, 0, name, value);
    sink.emit(sink.context, &event);
}

static void put_number(struct wl_sink sink, const char *name, int64_t value)
{
    put(sink, name, wl_phrase("%" PRId64, value).text);
}

static void append_word(char *out, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                "_-+=.,:/@%";
    if (word[0] != '\0' && word[strspn(word, plain)] == '\0') {
        wl_text_append(out, TEXT_SIZE, " %s", word);
        return;
    }
    wl_text_append(out, TEXT_SIZE, " '");
    for (; *word != '\0'; word++)
        wl_text_append(out, TEXT_SIZE, *word == '\'' ? "%c\\''" : "%c", *word);
    wl_text_append(out, TEXT_SIZE, "'");
}

static void append_option(char *out, const struct wl_args *args, const struct wl_option *option)
{
    const char *value = NULL;
    for (size_t i = 0; (value = wl_arg_nth(args, option->name, i)) != NULL; i++) {
        if (option->type != WL_OPTION_FLAG || wl_arg_flag(args, option->name))
            wl_text_append(out, TEXT_SIZE, " --%s", option->name);
        if (option->type != WL_OPTION_FLAG)
            append_word(out, value);
    }
}

/* With a config file's options spelt out, and without those that would overwrite this session. */
static void put_command(struct wl_sink sink, const struct wl_args *args, uint64_t seed)
{
    const struct wl_command *command = wl_args_command(args);
    char text[TEXT_SIZE] = "wirelag";
    append_word(text, command->name);
    for (size_t g = 0; g < WL_COUNT(command->groups) && command->groups[g] != NULL; g++)
        for (const struct wl_option *option = command->groups[g]->options; option->name != NULL;
             option++)
            if (wl_arg_given(args, option->name) && strcmp(option->name, "output") != 0 &&
                strcmp(option->name, "junit") != 0 && strcmp(option->name, "force") != 0 &&
                strcmp(option->name, "seed") != 0)
                append_option(text, args, option);
    wl_text_append(text, sizeof text, " --seed %" PRIu64, seed);
    put(sink, "command", text);
}

static void put_origin(struct wl_sink sink)
{
    char text[512] = "";
    struct utsname host;
    put(sink, "version", WIRELAG_VERSION);
    if (uname(&host) == 0)
        snprintf(text, sizeof text, "%s (%s %s %s)", host.nodename, host.sysname, host.release,
                 host.machine);
    put(sink, "host", text);

    const int64_t now_ns = wl_unix_ns();
    const time_t seconds = (time_t)(now_ns / WL_S);
    struct tm utc;
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&seconds, &utc));
    put(sink, "started", text);
    put_number(sink, "started_unix_ns", now_ns);
}

static void put_target(struct wl_sink sink, const struct wl_args *args,
                       const struct wl_settings *settings, const struct wl_link_info *info)
{
    char text[TEXT_SIZE] = "";
    if (settings->simulated) {
        put(sink, "target", "sim");
        put(sink, "simulated", "yes");
        for (size_t i = 0; wl_arg_nth(args, "sim-set", i) != NULL; i++)
            wl_text_append(text, sizeof text, "%s%s", i > 0 ? " " : "",
                           wl_arg_nth(args, "sim-set", i));
        if (text[0] != '\0')
            put(sink, "sim-set", text);
    } else {
        snprintf(text, sizeof text, "%s %s", kinds[settings->link.kind], settings->link.address);
        put(sink, "target", text);
    }
    if (!settings->simulated && settings->link.kind == WL_LINK_PORT)
        put(sink, "device", info->device);
    if (info->latency_timer_ms >= 0) {
        put_number(sink, "latency_timer_ms", info->latency_timer_ms);
        put_number(sink, "latency_timer_found_ms", info->latency_timer_found_ms);
    }
    if (info->line.baud != 0)
        put_number(sink, "baud", info->line.baud);
    put(sink, "framing", wl_arg_text(args, "framing"));
    put(sink, "flow", wl_arg_text(args, "flow"));
}

void wl_settings_emit(const struct wl_args *args, const struct wl_settings *settings,
                      const struct wl_link_info *info, struct wl_sink sink)
{
    put_origin(sink);
    put_command(sink, args, settings->measure.seed);
    put_target(sink, args, settings, info);
    put(sink, "profile", settings->profile.name);
    put_number(sink, "seed", (int64_t)settings->measure.seed);
    for (const struct wl_option *option = wl_measure_options.options; option->name != NULL;
         option++) {
        const char *value = wl_arg_text(args, option->name);
        char duration[WL_DURATION_TEXT_SIZE];
        if (option->type == WL_OPTION_FLAG && value == NULL)
            value = "no";
        else if (option->type == WL_OPTION_DURATION)
            value = wl_duration_format(wl_arg_duration_ns(args, option->name), duration);
        if (value != NULL && strcmp(option->name, "profile") != 0 &&
            strcmp(option->name, "seed") != 0)
            put(sink, option->name, value);
    }
}
