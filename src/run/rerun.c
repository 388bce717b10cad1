/* run --like: sends a saved session's keys again, with its settings, timing and knobs. */
#include <stdlib.h>
#include <string.h>

#include "wirelag/base/text.h"
#include "wirelag/report/report.h"
#include "wirelag/run/headless.h"
#include "wirelag/run/run.h"

/* Beyond the timeout and gap: the user had paused, or the link was down. */
#define PAUSE_MAX_NS (5 * WL_S)

struct wl_rerun {
    struct wl_recording *recording;
    struct wl_cue *cues; /* one for each sample */
    size_t count;
    size_t typed_count; /* of the `keys` workload, which are never sent from here */
    bool lacks_typed_text;
    bool is_search; /* for the limit */
};

static struct wl_event sample_at(const struct wl_rerun *rerun, size_t nth)
{
    struct wl_event event;
    wl_recording_event(rerun->recording, wl_recording_sample_index(rerun->recording, nth), &event);
    return event;
}

static bool is_builtin(const char *name)
{
    for (size_t i = 0; wl_profile_builtin_name(i) != NULL; i++)
        if (strcmp(name, wl_profile_builtin_name(i)) == 0)
            return true;
    return false;
}

static enum wl_status take_setting(struct wl_args *args, const struct wl_event *meta,
                                   struct wl_error *err)
{
    static const char *const names[] = {
        "baud",      "framing", "flow",  "profile", "workload", "rate",
        "warmup",    "gap",     "quiet", "timeout", "watch",    "stimulus",
        "no-jitter", "fast",    "seed",  "size",    "budget",
    };
    if (strcmp(meta->name, "sim-set") == 0 && wl_arg_flag(args, "sim") &&
        !wl_arg_typed(args, "sim-set")) {
        char text[1024];
        wl_text_copy(text, sizeof text, meta->value);
        for (char *rest = text, *word; (word = strsep(&rest, " ")) != NULL;)
            if (*word != '\0' && wl_args_set(args, "sim-set", word, err) != WL_OK)
                return WL_ERR_USAGE;
    }
    if (strcmp(meta->name, "profile") == 0 && !wl_arg_typed(args, "profile") &&
        !is_builtin(meta->value))
        return wl_fail(err, WL_ERR_USAGE,
                       "it was measured with the profile '%s'; a profile can run commands, so name "
                       "it yourself with --profile",
                       meta->value);
    if (strcmp(meta->name, "workload") == 0 &&
        strcmp(meta->value, wl_workload_name(WL_WORKLOAD_KEYS)) == 0)
        return WL_OK;
    for (size_t i = 0; i < WL_COUNT(names); i++)
        if (strcmp(meta->name, names[i]) == 0 &&
            wl_args_set(args, names[i], meta->value, err) != WL_OK)
            return WL_ERR_FILE;
    return WL_OK;
}

/* What the command line says of the timing or the letters takes the place of the file's. */
static void make_cues(struct wl_rerun *rerun, const struct wl_args *args)
{
    const bool own_timing = wl_arg_typed(args, "gap") || wl_arg_typed(args, "fast") ||
                            wl_arg_typed(args, "no-jitter") || wl_arg_typed(args, "seed");
    const bool own_letters = wl_arg_typed(args, "stimulus");
    const int64_t longest_ns =
        wl_arg_duration_ns(args, "timeout") + 2 * wl_arg_duration_ns(args, "gap") + PAUSE_MAX_NS;
    int64_t previous_ns = WL_NO_TIME;
    for (size_t i = 0; i < rerun->count; i++) {
        const struct wl_event event = sample_at(rerun, i);
        struct wl_keys keys;
        struct wl_error err;
        const bool letter =
            !own_letters && wl_keys_parse(event.value, &keys, &err) == WL_OK && keys.len == 1;
        const bool timed = !own_timing && previous_ns != WL_NO_TIME &&
                           event.time_ns > previous_ns && event.time_ns - previous_ns < longest_ns;
        rerun->cues[i] = (struct wl_cue){timed ? event.time_ns - previous_ns : WL_NO_TIME,
                                         .letter = letter ? keys.bytes[0] : 0};
        previous_ns = event.time_ns;
    }
}

enum wl_status wl_rerun_load(const char *path, struct wl_args *args, struct wl_rerun **loaded,
                             struct wl_error *err)
{
    struct wl_rerun *rerun = *loaded = calloc(1, sizeof *rerun);
    if (rerun == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory");
    enum wl_status status = wl_load_recording(path, &rerun->recording, err);
    if (status != WL_OK)
        return status;
    for (size_t i = 0; i < wl_recording_count(rerun->recording); i++) {
        struct wl_event event;
        if (wl_recording_kind(rerun->recording, i) != WL_EVENT_META)
            continue;
        wl_recording_event(rerun->recording, i, &event);
        rerun->is_search |= strcmp(event.name, WL_META_LIMIT_COMPLETE) == 0;
        if ((status = take_setting(args, &event, err)) != WL_OK)
            return wl_fail(err, status, "%s: %s", path, err->text);
    }
    rerun->count = wl_recording_kind_count(rerun->recording, WL_EVENT_SAMPLE);
    for (size_t i = 0; i < rerun->count; i++) {
        const struct wl_event event = sample_at(rerun, i);
        if (event.sample.workload == WL_WORKLOAD_KEYS) {
            rerun->typed_count++;
            rerun->lacks_typed_text |= event.value_len == 0;
        }
    }
    if (rerun->count == rerun->typed_count && rerun->lacks_typed_text)
        return wl_fail(err, WL_ERR_FILE, "%s has no keys to send again: it " WL_NO_KEY_TEXT, path);
    if (rerun->count <= rerun->typed_count)
        return wl_fail(err, WL_ERR_FILE, "%s has no keys to send again%s", path,
                       rerun->count > 0 ? " but typed ones, which only --keys sends" : "");
    rerun->cues = calloc(rerun->count, sizeof *rerun->cues);
    if (rerun->cues == NULL)
        return wl_fail(err, WL_ERR_FILE, "%s: out of memory", path);
    make_cues(rerun, args);
    return WL_OK;
}

/* The block that starts at a sample: its warm-up keys, and the samples up to the next change.
 * Several kinds of editing make one block of `edit`, with as many of each as the commonest had. */
static struct wl_block block_at(const struct wl_rerun *rerun, size_t first, double rate_hz,
                                bool rate_typed)
{
    const struct wl_event head = sample_at(rerun, first);
    struct wl_block block = {.workload = head.sample.workload, .cues = rerun->cues + first};
    uint64_t taken[WL_WORKLOAD_COUNT] = {0};
    wl_text_copy(block.label, sizeof block.label, head.segment);
    for (; first + block.cue_count < rerun->count; block.cue_count++) {
        const struct wl_event event = sample_at(rerun, first + block.cue_count);
        const bool warmup = event.sample.outcome == WL_OUTCOME_WARMUP;
        const enum wl_workload kind = event.sample.workload;
        const bool edits = wl_workload_edits(kind) && wl_workload_edits(head.sample.workload);
        const bool starts_block = warmup || event.sample.key_number == 1;
        if (strcmp(event.segment, head.segment) != 0 || (kind != block.workload && !edits) ||
            (starts_block && block.samples > 0))
            break;
        block.workload = kind == block.workload ? kind : WL_WORKLOAD_EDIT;
        if (!warmup && kind != WL_WORKLOAD_KEYS && ++taken[kind] > block.samples)
            block.samples = taken[kind];
        if (event.sample.from_due)
            block.rate_hz = rate_hz;
    }
    if (rate_typed && wl_workload_takes_rate(block.workload))
        block.rate_hz = rate_hz;
    return block;
}

static bool is_listed(const struct wl_knob *knob, const char *value)
{
    for (size_t i = 0; i < knob->value_count; i++)
        if (strcmp(knob->values[i], value) == 0)
            return true;
    return false;
}

/* Splits NAME=VALUE in place, and returns the value; NULL for any other text. */
static const char *split_setting(char *word)
{
    char *value = strchr(word, '=');
    if (value == NULL || strchr(word, ' ') != NULL)
        return NULL;
    *value = '\0';
    return value + 1;
}

/* A knob that the profile lacks, or a value that it does not list for a command, gets a warning and
 * is left alone. */
static enum wl_status set_knob(struct wl_headless *headless, const char *name, const char *value,
                               struct wl_error *err)
{
    const struct wl_knob *knob = wl_profile_knob(wl_run_profile(headless->run), name);
    if (knob != NULL && (knob->run[0] == '\0' || is_listed(knob, value)))
        return wl_headless_going(headless) ? wl_headless_turn(headless, knob, value, err) : WL_OK;
    wl_run_say(headless->run, WL_EVENT_WARNING, "like",
               "the profile cannot set %s=%s, so the board may not be as its label says", name,
               value);
    return WL_OK;
}

/* A label sets nothing, but "fps=60" on a board that is set otherwise would mislead. */
static void warn_of_label(struct wl_run *run, const char *label)
{
    char words[WL_LABEL_SIZE];
    wl_text_copy(words, sizeof words, label);
    for (char *rest = words, *word; (word = strsep(&rest, " ")) != NULL;) {
        const char *value = split_setting(word);
        const struct wl_knob *knob = wl_profile_knob(wl_run_profile(run), word);
        const char *now = knob != NULL ? wl_run_knob_value(run, knob) : NULL;
        if (value != NULL && knob != NULL && (now == NULL || strcmp(now, value) != 0))
            wl_run_say(run, WL_EVENT_WARNING, "like",
                       "the session does not record setting %s=%s, so the board may not be as its "
                       "label says",
                       word, value);
    }
}

/* The rate that a search for the limit had for the block that starts at event `end`, or 0. Version
 * 0.1.0 has it only in the label. */
static double search_rate_hz(const struct wl_rerun *rerun, size_t from, size_t end,
                             const char *label)
{
    const char *text = rerun->is_search && strncmp(label, "rate=", 5) == 0 ? label + 5 : "";
    for (size_t i = from; i < end; i++) {
        struct wl_event event;
        if (wl_recording_kind(rerun->recording, i) != WL_EVENT_META)
            continue;
        wl_recording_event(rerun->recording, i, &event);
        text = strcmp(event.name, WL_META_SEGMENT_RATE) == 0 ? event.value : text;
    }
    double rate_hz = 0;
    return wl_parse_double(text, &rate_hz) && rate_hz >= 1 && rate_hz <= 10000 ? rate_hz : 0;
}

/* The value, if the event is of a knob that was set; its name is then in `name`. */
static const char *turn_at(const struct wl_recording *recording, size_t index,
                           char name[static WL_LABEL_SIZE])
{
    struct wl_event event;
    if (wl_recording_kind(recording, index) != WL_EVENT_LINK)
        return NULL;
    wl_recording_event(recording, index, &event);
    wl_text_copy(name, WL_LABEL_SIZE, event.value);
    return wl_link_event_of(&event) == WL_LINK_EVENT_KNOB ? split_setting(name) : NULL;
}

static bool is_turned_again(const struct wl_recording *recording, const char *name, size_t from,
                            size_t end)
{
    char other[WL_LABEL_SIZE];
    for (size_t i = from; i < end; i++)
        if (turn_at(recording, i, other) != NULL && strcmp(other, name) == 0)
            return true;
    return false;
}

static bool is_typed_baud(const struct wl_headless *headless, const char *name)
{
    const struct wl_knob *knob = wl_profile_knob(wl_run_profile(headless->run), name);
    return knob != NULL && knob->baud && knob->run[0] == '\0';
}

/* Sets again the knobs that the events from `from` up to `end` set. At the session's end only the
 * baud rate matters, to whatever opens the port next. */
static enum wl_status repeat_turns(const struct wl_recording *recording,
                                   struct wl_headless *headless, size_t from, size_t end,
                                   struct wl_error *err)
{
    const bool last = end == wl_recording_count(recording);
    enum wl_status status = WL_OK;
    for (size_t i = from; i < end && status == WL_OK; i++) {
        char name[WL_LABEL_SIZE];
        const char *value = turn_at(recording, i, name);
        if (value != NULL && !is_turned_again(recording, name, i + 1, end) &&
            (!last || is_typed_baud(headless, name)))
            status = set_knob(headless, name, value, err);
    }
    return status;
}

enum wl_status wl_rerun_play(const struct wl_rerun *rerun, struct wl_headless *headless,
                             struct wl_error *err)
{
    const struct wl_block own = wl_run_first_block(headless->run);
    /* A label or a board of the user's own replaces the file's labels, and with them its knobs. */
    const bool relabel =
        wl_arg_typed(headless->args, "label") || wl_arg_typed(headless->args, "sim-set");
    for (size_t at = 0; at < rerun->count;) {
        const struct wl_block block = block_at(rerun, at, 0, false);
        headless->expected_samples += wl_block_total(&block);
        at += block.cue_count;
    }
    if (rerun->typed_count > 0)
        wl_run_say(headless->run, WL_EVENT_WARNING, "like-keys",
                   "the session's typed keys are left out; %s",
                   rerun->lacks_typed_text ? "it was saved without their text"
                                           : "only --keys sends those");

    enum wl_status status = WL_OK;
    size_t turned = 0; /* events whose knobs have been set */
    for (size_t at = 0; at < rerun->count && status == WL_OK && wl_headless_going(headless);) {
        const size_t start = wl_recording_sample_index(rerun->recording, at);
        struct wl_block block =
            block_at(rerun, at, own.rate_hz, wl_arg_typed(headless->args, "rate"));
        at += block.cue_count;
        if (block.samples == 0)
            continue;
        if (wl_round_keys(block.workload) > 0) { /* the seed gives the keys and their times */
            block.cues = NULL;
            block.cue_count = 0;
            block.rate_hz = 0;
        }
        const double search_hz = search_rate_hz(rerun, turned, start, block.label);
        if (search_hz > 0) {
            block.rate_hz = search_hz;
            wl_run_say(headless->run, WL_EVENT_META, WL_META_SEGMENT_RATE, "%g", search_hz);
        }
        if (!relabel)
            status = repeat_turns(rerun->recording, headless, turned, start, err);
        turned = start;
        if (relabel || block.label[0] == '\0')
            memcpy(block.label, own.label, sizeof block.label);
        else if (status == WL_OK && wl_headless_going(headless))
            warn_of_label(headless->run, block.label);
        if (status == WL_OK && wl_headless_going(headless))
            status = wl_headless_measure(headless, &block, err);
    }
    if (status == WL_OK && !relabel && wl_headless_going(headless))
        status = repeat_turns(rerun->recording, headless, turned,
                              wl_recording_count(rerun->recording), err);
    return status;
}

void wl_rerun_free(struct wl_rerun *rerun)
{
    if (rerun == NULL)
        return;
    wl_recording_free(rerun->recording);
    free(rerun->cues);
    free(rerun);
}
