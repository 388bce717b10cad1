/* The filter between a session file and its model. */
#include "selection.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "wirelag/report/report.h"
#include "wirelag/run/run.h"

/* A config file's default workload is meant for measuring, and must not hide samples here. */
static const struct wl_option options[] = {
    {"segment", 0, WL_OPTION_TEXT, "LABEL", .help = "only this segment; may be repeated",
     .repeats = true, .command_line_only = true},
    {"workload", 0, WL_OPTION_TEXT, "NAME", .help = "only this action, or this workload",
     .choices = wl_workload_name_at, .command_line_only = true},
    {"start", 's', WL_OPTION_COUNT, "SEQ", .help = "the first sample to take, counting from 1",
     .min = 1, .max = 1e15, .command_line_only = true},
    {"stop", 'S', WL_OPTION_COUNT, "SEQ", .help = "the last sample to take", .min = 1, .max = 1e15,
     .command_line_only = true},
    {0},
};

const struct wl_option_group wl_selection_options = {"Part of a session", options};

struct filter {
    const struct wl_args *args;
    struct wl_model *model;
    bool by_segment;
    const char *workload; /* or NULL. An action is known only once a row has named it. */
    uint64_t start;
    uint64_t stop;
    struct wl_sample last; /* the latest in the file, which places a stall */
};

static bool names_workload(const char *name, enum wl_workload workload)
{
    return strcasecmp(name, wl_workload_name(workload)) == 0 ||
           (wl_workload_edits(workload) &&
            strcasecmp(name, wl_workload_name(WL_WORKLOAD_EDIT)) == 0);
}

/* A stall stands where the last sample does. One that names `edit` is of that sample's kind. */
static struct wl_sample place_of_stall(const struct filter *filter, const struct wl_event *stall)
{
    struct wl_sample place = filter->last;
    enum wl_workload named;
    if (!wl_workload_add(stall->name, &named))
        return place;
    if (named != WL_WORKLOAD_EDIT || !wl_workload_edits(place.workload))
        place.workload = named;
    return place;
}

static bool admits(const struct filter *filter, const char *segment, const struct wl_sample *sample)
{
    bool in_segment = !filter->by_segment;
    for (size_t i = 0; !in_segment && wl_arg_nth(filter->args, "segment", i) != NULL; i++)
        in_segment = strcmp(wl_arg_nth(filter->args, "segment", i), segment) == 0;
    return in_segment && sample->seq >= filter->start && sample->seq <= filter->stop &&
           (filter->workload == NULL || names_workload(filter->workload, sample->workload));
}

static void pass_on(void *context, const struct wl_event *event)
{
    struct filter *filter = context;
    bool admitted = true;
    if (event->kind == WL_EVENT_SAMPLE) {
        filter->last = event->sample;
        admitted = admits(filter, event->segment, &event->sample);
    } else if (event->kind == WL_EVENT_STALL) {
        const struct wl_sample place = place_of_stall(filter, event);
        admitted = admits(filter, event->segment, &place);
    }
    if (admitted) {
        wl_model_add(filter->model, event);
    } else if (wl_model_find_segment(filter->model, event->segment) == WL_NO_SEGMENT &&
               wl_model_segment_count(filter->model) < WL_SEGMENTS_MAX / 2) {
        /* So that a mistyped label can be answered with the ones that there are. */
        struct wl_event mark = wl_event_text(WL_EVENT_MARK, event->time_ns, "", "");
        mark.segment = event->segment;
        wl_model_add(filter->model, &mark);
    }
}

static void start_over(void *context)
{
    struct filter *filter = context;
    filter->last = (struct wl_sample){.seq = 1};
    wl_model_reset(filter->model);
}

static void record_choice(const struct filter *filter)
{
    char text[400] = "";
    const char *label = NULL;
    for (size_t i = 0; (label = wl_arg_nth(filter->args, "segment", i)) != NULL; i++)
        wl_text_append(text, sizeof text, ", segment %s", label);
    if (filter->workload != NULL)
        wl_text_append(text, sizeof text, ", workload %s", filter->workload);
    if (filter->start > 0)
        wl_text_append(text, sizeof text, ", from sample %" PRIu64, filter->start);
    if (filter->stop < UINT64_MAX)
        wl_text_append(text, sizeof text, ", up to sample %" PRIu64, filter->stop);
    if (text[0] == '\0')
        return;
    const struct wl_event event = wl_event_text(WL_EVENT_META, 0, WL_META_SELECTION, text + 2);
    wl_model_add(filter->model, &event);
}

enum wl_status wl_selection_load(const struct wl_args *args, const char *path,
                                 struct wl_model **model, struct wl_error *err)
{
    *model = wl_model_new();
    struct filter filter = {
        .args = args,
        .model = *model,
        .by_segment = wl_arg_nth(args, "segment", 0) != NULL,
        .workload = wl_arg_typed(args, "workload") ? wl_arg_text(args, "workload") : NULL,
        .start = wl_arg_count(args, "start"),
        .stop = wl_arg_typed(args, "stop") ? wl_arg_count(args, "stop") : UINT64_MAX,
        .last.seq = 1,
    };
    if (*model == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory");
    if (filter.start > filter.stop)
        return wl_fail(err, WL_ERR_USAGE, "--start %" PRIu64 " is after --stop %" PRIu64,
                       filter.start, filter.stop);
    enum wl_status status =
        wl_load_stream(path, (struct wl_sink){pass_on, &filter}, start_over, err);
    struct wl_error cause;
    if (status == WL_OK && wl_model_status(*model, &cause) != WL_OK)
        return wl_fail(err, WL_ERR_FILE, "%s: %s", path, cause.text);
    uint64_t index = 0;
    if (status == WL_OK && filter.workload != NULL &&
        wl_choice_find(wl_workload_name_at, filter.workload, &index, err) != WL_OK)
        return wl_fail(err, WL_ERR_USAGE, "--workload: %s", err->text);
    if (status == WL_OK && wl_is_cut_off(*model))
        wl_say("warning: %s is incomplete: its run was cut off, or is still going on", path);
    const char *label = NULL;
    for (size_t i = 0; status == WL_OK && (label = wl_arg_nth(args, "segment", i)) != NULL; i++)
        status = wl_model_require_segment(*model, path, label, err);
    record_choice(&filter);
    return status;
}

enum wl_status wl_selection_require_samples(const struct wl_model *model, const char *path,
                                            struct wl_error *err)
{
    const char *selection = wl_model_meta(model, WL_META_SELECTION);
    if (wl_model_sample_count(model) > 0)
        return WL_OK;
    if (selection != NULL)
        return wl_fail(err, WL_ERR_USAGE, "%s has no samples in the part asked for: %s", path,
                       selection);
    return wl_fail(err, WL_ERR_FILE, "%s has no samples", path);
}
