/* Trace-event JSON, an event at a time, so that a long session needs no more memory. */
#include <math.h>

#include "doc.h"
#include "json_values.h"
#include "wirelag/diagnosis/inspect.h"
#include "wirelag/report/report.h"

/* Slices of one track may not overlap, so each kind has as many as it needs at once. */
enum { KINDS = WL_INTERVAL_STEP + 1, TRACKS_MAX = 1000 };

struct trace {
    FILE *out;
    const char *label;
    struct wl_record key;
    bool failed;
    int track_counts[KINDS];
    double busy_until_ns[KINDS][TRACKS_MAX];
};

static void put_event(struct trace *trace, json_t *event)
{
    trace->failed |= event == NULL;
    fputs(",\n", trace->out);
    json_dumpf(event, trace->out, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(event);
}

static void put_slice(void *context, const struct wl_interval *interval)
{
    static const char *const kinds[KINDS] = {"keys", "stages", "responses", "bytes"};
    struct trace *trace = context;
    const struct wl_sample *key = &trace->key.sample;
    const enum wl_interval_kind kind = interval->kind;
    const double from_ns = round((double)trace->key.time_ns + interval->from_ns);
    const double to_ns = fmax(round((double)trace->key.time_ns + interval->to_ns), from_ns);
    int track = 0;
    while (track < trace->track_counts[kind] && track < TRACKS_MAX - 1 &&
           trace->busy_until_ns[kind][track] > from_ns)
        track++;
    trace->busy_until_ns[kind][track] = to_ns;
    const int tid = 1 + (int)kind * TRACKS_MAX + track;
    if (track == trace->track_counts[kind]) {
        trace->track_counts[kind]++;
        put_event(trace, json_pack("{ss ss si si s{ss}}", "ph", "M", "name", "thread_name", "pid",
                                   1, "tid", tid, "args", "name", kinds[kind]));
    }
    json_t *args = json_pack("{so}", "seq", wl_json_count(key->seq));
    if (kind == WL_INTERVAL_KEY) {
        args = wl_json_with(args, "segment", wl_json_text(trace->label));
        args = wl_json_with(args, "status", json_string(wl_outcome_name(key->outcome)));
    } else if (kind == WL_INTERVAL_RESPONSE) {
        args = wl_json_with(args, "bytes", wl_json_count(key->bytes));
    } else if (kind == WL_INTERVAL_STEP) {
        args = wl_json_with(args, "step", wl_json_text(interval->name));
    }
    const char *name = kind == WL_INTERVAL_STEP ? wl_use_name(interval->use) : interval->name;
    put_event(trace, json_pack("{ss so ss si si so so so}", "ph", "X", "name", wl_json_text(name),
                               "cat", kinds[kind], "pid", 1, "tid", tid, "ts", wl_json_us(from_ns),
                               "dur", wl_json_us(to_ns - from_ns), "args", args));
}

enum wl_status wl_report_perfetto(FILE *out, const struct wl_model *model, struct wl_error *err)
{
    struct trace trace = {.out = out};
    fprintf(out,
            "{\"traceEvents\":[\n"
            "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"args\":{\"name\":\"%s\"}}",
            wl_model_is_simulated(model) ? "wirelag (simulated board)" : "wirelag");
    for (size_t i = 0; i < wl_model_sample_count(model); i++) {
        trace.key = wl_model_sample(model, i);
        trace.label = wl_model_segment_label(model, trace.key.segment);
        if (trace.key.sample.workload != WL_WORKLOAD_IDLE)
            wl_each_interval(model, i, put_slice, &trace);
    }
    fputs("\n]}\n", out);
    if (trace.failed)
        return wl_fail(err, WL_ERR_FILE, "out of memory");
    return wl_finish_output(out, err);
}
