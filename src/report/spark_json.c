/* Profiler results as JSON. A figure with no data has no key. */
#include <math.h>

#include "wirelag/spark_report.h"

/* Each function that builds something takes `ok`, and clears it when memory runs out. */
static void put(json_t *object, const char *key, json_t *value, bool *ok)
{
    *ok = json_object_set_new(object, key, value) == 0 && *ok;
}

static void push(json_t *array, json_t *value, bool *ok)
{
    *ok = json_array_append_new(array, value) == 0 && *ok;
}

static void put_real(json_t *object, const char *key, double value, int decimals, bool *ok)
{
    const double scale = pow(10, decimals);
    if (isfinite(value))
        put(object, key, json_real(round(value * scale) / scale + 0.0), ok);
}

static void put_time(json_t *object, const struct wl_spark_run *run, enum wl_spark_series series,
                     size_t row, bool *ok)
{
    const struct wl_spark_time *time = &run->rows[row].times[series];
    const bool tx = wl_spark_series_is_tx(series);
    put_real(object, tx ? "tx_us" : "rx_us", time->max_us, 3, ok);
    put_real(object, tx ? "tx_residual_us" : "rx_residual_us",
             wl_spark_residual_us(run, series, row), 3, ok);
    put_real(object, tx ? "tx_average_us" : "rx_average_us", time->average_us, 3, ok);
    put_real(object, tx ? "tx_min_us" : "rx_min_us", time->min_us, 3, ok);
    if (time->count > 0)
        put(object, tx ? "tx_count" : "rx_count", json_integer(time->count), ok);
}

static json_t *scenarios_json(const struct wl_spark_run *run, bool *ok)
{
    json_t *scenarios = json_array();
    for (int id = 1; id <= WL_SPARK_SCENARIOS; id++) {
        const enum wl_spark_series first = (enum wl_spark_series)(id - 1);
        json_t *rows = json_array();
        json_t *damaged = json_array();
        for (size_t row = 0; row < run->row_count; row++) {
            if (run->rows[row].times[first].damaged)
                push(damaged, json_integer(run->rows[row].payload), ok);
            if (isnan(run->rows[row].times[first].max_us))
                continue;
            json_t *object = json_pack("{si}", "payload", (int)run->rows[row].payload);
            put_time(object, run, first, row, ok);
            if (first == WL_SPARK_3_TX)
                put_time(object, run, WL_SPARK_3_RX, row, ok);
            push(rows, object, ok);
        }
        if (json_array_size(rows) + json_array_size(damaged) > 0)
            push(scenarios, json_pack("{sisOsO}", "id", id, "rows", rows, "damaged", damaged), ok);
        json_decref(rows);
        json_decref(damaged);
    }
    return scenarios;
}

static json_t *constants_json(const double values[WL_SPARK_CONSTANT_COUNT], bool *ok)
{
    json_t *object = json_object();
    for (enum wl_spark_constant i = 0; i < WL_SPARK_CONSTANT_COUNT; i++)
        put_real(object, wl_spark_constant_info(i)->key, values[i],
                 wl_spark_constant_info(i)->decimals, ok);
    return object;
}

static void put_links(json_t *object, const double us[WL_SPARK_LINK_COUNT], bool *ok)
{
    static const char *const keys[WL_SPARK_LINK_COUNT] = {"tx_us", "rx_us", "rx_tx_us"};
    for (size_t link = 0; link < WL_SPARK_LINK_COUNT; link++)
        put_real(object, keys[link], us[link], 3, ok);
}

static json_t *estimate_json(const struct wl_spark_run *run, const struct wl_spark_budget *budget,
                             bool *ok)
{
    const struct wl_spark_estimate estimate = wl_spark_estimate(run, budget);
    json_t *object =
        json_pack("{sisisisfsb}", "tx_bytes", (int)budget->tx_bytes, "rx_bytes",
                  (int)budget->rx_bytes, "mac_header_bytes", (int)budget->mac_header_bytes,
                  "margin_percent", budget->margin_percent, "extrapolated", estimate.extrapolated);
    json_t *with_margin = json_object();
    put_links(object, estimate.bare_us, ok);
    put_links(with_margin, estimate.with_margin_us, ok);
    put(object, "with_margin", with_margin, ok);
    return object;
}

static json_t *slot_json(const struct wl_spark_run *run, const struct wl_spark_budget *budget,
                         bool *ok)
{
    static const char *const keys[WL_SPARK_LINK_COUNT] = {"tx", "rx", "rx_tx"};
    json_t *object = json_pack("{sfsssisf}", "slot_us", (double)budget->slot_ns / 1000, "counts",
                               budget->air_ns > 0 ? "processing and air time" : "processing time",
                               "mac_header_bytes", (int)budget->mac_header_bytes, "margin_percent",
                               budget->margin_percent);
    if (budget->air_ns > 0)
        put_real(object, "air_time_us", (double)budget->air_ns / 1000, 3, ok);
    json_t *fits = json_object();
    json_t *largest = json_object();
    for (enum wl_spark_link link = 0; link < WL_SPARK_LINK_COUNT; link++) {
        const int bytes = wl_spark_fit(run, budget, link);
        if (bytes != WL_SPARK_FIT_UNKNOWN)
            put(fits, keys[link], json_boolean(bytes >= 0), ok);
        if (bytes >= 0)
            put(largest, keys[link], json_integer(bytes), ok);
    }
    put(object, "fits", fits, ok);
    put(object, "max_payload", largest, ok);
    return object;
}

static json_t *entry_name_json(const struct wl_spark_entry *entry)
{
    return json_pack("{sssI}", "source", entry->source, "run", (json_int_t)entry->number);
}

static json_t *run_json(const struct wl_spark_entry *entry, const struct wl_spark_budget *budget,
                        bool *ok)
{
    const struct wl_spark_run *run = entry->run;
    json_t *object = entry_name_json(entry);
    put(object, "complete", json_boolean(run->complete), ok);
    put(object, "state", json_string(wl_spark_state_name(run->state)), ok);
    if (run->has_error_code)
        put(object, "error_code", json_integer(run->error_code), ok);
    put(object, "joined_late", json_boolean(run->joined_late), ok);
    put(object, "dual_radio", json_boolean(run->dual_radio), ok);
    put(object, "statistic", json_string("max"), ok);
    put(object, "scenarios", scenarios_json(run, ok), ok);
    put(object, "constants", constants_json(run->constants, ok), ok);
    put(object, "printed", constants_json(run->printed, ok), ok);
    put(object, "derived", constants_json(run->derived, ok), ok);

    json_t *disagreements = json_array();
    for (enum wl_spark_constant i = 0; i < WL_SPARK_CONSTANT_COUNT; i++)
        if (run->disagrees[i])
            push(disagreements, json_string(wl_spark_constant_info(i)->key), ok);
    put(object, "disagreements", disagreements, ok);
    json_t *warnings = json_array();
    for (size_t i = 0; i < run->note_count && i < WL_SPARK_NOTES; i++)
        push(warnings, json_string(run->notes[i]), ok);
    char shortfall[WL_SPARK_SHORTFALL_SIZE];
    if (wl_spark_budget_is_asked(budget) && wl_spark_shortfall(run, budget, shortfall))
        push(warnings, json_string(shortfall), ok);
    put(object, "warnings", warnings, ok);

    if (budget->has_payload)
        put(object, "estimate", estimate_json(run, budget, ok), ok);
    if (budget->slot_ns > 0)
        put(object, "slot", slot_json(run, budget, ok), ok);
    return object;
}

static json_t *comparison_json(const struct wl_spark_report *report, bool *ok)
{
    struct wl_spark_comparison comparison;
    wl_spark_compare(report->before->run, report->after->run, &comparison);
    json_t *rows = json_array();
    for (size_t i = 0; i < comparison.count; i++) {
        const struct wl_spark_change *change = &comparison.changes[i];
        json_t *row = json_pack(
            "{sisssi}", "scenario", (int)wl_spark_series_scenario(change->series), "direction",
            wl_spark_series_is_tx(change->series) ? "tx" : "rx", "payload", (int)change->payload);
        put_real(row, "before_us", change->before_us, 3, ok);
        put_real(row, "after_us", change->after_us, 3, ok);
        put_real(row, "change_us", change->change_us, 3, ok);
        put_real(row, "change_percent", change->change_percent, 3, ok);
        push(rows, row, ok);
    }
    return json_pack("{sososo}", "before", entry_name_json(report->before), "after",
                     entry_name_json(report->after), "rows", rows);
}

json_t *wl_spark_json(const struct wl_spark_report *report)
{
    bool ok = true;
    json_t *root = json_object();
    json_t *runs = json_array();
    for (size_t i = 0; i < report->count; i++)
        push(runs, run_json(&report->entries[i], &report->budget, &ok), &ok);
    put(root, "runs", runs, &ok);
    if (report->before != NULL)
        put(root, "comparison", comparison_json(report, &ok), &ok);
    if (ok)
        return root;
    json_decref(root);
    return NULL;
}
